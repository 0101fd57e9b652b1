"""For Prometheus and for load balancers. Each figure is read from the store when asked for."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import get_args

from fastapi import APIRouter
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.responses import PlainTextResponse, Response

from tillproof.core.archive import Outcome
from tillproof.core.jobs import JobState
from tillproof.core.money import minor_unit
from tillproof.core.monitoring import MonitorList
from tillproof.jobs import board
from tillproof.monitor.overview import list_monitors
from tillproof.store import listing
from tillproof.store.database import Database
from tillproof.web.site import Site

_MOST_SHOPS = 200


def router(site: Site) -> APIRouter:
    routes, registry = APIRouter(), CollectorRegistry()
    registry.register(_Figures(site.database))

    @routes.get("/metrics", response_class=PlainTextResponse)
    def read_metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @routes.get("/health", response_class=PlainTextResponse)
    def check_health() -> str:
        """It needs no token, and answers 503 while the store does not."""
        with site.database.reading() as session:
            session.execute(select(1))
        return "ok\n"

    return routes


class _Figures(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[Metric]:
        with self._database.reading() as session:
            figures = [*_of_runs(session), *_of_proofs(session), *_of_jobs(session)]
        yield from figures
        yield from _of_monitors(list_monitors(self._database, datetime.now(UTC)))


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"tillproof_{name}", meaning, labels=labels)


def _of_runs(session: Session) -> Iterator[Metric]:
    runs = _gauge("runs", "Stored runs.", "kind", "outcome")
    for kind in listing.groups(session, listing.Choice(), "kind"):
        counts = (kind.passed, kind.failed, kind.inconclusive)
        for outcome, count in zip(get_args(Outcome), counts, strict=True):
            runs.add_metric((kind.key, outcome), count)
    yield runs


def _of_proofs(session: Session) -> Iterator[Metric]:
    passed = _gauge("proof_passed", "1 if the run that decides passed.", "shop")
    bugs = _gauge("proof_bugs", "New bugs in the run that decides.", "shop")
    when = _gauge("proof_timestamp_seconds", "When the run that decides started.", "shop")
    stake = _gauge("proof_at_stake_minor", "In that run, in minor units.", "shop", "currency")
    for run in listing.verdicts(session, _MOST_SHOPS).values():
        passed.add_metric([run.shop], run.outcome == "pass")
        bugs.add_metric([run.shop], run.bugs)
        when.add_metric([run.shop], run.started.timestamp())
        if money := run.at_stake:
            minor = int(money.amount / minor_unit(money.currency))
            stake.add_metric([run.shop, money.currency], minor)
    yield from (passed, bugs, when, stake)


def _of_jobs(session: Session) -> Iterator[Metric]:
    jobs, counts = _gauge("jobs", "Proofs, shards and scans.", "state"), board.counts(session)
    for state in get_args(JobState):
        jobs.add_metric([state], counts.get(state, 0))
    yield jobs


def _of_monitors(found: MonitorList) -> Iterator[Metric]:
    workers = _gauge("workers", "Workers and monitor runners that are alive.")
    workers.add_metric([], found.runners)
    up = _gauge("monitor_up", "1 if the monitor's status is up.", "monitor")
    status = _gauge("monitor_status", "1 for the monitor's status.", "monitor", "status")
    when = _gauge("monitor_timestamp_seconds", "When it was last checked.", "monitor")
    for monitor in found.monitors:
        up.add_metric([monitor.name], monitor.status == "up")
        status.add_metric([monitor.name, monitor.status], 1)
        if monitor.checked:
            when.add_metric([monitor.name], monitor.checked.timestamp())
    yield from (workers, up, status, when)
