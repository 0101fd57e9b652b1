"""Brings the provider's events to the shop during one scenario, and records each arrival."""

from tillproof.core.history import Arrival
from tillproof.core.traffic import Delivery, Message
from tillproof.engine.recorder import Recorder
from tillproof.engine.stage import Stage
from tillproof.shop.session import Outgoing, Session
from tillproof.wire.courier import Courier


def courier_for(stage: Stage, recorder: Recorder) -> Courier:
    site = stage.shop.site

    def send(delivery: Delivery, message: Message, forged: bool) -> int | None:
        url = site.as_own(delivery.url)
        start = recorder.position
        exchange = Session(site).post_as_a_server(
            Outgoing("POST", url, message.headers, message.body)
        )
        if delivery.payment not in recorder.earlier:
            arrival = Arrival(
                event=delivery.event,
                name=delivery.kind,
                payment=delivery.payment,
                status=exchange.status,
                forged=forged,
            )
            recorder.add(arrival, at=start)
        recorder.revive_shop(ask=exchange.status is None)
        recorder.look()
        return exchange.status

    return Courier(stage.twin.outbox, send, stage.clock)
