"""Who is denied, who has a way out and at what cost, by group."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ceils_core.errors import InputError, check_whole, quote
from ceils_core.recourse.result import Result
from ceils_core.table.columns import MAX_LEVELS, is_numeric, sorted_levels
from ceils_core.table.names import match
from ceils_core.types import Floats, Indices, Label, Mask

RESAMPLES = 2000
SMALL_GROUP = 30  # With fewer rows or plans than this, a bootstrap interval is too narrow to trust.
FEW_NUMBERS = 10
BUDGETS = 200
BLANK = "(blank)"


@dataclass(frozen=True, eq=False)
class Fairness:
    """`groups` has a line a group, with 95% intervals, and gaps measured from `reference`.

    `success` has, for each budget and group, the share of the denied whose plan costs no more.
    """

    groups: pd.DataFrame
    success: pd.DataFrame
    reference: Label


def fairness(
    result: Result, groups: pd.Series, *, reference: Label = None, seed: int = 0
) -> Fairness:
    """Compare groups in a result for all rows, approved ones too. `groups` has the same index."""
    if not isinstance(result, Result):
        raise InputError(f"result must come from explain; got {type(result).__name__}.")
    if not isinstance(groups, pd.Series):
        raise InputError(
            f"groups must be a Series, such as data['sex']; got {type(groups).__name__}."
        )
    index = result.status.index
    if not groups.index.equals(index):
        if not (groups.index.is_unique and index.isin(groups.index).all()):
            raise InputError("groups must have one value for each row of the result, by its index.")
        groups = groups.reindex(index)
    scored = (result.status != "skipped").to_numpy()
    denied = (result.status != "already").to_numpy()[scored]
    costs = result.cost.to_numpy()[scored][denied]
    return by_group(groups[scored], denied, np.flatnonzero(denied), costs, reference, seed)


def by_group(
    groups: pd.Series,
    denied: Mask,
    explained: Indices,
    costs: Floats,
    reference: Label = None,
    seed: int = 0,
) -> Fairness:
    """`explained` are the positions of some denied rows, whose `costs` are NaN with no plan."""
    if groups.empty:
        raise InputError("No row has a score, so there are no groups to compare.")
    random, (codes, names) = np.random.default_rng(check_whole("seed", seed, 0)), _coded(groups)
    members = [codes == code for code in range(len(names))]
    own_costs = [costs[member[explained]] for member in members]
    plans = [own[~np.isnan(own)] for own in own_costs]
    samples = {
        "denied": [denied[member].astype(float) for member in members],
        "with_plan": [np.isfinite(own).astype(float) for own in own_costs],
        "cost": plans,
    }
    if reference is None:
        base = int(np.argmax([len(own) for own in plans]))
    else:
        base = names.index(match(reference, names, "The reference", "the groups"))
    table = {"rows": [member.sum() for member in members], "plans": list(map(len, plans))}
    for name, by_member in samples.items():
        means = np.array([_means(sample, random) for sample in by_member])
        gaps = means - means[base]
        table |= _with_interval(name, means) | _with_interval(f"{name}_gap", gaps)
        table[f"{name}_gap_clear"] = list(_stand_out(gaps, by_member, base))
    table["small"] = [rows < SMALL_GROUP for rows in table["rows"]]
    table["few_plans"] = [len(own) < SMALL_GROUP for own in plans]
    # Only in an index of booleans does `.loc` take True as a name.
    kind = bool if all(isinstance(name, bool | np.bool_) for name in names) else object
    index = pd.Index(names, name=groups.name, dtype=kind)
    return Fairness(pd.DataFrame(table, index), _success(own_costs, index), names[base])


def _coded(groups: pd.Series) -> tuple[Indices, list[Label]]:
    """A number with many values is cut at its quartiles."""
    if is_numeric(groups) and groups.nunique() > FEW_NUMBERS:
        numbers = groups.to_numpy(dtype=float, na_value=np.nan)
        cuts = np.unique(np.nanquantile(numbers, [0.25, 0.5, 0.75], method="lower"))
        quarters = groups.groupby(np.searchsorted(cuts, numbers))
        names = [_span(part) for _, part in quarters if part.notna().any()]
        groups = quarters.transform(_span).where(groups.notna())
    elif (count := groups.nunique()) > MAX_LEVELS:
        raise InputError(
            f"{quote(groups.name)} has {count:,} different values, and at most {MAX_LEVELS} "
            "groups can be compared."
        )
    else:
        names = sorted_levels(groups)
    codes = pd.Index(names, dtype=object).get_indexer(pd.Index(groups, dtype=object))
    return np.where(codes < 0, len(names), codes), names + [BLANK] * bool((codes < 0).any())


def _span(numbers: pd.Series) -> str:
    ends = (f"{float(end):,.10g}" for end in numbers.dropna().quantile([0, 1]).dropna().unique())
    return " to ".join(ends)


def _means(sample: Floats, random: np.random.Generator) -> Floats:
    """The sample's mean, and then that of each resample."""
    if not len(sample):
        return np.full(RESAMPLES + 1, np.nan)
    # Drawing a count for each distinct value keeps a million yes-or-no rows quick.
    values, counts = np.unique(sample, return_counts=True)
    totals = (
        random.multinomial(len(sample), counts / len(sample)) @ values for _ in range(RESAMPLES)
    )
    return np.array([sample.sum(), *totals]) / len(sample)


def _with_interval(name: str, means: Floats) -> dict[str, list[float]]:
    low, high = np.quantile(means[:, 1:], [0.025, 0.975], axis=1)
    return {name: list(means[:, 0]), f"{name}_low": list(low), f"{name}_high": list(high)}


def _stand_out(gaps: Floats, samples: list[Floats], base: int) -> Mask:
    """Bonferroni's test at 5%, over all pairs of groups, as the data may pick the reference."""
    enough = np.array([len(sample) >= SMALL_GROUP for sample in samples])
    if not enough[base]:
        return np.zeros_like(enough)
    # A group whose few rows happen to agree has no spread of its own, so it borrows some.
    errors = np.maximum(gaps[:, 1:].std(axis=1), [_pooled_error(x, samples[base]) for x in samples])
    pairs = max(math.comb(int(enough.sum()), 2), 1)
    beyond_chance = np.abs(gaps[:, 0]) > ndtri(1 - 0.025 / pairs) * errors
    low, high = np.quantile(gaps[:, 1:], [0.025, 0.975], axis=1)
    return enough & beyond_chance & ((low > 0) | (high < 0))


def _pooled_error(one: Floats, other: Floats) -> float:
    """The standard error of the gap in means, if both samples come from one population."""
    if not len(one):
        return math.nan
    return float(np.concatenate([one, other]).std() * math.sqrt(1 / len(one) + 1 / len(other)))


def _success(own_costs: list[Floats], names: pd.Index) -> pd.DataFrame:
    costs = np.concatenate(own_costs)
    budgets = np.unique(np.append(costs[~np.isnan(costs)], 0.0))
    budgets = budgets[np.unique(np.linspace(0, len(budgets) - 1, BUDGETS).round().astype(np.intp))]
    shares = [
        np.searchsorted(np.sort(own), budgets, side="right") / (len(own) or np.nan)
        for own in own_costs
    ]
    return pd.DataFrame(np.column_stack(shares), pd.Index(budgets, name="budget"), names)
