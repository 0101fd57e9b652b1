"""Which workers are alive. All times are the database's, since machines' clocks may differ."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from tillproof.store.job_tables import WorkerRow


def is_shared(session: Session) -> bool:
    return session.get_bind().dialect.name != "sqlite"


def now(session: Session) -> datetime:
    if not is_shared(session):
        return datetime.now(UTC)
    moment: datetime = session.execute(select(func.clock_timestamp())).scalar_one()
    return moment.astimezone(UTC)


def sign_on(session: Session, name: str, shop_keys: Collection[str], for_s: float) -> None:
    until = now(session) + timedelta(seconds=for_s)
    session.merge(WorkerRow(name=name, alive_until=until, shop_keys=" ".join(sorted(shop_keys))))


def sign_off(session: Session, name: str) -> None:
    session.execute(delete(WorkerRow).filter_by(name=name))


def alive(session: Session) -> dict[str, set[str]]:
    """The keys of each one's shops, by its name."""
    rows = session.scalars(select(WorkerRow).where(WorkerRow.alive_until > now(session)))
    return {row.name: set(row.shop_keys.split()) for row in rows}
