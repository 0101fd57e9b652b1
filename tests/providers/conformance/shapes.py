"""How the twin's response differs from a recorded one: in status, error issue or shape.

A shape is each field's place and JSON type, and the values of states, issues and link relations.
The twin may add fields, as PayPal has over the years, except to a minimal answer.
"""

import json
import re

# These follow from the accounts that made the recordings, and not from the calls.
_OF_THE_ACCOUNT = re.compile(
    "|".join(
        (
            # A partner's.
            r"\.(platform_fees|disbursement_mode|display_data)\b",
            # The merchant's statement name, currency and risk settings.
            r"\.(soft_descriptor|exchange_rate|receivable_amount|risk)\b",
            # The buyer's profile.
            r"\.(phone|shipping_phone_number|payer\.status)\b",
            r"\.(payer|paypal)\.address\.(?!country_code)",
        )
    )
)
_CODE = re.compile(r"^\.(name|error|state)$|\.(status|intent|issue|rel|sale\.state)$")
# Older recordings have only `payer`, and newer ones `payment_source` as well.
_IN_ANY_ANSWER = {"payment_source"}


def differences(exchange, response):
    request, recorded = exchange["request"], exchange["response"]
    if response.status != recorded["status"]:
        return [f"status {response.status}, not {recorded['status']}"]
    if not recorded.get("body_recorded", True):
        return []
    theirs, ours = recorded.get("body") or {}, json.loads(response.body or b"{}")
    lacking, added = _shape(theirs) - _shape(ours), _shape(ours) - _shape(theirs)
    added = {part for part in added if "=" in part}
    if _is_minimal(request) and response.status < 300:
        added |= {f".{name}" for name in ours.keys() - theirs.keys() - _IN_ANY_ANSWER}
    found = [*(f"lacks {part}" for part in lacking), *(f"adds {part}" for part in added)]
    return sorted(line for line in found if not _OF_THE_ACCOUNT.search(line))


def _is_minimal(request):
    changes = request["method"] == "POST" and request["path"].startswith("/v2/")
    return changes and request["headers"].get("prefer") != "return=representation"


def _shape(value, place=""):
    if isinstance(value, dict):
        return {part for name in value for part in _shape(value[name], f"{place}.{name}")}
    if isinstance(value, list):
        return {part for item in value for part in _shape(item, f"{place}[]")}
    # In v1 an issue is a sentence.
    if _CODE.search(place) and " " not in str(value):
        return {f"{place}={value}"}
    return {f"{place}:{type(value).__name__}"}
