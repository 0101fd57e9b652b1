"""JSON Patch as Payments v1 has it."""

import re
from copy import deepcopy

from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.patching import BELOW, apply, read_verb
from tillproof.providers.paypal.twin.state import Json

_PATCHABLE = re.compile(
    r"/transactions/0(?P<rest>/(amount|item_list|payee|invoice_number|custom|description"
    rf"|note_to_payee|soft_descriptor|payment_options|notify_url){BELOW})"
)
_NOT_KEPT = re.compile(
    rf"/(payer/payer_info|potential_payer_info|application_context|note_to_payer){BELOW}"
)


def patched(transaction: Json, operations: Field) -> Field:
    """A changed copy, so that a refused operation leaves the payment as it was."""
    document = deepcopy({"item_list": {}, **transaction})
    for operation in operations.required().items():
        verb, path = read_verb(operation), operation["path"].text(1000)
        if match := _PATCHABLE.fullmatch(path):
            if match["rest"].startswith("/payee/"):
                # The old merchant id would outrank the new address.
                document["payee"] = {}
            apply(document, verb, match["rest"], operation)
        elif not _NOT_KEPT.fullmatch(path):
            operation["path"].refuse("NOT_PATCHABLE")
    return Field(document, "/transactions/0")
