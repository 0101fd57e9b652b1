"""Gives money back once, however often it is asked for, and within the role's limits."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from sqlalchemy import func, select

from tillproof.core.gateway import Gateway, Movement, NoAnswer, Refusal, Remedy, Result
from tillproof.core.money import Money
from tillproof.guard import booking, schema
from tillproof.guard.arguments import Amount, Currency
from tillproof.guard.books import GUARD, Books, Page
from tillproof.guard.commitment import Commitment, Refund, State
from tillproof.guard.errors import (
    InvalidError,
    NotAllowedError,
    StateError,
    UnavailableError,
    unresolved,
    wrong_state,
)
from tillproof.guard.reader import Reader

# PayPal remembers a refund's request id for 45 days. After that, sending it again could pay twice.
_REPEATABLE_FOR = timedelta(days=40)


@dataclass(frozen=True)
class RefundLimit:
    """What all who have a role may give back together. None is no limit."""

    per_refund: Amount | None = None
    per_purchase: Amount | None = None
    per_day: Amount | None = None


@dataclass(frozen=True)
class Request:
    amount: Amount | None
    key: str
    by: str
    role: str
    note: str


class Refunder:
    def __init__(
        self,
        books: Books,
        gateway: Gateway,
        reader: Reader,
        limits: Mapping[str, RefundLimit],
        currency: Currency,
    ) -> None:
        self._books = books
        self._gateway = gateway
        self._reader = reader
        self._currency = currency.code
        self._caps = {role: _caps_of(role, limit, currency) for role, limit in limits.items()}

    def give(self, name: str, request: Request, wait_s: float) -> Refund:
        commitment = self._books.get(name)
        try:
            if request.role not in self._caps:
                hint = "" if self._caps else "Name the roles that may in the guard's refund_limits."
                raise NotAllowedError(f"The role {request.role} may not refund.", hint)
            with self._books.database.lock(commitment.id, wait_s) as held:
                if not held:
                    raise UnavailableError("Another call for this purchase is under way.")
                self._give(self._books.get(commitment.id), request)
        except NotAllowedError as denial:
            with self._books.writing() as page:
                page.note(commitment.id, request.by, f"Was refused a refund. {denial.message}")
            raise
        return next(r for r in self._books.get(commitment.id).refunds if r.key == request.key)

    def carry_on(self, seen: Commitment, wait_s: float) -> None:
        """Finishes a refund whose answer was lost."""
        if seen.unknown_refund:
            with self._books.database.lock(seen.id, wait_s) as held:
                if held:
                    self._finish(seen.id)

    def _give(self, commitment: Commitment, request: Request) -> None:
        if earlier := next((r for r in commitment.refunds if r.key == request.key), None):
            if self._amount(request, earlier.currency) not in (None, earlier.amount):
                message = f"The key {request.key} belongs to a refund of {earlier.amount}."
                raise InvalidError(message, "Give each refund a key of its own.")
            with suppress(NoAnswer):
                if earlier.state == "unknown":
                    self._finish(commitment.id)
            return
        # Before any reading: one that crossed the lost refund off would let its repeat through.
        if commitment.unknown_refund:
            raise unresolved(commitment, "refund")
        try:
            self._reader.refresh(commitment.id)
        except NoAnswer as lost:
            raise UnavailableError(f"{lost}.", "Nothing has been refunded. Try again.") from None
        with self._books.writing() as page:
            before = page.get(commitment.id)
            # A server's lock goes unnoticed with its connection, so another may have got in.
            if any(each.key == request.key for each in before.refunds):
                return
            if len(before.refunds) != len(commitment.refunds):
                raise unresolved(before, "refund")
            refund = self._allowed(page, before, request)
            asked = f"Asked for refund {refund.id} of {refund.amount} {refund.currency}"
            note = f"{asked}, as {request.role}. {request.note}".strip()
            after = page.save(
                before, before.but(refunds=(*before.refunds, refund)), request.by, note
            )
        self._send(after, refund)

    def _allowed(self, page: Page, commitment: Commitment, request: Request) -> Refund:
        capture = commitment.capture
        settled = capture and capture.result is not Result.PENDING
        if not (capture and settled and commitment.state in (State.PAID, State.REVIEW)):
            raise wrong_state(commitment, "refunded")
        left = capture.money.amount - commitment.refunded - commitment.refunding
        money = capture.money.with_amount(self._amount(request, capture.money.currency) or left)
        if not 0 < money.amount <= left:
            message = f"Only {money.with_amount(left)} is left to give back."
            raise StateError(message).about(commitment)
        self._check_caps(page, commitment, request.role, money)
        return Refund(
            id=f"{commitment.id}-refund-{len(commitment.refunds) + 1}",
            key=request.key,
            amount=money.amount,
            currency=money.currency,
            by=request.by,
            role=request.role,
            note=request.note,
            at=page.now,
            listed_before=tuple(each.id for each in _listed(commitment)),
        )

    def _check_caps(self, page: Page, commitment: Commitment, role: str, money: Money) -> None:
        caps, table = self._caps[role], schema.refunds.c
        if caps and money.currency != self._currency:
            raise NotAllowedError(f"The role {role} may refund only in {self._currency}.")
        given = (table.role == role) & (table.state != "failed")
        spans = {
            "per_purchase": table.commitment_id == commitment.id,
            "per_day": table.at > schema.stored_time(page.now - timedelta(days=1)),
        }
        for name, cap in caps.items():
            used = Decimal(0)
            if name in spans:
                query = select(func.sum(table.amount_minor)).where(given & spans[name])
                used = schema.from_minor(page.connection.scalar(query) or 0, money.currency)
            if used + money.amount > cap:
                most = f"{money.with_amount(cap)} {name.replace('_', ' ')}"
                spent = f", and has given {money.with_amount(used)}" if used else ""
                raise NotAllowedError(f"The role {role} may refund {most}{spent}.")

    def _amount(self, request: Request, currency: str) -> Decimal | None:
        if request.amount is None:
            return None
        return Currency(currency, self._gateway).amount(request.amount, "The refund")

    def _finish(self, commitment_id: str) -> None:
        commitment, now = self._reader.refresh(commitment_id), self._books.now()
        if (refund := commitment.unknown_refund) is None:
            return
        if by_hand := _made_meanwhile(commitment, refund):
            self._amend(commitment_id, refund, **dict(booking.refund_as_shown(refund, by_hand)))
            return
        if now > refund.at + _REPEATABLE_FOR:
            self._amend(commitment_id, refund, state="failed", reason="it never arrived")
            return
        self._amend(commitment_id, refund, sends=refund.sends + 1, sent_at=now)
        commitment = self._books.get(commitment_id)
        if (again := commitment.unknown_refund) and again.id == refund.id:
            self._send(commitment, again, earlier_at=refund.sent_at or refund.at)

    def _send(
        self, commitment: Commitment, refund: Refund, earlier_at: datetime | None = None
    ) -> None:
        assert commitment.evidence is not None
        capture = commitment.capture or commitment.evidence.captures[-1]
        money = Money(amount=refund.amount, currency=refund.currency)
        try:
            try:
                shown = self._gateway.refund(capture.id, money, refund.id, refund.id)
            except Refusal as refusal:
                self._refused(commitment, refund, refusal, earlier_at)
                return
        except NoAnswer as lost:
            self._amend(commitment.id, refund, reason=str(lost))
            return
        self._amend(commitment.id, refund, **dict(booking.refund_as_shown(refund, shown)))
        with suppress(NoAnswer):  # For the capture's new status.
            self._reader.refresh(commitment.id)

    def _refused(
        self, commitment: Commitment, refund: Refund, refusal: Refusal, earlier_at: datetime | None
    ) -> None:
        if earlier_at:  # The refusal says nothing of the earlier sending, and a reading can lag.
            self._reader.refresh(commitment.id)
            # Nothing but this very refund has its invoice id.
            has_arrived = refusal.remedy is Remedy.NEW_INVOICE
            if has_arrived or self._books.now() < earlier_at + booking.QUIET:
                self._amend(commitment.id, refund, sent_at=earlier_at, reason=str(refusal))
                return
        self._amend(commitment.id, refund, state="failed", reason=str(refusal))

    def _amend(self, commitment_id: str, refund: Refund, /, **changes: object) -> None:
        """Changes a refund, unless a reading has settled it meanwhile."""

        def edit(latest: Commitment) -> Commitment:
            refunds = tuple(
                each.model_copy(update=changes)
                if each.id == refund.id and each.state == "unknown"
                else each
                for each in latest.refunds
            )
            return booking.as_the_money_stands(latest.but(refunds=refunds), self._books.now())

        self._books.change(commitment_id, edit, GUARD)


def _listed(commitment: Commitment) -> tuple[Movement, ...]:
    return commitment.evidence.refunds if commitment.evidence else ()


def _made_meanwhile(commitment: Commitment, refund: Refund) -> Movement | None:
    """A new refund of the same amount: this one, or the owner's, who saw none at the provider."""
    known = {*refund.listed_before, *(each.provider_id for each in commitment.refunds)}
    new = (e for e in _listed(commitment) if e.id not in known and e.result is not Result.FAILED)
    return next((each for each in new if each.money.amount == refund.amount), None)


def _caps_of(role: str, limit: RefundLimit, currency: Currency) -> dict[str, Decimal]:
    if not isinstance(limit, RefundLimit):
        raise InvalidError(f"refund_limits[{role!r}] must be a RefundLimit.")
    return {
        name: currency.amount(cap, f"{name} of the role {role}", or_zero=True)
        for name, cap in vars(limit).items()
        if cap is not None
    }
