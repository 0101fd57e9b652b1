"""JSON Patch as Orders v2 has it: units are chosen by reference id, and few paths may change."""

import re
from copy import deepcopy

from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.orders_v2.requests import ECHOED_OBJECTS
from tillproof.providers.paypal.twin.patching import BELOW, apply, read_verb
from tillproof.providers.paypal.twin.state import Json

_UNIT_PATH = re.compile(
    r"/purchase_units/(@reference_id=='(?P<reference>.*)'|(?P<index>[0-9]))(?P<rest>/.*)?"
)
_PATCHABLE_IN_UNIT = re.compile(
    r"|/(amount|items|invoice_id|custom_id|description|soft_descriptor|shipping"
    rf"|payment_instruction|supplementary_data){BELOW}|/payee/email(_address)?"
)
_PATCHABLE_IN_ORDER = re.compile(r"/intent|/purchase_units(/-)?")
_NOT_KEPT = re.compile(rf"/(payer|application_context/client_configuration){BELOW}")


def patched(order: Json, operations: Field) -> Json:
    """A changed copy, so that a refused operation leaves the order as it was."""
    document = deepcopy(order)
    for operation in operations.required().items():
        verb, text = read_verb(operation), operation["path"].text(1000)
        if _PATCHABLE_IN_ORDER.fullmatch(text):
            apply(document, verb, text, operation)
        elif not _NOT_KEPT.fullmatch(text):
            _patch_unit(Field(document)["purchase_units"], verb, operation)
    if document.get("purchase_units") == []:
        operations.refuse("INVALID_PATCH_OPERATION")
    return document


def _patch_unit(units: Field, verb: str, operation: Field) -> None:
    path = operation["path"]
    text = path.text(1000)
    if not text.startswith("/"):
        path.refuse("INVALID_JSON_POINTER_FORMAT", 422)
    match = _UNIT_PATH.fullmatch(text)
    if not match or not _PATCHABLE_IN_UNIT.fullmatch(rest := match["rest"] or ""):
        path.refuse("NOT_PATCHABLE", 422)
    references = [unit["reference_id"].optional_text(256) or "default" for unit in units.items()]
    reference = match["reference"]
    if match["index"] and int(match["index"]) < len(references):
        reference = references[int(match["index"])]
    if reference not in references:
        if rest or verb != "add":
            path.refuse("REFERENCE_ID_NOT_FOUND", 422)
        units.required().value.append({"reference_id": reference, **operation["value"].members()})
        return
    index = references.index(reference)
    unit = units.value[index]
    if not rest:
        whole = {"reference_id": reference, **operation["value"].members()}
        units.value[index : index + 1] = [] if verb == "remove" else [whole]
    elif rest.startswith("/payee"):
        # The old merchant id would outrank the new address.
        unit["payee"] = {} if verb == "remove" else {"email_address": operation["value"].value}
    else:
        parent, _, below = rest[1:].partition("/")
        if below and parent in ECHOED_OBJECTS:
            unit.setdefault(parent, {})
        apply(unit, verb, rest, operation)
