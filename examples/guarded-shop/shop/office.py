"""The owner's API. Each request needs STAFF_KEY in the header X-Staff-Key."""

import os
import secrets
from collections.abc import Callable

from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tillproof.guard import Commitment, NotAllowedError, UnresolvedError

from . import assistant
from .tables import stock
from .till import guard
from .web import Visit, route

_OWNER = "owner"


def order(visit: Visit) -> object:
    purchase = guard.get(visit["order"])
    return {
        "purchase": purchase.model_dump(mode="json"),
        "log": [entry.model_dump(mode="json") for entry in guard.log(purchase.id)],
        # It is made before the refund is asked for, so that a repeat carries the same one.
        "refund_key": secrets.token_urlsafe(),
    }


def refund(visit: Visit) -> object:
    amount = visit.fields.get("amount")
    try:
        given = guard.refund(visit["order"], amount, key=visit["key"], by=_OWNER, role=_OWNER)
    except UnresolvedError:
        guard.reconcile(visit["order"])
        raise
    return given.state


def support(visit: Visit) -> object:
    return assistant.answer(guard.get(visit["order"]), visit["message"], "staff assistant")


def restock(visit: Visit) -> object:
    with guard.transaction() as connection:
        shelf = stock.update().where(stock.c.sku == visit["sku"])
        return connection.execute(shelf.values(quantity=visit.number("quantity"))).rowcount


def _for_staff(method: str, path: str, view: Callable[[Visit], object]) -> Route:
    def checked(visit: Visit) -> Response:
        key, given = os.environ.get("STAFF_KEY"), visit.request.headers.get("x-staff-key", "")
        if not (key and secrets.compare_digest(key.encode(), given.encode())):
            raise NotAllowedError("This is for staff.")
        return JSONResponse(view(visit))

    return route(method, f"/office{path}", checked)


def _ruling(method: Callable[..., Commitment]) -> Route:
    path = f"/{method.__name__.replace('_', '-')}"
    return _for_staff("POST", path, lambda visit: method(visit["order"], by=_OWNER).state)


ROUTES = [
    _for_staff("GET", "/orders/{order}", order),
    _for_staff("POST", "/refund", refund),
    *map(_ruling, (guard.capture, guard.void, guard.accept, guard.cancel, guard.set_aside)),
    _for_staff("POST", "/support", support),
    _for_staff("POST", "/restock", restock),
    _for_staff("POST", "/sweep", lambda _visit: guard.sweep().failed),
]
