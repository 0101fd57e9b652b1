"""When a buyer gets no further: whether that is the shop's fault, its right, or cannot be told."""

import re
from difflib import SequenceMatcher

from tillproof.core.history import Call, DeadEnd, Doubt, History, Lack, Outage, Snapshot, Standing
from tillproof.core.pricing import basket_of, describe_basket
from tillproof.core.results import Violation
from tillproof.engine.buyer import Buyer
from tillproof.rules.accounted import accounted
from tillproof.rules.causes import Cause
from tillproof.rules.matching import given_back
from tillproof.rules.refunds import refunds
from tillproof.rules.verdict import violations_of
from tillproof.shop.file import ShopFile
from tillproof.shop.file.status_filter import filters_by_status

_RATE_LIMITED = "The shop limits how often it is called; shop.pace_s slows the buyer down."
# Enough for "reveiw" to be "review", and not for "unpaid" to be "paid".
_LIKE_A_TYPO = 0.83
_FOR_WANT_OF_AN_ORDER = (Cause.CHARGED_TWICE, Cause.LOST_ANSWER, Cause.STOCK_DRIFT, Cause.STUCK)
_ABOUT_A_REFUND = re.compile("refund|revers|disput|chargeback|part", re.IGNORECASE)


def for_no_payment(buyer: Buyer, history: History, *, first: bool) -> DeadEnd | Lack | Doubt:
    """An honest checkout led nowhere, though no fault had struck."""
    setback = buyer.setbacks[0] if buyer.setbacks else None
    status, said = (setback.status, f" {setback.message}") if setback else (200, "")
    basket = basket_of(buyer.cart.wanted)
    # The shop has sold one of each product, so only a larger basket is news.
    unusual = first and sum(count for _, count in basket) > 1
    refused = history.refused_creation or any(call.bad_amount for call in history.all(Call))
    logged_out = any(call.status == 401 for call in history.all(Call)[-1:])
    if refused or logged_out or (unusual and (status or 0) >= 500):
        return _dead_end(buyer)
    if unusual and status not in (None, 429):
        # A limit on quantities or totals is the shop's own business.
        return Lack(reason=f"The shop does not sell {describe_basket(basket)} in one order.{said}")
    reason = (
        f"The checkout led to no payment, so the scenario could not go on.{said} "
        f"{_RATE_LIMITED if status == 429 else 'Has the shop run out of stock?'}"
    )
    return Doubt(reason=reason, voids_findings=False)


def for_giving_up(buyer: Buyer, history: History, file: ShopFile) -> DeadEnd | Lack | Doubt:
    actions = file.spec.actions
    if any(exchange.status == 429 for exchange in history.exchanges):
        return Doubt(reason=_RATE_LIMITED, voids_findings=False)
    if buyer.pressed_in_vain:
        reason = "The buyer's last click at the checkout led to no request, so it may have missed."
        return Doubt(reason=reason, voids_findings=False)
    if history.all(Outage) and actions.sign_up is not None and actions.login is None:
        reason = "The buyer may have been logged out by the restart, and cannot log in."
        return Lack(reason=reason, enable="[actions] login = [{ post = ... }]")
    return _dead_end(buyer)


def doubtful_status(history: History, file: ShopFile) -> Doubt | None:
    """Money on an order whose status the shop file may have misspelt, or left out."""
    unpaid = [order.status for order in history.end.orders if order.standing is Standing.UNPAID]
    for status in unpaid if unpaid and (accounted(history) or refunds(history)) else ():
        if _ABOUT_A_REFUND.search(status) and given_back(history):
            hint = "List it under orders.paid, orders.refunded or orders.review."
            return Doubt(reason=f"{file.source.place(('orders',))}: An order is {status!r}. {hint}")
        for listed, standing in file.spec.orders.standings():
            if SequenceMatcher(None, status.lower(), listed.lower()).ratio() >= _LIKE_A_TYPO:
                place = file.source.place(("orders", standing.value))
                return Doubt(reason=f"{place}: No order is {listed!r}. Did you mean {status}?")
    return None


def doubtful_reader(history: History, file: ShopFile) -> Doubt | None:
    """An order that the reader hides looks lost, and its buyer, who sees none, pays again."""
    orders = file.spec.orders
    shown = {order.standing for seen in history.all(Snapshot) for order in seen.orders}
    if Standing.UNPAID in shown or not filters_by_status(orders):
        return None
    found = violations_of(history)
    if not found or not all(map(_may_be_a_hidden_order, found)):
        return None
    said = "This asks only for some statuses, so it may hide an order that explains the money."
    place = file.source.place(("orders", orders.reader))
    return Doubt(reason=f"{place}: {said} List the buyer's orders of every status.")


def _may_be_a_hidden_order(violation: Violation) -> bool:
    if violation.rule == "accounted":
        return violation.cause != Cause.LISTENER_REMOVED.id
    return violation.cause in {cause.id for cause in _FOR_WANT_OF_AN_ORDER}


def _dead_end(buyer: Buyer) -> DeadEnd:
    return DeadEnd(actor=buyer.name, why="retries-failed", basket=basket_of(buyer.cart.wanted))
