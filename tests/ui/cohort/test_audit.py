import threading

from ceils_core import Rule
from ceils_core.analysis.auditor import Auditor
from tests.dashboard import labelled, run_snippet, sentence
from tests.points import NEEDED, best_points, open_points, points_table
from tests.ui.browsing import page_text

ROWS = points_table().tail(24)
DENIED, STUCK = ROWS[ROWS["y"] < NEEDED], ROWS[best_points(ROWS) < NEEDED]


def on_tab(app):
    app.session_state["cohort tab"] = "Who has no way out?"
    assert not app.run().exception
    return app


def press(app, label):
    labelled(app.button, label).click()
    return on_tab(app)


def finish(app):
    app.session_state["remembered"]["audit"][1].job.wait(60)
    return on_tab(app)


def test_the_audit_can_be_stopped_and_resumed_and_goes_with_its_rules(monkeypatch, tmp_path):
    solve, release = Auditor._solve, threading.Event()
    monkeypatch.setattr(Auditor, "_solve", lambda *given: (release.wait(60), solve(*given)))
    app = on_tab(open_points("cohort", len(ROWS)))
    assert "proved" not in sentence(app)
    press(press(app, "Run the audit"), "Stop")
    release.set()
    assert "is proved to have none" in sentence(finish(app))
    assert "shuts" not in page_text(app)

    finish(press(app, "Resume the audit"))
    share = f"{len(STUCK) / len(DENIED):.0%}"
    assert sentence(app).endswith(f"and {len(STUCK)} ({share}) are proved to have none.")
    labelled(app.selectbox, "Compare groups by").select("town")
    denied, stuck = ((x["town"] == "<b>x</b>").sum() for x in (DENIED, STUCK))
    shares = f"{1 - stuck / denied:.0%} ({denied - stuck}){stuck / denied:.0%} ({stuck})"
    assert f"<b>x</b>{denied}{shares}0% (0)" in page_text(on_tab(app))
    rule = run_snippet(app, tmp_path)["report"].blockers.index[0]
    assert f"shuts most people out is “{rule}”" in page_text(app)

    app.session_state["project"] = app.session_state["project"].with_rule("a", Rule(max_increase=9))
    assert "proved" not in sentence(on_tab(app))
