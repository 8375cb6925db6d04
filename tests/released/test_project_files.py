import io
import json
import zipfile

import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.project.storage.schema import FORMAT
from tests.helpers import STORED
from tests.released import own_code
from tests.released.golden import RELEASE, assert_result_holds, read_result

KINDS = ("neural", "logistic", "linear", "trees", "onnx", "skops", "function", "estimator")
PROJECTS = [
    *(RELEASE / f"{kind}.ceils" for kind in KINDS),
    *(STORED / f"version-1{kind}.ceils" for kind in ("", "-trees", "-onnx")),
    *sorted(STORED.glob("version-2-*.ceils")),
]
CODE = {
    "function": {"model": own_code.points, "mechanisms": {"income": own_code.income}},
    "estimator": {"model": own_code.Scorecard()},
}
each_project = pytest.mark.parametrize("path", PROJECTS, ids=lambda path: path.stem)


def load(path):
    return ceils.load(path, **CODE.get(path.stem, {}))


def contents(path):
    """Every value in a project file by its place, with the parts read in place of their names."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    def walk(value, place):
        if value and isinstance(value, dict | list):
            for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                yield from walk(inner, (*place, key))
        elif not isinstance(value, str) or value not in parts:
            yield place, value
        elif value.endswith(".json"):
            yield from walk(json.loads(parts[value]), place)
        elif value.endswith(".parquet"):
            yield place, pd.read_parquet(io.BytesIO(parts[value])).to_csv()
        else:
            yield place, parts[value]

    return dict(walk("project.json", ()))


@each_project
def test_scores_and_plans_hold(path):
    explainer, stored = load(path), read_result(path.with_suffix(".csv"))
    rows = explainer.data.head(20) if explainer.applicants is None else explainer.applicants
    assert (stored["status"] == "found").sum() >= 3
    assert_result_holds(explainer, rows, stored)


@each_project
def test_opening_and_saving_again_loses_nothing(path, tmp_path):
    ceils.save(load(path), tmp_path / path.name)
    before, after = contents(path), contents(tmp_path / path.name)
    # Sparsity's threshold is measured again on opening. The stored one is wrong where MAD is 0.
    before = {place: value for place, value in before.items() if "small_change" not in place}
    before[("format",)] = FORMAT
    if before.pop(("mechanisms", "dti", "operation"), None) == "ratio":  # It is now one expression.
        left, right, times = (
            before.pop(("mechanisms", "dti", x)) for x in ("left", "right", "factor")
        )
        before["mechanisms", "dti", "expression"] = f"{times:g} * ({left} / {right})"
    if path.stem == "estimator":  # Only the words for what is left out have changed.
        before["model", "kind"] = "a Scorecard"
    assert {place: after.get(place) for place in before} == before


def test_constraints_and_time_open_as_they_were_set():
    explainer = load(STORED / "version-2-time.ceils")
    project = explainer._project
    assert project.facts == ("paid <= cards", ceils.Together(["owns", "rents"]))
    assert project.policies == ("cards <= before(cards) + 1",)
    assert (project.horizon, project.month_cost, project.cost) == (18, 0.02, "percentile")
    assert explainer.rules["debt"] == ceils.Rule("decrease_only", pace=300, max_decrease="40%")
    assert explainer.rules["job"].effort == {"desk": 3, "shop": 0.5}
    assert explainer.rules["age"] == ceils.Rule("clock", pace=1 / 12)
