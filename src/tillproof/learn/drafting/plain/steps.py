"""Makes one list of plain steps of several recordings of an action."""

import json
import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from tillproof.learn.drafting.plain.origins import expressions_for
from tillproof.learn.drafting.plain.tape import Sent, Tape
from tillproof.learn.path import literal
from tillproof.shop.file.schema import METHODS, Step
from tillproof.shop.templates import as_text

_OWN_HEADER = re.compile(r"x-.*|authorization|.*csrf.*|hx-request|idempotency-key")
_PART = re.compile(r'name="([^"]*)"\r\n\r\n(.*?)\r\n--', re.S)
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w.:+/=~-]{16,}")
# These are the same on every tape, and not in every run.
_NEVER_FIXED = ("buyer.", "payment.", "paypal.")
# The placeholders that each action may use.
_KNOWN = {
    "add": ("buyer.", "quantity", "product."),
    "remove": ("buyer.", "product."),
    **dict.fromkeys(("checkout", "finish", "cancel"), _NEVER_FIXED),
}
_FOLLOWS = {"remove": "add", "finish": "checkout", "cancel": "checkout"}
_RESERVED = ("quantity", "amount", "message", "port", "url", "data", "cache", "folder", "python")


class NotPlain(Exception):
    """What the browser sent cannot be said in plain steps."""


class Transcript:
    """Each request is looked at across the tapes, so that what varies shows, and with what."""

    def __init__(self, products: Sequence[dict[str, str]]) -> None:
        self._products = products
        self._saves: dict[Sent, dict[str, str]] = {}
        self._written: dict[str, list[tuple[Sent, dict[str, Any]]]] = {}
        self._tapes: Sequence[Tape] = ()
        self._action = ""
        self._at: list[Sent] = []

    def write(self, action: str, tapes: Sequence[Tape]) -> None:
        self._action, self._tapes = action, tapes
        rows = [_essential(tape) for tape in tapes]
        if len({tuple(sent.method for sent in row) for row in rows}) > 1:
            raise NotPlain
        self._written[action] = []
        for column in zip(*rows, strict=True):
            self._at = list(column)
            self._written[action].append((column[0], self._request(column)))

    def forget(self, action: str) -> None:
        self._written.pop(action, None)

    def actions(self) -> dict[str, list[Step]]:
        written = dict(self._written)
        # An account is made once, and a buyer may check out several times.
        checkout = written["checkout"]
        for count, (sent, keys) in enumerate(checkout[:-1], 1):
            if "{buyer.password}" in str(keys):
                page = urlsplit(sent.answer.url).path if sent.is_a_page else "/"
                written["register"] = [*checkout[: count - 1], (Sent("", ""), keys)]
                written["checkout"] = [(sent, {"get": page}), *checkout[count:]]
        return {
            action: [
                Step.model_validate({**keys, "save": self._saves.get(sent, {})})
                for sent, keys in steps
            ]
            for action, steps in written.items()
        }

    def _request(self, column: Sequence[Sent]) -> dict[str, Any]:
        first, addresses = column[0], [urlsplit(sent.target) for sent in column]
        if first.method.lower() not in METHODS:
            raise NotPlain
        parts = _side_by_side([address.path.split("/") for address in addresses])
        path = "/".join(self._part_of_a_path(part) for part in parts)
        keys: dict[str, Any] = {first.method.lower(): path}
        query = self._fields([parse_qsl(address.query, True) for address in addresses])
        if any(len(values) > 1 for values in query.values()):
            raise NotPlain
        keys["query"] = {name: values[0] for name, values in query.items()}
        names = [name for name in first.headers if _OWN_HEADER.fullmatch(name)]
        names += ["accept"] if "json" in first.headers.get("accept", "") else []
        keys["headers"] = {n: self._text(n, [s.headers.get(n, "") for s in column]) for n in names}
        kind = first.headers.get("content-type", "")
        if first.body and "json" in kind:
            try:
                keys["json"] = self._json("body", [json.loads(sent.body) for sent in column])
            except ValueError:
                raise NotPlain from None
        elif first.body:
            read = _PART.findall if "multipart" in kind else lambda body: parse_qsl(body, True)
            keys["form"] = self._fields([read(sent.body) for sent in column])
        return keys

    def _part_of_a_path(self, parts: Sequence[str]) -> str:
        text = self._text("page", [unquote(part) for part in parts])
        return text if text.startswith("{") and text != unquote(parts[0]) else quote(text, "@:,;=")

    def _fields(self, forms: Sequence[Sequence[tuple[str, str]]]) -> dict[str, list[str]]:
        fields: dict[str, list[str]] = {}
        if len(set(map(len, forms))) > 1:  # One product has a size, and the next has none.
            every = dict.fromkeys(name for form in forms for name, _ in form)
            forms = [[(name, dict(form).get(name, "")) for name in every] for form in forms]
        for pairs in _side_by_side(forms):
            names = [name for name, _ in pairs]
            name = literal(names[0]) if len(set(names)) == 1 else self._text("field", names)
            fields.setdefault(name, []).append(self._text(names[0], [value for _, value in pairs]))
        return fields

    def _json(self, name: str, values: Sequence[Any]) -> object:
        first = values[0]
        if len({type(value) for value in values} - {int, float}) > 1:
            raise NotPlain
        if isinstance(first, dict):
            if any(value.keys() != first.keys() for value in values):
                raise NotPlain
            given = [key for key in first if any(value[key] is not None for value in values)]
            return {key: self._json(key, [value[key] for value in values]) for key in given}
        if isinstance(first, list):
            return [self._json(name, items) for items in _side_by_side(values)]
        if first is None or isinstance(first, bool):
            if first is None or len(set(values)) > 1:  # TOML has no null.
                raise NotPlain
            return first
        text = self._text(name, list(map(as_text, values)))
        if isinstance(first, str):
            return "{quantity:str}" if text == "{quantity}" else text
        return f"{text[:-1]}:number}}" if text.startswith("{") else _number(text)

    def _text(self, name: str, values: Sequence[str]) -> str:
        is_fixed = len(set(values)) == 1
        for key in self._tapes[0].values:
            held = [as_text(tape.values.get(key)) for tape in self._tapes]
            may_be = not is_fixed or key.startswith(_NEVER_FIXED) or len(values) == 1
            if key.startswith(_KNOWN[self._action]) and held == values and may_be and values[0]:
                return f"{{{key}}}"
        if is_fixed and (len(values) > 1 or not values[0]):
            return literal(values[0]).replace(str(self._tapes[0].values["url"]), "{url}")
        is_an_id = _TOKEN.fullmatch(values[0]) or re.search(r"(?i)id$|key|token|line", name)
        # What a page says holds also after the shop's data has been made anew.
        if is_an_id and (saved := self._saved(name, values)):
            return f"{{{saved}}}"
        if self._action == "add" and (own := self._product_key(name, values)):
            return f"{{product.{own}}}"
        if not is_fixed and (saved := self._saved(name, values)):
            return f"{{{saved}}}"
        if is_fixed:
            return literal(values[0])
        raise NotPlain

    def _product_key(self, name: str, values: Sequence[str]) -> str | None:
        """A value that goes with the product, whoever buys it and however many."""
        by_sku: dict[object, str] = {}
        for tape, value in zip(self._tapes, values, strict=True):
            if by_sku.setdefault(tape.values["product.sku"], value) != value:
                return None
        if len(by_sku) == len(values) or any(p["sku"] not in by_sku for p in self._products):
            return None
        key = _unused(name, self._products[0])
        for product in self._products:
            product[key] = by_sku[product["sku"]]
        return key

    def _saved(self, name: str, values: Sequence[str]) -> str | None:
        """Has the latest step whose answer holds the value save it."""
        earlier = []
        for tape, now in zip(self._tapes, self._at, strict=True):
            own = _essential(tape)
            earlier.append(
                [*(_essential(tape.before) if tape.before else ()), *own[: own.index(now)]]
            )
        known = [sent for sent, _ in self._written.get(_FOLLOWS.get(self._action, ""), ())]
        steps = [*known, *(sent for sent, _ in self._written[self._action])]
        for back in range(1, min(len(steps), *map(len, earlier)) + 1):
            found = [
                expressions_for(v, e[-back].answer) for v, e in zip(values, earlier, strict=True)
            ]
            if shared := [each for each in found[0] if all(each in some for some in found)]:
                saves = self._saves.setdefault(steps[-back], {})
                taken = {key for some in self._saves.values() for key in some}
                key = next((k for k, each in saves.items() if each == shared[0]), None)
                saves[key := key or _unused(name, {*taken, *_RESERVED})] = shared[0]
                return key
        return None


def _essential(tape: Tape) -> list[Sent]:
    """What a script only fetches to show changes nothing."""
    return [sent for sent in tape.sent if sent.is_a_page or sent.method != "GET"]


def _side_by_side(rows: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
    if len(set(map(len, rows))) > 1:
        raise NotPlain
    return list(zip(*rows, strict=True))


def _number(text: str) -> object:
    return int(text) if re.fullmatch(r"-?\d+", text) else Decimal(text)


def _unused(name: str, taken: Collection[str]) -> str:
    stem = re.sub(r"^[^A-Za-z]+|\W", "", name.replace("-", "_")) or "value"
    return next(key for n in range(1, 999) if (key := f"{stem}{n if n > 1 else ''}") not in taken)
