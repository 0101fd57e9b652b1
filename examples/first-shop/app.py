"""The tutorial's shop. It works when tried by hand, and has one bug that loses money."""

import os
import sqlite3
import uuid
from contextlib import closing
from decimal import Decimal
from typing import Annotated, Any

import httpx2
from fastapi import Cookie, FastAPI, Form, Request
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

PRICE = Decimal("49.95")
app = FastAPI()
client = httpx2.Client(base_url="https://api-m.sandbox.paypal.com")


def sql(query: str, *values: str) -> list[Any]:
    with closing(sqlite3.connect(os.environ.get("DATABASE", "shop.db"))) as database, database:
        return database.execute(query, values).fetchall()


def paypal(method: str, path: str, request_id: str, body: Any = None) -> Any:
    login = (os.environ["PAYPAL_CLIENT_ID"], os.environ["PAYPAL_SECRET"])
    grant = client.post("/v1/oauth2/token", auth=login, data={"grant_type": "client_credentials"})
    token = grant.json()["access_token"]
    headers = {"Authorization": f"Bearer {token}", "PayPal-Request-Id": request_id}
    return client.request(method, path, json=body, headers=headers).raise_for_status().json()


def page(title: str, body: str) -> Response:
    head = f'<!doctype html><html lang="en"><title>{title}</title><link rel="icon" href="data:,">'
    return HTMLResponse(f"{head}<main><h1>{title}</h1>{body}</main>")


sql("create table if not exists orders (id primary key, email, total, status, paypal_id unique)")


@app.get("/")
def product() -> Response:
    return page(
        "Wool scarf",
        f"""<p>{PRICE} EUR</p><form method="post" action="/cart">
        <label>Quantity <input name="quantity" type="number" value="1"></label>
        <button>Add to cart</button></form>""",
    )


@app.post("/cart")
def add(quantity: Annotated[int, Form(gt=0)], count: Annotated[int, Cookie()] = 0) -> Response:
    answer = RedirectResponse("/checkout", 303)
    answer.set_cookie("count", str(count + quantity))
    return answer


@app.get("/checkout")
def review(count: Annotated[int, Cookie(gt=0)]) -> Response:
    return page(
        "Checkout",
        f"""<p>{count} × Wool scarf</p><p>Total: {PRICE * count} EUR</p>
        <form method="post"><label>Email <input name="email" type="email" required></label>
        <button>Pay with PayPal</button></form>""",
    )


@app.post("/checkout")
def checkout(
    request: Request, email: Annotated[str, Form()], count: Annotated[int, Cookie(gt=0)]
) -> Response:
    order_id, total, home = uuid.uuid4().hex[:12], str(PRICE * count), str(request.base_url)
    order = {
        "intent": "CAPTURE",
        "purchase_units": [{"amount": {"currency_code": "EUR", "value": total}}],
        "application_context": {"return_url": f"{home}return", "cancel_url": home},
    }
    payment = paypal("POST", "/v2/checkout/orders", f"create-{order_id}", order)
    sql("insert into orders values (?, ?, ?, 'open', ?)", order_id, email, total, payment["id"])
    return to_paypal(payment)


def to_paypal(payment: Any) -> Response:
    links = (link for link in payment["links"] if link["rel"] in ("approve", "payer-action"))
    return RedirectResponse(next(links)["href"], 303)


@app.get("/return")
def come_back(token: str) -> Response:
    found = sql("select id, total from orders where paypal_id = ?", token)
    if not found:
        return PlainTextResponse("There is no such order.", 404)
    order_id, total = found[0]
    path = f"/v2/checkout/orders/{token}"
    try:
        payment = paypal("POST", f"{path}/capture", f"capture-{order_id}", {})
    except (httpx2.HTTPError, ValueError):  # Perhaps only the answer was lost.
        payment = paypal("GET", path, f"read-{order_id}")
    if "payments" not in payment["purchase_units"][0]:
        return to_paypal(payment)
    capture = payment["purchase_units"][0]["payments"]["captures"][0]
    amount = capture["amount"]
    if amount["value"] != total or amount["currency_code"] != "EUR":
        status = "review"
    else:
        status = "paid" if payment["status"] == "COMPLETED" else "open"
    sql("update orders set status = ? where id = ?", status, order_id)
    answer = page("Thank you", f"<p>Your order is {status}.</p>")
    answer.delete_cookie("count")
    return answer
