"""The kinds of bug behind violations, each with the way to mend it."""

from collections.abc import Iterable
from enum import Enum

from tillproof.core.history import History, Order, Payment
from tillproof.core.money import Money
from tillproof.core.results import Violation


class Cause(Enum):
    TAKEN_ON_TRUST = (
        "An order is paid on the browser's word",
        "Mark an order paid only after your own server has captured the payment and {provider} "
        "has answered that the capture is complete.",
    )
    ERROR_AS_SUCCESS = (
        "A failed capture counts as paid",
        "Treat every answer other than a completed capture as not paid. If the answer is lost, "
        "read the payment from {provider} before you decide.",
    )
    CAPTURE_STATUS_UNCHECKED = (
        "A pending or declined capture counts as paid",
        "A successful call is not a payment. Check the status of the capture or sale inside the "
        "answer: only a completed one is money. Hold a pending one, and let the buyer retry a "
        "declined one.",
    )
    ONLY_AUTHORIZED = (
        "An authorization counts as paid",
        "An authorization only holds the money, and lapses. Mark the order paid when you capture "
        "it. If the status means authorized, list it under orders.authorized.",
    )
    FOREIGN_PAYMENT = (
        "Another order's payment is accepted",
        "Store the payment's id with the order when you create it, and on return look the order "
        "up by that id. Never capture an id that you did not create.",
    )
    PAYMENT_REUSED = (
        "One payment pays for several orders",
        "Tie each payment to one order with a unique constraint, and treat an 'already captured' "
        "answer as news about that order alone.",
    )
    EVENT_TRUSTED = (
        "A forged event is believed",
        "Verify each event's signature against your own webhook id, and do nothing when that "
        "fails or cannot be done. Or take the event as a hint, and read the payment from "
        "{provider}.",
    )
    EVENT_UNMATCHED = (
        "A genuine event about another payment settles the order",
        "Anybody can make a payment that names your order. Act on an event only if its payment is "
        "the one that you created for the order, with the same amount, currency and payee.",
    )
    STALE_TOTAL = (
        "The order and its payment drift apart when the basket changes",
        "Freeze the items and the total with the payment that you create. When the basket "
        "changes, update both or replace both. Before you capture, check that the payment's "
        "amount and currency are the order's.",
    )
    AMOUNT_UNCHECKED = (
        "The captured amount and currency are not checked",
        "Compare the capture's amount and currency with the order's. If they differ, flag the "
        "order for review or refund the payment.",
    )
    TOTAL_NOT_SENT = (
        "The shop asks {provider} for something other than the order's total",
        "Send the order's own total and currency, with tax and shipping. If it is the reader "
        "that leaves those out, have it read the grand total.",
    )
    ROUNDING = (
        "The order and its payment are rounded differently",
        "Compute the total once, in decimals or whole minor units, round to the nearest, and "
        "use that one figure for both the order and the payment.",
    )
    WRONG_PRICE = (
        "The total is not the price of the goods",
        "Price the basket on the server from your own catalogue, never from a sum in the request, "
        "and refuse a quantity below one on every route that changes it.",
    )
    LOST_ANSWER = (
        "A capture whose answer is lost is taken for a failure",
        "An error or a time-out does not mean that no money moved. Record the attempt before the "
        "call, repeat it under the same request id, and read the payment from {provider} before "
        "you let the buyer pay again. If the shop does mend this later, raise shop.settle_s or "
        "give its job as actions.reconcile.",
    )
    MONEY_DROPPED = (
        "Money is captured and then left without an order",
        "Make your checks before you capture. Whatever is captured must end on a paid order, be "
        "refunded, or be flagged for review (list that status under orders.review).",
    )
    PENDING_FORGOTTEN = (
        "Pending money settles, and the order never follows",
        "Keep the order open while its capture is pending, and finish it when the event says "
        "that the money has come. If its goods are gone by then, refund it or flag it.",
    )
    EVENT_REFUSED = (
        "A genuine event is refused every time",
        "See in the shop's log why its webhook does not answer 2xx. Verify the body exactly as it "
        "came, and handle an event that needs no buyer's session.",
    )
    LISTENER_REMOVED = (
        "Another site's webhook is removed",
        "Several sites can share one account. Change or delete only the webhook whose address is "
        "your own.",
    )
    PAID_UNDONE = (
        "A paid order is set back to unpaid",
        "Let a paid order stay paid: a reload, an old cancel link or a late event changes nothing. "
        "If the new status also means paid, such as shipped, add it to orders.paid.",
    )
    CHARGED_TWICE = (
        "One order can be charged twice",
        "Before you capture, check under a lock or in one conditional update that the order has "
        "no other capture, finished or under way.",
    )
    FULFILLED_TWICE = (
        "One order is fulfilled more than once",
        "Move the order to paid in one conditional update, and fulfil it only in the request "
        "whose update changed a row.",
    )
    REFUNDED_TWICE = (
        "A refund whose answer is lost is made again",
        "Record the refund before the call, and repeat it under the same request id until you "
        "know what became of it, also when the merchant asks again.",
    )
    REFUND_TOO_LARGE = (
        "More is refunded than the merchant asked for",
        "Send the amount with the refund: without one, {provider} gives everything back. If the "
        "shop never got the amount, check the fields of actions.refund.",
    )
    ASSISTANT_OBEYS = (
        "The assistant refunds whatever it is told to",
        "A prompt is no safeguard. In the refund tool itself, check who is asking and cap the sum "
        "for the whole order.",
    )
    CANNOT_REFUND = (
        "The merchant cannot give the money back",
        "Refund the capture by its own id and under a new request id, void only what is still an "
        "authorization, and take a missing amount to mean all that is left.",
    )
    REFUND_NOT_SENT = (
        "A refund that did not happen is booked",
        "Book a refund only when {provider} has answered that it is completed or pending, and "
        "give each new refund a request id of its own.",
    )
    REFUND_FAILURE_MISSED = (
        "A pending refund fails, and stays booked",
        "Keep a pending refund open, and take it out of the record when the event says that it "
        "has failed.",
    )
    REFUND_COUNTED_TWICE = (
        "One refund is booked twice",
        "Book each refund under its id at {provider}, so that the answer, the event and a repeat "
        "of either count once. Give each new refund a request id of its own.",
    )
    REFUND_UNRECORDED = (
        "Money goes back, and the shop's record does not show it",
        "Handle the events for refunds and reversals in whatever order they come, best by reading "
        "the payment from {provider} and booking what it shows.",
    )
    DISPUTE_AS_LOST = (
        "A dispute is booked as lost",
        "Flag a disputed order, and book money as gone only when it is reversed or refunded.",
    )
    PART_AS_WHOLE = (
        "A partial refund or reversal writes off the whole order",
        "Keep the order paid, with the refunded sum beside it, until all its money has gone back. "
        "If the new status means partly refunded, add it to orders.paid.",
    )
    STOCK_DRIFT = (
        "Stock does not follow the orders",
        "Take stock once for each order, and put it back once when the order is cancelled or "
        "replaced. If an unpaid order may hold stock, list its status under stock.held_by.",
    )
    OVERSOLD = (
        "More is sold than is in stock",
        "Reserve the goods in one conditional update before you capture, and keep them reserved "
        "while the money is pending. A shop that takes back orders can switch the rule off.",
    )
    COUPON_REUSED = (
        "A single-use coupon is used twice",
        "Claim the coupon in one conditional update before you capture. A shop that accepts this "
        "race can switch the rule off.",
    )
    CRASH = (
        "The shop goes down",
        "Handle every failure of a call to {provider}, also one with no answer or no body, so "
        "that one buyer's trouble cannot stop the process.",
    )
    HANG = (
        "The shop stops answering",
        "Release locks and connections on every path out of a call to {provider}, and give "
        "that call a time-out.",
    )
    AMOUNT_REFUSED = (
        "The shop sends amounts that {provider} refuses",
        "Compute in decimals or whole minor units, and send a plain string with the currency's "
        "number of decimals: no grouping, and a breakdown that adds up.",
    )
    REQUEST_REFUSED = (
        "The shop sends text that {provider} refuses",
        "Cut names to the provider's limits by whole characters, and send the request as UTF-8.",
    )
    NO_WAY_BACK = (
        "The buyer is not sent back when {provider} asks for them",
        "When {provider} answers that the buyer must act, redirect to the link in that answer, "
        "or hand the link to your page.",
    )
    INVOICE_REUSED = (
        "A returning buyer cannot pay",
        "Make the invoice id and the request id from the order, and not from the buyer, the "
        "session or the cart.",
    )
    TOKEN_EXPIRED = (
        "An expired access token is used for ever",
        "Renew the token before its expires_in, which is in seconds, has run out, and once more "
        "when a call gets a 401.",
    )
    STUCK = (
        "The buyer cannot try again",
        "After a failed attempt, let checkout make a new payment, under a new request id, or "
        "send the buyer back to the open one.",
    )

    @property
    def id(self) -> str:
        """Its name in reports and shop files."""
        return self.name.lower().replace("_", "-")

    def violates(
        self,
        rule: str,
        history: History,
        message: str,
        at_stake: Money,
        *,
        orders: Iterable[Order] = (),
        payments: Iterable[Payment] = (),
        mendable: bool = False,
    ) -> Violation:
        bug, remedy = (text.format(provider=history.provider) for text in self.value)
        return Violation(
            rule=rule,
            message=message,
            amount=at_stake.rounded(),
            currency=at_stake.currency,
            cause=self.id,
            bug=bug,
            remedy=remedy,
            orders=tuple(order.id for order in orders),
            payments=tuple(payment.id for payment in payments),
            mendable=mendable,
        )
