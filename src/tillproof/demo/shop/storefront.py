"""The shop's routes. The two checkouts differ only behind `Checkout`."""

import hashlib
import re
from typing import Protocol

from . import pages
from .database import Database
from .goods import PRODUCTS, Cart
from .web import Request, Response, redirect


class Checkout(Protocol):
    def accepts(self, quantity: int) -> bool: ...

    def begin(self, session: str, email: str, cart: Cart) -> str | None:
        """Where to send the buyer, or None when no payment could be made."""
        ...

    def finish(self, session: str, token: str) -> str | None:
        """Where to send the buyer, or None when there is no such order."""
        ...


class Storefront:
    def __init__(self, database: Database, checkout: Checkout) -> None:
        self._database = database
        self._checkout = checkout

    def answer(self, request: Request) -> Response:
        match request.method, request.path:
            case "GET", "/health":
                return Response(200, "ok")
            case "GET", "/":
                return Response(200, pages.products())
            case "GET", "/cart":
                cart = self._database.cart(request.session)
                return Response(200, pages.cart(cart, _csrf(request)))
            case "POST", "/cart/add" | "/cart/set":
                return self._edit_cart(request)
            case "POST", "/checkout":
                return self._begin(request)
            case "GET", "/return":
                place = self._checkout.finish(request.session, request.fields.get("token", ""))
                return redirect(place) if place else _sorry(404, "We cannot find that order.")
            case "GET", "/order":
                order = self._database.order_where("id = ?", request.fields.get("id"))
                return Response(200, pages.order(order)) if order else _sorry(404, "No such order.")
        return _sorry(404, "There is no such page.")

    def _edit_cart(self, request: Request) -> Response:
        sku, given = request.fields.get("sku", ""), request.fields.get("quantity", "1")
        if sku not in PRODUCTS or not re.fullmatch(r"-?[0-9]{1,6}", given):
            return _sorry(400, "We do not sell that.")
        cart = self._database.cart(request.session)
        quantity = int(given) + (cart.get(sku, 0) if request.path == "/cart/add" else 0)
        if not self._checkout.accepts(quantity):
            return _sorry(400, "We cannot sell that many.")
        self._database.save_cart(request.session, {**cart, sku: quantity})
        return redirect("/cart")

    def _begin(self, request: Request) -> Response:
        cart, email = self._database.cart(request.session), request.fields.get("email", "")
        if request.fields.get("csrf") != _csrf(request):
            return _sorry(403, "That form has expired.")
        if not cart or "@" not in email:
            return _sorry(400, "We need something in the basket, and your email address.")
        place = self._checkout.begin(request.session, email, cart)
        return redirect(place) if place else _sorry(502, "PayPal could not start the payment.")


def _csrf(request: Request) -> str:
    return hashlib.sha256(f"csrf:{request.session}".encode()).hexdigest()[:32]


def _sorry(status: int, message: str) -> Response:
    return Response(status, pages.message(message))
