"""What `present` needs to know of a project."""

from ceils_core.models.fit import Fit
from ceils_core.present.context import Context
from ceils_core.present.figures.graph import graph_picture
from ceils_core.present.reports.document import Provenance
from ceils_core.project.edits.graph_edits import positions
from ceils_core.project.project import Project
from ceils_core.project.storage.snapshot import project_fingerprint


def context_of(project: Project, fit: Fit) -> Context:
    explainer, constraints = project.explainer(fit), project.constraints(fit)
    return Context(explainer, fit, constraints, project.target, project.units, project.about_people)


def provenance_of(project: Project) -> Provenance:
    return Provenance(
        name=project.name,
        simulated=project.simulated,
        credit=project.credit,
        graph_svg=picture_of(project, "svg").decode(),
        model=project.model if isinstance(project.model, str) else None,
        cost=project.cost,
        margin=project.margin,
        max_actions=project.max_actions,
        month_cost=project.month_cost,
        fingerprint=project_fingerprint(project),
    )


def picture_of(project: Project, file_format: str) -> bytes:
    return graph_picture(project.graph, positions(project), project.active_rules, file_format)
