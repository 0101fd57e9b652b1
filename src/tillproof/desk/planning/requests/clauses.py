"""Cuts a request into clauses, and takes its budget out."""

import re
from dataclasses import dataclass
from decimal import Decimal

from tillproof.desk.catalogue.words import printable

_BULLET = re.compile(r"^\s*(?:[-*•·▪◦\u2013\u2014>+]+\s*)?(?:\[.?\]\s*|\(?\d{1,2}[.)]\s+)?")
_JOINT = re.compile(
    r"(\((?:[^()]*)\))|((?<!\d),|,(?!\d)|(?<=\d),(?=\d+ ?x? [a-z]{4})(?!\d{3})|[;!?•]"
    r"|(?<!\bno)(?<!\bapprox)(?<!\bin)\.(?= |$)|\s(?:&|\+|/)\s"
    r"|(?<!hundred)\s(?:and|plus|as well as|along with|but|then|und|et)\s)",
    re.I,
)
_JOINTS = {",": ",", "/": ","} | dict.fromkeys([*".;!?•", "but", "then"], ".")
_SIGN = r"[$€£¥]|\b(?:usd|eur|gbp|cad|aud|chf)"
_NAMED = r"[$€£¥]|(?:usd|eur|gbp|cad|aud|chf|euros?|dollars?|bucks|quid)\b"
_FIGURE = r"\d{1,9}(?:[.,]\d{3}){0,2}(?:[.,]\d\d?)?k?(?![.,]?\d)"
_MONEY = rf"(?:(?:{_SIGN}) ?{_FIGURE}|{_FIGURE} ?(?:{_NAMED}))"
_CAP = (
    r"under|below|within|up to|at most|max(?:imum)?|(?:no|not) more than|less than|(?:not |no )?"
    r"(?:to )?(?:exceed(?:ing)?|(?:go )?over)"
)
_SOFT = (
    r"(?:\W{0,3}(?:is|of|to|it|at|about|around|only|roughly|more than|"
    + _CAP
    + r")\b){0,5}\W{0,3}?"
)
_TAIL = (
    r"(?: (?:in total|total|in all|altogether|overall|max(?:imum)?|tops|or less|to spend|budget))"
)
_PER_UNIT = re.compile(
    rf"(?:\b(?:{_CAP}|at|for) |@ ?)?({_MONEY})(?: ?(?:each|apiece|ea|a piece|(?:per |/)\w+)\b)"
    rf"|(?:\bat |@ ?)({_MONEY})",
    re.I,
)
_BUDGET_FORMS = (
    r"(?:(?:with |on )?\b(?:a|my|our|the) )?(?:total |max(?:imum)? )?"
    rf"\b(?:budget|spend(?:ing)?|limit)\b{_SOFT}({_MONEY}|{_FIGURE}){_TAIL}*",
    r"\b(?:(?:keep|stay)(?:ing)? (?:it |this |the total |everything )?|total |all )?"
    rf"(?:{_CAP})\b\W{{0,2}}?({_MONEY}|{_FIGURE}(?={_TAIL}|\.?$)(?<=\d\d)){_TAIL}*",
    rf"(?:\b(?:with |on )?an? )?(?<![\d.,])({_MONEY}){_TAIL}+",
    rf"(?:\b(?:for|have|got)(?: about| around)? |(?<=[,;(]) ?|^)({_MONEY})(?= ?(?:[,;.)]|$|for ))",
)
_BUDGET = re.compile(
    r"(?:\b(?:i|we)(?:'ve| have| can| only| got){1,3} |\b(?:do not|don't) )?"
    rf"(?:{'|'.join(_BUDGET_FORMS)})",
    re.I,
)


@dataclass(frozen=True)
class Clause:
    text: str
    joint: str
    """What stands before it: `,`, `and`, or `.` for a new sentence or line."""
    most_each: Decimal | None = None


def clauses_of(text: str) -> tuple[list[Clause], Decimal | None]:
    """The clauses, and the last budget that the text names."""
    clauses, budget = [], None
    for typed in text.splitlines():
        line, named = _without_budget(_BULLET.sub("", typed).replace("\u2019", "'"))
        budget = budget if named is None else named
        joint, start = ".", 0
        for cut in [*(found for found in _JOINT.finditer(line) if found[2]), None]:
            part = line[start : cut.start() if cut else None].strip(" .")
            part = re.sub(r"^(?:and|but|plus)\b ?", "", part, flags=re.I)
            price = _PER_UNIT.search(part)
            if part := _PER_UNIT.sub("", part).strip():
                clauses.append(
                    Clause(part, joint, _amount(price[1] or price[2]) if price else None)
                )
                joint = ""
            if cut:
                mark = cut[2].strip().lower()
                joint = joint or _JOINTS.get(mark, "and")
                start = cut.end()
    return clauses, budget


def clean(text: str) -> str:
    """Line by line. A tab sets a count apart, as in rows pasted from a spreadsheet."""
    return "\n".join(printable(line.strip().replace("\t", ": ")) for line in text.splitlines())


def _without_budget(line: str) -> tuple[str, Decimal | None]:
    prices = [found.span() for found in _PER_UNIT.finditer(line)]
    amounts = []

    def take(found: re.Match[str]) -> str:
        if any(start < found.end() and found.start() < end for start, end in prices):
            return found[0]
        amounts.append(_amount(next(filter(None, found.groups()))))
        return ";"

    return _BUDGET.sub(take, line), amounts[-1] if amounts else None


def _amount(money: str) -> Decimal:
    figure = re.findall(_FIGURE, money, re.I)[0].lower()
    whole, *cents = re.split(r"[.,](?=\d\d?k?$)", figure)
    amount = Decimal(".".join(re.sub(r"\D", "", part) for part in (whole, *cents)))
    return amount * 1000 if figure.endswith("k") else amount
