"""Tells the count in a clause from the sizes in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tillproof.desk.catalogue.words import is_plural, spelled, stem
from tillproof.desk.planning.requests.vocabulary import CONTAINERS, MEASURES

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: at for at, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * at for at, word in enumerate(_TENS.split())
}
_FACTORS = {"dozen": 12, "doz": 12, "hundred": 100, "thousand": 1000}
_WORD = "|".join(sorted(_VALUES, key=len, reverse=True))
_DIGITS = r"[1-9]\d{0,2}(?:,\d{3}){1,3}|\d{1,12}"
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})[- ])?(?:{_WORD})"
NUMBER = (
    r"(?:(?:a )?half[- ](?:a )?dozen|(?:a )?couple(?: of)?(?: dozen| hundred)?"
    rf"|(?:(?:{_DIGITS}|{_BELOW_100}|a) )?(?:{'|'.join(_FACTORS)})(?: and {_BELOW_100})?"
    rf"|{_DIGITS}|{_BELOW_100})"
)
_N = rf"(?P<n>{NUMBER})"
_VAGUE = re.compile(r"\b(?:a few|few|several|a lot|lots|loads|plenty|many|a bunch|dozens)\b")
_ABOUT = (
    r"(?:(?:the|about|around|approx\.?|roughly|maybe|just|only|also|then|another|at least|up to"
    r"|max|say|please|me|us|some|yes|ok|with) |~ ?)*"
)
_PIECES = r"pcs?|pieces?|units?|stk|stuck|off|times|of them|of those|of these"
_LEADING = re.compile(rf"{_ABOUT}{_N}(?:(?P<x> ?[x*])(?![a-z])|(?:{_PIECES})\b|[:,]?(?: |$))")
_SPAN = re.compile(rf"{_ABOUT}{_N}(?:(?<=\d) ?[-\u2013] ?| to | or ){NUMBER} ")
_ARTICLE = re.compile(rf"{_ABOUT}(?:an?|another|a single) ")
_MARKED = re.compile(
    rf"\b(?:qty|quantity)\b\W*{_N}\b|(?<![\w.-])(?P<m>{NUMBER}) ?(?:{_PIECES})\b"
    rf"|(?:[:=(]| [-\u2013\u2014] ) ?(?P<o>{NUMBER})\)?$"
)
_TIMES = re.compile(
    rf"(?:(?<=[ (,\ue000-\uf8ff])|^|(?<=[a-z]{{3}})(?=\*))[x*](?P<gap> ?){_N}(?![\w-]|[.,]\d)"
    rf"|(?<= )(?P<m>\d{{1,6}}) ?x(?=\)?$| [a-z])"
)
_INSIDE = re.compile(rf"(?<= ){_N}(?= |$)")
# These are goods as often as they hold goods.
_THINGS = ("tube", "bar", "pot", "sleeve", "kit")
_EACH = re.compile(r"\b(?:(?:of )?(?:each|every|both)(?: of| kind of| type of| size of)?)\b")


@dataclass(frozen=True)
class Count:
    number: int | None
    """None for `a few`."""
    container: str = ""
    is_times: bool = False
    """As in `x3`, which counts what is sold and not the pieces in it."""
    is_each: bool = False
    note: str = ""
    is_served: bool = False
    """It rests on `for 6 bikes` alone."""


@dataclass(frozen=True)
class Reading:
    count: Count | None
    rest: str
    may_be_size: str = ""
    """Where a size like the count makes it doubtful: in the `name`, or `anywhere`."""
    size: tuple[str, str] | None = None
    """The reading holds only for a product that has this number before this word."""


def value_of(number: str) -> int:
    if "half" in number:
        return 6
    total = 0
    for word in re.findall(r"[\d,]+|[a-z]+", number):
        if word in _FACTORS:
            total = (total or 1) * _FACTORS[word]
        elif word[0].isdigit():
            total += int(word.replace(",", ""))
        else:
            total += 2 if word == "couple" else _VALUES.get(word, 0)
    return total


def readings(text: str) -> list[Reading]:
    """The ways to read folded text, likeliest first. The catalogue decides between them."""
    is_each = bool(_EACH.search(text))
    found = _counted(" ".join(_EACH.sub(" ", text).replace("×", " x ").split()))
    return [
        replace(one, count=replace(one.count or Count(1), is_each=True)) if is_each else one
        for one in found
    ]


def _counted(text: str) -> Iterator[Reading]:
    plain = Reading(None, text)
    if vague := _VAGUE.search(text):
        yield _reading(Count(None), "", text[: vague.start()] + text[vague.end() :])
    elif span := _SPAN.match(text):
        note = f"the lower number of “{span[0].strip()}”"
        yield replace(plain, size=(span["n"], spelled(span[0])[-1]))
        yield _reading(Count(value_of(span["n"]), note=note), "", text[span.end() :])
    elif lead := _LEADING.match(text):
        yield from _led(lead, text)
    elif later := [*_later(text)]:
        yield from later
    elif article := _ARTICLE.match(text):
        yield _reading(Count(1), "", text[article.end() :])
    else:
        yield _reading(None, "", text)


def _led(lead: re.Match[str], text: str) -> Iterator[Reading]:
    rest = text[lead.end() :].strip()
    count = Count(value_of(lead["n"]), is_times=bool(lead["x"]))
    after = next(iter(spelled(f"0 {rest}")[1:]), "")
    is_size = bool(after) and not lead["x"] and (stem(after) in MEASURES or rest[0] in "\"'")
    if is_size or (lead["x"] and rest[:1].isdigit()):
        yield from _later(text)
        yield Reading(None, text)
        if lead["x"] or after in ("m", "l"):
            yield replace(_reading(count, "", rest), may_be_size="" if is_size else "anywhere")
        return
    if after:
        yield Reading(None, text, size=(str(count.number), stem(after)))
    # In `29 tubes x3`, the first number is the size.
    yield from (one for one in _later(text) if one.count and one.count.is_times and not lead["x"])
    yield _reading(count, "", rest)


def _later(text: str) -> Iterator[Reading]:
    if marked := _MARKED.search(text):
        number = value_of(marked["n"] or marked["m"] or marked["o"])
        count = Count(number, is_times=bool(marked["n"]))
        yield Reading(count, _without(marked), "name" if marked["o"] and "(" in marked[0] else "")
        return
    if times := [*_TIMES.finditer(text)]:
        last = times[-1]
        before = " ".join(text[: last.start()].split()[-2:])
        follows_size = not last["m"] and bool(re.search(r"\d[^ ]*(?: inch)?$", before))
        count = Count(value_of(last["n"] or last["m"]), is_times=True)
        if follows_size:
            yield Reading(None, text)
        yield Reading(count, _without(last), "anywhere" if follows_size and last["gap"] else "")
        return
    for inside in _INSIDE.finditer(text):
        before, after = text[: inside.start()], text[inside.end() :]
        if inside["n"] == "one" or any(stem(w) in MEASURES for w in spelled(f"0 {after}")[1:2]):
            continue
        reading = _reading(Count(value_of(inside["n"])), before, after)
        if reading.count and reading.count.container:
            yield reading
        else:
            yield Reading(None, text)
            yield replace(reading, may_be_size="name")


def _without(found: re.Match[str]) -> str:
    return f"{found.string[: found.start()]} {found.string[found.end() :]}"


def _reading(count: Count | None, before: str, after: str) -> Reading:
    """Takes the container off `bottles of lube`, and leaves it on `bottle cages`."""
    after = re.sub(rf"^\s*(?:(?:more|extra|new|of|{_PIECES})\b ?)+", "", after).strip()
    word, _, rest = after.partition(" ")
    is_container = word.isalpha() and stem(word) in CONTAINERS
    is_counted = count and (rest or before) and (is_plural(word) or not rest)
    if is_container and (rest.startswith("of ") or (is_counted and stem(word) not in _THINGS)):
        return Reading(
            replace(count or Count(None if is_plural(word) else 1), container=stem(word)),
            f"{before} {rest}",
        )
    return Reading(count, f"{before} {after}".strip())
