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
    assert "move 'Education' along Not Graduate → Graduate. Can a person" in str(setup)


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
