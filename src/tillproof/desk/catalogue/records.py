"""Splits text into rows of cells, and knows the line where each row starts."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tillproof.desk.catalogue.entries import Fault, quoted
from tillproof.desk.catalogue.words import printable

_FORMULA_TEXT = re.compile(r'="(.*)"')


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]

    @property
    def place(self) -> str:
        return f"line {self.line}"

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""

    def with_cells(self, changed: dict[int, str]) -> "Row":
        width = max(len(self.cells), max(changed, default=0) + 1)
        return Row(self.line, [changed.get(at, self.cell(at)) for at in range(width)])


def rows_of(lines: list[str], delimiter: str, start: int = 0) -> Iterator[Row]:
    """Leaves out empty rows."""
    while start < len(lines):
        rest = (lines[at] for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        cells: list[str] | None
        try:
            cells, taken = next(reader), reader.line_num
        except csv.Error:
            cells, taken = _loosely(lines[start], delimiter), 1
        if cells is None or (taken > 1 and _swallows_a_row(cells, delimiter)):
            raise Fault(
                f"line {start + 1}",
                f"a quote is not closed, or a cell is far too long: {quoted(lines[start])}.",
                'Close the quote. Inside a quoted cell, write a quote twice: "26"" tube".',
            )
        if any((row := Row(start + 1, [cleaned(cell) for cell in cells])).cells):
            yield row
        start += taken


def _loosely(line: str, delimiter: str) -> list[str] | None:
    """For text or spaces after a closing quote, which spreadsheets accept too."""
    if line.count('"') % 2 or len(line) > csv.field_size_limit():
        return None
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _swallows_a_row(cells: list[str], delimiter: str) -> bool:
    """A stray quote can end at a later row's inch mark, which joins the two into one row."""
    number = re.compile(rf"{re.escape(delimiter)}\W{{0,2}}\d[\d.,]*\W{{0,2}}$")
    mark = re.escape(delimiter)
    return any(
        any(number.search(part) for part in re.split(rf"(?={mark})", cell.partition("\n")[0]))
        and delimiter in cell.rpartition("\n")[2]
        and cell[-1].isdigit()
        for cell in cells
        if "\n" in cell
    )


def cleaned(cell: str) -> str:
    """Without what keeps a spreadsheet from reading text as a number or a formula."""
    text = printable(cell) if cell else cell
    if not text.startswith(("=", "'")):
        return text
    if found := _FORMULA_TEXT.fullmatch(text):
        return found[1].replace('""', '"').strip()
    return text[1:] if re.match(r"'([-=+@]|[\d.,]+$)", text) else text
