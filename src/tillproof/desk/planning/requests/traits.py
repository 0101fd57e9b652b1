"""What a product's text says it is: its kind, its sizes and how it is packed."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from tillproof.desk.catalogue import Product
from tillproof.desk.catalogue.words import GRAMMAR, folded, spelled, stems, words_of
from tillproof.desk.planning.requests.vocabulary import HOLDERS, MEASURES

_HOLDER = "|".join(HOLDERS.split())
_PIECES = r"pcs?|pieces?|ct|count|pk|pack|stk|stuck|units?"
_NUMBER = r"(\d{1,3}(?:,\d{3})|\d{1,6})(?![.,]?\d)"
_PACK = re.compile(
    rf"\b(?:{_HOLDER}|pk|packet)(?: of |/| ?\(| ?x ?| ){_NUMBER}(?! ?(?:{'|'.join(MEASURES)})\b)"
    rf"|(?<![\w.]){_NUMBER}(?:[- ]?(?:{_PIECES})|(?:/| per | ?er[- ]?)(?:{_HOLDER}|pk))\b"
)
_COUNT_AS_UNIT = re.compile(rf"{_NUMBER}(?: (?!(?:{'|'.join(MEASURES)})\b)[a-z]+s)?")
_RANGE = re.compile(r"\b(\d{1,6}(?:\.\d+)?) ?(?:[-\u2013]|to) ?(\d{1,6}(?:\.\d+)?)(?!\d)")
_BREAK = re.compile(r"[,;:(\[/|]|\s[-\u2013\u2014]\s|\b(?:for|with|of|in|size)\b")
_COLOURS = stems("black white red green blue yellow grey brown pink purple silver clear")
_NO_KIND = GRAMMAR | _COLOURS | stems("small medium large xs xl xxl set kit pack")


@dataclass(frozen=True)
class Traits:
    name: frozenset[str]
    words: frozenset[str]
    """Of the name, the unit and the description."""
    pairs: frozenset[tuple[str, str]]
    """Each number with the word after it."""
    phrases: tuple[tuple[str, ...], ...]
    """The runs of plain words in the name. English puts the kind of thing last in a run."""
    ranges: tuple[tuple[Decimal, Decimal], ...]
    pieces: int
    """In one unit of sale."""

    @property
    def kinds(self) -> set[str]:
        return {phrase[-1] for phrase in self.phrases}

    def has_size(self, number: str, measure: str) -> bool:
        if (number, measure) in self.pairs:
            return True
        if number in self.words:
            # An 8-speed cassette with 11 teeth is not 11-speed, and 5 kg are not 5 mm.
            own = {after for before, after in self.pairs if before == number}
            return measure in ("", "c") or not (measure in self.words or (own and own <= MEASURES))
        # A width of 23-32 takes in 25, but not a wheel of 27.5 inches.
        may_be_within = measure in ("", "c", "mm") or measure in self.words
        return may_be_within and any(
            low <= Decimal(number) <= high and (number.isdigit() or bool(low % 1 or high % 1))
            for low, high in self.ranges
        )


def traits_of(product: Product) -> Traits:
    return _traits(product.name, product.unit, product.description)


@lru_cache(maxsize=20_000)
def _traits(name: str, unit: str, description: str) -> Traits:
    texts = [words_of(text) for text in (name, unit, description)]
    spans = _RANGE.findall(description)
    return Traits(
        name=frozenset(texts[0]),
        words=frozenset(word for words in texts for word in words),
        pairs=frozenset(p for words in texts for p in pairwise(words) if p[0][0].isdigit()),
        phrases=_phrases(name),
        ranges=tuple((Decimal(low), Decimal(high)) for low, high in spans),
        pieces=_pieces(folded(name), folded(unit)),
    )


def _phrases(name: str) -> tuple[tuple[str, ...], ...]:
    runs: list[list[str]] = []
    for part in _BREAK.split(_PACK.sub(",", folded(name))):
        runs.append([])
        for word in words_of(part):
            if not word.isalpha() or word in MEASURES:
                runs.append([])
            elif word not in _NO_KIND:
                runs[-1].append(word)
    return tuple(tuple(run) for run in runs if run)


def _pieces(name: str, unit: str) -> int:
    if found := _PACK.search(unit) or _COUNT_AS_UNIT.fullmatch(unit) or _PACK.search(name):
        return max(int(next(filter(None, found.groups())).replace(",", "")), 1)
    return 12 if {"dozen", "doz"} & {*spelled(unit)} else 1
