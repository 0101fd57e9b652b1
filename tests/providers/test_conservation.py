"""Random calls, judged only by what the API answers: money is never made or lost."""

import json
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal
from random import Random

import pytest

from tillproof.core.faults import Outcome

ORDERS, PAYMENTS = "/v2/checkout/orders", "/v1/payments/payment"
PRICE = Decimal(20)
OUTCOMES = [None] * 6 + [Outcome.PENDING] * 2 + [Outcome.DECLINED, Outcome.REFUSED]
SUMS = ["0.01", "3.00", "7.50", "12.00", "20.00", "23.00"]


class Crowd:
    """Calls at random, on both APIs, about a few payments that every thread shares."""

    def __init__(self, paypal):
        self.paypal, self.twin = paypal, paypal.twin
        self.made = []
        for intent in ("CAPTURE", "AUTHORIZE") * 2:
            paypal.post(ORDERS, paypal.order_body() | {"intent": intent})
        for intent in ("sale", "authorize"):
            paypal.post(PAYMENTS, paypal.payment_body() | {"intent": intent})

    def wander(self, seed, steps):
        random = Random(seed)
        moves = [self.approve, self.complete, self.control, *[self.use_charge] * 4]
        for _ in range(steps):
            random.choice(moves)(random, random.choice(self.twin.payments()))

    def post(self, random, path, body):
        key = random.choice([None, None, "a", "b"])
        request = self.paypal.request("POST", path, body, paypal_request_id=key)
        response = self.twin.answer(request, random.choice(OUTCOMES)).response
        assert response.status < 500
        if response.status == 201 and "/payments/" in path and "reauthorize" not in path:
            self.made.append(json.loads(response.body)["id"])

    def approve(self, _random, payment):
        self.twin.approve(payment.id, "ann@example.com")

    def complete(self, random, payment):
        if payment.api == "Payments v1":
            payer = self.twin.way_back(payment.id).values["payer_id"]
            self.post(random, f"{PAYMENTS}/{payment.id}/execute", {"payer_id": payer})
        else:
            verb = random.choice(["capture", "authorize"])
            body = random.choice([{}, {}, self.paypal.card()])
            self.post(random, f"{ORDERS}/{payment.id}/{verb}", body)

    def use_charge(self, random, payment):
        charge, value = random.choice(payment.charges or ["NONE"]), random.choice(SUMS)
        verb = random.choice(["capture"] * 6 + ["refund"] * 6 + ["reauthorize", "void"])
        final = random.random() < 0.1
        if random.random() < 0.5:
            noun = "captures" if verb == "refund" else "authorizations"
            body = {} if random.random() < 0.2 else self.paypal.amount(value)
            self.post(
                random, f"/v2/payments/{noun}/{charge}/{verb}", body | {"final_capture": final}
            )
        else:
            noun = "capture" if verb == "refund" else "authorization"
            body = {"amount": {"total": value, "currency": "USD"}, "is_final_capture": final}
            self.post(random, f"/v1/payments/{noun}/{charge}/{verb}", body)

    def control(self, random, payment):
        twin, name = self.twin, payment.id
        amount, yes = random.choice([None, *map(Decimal, SUMS)]), random.random() < 0.6
        controls = [
            *[lambda: twin.resolve(name, succeeds=yes)] * 2,
            lambda: twin.refund_at_provider(name, amount),
            lambda: twin.reverse(name, amount),
            lambda: twin.open_dispute(name),
            lambda: twin.resolve_dispute(name, buyer_wins=yes),
            lambda: self.paypal.wait(days=4 if all(p.charges for p in twin.payments()) else 0),
        ]
        with suppress(ValueError):
            random.choice(controls)()


def shown_money(paypal, payment):
    """The ids of a payment's captures and refunds, and whether it authorizes."""
    if payment.api == "Orders v2":
        order = paypal.order(payment.id)
        shown = order["purchase_units"][0].get("payments", {})
        captures, refunds = shown.get("captures", []), shown.get("refunds", [])
    else:
        order = paypal.get(f"{PAYMENTS}/{payment.id}")
        related = order["transactions"][0]["related_resources"]
        captures = [each[noun] for each in related for noun in ("sale", "capture") if noun in each]
        refunds = [each["refund"] for each in related if "refund" in each]
    return (
        [paypal.get(f"/v2/payments/captures/{capture['id']}").json for capture in captures],
        [paypal.get(f"/v2/payments/refunds/{refund['id']}").json for refund in refunds],
        order["intent"].lower() == "authorize",
    )


def total(things, *, unless):
    return sum(Decimal(each["amount"]["value"]) for each in things if each["status"] not in unless)


def audit(crowd):
    """Returns how much there was to audit."""
    seen, counts = set(), Counter()
    for payment in crowd.twin.payments():
        captures, refunds, authorizes = shown_money(crowd.paypal, payment)
        if authorizes:
            assert total(captures, unless={"DECLINED"}) <= PRICE * Decimal("1.15")
        else:
            assert [Decimal(capture["amount"]["value"]) for capture in captures] in ([], [PRICE])
        for capture in captures:
            own = [r for r in refunds if r["links"][1]["href"].endswith(capture["id"])]
            assert total(own, unless={"FAILED"}) <= total([capture], unless={"PENDING", "DECLINED"})
        arrived = total(captures, unless={"PENDING", "DECLINED"})
        returned = total(refunds, unless={"PENDING", "FAILED"})
        assert (payment.status == "settled", payment.refunded) == (arrived > 0, returned)
        assert payment.kept.amount == arrived - returned >= 0
        seen |= {each["id"] for each in (*captures, *refunds)}
        counts.update(refunds=len(refunds), split=len(captures) > 1, settled=arrived > 0)
    assert len(set(crowd.made)) == len(crowd.made)
    assert set(crowd.made) <= seen
    return counts


def test_random_sequences_conserve_money(new_paypal):
    counts = Counter()
    for seed in range(40):
        crowd = Crowd(new_paypal(seed))
        for stage in range(3):
            crowd.wander(f"{seed}.{stage}", 100)
            last = audit(crowd)
        counts += last
    assert min(counts["refunds"], counts["settled"], counts["split"]) >= 20


@pytest.fixture
def threads():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(8) as pool:
        yield pool
    sys.setswitchinterval(usual)


@pytest.mark.parametrize("seed", range(8))
def test_concurrent_sequences_conserve_money(new_paypal, threads, seed):
    crowd = Crowd(new_paypal(seed))
    list(threads.map(lambda thread: crowd.wander(f"{seed}.{thread}", 80), range(8)))
    assert audit(crowd)["settled"]


def test_a_race_has_only_as_many_winners_as_the_money_allows(paypal, threads):
    def winners(path, body):
        request = paypal.request("POST", path, body)
        answers = threads.map(paypal.twin.answer, [request] * 16)
        return sum(answer.response.status == 201 for answer in answers)

    eight = paypal.amount("8.00")
    for _ in range(30):
        assert winners(f"{ORDERS}/{paypal.approved_order()}/capture", {}) == 1
        assert winners(f"/v2/payments/captures/{paypal.charge()}/refund", eight) == 2
        assert winners(f"/v2/payments/authorizations/{paypal.hold()}/capture", eight) == 2
