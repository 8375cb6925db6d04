"""What every report holds: the graph, the rules, the assumptions and the fingerprint."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any

import jinja2

from ceils_core.models.fit import Fit
from ceils_core.present import wording
from ceils_core.project.project import Project
from ceils_core.project.storage.snapshot import project_fingerprint
from ceils_core.recourse.constraints.rules import Limit, Rule
from ceils_core.sharing.difficulty import Ease, open_features
from ceils_ui.graph.picture import picture
from ceils_ui.shell.paths import ASSETS

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ASSETS),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["wording"] = wording
MEANINGS = {
    "actionable": "Can be changed",
    "increase_only": "Can be raised, not lowered",
    "decrease_only": "Can be lowered, not raised",
    "non_actionable": "Can't be set, but follows its causes",
    "immutable": "Never changes",
}


def render(
    template: str, project: Project, fit: Fit, eases: Mapping[str, Ease] | None, **content: Any
) -> bytes:
    """With `eases`, it is the person's own copy, which says nothing of the table or its name."""
    limits = zip(fit.causal.positions, fit.limits(project.active_rules), strict=True)
    marks = {x: (eases or {}).get(x, "easy") for x in open_features(project, fit)}
    page = TEMPLATES.get_template(f"report/{template}.html").render(
        project=project,
        for_analyst=eases is None,
        today=date.today(),
        graph=_graph(project),
        rules={name: _rule_text(project.active_rules[name], limit) for name, limit in limits},
        marks={name: ease for name, ease in marks.items() if ease != "easy"},
        method=_method(project, fit),
        fingerprint=project_fingerprint(project),
        **content,
    )
    return page.encode()


def _graph(project: Project) -> str:
    drawn = picture(project, "svg").decode()
    return re.sub(r"<title>.*?</title>", "", drawn[drawn.index("<svg") :])


def _rule_text(rule: Rule, limit: Limit) -> str:
    """Only bounds that the analyst set are told. The others are other people's values."""
    parts = [MEANINGS[limit.mode]]
    if limit.mode == "immutable":
        return parts[0] + ", and neither do its causes" * rule.freeze_ancestors
    parts += ["never moves the other way by itself"] * rule.bind_value
    for word, bound in (("at least", rule.minimum), ("at most", rule.maximum)):
        if bound is not None:
            parts.append(f"{word} {bound if isinstance(bound, str) else wording.number(bound)}")
    if rule.levels is not None:
        parts.append(f"may become {', '.join(map(wording.label, rule.levels)) or 'nothing else'}")
    if rule.effort != 1:
        parts.append(f"a step counts {wording.number(rule.effort)} times")
    return "; ".join(parts)


def _method(project: Project, fit: Fit) -> dict[str, str]:
    trained = {
        "neural": "A neural network",
        "logistic": "A logistic regression" if fit.goal.is_label else "A linear regression",
        "trees": "Boosted trees",
    }
    own = not isinstance(project.model, str)
    kinds = {"neural": "network", "linear": "linear"}
    equations = [
        f"{name} ({kinds.get(mechanism.kind, 'given')})"
        for name, mechanism in fit.causal.mechanisms.items()
    ]
    return {
        "Score": f"{wording.score_meaning(fit.goal, fit.target)}. "
        f"A yes needs {wording.goal_text(fit.goal)}",
        "Model": "Your own" if own else f"{trained[project.model]}, trained on this table",
        "Table": f"{wording.count(len(fit.used), 'row')} used, {fit.rows_left_out:,} left out",
        "Equations": wording.join(equations) or "None, as no feature has a cause in the graph",
        "Cost": wording.COST_NAMES[project.cost],
        "Margin": wording.number(project.margin),
        "Most actions": str(project.max_actions or "No limit"),
        "Seed": str(project.seed),
    }
