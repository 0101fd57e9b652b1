"""Finds the files that call the project's PayPal code without naming PayPal."""

import posixpath
import re
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from tillproof.scan.flow.events import Flow
from tillproof.scan.flow.locating import SUFFIXES
from tillproof.scan.syntax import Kind, Language, Module

if TYPE_CHECKING:
    from tillproof.scan.project import Files

MOST_FILES = 100
_MOST_CANDIDATES = 2000


class _Wanted(NamedTuple):
    module: Module
    functions: set[str]
    holders: list[str]
    """The names by which another file would refer to the module."""

    def is_called_in(self, path: str, text: str) -> bool:
        if not path.endswith(SUFFIXES[self.module.language]):
            return False
        is_beside = posixpath.dirname(path) == posixpath.dirname(self.module.path)
        return (is_beside or any(name in text for name in self.holders)) and any(
            re.search(rf"\b{re.escape(name)}\b", text) for name in self.functions if name in text
        )


def callers_of(flows: Sequence[Flow], files: "Files") -> list[str]:
    """Files that name a function which calls PayPal, and also its module or class."""
    by_module: dict[Module, _Wanted] = {}
    for flow in flows:
        module, node = flow.start
        if flow.operations and node.name and not flow.takes_a_request:
            if module not in by_module:
                by_module[module] = _Wanted(module, set(), _names_of(module))
            by_module[module].functions.add(node.name)
    wanted = [one for one in by_module.values() if one.holders]
    if not wanted:
        return []
    signs = {name.lower() for one in wanted for name in one.functions}
    suffixes = tuple({suffix for one in wanted for suffix in SUFFIXES[one.module.language]})
    # Outside a folder that is named after PayPal, a caller has to name it too.
    folders = tuple({re.sub(r"(?i)^(.*paypal[^/]*/)?.*", r"\1", one.module.path) for one in wanted})
    among = [path for path in files.paths if path.endswith(suffixes) and path.startswith(folders)]
    holders = {name.lower() for one in wanted for name in one.holders}
    in_go = [path for path in among if path.endswith(".go")]
    knowing = dict.fromkeys([*files.containing(sorted(holders), among), *in_go])
    candidates = files.containing(sorted(signs), knowing)[:_MOST_CANDIDATES]
    found = (p for p in candidates if any(w.is_called_in(p, files.text(p) or "") for w in wanted))
    return list(islice(found, MOST_FILES))


def _names_of(module: Module) -> list[str]:
    """Those that hold the word PayPal are left out: their users have been found by it."""
    folder, _, name = module.path.rpartition("/")
    stem = name.rpartition(".")[0]
    is_go = module.language is Language.GO
    names = [
        (posixpath.basename(folder) or stem) if is_go or stem in ("index", "__init__") else stem
    ]
    for known in module.nodes[Kind.CLASS]:
        names += [known.name, *(base.name for base in known.parts[0].parts)]
    return [name for name in names if len(name) > 1 and (is_go or "paypal" not in name.lower())]
