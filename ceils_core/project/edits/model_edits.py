"""Changing whose model a project explains."""

from dataclasses import replace

from ceils_core.errors import InputError
from ceils_core.models.adapters.model_file import ModelFile
from ceils_core.models.fitting import unused_name
from ceils_core.models.goal import AtLeast, AtMost
from ceils_core.models.recipe import MAX_FEATURES
from ceils_core.project import guess
from ceils_core.project.project import Project
from ceils_core.project.uploaded_model import Upload
from ceils_core.table.names import spelling
from ceils_core.table.prepare import cutoff_labels


def adopt_file(project: Project, file: ModelFile) -> Project:
    """Start from the output and the cut-off that the project's goal points to."""
    upload = Upload.matched(file, list(project.data), project.preparation.names)
    labels = {spelling(x.label): x.name for x in file.outputs if x.label is not None}
    wanted = (spelling(project.desired), *guess.WANTED)
    if labels:
        output = next((labels[x] for x in wanted if x in labels), [*labels.values()][-1])
        upload = replace(upload, output=output, yes=AtLeast(project.threshold))
    elif isinstance(project.desired, AtLeast | AtMost):
        upload = replace(upload, yes=project.desired)
    elif (cutoff := project.preparation.cutoffs.get(project.target)) is not None:
        wants_high = project.desired != cutoff_labels(cutoff)[0]
        upload = replace(upload, yes=(AtLeast if wants_high else AtMost)(cutoff))
    return with_upload(project, upload)


def with_upload(project: Project, upload: Upload) -> Project:
    """Until a graph is drawn, the features follow the model's inputs."""
    inputs = list(upload.columns.values())
    upload.check_cutoff()
    if project.has_outcome and project.target in inputs:
        project = without_outcome(project)
    rewired = not isinstance(project.model, Upload) or project.model.columns != upload.columns
    project = replace(project, model=upload)
    if rewired and not upload.unmatched and not project.feature_graph.edges:
        usable = [name for name in inputs if guess.can_be_feature(project.data[name])]
        project = project.with_features(usable[:MAX_FEATURES] or project.features)
    return project


def with_kind(project: Project, kind: str) -> Project:
    if not project.has_outcome:
        raise InputError("Training a model needs an outcome. Choose one on the Data page first.")
    return replace(
        project, model=kind, blanks="skip" if project.blanks == "freeze" else project.blanks
    )


def without_outcome(project: Project) -> Project:
    preparation = replace(project.preparation, cutoffs={})
    return replace(project, target=unused_name(project.data), desired=None, preparation=preparation)
