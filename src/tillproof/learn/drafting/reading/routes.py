"""The ways from a buyer's address to rows that are theirs alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from tillproof.learn.drafting.reading.tables import Column, Purchase, Row, Table
from tillproof.learn.page.words import spoken

_MOST_JOINS = 3
_MOST_ROUTES = 400
_SHORTEST_TOKEN = 12
# An order may be gone from these, or be in them many times.
_FLEETING = re.compile(r"\b(logs?|events?|webhooks?|mails?|emails?|outbox|jobs?|cache|audit\w*)\b")


@dataclass(frozen=True)
class Join:
    left: Column
    table: Table
    right: Column
    doubt: int
    """0 for a declared key, and more the less the names say."""
    needs_a_cast: bool = False

    def rows_for(self, rows: Sequence[Row]) -> list[Row]:
        values = {str(row[self.left]) for row in rows if row.get(self.left) not in (None, "")}
        return [row for row in self.table.rows if str(row.get(self.right)) in values]


@dataclass(frozen=True)
class Route:
    first: Table
    column: Column
    by: Literal["email", "username"]
    joins: tuple[Join, ...] = ()

    @property
    def tables(self) -> list[Table]:
        return [self.first, *(join.table for join in self.joins)]

    @property
    def last(self) -> Table:
        return self.tables[-1]

    @property
    def doubt(self) -> int:
        return sum(1 + join.doubt for join in self.joins) + len(self.column)

    def then(self, join: Join) -> "Route":
        return Route(self.first, self.column, self.by, (*self.joins, join))

    def rows_for(self, purchase: Purchase) -> list[Row]:
        wanted = getattr(purchase, self.by)
        rows = [row for row in self.first.rows if row.get(self.column) == wanted]
        for join in self.joins:
            rows = join.rows_for(rows)
        return rows


def routes_in(tables: Sequence[Table], purchases: Sequence[Purchase]) -> list[Route]:
    """The surest first."""
    paid = [purchase for purchase in purchases if purchase.ending == "paid"]
    tables = [table for table in tables if not _FLEETING.search(words_of(table.name))]

    def is_sound(route: Route) -> bool:
        reached = [{id(row) for row in route.rows_for(purchase)} for purchase in purchases]
        is_private = not any(one & other for one, other in combinations(reached, 2))
        return is_private and all(route.rows_for(purchase) for purchase in paid)

    ways: tuple[Literal["email", "username"], ...] = ("email", "username")
    starts = (Route(t, column, by) for by in ways for t in tables for column in t.columns)
    found = latest = list(filter(is_sound, starts))
    for _ in range(_MOST_JOINS):
        longer = (r.then(join) for r in latest for join in joins_from(r, tables))
        latest = sorted(filter(is_sound, longer), key=lambda route: route.doubt)[:_MOST_ROUTES]
        found = [*found, *latest]
    # The buyer's address at the provider is theirs too, but only once they have paid.
    return sorted(found, key=lambda r: (-sum(bool(r.rows_for(p)) for p in purchases), r.doubt))


def joins_from(route: Route, tables: Sequence[Table]) -> Iterator[Join]:
    here, passed = route.last, {table.name for table in route.tables}
    for there in tables:
        for left in here.columns if there.name not in passed else ():
            values = {str(v): type(v) for row in here.rows if (v := row.get(left)) is not None}
            for right in there.columns if values else ():
                shared = next((v for row in there.rows if str(v := row.get(right)) in values), None)
                if shared is not None and (doubt := _doubt(here, left, there, right, shared)) < 9:
                    yield Join(left, there, right, doubt, type(shared) is not values[str(shared)])


def words_of(name: str | Column) -> str:
    return spoken(name if isinstance(name, str) else " ".join(name), is_code=True)


def _doubt(here: Table, left: Column, there: Table, right: Column, shared: object) -> int:
    ways = ((here, left, there, right), (there, right, here, left))
    if any(one.references.get(own) == (other.name, theirs) for one, own, other, theirs in ways):
        return 0
    for one, own, other, theirs in ways:
        if own not in one.references and _is_the_key(other, theirs) and _names(own, other):
            return 1
    is_an_id = any(re.search(r"(id|key|token|ref\w*|number)$", words_of(c)) for c in (left, right))
    is_a_token = len(str(shared)) >= _SHORTEST_TOKEN and not re.search(r"[\s@]", str(shared))
    if is_an_id and (is_a_token or (left == right and len(words_of(left).split()) > 1)):
        return 2
    for one, own, other, theirs in ways:
        is_open = re.search(r"(object|owner|parent|target|able|reference) id$", words_of(own))
        if is_open and _is_the_key(other, theirs) and own not in one.references:
            return 4
    return 9


def _is_the_key(table: Table, column: Column) -> bool:
    return column == table.key or column == ("id",)


def _names(column: Column, table: Table) -> bool:
    """As `customer_id` and `orderCustomer` name `shop_customers`."""
    stem = re.sub(r" ?(id|ref|uuid)$", "", words_of(column)).rpartition(" ")[2]
    name = words_of(table.name).replace(" ", "")
    people = ("user", "customer", "buyer", "client", "account", "member", "person", "people")
    stems = people if stem in people else (stem,)
    return len(stem) > 2 and any(re.search(f"{re.escape(s)}(e?s)?$", name) for s in stems)
