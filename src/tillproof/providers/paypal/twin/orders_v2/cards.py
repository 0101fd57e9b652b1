"""Cards as Orders v2 takes and shows them, and what the sandbox's test cards do."""

import re
from datetime import datetime

from tillproof.providers.paypal.twin.errors import Refused
from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.state import Card, Json

WHEN_REQUIRED = "SCA_WHEN_REQUIRED"
_ALWAYS = ("SCA_ALWAYS", "3D_SECURE")
_SHORTEST_SHOWN_NAME = 2
_DECLINES = {
    "CCREJECT-REFUSED": "0500",
    "CCREJECT-SF": "9500",
    "CCREJECT-EC": "5400",
    "CCREJECT-IRC": "5180",
    "CCREJECT-IF": "5120",
    "CCREJECT-LS": "9520",
    "CCREJECT-IA": "1330",
    "CCREJECT-BANK_ERROR": "5100",
    "CCREJECT-CVV_F": "00N7",
}
_BRANDS = {
    "4": "VISA",
    "5[1-5]|2[2-7]": "MASTERCARD",
    "3[47]": "AMEX",
    "35": "JCB",
    "3[0689]": "DINERS",
    "6011|64|65": "DISCOVER",
    "62": "CHINA_UNION_PAY",
    "5|6": "MAESTRO",
}
# A Visa and a Mastercard each: liability shift, enrolled, authenticated, and whether it challenges.
_SECURE_CASES = {
    ("4868719196829038", "5329879707824603"): ("POSSIBLE", "Y", "Y", False),
    ("4868719158130060", "5329879769571910"): ("NO", "Y", "N", False),
    ("4868719581920723", "5329879715396727"): ("POSSIBLE", "Y", "A", False),
    ("4868719033482561", "5329879705777613"): ("NO", "Y", "U", False),
    ("4868719081564153", "5319541865518409"): ("NO", "Y", "R", False),
    ("4868719488651967", "5329879714462553"): ("NO", "U", None, False),
    ("4868719166101368", "5329879735316929"): ("POSSIBLE", "Y", "Y", True),
    ("4868719181895556", "5329879768013724"): ("NO", "Y", "N", True),
}
_SECURE_CARDS = {number: case for numbers, case in _SECURE_CASES.items() for number in numbers}
_NOT_ENROLLED = ("NO", "N", None, False)


def read_verification(card: Field) -> str | None:
    method = card["attributes"]["verification"]["method"]
    return method.one_of(*_ALWAYS, WHEN_REQUIRED, "AVS_CVV") if method.filled else None


def read_card(field: Field, now: datetime, verification: str | None) -> Card:
    """`verification` applies when the card names no method of its own."""
    for name in ("number", "expiry"):
        if not field[name].filled:
            field[name].refuse(f"CARD_{name.upper()}_REQUIRED", 422)
    number = _read_number(field)
    expiry = field["expiry"].text(7, shortest=7, pattern="[0-9]{4}-(0[1-9]|1[0-2])")
    if expiry < f"{now:%Y-%m}":
        field["expiry"].refuse("CARD_EXPIRED", 422)
    holder = field["name"].optional_text(300)
    authentication, challenges = _authenticate(number, read_verification(field) or verification)
    return Card(
        name=holder,
        last_digits=number[-4:],
        expiry=expiry,
        brand=_brands(number)[0],
        decline_code=_DECLINES.get(holder or ""),
        authentication=authentication,
        challenge_due=challenges,
    )


def card_json(card: Card) -> Json:
    body: Json = {"name": card.name} if len(card.name or "") >= _SHORTEST_SHOWN_NAME else {}
    body |= {
        "last_digits": card.last_digits,
        "expiry": card.expiry,
        "brand": card.brand,
        "type": "CREDIT",
        "bin_details": {},
    }
    if card.authentication and not card.challenge_due:
        body["authentication_result"] = card.authentication
    return body


def _read_number(card: Field) -> str:
    try:
        number = card["number"].text(19, shortest=13, pattern="[0-9]+")
        if card["security_code"].filled:
            card["security_code"].text(4, shortest=3, pattern="[0-9]+")
        if not (_passes_luhn(number) and _brands(number)):
            card["number"].refuse("INVALID_PARAMETER_VALUE")
    except Refused as refusal:
        # An echo would put the card into histories and reports.
        refusal.value = None
        raise
    return number


def _brands(number: str) -> list[str]:
    return [brand for start, brand in _BRANDS.items() if re.match(start, number)]


def _passes_luhn(number: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(number)))
    return sum(sum(divmod(value, 10)) for value in weighted) % 10 == 0


def _authenticate(number: str, method: str | None) -> tuple[Json | None, bool]:
    # Assumed: the test cards for 3-D Secure are the ones for which it is required.
    if method not in _ALWAYS and not (method == WHEN_REQUIRED and number in _SECURE_CARDS):
        return None, False
    shift, enrolled, authenticated, challenges = _SECURE_CARDS.get(number, _NOT_ENROLLED)
    secure = {"enrollment_status": enrolled}
    if authenticated:
        secure["authentication_status"] = authenticated
    return {"liability_shift": shift, "three_d_secure": secure}, challenges
