"""The guard, and the hooks that keep stock, shipments and mail in step with it."""

import os
import smtplib
from email.message import EmailMessage

from sqlalchemy import Connection

from tillproof.guard import Commitment, Guard, PayPal, RefundLimit, SoldOutError, State

from . import goods, tables
from .tables import carts, shipments, spent_coupons, stock


class Shelves:
    """A coupon that works once is stock too."""

    def reserve(self, connection: Connection, purchase: Commitment) -> None:
        for item in purchase.items:
            enough = (stock.c.sku == item.sku) & (stock.c.quantity >= item.quantity)
            taken = stock.update().where(enough).values(quantity=stock.c.quantity - item.quantity)
            if not connection.execute(taken).rowcount:
                raise SoldOutError(f"{item.name} is sold out.")
        if (code := purchase.details["coupon"]) in goods.SINGLE_USE:
            if is_spent(connection, code):
                raise SoldOutError(f"The coupon {code} has been used.")
            connection.execute(spent_coupons.insert().values(code=code))

    def release(self, connection: Connection, purchase: Commitment) -> None:
        for item in purchase.items:
            shelf = stock.update().where(stock.c.sku == item.sku)
            connection.execute(shelf.values(quantity=stock.c.quantity + item.quantity))
        code = purchase.details["coupon"]
        connection.execute(spent_coupons.delete().where(spent_coupons.c.code == code))


def is_spent(connection: Connection, code: str) -> bool:
    query = spent_coupons.select().where(spent_coupons.c.code == code)
    return connection.execute(query).first() is not None


def keep_in_step(connection: Connection, before: Commitment | None, after: Commitment) -> None:
    if before and after.paid_at and not before.paid_at:
        connection.execute(shipments.insert().values(purchase=after.id))
    if after.state in (State.PAID, State.AUTHORIZED, State.REFUNDED):
        connection.execute(carts.delete().where(carts.c.id == after.reference))


def send_receipt(purchase: Commitment) -> None:
    if port := os.environ.get("SMTP_PORT"):
        mail = EmailMessage()
        mail["From"], mail["To"] = "orders@shop.example", purchase.buyer
        mail["Subject"] = f"Your order {purchase.id}"
        mail.set_content(f"Thank you. We have your {purchase.total}.")
        with smtplib.SMTP("127.0.0.1", int(port), "shop.example", timeout=5) as server:
            server.send_message(mail)


guard = Guard(
    os.environ.get("DATABASE", "shop.db"),
    PayPal.from_environment(),
    currency=goods.CURRENCY,
    # A customer's assistant has no role here, so it can refund nothing.
    refund_limits={
        "owner": RefundLimit(),
        "staff assistant": RefundLimit(per_purchase=1500 * goods.SMALLEST),
    },
    stock=Shelves(),
    on_change=keep_in_step,
    on_paid=send_receipt,
)
with guard.transaction() as first_connection:
    tables.create(first_connection)
