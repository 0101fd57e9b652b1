"""The buyer's pages, and PayPal's webhook."""

import os
import re

from starlette.responses import RedirectResponse, Response

from tillproof.guard import Commitment, InvalidError, State, StateError, UnresolvedError

from . import assistant, cart, goods
from .till import guard
from .web import Visit, page, route

BASE_URL = os.environ.get("BASE_URL", "http://localhost:8000")


def home(visit: Visit) -> Response:
    return page(visit.request, "home", goods=goods, cart=cart.load(_cart_id(visit)))


def add(visit: Visit) -> Response:
    with cart.editing(_cart_id(visit)) as theirs:
        theirs.set(visit["sku"], theirs.lines.get(visit["sku"], 0) + visit.number("quantity"))
    return _back_home(theirs)


def change(visit: Visit) -> Response:
    with cart.editing(_cart_id(visit)) as theirs:
        theirs.set(visit["sku"], visit.number("quantity"))
    return _back_home(theirs)


def coupon(visit: Visit) -> Response:
    with cart.editing(_cart_id(visit)) as theirs:
        theirs.coupon = visit["code"] if visit["code"] in goods.COUPONS else ""
    if not theirs.coupon:
        raise InvalidError("That coupon is unknown, or has been used.")
    return _back_home(theirs)


def checkout(visit: Visit) -> Response:
    if not re.fullmatch(r"[^\s@,;<>]+@[^\s@,;<>]+", visit["email"]):
        raise InvalidError("Give your email address.")
    try:
        purchase = cart.load(_cart_id(visit)).quote(visit["email"])
    except UnresolvedError as error:
        assert error.commitment is not None
        earlier = guard.reconcile(error.commitment.id)
        if earlier.reference != _cart_id(visit):  # Anybody can type an address, so show nothing.
            message = "We have been checking an earlier payment from this address."
            raise StateError(f"{message} Look for its receipt before you try again.") from None
        return _to_order(earlier)
    return page(visit.request, "order", purchase=purchase)


def approve(visit: Visit) -> Response:
    buyer = guard.get(visit["purchase"]).buyer
    purchase = guard.approve(visit["purchase"], visit["fingerprint"], by=buyer)
    purchase = guard.checkout(purchase.id, f"{BASE_URL}/return", f"{BASE_URL}/")
    return _onward(purchase)


def come_back(visit: Visit) -> Response:
    return _onward(guard.pay(visit["token"]))


def order(visit: Visit) -> Response:
    purchase = guard.get(visit["order"])
    if purchase.state in (State.CAPTURING, State.UNKNOWN):
        purchase = guard.reconcile(purchase.id)
    return page(visit.request, "order", purchase=purchase)


def support(visit: Visit) -> Response:
    answer = assistant.answer(guard.get(visit["order"]), visit["message"], "customer assistant")
    return page(visit.request, "message", message=answer)


def webhook(visit: Visit) -> Response:
    guard.receive(visit.request.headers, visit.body)
    return Response()


def _cart_id(visit: Visit) -> str:
    return visit.request.cookies.get("cart", "")


def _back_home(theirs: cart.Cart) -> Response:
    response = RedirectResponse("/", 303)
    response.set_cookie("cart", theirs.id, httponly=True, samesite="lax")
    return response


def _onward(purchase: Commitment) -> Response:
    if purchase.approval_url and purchase.state in (State.AWAITING_BUYER, State.DECLINED):
        return RedirectResponse(purchase.approval_url, 303)
    return _to_order(purchase)


def _to_order(purchase: Commitment) -> Response:
    return RedirectResponse(f"/orders/{purchase.id}", 303)


ROUTES = [
    route("GET", "/", home),
    route("GET", "/health", lambda _visit: Response()),
    route("POST", "/cart/add", add),
    route("POST", "/cart/set", change),
    route("POST", "/cart/coupon", coupon),
    route("POST", "/checkout", checkout),
    route("POST", "/approve", approve),
    route("GET", "/return", come_back),
    route("GET", "/orders/{order}", order),
    route("POST", "/support", support),
    route("POST", "/hooks/paypal", webhook),
]
