"""Finds the orders among the changed rows, and the columns that say what became of each."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation

from tillproof.core.errors import ReaderError
from tillproof.core.money import minor_unit
from tillproof.learn.drafting.reading.routes import Join, Route, joins_from, routes_in, words_of
from tillproof.learn.drafting.reading.tables import Column, Purchase, Row, Table
from tillproof.shop.templates import as_text

# Each of these lists names from the likeliest on.
_TABLES = (
    r"(?<!pay)(?<!pal)(?<!pal )orders?$",
    r"(purchase|sale|booking|invoice|reservation|bestellung|commande|pedido)(s|en)?$",
    r"(payment|transaction|checkout|order)s?$",
    r"^(?!.*(cart|basket|session|item|line|product))",
    r"(cart|basket)s?$",
)
_TOTALS = (
    r"grand|gross|incl",
    r"^(?!.*(sub|net|excl|paid|captured|received|item)).*total",
    r"^(?!.*(sub|net|excl|paid|captured|received|item))",
    r"",
)
_STATUSES = (
    r"(pay\w*|financial) (status|state)",
    r"(status|state|stage|statut|estado)( id| code)?$",
)
_FLAGS = (
    r"\b(paid|payed|ordered|captured|bezahlt)$",
    r"\b(completed?|confirmed|settled|success\w*)$",
)
_SIGNS = (r"\b(paid|captured|completed|payment)( at| on| date| time)", r"(capture|transaction) id$")
_PENDING = re.compile(r"(?i)pend|hold|process|wait|clear|capturing")
_SOUNDS_PAID = re.compile(r"(?i)^(1|true)$|paid|complet|captur|confirm|process|placed|approved")
PAID, UNPAID = "paid", "unpaid"


@dataclass(frozen=True)
class Status:
    column: Column | None
    """None where an order is there only once it is paid."""
    paid: str = PAID
    pending: tuple[str, ...] = ()
    by_presence: bool = False
    """The column is empty until the order is paid."""
    beside: Join | None = None
    """The table that has the column, where that is not the order's."""


@dataclass(frozen=True)
class Reading:
    route: Route
    total: Column
    minor_units: bool
    status: Status
    others: dict[str, Column] = field(default_factory=dict)


def infer(tables: Sequence[Table], purchases: Sequence[Purchase]) -> Reading:
    routes = routes_in(tables, purchases)
    if not routes:
        changed = ", ".join(table.name for table in tables)
        raise ReaderError(f"No row that a purchase wrote ({changed}) holds the buyer's address.")
    ranked = [(rank, r) for r in routes if (rank := _rank(r.last.name, _TABLES)) is not None]
    priced = None
    for _, route in sorted(ranked, key=lambda pair: pair[0]):
        if (total := _total(route, purchases)) is None:
            continue
        priced = priced or route
        if status := _status(route, tables, purchases):
            return Reading(route, *total, status, _others(route, purchases))
    if priced:
        raise ReaderError(
            f"Nothing in {priced.last.name} tells a paid order from an abandoned one.",
            "If the shop waits for a webhook, give that as shop.webhook.",
        )
    raise ReaderError("No row of the buyer's holds the sum that they paid.")


def _rank(name: str | Column, patterns: Sequence[str]) -> int | None:
    return next((n for n, each in enumerate(patterns) if re.search(each, words_of(name))), None)


def _by_name(table: Table, patterns: Sequence[str]) -> list[Column]:
    ranked = [(rank, len(c), c) for c in table.columns if (rank := _rank(c, patterns)) is not None]
    return [column for *_, column in sorted(ranked, key=lambda each: each[:2])]


def _rows(route: Route, purchases: Sequence[Purchase], *endings: str) -> list[list[Row]]:
    return [route.rows_for(purchase) for purchase in purchases if purchase.ending in endings]


def _number(value: object) -> Decimal | None:
    try:
        number = Decimal(as_text(value))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _total(route: Route, purchases: Sequence[Purchase]) -> tuple[Column, bool] | None:
    def holds(purchase: Purchase, column: Column, *, in_cents: bool) -> bool:
        unit = minor_unit(purchase.amount.currency)
        numbers = filter(None, (_number(row.get(column)) for row in route.rows_for(purchase)))
        sums = (number * unit if in_cents else number for number in numbers)
        # A shop that rounds its own way has a bug, and its total is still the total.
        return any(abs(each - purchase.amount.amount) <= unit for each in sums)

    def fits(column: Column, in_cents: bool, *endings: str) -> bool:
        seen = (p for p in purchases if p.ending in endings and route.rows_for(p))
        return all(holds(purchase, column, in_cents=in_cents) for purchase in seen)

    options = [
        (column, cents) for column in _by_name(route.last, _TOTALS) for cents in (False, True)
    ]
    paid = [option for option in options if fits(*option, "paid")]
    # What was received equals the total too, but only on a paid order.
    return next(
        (option for option in paid if fits(*option, "abandoned")), paid[0] if paid else None
    )


def _status(route: Route, tables: Sequence[Table], purchases: Sequence[Purchase]) -> Status | None:
    if own := next(_statuses(route, purchases, None), None):
        return own
    if not any(_rows(route, purchases, "abandoned")):
        return Status(None)
    joins = sorted(joins_from(route, tables), key=lambda join: join.doubt)
    paying = [j for j in joins if re.search("pay|trans|captur|status", words_of(j.table.name))]
    for join in paying:
        if found := next(_statuses(route.then(join), purchases, join), None):
            return found
    for join in paying:  # Its row for the payment may be all that a shop writes.
        further = route.then(join)
        if all(_rows(further, purchases, "paid")) and not any(
            _rows(further, purchases, "abandoned")
        ):
            return Status(join.right, by_presence=True, beside=join)
    return None


def _statuses(route: Route, purchases: Sequence[Purchase], beside: Join | None) -> Iterator[Status]:
    def seen(column: Column, ending: str, read: Callable[[object], str]) -> list[set[str]]:
        return [{read(row.get(column)) for row in rows} for rows in _rows(route, purchases, ending)]

    def telling(column: Column, read: Callable[[object], str]) -> tuple[str, set[str]] | None:
        unpaid = set().union(*seen(column, "abandoned", read))
        paid = set.intersection(*seen(column, "paid", read)) - unpaid - {""}
        return (paid.pop(), unpaid) if len(paid) == 1 else None

    def written(value: object) -> str:
        return "" if value is None else as_text(value).strip()

    def presence(value: object) -> str:
        return UNPAID if value in (None, "") else PAID

    has_unpaid = any(_rows(route, purchases, "abandoned"))
    for column in _by_name(route.last, (*_STATUSES, *_FLAGS)):
        is_a_place = re.search(r"address|ship|bill|deliver", words_of(column))
        found = None if is_a_place else telling(column, written)
        # With no unpaid order to tell them apart, a buyer's "state" could pass for the order's.
        varies = found and any(each - {found[0]} for each in seen(column, "pending", written))
        is_sure = has_unpaid or varies or "status" in words_of(column)
        if found and (is_sure or _SOUNDS_PAID.search(found[0])):
            paid, unpaid = found
            if _rank(column, _STATUSES) is None and paid not in ("1", "true"):
                continue
            waiting = set().union(*seen(column, "pending", written)) - unpaid - {paid}
            yield Status(
                column, paid, tuple(sorted(filter(_PENDING.search, waiting))), False, beside
            )
    for column in _by_name(route.last, (*_SIGNS, *_FLAGS)):
        is_sure = has_unpaid or {UNPAID} in seen(column, "pending", presence)
        if is_sure and (found := telling(column, presence)) and found[0] == PAID:
            yield Status(column, by_presence=True, beside=beside)


def _others(route: Route, purchases: Sequence[Purchase]) -> dict[str, Column]:
    table = route.last

    def first(patterns: Sequence[str], fits: Callable[[Purchase, object], bool]) -> Column | None:
        for column in _by_name(table, patterns):
            paid = (p for p in purchases if p.ending in ("paid", "retried"))
            if all(any(fits(p, row.get(column)) for row in route.rows_for(p)) for p in paid):
                return column
        return None

    def is_a_count(_purchase: Purchase, value: object) -> bool:
        return type(value) is int and value == 1

    named = _by_name(table, (r"^id$", r"^(order )?(id|number|code|uuid|ref\w*)$"))
    found = {
        "id": table.key or next(iter(named), None),
        "currency": first(("currency",), lambda p, v: str(v).upper() == p.amount.currency),
        # After a second attempt too: a stale id would have the order matched with no payment.
        "payment": first((r"pay ?pal|order", r""), lambda p, v: v in p.names),
        "refunded": first(
            (r"refund\w* (amount|total|cents|sum)|(amount|total|cents) refunded",),
            lambda _p, v: _number(v) == 0,
        ),
        "effects": first((r"\b(shipments|fulfil+ments|deliveries)$|fulfil\w* count",), is_a_count),
    }
    return {name: column for name, column in found.items() if column}
