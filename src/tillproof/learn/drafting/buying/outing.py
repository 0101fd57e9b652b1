"""The worker's errand: finds products, buys them, and reads what that leaves in the database."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Error, Request, Response

from tillproof.browser.chromium import Chromium
from tillproof.core.errors import ReaderError
from tillproof.engine.events import Emit, Notice, Working
from tillproof.engine.stage import Stage
from tillproof.learn.discovery import NotReached, discover
from tillproof.learn.drafting.buying.customer import Stuck
from tillproof.learn.drafting.buying.lessons import Lessons, RelayedAdviser
from tillproof.learn.drafting.buying.original import Original
from tillproof.learn.drafting.buying.purchases import Purchases
from tillproof.learn.drafting.buying.webhook import answering_path
from tillproof.learn.drafting.reading.changes import Changes
from tillproof.learn.drafting.reading.inference import infer
from tillproof.learn.drafting.reading.queries import orders_table
from tillproof.learn.path import Access, Buyer, CheckoutPath
from tillproof.shop.templates import fill

_PRODUCTS = 3
_UNCHANGED = "A purchase changed nothing in the copy, so the shop keeps its orders elsewhere."
_WRITE_A_READER = "Replace this with sql, mongo, http or a command that lists one buyer's orders."


@dataclass(frozen=True)
class _Watched(Chromium):
    scripts: set[str] = field(default_factory=set)

    def new_context(self, **options: Any) -> BrowserContext:
        def failed(request: Request) -> None:
            if request.resource_type == "script" and "ABORTED" not in (request.failure or ""):
                self.scripts.add(request.url)

        def answered(response: Response) -> None:
            if response.status >= 400 and response.request.resource_type == "script":
                self.scripts.add(response.url)

        context = super().new_context(**options)
        context.on("requestfailed", failed)
        context.on("response", answered)
        return context


@dataclass(frozen=True)
class Outing:
    page: str
    original: Original
    webhooks: list[str]
    has_a_model: bool

    def __call__(self, stage: Stage, emit: Emit, ask: Callable[[object], Any]) -> None:
        assert stage.chromium is not None
        lessons = Lessons()
        stage.chromium = _Watched(**vars(stage.chromium), scripts=lessons.scripts)
        self.original.check_untouched(stage)
        paths = self._discover(stage, lessons, emit, RelayedAdviser(ask))
        self.original.check_untouched(stage)
        if paths:
            self._buy(stage, lessons, paths, emit)
        lessons.output = stage.shop.output()
        ask(lessons)

    def _discover(
        self, stage: Stage, lessons: Lessons, emit: Emit, adviser: RelayedAdviser
    ) -> list[CheckoutPath]:
        paths: list[CheckoutPath] = []
        while len(paths) < _PRODUCTS:
            emit(Working(f"Finding {'another' if paths else 'a'} product, and the way to pay"))
            try:
                found = discover(
                    stage.shop.site.resolve(self.page) or stage.shop.site.url,
                    buyer=Buyer(email=f"buyer{secrets.token_hex(6)}@example.com"),
                    access=Access(timeout_s=stage.shop.site.timeout_s),
                    adviser=adviser if self.has_a_model else None,
                    avoid=[path.product.name for path in paths],
                    chromium=stage.chromium,
                )
            except NotReached as error:
                if not paths:
                    lessons.gaps["actions", "add"] = f"{error.message} Give the steps that add."
                break
            if any(path.product.name == found.path.product.name for path in paths):
                break
            # Every buyer of a proof is new, and so must sign up where the shop demands it.
            paths.append(
                found.path.model_copy(update={"steps": found.with_sign_up or found.path.steps})
            )
            emit(Notice(f"Found {found.path.product.name[:60]}, and the way to its payment step."))
        return paths

    def _buy(self, stage: Stage, lessons: Lessons, paths: list[CheckoutPath], emit: Emit) -> None:
        written = stage.shop.file.spec.orders.database or "sqlite:"
        data = Path(str(stage.shop.values["data"]))
        server = None if written.startswith("sqlite") else fill(written, stage.shop.values)
        if webhook := answering_path(stage, self.webhooks):
            stage.twin.outbox.subscribe(stage.shop.site.resolve(webhook) or "")
        purchases = Purchases(stage, lessons, paths, emit)
        try:
            changes = Changes(server, data)
            purchases.make_the_first()
            self.original.check_untouched(stage)
            if not changes.so_far():
                lessons.gaps["orders", "database"] = _UNCHANGED
            purchases.make_the_others()
            if webhook and purchases.events_are_taken:
                lessons.shop["webhook"] = webhook
            emit(Working("Comparing the paid orders with the abandoned one"))
            reasons = []
            for address, tables in changes.so_far().items():
                try:
                    lessons.orders = orders_table(
                        infer(tables, purchases.made), address.split(":")[0]
                    )
                except ReaderError as error:
                    reasons.append(error)
                else:
                    lessons.orders["database"] = (
                        written if server else address.replace(str(data), "{data}")
                    )
                    lessons.gaps.pop(("orders", "database"), None)
                    return
            raise reasons[0] if reasons else ReaderError("No database was seen to change.")
        except ReaderError as error:
            lessons.gaps["orders", "command"] = f"{error} {_WRITE_A_READER}"
        except (Stuck, Error) as stuck:
            why = stuck.message.partition("\n")[0] if isinstance(stuck, Error) else stuck
            lessons.gaps["actions", purchases.learning] = f"{why}"
