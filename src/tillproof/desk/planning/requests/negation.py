"""Parts what a request asks for from what it rules out."""

import re
from collections.abc import Callable
from dataclasses import replace

from tillproof.desk.catalogue.words import stems
from tillproof.desk.planning.requests.clauses import Clause
from tillproof.desk.planning.requests.counts import NUMBER
from tillproof.desk.planning.requests.traits import traits_of
from tillproof.desk.planning.requests.wishes import Wish

NOT = re.compile(
    r"(?:\b(?:we|i) )?\b(?:(?:do not|don'?t|won'?t|no need to|no longer|never) (?:think (?:we|i) )?"
    r"(?:need|want|order|buy|get|add|include|send)|no need for|no(?![-.]| \d)|not|without|except"
    r"|excluding|exclude|skip|^drop|drop(?= the)|remove|cancel|forget|leave out|neither|instead of"
    r"|rather than|(?:already|still) (?:have|got)|(?:have|got) (?:enough|plenty of))\b",
    re.I,
)
_NOT_AFTERWARDS = re.compile(
    r"(.+?)\W+(?:are (?:fine|ok|covered)|(?:are |is )?not (?:needed|required|necessary)"
    r"|none|no|(?:we|i) (?:already )?have(?: enough| plenty| already)?)$|leave (.+) out$",
    re.I,
)
_SEEMING = re.compile(
    r"\b(?:(?:we|i) have |there (?:are|is) )?no (?:more )?(.+) left\b"
    r"|\b(?:(?:do not|don'?t) forget|no (?:wait|actually|sorry)|why not|not only)\b",
    re.I,
)
_WANTED_AGAIN = re.compile(rf" (?=(?:just |only )?(?:{NUMBER}|an?) )", re.I)


def affirmed(text: str) -> str:
    """`no chains left` and `don't forget the chains` both ask for chains."""
    return _SEEMING.sub(r"\1", text).strip()


def parted(clauses: list[Clause], read: Callable[[str], Wish]) -> tuple[list[Clause], list[Wish]]:
    wanted, refused = [], []
    is_negated = False
    for at, clause in enumerate(clauses):
        text = clause.text
        goes_on = is_negated and not read(text).count and _goes_on(clauses[at : at + 6])
        cut, after = NOT.search(text), _NOT_AFTERWARDS.match(text)
        if cut and _is_in_name(cut[0], read(text)):
            cut = after = None
        is_negated = bool(cut or goes_on)
        if after or goes_on:
            refused.append(after[1] or after[2] if after else text)
        elif cut:
            unwanted, again = _up_to_next_wish(text[cut.end() :], read)
            refused.append(unwanted)
            wanted += [replace(clause, text=part) for part in (text[: cut.start()], again)]
        else:
            wanted.append(clause)
    wanted = [replace(clause, text=clause.text.strip(" (,")) for clause in wanted]
    parts = (
        part.strip()
        for text in refused
        if not re.search(r"\b(?:other|else)\b", text, re.I)
        for part in re.split(r"\bn?or\b", text, flags=re.I)
    )
    return wanted, [wish for wish in map(read, parts) if _is_named(wish)]


def _is_in_name(word: str, wish: Wish) -> bool:
    return wish.found.is_sure and stems(word) <= traits_of(wish.found.products[0]).name


def _is_named(wish: Wish) -> bool:
    """`without powder` does not rule out what is described as powder-free."""
    words = {term.word for term in wish.found.terms}
    is_whole = wish.found.is_whole
    return is_whole and (wish.by_sku or bool(words & traits_of(wish.found.products[0]).name))


def _up_to_next_wish(text: str, read: Callable[[str], Wish]) -> tuple[str, str]:
    for cut in _WANTED_AGAIN.finditer(text):
        left, right = text[: cut.start()], text[cut.end() :]
        if read(left).found.terms and read(right).count and read(right).found.products:
            return left, right
    return text, ""


def _goes_on(clauses: list[Clause]) -> bool:
    """Whether the first still falls under the `no` before it, as in `no tyres, tubes or chains`."""
    if re.match(r"(?:just|only|we|i|an?|some|the)\b", clauses[0].text, re.I):
        return False
    for clause in clauses:
        if clause.joint != ",":
            return clause is clauses[0] and clause.joint == "and"
        if re.search(r"\bn?or\b", clause.text, re.I):
            return True
    return False
