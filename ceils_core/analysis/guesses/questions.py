"""Which way plans would push each feature, put as a question. A quick linear fit shows it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ceils_core.analysis.flags import UNKNOWN, holds_numbers
from ceils_core.analysis.guesses.evidence import says
from ceils_core.analysis.guesses.groups import is_on, off_on
from ceils_core.analysis.guesses.guess import FOLLOWS, Guess
from ceils_core.analysis.guesses.limits import one_way
from ceils_core.errors import listing, quote
from ceils_core.recourse.constraints.rules import Rule
from ceils_core.table.columns import MAX_LEVELS, is_numeric, level_codes, sorted_levels
from ceils_core.table.names import spelling
from ceils_core.types import Floats, Label

COMMONEST_LEVELS = 15
MOST_DESTINATIONS = 3
RARE = 0.02
STUDIES, MONTHS_OF_STUDY = r"(education|degree|qualification|diploma)( level)?$", 24
NO_DESTINATION = r"^(others?|retired|unemployed|not applicable)$|^no \w+"


@dataclass(frozen=True)
class Question:
    """`rules` apply if a person can do this. `weight` is how much it moves the outcome.

    A direction along a category's levels holds only under the `order` that was shown.
    """

    verb: str
    how: str
    rules: Mapping[str, Rule]
    weight: float
    order: tuple[Label, ...] = ()

    def __str__(self) -> str:
        return f"Plans would {self.verb} {listing(self.rules)} {self.how}. Can a person do that?"


def unanswered(cells: pd.Series) -> Rule:
    """No plan acts on it. Once one may, it still never leads to a level such as "unknown"."""
    if is_numeric(cells) or holds_numbers(cells) or cells.nunique() > MAX_LEVELS:
        return FOLLOWS
    levels = sorted_levels(cells)
    real = tuple(level for level in levels if spelling(level) not in UNKNOWN)
    return replace(FOLLOWS, levels=real) if len(real) < len(levels) else FOLLOWS


def questions(sample: pd.DataFrame, gain: pd.Series, guesses: Sequence[Guess]) -> list[Question]:
    """One for each feature or group of flags, the weightiest first. More `gain` is better."""
    orders = {x.name: x.order for x in guesses if x.order}
    orders |= {x: tuple(y.cat.categories) for x, y in sample.items() if _is_ordered(y)}
    effects = _effects(sample, gain, orders)
    groups = [x for x in guesses if x.kind in ("one-hot", "thermometer")]
    asked = [_of_flags(group, sample, effects) for group in groups]
    for name in sample.columns.difference([x for group in groups for x in group.names], sort=False):
        asked += _of_feature(sample[name], effects[name], orders.get(name))
    return sorted(map(_with_study_time, asked), key=lambda question: -question.weight)


def _with_study_time(question: Question) -> Question:
    """With no pace an action is instant, which a degree never is."""
    (name, rule), *others = question.rules.items()
    if others or not says(name, STUDIES) or question.verb not in ("move", "change"):
        return question
    how = f"{question.how}, at {MONTHS_OF_STUDY} months a step"
    return replace(question, how=how, rules={name: replace(rule, pace=1 / MONTHS_OF_STUDY)})


def _is_ordered(cells: pd.Series) -> bool:
    return getattr(cells.dtype, "ordered", False)


def _effects(
    sample: pd.DataFrame, gain: pd.Series, orders: Mapping[str, Sequence[Label]]
) -> pd.DataFrame:
    """What each cell adds to its row's gain, in a ridge regression on all the features."""
    blocks = {name: _inputs(cells, orders.get(name)) for name, cells in sample.items()}
    inputs = np.hstack(list(blocks.values()))
    penalty = 0.01 * len(inputs) * np.eye(inputs.shape[1])
    wanted = (gain - gain.mean()).to_numpy() / (gain.std() or 1)
    weights = np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ wanted)
    each = np.split(weights, np.cumsum([block.shape[1] for block in blocks.values()]))
    return pd.DataFrame(
        {x: blocks[x] @ w for x, w in zip(blocks, each, strict=False)}, sample.index
    )


def _inputs(cells: pd.Series, order: Sequence[Label] | None) -> Floats:
    if order:
        block = pd.DataFrame(level_codes(cells, order))
    elif is_numeric(cells):
        block = cells.astype(float).rank().to_frame()
    else:
        levels = cells.value_counts().index[:COMMONEST_LEVELS].tolist()
        block = pd.DataFrame(level_codes(cells, levels)[:, None] == np.arange(len(levels)))
    return ((block - block.mean()) / block.std()).astype(float).fillna(0).to_numpy()


def _of_feature(
    cells: pd.Series, effect: pd.Series, order: Sequence[Label] | None
) -> Iterator[Question]:
    name, weight = cells.name, float(effect.std())
    means = effect.groupby(cells, observed=True).mean()
    if order:
        present = [level for level in order if level in means]
        up = means[present[-1]] >= means[present[0]]
        path = " → ".join(map(str, order if up else reversed(order)))
        rule = Rule("increase_only" if up else "decrease_only")
        yield Question("move", f"along {path}", {name: rule}, weight, tuple(order))
    elif is_numeric(cells) and len(means) > 2:
        up = means.iloc[-1] >= means.iloc[0]
        rule, limit = one_way(cells, up)
        yield Question("raise" if up else "lower", limit, {name: rule}, weight)
    elif best := _destinations(cells, means):
        how = "to " + " or ".join(map(quote, best))
        yield Question("change", how, {name: Rule(levels=tuple(best))}, weight)


def _destinations(cells: pd.Series, means: pd.Series) -> list[Label]:
    """The levels that do best, out of those that are common and that one could be advised."""
    ranked = means.sort_values(ascending=False).index.tolist()
    real = [x for x in ranked if spelling(x) not in UNKNOWN]
    if len(ranked) > 2:
        shares = cells.value_counts(normalize=True).to_dict()
        real = [x for x in real if shares[x] >= RARE and not says(x, NO_DESTINATION)]
    middle = means[means.index.isin(real)].mean()
    return [x for x in real if x == real[0] or means.loc[x] > middle][:MOST_DESTINATIONS]


def _of_flags(group: Guess, sample: pd.DataFrame, effects: pd.DataFrame) -> Question:
    names = list(group.names)
    ends = {name: pair for name in names if (pair := off_on(sample[name]))}
    on = pd.DataFrame({name: is_on(sample[name]) == 1 for name in names})
    effect = effects[names].sum(axis=1)
    if group.kind == "thermometer":
        up = bool(effect.cov(on.sum(axis=1).astype(float)) >= 0)
        rules = {name: Rule(levels=(ends[name][up],)) for name in names}
        return Question("switch", "on" if up else "off", rules, float(effect.std()))
    best = [name for name in names if effect[on[name]].mean() > 0]
    rules = {name: Rule() if name in best else Rule(levels=ends[name][:1]) for name in names}
    how = "to " + (" or ".join(map(quote, best)) or "none of them")
    return Question("switch among", how, rules, float(effect.std()))
