"""Turns text into words that can be compared: no case, no accents, no plurals."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"(?<![^\W_])[a-z]{1,2}\d+(?:\.\d+)?|\d+(?:[.,]\d+)?|[^\W\d_]+")
_CLIPPED = re.compile(r"(?<=\w)['\u2019](?:s|m|d|re|ll|ve)\b|\b[ld]['\u2019](?=\w)")
_INCHES = re.compile(r"""(?<=\d)(?:\s?(?:"|''|”|″)|in\b|er\b)""")
_TIMES = re.compile(r"(?:(?<=\d)|(?<=\dc)|(?<=\dmm)|(?<=\dcm)|(?<= ))[x×*](?= ?\d)")
_SIZES = {"s": "small", "m": "medium", "l": "large"}
_SPELLINGS = {
    "tyre": "tire tires",
    "grey": "gray",
    "colour": "color colors",
    "aluminium": "aluminum",
    "inch": "inches zoll pouces pulgadas",
    "l": "litre litres liter liters ltr",
    "m": "metre metres meter meters",
    "mm": "millimetre millimetres millimeter millimeters",
    "kg": "kilo kilos kilogram kilograms kgs",
    "g": "gram grams",
    "ml": "millilitre millilitres milliliter milliliters",
    "cm": "centimetre centimetres centimeter centimeters",
    "lb": "lbs",
    "oz": "ounce ounces",
    "pack": "pk pkt packet packets",
    "lube": "lubricant lubricants",
    "disc": "disk disks",
    "speed": "spd sp fach",
    "knife": "knives",
    "shelf": "shelves",
    "loaf": "loaves",
    "leaf": "leaves",
    "scarf": "scarves",
    "mouse": "mice",
    "foot": "feet ft",
}
_SAME = {other: word for word, others in _SPELLINGS.items() for other in others.split()}


def folded(text: str) -> str:
    """In lower case, without accents or characters that do not show."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.replace("″", '"')).casefold()
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))


def printable(text: str) -> str:
    """On one line, without control characters, direction marks or lone surrogates."""
    spaced = " ".join(text.split())
    if not spaced.isprintable():
        spaced = " ".join("".join(filter(str.isprintable, spaced)).split())
    return unicodedata.normalize("NFC", spaced)


def spelled(text: str) -> list[str]:
    """Words and numbers apart, so that `11-speed` and `11speed` agree. `A4` stays whole."""
    plain = _TIMES.sub(" ", _INCHES.sub(" inch ", folded(text)))
    words = _WORD.findall(_CLIPPED.sub("", plain).replace("extra large", "xl"))
    # After a number, the letter is a litre or a metre.
    return [
        _SIZES[word] if word in _SIZES and not (at and words[at - 1][0].isdigit()) else word
        for at, word in enumerate(words)
    ]


def words_of(text: str) -> list[str]:
    return [stem(word) for word in spelled(text)]


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """The same for a word and its plural. It need not be a word itself."""
    if word[0].isdigit():
        return re.sub(r"\.?0*$", "", word.replace(",", ".")) if not word.isdigit() else word
    word = _SAME.get(word, word)
    if is_plural(word):
        word = word[:-1]
    # Any other e stays, or a tube would be a tub.
    if len(word) > 3 and word.endswith("e") and word[-2] in "sxzhoi":
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 3 and word.endswith("y") else word


def is_plural(word: str) -> bool:
    return len(word) > 3 and word.endswith("s") and not word.endswith("ss")


def stems(text: str) -> frozenset[str]:
    return frozenset(words_of(text))


def likely_stems(text: str) -> list[str]:
    """Those of `stems` and perhaps one more, in a fraction of the time for a large catalogue."""
    parts = text.lower().replace("extra large", "xl").split()
    return [word for part in parts for word in _stems_of_part(part)]


@lru_cache(maxsize=65_536)
def _stems_of_part(part: str) -> frozenset[str]:
    return stems(part) | {letter for letter in _SIZES if letter == part.strip(",.()")}


GRAMMAR = stems(
    "a an the of for to in on at by with and or from as per is are be it its this that these "
    "those my our your me us i we you some any please der die das den ein eine einen und fur mit "
    "von le la les un une de du des et pour avec el los las una y para con"
)
"""Words that say nothing about which product is meant."""
