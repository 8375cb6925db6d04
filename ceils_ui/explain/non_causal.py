"""The non-causal answer in words, with each rule that it would break."""

import streamlit as st

from ceils_core import Result, Rule
from ceils_core.present import wording
from ceils_core.present.plan import Change, Plan
from ceils_core.present.sentences import baseline_sentence
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.state import Fitted

FOLLOWS = "No one can do that: it only follows its causes."
WHY_NOT = {
    "increase_only": "Its rule lets you move it up only.",
    "decrease_only": "Its rule lets you move it down only.",
}


def show_baseline(fitted: Fitted, ours: Result, baseline: Result, plan: Plan) -> Plan | None:
    with st.container(border=True):
        if baseline.status.iloc[0] != "found":
            st.markdown(
                "**Without the graph, no plan was found.** An ordinary search can't count on "
                "anything following from a change."
            )
            return None
        broken = baseline.broken_rules.iloc[0]
        sentence = baseline_sentence(plan, fitted.context)
        st.html(f'<p class="plan-sentence baseline"><b>Without the graph:</b> {sentence}</p>')
        for change in plan.moving:
            if change.breaks_rule:
                fault = _fault(change, fitted.project.active_rules[change.feature.name])
                st.error(escape_markdown(fault), icon=":material/block:")
        verdict = "It can't be carried out." if broken else "It breaks no rule."
        against = f", against {ours.cost.iloc[0]:,.3g}" * (ours.status.iloc[0] == "found")
        st.caption(f"{verdict} The actions it takes cost {baseline.cost.iloc[0]:,.3g}{against}.")
    return plan


def _fault(change: Change, rule: Rule) -> str:
    feature, after = change.feature, wording.cell(change.feature, change.after)
    aim = f"Keeping it at {after}" if change.after == change.before else f"Getting it to {after}"
    if change.action is None:
        return f"These changes would move {feature.name} out of its range."
    if feature.kind == "unordered":
        effect, effort = f"turn {feature.name} to {wording.label(change.knock_on)}", "an action"
    else:
        effect = f"move {feature.name} by {wording.change(feature, change.knock_on)}"
        effort = f"an action of {wording.change(feature, change.action)}"
    return f"These changes would {effect}. {aim} takes {effort}. {WHY_NOT.get(rule.mode, FOLLOWS)}"
