"""Daily and monthly caps that hold across processes and restarts."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import update
from sqlalchemy.orm import Session

from tillproof.core.errors import InputError
from tillproof.store.inserting import insert_new
from tillproof.store.run_tables import Use


@dataclass(frozen=True)
class Cap:
    daily: int
    monthly: int


class CapReached(InputError):
    pass


def take(session: Session, action: str, cap: Cap, now: datetime, times: int = 1) -> None:
    """Raises CapReached, which must undo the transaction. `action` is a plural, such as scans."""
    day = now.astimezone(UTC).date().isoformat()
    spans = ((day[:7], cap.monthly, "month", "next month"), (day, cap.daily, "day", "tomorrow"))
    for period, most, span, later in spans:
        insert_new(session, Use, {"action": action, "period": period, "times": 0})
        row = update(Use).filter_by(action=action, period=period).where(Use.times + times <= most)
        if session.scalar(row.values(times=Use.times + times).returning(Use.times)) is None:
            message = f"This dashboard allows {most} {action} a {span}, and has none to spare."
            raise CapReached(message, f"Try again {later}, by UTC." if most else "")
