"""Tells whether an order reader asks only for orders of some statuses."""

import re
from collections.abc import Iterator

from tillproof.shop.file.records import HttpQuery, MongoQuery, Orders

_INNERMOST = re.compile(r"\(([^()]*)\)")
_CONDITION = re.compile(r"\bwhere\b(.*?)(?:\b(?:order|group)\s+by\b|$)", re.I | re.S)


def filters_by_status(orders: Orders) -> bool:
    """Leaving some out, such as drafts, does not count: every status that matters still shows."""
    column = orders.fields.status or "status"
    if orders.sql:
        wanted = _in_sql(orders.sql, column)
    elif orders.mongo:
        wanted = _in_mongo(orders.mongo, column)
    elif orders.http:
        wanted = _in_http(orders.http)
    else:
        return False
    return not set(wanted).isdisjoint(orders.paid)


def _in_sql(sql: str, column: str) -> Iterator[str]:
    outer, name = _without_inner_selects(re.sub(r'["`]', "", sql)), re.escape(column)
    renamed = re.search(rf"(\w+)\s+(?:as\s+)?{name}\s*(?:,|\bfrom\b)", outer, re.I)
    names = f"{name}|{renamed[1]}" if renamed else name
    condition = " ".join(_CONDITION.findall(outer))
    tested = rf"(\bnot\s+)?(?:\w+\.)?\b(?:{names})\s*(?:=|in\b|like\b)\s*(\[[^]]*]|'[^']*'|\w+)"
    for negated, values in re.findall(tested, condition, re.I):
        if not negated:
            yield from (value.strip("[]'% \n") for value in values.split(","))


def _without_inner_selects(sql: str) -> str:
    """Other parentheses become square brackets."""
    while _INNERMOST.search(sql):
        sql = _INNERMOST.sub(
            lambda part: "" if re.match(r"\s*select\b", part[1], re.I) else f"[{part[1]}]", sql
        )
    return sql


def _in_mongo(query: MongoQuery, column: str) -> Iterator[str]:
    for stage in query.pipeline or [{"$match": query.filter}]:
        if isinstance(match := stage.get("$match"), dict):
            wanted = match.get(column)
            if isinstance(wanted, dict):
                wanted = wanted.get("$in", wanted.get("$eq"))
            yield from map(str, wanted if isinstance(wanted, list) else [wanted])


def _in_http(query: HttpQuery) -> Iterator[str]:
    asked = re.findall(r"[?&][^=&]+=([^&]*)", query.get or query.post or "")
    words = (word for value in (*asked, *query.query.values()) for word in value.split(","))
    return (word for word in words if not word.isdigit())  # A number may be that of a page.
