"""The product exports of Shopify and WooCommerce, where a row need not be a whole product."""

import html
import re

from tillproof.desk.catalogue.entries import listed
from tillproof.desk.catalogue.records import Row
from tillproof.desk.catalogue.words import folded, printable

_HTML = re.compile(r"</?(?:p|br|div|span|ul|li|b|i|em|strong|h\d|a|table|img|meta)\b[^<>]*>", re.I)
_MARKUP = re.compile(r"<!--.*?(?:-->|$)|<(style|script)\b.*?(?:</\1>|$)|</?\w[^<>]*>|\\n", re.I)
_PARENTS = {"variable", "grouped"}


def without_markup(text: str) -> str:
    return printable(html.unescape(_MARKUP.sub(" ", text))) if _HTML.search(text) else text


def whole_products(
    rows: list[Row], header: Row, columns: dict[str, int], notes: list[str]
) -> list[Row]:
    headings = {re.sub(r"\W", "", folded(text)): at for at, text in enumerate(header.cells)}
    handle = headings.get("handle", headings.get("urlhandle"))
    if handle is not None:
        options = [at for name, at in headings.items() if re.fullmatch(r"option\dvalue", name)]
        return _from_shopify(rows, handle, options, columns)
    if headings.keys() >= {"type", "regularprice"}:
        return _from_woocommerce(rows, headings, columns, notes)
    return rows


def _from_shopify(
    rows: list[Row], handle: int, options: list[int], columns: dict[str, int]
) -> list[Row]:
    """A product's first row alone has its title. Further rows are variants, or only pictures."""
    firsts: dict[str, Row] = {}
    products = []
    for row in rows:
        first = firsts.setdefault(row.cell(handle), row) if row.cell(handle) else row
        if first is not row and not any(row.cell(columns[field]) for field in ("sku", "price")):
            continue
        chosen = [row.cell(at) for at in options if row.cell(at) not in ("", "Default Title")]
        title = row.cell(columns["name"]) or first.cell(columns["name"])
        cells = {columns["name"]: ", ".join([title, *chosen]) if title else ""}
        cells[columns["sku"]] = row.cell(columns["sku"]) or "-".join([row.cell(handle), *chosen])
        if (at := columns.get("description")) is not None:
            cells[at] = row.cell(at) or first.cell(at)
        products.append(row.with_cells(cells))
    return products


def _from_woocommerce(
    rows: list[Row], headings: dict[str, int], columns: dict[str, int], notes: list[str]
) -> list[Row]:
    products, parents = [], []
    for row in rows:
        if row.cell(headings["type"]) in _PARENTS and not row.cell(columns["price"]):
            parents.append(row.place)
            continue
        cells = {}
        if "id" in headings and not row.cell(columns["sku"]) and row.cell(headings["id"]):
            cells[columns["sku"]] = f"id-{row.cell(headings['id'])}"
        if "instock" in headings and row.cell(headings["instock"]) == "0" and "stock" in columns:
            cells[columns["stock"]] = "0"
        products.append(row.with_cells(cells))
    if parents:
        notes.append(f"Left out, as only their variations have prices: {listed(parents)}.")
    if "saleprice" in headings:
        on_sale = [row.place for row in products if row.cell(headings["saleprice"])]
        notes += [f"The regular price is used, not the sale's: {listed(on_sale)}."] * bool(on_sale)
    return products
