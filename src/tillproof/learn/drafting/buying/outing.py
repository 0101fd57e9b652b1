"""The worker's errand: finds products, buys them, and reads what that leaves in the database."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from playwright.sync_api import BrowserContext, Error, Request, Response

from tillproof.browser.chromium import Chromium
from tillproof.core.errors import ReaderError
from tillproof.engine.events import Emit, Working
from tillproof.engine.stage import Stage
from tillproof.learn.discovery import NotReached
from tillproof.learn.drafting.buying.counter import Counter
from tillproof.learn.drafting.buying.customer import Stuck
from tillproof.learn.drafting.buying.finding import find_paths
from tillproof.learn.drafting.buying.lessons import Lessons, RelayedAdviser
from tillproof.learn.drafting.buying.original import Original
from tillproof.learn.drafting.buying.purchases import Purchases
from tillproof.learn.drafting.buying.record import Record
from tillproof.learn.drafting.buying.webhook import answering_path
from tillproof.learn.drafting.plain.trial import plain_form
from tillproof.learn.path import CheckoutPath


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
    wants_plain_steps: bool

    def __call__(self, stage: Stage, emit: Emit, ask: Callable[[object], Any]) -> None:
        assert stage.chromium is not None
        lessons = Lessons()
        stage.chromium = _Watched(**vars(stage.chromium), scripts=lessons.scripts)
        self.original.check_untouched(stage)
        record = Record(stage)
        lessons.shelves = record.fill_the_shelves()
        try:
            found = find_paths(
                stage, self.page, RelayedAdviser(ask) if self.has_a_model else None, emit
            )
        except NotReached as error:
            hint = "Give the steps here, or run init again with --page or --model."
            lessons.gaps["actions", "add"] = f"{error.message} {hint}"
        else:
            self.original.check_untouched(stage)
            lessons.signs_up = found.signs_up
            self._buy(stage, record, lessons, found.paths, emit)
        lessons.output = stage.shop.output()
        ask(lessons)

    def _buy(
        self, stage: Stage, record: Record, lessons: Lessons, paths: list[CheckoutPath], emit: Emit
    ) -> None:
        if webhook := answering_path(stage, self.webhooks):
            stage.twin.outbox.subscribe(stage.shop.site.resolve(webhook) or "")
        record.watch()
        counter = Counter(stage, lessons, emit)
        purchases = Purchases(counter, lessons, paths)
        try:
            purchases.make_the_first()
            self.original.check_untouched(stage)
            purchases.make_the_others()
        except (Stuck, Error) as stuck:
            why = stuck.message.partition("\n")[0] if isinstance(stuck, Error) else str(stuck)
            lessons.gaps["actions", purchases.learning] = why
            return
        if webhook and counter.events_are_taken:
            lessons.shop["webhook"] = webhook
        emit(Working("Comparing the paid orders with the abandoned one"))
        try:
            lessons.orders = record.reader(counter.purchases)
        except ReaderError as error:
            lessons.gaps["orders", "command"] = str(error)
        if self.wants_plain_steps:
            emit(Working("Trying the same with plain requests"))
            lessons.plain = plain_form(stage, counter.evidence, lessons)
