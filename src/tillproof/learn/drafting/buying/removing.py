"""Ways that may take one product out of a basket that holds two. A checkout tells which does."""

from collections.abc import Iterator
from importlib.resources import files

from tillproof.learn import words
from tillproof.learn.drafting.buying.customer import Customer, Product, step
from tillproof.learn.naming import locators_for
from tillproof.learn.words import spoken
from tillproof.shop.file.schema import Step

_CROSSES = ("x", "X", "×", "✕", "✖", "🗑")
_QUANTITY = words.Words(r"qty|quantit\w+|menge|anzahl|cantidad|count|amount")
_PRESSABLE = ("button", "submit", "image")


def ways_to_remove(customer: Customer, product: Product, other: Product) -> Iterator[list[Step]]:
    """For the basket that the customer has open."""
    script = files(__package__).joinpath("lines.js").read_text("utf-8")
    controls = customer.page.evaluate(script, [product["name"], other["name"]])

    def says(control: dict[str, str], kind: words.Words) -> bool:
        return kind(spoken(control["words"]), spoken(control["marks"], is_code=True))

    buttons = [c for c in controls if c["type"] in _PRESSABLE]
    updates = [step(click=c["locator"]) for c in buttons if says(c, words.UPDATE)]
    whole = [c for c in customer.look().content if c.role == "button" and words.UPDATE(c.words)]
    if not updates and len(whole) == 1:
        updates = [step(click=locators_for(customer.page, whole[0]))]
    for control in buttons:
        if says(control, words.REMOVE) or control["words"] in _CROSSES:
            yield [step(click=control["locator"])]
    for control in controls:
        locator = control["locator"]
        if control["type"] == "checkbox" and says(control, words.REMOVE):
            yield [step(check=locator), *updates[:1]]
        elif control["type"] == "number" or says(control, _QUANTITY):
            if control["type"].startswith("select"):
                yield [step(select=locator, value="0"), *updates[:1]]
            elif control["type"] not in _PRESSABLE:
                ending = updates[:1] or [step(press=locator, value="Enter")]
                yield [step(fill=locator, value="0"), *ending]


def confirmation(customer: Customer) -> list[Step]:
    """The press that answers "Are you sure?", where the page asks."""
    asking = [c for c in customer.look().content if c.overlay and c.on_top and c.role == "button"]
    sure = [c for c in asking if words.REMOVE(c.words) or words.ACCEPT(c.words)]
    sure = [c for c in sure if "?" in c.overlay and not words.COOKIES(spoken(c.overlay))]
    return [step(click=locators_for(customer.page, control)) for control in sure[:1]]
