"""A checkout that keeps its money. Each safeguard has its reason beside it."""

import contextlib
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable

from .database import Database, as_lines
from .goods import Cart, written
from .paypal import Json, NoAnswerError, PayPal, RefusedError, buyer_link

_MOST_OF_ONE_PRODUCT = 99
_TRIES = 2
_SEND_BACK = ("INSTRUMENT_DECLINED", "PAYER_ACTION_REQUIRED", "ORDER_NOT_APPROVED")
_BY_CAPTURE_STATUS = {"COMPLETED": "paid", "PENDING": "pending", "DECLINED": "failed"}


class CarefulCheckout:
    def __init__(self, database: Database, paypal: PayPal) -> None:
        self._database = database
        self._paypal = paypal
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        # A crash in the middle of a capture leaves this status behind.
        for order in database.run("select * from orders where status = 'capturing'"):
            self._capture(order)

    def accepts(self, quantity: int) -> bool:
        return 0 <= quantity <= _MOST_OF_ONE_PRODUCT

    def begin(self, session: str, email: str, cart: Cart) -> str | None:
        # An order's lines and total never change: another basket is another order.
        same_basket = "session = ? and email = ? and lines = ? and status in ('new', 'capturing')"
        order = self._database.order_where(same_basket, session, email, as_lines(cart))
        order = order or self._database.new_order(session, email, cart)
        if order["status"] == "capturing":
            return self.finish(session, order["paypal_id"])
        if order["approval_url"]:
            return str(order["approval_url"])
        amount, key = written(order["total_cents"]), f"create-{order['id']}"
        try:
            payment = _insist(lambda: self._paypal.create(amount, order["id"], key))
        except (RefusedError, NoAnswerError):
            return None
        self._database.run(
            "update orders set paypal_id = ?, approval_url = ? where id = ?",
            *(payment["id"], buyer_link(payment), order["id"]),
        )
        return buyer_link(payment)

    def finish(self, session: str, token: str) -> str | None:
        # The payment names its order, so no cookie is needed and no foreign id is captured.
        if self._database.order_where("paypal_id = ?", token) is None:
            return None
        with self._locks[token]:
            order = self._database.run("select * from orders where paypal_id = ?", token)[0]
            way_back = self._capture(order) if order["status"] in ("new", "capturing") else None
        return way_back or f"/order?id={order['id']}"

    def _capture(self, order: sqlite3.Row) -> str | None:
        """Returns PayPal's address when the buyer must go back there."""
        self._set(order, "capturing")  # Durable before the call, so a crash can be mended.
        try:
            key = f"capture-{order['id']}"
            self._book(order, _insist(lambda: self._paypal.capture(order["paypal_id"], key)))
        except RefusedError as refusal:
            if refusal.issue in _SEND_BACK:
                self._set(order, "new")
                return buyer_link(refusal.body) or str(order["approval_url"])
            self._ask_what_happened(order, otherwise="failed")
        except NoAnswerError:
            self._ask_what_happened(order, otherwise="capturing")
        return None

    def _ask_what_happened(self, order: sqlite3.Row, otherwise: str) -> None:
        with contextlib.suppress(RefusedError, NoAnswerError):
            payment = _insist(lambda: self._paypal.get(order["paypal_id"]))
            if payment["status"] == "COMPLETED":
                self._book(order, payment)
            else:
                self._set(order, otherwise)

    def _book(self, order: sqlite3.Row, payment: Json) -> None:
        # A completed order says nothing of the money: the capture inside it does.
        capture = payment["purchase_units"][0]["payments"]["captures"][0]
        status = _BY_CAPTURE_STATUS.get(capture["status"], "review")
        asked = {"currency_code": order["currency"], "value": written(order["total_cents"])}
        if status != "failed" and capture["amount"] != asked:
            status = "review"
        self._set(order, status)
        if status != "failed" and as_lines(self._database.cart(order["session"])) == order["lines"]:
            self._database.save_cart(order["session"], {})

    def _set(self, order: sqlite3.Row, status: str) -> None:
        self._database.run(
            "update orders set status = ?, shipments = shipments + ?"
            " where id = ? and status != 'paid'",
            *(status, int(status == "paid"), order["id"]),
        )


def _insist(call: Callable[[], Json]) -> Json:
    """Repeating is safe, because the call carries the same request id each time."""
    for _ in range(_TRIES - 1):
        with contextlib.suppress(NoAnswerError):
            return call()
    return call()
