"""Compares the shop's database with the twin's ledger."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from sqlalchemy import text

from guard_crashes.shop import Shop
from guard_crashes.stories import PRICE, REFUND, REFUND_CAP, Purchase
from tillproof.core.history import Payment, PaymentStatus
from tillproof.guard import Commitment, State

_UNPAID = (State.EXPIRED, State.VOIDED)


class Audit:
    def __init__(self, shop: Shop) -> None:
        self._shop = shop
        self._by_buyer: dict[str, list[Commitment]] = defaultdict(list)
        for commitment in shop.guard.find(limit=100_000):
            self._by_buyer[commitment.buyer].append(commitment)
        self._by_invoice: dict[str | None, list[Payment]] = defaultdict(list)
        for payment in shop.paypal.ledger():
            self._by_invoice[payment.invoice].append(payment)
        with shop.guard.transaction() as connection:
            self._moves = Counter(map(tuple, connection.execute(text("select * from moves"))))
        self.mails = Counter(shop.mail_file.read_text().split())

    def states(self) -> Counter[str]:
        return Counter(each.state for theirs in self._by_buyer.values() for each in theirs)

    def faults(self, purchases: Sequence[Purchase], limits: Mapping[str, Decimal]) -> Iterator[str]:
        known = {each.id for theirs in self._by_buyer.values() for each in theirs}
        for invoice in self._by_invoice.keys() - known:
            if any(
                payment.status is PaymentStatus.SETTLED for payment in self._by_invoice[invoice]
            ):
                yield f"lost payment: no commitment has the invoice {invoice}"
        sharers = defaultdict(list)
        for purchase in purchases:
            sharers[purchase.budget].append(purchase)
            yield from (f"{fault} ({purchase})" for fault in self._of_purchase(purchase))
        for name, limit in limits.items():
            yield from (f"{fault} ({name})" for fault in self._of_budget(sharers[name], limit))

    def _of_purchase(self, purchase: Purchase) -> Iterator[str]:
        if len(charges := self._charges(purchase)) > 1:
            yield "double charge"
        for commitment in self._by_buyer[purchase.name]:
            yield from self._of_commitment(commitment)
        refunded = sum(payment.refunded for payment in charges)
        least = REFUND if purchase.story.refund and not purchase.abandoned else 0
        most = {None: Decimal(0), "once": REFUND, "by everyone": REFUND_CAP}[purchase.story.refund]
        if not least <= refunded <= most:
            yield f"wrong refund: {refunded}"

    def _of_commitment(self, commitment: Commitment) -> Iterator[str]:
        payments = self._by_invoice[commitment.id]
        kept = sum(payment.kept.amount for payment in payments)
        held = any(payment.status is PaymentStatus.AUTHORIZED for payment in payments)
        paid = commitment.state is State.PAID
        if kept != (commitment.amount - commitment.refunded if paid else 0):
            kind = "lost payment" if kept and not paid else "wrong record"
            yield f"{kind}: PayPal keeps {kept}, and it is {commitment.state}"
        if held != (commitment.state is State.AUTHORIZED):
            yield f"wrong record: it is {commitment.state}, and the ledger differs on the hold"
        if not (paid or held or commitment.state in _UNPAID) or commitment.unknown_refund:
            yield f"unfinished: it is {commitment.state}. {commitment.reason}"
        reserved, released, shipped = (
            self._moves[commitment.id, kind] for kind in ("reserved", "released", "shipped")
        )
        if (reserved - released, shipped, bool(self.mails[commitment.id])) != (
            paid or held,
            paid,
            paid,
        ):
            yield f"wrong effects: {reserved=}, {released=}, {shipped=}, {commitment.state}"

    def _of_budget(self, sharers: list[Purchase], limit: Decimal) -> Iterator[str]:
        charges = [payment for purchase in sharers for payment in self._charges(purchase)]
        if (spent := sum(payment.kept.amount for payment in charges)) > limit:
            yield f"overspent budget: {spent} of {limit}"
        first = sharers[0]
        if first.abandoned:
            return
        if (used := self._shop.guard.budget(first.budget).used) != spent:
            yield f"wrong record: {used} of the budget counts as used, and {spent} is spent"
        wanted = 0 if first.story.hold == "void" else min(limit // PRICE, len(sharers))
        if len(charges) != wanted:
            yield f"unfinished: {len(charges)} of {wanted} purchases were paid"

    def _charges(self, purchase: Purchase) -> list[Payment]:
        invoices = (commitment.id for commitment in self._by_buyer[purchase.name])
        payments = (payment for invoice in invoices for payment in self._by_invoice[invoice])
        return [payment for payment in payments if payment.status is PaymentStatus.SETTLED]
