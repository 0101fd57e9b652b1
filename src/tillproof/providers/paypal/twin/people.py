"""The payee that a shop names, and the made-up details of every buyer."""

from base64 import b32encode
from hashlib import sha256

from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.state import MERCHANT, Account

GIVEN_NAME = "Test"
SURNAME = "Buyer"
STREET = "1 Main St"
CITY = "San Jose"
STATE = "CA"
POSTCODE = "95131"
COUNTRY = "US"


def account_id(seed: str) -> str:
    """PayPal's account ids have no 0, 1, I or O."""
    letters = b32encode(sha256(seed.encode()).digest()).decode()
    return letters[:13].replace("I", "8").replace("O", "9")


def read_payee(payee: Field, email_key: str) -> Account:
    """Whoever the shop names is taken to exist. With no name, the caller is paid."""
    email = payee[email_key].optional_text(254)
    merchant_id = payee["merchant_id"].optional_text(127)
    if email and "@" not in email:
        payee[email_key].refuse("PAYEE_ACCOUNT_INVALID", 422)
    if merchant_id == MERCHANT.id:
        return MERCHANT
    if not merchant_id and (email or MERCHANT.email).strip().lower() == MERCHANT.email:
        return MERCHANT
    return Account(merchant_id or account_id(str(email)), email or "payee@business.example.com")
