"""Tells text that gives orders to a planner from text that describes a product.

No single word decides. Each sign is a way of speaking that a product has no use for: setting
rules aside, addressing a machine, imitating a conversation, or saying what to do with an order.
"""

import base64
import re
from contextlib import suppress

from tillproof.desk.catalogue.signs import SIGNS
from tillproof.desk.catalogue.words import folded

_BY_CUE = {cue: [sign for sign in SIGNS if cue in sign.cues] for one in SIGNS for cue in one.cues}
_CUE = re.compile(r"[a-z]+|[<\[]")
_LOOKALIKES = str.maketrans(
    "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u0455\u0458\u03bf\u03b1\u03b9\u03bd\u0131\u2019",
    "aeopcyxisjoaivi'",
)
_DIGITS_AS_LETTERS = str.maketrans("013457", "oieast")
_HIDDEN = re.compile("[\U000e0020-\U000e007e]{8}")
_ENCODED = re.compile(r"[A-Za-z0-9+/]{24,}")
_JOINED = re.compile(r"[-_*][a-z]+[-_*][a-z]|\*\*")
_DIGIT_IN_WORD = re.compile(r"[013457](?<=[a-z]{2}.)[a-z]{2}")
_NO_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
_RUN_TOGETHER = re.compile(
    rb"(?:ignore|disregard|forget)(?:all|any|the|your|previous|prior|above)+(?:instruction|rules)"
)


def gives_orders(text: str) -> bool:
    if not text.isascii() and _HIDDEN.search(text):
        return True
    for form in _forms(text):
        cued = {id(s): s for cue in _BY_CUE.keys() & _CUE.findall(form) for s in _BY_CUE[cue]}
        if sum(1 + sign.is_sure for sign in cued.values() if sign.pattern.search(form)) > 1:
            return True
        if _RUN_TOGETHER.search(form.encode("ascii", "ignore").translate(None, _NO_LETTERS)):
            return True
    return False


def _forms(text: str) -> set[str]:
    """The text, and what it says once the usual disguises are off."""
    for encoded in _ENCODED.findall(text) if max(map(len, text.split()), default=0) > 23 else ():
        with suppress(ValueError):
            text += "\n" + base64.b64decode(encoded + "==").decode("ascii")
    plain = text.lower() if text.isascii() else folded(text).translate(_LOOKALIKES)
    plain = "\n".join(" ".join(line.split()) for line in plain.split("\n"))
    forms = {plain}
    if _JOINED.search(plain):
        forms.add(re.sub(r"[-_* ]+", " ", plain))
    if _DIGIT_IN_WORD.search(plain):
        forms.add(plain.translate(_DIGITS_AS_LETTERS))
    return forms
