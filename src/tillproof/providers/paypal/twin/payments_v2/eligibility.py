"""Which ways to pay a page may offer: the ones that the twin can take."""

from tillproof.providers.paypal.twin.amounts import read_currency
from tillproof.providers.paypal.twin.calls import ApiCall, Reply
from tillproof.providers.paypal.twin.fields import json_body

_METHODS = {
    "paypal": {"can_be_vaulted": False},
    "advanced_cards": {"supports_installments": False, "cobranded_enabled": False},
}


def find_eligible_methods(call: ApiCall) -> Reply:
    body = json_body(call.request)
    for unit in body["purchase_units"].items(most=10):
        if unit["amount"]["currency_code"]:
            read_currency(unit["amount"]["currency_code"])
    constraint = body["preferences"]["payment_source_constraint"]
    named = [source.text(100).lower() for source in constraint["payment_sources"].items()]
    include = (
        bool(named) and constraint["constraint_type"].one_of("INCLUDE", "EXCLUDE") == "INCLUDE"
    )
    methods = {name: details for name, details in _METHODS.items() if (name in named) == include}
    return Reply(200, {"eligible_methods": methods})
