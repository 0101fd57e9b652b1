"""Makes one `add` action of the steps that put several products in the basket."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from textwrap import shorten

from tillproof.learn.drafting.buying.customer import Product, step
from tillproof.learn.page.totals import prices_in
from tillproof.learn.page.words import spoken
from tillproof.learn.path import CheckoutPath
from tillproof.shop.file.schema import Step

_LONGEST_SKU = 28
_NOTHING = "css:#none-for-this-product"
_Column = list[Step | None]


def products_of(paths: Sequence[CheckoutPath]) -> list[Product]:
    products: list[Product] = []
    for number, path in enumerate(paths, 1):
        name, price = path.product.name, path.product.price
        words = " ".join(re.findall(r"[a-z0-9]+", spoken(name)))
        sku = shorten(words, _LONGEST_SKU, placeholder="").replace(" ", "-") or "product"
        sku = f"{sku}-{number}" if any(other["sku"] == sku for other in products) else sku
        amounts = [price] if re.fullmatch(r"\d+(\.\d+)?", price) else prices_in(price)
        products.append({"sku": sku, "price": str(min(amounts, default="")), "name": name})
    return products


def one_for_all(ways: Sequence[Sequence[Step]], products: Sequence[Product]) -> list[Step]:
    """What differs between the ways is added to the products, as keys of theirs."""
    return [_merged(column, products) for column in _aligned(ways)]


def with_quantity(steps: Sequence[Step]) -> list[Step]:
    counting = [n for n, s in enumerate(steps) if s.verb in ("fill", "select") and s.value == "1"]
    changed = {"value": "{quantity}"}
    return [
        s.model_copy(update=changed) if [n] == counting[-1:] else s for n, s in enumerate(steps)
    ]


def without_the_detour(steps: Sequence[Step]) -> list[Step]:
    """The start page is opened only for its banner, which the product's page has as well."""
    pages = [number for number, each in enumerate(steps) if each.goto]
    if len(pages) < 2 or not all(each.goto or each.optional for each in steps[: pages[-1]]):
        return list(steps)
    banners = [each for each in steps[: pages[-1]] if each.optional]
    return [steps[pages[-1]], *banners, *steps[pages[-1] + 1 :]]


def _shape(each: Step) -> tuple[object, ...]:
    return each.verb, each.optional, each.value == "{quantity}"


def _aligned(ways: Sequence[Sequence[Step]]) -> list[_Column]:
    """From the end, since every way ends in the press that adds, after its own variants."""
    columns: list[_Column] = []
    for count, way in enumerate(ways):
        steps, merged = way[::-1], list[_Column]()
        shapes = [_shape(next(filter(None, column))) for column in columns]
        matcher = SequenceMatcher(None, shapes, list(map(_shape, steps)), autojunk=False)
        for how, start, end, own_start, own_end in matcher.get_opcodes():
            known, own = columns[start:end], steps[own_start:own_end]
            if how == "equal":
                merged += ([*column, each] for column, each in zip(known, own, strict=True))
            else:
                merged += ([*column, None] for column in known)
                merged += ([*[None] * count, each] for each in own)
        columns = merged
    return columns[::-1]


def _merged(column: _Column, products: Sequence[Product]) -> Step:
    present = [each for each in column if each]
    first = present[0]
    if first.verb is None:
        return step(
            goto=_template([(each or first).goto or "" for each in column], products, "page")
        )
    keys: dict[str, object] = {"optional": first.optional or len(present) < len(column)}
    if first.value is not None:
        keys["value"] = _template(
            [(each or first).value or "" for each in column], products, "choice"
        )
    own = [list(getattr(each, first.verb)) if each else [] for each in column]
    return step(**{first.verb: _locators(own, products, first.verb), **keys})


def _locators(own: list[list[str]], products: Sequence[Product], verb: str) -> list[str]:
    named = [
        [locator.replace(product["name"], "{product.name}") for locator in some]
        for some, product in zip(own, products, strict=True)
    ]
    if shared := [locator for locator in named[0] if all(locator in some for some in named)]:
        return shared
    # A locator's kind is fixed in the file, so each product needs one of the same kind.
    kinds = (locator.partition(":")[0] for some in own for locator in some)
    for kind in dict.fromkeys(("css", *kinds)):
        alike = [next((one for one in some if one.startswith(f"{kind}:")), None) for some in own]
        if all(one or not some for one, some in zip(alike, own, strict=True)):
            texts = [one or f"{kind}:{_NOTHING.partition(':')[2]}" for one in alike]
            return [_template(texts, products, verb)]
    return [*dict.fromkeys(some[0] for some in own if some)]


def _shared_start(texts: Sequence[str]) -> str:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in alike)


def _template(texts: Sequence[str], products: Sequence[Product], key: str) -> str:
    if len(set(texts)) == 1:
        return texts[0]
    start = re.sub(r"""[^/=:'"]*$""", "", _shared_start(texts))
    rests = [text.removeprefix(start) for text in texts]
    end = re.sub(r"""^[^/&'"]*""", "", _shared_start([rest[::-1] for rest in rests])[::-1])
    values = [rest.removesuffix(end) for rest in rests]
    held = (name for name in products[0] if [product[name] for product in products] == values)
    free = (name for n in range(1, 99) if (name := f"{key}{n if n > 1 else ''}") not in products[0])
    name = next(held, None) or next(free)
    for product, value in zip(products, values, strict=True):
        product[name] = value
    is_encoded = key == "page" and not all(re.fullmatch(r"[\w.~-]*", v, re.A) for v in values)
    return f"{start}{{product.{name}{':raw' if is_encoded else ''}}}{end}"
