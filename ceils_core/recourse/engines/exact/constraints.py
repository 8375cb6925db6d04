"""Each kind of constraint that the room doesn't already express."""

from functools import singledispatch

import numpy as np

from ceils_core.recourse.constraints.action_cap import ActionCap
from ceils_core.recourse.constraints.clocks import Clocks
from ceils_core.recourse.constraints.codes import Codes
from ceils_core.recourse.constraints.condition import Condition
from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.formula_column import FormulaColumn
from ceils_core.recourse.constraints.refused import Refused
from ceils_core.recourse.constraints.together import Group
from ceils_core.recourse.engines.exact.expressions import Expressions, amount_of
from ceils_core.recourse.engines.exact.flow import Flow
from ceils_core.recourse.engines.exact.pieces import differs, one_of
from ceils_core.recourse.engines.exact.quantities import Level, fixed
from ceils_core.recourse.engines.exact.sums import Sum, weighted
from ceils_core.table.expression import Name
from ceils_core.table.steps import STEP_DUST


@singledispatch
def write_constraint(constraint: Constraint, flow: Flow) -> None:
    """The actions and the flow keep to the room, which is all that some kinds ask."""


def is_writable(constraint: Constraint) -> bool:
    kind = type(constraint)
    in_room = kind.broken_by is Constraint.broken_by or kind in (ActionCap, Clocks, FormulaColumn)
    return in_room or kind in write_constraint.registry


@write_constraint.register
def _refused(refused: Refused, flow: Flow) -> None:
    if not np.isnan(refused.actions[0]).any():
        flow.actions.rule_out(refused.actions[0])


@write_constraint.register
def _codes(codes: Codes, flow: Flow) -> None:
    amount = flow.values[codes.positions[0]]
    if not isinstance(amount, Level) and amount.is_whole:
        for steps in np.rint((np.array(codes.codes) - amount.origin) / amount.unit):
            if amount.at(np.array(steps)) in codes.codes:
                flow.program.require(differs(flow.program, amount.steps, steps), low=1)


@write_constraint.register
def _condition(condition: Condition, flow: Flow) -> None:
    def read(name: Name) -> Sum:
        j, feature = condition.features[name.name]
        quantity = fixed(flow.room.factual[0, j]) if name.before else flow.values[j]
        return quantity.value if name.as_code else amount_of(feature, quantity)

    if np.isfinite(allowance := condition.allowance(flow.room).item()):
        Expressions(flow.program, read, str(condition)).keep_within(condition.truth, allowance)


@write_constraint.register
def _group(group: Group, flow: Flow) -> None:
    program, room = flow.program, flow.room
    combinations = np.vstack([room.factual[0, group.positions], group.allowed])
    combinations = np.where(room.blank[0, group.positions], combinations[0], combinations)
    combinations = np.unique(combinations, axis=0)
    flags = one_of(program, len(combinations))
    for j, wanted in zip(group.positions, combinations.T, strict=True):
        if isinstance(quantity := flow.values[j], Level):
            for code in np.unique(wanted):
                program.require(quantity.flag(code) - weighted(wanted == code, flags), 0, 0)
        else:
            steps = weighted((wanted - quantity.origin) / quantity.unit, flags)
            program.require(quantity.steps - steps, -STEP_DUST, STEP_DUST)
