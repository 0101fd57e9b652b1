"""A JSON shop on Orders v2 that serves one request at a time. BUG switches on one mistake."""

import base64
import json
import os
import re
import sqlite3
import ssl
import threading
import uuid
from decimal import Decimal
from http.client import HTTPException
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import Request, urlopen

BUG = os.environ.get("BUG", "")
PAYPAL = "https://api-m.sandbox.paypal.com"
CURRENCY = "EUR"
PRICES = {"radio": Decimal("310.00"), "atlas": Decimal("49.95"), "torch": Decimal("19.99")}

tls = ssl.create_default_context()
lock = threading.Lock()
db = sqlite3.connect(os.environ["DATABASE"], check_same_thread=False, isolation_level=None)
db.row_factory = sqlite3.Row
db.executescript("""
    create table if not exists cart (session text, sku text, quantity integer);
    create table if not exists orders (
        id text primary key, email text, state text, total text, currency text,
        paypal_id text unique, shipments integer default 0
    );
""")


def send(path, headers, data=None):
    """Status 0 stands for an answer that was lost or cannot be read."""
    try:
        try:
            answer = urlopen(Request(PAYPAL + path, data, headers), timeout=20, context=tls)
        except HTTPError as refusal:
            answer = refusal
        with answer:
            return answer.status, json.load(answer)
    except (OSError, HTTPException, ValueError):
        return 0, {}


def paypal(path, body=None):
    account = f"{os.environ['PAYPAL_CLIENT_ID']}:{os.environ['PAYPAL_SECRET']}"
    basic = {"Authorization": "Basic " + base64.b64encode(account.encode()).decode()}
    _, grant = send("/v1/oauth2/token", basic, b"grant_type=client_credentials")
    headers = {
        "Authorization": f"Bearer {grant.get('access_token')}",
        "Content-Type": "application/json",
    }
    return send(path, headers, None if body is None else json.dumps(body).encode())


def add(session, body):
    sku, quantity = body.get("sku"), str(body.get("quantity"))
    allowed = r"-?[1-9]\d{0,2}" if BUG == "negative-quantity" else r"[1-9]\d{0,2}"
    if sku not in PRICES or not re.fullmatch(allowed, quantity):
        return 400, {"error": "unknown product or bad quantity"}
    db.execute("insert into cart values (?, ?, ?)", (session, sku, int(quantity)))
    return 200, {}


def checkout(session, body):
    lines = db.execute("select * from cart where session = ?", (session,)).fetchall()
    total = sum(PRICES[line["sku"]] * line["quantity"] for line in lines)
    if total <= 0 or not body.get("email"):
        return 400, {"error": "an email address and a filled cart are needed"}
    if BUG == "float-cents":
        total = Decimal(int(float(total) * 100)) / 100
    order_id = uuid.uuid4().hex
    value = f"{total:,.2f}" if BUG == "thousands-separator" else f"{total:.2f}"
    unit = {"invoice_id": order_id, "amount": {"currency_code": CURRENCY, "value": value}}
    status, created = paypal("/v2/checkout/orders", {"intent": "CAPTURE", "purchase_units": [unit]})
    if status != 201:
        return 502, {"error": "PayPal is not answering; try again"}
    db.execute(
        "insert into orders values (?, ?, 'unpaid', ?, ?, ?, 0)",
        (order_id, body["email"], value, CURRENCY, created["id"]),
    )
    db.execute("delete from cart where session = ?", (session,))
    return 201, {"id": created["id"]}


def state_for(order, paypal_order):
    """What PayPal's copy of an order means for ours."""
    captures = paypal_order["purchase_units"][0].get("payments", {}).get("captures")
    if not captures:
        return "unpaid"
    if BUG == "trusts-order-status":
        return "paid"
    taken, amount = captures[0]["status"], captures[0]["amount"]
    if taken != "COMPLETED":
        return "pending" if taken == "PENDING" else "unpaid"
    agrees = amount == {"currency_code": order["currency"], "value": order["total"]}
    return "paid" if agrees or BUG == "ignores-amount" else "review"


def record(order, state):
    db.execute(
        "update orders set state = ?, shipments = shipments + ? where id = ?",
        (state, state == "paid", order["id"]),
    )
    return state


def look_up(order):
    status, found = paypal(f"/v2/checkout/orders/{order['paypal_id']}")
    return record(order, state_for(order, found) if status == 200 else "capturing")


def capture(paypal_id):
    order = db.execute("select * from orders where paypal_id = ?", (paypal_id,)).fetchone()
    if order is None:
        return 404, {"error": "no such order"}
    if order["state"] in ("paid", "review") and BUG != "ships-again":
        return 200, {"state": order["state"]}
    # Written first, so that the next start knows which captures a crash interrupted.
    record(order, "capturing")
    status, answer = paypal(f"/v2/checkout/orders/{paypal_id}/capture", {})
    if status in (200, 201):
        state = record(order, state_for(order, answer))
    elif BUG == "error-means-unpaid":
        state = record(order, "unpaid")
    elif BUG == "error-means-paid":
        state = record(order, "paid")
    else:
        state = look_up(order)
    if state != "unpaid":
        return 200, {"state": state}
    links = [link for link in answer.get("links", []) if link["rel"] == "payer-action"]
    if links and BUG != "drops-payer-action":
        return 402, {"state": state, "continue_at": links[0]["href"]}
    return 402, {"state": state}


class Kiosk(BaseHTTPRequestHandler):
    def do_GET(self):
        with lock:
            self.answer(200 if self.path == "/health" else 404, {})

    def do_POST(self):
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("session")
        session = cookie.value if cookie else uuid.uuid4().hex
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        with lock:
            if self.path == "/api/cart":
                result = add(session, body)
            elif self.path == "/api/orders":
                result = checkout(session, body)
            elif match := re.fullmatch(r"/api/orders/([\w-]+)/capture", self.path):
                result = capture(match[1])
            else:
                result = 404, {}
            self.answer(*result, session)

    def answer(self, status, body, session=None):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if session:
            self.send_header("Set-Cookie", f"session={session}; Path=/; HttpOnly")
        self.end_headers()
        self.wfile.write(data)


if __name__ == "__main__":
    for interrupted in db.execute("select * from orders where state = 'capturing'").fetchall():
        look_up(interrupted)
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Kiosk).serve_forever()
