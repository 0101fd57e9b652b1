"""The payment source in a request, and the return addresses that come with it."""

from tillproof.providers.paypal.twin.errors import MissingApi
from tillproof.providers.paypal.twin.fields import Field

_CARD_TOKENS = ("single_use_token", "network_token")


def read_source(body: Field) -> tuple[Field, Field]:
    """The wallet and the card, of which at most one is present."""
    source = body["payment_source"]
    for name in source.members(without=("paypal", "card")):
        raise MissingApi(f"the payment source {name[:40]!r}")
    wallet, card = source["paypal"], source["card"]
    if wallet and card:
        source.refuse("ONLY_ONE_PAYMENT_SOURCE_ALLOWED", 422)
    for given in (wallet, card):
        if given["vault_id"].filled or given["attributes"]["vault"]["store_in_vault"].filled:
            raise MissingApi("the Vault API")
    if wallet["billing_agreement_id"].filled:
        raise MissingApi("billing agreements")
    if any(card[name].filled for name in _CARD_TOKENS):
        raise MissingApi("card tokens")
    if body["processing_instruction"].value == "ORDER_COMPLETE_ON_PAYMENT_APPROVAL":
        raise MissingApi("capture on approval")
    return wallet, card


def contexts(body: Field) -> list[Field]:
    """Where display options may stand, the strongest first."""
    given = (body["payment_source"][name]["experience_context"] for name in ("paypal", "card"))
    return [*given, body["application_context"]]


def read_urls(body: Field) -> tuple[str | None, str | None]:
    """The return address and the cancel address."""
    return_url, cancel_url = (
        next((context[name].url() for context in contexts(body) if context[name].filled), None)
        for name in ("return_url", "cancel_url")
    )
    return return_url, cancel_url
