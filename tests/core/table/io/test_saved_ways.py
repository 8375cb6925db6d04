"""A sample, saved as people save it, gives the plans of the clean file."""

import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.samples.catalogue import FOLDER
from ceils_core.table.io.write import to_excel
from tests.helpers import upload

CLEAN = pd.read_csv(FOLDER / "law" / "table.csv").head(300).replace("group A", "groupe à")
TEXT = CLEAN.to_csv(index=False)
SUMS = ",".join(f"{total:.1f}" for total in CLEAN.iloc[:, 2:].sum())
WAYS = {
    "semicolons and decimal commas": lambda: CLEAN.to_csv(index=False, sep=";", decimal=",").encode(
        "cp1252"
    ),
    "tabs in UTF-16": lambda: CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "a title": lambda: f"Admissions, 2024\nSecond run\n\n{TEXT}".encode("utf-8-sig"),
    "empty rows": lambda: TEXT.replace("\n", "\n,,,,\n\n").encode(),
    "stray spaces": lambda: TEXT.replace(",", " , ").encode(),
    "old line endings": lambda: TEXT.replace("\n", "\r").encode(),
    "no header": lambda: TEXT.split("\n", 1)[1].encode(),
    "a totals row": lambda: f"{TEXT}Total,,{SUMS}\n".encode(),
    "Excel": lambda: to_excel(CLEAN.set_index("race")),
    "Parquet": lambda: CLEAN.to_parquet(),
}


def plans(content):
    data = ceils.read_table(upload(content)).set_axis(CLEAN.columns, axis=1)
    graph = ceils.read_graph(FOLDER / "law" / "graph.dot")
    how = {"model": "logistic", "mechanisms": {"LSAT": "linear", "GPA": "linear"}}
    explainer = ceils.fit(data, graph, target="first-year grade", desired=ceils.AtLeast(0), **how)
    return explainer.explain(data.head(20), {"race": "immutable"}).to_frame()


@pytest.fixture(scope="module")
def expected():
    return plans(TEXT.encode())


@pytest.mark.parametrize("way", WAYS)
def test_the_plans_are_the_same(way, expected):
    assert (expected["status"] == "found").any()
    pd.testing.assert_frame_equal(plans(WAYS[way]()), expected, check_exact=True)
