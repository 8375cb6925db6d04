"""A project as it stood at one moment, with its training, so that its plans can't change."""

from ceils_core.project.project import Project
from ceils_core.project.stored.archive import from_archive, to_archive
from ceils_core.recourse.fit import Fit


def freeze(project: Project, fit: Fit) -> bytes:
    return to_archive(project.with_training(fit.trained))


def thaw(content: bytes) -> tuple[Project, Fit]:
    project = from_archive(content, "The frozen project")
    return project, project.fit()
