"""One buyer, who takes steps exactly as a proof's buyer will."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Self

from playwright.sync_api import Error, Page

from tillproof.core.history import Payment, PaymentStatus
from tillproof.engine.people import identity
from tillproof.engine.stage import Stage
from tillproof.engine.windows import Windows
from tillproof.learn.drafting.plain.tape import Recorder, Tape
from tillproof.learn.drafting.reading.tables import Ending, Purchase
from tillproof.learn.page.view import View, look
from tillproof.providers.base import APPROVE_BUTTON, CANCEL_LINK
from tillproof.shop.actions import Performance
from tillproof.shop.file.schema import Step
from tillproof.shop.session import Outgoing, Session
from tillproof.shop.templates import Values

Product = dict[str, str]

_UNDECIDED = (PaymentStatus.CREATED, PaymentStatus.APPROVED)
_MOST_ROUNDS = 3


class Stuck(Exception):
    """The argument says where, and why."""


class Customer:
    def __init__(self, stage: Stage, person: Values) -> None:
        self.stage = stage
        self.values: dict[str, object] = {**stage.shop.values, **identity(stage), **person}
        self._windows = Windows(stage)
        self._visitor = self._windows.new_visitor()
        self._earlier = len(stage.twin.payments())
        self._payment: str | None = None
        assert self._visitor.browser is not None
        self.visit = self._visitor.browser().visit
        self.visit.context.tracing.stop()  # Nobody will look at its trace.
        self._recorder = Recorder(self.visit.context, stage.shop.site.own)
        self.tapes: dict[str, Tape] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_rest: object) -> None:
        if kind is None or issubclass(kind, Exception):  # After Ctrl-C, Playwright is deaf.
            with suppress(Error):
                self.visit.context.close()

    @property
    def page(self) -> Page:
        return self.visit.page

    @property
    def payment(self) -> Payment:
        return next(p for p in self.stage.twin.payments(self._earlier) if p.id == self._payment)

    @property
    def saw_a_popup(self) -> bool:
        return self._windows.saw_a_popup

    def keep(self, action: str, after: str = "") -> None:
        """Keeps what the browser has sent since the last time, as that action's."""
        self.tapes[action] = Tape(dict(self.values), self._recorder.cut(), self.tapes.get(after))

    def forget(self) -> None:
        self._recorder.cut()

    @contextmanager
    def off_the_record(self) -> Iterator[None]:
        kept = self._recorder.cut()
        yield
        self._recorder.sent = kept

    def look(self) -> View:
        try:
            return look(self.page)
        except Error:  # It was on its way to another page.
            self.visit.wait_until_quiet()
            return look(self.page)

    def hold(self, product: Product, quantity: int = 1) -> None:
        self.values |= {"quantity": quantity, **{f"product.{k}": v for k, v in product.items()}}

    def attempt(self, steps: Sequence[Step]) -> Performance:
        done = self._visitor.perform(("actions",), steps, lambda: self.values)
        self.values |= done.saved
        return done

    def take(self, steps: Sequence[Step]) -> None:
        if setback := self.attempt(steps).setback:
            raise Stuck(setback.message)

    def is_at_the_provider(self, *, patient: bool = True) -> bool:
        def opened() -> str | None:
            made = reversed(self.stage.twin.payments(self._earlier))
            return next((p.id for p in made if self._windows.is_open(self._visitor, p.id)), None)

        if patient and opened() is None:
            self._windows.wait_for_the_provider(self._visitor)
        self._payment = opened()
        if self._payment:
            self._windows.leave_open(self._visitor, self._payment)
        return self._payment is not None

    def check_out(self, steps: Sequence[Step]) -> None:
        self.take(steps)
        if not self.is_at_the_provider():
            raise Stuck(f"The last step does not lead to {self.stage.provider.name}.")

    def approve(self) -> None:
        self.stage.twin.approve(self.payment.id, str(self.values["buyer.email"]))
        self._leave(APPROVE_BUTTON)

    def cancel(self) -> None:
        self._leave(CANCEL_LINK)

    def is_charged(self, patience_s: float) -> bool:
        """Some shops take the money only when an event tells them of the approval."""

        def decided() -> bool:
            return self.payment.status not in _UNDECIDED

        if not self.visit.wait(decided, patience_s / 2) and deliver_events(self.stage):
            return self.visit.wait(decided, patience_s)
        return self.visit.wait(decided, patience_s / 2)

    def purchase(self, ending: Ending) -> Purchase:
        payment, (email, username) = self.payment, map(self._own, ("email", "username"))
        names = tuple(filter(None, (payment.id, payment.token, *payment.charges)))
        return Purchase(ending, email, username, payment.amount, names)

    def _own(self, key: str) -> str:
        return str(self.values[f"buyer.{key}"])

    def _leave(self, button: str) -> None:
        ids = self.stage.twin.way_back(self.payment.id).values
        self.values |= {f"payment.{name}": value for name, value in ids.items()}
        done = self._windows.come_back(self._visitor, ("actions",), self.payment.id, None, button)
        if done.setback:
            raise Stuck(done.setback.message)


def deliver_events(stage: Stage) -> list[int | None]:
    """Sends the events that the shop is owed, and returns its answers."""
    site, outbox, statuses = stage.shop.site, stage.twin.outbox, []
    for _ in range(_MOST_ROUNDS):
        for delivery in outbox.take():
            message = outbox.sign(delivery)
            request = Outgoing("POST", site.as_own(delivery.url), message.headers, message.body)
            statuses.append(Session(site).post_as_a_server(request).status)
    return statuses


def step(**keys: Any) -> Step:
    return Step.model_validate(keys)
