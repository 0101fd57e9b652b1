"""Gives back what a run has taken, and removes the webhooks that it has registered."""

from collections.abc import Iterable

from tillproof.core.errors import SandboxError
from tillproof.providers.paypal.client import Client
from tillproof.providers.paypal.sandbox.documents import Movement, Reading
from tillproof.providers.paypal.sandbox.ledger import Ledger

WEBHOOKS = "/v1/notifications/webhooks"


def tidy(client: Client, ledger: Ledger, webhooks: Iterable[str]) -> list[str]:
    """Returns what had to be left, each with its reason. It can be run again."""
    left = []
    for webhook in webhooks:
        try:
            if webhook in (known["id"] for known in client.call("GET", WEBHOOKS)["webhooks"]):
                client.call("DELETE", f"{WEBHOOKS}/{webhook}")
        except SandboxError as error:
            left.append(f"Webhook {webhook} is still registered. {error.message}")
    for entry in ledger.entries:
        try:
            reading = ledger.read(entry)
        except SandboxError as error:
            left.append(f"Payment {entry.id} may need a refund. {error.message}")
            continue
        for capture in reading.captures:
            try:
                _refund(client, capture, reading)
            except SandboxError as error:
                left.append(f"Payment {entry.id} may need a refund. {error.message}")
        for hold in reading.holds[:1]:  # A reauthorization is voided through its original.
            try:
                _void(client, hold)
            except SandboxError as error:
                left.append(f"Payment {entry.id} may still hold money. {error.message}")
    return left


def _refund(client: Client, capture: Movement, reading: Reading) -> None:
    if capture.status == "PENDING":
        raise SandboxError(f"Capture {capture.id} is still pending.")
    if capture.status not in ("COMPLETED", "PARTIALLY_REFUNDED"):
        return
    # A v1 capture needs an amount, and with none PayPal has been seen to try the whole sum again.
    rest = capture.amount
    unpromised = reading.payment.kept.amount - reading.payment.refunding
    if capture.status == "PARTIALLY_REFUNDED":
        whole = sum(each.amount.amount for each in reading.captures if each.status == "COMPLETED")
        rest = rest.with_amount(unpromised - whole)
    elif unpromised < rest.amount:  # A pending refund does not show in the capture's status.
        rest = rest.with_amount(unpromised)
    names = ("total", "currency") if capture.path.startswith("/v1/") else ("value", "currency_code")
    amount = dict(zip(names, (str(rest.amount), rest.currency), strict=True))
    if rest.amount:
        client.call("POST", f"{capture.path}/refund", {"amount": amount})


def _void(client: Client, hold: Movement) -> None:
    if hold.status == "PENDING":
        raise SandboxError(f"Authorization {hold.id} is still pending.")
    if hold.status in ("CREATED", "AUTHORIZED", "PARTIALLY_CAPTURED"):
        client.call("POST", f"{hold.path}/void", {})
