"""A move within a group costs as much as its dearest part, so a needless part rides for free."""

import numpy as np

from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats, Mask


def without_spare_parts(problem: Problem, actions: Floats, is_plan: Mask | bool) -> Floats:
    """The same plans, less each action on a member of a group that they can do without."""
    actions, pending = actions.copy(), np.full(len(actions), is_plan)
    while problem.room.groups and pending.any():
        before = actions.copy()
        for group in problem.room.groups:
            for j in group.positions:
                has_company = np.count_nonzero(actions[:, group.positions], axis=1) > 1
                if len(rows := np.flatnonzero(pending & has_company & (actions[:, j] != 0))):
                    fewer = actions[rows]
                    fewer[:, j] = 0
                    actions[rows[problem.judge(rows, fewer, shorten=False)[1].success], j] = 0
        pending &= (actions != before).any(axis=1)
    return actions
