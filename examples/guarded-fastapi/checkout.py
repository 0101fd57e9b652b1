import os
from typing import Annotated

from fastapi import FastAPI, Form, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse, RedirectResponse, Response

from tillproof.guard import Guard, GuardError, Item, PayPal

guard = Guard(os.environ["DATABASE"], PayPal.from_environment(), currency="EUR")
app = FastAPI(exception_handlers={GuardError: lambda _, e: PlainTextResponse(e.message, e.status)})


@app.post("/buy")
def buy(request: Request, email: Annotated[str, Form()], count: Annotated[int, Form()]) -> Response:
    quote = guard.quote(email, [Item("kettle", "Cast-iron kettle", "310.00", count)])
    guard.approve(quote.id, quote.fingerprint, by=email)  # The buyer has pressed "Buy".
    opened = guard.checkout(quote.id, str(request.url_for("come_back")), str(request.base_url))
    return RedirectResponse(str(opened.approval_url), 303)


@app.get("/return")
def come_back(token: str) -> Response:
    purchase = guard.pay(token)
    if purchase.state == "declined" and purchase.approval_url:
        return RedirectResponse(purchase.approval_url, 303)
    return PlainTextResponse(f"Order {purchase.id} is {purchase.state}. {purchase.reason}")


@app.post("/hooks/paypal")
async def webhook(request: Request) -> None:
    await run_in_threadpool(guard.receive, request.headers, await request.body())
