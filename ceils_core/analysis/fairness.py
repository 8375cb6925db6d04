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
    """How groups compare in denials, plans and cost, as `fairness` returns it.

    Attributes
    ----------
    groups : pandas.DataFrame
        One row for each group, with these columns:

        - ``rows`` and ``plans``: how many rows the group has, and how many of them have a plan.
        - ``denied``: the share of its rows that the model denies.
        - ``with_plan``: the share of its denied rows that have a plan.
        - ``cost``: the mean cost of its plans. Rows without a plan are left out, so read
          ``with_plan`` first.
        - ``denied_gap``, ``with_plan_gap`` and ``cost_gap``: the group's figure less the
          reference group's.
        - Each of those six names followed by ``_low`` and ``_high``: the ends of its 95%
          bootstrap interval.
        - Each gap's name followed by ``_clear``: True if chance can't explain the gap. That
          takes 30 values in both groups, and a test at 5% with Bonferroni's correction for all
          pairs of groups.
        - ``small`` and ``few_plans``: True if the group has fewer than 30 rows, or plans. Its
          intervals are then too narrow to trust.

        A figure is NaN if there is nothing to average, such as the cost in a group with no plan.
    success : pandas.DataFrame
        One row for each of up to 200 budgets, and one column for each group. A cell is the
        share of the group's denied rows that have a plan costing no more than the budget.
    reference : label
        The group that the gaps are measured from.

    See Also
    --------
    fairness : Makes this report from a result.

    Examples
    --------
    >>> import ceils_core as ceils
    >>> import networkx as nx
    >>> import pandas as pd
    >>> data = pd.DataFrame({"income": [4, 5, 6, 9, 1, 2, 3, 7], "town": [*"AAAABBBB"]})
    >>> graph = nx.empty_graph(["income"], nx.DiGraph)
    >>> explainer = ceils.fit(
    ...     data[["income"]], graph, desired=ceils.AtLeast(6), model=lambda rows: rows["income"]
    ... )
    >>> report = ceils.fairness(explainer.explain(data), data["town"])
    >>> report.reference  # It has the most plans.
    'B'
    >>> report.groups["denied"].to_dict()
    {'A': 0.5, 'B': 0.75}

    A budget of 0.8 is enough for all the denied in town A, and for none in town B:

    >>> report.success.loc[:0.8].iloc[-1].to_dict()
    {'A': 1.0, 'B': 0.0}
    """

    groups: pd.DataFrame
    success: pd.DataFrame
    reference: Label


def fairness(
    result: Result, groups: pd.Series, *, reference: Label = None, seed: int = 0
) -> Fairness:
    """Compare groups by how often they are denied, how often they have a plan, and its cost.

    The 95% intervals come from 2,000 resamples of each group's rows. They hold the model and the
    equations fixed. A gap shows a difference between groups, not its cause.

    Parameters
    ----------
    result : Result
        What `Explainer.explain` gave for all the rows, including those that are approved
        already. Skipped rows are left out.
    groups : pandas.Series
        Each row's group, matched to the result by its index. It need not be a feature. A number
        with more than ten values is cut at its quartiles, and blanks form the group "(blank)".
    reference : label, optional
        The group to measure gaps from. By default, the one with the most plans.
    seed : int, default=0
        Seeds the resampling.

    Returns
    -------
    Fairness
        Each group's figures and gaps, and its share of success at each budget.

    Raises
    ------
    InputError
        If `result` is not a `Result` or has no scored row, if `groups` is not a Series, lacks
        one of the result's rows or has more than 100 labels, if `reference` is not one of the
        groups, or if `seed` is not a whole number of at least 0.

    Examples
    --------
    >>> import ceils_core as ceils
    >>> import networkx as nx
    >>> import pandas as pd
    >>> data = pd.DataFrame({"income": [4, 5, 6, 9, 1, 2, 3, 7], "town": [*"AAAABBBB"]})
    >>> graph = nx.empty_graph(["income"], nx.DiGraph)
    >>> explainer = ceils.fit(
    ...     data[["income"]], graph, desired=ceils.AtLeast(6), model=lambda rows: rows["income"]
    ... )
    >>> report = ceils.fairness(explainer.explain(data), data["town"], reference="A")
    >>> report.groups[["rows", "denied", "with_plan", "cost", "cost_gap"]].round(2).reset_index()
      town  rows  denied  with_plan  cost  cost_gap
    0    A     4    0.50        1.0  0.56      0.00
    1    B     4    0.75        1.0  1.50      0.94

    Plans cost more in town B, but so few rows can't rule out chance:

    >>> bool(report.groups.loc["B", "cost_gap_clear"])
    False
    """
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
    random, (codes, names) = (
        np.random.default_rng(check_whole("seed", seed, 0)),
        group_codes(groups),
    )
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
        means = np.array([_bootstrap_means(sample, random) for sample in by_member])
        gaps = means - means[base]
        table |= _with_interval(name, means) | _with_interval(f"{name}_gap", gaps)
        table[f"{name}_gap_clear"] = list(_significant(gaps, by_member, base))
    table["small"] = [rows < SMALL_GROUP for rows in table["rows"]]
    table["few_plans"] = [len(own) < SMALL_GROUP for own in plans]
    # Only in an index of booleans does `.loc` take True as a name.
    kind = bool if all(isinstance(name, bool | np.bool_) for name in names) else object
    index = pd.Index(names, name=groups.name, dtype=kind)
    return Fairness(pd.DataFrame(table, index), _success(own_costs, index), names[base])


def group_codes(groups: pd.Series) -> tuple[Indices, list[Label]]:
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


def _bootstrap_means(sample: Floats, random: np.random.Generator) -> Floats:
    """The sample's mean, and then that of each resample."""
    if not len(sample):
        return np.full(RESAMPLES + 1, np.nan)
    # A count is drawn for each distinct value. SciPy's bootstrap draws each row, which takes
    # seconds on 100,000 of them.
    values, counts = np.unique(sample, return_counts=True)
    totals = (
        random.multinomial(len(sample), counts / len(sample)) @ values for _ in range(RESAMPLES)
    )
    return np.array([sample.sum(), *totals]) / len(sample)


def _with_interval(name: str, means: Floats) -> dict[str, list[float]]:
    low, high = np.quantile(means[:, 1:], [0.025, 0.975], axis=1)
    return {name: list(means[:, 0]), f"{name}_low": list(low), f"{name}_high": list(high)}


def _significant(gaps: Floats, samples: list[Floats], base: int) -> Mask:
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
