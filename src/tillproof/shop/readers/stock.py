"""Reading how much of each product the shop has left."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation

from tillproof.core.errors import suggest
from tillproof.shop.merchant import Merchant
from tillproof.shop.readers import open_source
from tillproof.shop.readers.rows import Row, at_path
from tillproof.shop.running import RunningShop
from tillproof.shop.templates import as_text

_MOST_DIGITS = 400  # The largest float, which stands for no end in some shops, has 309.


class StockReader:
    def __init__(self, shop: RunningShop, merchant: Merchant) -> None:
        assert shop.file.spec.stock is not None
        self._shop = shop
        self._fields = shop.file.spec.stock.fields
        self._source = open_source(shop, merchant, "stock")

    def read(self) -> dict[str, int]:
        """By sku, for the shop file's products. One with no figure is not counted."""
        rows = self._source.rows(None, self._shop.values)
        found = {self._text(row, self._fields.sku): row for row in rows}
        listed = [sku for sku in self._shop.file.pricing.prices if sku in found]
        if not listed:
            seen = ", ".join(list(filter(None, found))[:5]) or "nothing"
            message = f"No row's {self._fields.sku} is a sku of [[products]]. It lists {seen}."
            raise self._source.error(message, "Give a row of sku and stock for each product.")
        figures = {sku: self._text(found[sku], self._fields.stock) for sku in listed}
        if not any(figures.values()):
            columns = found[listed[0]]
            message = f"No row has a figure under {self._fields.stock}."
            raise self._source.error(message, suggest(self._fields.stock, columns))
        return {sku: self._count(sku, figure) for sku, figure in figures.items() if figure}

    def close(self) -> None:
        self._source.close()

    def _text(self, row: Row, column: str) -> str:
        value = row[column] if column in row else at_path(column, dict(row))
        return "" if value is None else as_text(value).strip()

    def _count(self, sku: str, figure: str) -> int:
        with suppress(InvalidOperation):
            # Making 1e999999999 a whole number takes hours.
            if (count := Decimal(figure)).is_finite() and count.adjusted() < _MOST_DIGITS:
                return int(count)
        message = f"The stock of {sku} is {figure[:60]!r}."
        raise self._source.error(message, "It must be a whole number.")
