import networkx as nx
import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from tests.core.analysis.guesses.tables import credit, noise, pupils


def plans(data, setup, rules, count=40):
    explainer = ceils.fit(
        data,
        nx.empty_graph(setup.features, nx.DiGraph),
        target=setup.target,
        desired=setup.desired,
        model="logistic",
        columns=setup.columns,
        mechanisms=setup.mechanisms,
        constraints=setup.constraints,
    )
    result = explainer.explain(data.head(count), rules, horizon=24)
    found = result.status == "found"
    assert found.sum() >= 5
    return data.head(count)[found], result.counterfactual[found]


@pytest.mark.parametrize(
    ("name", "bad", "good"),
    [
        ("BAD", 1, 0),
        ("Default", "Yes", "No"),
        ("GoodCustomer", -1, 1),
        ("NotDefault", False, True),
        ("loan_status", "Charged Off", "Fully Paid"),
        ("Risk", "high", "low"),
    ],
)
def test_the_outcome_is_found_in_the_first_column_with_its_good_label(name, bad, good, recwarn):
    data = credit(300)
    data.insert(0, name, data.pop("BAD").map({1: bad, 0: good}))
    setup = ceils.guess(data)
    assert (setup.target, setup.desired, len(recwarn)) == (name, good, 0)


@pytest.mark.parametrize(
    ("names", "question"),
    [
        ({"BAD": "flag"}, "No name says which column is the outcome"),
        ({"BAD": "target"}, "Is 1 the value that people want"),
        ({"car": "churn"}, "It could also be 'churn'"),
    ],
)
def test_a_doubtful_outcome_is_a_question(names, question):
    data = credit(300).rename(columns=names)
    with pytest.warns(UserWarning, match="Say so with target=") as caught:
        setup = ceils.guess(data)
    assert question in str(caught[0].message)
    assert question in setup.warnings[0]
    answered = ceils.guess(data, target=data.columns[0], desired="0")
    assert answered.desired == 0
    assert question not in str(answered)


def test_leaks_are_named_and_left_out():
    data, random = credit(), np.random.default_rng(1)
    amounts = pd.Series(random.uniform(1, 9, len(data)))
    data["recovered"] = amounts.where((data["BAD"] == 1) & (random.random(len(data)) < 0.5))
    data["letter"] = np.where(data["BAD"], random.choice(["sorry", "again"], len(data)), "welcome")
    data["often blank"] = amounts.where(random.random(len(data)) < 0.2 + 0.3 * data["BAD"])
    data["strong"] = data["BAD"] + random.normal(0, 0.5, len(data))
    setup = ceils.guess(data)
    assert set(data) - set(setup.features) == {"BAD", "customer id", "recovered", "letter"}
    assert "'recovered' is left out: it is filled for one outcome only" in setup.warnings[0]
    assert "'letter' is left out" in setup.warnings[1]


def test_fit_names_a_leak_before_its_blanks_stop_the_training():
    data = credit()[["BAD", "debt"]]
    data = data.assign(recovered=data["debt"].where(data["BAD"] == 1))
    graph = nx.empty_graph(["debt", "recovered"], nx.DiGraph)
    with (
        pytest.warns(UserWarning, match="'recovered' is filled for one outcome only"),
        pytest.raises(ceils.InputError, match="nothing to learn"),
    ):
        ceils.fit(data, graph, target="BAD", desired=0)


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_blanks_and_kinds_of_storage_change_no_guess(backend):
    data = credit()
    holed = data.mask(np.random.default_rng(0).random(data.shape) < 0.03)
    holed = holed.convert_dtypes(dtype_backend=backend).assign(
        cards=data["cards"].astype("uint8"), wild=data["age"] ** 0.5 * 1e300
    )
    plain, setup = ceils.guess(data), ceils.guess(holed)
    assert (setup.target, setup.desired) == ("BAD", 0)
    assert (setup.constraints, setup.columns) == (plain.constraints, plain.columns)


def test_a_nest_too_large_for_one_group_is_split_with_no_needless_condition():
    random = np.random.default_rng(0)
    phone = random.choice(["none", "one", "two"], 4000)
    web = np.where(phone == "none", "slow", random.choice(["none", "slow", "fast"], 4000))
    extras = {
        x: np.where(web == "none", "no web", random.choice(["a", "b"], 4000)) for x in "uvwxyz"
    }
    setup = ceils.guess(
        pd.DataFrame({"phone": phone, "web": web, **extras, "churn": [0, 1] * 2000})
    )
    condition = 'phone != "none" or web == "slow"'
    assert setup.constraints == [ceils.Together(["web", *extras]), condition]
    assert "no web" not in str(setup.warnings)


def test_no_one_closes_a_last_account_and_keeps_its_balance():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"accounts": random.poisson(1.5, 900)})
    data["held"] = (random.integers(50, 900, 900) * (data["accounts"] > 0)).mask(data.index < 5, 70)
    data["default"] = 1 * (data["accounts"] + random.logistic(size=900) / 3 > 0.5)
    setup = ceils.guess(data)
    _, after = plans(data, setup, {"held": "decrease_only"})
    assert (after[["accounts", "held"]] == 0).all(axis=None)


def test_one_protected_column_fixes_its_one_hot_group():
    data = credit().rename(columns={"owns": "white", "rents": "blk", "lodges": "oth"})
    assert {ceils.guess(data).rules[x].mode for x in ("white", "blk", "oth")} == {"immutable"}


def test_a_rare_wanted_label_comes_with_a_caution():
    data = credit(300).assign(BAD=[0, *[1] * 9] * 30)
    assert "0 is in 10% of the rows, so few can reach" in ceils.guess(data).warnings[0]


@pytest.mark.parametrize("named", [True, False])
def test_structure_is_found_whatever_the_names(named):
    data = credit()
    name = {x: x if named else n for n, x in enumerate(data)}
    data = data.rename(columns=name)
    setup = ceils.guess(data, target=name["BAD"], desired=0)
    groups = [["owns", "rents", "lodges"], ["over 100", "over 500"], ["car", "insured"]]
    assert setup.constraints == [
        *(ceils.Together([name[x] for x in group]) for group in groups),
        "`cards on time` <= cards" if named else "`12` <= `11`",
    ]
    ratio = "100 * debt / income" if named else "100 * `14` / `13`"
    assert setup.mechanisms == {name["burden"]: ceils.Formula(ratio, digits=1)}
    assert setup.columns[name["MonthsSinceLate"]].special == (-7,)


def test_the_setup_goes_straight_into_fit_and_gives_people_who_can_exist():
    data = credit()
    setup = ceils.guess(data)
    free = {x: "actionable" for x, rule in setup.rules.items() if rule.mode == "non_actionable"}
    del free["burden"]
    before, after = plans(data, setup, setup.rules | free)
    assert (after[["owns", "rents", "lodges"]].sum(axis=1) == 1).all()
    assert (after["over 500"] <= after["over 100"]).all()
    assert ((after["car"] == "no") == (after["insured"] == "no car")).all()
    assert (after["cards on time"] <= after["cards"]).all()
    assert ((before["MonthsSinceLate"] == -7) == (after["MonthsSinceLate"] == -7)).all()
    assert np.allclose(after["burden"], 100 * after["debt"] / after["income"], atol=0.051)
    assert (after["income"] / before["income"]).between(1, 1.25).all()


@pytest.mark.parametrize(("count", "seed"), [(40, 0), (150, 1), (150, 2), (600, 3), (3000, 4)])
def test_no_structure_is_found_in_independent_columns(count, seed):
    data = noise(count, seed)
    setup = ceils.guess(data)
    assert (setup.constraints, setup.mechanisms, setup.columns) == ([], {}, {})
    assert setup.features == [x for x in data.columns[:-1] if data[x].nunique() > 1]


@pytest.mark.parametrize(
    ("text", "make"),
    [
        ("a + b + c", lambda x: x.a + x.b + x.c),
        ("a * b", lambda x: x.a * x.b),
        ("b / c", lambda x: x.b / x.c),
        ("a / 12", lambda x: (x.a / 12).round(2)),
        ("0.17 * c", lambda x: (0.17 * x.c).round(2)),
    ],
)
def test_exact_relations_become_formulas_and_near_ones_do_not(text, make):
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.integers(100, 999, (300, 3)), columns=list("abc"))
    data = data.assign(d=make, approved=random.choice(2, 300))
    assert {x: str(y) for x, y in ceils.guess(data).mechanisms.items()} == {"d": text}
    assert not ceils.guess(data.assign(d=data["d"] * random.normal(1, 0.01, 300))).mechanisms


def test_a_direction_waits_until_the_order_has_been_shown():
    setup = ceils.guess(credit())
    assert setup.columns["Education"].order == ("Not Graduate", "Graduate")
    assert setup.rules["Education"].mode == "non_actionable"
    assert "move 'Education' along Not Graduate → Graduate, at 24 months a step." in str(setup)


def test_a_direction_that_rests_on_the_alphabet_says_where_it_leads(recwarn):
    data = credit(50)[["Education"]]

    def explain(columns):
        graph = nx.empty_graph(data.columns, nx.DiGraph)
        explainer = ceils.fit(
            data,
            graph,
            desired=ceils.AtLeast(1),
            model=lambda rows: 1.0 * (rows["Education"] == "Graduate"),
            columns=columns,
        )
        return explainer.explain(data, {"Education": "increase_only"})

    ordered = explain({"Education": ceils.Column(order=["Not Graduate", "Graduate"])})
    assert (set(ordered.status), len(recwarn)) == ({"already", "found"}, 0)
    with pytest.warns(UserWarning, match="by the alphabet increase_only leads to 'Not Graduate'"):
        explain({})


def test_no_plan_touches_the_past_other_people_or_what_is_unknown():
    data = pupils()
    setup = ceils.guess(data, target="G3", desired=ceils.AtLeast(10))
    before, after = plans(data, setup, setup.rules, 100)
    assert [x for x in after if (after[x] != before[x]).any()] == ["studytime"]
    assert (after["studytime"] - before["studytime"] == 1).all()
    assert setup.warnings == ["Plans would lower 'zork' by at most 2. Can a person do that?"]


def test_a_rare_label_outside_the_sample_still_counts():
    data = pd.DataFrame({"size": ["small", "large"] * 30_000, "approved": [0, 0, 1] * 20_000})
    for row in range(5):
        data.loc[row, "size"] = f"odd {row}"
    assert not ceils.guess(data.assign(row=range(60_000))).columns
    assert ceils.guess(data.assign(row=range(60_000))).features == ["size"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([[1, 2]], {}, "must be a pandas DataFrame"),
        (pd.DataFrame(), {}, "at least two columns"),
        (pd.DataFrame([[1, 2], [3, 1]], columns=["a", "a"]), {}, "More than one column"),
        (credit(50), {"target": "good"}, "'good' is not one of"),
        (credit(50), {"desired": "maybe"}, "'maybe' is not one of"),
    ],
)
def test_bad_input_is_refused_by_name(data, options, message):
    with pytest.raises(ceils.InputError, match=message):
        ceils.guess(data, **options)
