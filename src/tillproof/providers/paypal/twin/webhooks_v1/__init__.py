"""Webhooks v1: listeners, events, signatures and their verification."""

from tillproof.core.clock import Clock
from tillproof.core.ids import Ids
from tillproof.core.traffic import Delivery, Message
from tillproof.providers.paypal.twin.calls import Handler
from tillproof.providers.paypal.twin.state import Json


class Webhooks:
    def __init__(self, clock: Clock, ids: Ids) -> None:
        self.declared_id = ids.upper(17)
        self.handlers: dict[str, Handler] = {}

    def publish(
        self,
        event_type: str,
        resource: Json,
        *,
        resource_type: str,
        resource_version: str,
        summary: str,
        payment: str | None,
    ) -> None: ...

    def certificate(self, name: str) -> bytes | None:
        return None

    def subscribe(self, url: str) -> None: ...

    def take(self) -> list[Delivery]:
        return []

    def sign(self, delivery: Delivery, *, forged: bool = False) -> Message:
        raise NotImplementedError
