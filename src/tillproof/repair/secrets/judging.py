"""Whether a name speaks of a secret, and whether a value can be one."""

import re
from enum import IntEnum
from functools import lru_cache

from tillproof.core import secret_signs
from tillproof.scan.secret_names import words

MARKER_PREFIX = "MASKED_SECRET_"
is_random = secret_signs.is_random


class Naming(IntEnum):
    NONE = 0
    LOOSE = 1
    """`key` or `auth`: a secret only in an environment."""
    TOKEN = 2
    """A secret if its value looks drawn at random."""
    PASSWORD = 3


_QUALIFIERS = (
    r"(?: (?:live|sandbox|sb|test|prod|production|dev|staging|value|base|paypal|old|new|v?\d+))*$"
)
_NAMINGS = (
    (
        Naming.PASSWORD,
        r"(?:secret(?: access)?(?: ?key)?|passw(?:or)?d|pass ?phrase|\b(?:db|smtp)?(?:pass|pwd))"
        r"\d*",
    ),
    (
        Naming.TOKEN,
        r"(?:token|signature|salt|pepper|credentials?|(?:api|app|access|auth|private|signing"
        r"|encryption|crypto|master|licen[cs]e|session|jwt|hmac|server|account|in|nonce) ?key)\d*",
    ),
    (Naming.LOOSE, r"\b(?:keys?|auth|cookie|secrets)"),
)
_PATTERNS = [(naming, re.compile(name + _QUALIFIERS)) for naming, name in _NAMINGS]
_NOT_SECRET = re.compile(
    r"\b(?:public|publishable|site key|csrf|xsrf|has|is|show|hide|label|placeholder|error|invalid"
    r"|missing|forgot|forgotten|wrong|help|hint|msg|lbl|txt|text|entry)\b"
)
# Something that is filled in later, or that shows where a value would go.
_PLACEHOLDER = re.compile(
    rf"{MARKER_PREFIX}|\[redacted\]|\$\{{|\{{\{{|\{{%|#\{{|<[%?]|\{{\$?[\w.:\[\]-]*\}}|%\(|%env\("
    r"|^%[\w.]+%?$|^\$\(|^\$(?-i:[A-Z_][A-Z\d_]*|[a-z_][A-Za-z_]*\d?)$|^\$\w+->|^<.*>$|^\[.*\]$"
    r"|^@\w+@$|^__\w+__$|^\$(?:2[aby]|argon2\w*)\$|^pbkdf2|^ENC[\[(]|\.\.\.|\*\*\*|^(.)\1*$"
    r"|x{5}|(?<![a-z0-9])(?:x{3,}|your|here|todo|tbd|redacted|insert|enter|paste)(?![a-z0-9])"
    r"|^your|change.?(?:me|this|it)|replace.?(?:me|this|with)|placeholder",
    re.I,
)
_VARIABLE = re.compile(r"[A-Z][A-Z\d]{0,14}(?:_[A-Z\d]{1,15})+")
_GENERIC = re.compile(
    r"(?:(?:my|the|paypal|stripe|client|api|app|db|jwt|session|access|sandbox|live|secret|key|token"
    r"|password|id)[_ -]?)+",
    re.I,
)
_PAYMENT_TOKEN = re.compile(r"(?:EC(?:-|%2[dD])|BA-)?[A-Z0-9]{17}")
_GUESSABLE = re.compile(r"(?:password|passw0rd|pass|secret|abc|test|admin)[_-]?\d+!?", re.I)
_PLACE = re.compile(r"(?:[a-z][a-z+]*://|~?\.{0,2}/[\w.-]+(?:/[a-z_.-]+(?:/|$)|$)|\.\.?/)")
_COMMON = re.compile(
    r"true|false|yes|no|on|off|null|nil|none|undefined|empty|string|str|text|hidden|required"
    r"|optional|nullable|hashed|encrypted|include|omit|same-origin|default|auto|test|testing|root"
    r"|admin|user|guest|postgres|mysql|redis|sandbox|live|example|development|production|localhost"
    r"|pass|passwd|password|secret|token|1234\d*",
    re.I,
)
_MADE_UP = re.compile(
    r"(?<![a-z])(?:test|dev|dummy|fake|mock|sample|demo|example|local|default|insecure)(?![a-z])",
    re.I,
)
_SECRET_WORD = re.compile(r"secret|pass|pwd|token|key|credential", re.I)
_TRIED_OUT = re.compile(r"(?:my|top|super|very)[\w-]*secret[\w-]*", re.I)
# Rules of validation, patterns, selectors and dotted names.
_CODE = re.compile(
    r"\|[a-z_]+(?:[:|]|$)|^[a-z]+:\d+$|^\^|\\[dws]|\[\w+[=\]-]|^[#.:][A-Za-z_-]+\d?$|\(\)"
    r"|^[A-Za-z_]+\d?(?:[.:\\/]+[A-Za-z_-]+\d?)+$|^[\^~]?\d+\.\d+[\w.-]*$|^[,;)+]"
)
_NAME_WITH_A_NUMBER = re.compile(r"[A-Za-z_-]+\d{1,2}(?:[_-][A-Za-z_-]+)?")


@lru_cache(maxsize=8192)
def naming_of(name: str) -> Naming:
    spaced = words(name)
    if name in ("PWD", "OLDPWD") or _NOT_SECRET.search(spaced):
        return Naming.NONE
    return next((naming for naming, pattern in _PATTERNS if pattern.search(spaced)), Naming.NONE)


def is_placeholder(value: str) -> bool:
    """Whether it stands for a secret, names one, or is a word that everybody uses."""
    if len(value) < 4 or _COMMON.fullmatch(value) or _PLACE.match(value):
        return True
    names = _VARIABLE.fullmatch(value) or _GENERIC.fullmatch(value)
    return bool(names or _PLACEHOLDER.search(value))


def is_payment_token(value: str) -> bool:
    """PayPal calls an order's id a token, and shows it to the buyer."""
    return bool(_PAYMENT_TOKEN.fullmatch(value))


def is_guessable(value: str) -> bool:
    """Whether somebody who never saw it may well type it."""
    return bool(_GUESSABLE.fullmatch(value))


def can_be_a_password(value: str) -> bool:
    """In code, a word beside `password` is more often a label or the name of a field."""
    if " " in value or len(value) < 6 or _CODE.search(value):
        return False
    if _SECRET_WORD.search(value) and re.fullmatch(r"[A-Za-z_:*.-]+\d?", value):
        return bool(_TRIED_OUT.fullmatch(value))
    return bool(re.search(r"[0-9]|[a-z][!@#$%&*]", value) or re.fullmatch(r"[a-z_-]{8,}", value))


def is_convincing(value: str) -> bool:
    """Whether a password is too much like a real one to be an example or a name."""
    mixed = len(value) >= 8 and re.search(r"\d", value) and re.search("[A-Za-z]", value)
    invented = _MADE_UP.search(value) or _NAME_WITH_A_NUMBER.fullmatch(value)
    return bool(mixed) and not invented and not is_guessable(value)


def is_distinctive(value: str) -> bool:
    """Whether it can be hidden wherever it stands, without garbling ordinary words."""
    return len(value) >= (12 if re.fullmatch(r"[A-Za-z_-]+|\d+", value) else 6)
