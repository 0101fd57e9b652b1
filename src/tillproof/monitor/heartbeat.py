"""Tells an outside service that checks are running, since a dead process cannot say otherwise."""

from datetime import datetime
from urllib.parse import urlsplit

from tillproof.core.errors import InputError
from tillproof.core.monitoring import Happening
from tillproof.learn.path import check_address
from tillproof.monitor.addresses import filled
from tillproof.store.database import Database
from tillproof.store.queries import locked

_LIMIT_S = 10


def address_of(written: str, what: str = "--heartbeat") -> str:
    try:
        return check_address(filled(written, what))
    except ValueError:
        hint = "Write it like https://heartbeats.example/ping/TOKEN, or as none."
        raise InputError(f"{what} is not a web address.", hint) from None


def label_of(written: str) -> str:
    """The rest of the address is the secret."""
    if written.startswith("{"):
        return written.partition("}")[0] + "}"
    return urlsplit(written).netloc.rpartition("@")[2]


def beat(database: Database, monitor_id: int, written: str, now: datetime) -> list[Happening]:
    error = _ping(written)
    with database.writing() as session:
        monitor = locked(session, monitor_id)
        if monitor is None or monitor.heartbeat_error == error:
            return []
        monitor.heartbeat_error = error
    warning = Happening(at=now, monitor=monitor.name, kind="warning", text=error)
    return [warning] if error else []


def _ping(written: str) -> str:
    import httpx2

    headers = {"User-Agent": "tillproof"}
    try:
        url = address_of(written, "The heartbeat")
        with httpx2.stream(
            "GET", url, headers=headers, timeout=_LIMIT_S, follow_redirects=True
        ) as answer:
            status = answer.status_code
    except InputError as error:
        return error.message
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        return f"The heartbeat at {label_of(written)} was not reached ({type(error).__name__})."
    return "" if status < 300 else f"The heartbeat at {label_of(written)} answered {status}."
