"""Ways that may take one product out of a basket that holds two. A checkout tells which does."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from importlib.resources import files

from tillproof.learn.drafting.buying.customer import Customer, Product, step
from tillproof.learn.page import words
from tillproof.learn.page.naming import locators_for
from tillproof.learn.page.totals import prices_in
from tillproof.learn.page.words import spoken
from tillproof.shop.file.schema import Step

_CROSSES = ("x", "X", "×", "✕", "✖", "🗑")
_QUANTITY = words.Words(r"qty|quantit\w+|menge|anzahl|cantidad|count|amount")
_PRESSABLE = ("button", "submit", "image")
_Control = dict[str, str]


class Removal:
    def __init__(self, opening: list[Step], products: Sequence[Product]) -> None:
        """`opening` shows the basket."""
        self._opening = opening
        self._tried: list[list[Step]] = []
        quoted = [json.dumps(product["name"], ensure_ascii=False)[1:-1] for product in products]
        self._key = "name" if quoted == [product["name"] for product in products] else "quoted_name"
        for product, name in zip(products, quoted, strict=True):
            product[self._key] = name

    def next_way(self, customer: Customer, product: Product, kept: Product) -> list[Step] | None:
        """Takes ways that have not been tried, until one changes the basket's sums."""

        def sums() -> list[Decimal]:
            customer.take(self._opening)
            return prices_in(customer.look().text)

        before = sums()
        for way in self._ways(customer, product, kept):
            if way not in self._tried:
                self._tried.append(way)
                customer.forget()
                if customer.attempt([*self._opening, *way]).setback is None:
                    customer.take(sure := _confirmation(customer))
                    with customer.off_the_record():
                        if sums() != before:
                            return [*self._opening, *way, *sure]
        return None

    def _ways(self, customer: Customer, product: Product, kept: Product) -> Iterator[list[Step]]:
        def line() -> list[_Control]:
            script = files(__package__).joinpath("lines.js").read_text("utf-8")
            names = [product["name"], kept["name"], f"{{product.{self._key}}}"]
            return list(customer.page.evaluate(script, names))

        controls = line()
        updates = _updating(customer, controls)
        amounts = [c for c in controls if c["type"] == "number" or _says(c, _QUANTITY)]
        amounts = [c for c in amounts if c["type"] not in (*_PRESSABLE, "checkbox")]
        yield from ([step(click=control["locator"])] for control in _removers(controls))
        for control in controls:
            if control["type"] == "checkbox" and _says(control, words.REMOVE):
                yield [step(check=control["locator"]), *updates]
        for control in amounts:
            verb = "select" if control["type"].startswith("select") else "fill"
            entering = [step(press=control["locator"], value="Enter")] if verb == "fill" else []
            yield [step(**{verb: control["locator"]}, value="0"), *(updates or entering)]
        # A script redraws a line once its quantity is touched, and may wire its button only then.
        for control in amounts[:1]:
            touching = step(press=control["locator"], value="Tab")
            if customer.attempt([*self._opening, touching]).setback is None:
                for button in _removers(line()):
                    yield [touching, step(press=button["locator"], value="Enter")]


def _says(control: _Control, kind: words.Words) -> bool:
    return kind(spoken(control["words"]), spoken(control["marks"], is_code=True))


def _removers(controls: Sequence[_Control]) -> list[_Control]:
    buttons = (control for control in controls if control["type"] in _PRESSABLE)
    return [c for c in buttons if _says(c, words.REMOVE) or c["words"] in _CROSSES]


def _updating(customer: Customer, controls: Sequence[_Control]) -> list[Step]:
    """The press of the line's own button for it, or of the whole basket's."""
    for control in controls:
        if control["type"] in _PRESSABLE and _says(control, words.UPDATE):
            return [step(click=control["locator"])]
    whole = [c for c in customer.look().content if c.role == "button" and words.UPDATE(c.words)]
    return [step(click=locators_for(customer.page, whole[0]))] if len(whole) == 1 else []


def _confirmation(customer: Customer) -> list[Step]:
    """The press that answers "Are you sure?", where the page asks."""
    asking = [c for c in customer.look().content if c.overlay and c.on_top and c.role == "button"]
    sure = [c for c in asking if words.REMOVE(c.words) or words.ACCEPT(c.words)]
    sure = [c for c in sure if "?" in c.overlay and not words.COOKIES(spoken(c.overlay))]
    return [step(click=locators_for(customer.page, control)) for control in sure[:1]]
