"""A stateful, strict PayPal. `ledger` holds the state; each API's folder holds its wire format."""

from tillproof.providers.paypal.twin.twin import PayPalTwin

__all__ = ["PayPalTwin"]
