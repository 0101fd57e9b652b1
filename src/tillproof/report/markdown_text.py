"""Keeps other people's text from acting as GitHub's Markdown."""

import re

from tillproof.report.plain import plain

_LONGEST = 500
_MOST_LINES = 20
# GitHub finds mentions, references, addresses, commits, emoji and formulas after it has undone
# every escape. Only code is left alone.
_ACTIVE = re.compile(r"[@#$]|:\S|www\.|gh-\d|[0-9a-f]{7}", re.I)
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~]|^[-+=]|(?<=\d)[.)]$")
# These would end a code span or a table's cell, or spell another tool's marker.
_NOT_IN_CODE = re.compile(r"([`|<])")


def text(words: str) -> str:
    """One line of prose, which is safe in a heading, a list or a table's cell."""
    each = _one_line(words).split(" ")
    return " ".join(_inert(word) if _ACTIVE.search(word) else _escaped(word) for word in each)


def code(words: str) -> str:
    parts = filter(None, _NOT_IN_CODE.split(_one_line(words)))
    return "".join(_entity(part) if _NOT_IN_CODE.match(part) else f"`{part}`" for part in parts)


def fenced(output: str) -> str:
    """The end of what a program printed."""
    lines = plain(output.replace("\r\n", "\n")).strip("\n").split("\n")[-_MOST_LINES:]
    body = "\n".join(_cut(line, 200) for line in lines).replace("<!--", "<! --")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}text\n{body}\n{fence}"


def _inert(word: str) -> str:
    stem = word.rstrip(").,;")
    return code(stem) + word[len(stem) :]


def _escaped(word: str) -> str:
    return _MARKUP.sub(lambda found: _entity(found[0]), word)


def _entity(character: str) -> str:
    return f"&#{ord(character)};"


def _one_line(words: str) -> str:
    return _cut(plain(" ".join(words.split())), _LONGEST)


def _cut(line: str, most: int) -> str:
    return line if len(line) <= most else f"{line[: most - 1]}…"
