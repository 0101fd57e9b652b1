"""The patterns of .gitignore files, as a walk from the top meets them."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from tillproof.system.user_files import MB, Unreadable, read_bytes

LARGEST_BYTES = 10 * MB

# pathspec matches all that lies below a match too. A walk needs only the entry itself, which
# `fullmatch` gives once the pattern is anchored, and anchored patterns are much faster.
_ANCHOR = "x/"
_MOST_WILDCARDS = 5
"""With many more, matching one long name could take for ever."""


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    by_name: bool
    folders_only: bool
    ignores: bool


def _compiled(line: str) -> _Pattern | None:
    body = re.sub(r"(?<!\\)\s+$", "", line).removeprefix("!")
    stem = body.rstrip("/")
    if not stem or line.startswith("#"):
        return None
    if len(re.findall(r"\*+", stem)) > _MOST_WILDCARDS:
        raise ValueError(line)
    stem = re.sub(r"^\*\*/(?=[^/]+$)", "", stem)
    glob = re.sub(r"(^|/)\*\*$", r"\1**/*", stem.lstrip("/"))
    [pattern] = GitIgnoreSpec.from_lines([f"/{_ANCHOR}{glob}"], backend="simple").patterns
    if pattern.regex is None:
        raise ValueError(line)
    return _Pattern(pattern.regex, "/" not in stem, body.endswith("/"), not line.startswith("!"))


def is_valid(line: str) -> bool:
    try:
        return _compiled(line) is not None
    except (ValueError, re.error):
        return False


def _any_of(patterns: Iterable[_Pattern]) -> re.Pattern[str]:
    each = (re.sub(r"\(\?P<\w+>", "(?:", p.regex.pattern).removeprefix("^") for p in patterns)
    return re.compile("|".join(each) or "(?!)")


class Patterns:
    """Those of one file. `base` is its folder: empty, or ending in a slash."""

    def __init__(self, lines: Iterable[str], base: str = "") -> None:
        self._base = len(base)
        self._last_first: list[_Pattern] = []
        for line in lines:
            # Like git, this passes over a pattern that makes no sense.
            with suppress(ValueError, re.error):
                if pattern := _compiled(line):
                    self._last_first.insert(0, pattern)
        self._names = _any_of(pattern for pattern in self._last_first if pattern.by_name)
        self._paths = _any_of(pattern for pattern in self._last_first if not pattern.by_name)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        name, within = _ANCHOR + path.rpartition("/")[2], _ANCHOR + path[self._base :]
        if self._names.fullmatch(name) or self._paths.fullmatch(within):
            for regex, by_name, folders_only, ignores in self._last_first:
                if (is_folder or not folders_only) and regex.fullmatch(name if by_name else within):
                    return ignores
        return None


Stack = tuple[Patterns, ...]
"""The nearest file first."""


def ignores(stack: Stack, path: str, is_folder: bool) -> bool:
    for patterns in stack:
        if (verdict := patterns.verdict(path, is_folder)) is not None:
            return verdict
    return False


def entering(folder: Path, base: str, stack: Stack) -> Stack:
    """What holds inside a folder. A repository of its own starts afresh."""
    if os.path.lexists(folder / ".git"):
        stack = _read(folder / ".git" / "info" / "exclude", base)
    return _read(folder / ".gitignore", base) + stack


def _read(file: Path, base: str) -> Stack:
    with suppress(OSError, Unreadable):
        if file.is_file() and not file.is_symlink():
            # git reads no UTF-16, so such a file must hide nothing here either.
            text = read_bytes(file, LARGEST_BYTES).decode("utf-8-sig", "surrogateescape")
            return (Patterns(re.split(r"\r\n?|\n", text), base),)
    return ()


def above(folder: Path) -> tuple[str | None, Stack]:
    """Where a folder lies in its repository, if in any, and the patterns of those above it."""
    top = next((up for up in (folder, *folder.parents) if os.path.lexists(up / ".git")), None)
    if top is None:
        return None, ()
    base, overruled = "", False
    stack: Stack = ()
    for name in folder.relative_to(top).parts:
        stack = entering(top / base, base, stack)
        overruled |= ignores(stack, base + name, True)
        base += f"{name}/"
    # Whoever names a folder that is ignored, or whose every file is, wants it scanned.
    return base, () if overruled or ignores(stack, f"{base}\0", False) else stack
