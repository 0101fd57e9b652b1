"""Fills the templates in `pages/`. Whatever is not already `Html` is escaped."""

import base64
import json
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from tillproof.core.traffic import Response
from tillproof.providers.paypal.twin.state import Json


class Html(str):
    pass


@cache
def source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def html(template: str, /, **values: object) -> Html:
    safe = {
        name: value if isinstance(value, Html) else escape(str(value))
        for name, value in values.items()
    }
    return Html(Template(template).substitute(safe))


def joined(parts: Iterable[Html]) -> Html:
    return Html("".join(parts))


def document(title: str, body: Html, script: str, facts: Json, status: int = 200) -> Response:
    """Style and script are inline, so that a page is one call in the history."""
    code = "".join(map(source, ("sdk/link.js", "pages/host.js", f"pages/{script}.js")))
    style = source("pages/style.css")
    text = html(
        source("pages/document.html"),
        title=title,
        kind=script,
        body=body,
        facts=json.dumps(facts, default=str),
        style=Html(style),
        script=Html(code),
    )
    headers = {
        "Content-Type": "text/html; charset=utf-8",
        "Cache-Control": "no-store",
        "Content-Security-Policy": "default-src 'none'; connect-src 'self'; img-src data:; "
        f"script-src {_digest(code)}; style-src {_digest(style)}",
    }
    return Response(status, headers, text.encode(errors="replace"))


def page(title: str, content: Html, script: str, facts: Json, status: int = 200) -> Response:
    """A document under the banner that says what it is."""
    body = html(source("pages/page.html"), title=title, content=content)
    return document(title, body, script, facts, status)


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(sha256(text.encode()).digest()).decode()}'"
