"""The matcher's questions, and the short answers that people give to them.

The matcher keeps nothing between attempts. It finds an answer again by how its question opens,
so an opening holds nothing that can change, such as the stock.
"""

import re
from collections.abc import Mapping, Sequence

from tillproof.core.money import Money
from tillproof.desk.catalogue import Catalogue, Product
from tillproof.desk.catalogue.words import folded, stems
from tillproof.desk.planning.plan import shortened
from tillproof.desk.planning.requests.wishes import Wish

MOST_OPTIONS = 6
OVER_BUDGET = "What should be left out or reduced?"

_OPENINGS = ("Which product is “", "How many for “", "The stock is short for “", OVER_BUDGET)
_CHOOSE = "Give its number, a word that sets it apart, or “skip”: "
_POLITE = (
    r"(?:\W+(?:please|thanks|thank you|then|it|that|this|them|those|ones?|for now|is fine))*\W*"
)
_YES = re.compile(
    r"(?:\W*(?:y|yes|yeah|yep|ok|okay|sure|fine|correct|right|go ahead|do|ja|oui|si|please|that's"
    r"|that is|that one|(?:i'll |we'll )?take|will do|that|good|sounds good)\b)+" + _POLITE
)
_SKIP = re.compile(
    r"(?:\W*(?:n|no|nope|none|neither|nothing|0|zero|skip|drop|remove|cancel|forget|never ?mind"
    r"|leave(?: it| them| that)?(?: out| off)?|not needed"
    r"|(?:i |we )?(?:don'?t|do not) (?:need|want)|of (?:these|them|those)|just|nein|non)\b)+"
    + _POLITE
)
_ANY = re.compile(
    r"\b(?:cheap(?:est|er)?|whichever|whatever|you (?:choose|pick|decide)|(?:don'?t|do not) (?:care"
    r"|mind)|(?:doesn'?t|does not) matter)\b"
    r"|^\W*(?:any|either)(?: one| of them| is fine| will do)?\W*$"
)
_ALL = re.compile(
    r"\b(?:all|both|everything|the rest|what(?:ever)? (?:you|is|there|'s)|max|as many)"
)
_ORDINALS = ("first|1st|former", "second|2nd", "third|3rd", "fourth|4th", "fifth|5th", "sixth|6th")


class Answers:
    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._left = [pair for pair in pairs if pair[0].startswith(_OPENINGS)]
        self.others = [answer for question, answer in pairs if not question.startswith(_OPENINGS)]

    def take(self, opening: str) -> str | None:
        """The oldest answer to that question that has not been used."""
        for at, (question, _) in enumerate(self._left):
            if question.startswith(opening):
                return self._left.pop(at)[1]
        return None


def _plain(answer: str) -> str:
    return folded(answer[:200]).replace("\u2019", "'").strip()


def says_yes(answer: str) -> bool:
    return bool(_YES.fullmatch(_plain(answer)))


def says_skip(answer: str) -> bool:
    return bool(_SKIP.fullmatch(_plain(answer)))


def says_any(answer: str) -> bool:
    return bool(_ANY.search(_plain(answer)))


def says_all(answer: str) -> bool:
    return bool(_ALL.search(_plain(answer)))


def option_in(answer: str, options: Sequence[Product]) -> Product | None:
    shown, text = options[:MOST_OPTIONS], _plain(answer)
    for number, (product, words) in enumerate(zip(shown, _ORDINALS, strict=False), 1):
        last = "|last|latter" if number == len(shown) else ""
        choice = rf"(?:option |number |no\.? |#|\()?(?:{number}|{words}{last})(?: option)?"
        if re.fullmatch(rf"(?:(?:i'll |we'll )?take )?(?:the )?{choice}{_POLITE}", text):
            return product
    return None


def said(wish: Wish) -> str:
    return f"“{shortened(wish.text, length=80)}”"


def named(product: Product) -> str:
    return (
        product.sku if product.suspect else f"{shortened(product.name, length=70)} ({product.sku})"
    )


def which(wish: Wish) -> str:
    return f"Which product is {said(wish)}?"


def how_many(wish: Wish) -> str:
    return f"How many for {said(wish)}?"


def short(wish: Wish) -> str:
    return f"The stock is short for {said(wish)}."


def choices(wish: Wish, catalogue: Catalogue, available: Mapping[str, int]) -> str:
    found = wish.found
    withheld = _withheld(wish, catalogue) if not found.is_sure else ""
    if not found.products:
        return (
            f"Nothing in the catalogue matches. {withheld}Name a product or its sku, or say “skip”."
        )
    options = [_option(one, catalogue, available) for one in found.products[:MOST_OPTIONS]]
    lack = " ".join(term.typed for term in found.missing)
    why = f"Nothing also matches “{shortened(lack, length=60)}”. {withheld}" if lack else withheld
    if len(found.products) == 1:
        return f"{why}The nearest is {options[0]}. Say “yes”, name another, or say “skip”."
    more = len(found.products) - len(options)
    listed = "; ".join(f"({number}) {option}" for number, option in enumerate(options, 1))
    rest = f"; and {more:,} more" if more else ""
    return f"{why}{_CHOOSE}{listed}{rest}."


def parts_of(question: str) -> tuple[str, str, list[str]]:
    """For a page: what is asked, what explains it, and the options in their order."""
    head, _, listed = question.partition(_CHOOSE)
    asked, mark, about = head.partition("? ")
    options: list[str] = []
    for number in range(MOST_OPTIONS, 0, -1):
        if f"; ({number}) " in f"; {listed}":
            listed, _, option = listed.rpartition(f"({number}) ")
            options.insert(0, option.rstrip("; ."))
    return asked + mark.strip(), about, options


def _option(product: Product, catalogue: Catalogue, available: Mapping[str, int]) -> str:
    price = Money(amount=product.price, currency=catalogue.currency)
    unit = "" if product.suspect or product.unit in ("", "each") else f" per {product.unit[:30]}"
    sold_out = ", sold out" if available.get(product.sku, 1) < 1 else ""
    return f"{named(product)}, {price}{unit}{sold_out}"


def _withheld(wish: Wish, catalogue: Catalogue) -> str:
    words = {term.word for term in wish.found.terms if not term.is_size}
    for product in catalogue.suspects if words else ():
        if words <= stems(product.name):
            sku = shortened(product.sku, length=40)
            why = "One product is held back, as its text reads like instructions"
            return f"{why}: to buy it, write “sku {sku}”. "
    return ""
