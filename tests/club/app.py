"""A members' shop that passes the catalogue, on any SQL database. QUIRK gives it an odd habit."""

import base64
import http.client
import json
import os
import secrets
import socket
import sqlite3
import ssl
import subprocess
import sys
import threading
import time
from contextlib import closing
from decimal import Decimal
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

QUIRK = os.environ["QUIRK"]
PRICES = {1: Decimal("120.00"), 2: Decimal("4.95")}
CREDENTIALS = f"{os.environ['PAYPAL_CLIENT_ID']}:{os.environ['PAYPAL_SECRET']}"
DATABASE = os.environ["DATABASE"]
sessions, carts, till = {}, {}, threading.Lock()
tls = cache(ssl.create_default_context)  # Loading the roots takes longer than a call.


if DATABASE.startswith("sqlite:///"):  # Hundreds of starts are spared SQLAlchemy's import.

    def sql(statement, **parameters):
        file = DATABASE.removeprefix("sqlite:///")
        with closing(sqlite3.connect(file, isolation_level=None)) as connection:
            connection.row_factory = sqlite3.Row
            result = connection.execute(statement, parameters)
            return [dict(row) for row in result] if result.description else None

else:
    import sqlalchemy

    engine = sqlalchemy.create_engine(DATABASE, isolation_level="AUTOCOMMIT")

    def sql(statement, **parameters):
        with engine.connect() as connection:
            result = connection.execute(sqlalchemy.text(statement), parameters)
            return [dict(row) for row in result.mappings()] if result.returns_rows else None


def call(method, path, body=None, host="api-m.sandbox.paypal.com", **headers):
    connection = http.client.HTTPSConnection(host, timeout=10, context=tls())
    basic = base64.b64encode(CREDENTIALS.encode()).decode()
    headers = {"Authorization": f"Basic {basic}", "Content-Type": "application/json", **headers}
    try:
        connection.request(method, path, body and json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, json.load(response)
    except (OSError, ValueError):
        return None, {}


def checkout(email, shown):
    cart = carts.pop(email, {})
    sold = len(sql("select id from purchases where state = 'paid'"))
    if not cart or (QUIRK == "sells-out" and sold >= 1 and sql(FAILED)):
        return 409, {"error": "nothing to sell"}
    total = sum(PRICES[product] * count for product, count in cart.items())
    if shown and Decimal(shown) != total and QUIRK != "trusts-the-page":
        return 409, {"error": "the total has changed"}
    total = Decimal(shown or total)
    if QUIRK == "subscriptions":
        call("POST", "/v1/billing/subscriptions", {"plan_id": "P-1"})
    if QUIRK == "asks-for-tax" and call("GET", "/rate", host="tax.example.com")[0] != 200:
        return 502, {"error": "no tax service"}
    value = str(total).replace(".", ",") if QUIRK == "decimal-comma" else str(total)
    order = {
        "intent": "CAPTURE",
        "purchase_units": [{"amount": {"currency_code": "EUR", "value": value}}],
        "application_context": {"return_url": os.environ["BASE_URL"] + "/back"},
    }
    status, answer = call("POST", "/v2/checkout/orders", order)
    if status != 201:
        return 502, {"error": "no payment"}
    sql(
        "insert into purchases values (:id, :email, 'open', :total, 'eur')",
        id=answer["id"],
        email=email,
        total=str(total),
    )
    return 200, {"links": answer["links"]}


def capture(payment):
    path = f"/v2/checkout/orders/{payment}"
    till.acquire()
    try:
        if not sql("select id from purchases where id = :id and state = 'open'", id=payment):
            return 200, {}
        status, answer = call("POST", f"{path}/capture")
        if status != 201 and QUIRK == "keeps-the-lock":
            time.sleep(3600)
        if status is None and QUIRK == "dies":
            os._exit(7)
        waits = status is None and QUIRK == "waits-for-news"
        asks_once = QUIRK == "asks-only-once"
        state = (
            "held" if waits else (outcome_of(answer, payment) if asks_once else state_of(payment))
        )
        sql("update purchases set state = :state where id = :id", state=state, id=payment)
        return 200, answer if status == 422 else {"state": state}
    finally:
        till.release()


def outcome_of(answer, payment):
    """A bug that takes two faults: the capture's answer is lost, and so is that of the read."""
    if "purchase_units" not in answer:
        answer = call("GET", f"/v2/checkout/orders/{payment}")[1]
    return state_of(payment, answer) if "purchase_units" in answer else "failed"


def state_of(payment, answer=None):
    unit = (answer or call("GET", f"/v2/checkout/orders/{payment}")[1])["purchase_units"][0]
    if "payments" not in unit:
        return "failed" if QUIRK == "sells-out" else "open"
    taken = unit["payments"]["captures"][0]
    due = Decimal(str(sql("select total from purchases where id = :id", id=payment)[0]["total"]))
    if (taken["amount"]["currency_code"], Decimal(taken["amount"]["value"])) != ("EUR", due):
        return "review"
    return {"COMPLETED": "paid", "PENDING": "held"}.get(taken["status"], "failed")


def admin_page(query):
    rows = sql("select * from purchases where email = :email", email=query["email"])
    page = int(query.get("page", 0))
    shown = [
        {"ref": r["id"], "state": r["state"], "sum": {"cents": int(Decimal(str(r["total"])) * 100)}}
        for r in rows[page : page + 1]
    ]
    following = f"?email={query['email']}&page={page + 1}" if rows[page + 1 :] else None
    return 200, {"data": {"orders": shown}, "next": following}


def route(path, query, body, email):
    if path == "/health":
        return 200, {}
    if path == "/register":
        sql("insert into members values (:email, :password)", **body)
        return 201, {}
    if path == "/login":
        if not sql("select 1 from members where email = :email and password = :password", **body):
            return 401, {}
        sessions[token := secrets.token_hex(12)] = body["email"]
        return 200, {"session": {"token": token}}
    if path == "/back" and QUIRK == "captures-later":
        threading.Timer(0.3, capture, [query["token"]]).start()
        return 202, {}
    if path == "/back" and QUIRK == "ships-later-each-time":
        ship = "insert into parcels values (:id)"
        threading.Timer(1, sql, [ship], {"id": query["token"]}).start()
    if path == "/back" and QUIRK == "reserves-later":
        time.sleep(0.4)
    if path == "/back":
        return capture(query["token"])
    if email is None:
        return 401, {"error": "log in first"}
    if path == "/cart":
        line = body["line"]
        if line["product"] not in PRICES or line["quantity"] < 1:
            return 422, {"error": "not for sale"}
        cart = carts.setdefault(email, {})
        cart[line["product"]] = cart.get(line["product"], 0) + line["quantity"]
        if QUIRK == "reserves-later":
            reserve = "update shelf set stock = stock - :quantity where number = :product"
            threading.Timer(0.2, sql, [reserve], line).start()
        return 200, {"total": str(sum(PRICES[product] * n for product, n in cart.items()))}
    if path == "/checkout":
        return checkout(email, body.get("total"))
    if path == "/admin/orders" and email == "owner@example.com":
        return admin_page(query)
    return 404, {"error": "no such page"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        email = sessions.get(self.headers.get("Authorization", "").removeprefix("Bearer "))
        status, answer = route(address.path, dict(parse_qsl(address.query)), body, email)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET


def reconcile():
    for row in sql("select id from purchases where state = 'held'"):
        sql("update purchases set state = :s where id = :id", s=state_of(row["id"]), id=row["id"])


FAILED = "select id from purchases where state = 'failed'"

if __name__ == "__main__":
    if sys.argv[1:] == ["reconcile"]:
        sys.exit(reconcile())
    if sys.argv[1:2] == ["orders"]:
        for row in sql("select * from purchases where email = :email", email=sys.argv[2]):
            print(json.dumps({**row, "status": row["state"]}, default=str))
        sys.exit()
    sql("create table if not exists parcels (id varchar(20))")
    sql("create table if not exists members (email varchar(99), password varchar(99))")
    sql(
        "create table if not exists purchases (id varchar(20), email varchar(99),"
        " state varchar(20), total numeric(10, 2), currency varchar(3))"
    )
    if QUIRK == "reserves-later":
        sql("create table shelf as select 1 number, 'racket' sku, 900 stock")
        sql("insert into shelf values (2, 'ball', 900)")
    if QUIRK == "forks":
        subprocess.Popen(
            [sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=True
        )
    if QUIRK == "chatty":
        print("environment:", dict(os.environ))
    if QUIRK == "reports-network":
        with open("network.json", "w") as report:  # noqa: PTH123
            json.dump([name for _, name in socket.if_nameindex()], report)
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
