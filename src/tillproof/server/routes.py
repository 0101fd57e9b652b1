"""The control routes: JSON in and out, over the methods of `Controls`."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from tillproof.core.errors import suggest
from tillproof.core.traffic import Request, Response
from tillproof.server.arguments import number
from tillproof.server.controls import Controls, latest_payments
from tillproof.server.mistakes import explain

PREFIX = "/_twin/"

_PAGE = Path(__file__).with_name("page")
_FILES = {
    "": ("index.html", "text/html"),
    "page.css": ("page.css", "text/css"),
    "page.js": ("page.js", "text/javascript"),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_ROWS_ON_THE_PAGE = 200
_ON_A_PAYMENT = ("approve", "resolve", "refund", "dispute", "resolve-dispute", "reverse")
_ON_HELD_EVENTS = ("release", "drop", "repeat", "reorder", "forge")

Json = dict[str, Any]
Route = Callable[[Controls, Any], object]


class _BadRequest(Exception):
    pass


def answer(controls: Controls, request: Request) -> Response:
    name = unquote(request.path.removeprefix(PREFIX.rstrip("/"))).strip("/")
    method = "GET" if request.method == "HEAD" else request.method
    if method == "GET" and name in _FILES:
        file, kind = _FILES[name]
        headers = {**_HEADERS, "Content-Type": f"{kind}; charset=utf-8"}
        return Response(200, headers, (_PAGE / file).read_bytes())
    verb, _, payment = name.partition("/")
    if verb in _ON_A_PAYMENT and payment:
        routes: dict[str, Route] = {"POST": partial(_on_a_payment, verb, payment)}
    elif name in _ROUTES:
        routes = _ROUTES[name]
    else:
        known = [*_ROUTES, *(f"{verb}/{{id}}" for verb in _ON_A_PAYMENT)]
        return refusal(404, f"There is no route {PREFIX}{name}. {suggest(name, known)}")
    if method not in routes:
        allowed = ", ".join(routes)
        return refusal(405, f"{PREFIX}{name} takes {allowed}.", Allow=allowed)
    try:
        return _json(200, to_jsonable_python(routes[method](controls, _read(request.body))))
    except _BadRequest as error:
        return refusal(400, str(error))
    except ValidationError as error:
        return refusal(400, explain(error))
    except LookupError as error:
        return refusal(404, str(error))
    except ValueError as error:
        return refusal(409, str(error))


def refusal(status: int, reason: str, **headers: str) -> Response:
    return _json(status, {"error": reason}, **headers)


def _json(status: int, body: object, **headers: str) -> Response:
    headers = {**_HEADERS, "Content-Type": "application/json", **headers}
    return Response(status, headers, f"{json.dumps(body)}\n".encode())


def _read(body: bytes) -> object:
    try:
        return json.loads(body, parse_float=number) if body.strip() else {}
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise _BadRequest(f"The body is not usable JSON: {error}.") from None


def _fields(body: object) -> Json:
    if not isinstance(body, dict):
        raise _BadRequest("The body must be a JSON object.")
    return body


def _no_fields(body: object) -> None:
    if fields := _fields(body):
        raise _BadRequest(f"This route takes no fields, but got {', '.join(fields)}.")


def _ledger(controls: Controls, _body: object) -> Json:
    return {"now": controls.now, "payments": controls.ledger}


def _faults(controls: Controls, _body: object) -> Json:
    return {"faults": controls.faults}


def _webhooks(controls: Controls, _body: object) -> Json:
    webhooks = controls.webhooks
    return {"holding": webhooks.holding, "held": webhooks.held, "attempts": webhooks.attempts}


def _calls(controls: Controls, _body: object) -> Json:
    return {"calls": controls.calls}


def _state(controls: Controls, body: object) -> Json:
    parts = (_ledger, _faults, _webhooks, _calls)
    return {name: value for part in parts for name, value in part(controls, body).items()}


def _glance(controls: Controls, body: object) -> Json:
    """As much of the state as the page shows, since it asks every second."""
    parts = (_faults, _webhooks, _calls)
    state = {name: value for part in parts for name, value in part(controls, body).items()}
    held = state["held"]
    state |= {"held": held[:_ROWS_ON_THE_PAGE], "more_held": max(len(held) - _ROWS_ON_THE_PAGE, 0)}
    return {**state, "now": controls.now, "payments": latest_payments(controls, _ROWS_ON_THE_PAGE)}


def _on_a_payment(verb: str, payment: str, controls: Controls, body: object) -> object:
    result = getattr(controls, verb.replace("-", "_"))(payment, **_fields(body))
    if verb == "dispute":
        return {"dispute": result}
    return result or {}


def _set_faults(controls: Controls, body: Any) -> Json:
    if isinstance(body, dict) and body.keys() == {"faults"}:
        body = body["faults"]
    controls.set_faults(*(body if isinstance(body, list) else [body]))
    return _faults(controls, body)


def _advance(controls: Controls, body: object) -> Json:
    return {"now": controls.advance(**_fields(body))}


def _reset(controls: Controls, body: object) -> Json:
    _no_fields(body)
    controls.reset()
    return {}


def _switch_delivery(verb: str, controls: Controls, body: object) -> Json:
    _no_fields(body)
    return {"count": getattr(controls.webhooks, verb)() or 0, **_webhooks(controls, body)}


def _on_held_events(verb: str, controls: Controls, body: object) -> Json:
    return {"count": getattr(controls.webhooks, verb)(**_fields(body)), **_webhooks(controls, body)}


_ROUTES: dict[str, dict[str, Route]] = {
    "state": {"GET": _state},
    "glance": {"GET": _glance},
    "ledger": {"GET": _ledger},
    "calls": {"GET": _calls},
    "faults": {"GET": _faults, "POST": _set_faults},
    "clock": {"POST": _advance},
    "reset": {"POST": _reset},
    "webhooks": {"GET": _webhooks},
    **{
        f"webhooks/{v}": {"POST": partial(_switch_delivery, v)} for v in ("hold", "resume", "flush")
    },
    **{f"webhooks/{v}": {"POST": partial(_on_held_events, v)} for v in _ON_HELD_EVENTS},
}
