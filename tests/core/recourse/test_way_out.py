import itertools
from dataclasses import replace

import numpy as np
import pytest

import ceils_core as ceils
from ceils_core import Rule
from ceils_core.project.guess import never_younger
from tests.helpers import fitted_sample, known, one
from tests.random_worlds import LEVELS, STEPS, RandomWorld

SAME = (0, 0, 0, 0)


def looser_rules(world, name, own):
    """Every rule at least as loose, with its last resorts, changes, modes changed and widening."""
    rule, step = world.rules[name], STEPS.get(world.kinds[name], 1)
    if world.mode(name) == "immutable":
        return [(rule, SAME)]
    spread, top = world.codes(world.data)[name].std(ddof=1), (world.sizes[name] - 1) * step
    fields = []
    if rule.mode != "actionable":
        size = (rule.mode == "non_actionable", 1, 1, 0)
        fields.append([({"mode": "actionable", "bind_value": False}, size)])
    if rule.levels is not None and len(rule.levels) < world.sizes[name]:
        fields.append([({"levels": None}, (0, 1, 0, 1))])
    if rule.minimum is not None:
        low, high = min(own, rule.minimum), max(own, rule.maximum)
        for field, start, ends in (
            ("minimum", low, np.arange(0, low - 1e-9, step)),
            ("maximum", high, np.arange(top, high + 1e-9, -step)),
        ):
            fields.append([({field: x}, (0, 1, 0, abs(x - start) / spread)) for x in ends])
    return [
        (
            replace(rule, **{k: x for change, _ in choice for k, x in change.items()}),
            np.sum([SAME, *(size for _, size in choice)], axis=0),
        )
        for choice in itertools.product(*([({}, SAME), *options] for options in fields))
    ]


def size_of(choice):
    last_resorts, *rest = np.sum([size for _, size in choice], axis=0).round(9)
    return (last_resorts > 0, *rest)


def stuck_world(seed):
    world = RandomWorld.draw(seed, most_features=3, size=5).with_known_equations()
    random = np.random.default_rng(seed)
    if seed % 2:  # A goal that few reach calls for several changes at once.
        world.bound = float(np.quantile(world.model(world.data), 0.95)) - 1e-4
    for name, kind in world.kinds.items():
        if kind not in LEVELS and random.random() < 0.7:
            world.rules[name] = replace(world.rules[name], minimum=1, maximum=1)
    return world


@pytest.mark.parametrize("seed", range(40))
def test_the_closest_score_and_smallest_change_agree_with_brute_force(seed):
    world = stuck_world(seed)
    explainer = world.explainer()
    for row, before in world.denied(4):
        way = explainer.way_out(row, world.rules)
        assert way.exhaustive
        if world.plans(before):
            assert (way.changes, way.plan.status.item()) == ({}, "found")
            continue
        best = max(points for _, points in world.moves(before))
        assert way.closest_score == pytest.approx(best, abs=1e-5)

        options = {name: looser_rules(world, name, own) for name, own in before.items()}
        choices = sorted(itertools.product(*options.values()), key=size_of)
        worlds = (
            replace(world, rules=dict(zip(before, next(zip(*x, strict=True)), strict=True)))
            for x in choices
        )
        smallest = next((x for x, w in zip(choices, worlds, strict=True) if w.plans(before)), None)
        if smallest is None:
            assert (way.changes, way.plan.status.item()) == ({}, "not_found")
            continue
        loosened = replace(world, rules=world.rules | way.changes)
        assert way.plan.cost.item() == pytest.approx(loosened.cheapest(before))
        lifted = {
            name: rule if rule.levels == world.rules[name].levels else replace(rule, levels=None)
            for name, rule in loosened.rules.items()
        }
        ours = [next(x for x in options[name] if x[0] == lifted[name]) for name in before]
        assert size_of(ours) == size_of(smallest)


def test_the_random_worlds_call_for_every_kind_of_change():
    kinds = set()
    for seed in range(40):
        world = stuck_world(seed)
        for row, _ in world.denied(1):
            changes = world.explainer().way_out(row, world.rules).changes
            kinds |= {"several"} if len(changes) > 1 else set()
            for name, rule in changes.items():
                kinds |= {key for key, x in vars(rule).items() if x != vars(world.rules[name])[key]}
    assert kinds >= {"several", "mode", "minimum", "maximum", "levels"}


def test_a_bound_moves_just_far_enough_among_many_steps():
    table = {"duration": range(5000), "amount": range(5000), "sex": [0, 1] * 2500}
    explainer = known(table, lambda x: x.duration + x.amount / 10 + 9000 * x.sex, 3333)
    rules = {"duration": Rule(maximum=2000), "amount": Rule(maximum=1000), "sex": "immutable"}
    way = explainer.way_out(one(duration=0, amount=0, sex=0), rules)
    assert (way.closest_score, way.exhaustive) == (2100, False)
    assert way.closest_action.iloc[0].tolist()[:2] == [2000, 1000]
    assert way.changes == {"duration": Rule(maximum=3233)}
    assert way.plan.counterfactual.iloc[0].tolist() == [3233, 1000, 0]


def test_nothing_immutable_is_touched():
    table = {"parent": range(11), "fixed": range(11)}
    mechanisms = {"fixed": lambda x: x.parent}
    explainer = known(
        table, lambda x: x.parent + x.fixed, 6, [("parent", "fixed")], mechanisms=mechanisms
    )
    rules = {"fixed": Rule("immutable", freeze_ancestors=True)}
    way = explainer.way_out(one(parent=2, fixed=2), rules)
    assert (way.changes, way.plan.status.item(), way.closest_score) == ({}, "not_found", 4)


@pytest.mark.parametrize("name", ["age", "debt", 0])
def test_a_columns_name_does_not_change_the_way_out(name):
    explainer = known({name: range(11)}, lambda x: -x[name], -3)
    row = explainer.data.iloc[[5]]
    assert explainer.way_out(row, {name: "increase_only"}).changes == {name: Rule()}
    assert explainer.way_out(row, {name: Rule(minimum=5)}).changes == {name: Rule(minimum=3)}


@pytest.mark.parametrize("rule", [Rule("increase_only"), Rule(minimum=5), Rule("non_actionable")])
def test_with_the_dashboards_guess_no_one_grows_younger(rule):
    explainer = known({"Age": range(11), "debt": range(11)}, lambda x: -2 * x.Age - x.debt, -12)
    project = replace(explainer._project, rules={"Age": rule, "debt": Rule("increase_only")})
    fit, row = explainer._fit, one(Age=5, debt=5)
    way = project.explainer(fit).way_out(row, constraints=never_younger(project, fit))
    assert way.changes == {"debt": Rule()}
    assert way.plan.action.iloc[0].tolist() == [0, -3]


def test_what_only_follows_is_acted_on_only_if_nothing_else_will_do():
    explainer = known(
        {"Amount": range(11), "rating": range(11)}, lambda x: 9 * x.rating - x.Amount, 0
    )
    row, rules = one(Amount=5, rating=0), {"amount": "increase_only", "rating": "non_actionable"}
    way = explainer.way_out(row, rules)
    assert way.changes == {"Amount": Rule()}
    assert explainer.explain(row, way.rules).action.iloc[0].tolist() == [-5, 0]
    assert explainer.way_out(row, rules | {"amount": "immutable"}).changes == {"rating": Rule()}


def test_the_reason_names_the_cap_or_margin_that_may_be_in_the_way():
    explainer, row = known({"a": range(4), "b": range(4)}, lambda x: x.a + x.b, 5), one(a=0, b=0)
    assert "at most 1 feature." in explainer.explain(row, max_actions=1).reason.item()
    assert "by a margin of 2." in explainer.explain(row, margin=2).reason.item()


def test_a_list_of_levels_gains_only_the_one_needed():
    explainer = known({"job": list("abcd")}, lambda x: (x.job == "c") * 1, 1)
    way = explainer.way_out(one(job="a"), {"job": Rule(levels=["b"])})
    assert way.changes == {"job": Rule(levels=("b", "c"))}


def test_with_many_rules_no_needless_one_is_loosened():
    names = [f"x{j}" for j in range(14)]
    explainer = known(dict.fromkeys(names, range(4)), lambda x: x.x1 + x.x5 + x.x9, 8)
    way = explainer.way_out(one(**dict.fromkeys(names, 0)), dict.fromkeys(names, Rule(maximum=0)))
    assert sorted(way.changes) == ["x1", "x5", "x9"]
    assert sum(rule.maximum for rule in way.changes.values()) == 8


def test_on_a_sample_one_step_less_is_not_enough():
    project, explainer, denied = fitted_sample("loans")
    row = denied.iloc[[5]]
    rules = dict.fromkeys(project.features, "immutable") | {"rating": "non_actionable"}
    rules["income"] = Rule(maximum=row["income"].item())
    limit = explainer.way_out(row, rules).changes["income"].maximum
    for most, status in ((limit, "found"), (limit - 100, "not_found")):
        result = explainer.explain(row, rules | {"income": ceils.Rule(maximum=most)})
        assert result.status.item() == status
