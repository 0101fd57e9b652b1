"""Events in their envelopes, and the deliveries that are owed for them."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

from tillproof.core.clock import Clock
from tillproof.core.ids import Ids
from tillproof.core.traffic import Delivery
from tillproof.providers.paypal.twin.state import Json

NOTIFICATIONS = "https://api.sandbox.paypal.com/v1/notifications"
_LARGEST_EXACT_NUMBER = 2**53


@dataclass(frozen=True)
class Subject:
    """What an event tells of."""

    resource: Json
    resource_type: str
    resource_version: str
    summary: str


@dataclass(frozen=True)
class Event:
    id: str
    type: str
    created: datetime
    resource_id: str | None
    payment: str | None
    body: bytes
    simulated: bool

    @property
    def envelope(self) -> Json:
        envelope: Json = json.loads(self.body)
        return envelope


class Events:
    def __init__(self, clock: Clock, ids: Ids) -> None:
        self._clock = clock
        self._ids = ids
        self._lock = threading.Lock()
        self._events: list[Event] = []
        self._places: dict[str, int] = {}
        self._by_resource: dict[str | None, list[int]] = defaultdict(list)
        self._due: list[Delivery] = []
        self._signing_ids: dict[tuple[str, str], str] = {}

    def record(
        self, event_type: str, subject: Subject, payment: str | None, *, simulated: bool = False
    ) -> Event:
        event = self.compose(event_type, subject, payment, simulated=simulated)
        with self._lock:
            self._places[event.id] = place = len(self._events)
            self._by_resource[event.resource_id].append(place)
            self._events.append(event)
        return event

    def compose(
        self, event_type: str, subject: Subject, payment: str | None, *, simulated: bool = False
    ) -> Event:
        """An event that no look-up finds."""
        name = f"WH-{self._ids.upper(17)}-{self._ids.upper(17)}"
        now = self._clock.now().astimezone(UTC)
        created = now.replace(microsecond=now.microsecond // 1000 * 1000)
        address = f"{NOTIFICATIONS}/webhooks-events/{name}"
        envelope = {
            "id": name,
            "event_version": "1.0",
            "create_time": created.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "resource_type": subject.resource_type,
            "resource_version": subject.resource_version,
            "event_type": event_type,
            "summary": subject.summary,
            "resource": subject.resource,
            "links": [
                {"href": address, "rel": "self", "method": "GET"},
                {"href": f"{address}/resend", "rel": "resend", "method": "POST"},
            ],
        }
        body = encode(_portable(envelope))
        return Event(
            name, event_type, created, subject.resource.get("id"), payment, body, simulated
        )

    def named(self, name: str) -> Event | None:
        with self._lock:
            return self._events[self._places[name]] if name in self._places else None

    def newest_first(
        self, start: Event | None = None, resource_id: str | None = None
    ) -> Iterator[Event]:
        """From `start` back, and only those that tell of the resource, if one is given."""
        with self._lock:
            first = self._places[start.id] if start else len(self._events) - 1
            places = range(first + 1) if resource_id is None else self._by_resource.get(resource_id)
        return (self._events[place] for place in reversed(places or ()) if place <= first)

    def owe(self, event: Event, url: str, webhook_id: str) -> None:
        with self._lock:
            self._signing_ids[event.id, url] = webhook_id
            self._due.append(Delivery(event.id, event.type, url, event.payment))

    def take(self) -> list[Delivery]:
        with self._lock:
            due, self._due = self._due, []
        return due

    def contents(self, delivery: Delivery) -> tuple[bytes, str]:
        """The body to send, and the webhook id to sign it for."""
        with self._lock:
            webhook_id = self._signing_ids.get((delivery.event, delivery.url))
            if webhook_id is None:
                raise LookupError(f"The twin owes no event {delivery.event} to {delivery.url}.")
            return self._events[self._places[delivery.event]].body, webhook_id


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _portable(value: object) -> object:
    """Without what some language would write back differently, and so fail the postback.

    PHP turns an empty object into a list, and JavaScript has one kind of number.
    """
    if isinstance(value, dict):
        members = ((name, _portable(member)) for name, member in value.items())
        return {name: member for name, member in members if member not in (None, {})}
    if isinstance(value, list | tuple):
        return [item for item in map(_portable, value) if item != {}]
    too_large = isinstance(value, int) and abs(value) > _LARGEST_EXACT_NUMBER
    return str(value) if too_large or isinstance(value, Decimal | float) else value
