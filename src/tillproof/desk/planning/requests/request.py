"""A whole request: its wishes, what it rules out, and how its clauses lean on each other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from tillproof.desk.catalogue import Product
from tillproof.desk.catalogue.words import folded, stems
from tillproof.desk.planning.requests.clauses import Clause, clauses_of, clean
from tillproof.desk.planning.requests.counts import NUMBER
from tillproof.desk.planning.requests.finder import Found
from tillproof.desk.planning.requests.negation import NOT, affirmed, parted
from tillproof.desk.planning.requests.traits import traits_of
from tillproof.desk.planning.requests.wishes import ASKING, MASK, Wish, WishReader

_LONGEST_CLAUSE = 300
_SENTENCE = re.compile(r"\b(?:i|we|it|they|there|is|are|was|were|has|have|will|thanks?|hi|hello)\b")
_NEXT_COUNT = re.compile(rf"(?<! for)(?<! or) (?={NUMBER} ?x? |an? )", re.I)
_CORRECTION = re.compile(r"\b(?:make (?:it|that)|actually|i mean|sorry)\b")
_ALL_BUT = re.compile(r"\b(anything|everything|all|any \w+) but\b", re.I)
_HELD = re.compile(
    r"(?:(?:we|i)(?: only| just)?(?: have| got|'ve got| have got| used| sold|(?:'re| are) down to)"
    rf"|there (?:are|is))(?: only| just)? {NUMBER} (.+?)(?: left| in stock| last \w+)?",
    re.I,
)
_OF_ALL = re.compile(r"(both|all)(?: of them)? (.+)", re.I)


@dataclass
class Request:
    wishes: list[Wish] = field(default_factory=list)
    unwanted: list[Wish] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """Sentences that ask for nothing."""
    loose_counts: list[Wish] = field(default_factory=list)
    """Such as `make it 5`."""
    budget: Decimal | None = None

    def allowed(self, wish: Wish) -> tuple[Product, ...]:
        """Its products, less those that the request rules out."""
        ruled_out = {product.sku for other in self.unwanted for product in other.found.products}
        return tuple(product for product in wish.found.products if product.sku not in ruled_out)


def read_request(text: str, reader: WishReader, among: Sequence[Product] = ()) -> Request:
    """With `among`, a clause is first read as a choice between those products."""
    return _Reading(reader, among).of(text)


class _Reading:
    def __init__(self, reader: WishReader, among: Sequence[Product]) -> None:
        self._reader = reader
        self._among = among
        self._request = Request()
        self._list_start = 0

    def of(self, text: str) -> Request:
        request = self._request
        text = _ALL_BUT.sub(r"\1 except", self._reader.masked(clean(text)))
        clauses, request.budget = clauses_of(text)
        clauses = [replace(one, text=self._asked(one.text[:_LONGEST_CLAUSE])) for one in clauses]
        clauses, request.unwanted = parted(self._joined(clauses), self._wish)
        wanted = [part for clause in clauses for part in self._split(clause)]
        heading = ""
        for at, clause in enumerate(wanted):
            if clause.text.endswith(":"):
                heading = clause.text[:-1]
                if at + 1 < len(wanted):
                    continue
            neighbours = [*wanted[at + 1 : at + 2], *reversed(wanted[max(at - 5, 0) : at])]
            self._add(clause, self._completed(clause, [heading, *(one.text for one in neighbours)]))
        return request

    def _asked(self, text: str) -> str:
        """The 3 of `we have 3 chains` is not what to buy."""
        held = _HELD.fullmatch(text)
        return held[1] if held and _names_a_kind(self._wish(held[1])) else affirmed(text)

    def _wish(self, text: str) -> Wish:
        if self._among and (chosen := self._reader.wish(text, self._among)).found.is_whole:
            return chosen if chosen.has_words else replace(chosen, found=Found())
        return self._reader.wish(text)

    def _add(self, clause: Clause, wish: Wish) -> None:
        request, text = self._request, folded(wish.text)
        if not wish.has_words:
            if wish.count and request.wishes and _CORRECTION.search(text):
                request.wishes[-1] = replace(request.wishes[-1], count=wish.count)
            elif wish.count:
                request.loose_counts.append(wish)
            return
        is_statement = _SENTENCE.search(text) and not ASKING.search(text)
        is_choice = self._among and wish.found.is_whole
        if is_statement and not (
            is_choice or _names_a_kind(wish) or re.match(rf"{NUMBER}\b", text)
        ):
            request.remarks.append(wish.text)
            return
        last = request.wishes[-1].count if request.wishes else None
        if wish.count is None and last and last.is_each and clause.joint != ".":
            wish = replace(wish, count=last)
        if clause.joint == ".":
            self._list_start = len(request.wishes)
        if wish.count and wish.count.is_served:
            # In `chains and pads for 6 bikes`, the chains are for them too.
            request.wishes[self._list_start :] = [
                one if one.count or " for " in one.text else replace(one, count=wish.count)
                for one in request.wishes[self._list_start :]
            ]
        request.wishes.append(replace(wish, most_each=clause.most_each))

    def _joined(self, clauses: list[Clause]) -> list[Clause]:
        """`tubes, presta, 10` is one wish, and so is `salt and pepper mill`."""
        joined: list[Clause] = []
        for clause in clauses:
            if shared := self._shared(joined, clause):
                joined[-len(shared) :] = shared
            elif joined and (text := self._as_one(joined[-1].text, clause)):
                joined[-1] = replace(joined[-1], text=text)
            else:
                joined.append(clause)
        return joined

    def _shared(self, before: list[Clause], clause: Clause) -> list[Clause]:
        """The earlier clauses with what `both 26 inch` or `all in black` says of them."""
        said = _OF_ALL.fullmatch(clause.text)
        if not said or len(before) < 2 or _names_a_kind(self._wish(said[2])):
            return []
        starts = [at for at, one in enumerate(before) if one.joint == "."] or [0]
        earlier = before[-2:] if said[1].lower() == "both" else before[starts[-1] :]
        return [replace(one, text=f"{one.text} {said[2]}"[:_LONGEST_CLAUSE]) for one in earlier]

    def _as_one(self, before: str, clause: Clause) -> str:
        if len(before) > _LONGEST_CLAUSE or NOT.search(clause.text):
            return ""
        first, second = self._wish(before), self._wish(clause.text)
        if not first.has_words:
            return ""
        if second.count and not second.has_words:
            counted = ASKING.split(folded(clause.text))[-1].strip()
            number, _, container = counted.partition(" ")
            marked = (
                f"{before}, {counted}"
                if container or not number.isdigit()
                else f"{before}: {number}"
            )
            return marked if first.count is None and self._wish(marked).count else ""
        if clause.joint == "." or second.by_sku or not second.found.terms:
            return ""
        text = f"{before}{', ' if clause.joint == ',' else ' and '}{clause.text}"
        both = self._wish(text).found
        added = {term.word for term in second.found.terms} - {t.word for t in first.found.terms}
        if (
            not both.is_whole
            or not added
            or (first.count and self._wish(text).count != first.count)
        ):
            return ""
        name = both.products[0].name
        if clause.joint == "and":
            is_name = re.search(r" and |[&+]", name, re.I) and added <= stems(name)
            return text if is_name else ""
        narrows = set(both.products) <= set(first.found.products) and not (
            first.count and second.count
        )
        is_another = second.found.is_sure and not set(both.products) & set(second.found.products)
        return (
            text if (narrows and not is_another) or ("," in name and added <= stems(name)) else ""
        )

    def _split(self, clause: Clause) -> Iterator[Clause]:
        """Some lists have no commas: `10 tubes 2 chains`, or `A-1 10 B-2 2`."""
        text = clause.text
        if MASK.match(text) and len(MASK.findall(text)) > 1:
            parts = re.split(f"(?={MASK.pattern})", text)[1:]
            yield from (replace(clause, text=part.strip()) for part in parts)
            return
        while not self._wish(text).found.is_whole and (cut := self._first_cut(text)):
            yield replace(clause, text=text[:cut])
            text = text[cut + 1 :]
        yield replace(clause, text=text)

    def _first_cut(self, text: str) -> int:
        for cut in _NEXT_COUNT.finditer(text):
            first, rest = self._wish(text[: cut.start()]), text[cut.end() :]
            is_complete = first.count and first.found.is_sure
            if is_complete and self._wish(rest).count and self._reader.names_something(rest):
                return cut.start()
        return 0

    def _completed(self, clause: Clause, neighbours: list[str]) -> Wish:
        """`brake and gear cables`: a clause that names no kind of thing borrows one."""
        wish = self._wish(clause.text)
        if not wish.has_words or _names_a_kind(wish) or self._among:
            return wish
        for neighbour in filter(None, neighbours):
            other = self._wish(neighbour).found
            kind = _kind(other.products[0]) if other.products else set()
            for term in (term for term in other.terms if term.word in kind):
                longer = self._wish(f"{clause.text} {term.typed}")
                is_same = set(longer.found.products) == set(other.products)
                if longer.found.is_sure and not is_same:
                    return longer
        return wish


def _names_a_kind(wish: Wish) -> bool:
    said = {term.word for term in wish.found.terms}
    return wish.by_sku or any(said & _kind(product) for product in wish.found.products[:1])


def _kind(product: Product) -> set[str]:
    return {phrase[-1] for phrase in traits_of(product).phrases[:1]}
