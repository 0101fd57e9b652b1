"""The first page: each shop's latest verdict, and whatever else needs a look."""

from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from tillproof.core.archive import Kind, RunSummary, ShopRuns
from tillproof.core.errors import ExitCode
from tillproof.core.jobs import RegisteredShop
from tillproof.core.money import Money
from tillproof.jobs import board
from tillproof.monitor.overview import list_monitors
from tillproof.store import listing
from tillproof.store.listing import Choice
from tillproof.web.pages.rendering import Refusal, render
from tillproof.web.site import Site

_MOST_SHOPS, _MOST_OTHERS, _HISTORY = 30, 6, 8
_OTHER: tuple[Kind, ...] = ("scan", "check", "repair")


@dataclass(frozen=True)
class Entry:
    past: ShopRuns
    latest: RunSummary | None
    registered: list[RegisteredShop]


def add_routes(pages: APIRouter, site: Site) -> None:
    @pages.get("/")
    def home(request: Request) -> Response:
        return home_page(site, request)


def home_page(site: Site, request: Request, refusal: Refusal | None = None) -> Response:
    with site.database.reading() as session:
        registered = board.shops(session)
        proved = listing.verdicts(session, _MOST_SHOPS + 1)
        unproved = {each.shop: None for each in registered if not each.is_demo}
        names = [*proved, *(name for name in unproved if name not in proved)]
        rest = listing.latest_of_each(session, _OTHER, _MOST_OTHERS)
        past = listing.pasts(session, names[:_MOST_SHOPS], listing.JUDGING, _HISTORY)
        earlier = listing.pasts(session, list(rest), _OTHER, _HISTORY)
        batches = [batch for batch in board.batches(session) if not batch.is_over]
        total = listing.chosen(session, Choice(), limit=0).total
    monitors = list_monitors(site.database, datetime.now(UTC))
    shops = [
        Entry(past[name], proved.get(name), [each for each in registered if each.shop == name])
        for name in names[:_MOST_SHOPS]
    ]
    others = [Entry(earlier[name], run, []) for name, run in rest.items()]
    judged = [entry.latest for entry in shops if entry.latest]
    return render(
        site,
        request,
        "home.html",
        refusal=refusal,
        shops=shops,
        has_more_shops=len(names) > len(shops),
        others=others,
        judged=judged,
        stakes=_added_up(judged),
        total=total,
        batches=batches,
        monitors=monitors,
        troubled=[each for each in monitors.monitors if each.exit_code() is not ExitCode.OK],
    )


def _added_up(runs: list[RunSummary]) -> list[Money]:
    sums: dict[str, Decimal] = {}
    for money in filter(None, (run.at_stake for run in runs)):
        sums[money.currency] = sums.get(money.currency, Decimal(0)) + money.amount
    return [Money(amount=amount, currency=currency) for currency, amount in sums.items()]
