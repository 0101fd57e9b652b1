"""From a file to a catalogue."""

import re
from pathlib import Path
from typing import Literal

from tillproof.core.errors import InputError
from tillproof.desk.catalogue.currencies import settle_currency, without_currency
from tillproof.desk.catalogue.documents import read_document
from tillproof.desk.catalogue.entries import Entry, Fault, Sheet, listed, quoted
from tillproof.desk.catalogue.exports import without_markup
from tillproof.desk.catalogue.files import text_of
from tillproof.desk.catalogue.numbers import Numbers, is_number
from tillproof.desk.catalogue.products import Catalogue, Product
from tillproof.desk.catalogue.tables import read_table

MOST_PRODUCTS = 200_000
LONGEST = {"sku": 100, "name": 500, "unit": 100}
LONGEST_DESCRIPTION = 1_000

_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{])')


def bundled_catalogue() -> Catalogue:
    """A bicycle workshop's supplies."""
    return read_catalogue(Path(__file__).with_name("workshop.csv"))


def read_catalogue(
    path: Path, *, currency: str | None = None, decimal: Literal[",", "."] | None = None
) -> Catalogue:
    """Reads CSV or JSON. `currency` and `decimal` settle what the file leaves open."""
    if decimal not in (None, ",", "."):
        raise InputError(f"--decimal is {decimal!r}.", "Give --decimal , or --decimal .")
    try:
        text, notes = text_of(path)
        is_json = _JSON.match(text) or (
            path.suffix.lower() == ".json" and text.lstrip().startswith(("[", "{", "/"))
        )
        sheet = read_document(text) if is_json else read_table(text, decimal)
        sheet.notes += notes
        return _catalogue(sheet, currency, decimal)
    except Fault as fault:
        where = f"{path}, {fault.place}" if fault.place else path
        raise InputError(f"{where}: {fault.message}", fault.hint) from None


def _catalogue(sheet: Sheet, currency: str | None, decimal: str | None) -> Catalogue:
    if not sheet.entries:
        raise Fault("", "it has no products.", "Give each product a sku, a name and a price.")
    if len(sheet.entries) > MOST_PRODUCTS:
        message = f"it has {len(sheet.entries):,} products, and the limit is {MOST_PRODUCTS:,}."
        raise Fault("", message, "Keep only the products that you buy.")
    for entry in sheet.entries:
        for sign in (entry.cells.get("currency"), *without_currency(entry.cells["price"])[1]):
            if sign:
                sheet.currencies.setdefault(sign, entry.place)
    currency = settle_currency(sheet, currency)
    cells = (entry.cells.get(field, "") for entry in sheet.entries for field in ("price", "stock"))
    numbers = Numbers(cells, decimal)
    found: dict[str, tuple[Product, str]] = {}
    repeats = []
    for entry in sheet.entries:
        product = _product(entry, numbers, currency)
        first, place = found.setdefault(product.sku.casefold(), (product, entry.place))
        if first is not product and first != product:
            message = f"the sku {quoted(product.sku)} is also on {place}, with other details."
            raise Fault(entry.place, message, "Remove one of the two, or give it its own sku.")
        if first is not product:
            repeats.append(entry.place)
    notes = [*sheet.notes, *numbers.notes]
    if free := [place for product, place in found.values() if not product.price]:
        notes.append(f"A price of zero is taken as free of charge: {listed(free)}.")
    if repeats:
        notes.append(f"Left out as exact repeats, with no stock added: {listed(repeats)}.")
    if suspects := [f"{quoted(p.sku)} ({place})" for p, place in found.values() if p.suspect]:
        notes.append(
            f"Text that reads like instructions to a planner: {listed(suspects)}. No model is "
            "shown it, and such a product is quoted only when you ask for it by its sku."
        )
    return Catalogue(currency, tuple(product for product, _ in found.values()), tuple(notes))


def _product(entry: Entry, numbers: Numbers, currency: str) -> Product:
    cells, place = entry.cells, entry.place
    sku = cells["sku"].removeprefix("'").strip()
    for field, value in (("sku", sku), ("name", cells["name"]), ("price", cells["price"])):
        if not value:
            known = quoted(cells["name"] or sku or cells["price"])
            raise Fault(place, f"{known} has no {field}.", "Fill it in, or remove the product.")
    for field, longest in LONGEST.items():
        if len(cells.get(field, "")) > longest:
            message = f"the {field} {quoted(cells[field])} is longer than {longest} characters."
            raise Fault(place, message, "Shorten it.")
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", sku):
        message = f"the sku {quoted(sku)} is a long number that a spreadsheet has rounded."
        raise Fault(place, message, "Format the column as text, and enter the number again.")
    if is_number(per := cells.get("per", "")) and not re.fullmatch(r"[01]([.,]0*)?", per):
        message = f"the price {quoted(cells['price'])} is for {per} units."
        raise Fault(place, message, "Give the price of one unit or pack, and drop that column.")
    return Product(
        sku=sku,
        name=str(cells["name"]),
        price=numbers.price(cells["price"], place, currency),
        stock=numbers.stock(cells.get("stock", ""), place),
        unit=str(cells.get("unit", "")),
        description=without_markup(cells.get("description", "")[:50_000])[:LONGEST_DESCRIPTION],
    )
