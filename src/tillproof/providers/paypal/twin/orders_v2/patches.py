"""JSON Patch as Orders v2 has it: units are chosen by reference id, and few paths may change."""

import re
from copy import deepcopy

from jsonpath import JSONPatch, JSONPatchError

from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.state import Json

_UNIT_PATH = re.compile(r"/purchase_units/@reference_id=='(?P<reference>[^']*)'(?P<rest>/.*)?")
_PATCHABLE_IN_UNIT = re.compile(
    r"|/(amount|items|invoice_id|custom_id|description|soft_descriptor|shipping"
    r"|payment_instruction|supplementary_data)(/.+)?|/payee/email(_address)?"
)
_PATCHABLE_IN_ORDER = ("/intent", "/payer", "/application_context/client_configuration")


def patched(order: Json, operations: Field) -> Json:
    """A changed copy, so that a refused operation leaves the order as it was."""
    document = deepcopy(order)
    for operation in operations.required().items(least=1):
        verb = operation["op"].one_of("add", "replace", "remove")
        path = _plain_path(document, operation["path"])
        patch = JSONPatch()
        if verb == "remove":
            patch.remove(path)
        else:
            value = deepcopy(operation["value"].required().value)
            # Adding over a member replaces it, and PayPal lets "replace" name an absent one.
            in_array = path.rpartition("/")[2].isdigit()
            (patch.replace if verb == "replace" and in_array else patch.add)(path, value)
        try:
            patch.apply(document)
        except JSONPatchError:
            operation["path"].refuse("INVALID_PATCH_OPERATION", 422)
    return document


def _plain_path(document: Json, field: Field) -> str:
    path = field.text(1000)
    if path in _PATCHABLE_IN_ORDER:
        return path
    if not path.startswith("/") or "\\" in path:
        field.refuse("INVALID_JSON_POINTER_FORMAT", 422)
    match = _UNIT_PATH.fullmatch(path)
    if not match or not _PATCHABLE_IN_UNIT.fullmatch(rest := match["rest"] or ""):
        field.refuse("NOT_PATCHABLE", 422)
    for index, unit in enumerate(document["purchase_units"]):
        if isinstance(unit, dict) and unit.get("reference_id", "default") == match["reference"]:
            if rest.startswith("/payee"):
                unit["payee"], rest = {}, "/payee/email_address"
            elif rest.startswith("/shipping/"):
                unit.setdefault("shipping", {})
            return f"/purchase_units/{index}{rest}"
    field.refuse("REFERENCE_ID_NOT_FOUND", 422)
