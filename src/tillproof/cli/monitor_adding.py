"""`tillproof monitor add`. Everything is checked before anything is saved."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from tillproof.cli.common import dollars
from tillproof.cli.monitor_store import find_store, need_the_extra, open_existing
from tillproof.cli.output import open_console
from tillproof.core.durations import parse_duration
from tillproof.core.errors import InputError
from tillproof.core.redaction import Redactor
from tillproof.learn import path_file
from tillproof.learn.path import Access, Buyer, check_address
from tillproof.learn.visit.access import resolve
from tillproof.monitor import heartbeat, managing, overview
from tillproof.monitor.errand import NO_MODEL
from tillproof.report.lines import say, text
from tillproof.report.monitors import NO_RUNNER, print_settings
from tillproof.store.database import Database
from tillproof.store.queries import live_runners

_MINUTE_S, _DAY_S = 60, 86_400
_MOST_USD = 1_000_000
_USUAL_STEM = "checkout-path"


@dataclass(frozen=True)
class Given:
    target: str | None
    name: str | None
    every: str | None
    alerts: list[str]
    no_alerts: bool
    heartbeat: str | None
    model: str | None
    max_cost: str | None
    keep: str | None
    relearn: bool
    sign_up: bool | None
    buyer: Buyer
    access: Access


def run_add(given: Given) -> None:
    need_the_extra()
    wishes, now = _wishes(given), datetime.now(UTC)
    with Database(find_store()) if wishes.url else open_existing() as database:
        is_new = managing.add(database, wishes, now)
        monitor = overview.describe(database, wishes.name, now)
        with database.reading() as session:
            has_runner = bool(live_runners(session, now))
    console = open_console()
    say(console, "Added " if is_new else "Changed ", text(monitor.name, "bold"))
    print_settings(console, monitor)
    if not has_runner:
        say(console, NO_RUNNER)


def _wishes(given: Given) -> managing.Wishes:
    if given.target is None and given.name is None:
        hint = "Give a path file or a shop's address, or --name to change a monitor."
        raise InputError("There is nothing to add.", hint)
    url, path, name = (None, None, "") if given.target is None else _target(given.target)
    if path and given.relearn:
        raise InputError("--relearn would throw the path file away.", "Keep one of them.")
    resolve(given.access, Redactor())
    return managing.Wishes(
        name=name if given.name is None else given.name,
        name_was_given=given.name is not None,
        url=url,
        path=path,
        relearn=given.relearn,
        every_s=_seconds(given.every, "--every", _MINUTE_S, 7 * _DAY_S),
        keep_s=_seconds(given.keep, "--keep", _DAY_S, 3650 * _DAY_S),
        cap_usd=None if given.max_cost is None else dollars(given.max_cost, most=_MOST_USD),
        heartbeat=_heartbeat(given.heartbeat),
        recipients=_recipients(given),
        model=_model(given.model),
        sign_up=given.sign_up,
        buyer=given.buyer.model_dump(exclude_unset=True),
        access=given.access.model_dump(exclude_unset=True),
    )


def _target(target: str) -> tuple[str, str | None, str]:
    """The shop's address, the path's text, and a name."""
    if "://" not in target:
        file = Path(target)
        if not file.exists() and file.suffix != ".toml":
            hint = "Give a path file, or a whole address like https://shop.example/."
            raise InputError(f"{target!r} is neither a file nor a web address.", hint)
        path = path_file.read_text(file)
        url = path_file.loads(path, target).url
        return url, path, _host(url) if file.stem == _USUAL_STEM else file.stem
    try:
        url = check_address(target)
    except ValueError as error:
        raise InputError(*error.args) from None
    return url, None, _host(url)


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def _seconds(written: str | None, flag: str, least_s: int, most_s: int) -> int | None:
    return None if written is None else parse_duration(written, flag, least_s, most_s)


def _heartbeat(written: str | None) -> str | None:
    if written is None or written == "none":
        return written and ""
    heartbeat.address_of(written := written.strip())
    return written


def _recipients(given: Given) -> dict[str, str] | None:
    if given.alerts and given.no_alerts:
        raise InputError("--alert and --no-alerts say the opposite.", "Keep one of them.")
    if not given.alerts:
        return {} if given.no_alerts else None
    from tillproof.monitor.recipients import label_of

    labels: dict[str, str] = {}
    for number, written in enumerate(map(str.strip, given.alerts), 1):
        if written not in labels:
            label = label_of(written, f"--alert number {number}" if given.alerts[1:] else "--alert")
            labels[written] = f"{label} ({number})" if label in labels.values() else label
    return labels


def _model(name: str | None) -> str | None:
    if name and name != NO_MODEL:
        from tillproof.models import open_model

        open_model(name)
    return name
