"""A guard on a real twin and a real database, with a clock that tests can move."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

from tillproof.guard import Guard, Item, PayPal, RefundLimit

KETTLE = Item("kettle", "Cast-iron kettle", "310.00")
WHISK = Item("whisk", "Bamboo whisk", "20.00", 2)
BACK = "https://shop.example/return"
LIMITS = {
    "owner": RefundLimit(),
    "assistant": RefundLimit(per_refund="10.00", per_purchase="15.00", per_day="20.00"),
}


class Inbox(ThreadingHTTPServer):
    def __init__(self):
        events = self.events = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                events.append((dict(self.headers), body))
                self.send_response(204)
                self.end_headers()

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class Till:
    def __init__(self, twin, inbox, database):
        self.twin, self._inbox, self.database = twin, inbox, database
        self._ahead = timedelta()
        self._opened = []
        self.guard = self.reopen()

    def reopen(self, merchant_id=None, **options):
        twin = self.twin
        ids = {"merchant_id": merchant_id or twin.merchant_id, "webhook_id": twin.webhook_id}
        paypal = PayPal(twin.client_id, twin.secret, url=twin.url, **ids)
        options = {"currency": "EUR", "refund_limits": LIMITS, **options}
        self.guard = Guard(
            self.database, paypal, now=lambda: datetime.now(UTC) + self._ahead, **options
        )
        self._opened += [paypal, self.guard]
        return self.guard

    def close(self):
        for each in self._opened:
            each.close()

    def wait(self, **time):
        self._ahead += timedelta(**time)
        self.twin.advance(int(timedelta(**time).total_seconds()))

    def approved(self, buyer="ann", items=(KETTLE,), **terms):
        quote = self.guard.quote(buyer, items, **terms)
        return self.guard.approve(quote.id, quote.fingerprint, by=buyer)

    def returning(self, *arguments, **terms):
        """The buyer has agreed at PayPal, and is on the way back."""
        opened = self.guard.checkout(self.approved(*arguments, **terms).id, BACK)
        self.twin.approve(opened.payment_id)
        return opened

    def paid(self, *arguments, **terms):
        return self.guard.pay(self.returning(*arguments, **terms).id)

    def unknown(self, when="after", **terms):
        purchase = self.returning(**terms)
        self.fault("capture", "reset", when=when)
        return self.guard.pay(purchase.id)

    def fault(self, operation, effect, **more):
        self.twin.set_faults({"operation": operation, "effect": effect, **more})

    def outcome(self, outcome, operation="capture"):
        self.fault(operation, "outcome", outcome=outcome)

    def patch(self, purchase, path, value):
        changes = [{"op": "replace", "path": path, "value": value}]
        self.behind_its_back("PATCH", purchase, "", changes)

    def behind_its_back(self, method, purchase, suffix, body):
        url = f"{self.twin.url}/v2/checkout/orders/{purchase.payment_id}{suffix}"
        with httpx2.Client(auth=("any", "pair"), verify=False, trust_env=False) as paypal:
            paypal.request(method, url, json=body).raise_for_status()

    def events(self, kind=""):
        self.twin.webhooks.flush()
        return [e for e in self._inbox.events if kind in json.loads(e[1])["event_type"]]

    def calls(self, operation):
        return [call for call in self.twin.calls if call.operation == operation]

    def states(self, purchase):
        log = self.guard.log(purchase.id)
        return [entry.after for entry in log if entry.after and entry.after != entry.before]

    @property
    def taken(self):
        return sum(payment.kept.amount for payment in self.twin.ledger)
