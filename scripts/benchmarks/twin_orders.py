"""`tillproof twin` over HTTP, with 10,000 orders and with 100,000.

The orders end in every way that leaves the twin something to remember: captured, refunded, held,
approved and abandoned, or never approved. Each call has a request id, and the clock makes jumps.
"""

import base64
import http.client
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from typing import Any

from benchmarks.lone_twin import lone_twin
from benchmarks.measuring import TENFOLD, BenchmarkError, Cost, Figure, Meter, growth

USUAL = 10_000
_PRICE, _REFUND = Decimal("19.99"), Decimal("5.00")
# Each is the name of the status in which its order must end, but for the refund.
_FATES = (*["settled"] * 5, "refunded", "authorized", "approved", "created", "created")
_JUMPS, _JUMP_S = 10, 3600
_LOGIN = f"Basic {base64.b64encode(b'benchmark:secret').decode()}"


class _Shop:
    def __init__(self, connection: http.client.HTTPConnection) -> None:
        self._connection = connection
        self._calls = 0

    def call(self, path: str, body: object = None, method: str = "POST") -> Any:
        self._calls += 1
        headers = {"Authorization": _LOGIN, "Content-Type": "application/json"}
        headers["PayPal-Request-Id"] = f"request-{self._calls}"
        sent = json.dumps(body or {}).encode() if method == "POST" else None
        self._connection.request(method, path, sent, headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise BenchmarkError(f"The twin answered {path} with {response.status}: {answer!r}")
        return json.loads(answer)

    def sell(self, number: int) -> None:
        fate = _FATES[number % len(_FATES)]
        intent = "AUTHORIZE" if fate == "authorized" else "CAPTURE"
        unit = {"amount": _euros(_PRICE), "invoice_id": f"invoice-{number}"}
        order = self.call("/v2/checkout/orders", {"intent": intent, "purchase_units": [unit]})["id"]
        if fate == "created":
            return
        self.call(f"/_twin/approve/{order}", {"email": f"buyer-{number}@example.com"})
        if fate == "approved":
            return
        done = self.call(f"/v2/checkout/orders/{order}/{intent.lower()}")
        if fate == "refunded":
            capture = done["purchase_units"][0]["payments"]["captures"][0]["id"]
            self.call(f"/v2/payments/captures/{capture}/refund", {"amount": _euros(_REFUND)})


def _euros(amount: Decimal) -> dict[str, str]:
    return {"currency_code": "EUR", "value": str(amount)}


def _check(payments: list[dict[str, Any]], orders: int) -> None:
    fates = Counter(_FATES[number % len(_FATES)] for number in range(orders))
    refunds = fates.pop("refunded")
    fates["settled"] += refunds
    expected = (fates, _PRICE * orders, _REFUND * refunds)
    found = (
        Counter(payment["status"] for payment in payments),
        sum(Decimal(payment["amount"]["amount"]) for payment in payments),
        sum(Decimal(payment["refunded"]) for payment in payments),
    )
    if found != expected:
        raise BenchmarkError(f"The ledger has {found}, and should have {expected}.")


def cost_of_orders(orders: int, *flags: str) -> Cost:
    """The twin's own, from its first order to one reading of the whole ledger."""
    with (
        lone_twin(*flags) as twin,
        closing(http.client.HTTPConnection("127.0.0.1", twin.port, timeout=300)) as connection,
    ):
        shop, meter = _Shop(connection), Meter(twin.pid)
        for number in range(orders):
            shop.sell(number)
            if number % (orders // _JUMPS) == 0:
                shop.call("/_twin/clock", {"advance_s": _JUMP_S})
        ledger = shop.call("/_twin/ledger", method="GET")
        cost = meter.stop()
    _check(ledger["payments"], orders)
    return cost


def measure() -> Iterator[Figure]:
    yield growth("twin orders", USUAL, cost_of_orders(USUAL), cost_of_orders(USUAL * TENFOLD))
