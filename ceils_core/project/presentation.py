"""What `present` needs to know of a project."""

from ceils_core.models.fit import Fit
from ceils_core.present.context import Context
from ceils_core.project.project import Project


def context_of(project: Project, fit: Fit) -> Context:
    return Context(project.explainer(fit), fit, project.target, project.units, project.about_people)
