"""Which currency a catalogue is in."""

import re
import unicodedata

from tillproof.core.errors import InputError
from tillproof.desk.catalogue.entries import Fault, Sheet, quoted

USUAL = "USD"

_CODES = (
    "AED ARS AUD BGN BHD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JOD "
    "JPY KES KRW KWD MXN MYR NGN NOK NZD OMR PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TND TRY "
    "TWD UAH USD VND ZAR"
)
# The first code is taken for a sign that several currencies share.
_SIGNS = {
    "$": "USD CAD AUD NZD SGD HKD MXN TWD ARS CLP COP",
    "dollar dollars": "USD CAD AUD NZD SGD HKD TWD",
    "¥": "JPY CNY",
    "kr": "SEK NOK DKK ISK",
    "€ euro euros": "EUR",
    "£": "GBP",
    "us$": "USD",
    "c$ ca$": "CAD",
    "a$ au$": "AUD",
    "nz$": "NZD",
    "hk$": "HKD",
    "s$": "SGD",
    "mx$": "MXN",
    "nt$": "TWD",
    "r$": "BRL",
    "fr sfr": "CHF",
    "zł": "PLN",
    "kč": "CZK",
    "円 yen": "JPY",
    "₹": "INR",
    "₪": "ILS",
    "₱": "PHP",
    "฿": "THB",
    "₩": "KRW",
    "₽ \u0440\u0443\u0431": "RUB",
}
_MEANINGS = {code.lower(): [code] for code in _CODES.split()} | {
    sign: codes.split() for signs, codes in _SIGNS.items() for sign in signs.split()
}
_ANY = "|".join(map(re.escape, sorted(_MEANINGS, key=len, reverse=True)))
_SIGN = re.compile(rf"(?:(?<![^\W\d_])(?:{_ANY})(?![^\W\d_])|[€£$¥])(?:\.(?!\d))?")


def without_currency(text: str) -> tuple[str, list[str]]:
    """The rest of the text in lower case, and the signs and codes that were taken out."""
    if not text.strip("0123456789.,"):
        return text, []
    lower = text.lower()
    return _SIGN.sub(" ", lower).strip(), [sign.rstrip(".") for sign in _SIGN.findall(lower)]


def settle_currency(sheet: Sheet, option: str | None) -> str:
    possible, source = _given(option), "--currency says"
    for sign, place in sheet.currencies.items():
        meanings = _meanings(sign, place)
        if possible and not set(possible) & set(meanings):
            raise Fault(
                place,
                f"the currency is {sign.upper()}, but {source} {possible[0]}.",
                "Prices are never converted. Keep one currency in the file and in --currency.",
            )
        if not possible:
            source = f"{place} has"
        possible = [code for code in possible or meanings if code in meanings]
    if len(possible) == 1:
        return possible[0]
    if possible:
        chosen, why = possible[0], "Several currencies use the file's sign"
    elif len(titled := _in_title(sheet.title)) == 1:
        chosen, why = titled.pop(), "Only the title names a currency"
    else:
        chosen, why = USUAL, "The file names no currency"
    sheet.notes.append(f"{why}, so prices are taken as {chosen}. Use --currency for another.")
    return chosen


def _given(option: str | None) -> list[str]:
    if option is None:
        return []
    if not re.fullmatch(r"[A-Za-z]{3}", option.strip()):
        hint = "Give three letters, such as --currency EUR."
        raise InputError(f"--currency is {quoted(option)}, which is not a currency's code.", hint)
    return [option.strip().upper()]


def _meanings(sign: str, place: str) -> list[str]:
    sign = unicodedata.normalize("NFKC", sign)
    if known := _MEANINGS.get(sign.lower().rstrip(".")):
        return known
    if re.fullmatch(r"[A-Za-z]{3}", sign):
        return [sign.upper()]
    raise Fault(place, f"{quoted(sign)} is not a currency.", "Write a code such as EUR.")


def _in_title(title: str) -> set[str]:
    # In prose, `try` and `Ron` are no currencies.
    signs = re.findall(r"\b[A-Z]{3}\b|[€£]|\b[Ee]uros?\b", title)
    return {_MEANINGS[sign.lower()][0] for sign in signs if sign.lower() in _MEANINGS}
