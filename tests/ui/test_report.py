import os
import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

import ceils_core as ceils
from ceils_core.present.context import Context
from ceils_core.present.plan import Plan
from ceils_core.project.api import read_project
from ceils_core.project.presentation import context_of
from ceils_core.project.project import Project
from ceils_core.project.storage.archive import from_archive, to_archive
from ceils_core.project.storage.snapshot import project_fingerprint
from ceils_core.project.table import Table
from ceils_core.samples.catalogue import load_sample
from ceils_ui.report.charts import change_bars
from ceils_ui.report.cohort import cohort_report
from ceils_ui.report.person import own_report, row_report
from ceils_ui.shell.state import Fitted
from tests.helpers import AWKWARD_NAMES, awkward_table, known, one
from tests.people import bank


class Page(HTMLParser):
    """What a browser would make of a report."""

    def __init__(self, content):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(content.decode())
        self.text = " ".join(" ".join(self.texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data.strip() * (self.lasttag != "style"))


def plans_for(project, fit, row):
    return {
        "The plan": Plan.of_result(
            context_of(project, fit), row, project.explainer(fit).explain(row)
        )
    }


def cohort_of(project, fit, count=None):
    scores = project.explainer(fit).score(project.data).to_numpy()
    fitted = Fitted(project, fit, scores, project.data)
    rows = project.data[fitted.denied][:count]
    result = project.explainer(fit).explain(rows)
    return cohort_report(fitted, rows, result, []), rows, result


def test_reports_stand_alone_and_keep_names_as_typed():
    hostile = "</style><script>alert(1)</script>{{ 7 * 7 }}"
    project = Project(
        name=hostile,
        table=Table(awkward_table().assign(id=hostile)),
        target="y",
        desired="*yes*",
        features=tuple(AWKWARD_NAMES),
        label_column="id",
        edges=(("<b>x</b>", "$a$"),),
        rules={"=1+1": ceils.Rule(levels=["<i>y</i>"])},
        units={"r_1": "<u>"},
        model="logistic",
        mechanisms={"$a$": "linear"},
    )
    fit = project.fit()
    cohort, rows, _ = cohort_of(project, fit, 10)
    row = rows.head(1)
    for content in (
        cohort,
        row_report(project, fit, row, plans_for(project, fit, row), hostile, ""),
    ):
        page = Page(content)
        assert hostile in page.text
        assert "may become <i>y</i>" in page.text
        assert all(page.texts.count(name) >= 2 for name in AWKWARD_NAMES[1:])  # Graph and rules.
        assert not page.tags & {"script", "link", "img", "a", "i", "u"}
        assert not page.attributes & {"src", "href", "xlink:href"}
        assert not re.search(rb"@import|url\((?!#)", content)
        assert not re.search(r"\bnan\b|None", page.text)
        assert project_fingerprint(project) in page.text


def test_a_persons_own_copy_tells_nothing_of_the_table():
    project, fit = bank()
    row = project.data.head(1)
    plans = plans_for(project, fit, row)
    private = r"Confidential|400 rows|P000"
    analysts = Page(row_report(project, fit, row, plans, "person P000", ""))
    assert len(set(re.findall(private, analysts.text))) == 3
    own = own_report(project, fit, row, plans, {"savings": "hard"}, "Dear <i>you</i>")
    assert not re.search(private, own.decode())
    assert "savings Can be raised, not lowered. You marked it hard." in Page(own).text
    assert "Raise income by" in Page(own).text
    assert "Dear <i>you</i>" in Page(own).text


def test_a_cohorts_report_counts_its_plans():
    project, fit = bank()
    capped = project.with_rule("income", ceils.Rule(maximum=40))
    content, rows, result = cohort_of(capped.with_rule("savings", ceils.Rule("immutable")), fit)
    found, text = (result.status == "found").sum(), Page(content).text
    assert 0 < found < len(rows)
    assert f"{found} of {len(rows)} have a plan" in text
    assert "income 100%" in text
    assert sum(map(int, re.findall(r'class="count"[^>]*>(\d+)', content.decode()))) == found
    assert re.findall(r"P\d{3}", text) == rows["person"].head(50).tolist()

    frozen = replace(project, rules=dict.fromkeys(project.features, ceils.Rule("immutable")))
    assert "0 of 3 have a plan" in Page(cohort_of(frozen, fit, 3)[0]).text


def test_a_cohorts_report_says_who_is_in_it():
    project, fit = bank()
    fitted = Fitted(project, fit, project.explainer(fit).score(project.data).values, project.data)
    chosen = project.data[fitted.denied].query("group == 'a' and 20 <= income <= 50")

    def text(rows, filters):
        return Page(cohort_report(fitted, rows, project.explainer(fit).explain(rows), filters)).text

    ends = chosen["income"].min(), chosen["income"].max()
    assert "have group a; income from {} to {}.".format(*ends) in text(chosen, ["group", "income"])
    assert "drawn at random from those with group a." in text(chosen.head(3), ["group"])


def test_a_cohorts_list_leaves_out_a_switch_that_a_step_overrides():
    project, fit = bank()
    fitted = Fitted(project, fit, np.zeros(len(project.data)), project.data)
    rows = project.data.head(1).loc[[0, 0]].reset_index(drop=True)
    result = project.explainer(fit).explain(rows)
    action, knock_on = result.action.assign(group=["b", None]), result.knock_on.assign(group="a")
    content = cohort_report(fitted, rows, replace(result, action=action, knock_on=knock_on), [])
    _, set_by_hand, following = Page(content).text.split("P000")
    assert ("→ b" in set_by_hand, "→ a" in set_by_hand, "→ a" in following) == (True, False, True)


def test_bars_share_a_scale_and_a_zero_line():
    values = np.arange(21)
    explainer = known({"a": values, "b": 2 * values}, lambda x: x["a"], 30)
    bars = change_bars(
        Plan.of_actions(Context(explainer, explainer._fit, "y"), one(a=5, b=20), one(a=3, b=-2))
    )
    assert [(x.start, x.length, x.label) for (x,) in bars.values()] == [
        (pytest.approx(25), pytest.approx(75), "+3"),
        (0, pytest.approx(25), "−2"),
    ]


def test_the_fingerprint_is_the_same_in_another_process_and_after_saving(tmp_path):
    project = load_sample("german")
    expected = project_fingerprint(project)
    assert project_fingerprint(from_archive(to_archive(project), "it")) == expected
    script = (
        "from ceils_core.project.storage import snapshot;"
        "from ceils_core.samples import catalogue as samples;"
        "print(snapshot.project_fingerprint(samples.load_sample('german')))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == expected

    (path := tmp_path / "a.ceils").write_bytes(to_archive(bank()[0]))
    ceils.save(ceils.load(path), path)
    assert project_fingerprint(read_project(path)) == project_fingerprint(bank()[0])


def test_the_fingerprint_changes_with_what_plans_depend_on_and_nothing_else():
    project, _ = bank()
    alike = [
        project,
        replace(project, name="Other", positions={"income": (1, 2)}, trained=None),
        project.with_rule("income", ceils.Rule(effort=1)),
    ]
    assert len(set(map(project_fingerprint, alike))) == 1
    unlike = [
        project,
        replace(project, edges=()),
        replace(project, threshold=0.6),
        replace(project, max_actions=1),
        replace(project, table=Table(project.data.iloc[1:])),
        project.with_rule("income", ceils.Rule(maximum=50)),
    ]
    assert len(set(map(project_fingerprint, unlike))) == len(unlike)
