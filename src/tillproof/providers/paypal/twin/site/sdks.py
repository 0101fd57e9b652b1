"""The stand-ins for the browser SDKs, joined from the files in `sdk/`, and the frames they show."""

import re
from functools import cache

from tillproof.core.traffic import Response
from tillproof.providers.paypal.twin.site.markup import Html, document, html, source
from tillproof.providers.paypal.twin.site.visits import DeadEnd, Visit

_COMMON = ("link", "frames", "rest", "windows")
_SCRIPTS = (
    (re.compile(r"/sdk/js"), ("buttons", "cards", "v5-buttons", "v5-cards", "v5")),
    (re.compile(r"/web-sdk/v6/core"), ("cards", "v6-elements", "v6-sessions", "v6-cards", "v6")),
    (re.compile(r"/api/checkout(\.v?4[.0-9]*)?(\.min)?\.js"), ("buttons", "checkout")),
)
_FUNDING_LABELS = {"paypal": "PayPal", "paylater": "Pay Later", "card": "Debit or credit card"}
_CARD_FIELDS = {
    "number": ("cc-number", "Card number"),
    "expiry": ("cc-exp", "MM / YY"),
    "cvv": ("cc-csc", "Security code"),
    "name": ("cc-name", "Name on the card"),
}


def script_at(path: str) -> Response | None:
    parts = next((parts for pattern, parts in _SCRIPTS if pattern.fullmatch(path)), None)
    headers = {"Content-Type": "text/javascript; charset=utf-8", "Cache-Control": "no-store"}
    return Response(200, headers, _script(parts)) if parts else None


def button(visit: Visit) -> Response:
    funding = visit.fields.get("funding", "paypal")
    body = html(
        '<button data-funding-source="$funding" disabled>$label <small>test twin</small></button>',
        funding=funding,
        label=_FUNDING_LABELS.get(funding, funding),
    )
    return document("Button", body, "button", {"hosted": True})


def card_field(visit: Visit) -> Response:
    kind = visit.fields.get("type", "")
    if kind not in _CARD_FIELDS:
        raise DeadEnd(404, "INVALID_FIELD", f"A card field is one of {', '.join(_CARD_FIELDS)}.")
    autocomplete, label = _CARD_FIELDS[kind]
    body = html(
        '<input name="$kind" autocomplete="$autocomplete" aria-label="$label" placeholder="$hint">',
        kind=kind,
        autocomplete=autocomplete,
        label=label,
        hint=visit.fields.get("placeholder") or label,
    )
    return document(label, body, "card-field", {"hosted": True})


def relay(_visit: Visit) -> Response:
    return document("Relay", Html(), "relay", {"hosted": True})


@cache
def _script(parts: tuple[str, ...]) -> bytes:
    code = "\n".join(source(f"sdk/{part}.js") for part in (*_COMMON, *parts))
    return (
        f'// A stand-in from the tillproof twin.\n(() => {{\n"use strict";\n{code}}})();\n'.encode()
    )
