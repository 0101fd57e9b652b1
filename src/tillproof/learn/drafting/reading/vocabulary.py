"""Statuses that no honest purchase brings about, as the shop's source spells them."""

import re
from collections.abc import Collection, Iterable

# A status that is missing from its list would count as unpaid, and cause a false alarm.
_MEANINGS = {
    "paid": r"part(ial(ly)?|ly)[-_ ]?refund(ed)?|shipped|dispatched|delivered|fulfilled",
    "review": r"((needs?|manual|under|in|payment|requires)[-_ ]?)?review|on[-_ ]?hold|flagged",
    "refunded": r"(fully[-_ ]?)?refunded|reversed|charged[-_ ]?back",
}
_NEAR_A_STATUS = re.compile(r"(?i)stat(us|e)")


def further_statuses(
    sources: Iterable[str], paid: str, taken: Collection[str]
) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for text in filter(_NEAR_A_STATUS.search, sources) if paid not in ("1", "true") else ():
        for word in re.findall(r"""(?<=['"])[A-Za-z][\w -]{4,24}(?=['"])""", text):
            is_spelt_alike = (word.islower(), word.isupper()) == (paid.islower(), paid.isupper())
            for meaning, pattern in _MEANINGS.items():
                is_new = word not in (*taken, *found.get(meaning, ()))
                if is_new and is_spelt_alike and re.fullmatch(pattern, word, re.I):
                    found.setdefault(meaning, []).append(word)
    return found
