"""Finds the products that fit a few words best, and says what they lack."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from tillproof.desk.catalogue import Catalogue, Product
from tillproof.desk.catalogue.products import IN_NAME
from tillproof.desk.catalogue.words import GRAMMAR, is_plural, spelled, stem, stems
from tillproof.desk.planning.requests.traits import Traits, traits_of
from tillproof.desk.planning.requests.vocabulary import FILLER, MEASURES

_MOST_COMPARED = 3_000


@dataclass(frozen=True)
class Term:
    typed: str
    word: str
    measure: str = ""

    @property
    def is_size(self) -> bool:
        return self.word[0].isdigit()


@dataclass(frozen=True)
class Found:
    products: tuple[Product, ...] = ()
    """Those that fit equally well."""
    terms: tuple[Term, ...] = ()
    missing: tuple[Term, ...] = ()
    """What the first product lacks."""
    is_loose: bool = False
    """The words occur in its text but do not name it, as `handlebars` in `Handlebar tape`."""
    respelled: tuple[str, ...] = ()

    @property
    def is_whole(self) -> bool:
        return bool(self.products) and not self.missing

    @property
    def is_sure(self) -> bool:
        return self.is_whole and not self.is_loose


class Finder:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._nearest: dict[str, str] = {}

    def find(self, text: str, hints: Iterable[str] = (), among: Sequence[Product] = ()) -> Found:
        """`hints` are stems that only break ties. `among` are the only products to choose from."""
        terms, respelled = self._terms(text)
        words = [term for term in terms if not term.is_size]
        products = list(among) or self._holders(words or terms)
        if not products:
            return Found(terms=tuple(terms), missing=tuple(terms))
        rivals = [(product, traits_of(product)) for product in products]
        # A tube that is for tyres is no tyre.
        kinds = {traits.phrases[0][-1] for _, traits in rivals if traits.phrases}
        nouns = {
            t.word for t in words if t.word in kinds and (is_plural(t.typed) or t is words[-1])
        }
        asked = _Asked(terms, nouns, frozenset(hints), stems(text))
        ranked = [(asked.rank(traits), product, traits) for product, traits in rivals]
        top = max(rank for rank, _, _ in ranked)
        best = [(product, traits) for rank, product, traits in ranked if rank == top]
        best.sort(key=lambda pair: not asked.has_kind(pair[1]))
        first, traits = best[0]
        if not among and not top[0] and asked.missing(traits):
            return Found(terms=tuple(terms), missing=tuple(terms))
        return Found(
            products=tuple(product for product, _ in best),
            terms=tuple(terms),
            missing=tuple(asked.missing(traits)),
            is_loose=not among and asked.is_loose(first, traits),
            respelled=tuple(respelled),
        )

    def names_something(self, text: str) -> bool:
        words = (term.word for term in self._terms(text)[0] if not term.is_size)
        return any(IN_NAME in self.catalogue.index.get(word, {}).values() for word in words)

    def _holders(self, terms: list[Term]) -> list[Product]:
        scores: dict[int, float] = {}
        for word in {term.word for term in terms}:
            for at, weight in self.catalogue.index.get(word, {}).items():
                scores[at] = scores.get(at, 0) + weight
        likeliest = sorted(scores, key=lambda at: (-scores[at], at))[:_MOST_COMPARED]
        products = (self.catalogue.products[at] for at in sorted(likeliest))
        # The index also has the parts of skus, which describe nothing.
        return [p for p in products if any(term.word in traits_of(p).words for term in terms)]

    def _terms(self, text: str) -> tuple[list[Term], list[str]]:
        terms, respelled = [], []
        typed = spelled(text)
        while typed:
            word, after = typed.pop(0), typed[0] if typed else ""
            if word[0].isdigit():
                measure = stem(typed.pop(0)) if after and stem(after) in MEASURES else ""
                terms.append(Term(f"{word} {after}" if measure else word, stem(word), measure))
            elif after and self._is_one_word(word, after):
                terms.append(Term(word + after, stem(word + typed.pop(0))))
            elif stem(word) in FILLER:
                continue
            elif stem(word) in self.catalogue.index:
                terms.append(Term(word, stem(word)))
            elif halves := self._halves(word):
                typed[:0] = halves
            else:
                near = self._near(stem(word))
                terms.append(Term(word, near or stem(word)))
                respelled += [word] if near else []
        return terms, respelled

    def _is_one_word(self, word: str, after: str) -> bool:
        index = self.catalogue.index
        is_grammar = word in GRAMMAR or after in GRAMMAR
        are_known = stem(word) in index and stem(after) in index
        return stem(word + after) in index and not is_grammar and not are_known

    def _halves(self, word: str) -> list[str]:
        index = self.catalogue.index
        for at in range(1, min(len(word), 20)):
            left, right = word[:at], word[at:]
            is_cut = (left.isalpha() and right.isdigit()) or min(len(left), len(right)) >= 3
            if is_cut and stem(left) in index and stem(right) in index:
                return [left, right]
        return []

    def _near(self, word: str) -> str:
        """The word of a name that this is a slip for, or a form of."""
        if word not in self._nearest:
            known = self._by_initial.get(word[0], []) if word.isalpha() else []
            slips = [other for other in known if _is_slip(word, other)]
            self._nearest[word] = next(iter(get_close_matches(word, slips, 1, 0.7)), "")
        return self._nearest[word]

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        words: dict[str, list[str]] = {}
        for word, holders in self.catalogue.index.items():
            if word.isalpha() and IN_NAME in holders.values():
                words.setdefault(word[0], []).append(word)
        return words


def _is_slip(typed: str, known: str) -> bool:
    """One letter swapped, dropped or doubled. A chair is not a chain, so few may be changed."""
    short, long = sorted((typed, known), key=len)
    if len(short) < 4 or len(long) - len(short) > 1:
        return False
    if len(short) < len(long):
        drops = (long[:at] + long[at + 1 :] for at in range(len(long)))
        return short in drops and (len(short) > 4 or set(short) == set(long) or long == known)
    differing = [at for at, (a, b) in enumerate(zip(typed, known, strict=True)) if a != b]
    if len(differing) == 2:
        return sorted(typed) == sorted(known) and differing[1] - differing[0] == 1
    return len(differing) == 1 and len(typed) >= 7


class _Asked:
    def __init__(
        self, terms: list[Term], nouns: set[str], hints: frozenset[str], said: frozenset[str]
    ) -> None:
        self._words = [term for term in terms if not term.is_size]
        self._sizes = [term for term in terms if term.is_size]
        self._nouns = nouns
        self._hints = hints
        self._said = said | {term.word for term in terms}
        # `milk` is no more `Oat milk` than it is `Milk whole`, but `chains` are never chain lube.
        self._is_broad = len(self._words) == 1 and not is_plural(self._words[0].typed)

    def missing(self, traits: Traits) -> list[Term]:
        return [
            *(
                term
                for term in self._words
                if term.word not in (traits.name if term.word in self._nouns else traits.words)
            ),
            *(term for term in self._sizes if not traits.has_size(term.word, term.measure)),
        ]

    def has_kind(self, traits: Traits) -> bool:
        return any(term.word in traits.kinds for term in self._words)

    def rank(self, traits: Traits) -> tuple[int, ...]:
        missing = self.missing(traits)
        named = sum(term.word in traits.name for term in self._words)
        is_just_that = bool(traits.phrases) and self._said.issuperset(traits.phrases[0])
        return (
            named > 0,
            all(term.is_size for term in missing),
            is_just_that if self._is_broad else self.has_kind(traits),
            -len(missing),
            named + sum(term.word in traits.name for term in self._sizes),
            len(self._hints & traits.words) + len((self._said & FILLER) - GRAMMAR & traits.name),
            traits.name - GRAMMAR - MEASURES <= self._said,
        )

    def is_loose(self, product: Product, traits: Traits) -> bool:
        if not any(term.word in traits.name for term in self._words):
            return True
        if self.has_kind(traits) or traits.kinds & self._said:
            return False
        as_written = spelled(f"{product.name} {product.description}")
        plurals = [term.typed in as_written for term in self._words if is_plural(term.typed)]
        return not all(plurals) or (not plurals and len(self._words) + len(self._sizes) < 2)
