"""Each study's project, opened once for the whole server."""

import streamlit as st

from ceils_core.models.fit import Fit
from ceils_core.project.project import Project
from ceils_core.project.storage.snapshot import from_snapshot
from ceils_core.study import studies
from ceils_core.study.database import Database
from ceils_core.study.studies import Study


def load_project(database: Database, study: Study) -> tuple[Project, Fit]:
    return _cached_project(study.project_key, database, study)


@st.cache_resource(max_entries=8, show_spinner="Loading…")
def _cached_project(project_key: str, _database: Database, _study: Study) -> tuple[Project, Fit]:
    return from_snapshot(studies.project_snapshot(_database, _study))
