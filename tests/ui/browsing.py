"""Steps that the tests of several pages take."""

from streamlit import config

from tests.dashboard import (
    go,
    open_sample,
    plain,
    start,
    unescaped,
)
from tests.helpers import STORED

REFUSAL = ["Sorry, this link doesn't work"]


def explain_second_applicant(**changes):
    app = open_sample("loans", "explain", **changes)
    return app.text_input(key="row search").set_value("l0002").run()


def page_text(app):
    return " ".join(plain(html.value) for html in app.html)


def project_of(app):
    return app.session_state["project"]


def said(elements):
    return " ".join(map(unescaped, elements))


def open_file(name="version-1"):
    content = (STORED / f"{name}.ceils").read_bytes()
    app = start()
    app.file_uploader[1].upload("p.ceils", content).run()
    return go(app, "explain")


def revisit(app):
    """A new tab, or a refreshed one, at the same address."""
    return start(id=app.session_state["id"])


def mark(app, name, ease):
    return app.button_group(key=f"ease {name}").set_value(ease).run()


def listen_on(monkeypatch, address):
    option = config.get_config_options()["server.address"]
    monkeypatch.setattr(option, "_get_val_func", lambda: address)
