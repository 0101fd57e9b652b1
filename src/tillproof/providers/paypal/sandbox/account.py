"""The sandbox app and the sandbox buyer, as the environment names them."""

from collections.abc import Mapping
from dataclasses import dataclass

from tillproof.core.errors import InputError

VARIABLES = (
    "PAYPAL_CLIENT_ID",
    "PAYPAL_CLIENT_SECRET",
    "PAYPAL_SANDBOX_BUYER_EMAIL",
    "PAYPAL_SANDBOX_BUYER_PASSWORD",
)
_PATIENCE = "TILLPROOF_SANDBOX_WAIT_S"


@dataclass(frozen=True, repr=False)
class Account:
    client_id: str
    secret: str
    buyer_email: str
    buyer_password: str
    wait_s: int
    """The longest wait for an approval, or for an event."""


def read_account(env: Mapping[str, str]) -> Account:
    values = [env.get(name, "").strip() for name in VARIABLES]
    if missing := [name for name, value in zip(VARIABLES, values, strict=True) if not value]:
        raise InputError(
            f"PayPal's sandbox needs {', '.join(missing)} in the environment.",
            "Take them from a sandbox app and a personal sandbox account at developer.paypal.com.",
        )
    wait = env.get(_PATIENCE) or "90"
    if not (wait.isdecimal() and len(wait) < 6 and int(wait)):
        raise InputError(f"{_PATIENCE} cannot be {wait}.", "Give a whole number of seconds.")
    client_id, secret, email, password = values
    return Account(client_id, secret, email, password, int(wait))
