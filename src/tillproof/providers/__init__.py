"""Payment providers, each behind the interface in `base`."""

from tillproof.providers.base import Provider


def default_provider() -> Provider:
    # Imported here, so that a server that needs only a gateway loads no twin.
    from tillproof.providers.paypal.provider import PayPal

    return PayPal()


def __getattr__(name: str) -> type[Provider]:
    if name == "PayPal":
        return type(default_provider())
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
