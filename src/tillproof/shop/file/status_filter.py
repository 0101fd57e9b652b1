"""Tells whether an order reader asks only for orders of some statuses."""

import re
from collections.abc import Mapping

from tillproof.shop.file.records import Orders

_INNER_SELECT = re.compile(r"\(\s*select\b(?:[^()]|\([^()]*\))*\)", re.I)
_LEAVING_OUT = {"$ne", "$nin", "$not", "$exists"}


def filters_by_status(orders: Orders) -> bool:
    """Leaving some out, such as drafts, does not count: every status that matters still shows."""
    column = orders.fields.status or "status"
    if orders.sql:
        return _in_sql(orders.sql, column)
    if orders.mongo:
        stages = orders.mongo.pipeline or [{"$match": orders.mongo.filter}]
        wanted = (stage["$match"].get(column) for stage in stages if _is_a_match(stage))
        return any(
            each is not None and not (isinstance(each, dict) and _LEAVING_OUT & each.keys())
            for each in wanted
        )
    if http := orders.http:
        asked = re.findall(r"[?&][^=&]+=([^&]*)", http.get or http.post or "")
        words = {word for value in (*asked, *http.query.values()) for word in value.split(",")}
        # A number may as well be that of a page.
        return any(status in words and not status.isdigit() for status in orders.paid)
    return False


def _is_a_match(stage: Mapping[str, object]) -> bool:
    return isinstance(stage.get("$match"), dict)


def _in_sql(sql: str, column: str) -> bool:
    outer = re.sub(r'["`]', "", _INNER_SELECT.sub("()", sql))
    name = re.escape(column)
    renamed_or_qualified = rf"([\w.]+)(?:\s+(?:as\s+)?{name}|(?<=\.{name}))"
    chosen = re.search(rf"{renamed_or_qualified}\s*(?:,|\bfrom\b)", outer, re.I)
    names = f"{name}|{re.escape(chosen[1])}" if chosen else name
    condition = "".join(re.split(r"\bwhere\b", outer, maxsplit=1, flags=re.I)[1:])
    return bool(re.search(rf"(?<![\w.])(?:{names})\s*(?:=|in\b|like\b)", condition, re.I))
