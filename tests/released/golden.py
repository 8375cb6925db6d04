"""What must hold of a stored result. A better search may find another plan, but no dearer one."""

import pandas as pd
import pytest

from tests.helpers import STORED

RELEASE = STORED / "c401b07"


def read_result(path):
    return pd.read_csv(path, index_col=0)


def assert_result_holds(explainer, rows, stored):
    """`stored` is what `explain(rows).to_frame()` once gave."""
    stored = stored.set_axis(rows.index)
    result = explainer.explain(rows)
    assert result.status.tolist() == stored["status"].tolist()
    assert result.score_before.tolist() == close_to(stored["score_before"])
    assert (result.cost <= stored["cost"] + 1e-9).all()
    assert_same_cells(result.factual, _table(stored, "factual"))

    found = stored[stored["status"] == "found"]
    rows, actions = rows.loc[found.index], _table(found, "action")
    after = explainer.simulate(rows, actions)
    assert_same_cells(after, _table(found, "counterfactual"))
    assert explainer.score(after).tolist() == close_to(found["score_after"])


def assert_same_cells(table, expected):
    pd.testing.assert_frame_equal(table.astype(object), expected.astype(object), rtol=1e-9)


def close_to(scores):
    return pytest.approx(scores.tolist(), rel=1e-6)


def _table(stored, name):
    return stored.filter(regex=f"^{name}:").rename(columns=lambda x: x.partition(":")[2])
