"""Making a report of a project, and reading it as a browser would."""

import json
from html.parser import HTMLParser

from ceils_core.present.plan import Plan
from ceils_core.present.reports.cohort import Cohort, cohort_report
from ceils_core.present.reports.row import row_report
from ceils_core.project.presentation import context_of, provenance_of


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.attributes, self.texts, self.code = [], [], [], {"script": "", "style": ""}
        self.feed(content.decode())
        self.text = " ".join(" ".join(self.texts).split())
        self.figures = [json.loads(x) for name, x in self.attributes if name == "data-figure"]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        if self.cdata_elem in self.code:
            self.code[self.cdata_elem] += data
        else:
            self.texts.append(data.strip())


def plans_for(context, row):
    return {"The plan": Plan.of_result(context, row, context.explainer.explain(row))}


def denied_rows(project, fit):
    return project.data[project.explainer(fit).score(project.data) <= project.threshold]


def row_page(project, fit, row, who):
    context = context_of(project, fit)
    return Page(row_report(context, provenance_of(project), row, plans_for(context, row), who, ""))


def cohort_page(project, fit, rows, filters=(), result=None):
    context = context_of(project, fit)
    cohort = Cohort(rows, project.row_labels(rows), denied_rows(project, fit), filters)
    result = result or context.explainer.explain(rows)
    return Page(cohort_report(context, provenance_of(project), cohort, result))
