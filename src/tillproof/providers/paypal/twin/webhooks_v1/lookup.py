"""The calls that list, show, resend and simulate events."""

from datetime import UTC, datetime
from itertools import islice, takewhile
from urllib.parse import parse_qsl, urlencode

from tillproof.core.ids import Ids
from tillproof.providers.paypal.twin.calls import ApiCall, Reply
from tillproof.providers.paypal.twin.errors import Refused, not_found
from tillproof.providers.paypal.twin.fields import json_body
from tillproof.providers.paypal.twin.webhooks_v1.event_types import EVENT_TYPES
from tillproof.providers.paypal.twin.webhooks_v1.events import Event, Events
from tillproof.providers.paypal.twin.webhooks_v1.listeners import WEBHOOK_ID, Listeners
from tillproof.providers.paypal.twin.webhooks_v1.registration import read_url

_SIMULATOR_ID = "WEBHOOK_ID"
_LARGEST_PAGE = 300


def list_all(events: Events, call: ApiCall) -> Reply:
    query = dict(parse_qsl(call.request.target.partition("?")[2]))
    size = _page_size(query)
    start, end = _time(query, "start_time", datetime.min), _time(query, "end_time", datetime.max)
    first = _named(events, query["index_id"]) if "index_id" in query else None
    recent = takewhile(
        lambda event: event.created >= start,
        events.newest_first(first, query.get("transaction_id")),
    )
    kind = query.get("event_type")
    found = list(
        islice((e for e in recent if e.created <= end and kind in (None, e.type)), size + 1)
    )
    page, links = found[:size], []
    if len(found) > size:
        rest = urlencode({**query, "index_id": found[size].id})
        links.append(call.link("next", "GET", f"/v1/notifications/webhooks-events?{rest}"))
    envelopes = [event.envelope for event in page]
    return Reply(200, {"events": envelopes, "count": len(page), "links": links})


def get(events: Events, call: ApiCall) -> Reply:
    return Reply(200, _named(events, call.resource_id).envelope)


def resend(events: Events, listeners: Listeners, call: ApiCall) -> Reply:
    event = _named(events, call.resource_id)
    names = json_body(call.request)["webhook_ids"].items(most=500)
    chosen = [listeners.named(name.text(50)) for name in names]
    subscribed = [listener for listener in listeners.all() if listener.wants(event.type)]
    for listener in dict.fromkeys(chosen or subscribed):
        events.owe(event, listener.url, _SIMULATOR_ID if event.simulated else listener.id)
    return Reply(202, event.envelope)


def simulate(events: Events, listeners: Listeners, ids: Ids, call: ApiCall) -> Reply:
    body = json_body(call.request)
    event_type = body["event_type"].one_of(*EVENT_TYPES)
    if body["webhook_id"].filled:
        url = listeners.named(body["webhook_id"].text(50, pattern=WEBHOOK_ID)).url
    else:
        url = read_url(body["url"])
    event = events.record(event_type, EVENT_TYPES[event_type].sample(ids), None, simulated=True)
    events.owe(event, url, _SIMULATOR_ID)
    return Reply(202, event.envelope)


def _named(events: Events, name: str) -> Event:
    event = events.named(name)
    if event is None:
        raise not_found()
    return event


def _page_size(query: dict[str, str]) -> int:
    try:
        size = int(query.get("page_size", "10"))
    except ValueError:
        raise _invalid("page_size") from None
    if not 1 <= size <= _LARGEST_PAGE:
        raise _invalid("page_size")
    return size


def _time(query: dict[str, str], name: str, default: datetime) -> datetime:
    try:
        moment = datetime.fromisoformat(query[name]) if name in query else default
    except ValueError:
        raise _invalid(name) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _invalid(parameter: str) -> Refused:
    return Refused("INVALID_PARAMETER_VALUE", 400, parameter, location="query")
