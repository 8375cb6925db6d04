import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

from ceils_core import Rule
from ceils_core.recourse.engines.engine import Proposal
from ceils_core.recourse.engines.exact.proof import Proof
from ceils_core.recourse.engines.native.search import NativeSearch
from ceils_ui.explain import plan_export
from ceils_ui.explain.proving import PROVING
from tests.dashboard import labelled, plan_table, run_snippet, sentence
from tests.points import CAP, CAPPED, NEEDED, TOP, WEIGHTS, best_points, open_points, points_table
from tests.ui.browsing import said

TABLE = points_table()
STUCK = TABLE.index[best_points(TABLE) < NEEDED]
HELPED = TABLE.index[(best_points(TABLE) > NEEDED + 300) & (TABLE["y"] < NEEDED - 200)]


def at(app, row):
    return app.text_input(key="row search").set_value(str(row)).run()


def prove(app):
    labelled(app.button, "Prove it").click().run()
    app.session_state[PROVING][1].wait(60)
    assert not app.run().exception
    return app


def text(app):
    return f"{said(app.markdown)} {said(app.caption)} {said(app.warning)}"


def offers_proof(app):
    return "Prove it" in [button.label for button in app.button]


def least_cost(row):
    own, spreads = TABLE.loc[row, list(WEIGHTS)].to_numpy(float), TABLE[list(WEIGHTS)].std()
    enough = LinearConstraint([list(WEIGHTS.values())], NEEDED - TABLE.loc[row, "y"])
    room = np.minimum(CAP, TOP - own)
    return milp(1 / spreads, constraints=enough, bounds=(0, room), integrality=1).fun


def search_that_raises_all(monkeypatch, by):
    def propose(_, problem):
        actions = np.full(problem.values.shape, float(by))
        flow, verdict = problem.judge(np.arange(len(problem)), actions)
        return Proposal(flow.actions, verdict.success)

    monkeypatch.setattr(NativeSearch, "propose", propose)


def test_a_proof_stays_with_its_own_row_and_rules():
    app = at(open_points("explain"), STUCK[0])
    assert sentence(app).startswith("No plan was found")
    assert sentence(prove(app)).startswith("No plan exists")
    assert not offers_proof(app)
    assert sentence(at(app, STUCK[1])).startswith("No plan was found")
    assert sentence(at(app, STUCK[0])).startswith("No plan exists")
    project = app.session_state["project"]
    app.session_state["project"] = project.with_rule("a", Rule(max_increase=CAP - 1))
    assert sentence(app.run()).startswith("No plan was found")
    assert offers_proof(app)


@pytest.mark.parametrize(("by", "words"), [(CAP, "less than the search's"), (0, "had found none")])
def test_the_solvers_plan_takes_over_the_page_and_its_exports(monkeypatch, tmp_path, by, words):
    exported = {}
    export_menu = plan_export.exports.export_menu

    def spy(project, stem, table, rows, code, report):
        exported.update(table=table, report=report)
        export_menu(project, stem, table, rows, code, report)

    app = open_points("explain")
    search_that_raises_all(monkeypatch, by)
    monkeypatch.setattr(plan_export.exports, "export_menu", spy)
    prove(at(app, HELPED[0]))
    assert "Proved: this plan is the cheapest possible" in text(app)
    assert words in text(app)
    shown = {name: float(x[1].replace("·", "0")) for name, x in plan_table(app).items()}
    cost = sum(shown[name] / TABLE[name].std() for name in shown)
    assert cost == pytest.approx(least_cost(HELPED[0]), rel=1e-3)
    for table in (exported["table"](), run_snippet(app, tmp_path)["result"].to_frame()):
        assert {name: table[f"action:{name}"].item() for name in shown} == shown
        assert table["exhaustive"].item()
    assert f"cheapest possible plan, at a cost of {cost:.3g}" in exported["report"]().decode()


def test_an_unfinished_proof_claims_only_its_bound(monkeypatch):
    def run(self, _):
        self.judge(self.actions)
        self.bound = self.cost / 1.025

    monkeypatch.setattr(Proof, "run", run)
    app = prove(at(open_points("explain"), HELPED[0]))
    assert "It is within 3% of the cheapest." in text(app)
    assert "cheapest possible" not in text(app)


def test_a_model_that_the_engine_refuses_has_a_reason_and_no_button():
    app = open_points("explain", model=lambda rows: rows[list(WEIGHTS)] @ list(WEIGHTS.values()))
    assert "can't write down this decision model" in text(at(app, HELPED[0]))
    assert not offers_proof(app)


def test_a_search_of_every_action_needs_no_solver():
    rules = dict.fromkeys(CAPPED, Rule("immutable")) | {"e": Rule()}
    row = TABLE.index[(TABLE["y"] < NEEDED) & (TABLE["y"] + 19 * (TOP - TABLE["e"]) > NEEDED)][0]
    app = at(open_points("explain", rules=rules), row)
    assert "The cheapest possible plan" in text(app)
    assert not offers_proof(app)
