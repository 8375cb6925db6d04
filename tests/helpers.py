import functools
import io
import os
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.project.presentation import context_of
from ceils_core.recourse.engines.baselines.proto import alibi_fault
from ceils_core.samples.catalogue import load_paper_sample, load_sample

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests" / "stored"
AWKWARD_NAMES = ["r_1", "loan-amount", "p44/42", "età", "NA", "<b>x</b>", "$a$", "=1+1"]
# CI sets CEILS_TEST_ALIBI, so that a missing Alibi fails there instead of passing unseen.
needs_alibi = pytest.mark.skipif(
    bool(alibi_fault()) and not os.environ.get("CEILS_TEST_ALIBI"), reason="Alibi is not installed"
)


def graph_of(nodes, edges=()):
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(nodes)
    return graph


def known(table, model, bound, edges=(), **options):
    """An explainer in which nothing is trained: `model` gives points, and `bound` are needed."""
    data = pd.DataFrame(table)
    graph = graph_of(data.columns, edges)
    goal = bound if isinstance(bound, ceils.AtLeast | ceils.AtMost) else ceils.AtLeast(bound)
    return ceils.fit(data.assign(y=0), graph, target="y", desired=goal, model=model, **options)


def context_for(explainer, **settings):
    """What `present` needs, for an explainer from `fit` with these settings of its project."""
    return context_of(replace(explainer._project, **settings), explainer._fit)


def one(**values):
    return pd.DataFrame([values])


def upload(text, name="file.csv", encoding="utf-8"):
    file = io.BytesIO(text if isinstance(text, bytes) else text.encode(encoding))
    file.name = name
    return file


@functools.cache
def fitted_sample(name):
    """A sample's project under the papers' rules, its explainer and its denied rows."""
    project = load_paper_sample(name)
    fit = project.fit()
    explainer = project.explainer(fit)
    denied = project.data[~fit.goal.is_met(explainer.score(project.data).to_numpy())]
    return project, explainer, denied


def shipped_sample(name):
    """The same under the rules that a user meets, with their clocks and paces."""
    project, (_, explainer, denied) = load_sample(name), fitted_sample(name)
    return project, project.explainer(explainer._fit), denied


def first_loans():
    project, explainer, _ = fitted_sample("loans")
    return explainer, project.data.head(80)


def awkward_table(count=300):
    """Awkward names on columns that all matter. The last holds awkward labels too."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: random.integers(0, 20, count) for name in AWKWARD_NAMES[:-1]})
    table["$a$"] += table["<b>x</b>"]
    points = table.sum(axis=1)
    table["=1+1"] = random.choice(["=SUM(A1)", "<i>y</i>", ":smile:"], count)
    return table.assign(y=np.where(points > points.median(), "*yes*", "no"))
