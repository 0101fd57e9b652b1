"""What each clause of a request asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from tillproof.desk.catalogue import Catalogue, Product
from tillproof.desk.catalogue.words import folded, is_plural, spelled, stem, stems
from tillproof.desk.planning.requests.amounts import Amount, amount_of, measured
from tillproof.desk.planning.requests.counts import NUMBER, Count, Reading, readings, value_of
from tillproof.desk.planning.requests.finder import Finder, Found
from tillproof.desk.planning.requests.traits import traits_of
from tillproof.desk.planning.requests.vocabulary import FILLER, MEASURES

ASKING = re.compile(
    r"\b(?:needs?|wants?|order|buy|get|send|like|take|add|restock|reorder|require|purchase|quote"
    r"|(?:can|could|may) (?:i|we) have|give|bring|(?:low|short) o[nf]|out of|looking for"
    r"|missing|make (?:it|that))\b:?(?: (?:to|me|us|for)\b)?"
)
_PURPOSE = re.compile(r"\b(?:for|because|since|so that|so|before|by|that|which|to(?! \d))\b(?= \S)")
_SIZE = re.compile(r"\d[\d.]*(?: ?x ?\d[\d.]*c?|[- ]?(?:speed|inch|mm|cm)\b|c\b|er\b|\")")
_TIME = (
    r"hours?|days?|weeks?|months?|years?|[ap]m|o'clock|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?"
    r"|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?"
)
_SERVED = re.compile(rf" ?(?:each of )?(?:the |our |my |about )?({NUMBER}) (?!(?:{_TIME})\b)[a-z]")
_FOR_EACH = re.compile(r" (?:each|apiece|per [a-z]+)$")
_ANY_NUMBER = rf"\b{NUMBER}\b"
_CHEAPEST = re.compile(r"\bcheap(?:est|er)?\b")
MASK = re.compile("[\ue000-\uf8ff]")


@dataclass(frozen=True)
class Wish:
    text: str
    count: Count | None = None
    found: Found = field(default_factory=Found)
    by_sku: bool = False
    wants_cheapest: bool = False
    most_each: Decimal | None = None

    @property
    def has_words(self) -> bool:
        """Whether it says anything besides a count."""
        return self.by_sku or bool(self.found.terms)

    def amount(self, product: Product) -> Amount:
        return amount_of(self.count, self.found.terms, product, self.by_sku)


class WishReader:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.finder = Finder(catalogue)
        self._skus: dict[str, tuple[Product, str]] = {}
        self._read: dict[tuple[str, tuple[str, ...]], Wish] = {}

    def masked(self, text: str) -> str:
        """Each sku as one private character, so that its digits and commas mean nothing."""
        for product in sorted(self.catalogue.named_in(text), key=lambda one: -len(one.sku)):
            pattern = self.catalogue.sku_pattern(product)
            if found := pattern.search(text):
                mask = chr(0xE000 + len(self._skus) % 0x1900)
                self._skus[mask] = (product, found[0])
                text = pattern.sub(mask, text)
        return text

    def unmasked(self, text: str) -> str:
        return MASK.sub(lambda found: self._skus[found[0]][1], text)

    def has_sku(self, text: str) -> bool:
        return bool(MASK.search(text))

    def wish(self, text: str, among: Sequence[Product] = ()) -> Wish:
        key = (text, tuple(product.sku for product in among))
        if key not in self._read:
            wish = self._wish(folded(text), among)
            if wish.by_sku and not wish.found.is_whole:
                # The sku A4 of a stapler is not what `A4 paper` means.
                plain = self._wish(folded(self.unmasked(text)), among)
                wish = plain if plain.found.is_sure else wish
            self._read[key] = replace(wish, text=self.unmasked(text))
        return self._read[key]

    def _wish(self, text: str, among: Sequence[Product]) -> Wish:
        if not among and (bare := self._bare_sku(text)):
            return Wish("", None, Found((bare,)), by_sku=True)
        wants_cheapest = bool(_CHEAPEST.search(text))
        core, purpose = self._parts(_CHEAPEST.sub("", text).strip())
        sizes = " ".join(_SIZE.findall(purpose))
        purpose = _SIZE.sub("", purpose)
        served = _SERVED.match(purpose)
        core, is_for_each = _FOR_EACH.subn("", core) if served else (core, 0)
        tried = [
            (reading, self._tried(reading, sizes, _hints(purpose), among))
            for reading in readings(core)
        ]
        possible = [wish for reading, wish in tried if _holds(reading, wish.found)]
        possible = possible or [tried[-1][1]]
        wish = min(possible, key=lambda one: len(one.found.missing))
        if served and wish.count is None:
            number, note = value_of(served[1]), f"one for each of “{purpose.strip()}”"
            wish = replace(wish, count=Count(number, note=note, is_served=True))
        elif served and wish.count and wish.count.number and (is_for_each or "each" in served[0]):
            number = wish.count.number * value_of(served[1])
            note = f"{wish.count.number} for each of {served[1]}"
            wish = replace(wish, count=replace(wish.count, number=number, note=note))
        return replace(wish, wants_cheapest=wants_cheapest)

    def _parts(self, text: str) -> tuple[str, str]:
        """What is asked for, without the words that lead up to it, and what it is for."""
        for verb in reversed([*ASKING.finditer(text)]):
            before, after = text[: verb.start()], text[verb.end() :].strip()
            if re.search(rf"(?:^|\s){NUMBER} $", before):
                continue
            has_object = self.has_sku(after) or stems(after) - FILLER - stems(_numbers_in(after))
            if has_object and (self.names_something(after) or not self.names_something(before)):
                text = after if not before.strip()[:1].isdigit() or verb[0] == "need" else text
                break
            if after and not has_object:
                text = f"{after} {before}"
                break
        if (lead := re.match(rf"(\D+?):? ({NUMBER} .*)", text)) and not re.search(
            _ANY_NUMBER, lead[1]
        ):
            is_aside = not self.names_something(lead[1]) and self.names_something(lead[2])
            text = lead[2] if is_aside and (":" in text or " " in lead[1]) else text
        for cut in _PURPOSE.finditer(text):
            core = text[: cut.start()].strip()
            if self.has_sku(core) or stems(core) - FILLER - stems(_numbers_in(core)):
                whole = self.finder.find(readings(text)[-1].rest)
                is_name = whole.is_sure and stem(cut[0]) in traits_of(whole.products[0]).name
                return (text, "") if is_name else (core, text[cut.end() :])
        return text, ""

    def _bare_sku(self, text: str) -> Product | None:
        """A sku such as 1003 needs no label where it stands alone."""
        product = self.catalogue.get(text.strip(" :,"))
        is_word = product and (product.suspect or self.finder.names_something(text))
        return None if is_word else product

    def names_something(self, text: str) -> bool:
        return self.has_sku(text) or self.finder.names_something(text)

    def _tried(
        self, reading: Reading, sizes: str, hints: set[str], among: Sequence[Product]
    ) -> Wish:
        rest, count = f"{reading.rest} {sizes}", reading.count
        named = [self._skus[mask][0] for mask in dict.fromkeys(MASK.findall(rest))]
        if not among and (bare := self._bare_sku(rest)):
            return Wish("", count, Found((bare,)), by_sku=True)
        hints = hints | ({count.container} if count and count.container else set())
        found = self.finder.find(rest, hints, named or among)
        if named:
            found = Found(tuple(named), missing=() if named[0].suspect else found.missing)
        if count is None and found.products and len(found.missing) == 1:
            term = found.missing[0]
            is_loose_goods = bool(re.match(r"[\d.,]+ ?[a-z]+ of ", reading.rest))
            if len(found.products) == 1 and (
                count := measured(term, found.products[0], is_loose_goods)
            ):
                found = replace(found, missing=())
        return Wish("", count, found, by_sku=bool(named))


def _numbers_in(text: str) -> str:
    return " ".join(re.findall(_ANY_NUMBER, text))


def _hints(purpose: str) -> set[str]:
    """`for road bikes` tells road from trail. `for my bike` tells nothing."""
    words = spelled(purpose)
    is_plain = len(words) == 1 and not is_plural(words[0])
    telling = words if is_plain else words[:-1]
    return {stem(word) for word in telling if word.isalpha()} - FILLER - MEASURES


def _holds(reading: Reading, found: Found) -> bool:
    if not found.products:
        return not reading.size and not (reading.may_be_size and (_number(reading) or 0) > 99)
    traits = traits_of(found.products[0])
    if reading.size:
        in_inches = reading.size[1] == "in" and (reading.size[0], "inch") in traits.pairs
        return in_inches or (reading.size in traits.pairs and traits.name.issuperset(reading.size))
    if not reading.may_be_size or not (number := _number(reading)):
        return True
    # The 180 in `rotor 180` is no count where rotors come in 160.
    said = {term.word for term in found.terms}
    own = {word for word in traits.name - said if word[0].isdigit()}
    sizes = [Decimal(word) for word in own]
    if reading.may_be_size == "anywhere":
        sizes += [end for span in traits.ranges for end in span]
    is_stated = reading.may_be_size == "anywhere" and str(number) in traits.name - said
    return not is_stated and not any(size * 2 < number * 3 < size * 5 for size in sizes)


def _number(reading: Reading) -> int | None:
    return reading.count.number if reading.count else None
