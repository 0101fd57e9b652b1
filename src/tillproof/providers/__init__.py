"""Payment providers, each behind the interface in `base`."""

from tillproof.providers.base import Provider
from tillproof.providers.paypal.provider import PayPal


def default_provider() -> Provider:
    return PayPal()
