"""Adds, changes, pauses and removes monitors. A runner sees each change at its next tick."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from tillproof.core.errors import InputError
from tillproof.learn import path_file
from tillproof.learn.path import CheckoutPath
from tillproof.monitor import allowlist, incidents, rounds, versions
from tillproof.monitor.errand import Seed
from tillproof.store.database import Database
from tillproof.store.queries import named, path_version
from tillproof.store.schema import Monitor, Recipient

_DEFAULTS = {"every_s": 300, "keep_s": 30 * 86_400, "cap_usd": Decimal("1.00")}
_LONGEST_NAME = 80
_TIME_TO_KILL = timedelta(seconds=3)


@dataclass(frozen=True)
class Wishes:
    """None leaves a setting as it is."""

    name: str
    url: str | None = None
    path: str | None = None
    """A path file's text."""
    name_was_given: bool = True
    relearn: bool = False
    every_s: int | None = None
    keep_s: int | None = None
    model: str | None = None
    cap_usd: Decimal | None = None
    heartbeat: str | None = None
    recipients: dict[str, str] | None = None
    """Their labels, by address."""
    sign_up: bool | None = None
    buyer: dict[str, str] = field(default_factory=dict)
    access: dict[str, str] = field(default_factory=dict)


def add(database: Database, wishes: Wishes, now: datetime) -> bool:
    """Whether the monitor is new."""
    _check_name(wishes.name)
    with database.writing() as session:
        monitor = session.scalar(select(Monitor).filter_by(name=wishes.name).with_for_update())
        is_new = monitor is None
        if monitor is None and wishes.url:
            monitor = Monitor(name=wishes.name, url=wishes.url, stage="discover", due=now)
            for setting, value in _DEFAULTS.items():
                setattr(monitor, setting, value)
            session.add(monitor)
            session.flush()
        monitor = monitor or named(session, wishes.name)
        for setting in (*_DEFAULTS, "model", "heartbeat"):
            if (value := getattr(wishes, setting)) is not None:
                setattr(monitor, setting, value)
        if wishes.heartbeat is not None:
            monitor.heartbeat_error = ""
        if _set_path(session, monitor, wishes, now):
            monitor.heal_after, monitor.learning_failures = None, 0
            _interrupt(monitor, now)
        monitor.due = monitor.due if monitor.due <= now + _TIME_TO_KILL else now
        if wishes.recipients is not None:
            _set_recipients(session, monitor, wishes.recipients, now)
    return is_new


def set_paused(database: Database, name: str, paused: bool, now: datetime) -> bool:
    """Whether that is a change. An open incident stays open."""
    with database.writing() as session:
        monitor = named(session, name, lock=True)
        if monitor.paused == paused:
            return False
        monitor.paused, monitor.watched = paused, False
        monitor.errors, monitor.error = 0, ""
        _interrupt(monitor, now)
        return True


def remove(database: Database, name: str) -> None:
    with database.writing() as session:
        session.execute(delete(Monitor).filter_by(id=named(session, name, lock=True).id))


def path_text(database: Database, name: str, number: int | None = None) -> str:
    with database.reading() as session:
        if version := path_version(session, named(session, name), number):
            return version.text
    if number is None:
        raise InputError(f"{name} has no path yet.", "`tillproof monitor run` discovers it.")
    raise InputError(f"{name} has no version {number}.", "`tillproof monitor show` lists them.")


def _check_name(name: str) -> None:
    is_tidy = name.isprintable() and name == name.strip() and not name.startswith("-")
    if not (is_tidy and 0 < len(name) <= _LONGEST_NAME):
        hint = f"Give --name up to {_LONGEST_NAME} printable characters, with no dash in front."
        raise InputError(f"A monitor cannot be called {name!r}.", hint)


def _interrupt(monitor: Monitor, now: datetime) -> None:
    monitor.due = now + _TIME_TO_KILL if monitor.job_id else now
    monitor.job_id = None
    rounds.start_over(monitor)


def _set_path(session: Session, monitor: Monitor, wishes: Wishes, now: datetime) -> bool:
    """Whether the monitor now has something else to run."""
    version = path_version(session, monitor) if monitor.version else None
    old = path_file.loads(version.text) if version else None
    # Discovery follows a shop to www or https, so its path may have another address.
    has_moved = wishes.url not in (None, monitor.url, old and old.url)
    if has_moved and not wishes.name_was_given:
        message = f"The monitor {monitor.name!r} already watches another address."
        raise InputError(message, "Give --name: a new name to add, or that one to replace.")
    if wishes.url and has_moved:
        monitor.url, monitor.seed = wishes.url, "{}"  # One shop's secrets are not for another.
        allowlist.start_over(monitor)
    text = wishes.path or (version.text if version and not (has_moved or wishes.relearn) else "")
    if not text:
        _prepare_discovery(monitor, None if has_moved else old, wishes)
        return True
    new = path_file.loads(text)
    if wishes.access or wishes.buyer:
        access = new.access.model_copy(update=wishes.access)
        buyer = new.buyer.model_copy(update=wishes.buyer)
        new = new.model_copy(update={"access": access, "buyer": buyer})
        text = path_file.dumps(new)
    if old and new.model_copy(update={"version": old.version}) == old:
        return False
    if old and new.access != old.access:
        allowlist.start_over(monitor)
    versions.save(session, monitor, text, "owner", now)
    return True


def _prepare_discovery(monitor: Monitor, old: CheckoutPath | None, wishes: Wishes) -> None:
    seed = Seed.model_validate_json(monitor.seed)
    monitor.seed = Seed(
        buyer=(old.buyer.model_dump() if old else seed.buyer) | wishes.buyer,
        access=(old.access.model_dump() if old else seed.access) | wishes.access,
        sign_up=seed.sign_up if wishes.sign_up is None else wishes.sign_up,
    ).model_dump_json()
    monitor.version = None


def _set_recipients(
    session: Session, monitor: Monitor, labels: dict[str, str], now: datetime
) -> None:
    kept = {recipient.url: recipient for recipient in monitor.recipients}
    monitor.recipients = [
        kept.get(url) or Recipient(url=url, label=label) for url, label in labels.items()
    ]
    session.flush()
    for recipient in monitor.recipients:
        if recipient.url not in kept:
            incidents.catch_up(session, monitor, recipient, now)
