"""Delivers each alert to each recipient once, in order, and retries for that recipient alone."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import func, select, update

from tillproof.core.durations import written
from tillproof.core.monitoring import Happening
from tillproof.monitor.wording import Message
from tillproof.store.database import Database
from tillproof.store.queries import screenshot_of
from tillproof.store.schema import Delivery, Monitor

HOLD = timedelta(minutes=2)
"""Well above the limit on sending. It runs out only when the sender has died."""
MOST_ATTEMPTS = 100
_FIRST_WAIT = timedelta(seconds=15)
_LONGEST_WAIT = timedelta(minutes=15)
_WAITING = Delivery.state == "waiting"


@dataclass(frozen=True)
class Parcel:
    delivery_id: int
    monitor: str
    url: str
    label: str
    message: Message
    screenshot: bytes | None


def take(database: Database, now: datetime, most: int) -> list[Parcel]:
    """Only each recipient's oldest, so that no all-clear overtakes its alarm."""
    oldest = select(func.min(Delivery.id)).where(_WAITING).group_by(Delivery.recipient_id)
    is_free = Delivery.held_until.is_(None) | (Delivery.held_until < now)
    ready = select(Delivery).where(Delivery.id.in_(oldest), _WAITING, Delivery.due <= now, is_free)
    with database.reading() as session:
        if most < 1 or not session.scalar(ready.limit(1)):
            return []
    ready = ready.order_by(Delivery.attempts, Delivery.id).limit(most)
    parcels = []
    with database.writing() as session:
        for delivery in session.scalars(ready.with_for_update(skip_locked=True)).all():
            delivery.held_until = now + HOLD
            delivery.attempts += 1
            alert, to = delivery.alert, delivery.recipient
            name = session.get_one(Monitor, to.monitor_id).name
            message = Message(alert.tone, alert.title, alert.body)
            picture = screenshot_of(session, alert.check_id)
            parcels.append(Parcel(delivery.id, name, to.url, to.label, message, picture))
    return parcels


def record(database: Database, parcel: Parcel, error: str, now: datetime) -> Happening:
    text = f"To {parcel.label}" + (f": {error}" if error else ".")
    with database.writing() as session:
        if delivery := session.get(Delivery, parcel.delivery_id, with_for_update=True):
            delivery.held_until, delivery.error = None, error
            if not error:
                delivery.state = "sent"
            elif delivery.attempts >= MOST_ATTEMPTS:
                delivery.state = "abandoned"
                text += f" Giving up after {delivery.attempts} attempts."
            else:
                wait = min(_FIRST_WAIT * (1 << min(delivery.attempts - 1, 10)), _LONGEST_WAIT)
                delivery.due = now + wait
                text += f" The next attempt is due in {written(wait.total_seconds())}."
    return Happening(at=now, monitor=parcel.monitor, kind="unsent" if error else "sent", text=text)


def retry_now(database: Database, now: datetime) -> None:
    with database.writing() as session:
        session.execute(update(Delivery).where(_WAITING, Delivery.due > now).values(due=now))
