"""Finds the products in a JSON file."""

import json
import re
from typing import Any

from tillproof.desk.catalogue.columns import columns_note, fields_among, find_columns, with_sku
from tillproof.desk.catalogue.currencies import without_currency
from tillproof.desk.catalogue.entries import Entry, Fault, JsonNumber, Sheet, listed, quoted
from tillproof.desk.catalogue.words import printable

_DEEPEST = 6
# What is never closed runs to the end, or each opening would start a search of all the rest.
_STRING = r'("[^"\\]*+(?>(?:\\(?s:.)[^"\\]*+)*)"?)'
_COMMENT = re.compile(rf"{_STRING}|//.*|/\*(?s:.*?)\*/|(/\*(?s:.*))")
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")
_NOT_SPACE = re.compile(r"\S")
_VARIANTS = ("variants", "variations")
_SHAPE = 'Write a list such as [{"sku": "A1", "name": "Chain", "price": 27.50}].'


def read_document(text: str) -> Sheet:
    sheet = Sheet()
    document, passed_over = _loaded(text), list[str]()
    products = _products_in(document, "the top", sheet, passed_over, _DEEPEST)
    if not products:
        # With no prices anywhere, the first list shows best what is missing.
        inner = document.values() if isinstance(document, dict) else [document]
        products = next((value for value in inner if isinstance(value, list)), [])
    if not products and document != []:
        raise Fault("", "it holds no list of products.", _SHAPE)
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for number, product in enumerate(products, 1):
        place = f"product {number}"
        if product is None or product == {}:
            continue
        if not isinstance(product, dict):
            raise Fault(place, "it is not an object.", _SHAPE)
        keys = tuple(product)
        if keys not in layouts:
            layouts[keys] = find_columns(keys, place)
            if len({each["sku"] == each["name"] for each in layouts.values()}) > 1:
                message = "of this product and those before it, one has a sku and another no sku."
                raise Fault(place, message, "Give every product one.")
            sheet.notes += [] if sheet.notes else columns_note(keys, layouts[keys])
            for sign in without_currency(keys[layouts[keys]["price"]])[1]:
                sheet.currencies.setdefault(sign, place)
        values = {field: product[keys[at]] for field, at in layouts[keys].items()}
        values["price"] = _amount(values["price"], place, sheet)
        cells = {field: _cell(value, field, place) for field, value in values.items()}
        sheet.entries.append(Entry(place, with_sku(cells, layouts[keys])))
    if passed_over:
        sheet.notes.append(f"Left out, as nothing there has a price: {listed(passed_over)}.")
    return sheet


def _loaded(text: str) -> object:
    try:
        return _values_in(text)
    except Fault:
        # Comments and trailing commas leave no doubt. Their line breaks stay, for the messages.
        for slip in (_COMMENT, _LAST_COMMA):
            text = slip.sub(
                lambda part: part[0] if part.lastindex else "\n" * part[0].count("\n"), text
            )
        return _values_in(text)


def _values_in(text: str) -> object:
    """Numbers stay as they were written, so none passes through a float."""
    decoder = json.JSONDecoder(
        parse_float=JsonNumber,
        parse_int=JsonNumber,
        parse_constant=str,
        object_pairs_hook=_each_key_once,
        strict=False,
    )
    values, at = [], 0
    try:
        # JSON Lines has one value after another.
        while start := _NOT_SPACE.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        near = quoted(text[max(error.pos - 20, 0) : error.pos + 20])
        raise Fault(
            f"line {error.lineno}",
            f"the JSON is not valid near {near} ({error.msg}).",
            "JSON has double quotes, decimal points, and a comma between any two entries.",
        ) from None
    except RecursionError:
        raise Fault("", "the JSON is nested too deeply.", _SHAPE) from None
    return values[0] if len(values) == 1 else values


def _each_key_once(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for key, value in pairs:
        if fields.setdefault(key, value) != value:
            raise Fault("", f"an object gives {quoted(key)} twice.", "Keep one of the two.")
    return fields


def _is_product(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    plain = [key for key, inner in value.items() if not isinstance(inner, list)]
    return len(found := fields_among(plain)) > 1 and "price" in found


def _products_in(
    value: Any, place: str, sheet: Sheet, passed_over: list[str], depth: int
) -> list[Any]:
    """From every list and category. What stands among products has to be one too."""
    if not depth:
        passed_over += [place] if isinstance(value, list | dict) else []
        return []
    if isinstance(value, list):
        if any(_is_product(item) or _variants_of(item) for item in value):
            return [one for item in value for one in _variants_of(item) or [item]]
        parts = [(place, item) for item in value]
    elif not isinstance(value, dict):
        return []
    elif _is_product(value) or _variants_of(value):
        return _variants_of(value) or [value]
    else:
        parts = [(quoted(key), item) for key, item in value.items()]
    known = len(passed_over)
    found = []
    is_by_sku = isinstance(value, dict) and any(map(_is_product, value.values()))
    for key, (where, item) in zip(value, parts, strict=True):
        if is_by_sku and isinstance(item, dict):
            keyed = item if "sku" in fields_among(list(item)) else {"sku": key} | item
            found += _variants_of(keyed) or [keyed]
        else:
            found += _products_in(item, where, sheet, passed_over, depth - 1)
    if not found and isinstance(value, list) and any(isinstance(item, dict) for item in value):
        passed_over[known:] = [place]
    for key, sign in value.items() if found and isinstance(value, dict) else ():
        if isinstance(sign, str) and sign.strip() and fields_among([key]) == {"currency"}:
            sheet.currencies.setdefault(printable(sign), f"the key {quoted(key)}")
    return found


def _variants_of(product: object) -> list[Any]:
    """Each as a product, under its parent's name and with what it does not say for itself."""
    if not isinstance(product, dict):
        return []
    lists = (value for key, value in product.items() if key.lower() in _VARIANTS)
    variants = next(lists, None)
    if not isinstance(variants, list) or not any(map(_is_product, variants)):
        return []
    inherited = {
        field: value
        for key, value in product.items()
        for field in fields_among([key]) & {"name", "unit", "description", "currency"}
    }
    return [_with(inherited, one) if isinstance(one, dict) else one for one in variants]


def _with(inherited: dict[str, object], variant: dict[str, object]) -> dict[str, object]:
    names = [key for key in variant if fields_among([key]) == {"name"}]
    titles = (inherited.get("name"), *(variant[key] for key in names[:1]))
    name = ", ".join(str(title) for title in titles if title and title != "Default Title")
    own = {key: value for key, value in variant.items() if key not in names}
    stated = fields_among(list(own))
    return {k: v for k, v in inherited.items() if k not in stated} | own | {"name": name}


def _amount(price: object, place: str, sheet: Sheet) -> object:
    """Unwraps a price such as {"value": "5.90", "currency_code": "EUR"}."""
    if not isinstance(price, dict):
        return price
    amounts = [value for key, value in price.items() if key.lower() in ("amount", "value")]
    signs = [value for key, value in price.items() if fields_among([key]) == {"currency"}]
    if len(amounts) != 1 or len(price) > 1 + len(signs):
        return price
    for sign in signs:
        sheet.currencies.setdefault(_cell(sign, "currency", place), place)
    return amounts[0]


def _cell(value: object, field: str, place: str) -> str:
    if isinstance(value, JsonNumber):
        return value
    if isinstance(value, str):
        return printable(value)
    if value is None:
        return ""
    if isinstance(value, bool) and field == "stock":
        return str(value)
    kind = "true or false" if isinstance(value, bool) else "a list or an object"
    raise Fault(place, f"the {field} is {kind}.", "Write it as text or as a number.")
