"""Who listens for which events. One address has one webhook, so it hears each event once."""

import threading
from dataclasses import dataclass, replace

from tillproof.core.ids import Ids
from tillproof.providers.paypal.twin.errors import Refused, not_found

WEBHOOK_ID = "[a-zA-Z0-9]+"
EVERY_EVENT = "*"
_MOST_WEBHOOKS = 10
_DESCRIPTIONS = {
    "WEBHOOK_NUMBER_LIMIT_EXCEEDED": f"An app may have at most {_MOST_WEBHOOKS} webhooks.",
    "WEBHOOK_URL_ALREADY_EXISTS": "Another webhook has this URL.",
}


class WebhookRefused(Refused):
    @property
    def description(self) -> str:
        return _DESCRIPTIONS[self.code]


@dataclass(frozen=True)
class Listener:
    id: str
    url: str
    event_types: tuple[str, ...] = (EVERY_EVENT,)
    registered: bool = True
    """False for a declared listener, until the shop registers its address too."""

    def wants(self, event_type: str) -> bool:
        return EVERY_EVENT in self.event_types or event_type in self.event_types


class Listeners:
    def __init__(self, ids: Ids) -> None:
        self.declared_id = ids.upper(17)
        self._ids = ids
        self._lock = threading.RLock()
        self._listeners: dict[str, Listener] = {}
        self._declared_url: str | None = None
        self._declared_as = self.declared_id

    def all(self) -> list[Listener]:
        with self._lock:
            return list(self._listeners.values())

    def signing_id(self, name: str) -> str:
        """The declared id stands for the shop's own, if the shop registered the address first."""
        return self._declared_as if name == self.declared_id else name

    def named(self, name: str) -> Listener:
        with self._lock:
            listener = self._listeners.get(self.signing_id(name))
        if listener is None:
            raise not_found()
        return listener

    def declare(self, url: str) -> None:
        with self._lock:
            listener = self._at(url) or Listener(self.declared_id, url, registered=False)
            self._listeners.pop(self.declared_id, None)
            self._listeners[listener.id] = listener
            self._declared_url, self._declared_as = url, listener.id

    def register(self, url: str, event_types: tuple[str, ...]) -> Listener:
        with self._lock:
            existing = self._at(url)
            if existing and existing.registered:
                raise WebhookRefused("WEBHOOK_URL_ALREADY_EXISTS", 400)
            if not existing and len(self._listeners) >= _MOST_WEBHOOKS:
                raise WebhookRefused("WEBHOOK_NUMBER_LIMIT_EXCEEDED", 400)
            if existing:
                name = existing.id
            elif url == self._declared_url and self._declared_as not in self._listeners:
                name = self._declared_as = self.declared_id
            else:
                name = self._ids.upper(17)
            listener = self._listeners[name] = Listener(name, url, event_types)
            return listener

    def change(self, listener: Listener, url: str, event_types: tuple[str, ...]) -> Listener:
        with self._lock:
            other = self._at(url)
            if other and other.id != listener.id:
                if other.registered:
                    raise WebhookRefused("WEBHOOK_URL_ALREADY_EXISTS", 400)
                del self._listeners[other.id]
                self._declared_as = listener.id
            changed = replace(listener, url=url, event_types=event_types)
            self._listeners[listener.id] = changed
            return changed

    def remove(self, listener: Listener) -> None:
        with self._lock:
            self._listeners.pop(listener.id, None)

    def _at(self, url: str) -> Listener | None:
        return next((each for each in self._listeners.values() if each.url == url), None)
