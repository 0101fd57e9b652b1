"""A checkout that works when you try it by hand. Every shortcut in it is a common one."""

from .database import Database
from .goods import TAX_PERCENT, Cart, net_cents
from .paypal import NoAnswerError, PayPal, RefusedError, buyer_link


class CarelessCheckout:
    def __init__(self, database: Database, paypal: PayPal) -> None:
        self._database = database
        self._paypal = paypal

    def accepts(self, quantity: int) -> bool:
        return True  # The form only offers positive numbers.

    def begin(self, session: str, email: str, cart: Cart) -> str | None:
        # Reuses an unfinished order, and leaves its total as it was.
        order = self._database.order_where("session = ? and status != 'paid'", session)
        order = order or self._database.new_order(session, email, cart)
        # A float, cut short, and formatted for people.
        total = net_cents(cart) / 100 * (1 + TAX_PERCENT / 100)
        try:
            payment = self._paypal.create(f"{int(total * 100) / 100:,.2f}")
        except (RefusedError, NoAnswerError):
            return None
        self._database.run(
            "update orders set paypal_id = ? where id = ?", payment["id"], order["id"]
        )
        return buyer_link(payment)

    def finish(self, session: str, token: str) -> str | None:
        # The order comes from the session and the payment from the address. Nothing ties them.
        order = self._database.order_where("session = ?", session)
        try:
            self._paypal.capture(token)  # No exception, so it must have worked.
            paid = True
        except RefusedError as refusal:
            # Added to stop a reload from failing a paid order.
            failed_before = order is None or order["status"] == "failed"
            paid = refusal.issue == "ORDER_ALREADY_CAPTURED" and not failed_before
        except NoAnswerError:
            paid = False  # No answer, so it must have failed.
        if order is None:
            return None
        self._database.run(
            "update orders set status = ?, shipments = shipments + ? where id = ?",
            *("paid" if paid else "failed", int(paid), order["id"]),
        )
        if paid:
            self._database.save_cart(session, {})
        return f"/order?id={order['id']}"
