"""Finds the products in a CSV file, among titles, totals and headings."""

import io
import re
from contextlib import suppress
from itertools import islice

from tillproof.desk.catalogue.columns import columns_note, fields_among, find_columns, with_sku
from tillproof.desk.catalogue.currencies import without_currency
from tillproof.desk.catalogue.entries import Entry, Fault, Sheet, listed, quoted
from tillproof.desk.catalogue.exports import whole_products
from tillproof.desk.catalogue.numbers import is_number
from tillproof.desk.catalogue.records import Row, rows_of
from tillproof.desk.catalogue.words import folded

HEADER_WITHIN_ROWS = 50
MOST_LINES = 2_000_000

_DELIMITERS = ",;\t|"
_SCALED = re.compile(r"\b(prices?|preise|prix)\b.{0,20}\b(in|en) (cent|pence|thousand)\w*", re.I)
_TOTAL = re.compile(
    r"\W*((grand|sub|sous)[- ]?)?(totals?|totaux|totales|sum|suma|(gesamt|zwischen|end)?summe"
    r"|gesamt|insgesamt|totale|totaal)"
    r"( general| stock| value| items| products)?\W*(\(.*\)|\d+ \w+)?\W*"
)


def read_table(text: str, decimal: str | None) -> Sheet:
    if text.count("\n") + text.count("\r") - text.count("\r\n") > MOST_LINES:
        raise Fault("", f"it has more than {MOST_LINES:,} lines.", "Keep only what you buy.")
    lines = io.StringIO(text, newline=None).readlines()
    delimiter, header = _find_header(lines)
    if len(header.filled) == 1:
        # A spreadsheet that did not know the separator saves each line as one quoted cell.
        lines = [re.sub(r'^"(.*)"[,;]*$', r"\1", line).replace('""', '"') for line in lines]
        delimiter, header = _find_header(lines)
    if len(fields_among(header.cells)) < 2:
        raise Fault(
            header.place,
            f"no row of headings was found. It reads {quoted(lines[header.line - 1])}.",
            "Put a row with sku, name and price above the products, with commas, semicolons or "
            "tabs between the cells.",
        )
    columns = find_columns(header.cells, header.place)
    sheet = Sheet(
        title="".join(lines[: header.line - 1]), notes=columns_note(header.cells, columns)
    )
    if scale := _SCALED.search(sheet.title):
        hint = "Write each price in full, such as 12.50, and take that remark out."
        raise Fault("", f"its title says {quoted(scale[0])}.", hint)
    signs = without_currency(header.cells[columns["price"]])[1]
    sheet.currencies = dict.fromkeys(signs, header.place)
    below = list(rows_of(lines, delimiter, header.line - 1))[1:]
    below = whole_products(below, header, columns, sheet.notes)
    rows = _products(below, header, columns, sheet.notes)
    _check_shape(rows, header, columns, delimiter, decimal)
    if delimiter == "," and decimal != ".":
        sheet.notes += _doubts_about_commas(rows, columns["price"])
    sheet.entries = [
        Entry(row.place, with_sku({field: row.cell(at) for field, at in columns.items()}, columns))
        for row in rows
    ]
    return sheet


def _find_header(lines: list[str]) -> tuple[str, Row]:
    """The separator and row that give the most known headings, or else the first line whole."""
    first = next((at for at, line in enumerate(lines) if line.strip()), 0)
    best, most = (",", Row(first + 1, [lines[first]])), 1
    declared = re.match(r'"?sep=(.)', lines[first], re.I)
    delimiters = declared[1] + _DELIMITERS if declared and declared[1] != '"' else _DELIMITERS
    filled = (at for at, line in enumerate(lines) if line.strip(f"{_DELIMITERS} \n"))
    for at in islice(filled, HEADER_WITHIN_ROWS):
        for delimiter in delimiters:
            # Each line is tried by itself, since a title may hold a stray quote.
            with suppress(Fault):
                for row in islice(rows_of(lines[: at + 5], delimiter, at), 1):
                    if (known := len(fields_among(row.cells))) > most:
                        best, most = (delimiter, row), known
        if most >= 3:
            break
    return best


def _products(rows: list[Row], header: Row, columns: dict[str, int], notes: list[str]) -> list[Row]:
    kept, left_out = [], []
    for row in rows:
        if row.cell(columns["sku"]) and row.cell(columns["name"]) and _is_plain(row, columns):
            kept.append(row)
            continue
        if [folded(cell) for cell in row.filled] == [folded(cell) for cell in header.filled]:
            continue
        if not is_number(row.cell(columns["price"])) and len(fields_among(row.cells)) >= 3:
            if find_columns(row.cells, row.place) == columns:
                continue
            hint = "Keep one table in the file, with the same columns throughout."
            raise Fault(row.place, f"these headings differ from those on {header.place}.", hint)
        if _is_no_product(row, columns, is_last=row is rows[-1]):
            left_out.append(f"{row.place} ({quoted(row.filled[0])})")
        else:
            kept.append(row)
    if left_out:
        notes.append(f"Left out as totals, headings or remarks: {listed(left_out)}.")
    return kept


def _is_plain(row: Row, columns: dict[str, int]) -> bool:
    return is_number(row.cell(columns["price"])) and not _is_total(row.cell(columns["sku"]))


def _is_total(label: str) -> bool:
    return bool(_TOTAL.fullmatch(folded(label[:100])))


def _is_no_product(row: Row, columns: dict[str, int], is_last: bool) -> bool:
    sku, name, price = (row.cell(columns[field]) for field in ("sku", "name", "price"))
    first = row.filled[0]
    if not any(cell.strip("-=:") for cell in row.filled):
        return True
    if len(row.filled) == 1:
        # A whole product in one cell has the wrong separator, and must not vanish.
        return not re.search(r"[;,|].*[;,|] ?\W?\d|\S \d+[.,]\d\d \d+\b", first[:1000])
    labels = [text for text in dict.fromkeys((sku, name)) if text and not is_number(text)]
    may_be_total = len(labels) < 2 and (not sku or not name or _is_total(sku))
    if may_be_total and _is_total((labels or [first])[0]):
        return True
    if not sku and not name:
        return is_last and all(map(is_number, row.filled))
    is_remark = first.startswith(("#", "*", "//")) or first.endswith(":") or sku.count(" ") > 1
    return is_remark and not any(map(is_number, row.filled[1:])) and not is_number(price)


def _doubts_about_commas(rows: list[Row], at: int) -> list[str]:
    """Under `price,stock`, `5,90` is a whole row too. The other prices show which was meant."""
    doubtful, others = list[Row](), list[Row]()
    for row in rows:
        pair = f"{without_currency(row.cell(at))[0]},{without_currency(row.cell(at + 1))[0]}"
        (doubtful if re.fullmatch(r"\d+,\d\d", pair) else others).append(row)
    if not doubtful:
        return []
    # A row that goes on to its last cell has no room for a cell too many.
    doubtful = [row for row in doubtful if not others or not any(row.cells[at + 2 :])]
    prices = [without_currency(row.cell(at))[0] for row in others]
    has_whole_prices = any(
        p.isdigit() and r.cell(at + 1) for p, r in zip(prices, others, strict=True)
    )
    if not doubtful or has_whole_prices:
        return []
    first = doubtful[0]
    written = quoted(f"{first.cell(at)},{first.cell(at + 1)}")
    # What writes 7,50 and not 7,5 would have written a price of 5 as 5,00.
    if all(re.search(r",\d\d$", p) for p in prices) and any(p.endswith("0") for p in prices):
        raise Fault(
            first.place,
            f"the price may be {written}, split into two cells by its comma.",
            f'Put it in quotes. If it is a whole amount, write "{first.cell(at)},00".',
        )
    more = f", as in {len(doubtful) - 1:,} more" if len(doubtful) > 1 else ""
    return [
        f"{written} ({first.place}) is taken as a price of {first.cell(at)} and another cell"
        f"{more}. A price with a decimal comma needs quotes around it."
    ]


def _check_shape(
    rows: list[Row], header: Row, columns: dict[str, int], delimiter: str, decimal: str | None
) -> None:
    width, at = len(header.cells), columns["price"]
    has_points = decimal == "." or any(re.search(r"\d\.\d\d?\b", row.cell(at)) for row in rows)
    is_even = len({len(row.cells) for row in rows}) == 1
    for row in rows:
        if delimiter == "," and _may_be_split(row, header, columns, has_points, is_even):
            raise Fault(
                row.place,
                f"the price may be {quoted(row.cell(at) + ',' + row.cell(at + 1))}, "
                "split into two cells by its comma.",
                "Put it in quotes, write it with a decimal point, or save with semicolons.",
            )
        if any(row.cells[width:]):
            raise Fault(
                row.place,
                f"it has {len(row.cells)} cells, and the headings on {header.place} have {width}. "
                f"{quoted(next(filter(None, row.cells[width:])))} is left over.",
                f"Put quotes around any cell that holds {delimiter!r}, or add the missing heading.",
            )


def _may_be_split(
    row: Row, header: Row, columns: dict[str, int], has_points: bool, is_even: bool
) -> bool:
    """Whether `5,90` without quotes has become a price of 5 and a 90 in the next column."""
    at = columns["price"]
    price, after = (without_currency(row.cell(index))[0] for index in (at, at + 1))
    if not re.fullmatch(r"\d[\d. ]*", price) or not re.fullmatch(r"\d{1,3}(\.\d+)?|-+", after):
        return False
    if re.search(r"\.\d\d?$", price):
        return False
    is_odd = not is_even or ("." in after and columns.get("stock") == at + 1 and after[-2:] != "00")
    if not header.cell(at + 1) or (re.fullmatch(r"0\d.*|\d{3}\.\d\d", after) and is_odd):
        return True
    if len(row.cells) > len(header.cells):
        return any(row.cells[len(header.cells) :]) or not (is_even and has_points)
    if has_points:
        return False
    # A row that leaves out its last cells hides the extra one, but the rest has moved right.
    texts = (row.cell(columns.get(field, at)) for field in ("description", "currency", "name"))
    moved = any(text.isdigit() for text in texts if text != row.cell(at))
    return len(row.cells) < len(header.cells) or moved or bool(re.fullmatch(r"0\d", after))
