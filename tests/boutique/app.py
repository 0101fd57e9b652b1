"""A correct shop that needs a browser. FLOW picks how it takes the money, and BUG breaks it.

redirect: to PayPal and back. review: with a page to confirm on. popup: with JS SDK v5.
webhook: as redirect, but only the webhook marks an order paid.
v6: as popup, with JS SDK v6. QUIRK is something harmless that a browser must cope with.
"""

import base64
import json
import os
import secrets
import sqlite3
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import ThreadingMixIn
from threading import Lock
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlsplit
from urllib.request import Request, urlopen

ENV = os.environ
FLOW, BUG, QUIRK = ENV["FLOW"], ENV["BUG"], ENV["QUIRK"]
BY_SCRIPT = FLOW in ("popup", "v6")
PRICES = {"hat": 40, "coat": 250}
db = sqlite3.connect(ENV["DATABASE"], isolation_level=None, check_same_thread=False)
db.execute("create table if not exists orders (id, email, total, status, shipments)")
bags, till = {}, Lock()

PRODUCT = """<button onclick="this.remove()">Accept cookies</button>
<label>How many <input id=n type=number value=1></label>
<label>Size <select><option>S<option>M</select></label>
<button onclick="fetch('/add' + location.search + '&n=' + n.value, {method: 'POST'})"
>Add to bag</button>"""
DETAILS = """<input id=email name=email placeholder="you@example.com">
<label><input type=checkbox required> I agree</label>"""
BUTTONS = """<div id=buttons></div><script src="https://www.paypal.com/sdk/js?currency=EUR&client-id=%s">
</script><script>
const post = async (path) => (await fetch(path, {method: 'POST'})).json();
paypal.Buttons({
  createOrder: async () => (await post('/pay?email=' + encodeURIComponent(email.value))).id,
  onApprove: async (data, actions) => {
    if ((await post('/confirm?token=' + data.orderID)).again) setTimeout(actions.restart, 1500);
  },
}).render('#buttons');</script>"""
SESSION = """<script src="https://www.paypal.com/web-sdk/v6/core"></script><script type=module>
const post = async (path) => (await fetch(path, {method: 'POST'})).json();
const session = (await paypal.createInstance({clientId: '%s'})).createPayPalOneTimePaymentSession(
  {onApprove: ({orderId}) => post('/confirm?token=' + orderId)});
const order = async () => ({orderId: (await post('/pay?email=' + email.value)).id});
const button = document.body.appendChild(document.createElement('button'));
Object.assign(button, {textContent: 'Pay now', onclick: () => session.start({}, order())});
</script>"""
SUBMITS_LATE = """<script>onsubmit = (event) => {
event.preventDefault(); setTimeout(() => event.target.submit(), 1500); };</script>"""


def paypal(method, path, body=None):
    login = base64.b64encode(f"{ENV['PAYPAL_CLIENT_ID']}:{ENV['PAYPAL_SECRET']}".encode()).decode()
    headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    try:
        url = f"https://api-m.sandbox.paypal.com{path}"
        return json.load(urlopen(Request(url, data, headers, method=method), timeout=10))
    except HTTPError as error:
        return json.load(error) if error.code < 500 else {}
    except (OSError, ValueError):
        return {}


def link(answer, rel):
    return next((each["href"] for each in answer.get("links", []) if each["rel"] == rel), None)


def pay(bag, email):
    total = sum(PRICES[sku] * count for sku, count in bag.items())
    unit = {"amount": {"currency_code": "EUR", "value": f"{total}.00"}}
    back = {"return_url": f"{ENV['BASE_URL']}/back", "cancel_url": f"{ENV['BASE_URL']}/bag"}
    order = {"intent": "CAPTURE", "purchase_units": [unit], "application_context": back}
    answer = paypal("POST", "/v2/checkout/orders", order)
    if "id" in answer:
        db.execute("insert into orders values (?, ?, ?, 'new', 0)", (answer["id"], email, total))
    return answer


def book(token):
    unit = paypal("GET", f"/v2/checkout/orders/{token}")["purchase_units"][0]
    for capture in unit.get("payments", {}).get("captures", []):
        state = {"COMPLETED": "paid", "PENDING": "pending"}.get(capture["status"], "new")
        state = "paid" if BUG in ("any-capture-is-paid", "believes-everything") else state
        again = "" if BUG == "ships-on-every-event" else "and status != 'paid'"
        db.execute(
            f"update orders set status = ?, shipments = shipments + ? where id = ? {again}",
            (state, state == "paid", token),
        )


def confirm(token):
    """Where the buyer must go next, if it is back to PayPal."""
    if not db.execute("select 1 from orders where id = ? and status = 'new'", (token,)).fetchone():
        return None
    answer = paypal("POST", f"/v2/checkout/orders/{token}/capture", {})
    if FLOW != "webhook":
        book(token)
    return link(answer, "payer-action")


def webhook(headers, event):
    if BUG == "believes-everything":
        if event["event_type"] == "PAYMENT.CAPTURE.COMPLETED":
            token = event["resource"]["supplementary_data"]["related_ids"]["order_id"]
            db.execute("update orders set status = 'paid', shipments = 1 where id = ?", (token,))
        return
    names = ("transmission_id", "transmission_time", "transmission_sig", "cert_url", "auth_algo")
    proof = {name: headers[f"paypal-{name.replace('_', '-')}"] for name in names}
    proof |= {"webhook_id": ENV["PAYPAL_WEBHOOK_ID"], "webhook_event": event}
    verdict = paypal("POST", "/v1/notifications/verify-webhook-signature", proof)
    if verdict.get("verification_status") == "SUCCESS" and "CAPTURE" in event["event_type"]:
        book(event["resource"]["supplementary_data"]["related_ids"]["order_id"])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("bag")
        name = cookie.value if cookie else secrets.token_hex(8)
        with till:
            fields = dict(parse_qsl(address.query) + parse_qsl(body))
            page, place = self.route(address.path, fields, body, bags.setdefault(name, {}))
        self.send_response(303 if place else 404 if page is None else 200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Set-Cookie", f"bag={name}; HttpOnly; SameSite=Lax")
        if QUIRK == "coop":
            self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        if QUIRK == "submits-late" and address.path == "/bag":
            page += SUBMITS_LATE
        if place:
            self.send_header("Location", place)
        self.end_headers()
        self.wfile.write((page or "").encode())

    do_POST = do_GET

    def route(self, path, fields, body, bag):
        token = fields.get("token", "")
        if path == "/product":
            return PRODUCT, None
        if path == "/add":
            bag[fields["sku"]] = bag.get(fields["sku"], 0) + max(int(fields["n"]), 0)
            return "", None
        if path == "/bag" and BY_SCRIPT:
            return DETAILS + (SESSION if FLOW == "v6" else BUTTONS) % ENV["PAYPAL_CLIENT_ID"], None
        if path == "/bag":
            return f"<form method=post action=/pay>{DETAILS}<button>Pay now</button></form>", None
        if path == "/pay":
            answer = pay(bag, fields["email"])
            return json.dumps(answer), None if BY_SCRIPT else link(answer, "approve")
        if path == "/back" and FLOW == "review":
            return f"<form method=post action=/confirm?token={token}><button>Confirm</button>", None
        if path == "/confirm" and BY_SCRIPT:
            return json.dumps({"again": confirm(token) is not None}), None
        if path in ("/back", "/confirm"):
            return "Thank you", confirm(token)
        if path == "/hook":
            webhook(self.headers, json.loads(body))
            return "", None
        return None, None


class Server(ThreadingMixIn, HTTPServer):
    daemon_threads = True


Server(("127.0.0.1", int(ENV["PORT"])), Handler).serve_forever()
