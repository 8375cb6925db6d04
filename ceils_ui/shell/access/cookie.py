"""Keeping the session in a cookie that scripts can't read, so that a refresh doesn't ask again.

A page can't set such a cookie itself. It posts the session's token to a route that does.
"""

import json

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ceils_ui.shell.access import sessions

PATH = "api/pass"
HEADER = "X-Ceils-Pass"  # Another site's page can't send a header of its own here.


def read() -> str:
    return str(st.context.cookies.get(_name(), ""))


def write(token: str) -> None:
    address = "/".join(["", *filter(None, [_base(), PATH])])
    request = {"method": "POST", "headers": {HEADER: token}}
    script = f"<script>fetch({json.dumps(address)}, {json.dumps(request)})</script>"
    st.html(script, unsafe_allow_javascript=True)


async def _set(request: Request) -> Response:
    if not sessions.store.is_valid(token := request.headers.get(HEADER, "")):
        return Response(status_code=403)
    response = Response(status_code=204)
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(_name(), token, secure=secure, httponly=True, samesite="strict")
    return response


def _name() -> str:
    """Browsers don't keep the cookies of two ports apart."""
    return f"ceils-pass-{st.get_option('server.port')}"


def _base() -> str:
    return str(st.get_option("server.baseUrlPath")).strip("/")


ROUTE = Route(f"/{{base:path}}{PATH}", _set, methods=["POST"])
