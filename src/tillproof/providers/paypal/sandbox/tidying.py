"""Gives back what a run has taken, and removes the webhooks that it has registered."""

from collections.abc import Iterable

from tillproof.core.errors import SandboxError
from tillproof.providers.paypal.client import Client
from tillproof.providers.paypal.sandbox.ledger import Entry, Ledger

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
            _give_back(client, ledger, entry)
        except SandboxError as error:
            left.append(f"Payment {entry.id} may need a refund. {error.message}")
    return left


def _give_back(client: Client, ledger: Ledger, entry: Entry) -> None:
    reading = ledger.read(entry)
    for capture in reading.captures:
        if capture.status == "PENDING":
            raise SandboxError(f"Capture {capture.id} is still pending.")
        if capture.status == "COMPLETED":
            client.call("POST", f"{capture.path}/refund", {})
        elif capture.status == "PARTIALLY_REFUNDED":
            # With no amount, PayPal has been seen to try the whole sum again.
            rest = ledger.read(entry).payment.kept
            v1 = capture.path.startswith("/v1/")
            names = ("total", "currency") if v1 else ("value", "currency_code")
            amount = dict(zip(names, (str(rest.amount), rest.currency), strict=True))
            client.call("POST", f"{capture.path}/refund", {"amount": amount})
    for hold in reading.holds[:1]:  # A reauthorization is voided through its original.
        if hold.status in ("CREATED", "AUTHORIZED", "PARTIALLY_CAPTURED"):
            client.call("POST", f"{hold.path}/void", {})
