"""Writes a reading as the keys of `[orders]`."""

from typing import Any

from sqlalchemy.dialects import mysql, postgresql, sqlite

from tillproof.learn.drafting.reading.inference import PAID, UNPAID, Reading
from tillproof.learn.drafting.reading.routes import Join
from tillproof.learn.drafting.reading.tables import Column

_DIALECTS: dict[str, Any] = {"sqlite": sqlite, "postgresql": postgresql, "mysql": mysql}
_BESIDE = "payment"


def orders_table(reading: Reading, kind: str) -> dict[str, object]:
    table: dict[str, object]
    table = _for_mongodb(reading) if kind == "mongodb" else {"sql": _Sql(reading, kind).text()}
    table |= {"minor_units": True} if reading.minor_units else {}
    table |= {"paid": [reading.status.paid]}
    return table | ({"pending": list(reading.status.pending)} if reading.status.pending else {})


class _Sql:
    def __init__(self, reading: Reading, kind: str) -> None:
        self._reading, self._kind = reading, kind
        self._quote = _DIALECTS[kind].dialect().identifier_preparer.quote
        self._is_alone = not (reading.route.joins or reading.status.beside)

    def text(self) -> str:
        reading, route = self._reading, self._reading.route
        own, beside = route.last.name, reading.status.beside
        columns = {"id": ("rowid",), **reading.others, "total": reading.total}
        values = {name: self._value(own, column) for name, column in columns.items()}
        values = {"id": values["id"], "status": self._status(), "total": values["total"], **values}
        selected = (v if v.rpartition(".")[2] == n else f"{v} as {n}" for n, v in values.items())
        # A table on the way may have several rows for one order, which would then count twice.
        verb = "select" if self._is_alone else "select distinct"
        lines = [f"{verb} {', '.join(selected)}", f"from {self._quote(route.first.name)}"]
        for table, join in zip(route.tables, route.joins, strict=False):
            lines.append(self._join(table.name, join))
        lines += [f"left {self._join(own, beside)}"] if beside else []
        lines.append(f"where {self._value(route.first.name, route.column)} = :{route.by}")
        return "\n".join(lines)

    def _status(self) -> str:
        status = self._reading.status
        if status.column is None:
            return f"'{PAID}'"
        table = status.beside.table if status.beside else self._reading.route.last
        value = self._value(table.name, status.column)
        if status.by_presence:
            is_empty = f"coalesce({self._as_text(value)}, '') = ''"
            return f"case when {is_empty} then '{UNPAID}' else '{PAID}' end"
        return value

    def _join(self, table: str, join: Join) -> str:
        sides = [self._value(join.table.name, join.right), self._value(table, join.left)]
        sides = list(map(self._as_text, sides)) if join.needs_a_cast else sides
        return f"join {self._quote(join.table.name)} on {' = '.join(sides)}"

    def _as_text(self, value: str) -> str:
        return f"cast({value} as {'char' if self._kind == 'mysql' else 'text'})"

    def _value(self, table: str, column: Column) -> str:
        name, *keys = column
        value = ("" if self._is_alone else f"{self._quote(table)}.") + self._quote(name)
        if not keys:
            return str(value)
        if self._kind == "postgresql":
            path = ", ".join(f"'{key}'" for key in keys)
            return f"json_extract_path_text(cast({value} as json), {path})"
        found = f"json_extract({value}, '$.{'.'.join(keys)}')"
        return f"json_unquote({found})" if self._kind == "mysql" else found


def _for_mongodb(reading: Reading) -> dict[str, object]:
    route, status = reading.route, reading.status
    own = {".".join(route.column): f"{{buyer.{route.by}}}"}
    stages: list[dict[str, object]] = []
    for join in route.joins:
        stages += [_lookup(join, "next"), {"$unwind": "$next"}, {"$replaceWith": "$next"}]
    place = ".".join((*([_BESIDE] if status.beside else []), *(status.column or ())))
    if status.beside:
        unwinding = {"path": f"${_BESIDE}", "preserveNullAndEmptyArrays": True}
        stages += [_lookup(status.beside, _BESIDE), {"$unwind": unwinding}]
    value: object = None
    if status.column is None:
        value = PAID
    elif status.by_presence:
        value = {"$cond": [{"$eq": [{"$ifNull": [f"${place}", ""]}, ""]}, UNPAID, PAID]}
    else:
        table = status.beside.table if status.beside else route.last
        # A document may lack the field until it is paid, and a row must have a status.
        if status.beside or not all(row.get(status.column) is not None for row in table.rows):
            value = {"$ifNull": [f"${place}", UNPAID]}
    if value is not None:
        stages, place = [*stages, {"$set": {"status": value}}], "status"
    others = {name: column for name, column in reading.others.items() if name != "id"}
    fields = {"status": place, "total": ".".join(reading.total)}
    fields |= {name: ".".join(column) for name, column in others.items()}
    how = {"pipeline": [{"$match": own}, *stages]} if stages else {"filter": own}
    named = {name: at for name, at in fields.items() if at != name}
    return {"mongo": {"collection": route.first.name, **how}} | ({"fields": named} if named else {})


def _lookup(join: Join, name: str) -> dict[str, object]:
    left, right = ".".join(join.left), ".".join(join.right)
    how: dict[str, object] = {"localField": left, "foreignField": right}
    if join.needs_a_cast:
        same = {"$eq": [{"$toString": f"${right}"}, "$$own"]}
        how = {"let": {"own": {"$toString": f"${left}"}}, "pipeline": [{"$match": {"$expr": same}}]}
    return {"$lookup": {"from": join.table.name, **how, "as": name}}
