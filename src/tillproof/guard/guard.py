"""The guard's public face: it checks arguments, and hands on."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Self, TypeVar, get_args

from sqlalchemy import ColumnElement, Connection, true

from tillproof.core.gateway import Gateway, NoAnswer
from tillproof.core.money import Money
from tillproof.core.terms import Intent
from tillproof.guard import arguments, booking, budgets, collecting, deciding, quoting, schema
from tillproof.guard.arguments import Amount, Currency
from tillproof.guard.books import GUARD, Books, Page, logger
from tillproof.guard.budgets import Budget
from tillproof.guard.checkout import Checkout
from tillproof.guard.collecting import Collector, Wish
from tillproof.guard.commitment import OPEN, Commitment, Entry, Refund, State
from tillproof.guard.database import Address, Database
from tillproof.guard.errors import (
    InvalidError,
    StateError,
    UnavailableError,
    UnresolvedError,
    unresolved,
    wrong_state,
)
from tillproof.guard.following import Follower, Sweep
from tillproof.guard.hooks import Hooks, OnChange, OnPaid, ReserveAt, Stock
from tillproof.guard.quoting import Item
from tillproof.guard.reader import Reader
from tillproof.guard.refunding import Refunder, RefundLimit, Request
from tillproof.guard.repeating import repeating

_Done = TypeVar("_Done")
_MOST_LISTED = 100_000


class Guard:
    """One serves all threads of a process, and any number of processes may share its database.

    Wherever a method takes `purchase`, that is a commitment's id or any of the provider's for it.
    """

    def __init__(
        self,
        database: Address,
        provider: Gateway,
        *,
        currency: str,
        refund_limits: Mapping[str, RefundLimit] | None = None,
        stock: Stock | None = None,
        reserve_at: ReserveAt = "payment",
        on_change: OnChange | None = None,
        on_paid: OnPaid | None = None,
        wait_s: float = 30,
        now: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        arguments.one_of(reserve_at, "reserve_at", get_args(ReserveAt))
        arguments.plain_functions(on_change=on_change, on_paid=on_paid)
        arguments.with_methods(provider, "provider", "open", "read", "collect")
        arguments.with_methods(refund_limits or {}, "refund_limits", "items")
        if stock is not None:
            arguments.with_methods(stock, "stock", "reserve", "release")
        now = arguments.clock(now)
        self._provider = provider
        self._currency = Currency(currency, provider)
        self._wait_s = arguments.seconds(wait_s, "wait_s", or_zero=True)
        books = Books(Database(database), Hooks(stock, reserve_at, on_change, on_paid), now)
        reader = Reader(books, provider)
        self._books, self._reader = books, reader
        self._checkout = Checkout(books, provider, reader)
        self._collector = Collector(books, provider, reader)
        self._refunder = Refunder(books, provider, reader, refund_limits or {}, self._currency)
        self._follower = Follower(books, provider, reader, self._collector, self._refunder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._books.database.close()

    def quote(
        self,
        buyer: str,
        items: Iterable[Item],
        *,
        tax: Amount = 0,
        shipping: Amount = 0,
        discount: Amount = 0,
        currency: str | None = None,
        intent: Intent = "capture",
        valid_for: timedelta = timedelta(minutes=30),
        countries: Iterable[str] = (),
        budget: str | None = None,
        reference: str | None = None,
        details: Mapping[str, str] | None = None,
        by: str | None = None,
    ) -> Commitment:
        """Fixes the terms of a purchase. It calls nobody, and nothing can be paid yet."""
        money, now = self._currency_or_own(currency), self._books.now()
        new = Commitment(
            id=quoting.new_id(),
            buyer=arguments.text(buyer, "The buyer"),
            merchant=self._provider.merchant_id,
            items=quoting.lines(items, money),
            tax=money.amount(tax, "The tax", or_zero=True),
            shipping=money.amount(shipping, "The shipping", or_zero=True),
            discount=money.amount(discount, "The discount", or_zero=True),
            currency=money.code,
            intent=arguments.one_of(intent, "The intent", get_args(Intent)),
            expires_at=now + quoting.lifetime(valid_for),
            countries=quoting.countries(countries or ()),
            budget=arguments.optional_text(budget, "The budget"),
            reference=arguments.optional_text(reference, "The reference"),
            details=quoting.details(details or {}),
            proposed_by=buyer if by is None else _actor(by),
            created_at=now,
            changed_at=now,
        )
        money.amount(new.amount, "The total")
        return self._decide(lambda page: deciding.propose(page, new))

    def approve(self, purchase: str, fingerprint: str, *, by: str) -> Commitment:
        """Records that a person agrees to the quote that they were shown, and holds its budget."""
        by = _actor(by)
        return self._decide(
            lambda page: deciding.approve(page, page.get(purchase), fingerprint, by)
        )

    def checkout(
        self, purchase: str, return_url: str | None = None, cancel_url: str | None = None
    ) -> Commitment:
        """Opens the payment. Send the buyer to `approval_url`, unless that is None."""
        back = (
            arguments.address(return_url, "return_url"),
            arguments.address(cancel_url, "cancel_url"),
        )
        return self._patiently(lambda: self._checkout.open(purchase, *back))

    def pay(self, purchase: str) -> Commitment:
        """For the buyer's return: checks the payment against the approval, and collects it."""
        if (commitment := self.get(purchase)).approval is None:
            raise wrong_state(commitment, "paid before a person approves it")
        try:
            return self._carry_on(commitment, collecting.on_return, insist=commitment.state in OPEN)
        except (UnresolvedError, UnavailableError) as error:
            is_blocked = isinstance(error, UnresolvedError)
            why = "An earlier payment had to be checked first." if is_blocked else error.message
            latest = self._books.change(commitment.id, lambda c: booking.if_turned_away(c, why))
            if latest.call or latest.capture or latest.authorization:  # Another was quicker.
                return self._follower.fulfilled(latest.id)
            raise

    def reconcile(self, purchase: str) -> Commitment:
        """Books what the provider shows, and finishes a call that is on record. It starts none."""
        commitment = self._carry_on(self.get(purchase), collecting.nothing_new, insist=False)
        with suppress(NoAnswer):
            self._refunder.carry_on(commitment, self._wait_s)
        return self.get(commitment.id)

    def capture(self, purchase: str, *, by: str) -> Commitment:
        """Takes the money of an authorized purchase."""
        return self._end_hold(purchase, collecting.to_capture, "captured", by)

    def void(self, purchase: str, *, by: str) -> Commitment:
        return self._end_hold(purchase, collecting.to_void, "voided", by)

    def refund(
        self,
        purchase: str,
        amount: Amount | None = None,
        *,
        key: str,
        by: str,
        role: str,
        note: str = "",
    ) -> Refund:
        """Gives back `amount`, or all that is left. One key is one refund, however often sent."""
        key, role = arguments.text(key, "The key"), arguments.text(role, "The role")
        request = Request(amount, key, _actor(by), role, arguments.note(note))
        return self._refunder.give(purchase, request, self._wait_s)

    def cancel(self, purchase: str, *, by: str, note: str = "") -> Commitment:
        """Ends a purchase that holds no money."""
        if self.get(purchase).state is State.REVIEW:  # What was set aside may be readable by now.
            with suppress(NoAnswer, StateError):
                self._reader.refresh(purchase)
        return self._rule(deciding.cancel, purchase, by, note)

    def accept(self, purchase: str, *, by: str, note: str = "") -> Commitment:
        """Ends a review by keeping the money in spite of the `problems`."""
        return self._follower.fulfilled(self._rule(deciding.accept, purchase, by, note).id)

    def set_aside(self, purchase: str, *, by: str, note: str = "") -> Commitment:
        """Sends an unknown payment that can never be read to review, which frees its buyer."""
        commitment = self.get(purchase)
        with self._books.database.lock(commitment.id, self._wait_s) as held:
            if not held:
                raise unresolved(commitment)
            return self._rule(deciding.set_aside, commitment.id, by, note)

    def receive(self, headers: Mapping[str, str], body: bytes) -> Commitment | None:
        """Takes a webhook's headers and raw body. None for an event about somebody else's."""
        if not isinstance(body, bytes):
            raise InvalidError("An event's body must be the bytes that arrived, unparsed.")
        return self._follower.receive(arguments.headers(headers), body)

    def sweep(self, limit: int = 500) -> Sweep:
        """Finishes abandoned work. Call it every minute or so, from any number of processes."""
        return self._follower.sweep(arguments.whole_number(limit, "limit", _MOST_LISTED))

    @contextmanager
    def sweeping(self, every_s: float = 60) -> Iterator[None]:
        """Sweeps in a thread for as long as the block lasts."""
        arguments.seconds(every_s, "every_s")

        def sweep() -> None:
            try:
                for commitment_id, why in self.sweep().failed.items():
                    logger.warning("Purchase %s is not finished: %s", commitment_id, why)
            except Exception:  # The database may be back for the next one.
                logger.exception("The sweep failed.")

        with repeating(sweep, every_s, "tillproof-sweeper", self._wait_s):
            yield

    def set_budget(
        self, name: str, limit: Amount, *, by: str, currency: str | None = None
    ) -> Budget:
        name, by, money = (
            arguments.text(name, "The name"),
            _actor(by),
            self._currency_or_own(currency),
        )
        most = Money(amount=money.amount(limit, "The limit", or_zero=True), currency=money.code)
        return self._decide(lambda page: budgets.set_limit(page, name, most, by))

    def budget(self, name: str) -> Budget:
        self._books.expire_overdue()
        with self._books.reading() as page:
            return budgets.get(page, name)

    def get(self, purchase: str) -> Commitment:
        """As it is stored. It calls nobody."""
        return self._books.get(purchase)

    def find(
        self,
        *,
        buyer: str | None = None,
        state: State | str | None = None,
        reference: str | None = None,
        limit: int = 100,
    ) -> list[Commitment]:
        """Newest first."""
        if state is not None:
            arguments.one_of(state, "The state", tuple(State))
        wanted = {"buyer": buyer, "state": state, "reference": reference}
        condition: ColumnElement[bool] = true()
        for column, value in wanted.items():
            if value is not None:
                condition &= schema.commitments.c[column] == arguments.text(value, f"The {column}")
        with self._books.reading() as page:
            return page.where(condition, arguments.whole_number(limit, "limit", _MOST_LISTED))

    def log(self, purchase: str) -> list[Entry]:
        with self._books.reading() as page:
            return page.entries(page.get(purchase).id)

    def budget_log(self, name: str) -> list[Entry]:
        with self._books.reading() as page:
            return page.entries(budgets.subject_of(budgets.get(page, name).name))

    def transaction(self) -> AbstractContextManager[Connection]:
        """For the shop's own tables, in turn with the guard's writes. Call no method inside it."""
        return self._books.database.writing()

    def _currency_or_own(self, code: str | None) -> Currency:
        return self._currency if code is None else Currency(code, self._provider)

    def _decide(self, act: Callable[[Page], _Done]) -> _Done:
        def attempt() -> _Done:
            with self._books.writing() as page:
                return act(page)

        self._books.expire_overdue()
        return self._patiently(attempt)

    def _rule(
        self,
        act: Callable[[Page, Commitment, str, str], Commitment],
        purchase: str,
        by: str,
        note: str,
    ) -> Commitment:
        by, note = _actor(by), arguments.note(note)
        with self._books.writing() as page:
            return act(page, page.get(purchase), by, note)

    def _end_hold(self, purchase: str, wish: Wish, wanted: str, by: str) -> Commitment:
        commitment, by = self.get(purchase), _actor(by)
        if commitment.intent != "authorize":
            message = (
                f"Purchase {commitment.id} has the intent capture, so it has no authorization."
            )
            raise StateError(message, "`pay` takes its money.").about(commitment)
        commitment = self._carry_on(commitment, wish, by, insist=commitment.call is None)
        voiding = commitment.state is State.VOIDED or (
            commitment.call is not None and commitment.call.verb == "void"
        )
        capturing = bool(commitment.capture or (commitment.call and not voiding))
        if commitment.state in OPEN or (voiding if wanted == "captured" else capturing):
            raise unresolved(commitment) if commitment.call else wrong_state(commitment, wanted)
        return commitment

    def _carry_on(
        self, commitment: Commitment, wish: Wish, by: str = GUARD, *, insist: bool
    ) -> Commitment:
        """Where money may have moved, an error would be taken for a failed payment."""
        try:
            self._patiently(lambda: self._collector.carry_on(commitment.id, wish, self._wait_s, by))
        except NoAnswer as lost:
            latest = self.get(commitment.id)
            if insist and latest.call is None and latest.state is commitment.state:
                raise UnavailableError(f"{lost}.", "No money has moved. Try again.") from None
        return self._follower.fulfilled(commitment.id)

    def _patiently(self, act: Callable[[], _Done]) -> _Done:
        """A buyer's call that is still running is waited for. One whose answer is lost is not."""
        deadline = time.monotonic() + self._wait_s
        while True:
            try:
                return act()
            except UnresolvedError as error:
                other, left_s = error.commitment, deadline - time.monotonic()
                if other is None or other.state is not State.CAPTURING or left_s <= 0:
                    raise
                with self._books.database.lock(other.id, left_s) as held:
                    if not held:
                        raise
                    self._books.change(other.id, booking.if_interrupted)


def _actor(by: object) -> str:
    return arguments.text(by, "`by`")
