"""Which file of the project an import or a class name means."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from tillproof.scan.syntax import Language

SUFFIXES = {
    Language.JAVASCRIPT: (".ts", ".js", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts"),
    Language.PYTHON: (".py",),
    Language.PHP: (".php", ".inc"),
    Language.RUBY: (".rb",),
    Language.JAVA: (".java",),
    Language.GO: (".go",),
    Language.CSHARP: (".cs",),
}
_ALIAS = re.compile(r"^(?:[@~#$]\w*/|(?=(?:src|lib|app|server|utils|services)/))")

_Keys = Callable[[str, Language], Iterable[str]]
"""Under which keys to file a path."""


def bare(name: str) -> str:
    """A class and the file that is named after it are spelled alike by this."""
    name = name.lower().removesuffix(".class").replace("-", "_").replace(".", "_")
    return name.removeprefix("class_").replace("_", "")


class Locator:
    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._indexes: dict[tuple[str, Language, _Keys], dict[str, list[str]]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._paths:
            folder, _, name = path.rpartition("/")
            stem = name.rpartition(".")[0]
            whole_folder = stem in ("index", "__init__")
            found[bare(folder.rpartition("/")[2] if whole_folder else stem)].append(path)
        return found

    @cached_property
    def _go_packages(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._paths:
            if path.endswith(".go"):
                found[posixpath.dirname(path)].append(path)
        return found

    def named(self, name: str, language: Language, near: str) -> tuple[str, ...]:
        """The nearest file that is named after a class or module, if there is any."""
        return _nearest(self._index(name, language, _one_key).get("", []), near)

    def _index(self, name: str, language: Language, keys: _Keys) -> dict[str, list[str]]:
        """Made once for each name, since a large tree has thousands of `models` and `utils`."""
        wanted = (bare(name), language, keys)
        if wanted not in self._indexes:
            index = self._indexes[wanted] = defaultdict(list)
            for path in sorted(self._by_name.get(wanted[0], ())):
                for key in keys(path, language) if path.endswith(SUFFIXES[language]) else ():
                    index[key].append(path)
        return self._indexes[wanted]

    def package_of(self, path: str) -> list[str]:
        return self._go_packages.get(posixpath.dirname(path), [])

    def imported(self, module: str, language: Language, near: str) -> tuple[str, ...]:
        """Empty for a library."""
        if language is Language.GO:
            folders = [one for one in _endings(module) if one and one in self._go_packages]
            is_standard = "/" not in module or module.startswith(("net/", "encoding/"))
            if not folders or is_standard or re.search(r"(?i)plutov|logpacker|go-pay/", module):
                return ()
            return tuple(self._go_packages[max(folders, key=len)])
        folder = posixpath.dirname(near)
        if language is Language.PYTHON:
            dots = len(module) - len(module.lstrip("."))
            wanted = module[dots:].replace(".", "/")
            if dots:
                return self._at(posixpath.join(folder, "../" * (dots - 1), wanted), language, near)
            if "/" not in wanted:
                return self._above(wanted, language, near)
            return self._ending(wanted, language, near)
        if language in (Language.JAVA, Language.CSHARP) or "\\" in module:
            return self._qualified(re.split(r"[.\\]", module), language, near)
        if language is not Language.JAVASCRIPT:
            wanted = module.lstrip("./")
            here = self._at(posixpath.join(folder, module.lstrip("/")), language, near)
            return here or self._ending(wanted, language, near)
        if module.startswith("."):
            return self._at(posixpath.join(folder, module), language, near)
        if _ALIAS.match(module) and not module.startswith("@paypal/"):
            wanted = _ALIAS.sub("", module)
            is_scoped_package = bool(re.match(r"@\w", module)) and "/" not in wanted
            if is_scoped_package:
                wanted = module[1:]
            return self._ending(wanted, language, near)
        return ()

    def _qualified(self, steps: list[str], language: Language, near: str) -> tuple[str, ...]:
        """A library's class of the same name, such as Payment, lies in another package."""
        package = steps[-2].lower() if len(steps) > 1 else ""
        if len(steps) == 2 and steps[0] == "App":
            return self.named(steps[-1], language, near)
        index = self._index(steps[-1], language, _by_folder)
        folders = (package, "", "src", "lib")
        best = {path for folder in folders for path in _nearest(index.get(folder, []), near)}
        return _nearest(sorted(best), near)

    def _above(self, name: str, language: Language, near: str) -> tuple[str, ...]:
        for path in self._ending(name, language, near):
            holder = _without_suffix(path, language).removesuffix(name)
            if near.startswith(holder) and path != near:
                return (path,)
        return ()

    def _at(self, wanted: str, language: Language, near: str) -> tuple[str, ...]:
        wanted = _without_suffix(posixpath.normpath(wanted), language)
        index = self._index(posixpath.basename(wanted).strip("."), language, _by_place)
        return _nearest(index.get(wanted, []), near)

    def _ending(self, wanted: str, language: Language, near: str) -> tuple[str, ...]:
        wanted = _without_suffix(wanted, language)
        index = self._index(posixpath.basename(wanted), language, _by_ending)
        return _nearest(index.get(wanted, []), near)


def _nearest(paths: Sequence[str], near: str) -> tuple[str, ...]:
    """The first of these sorted paths that has most of its beginning in common with `near`."""
    if not paths:
        return ()
    place = bisect_left(paths, near)
    beside = paths[max(place - 1, 0) : place + 1]
    common = max((posixpath.commonprefix([path, near]) for path in beside), key=len)
    return (paths[bisect_left(paths, common)],)


def _one_key(_path: str, _language: Language) -> list[str]:
    return [""]


def _by_folder(path: str, _language: Language) -> list[str]:
    return [posixpath.basename(posixpath.dirname(path)).lower()]


def _by_place(path: str, language: Language) -> list[str]:
    return [_without_suffix(path, language)]


def _by_ending(path: str, language: Language) -> list[str]:
    return _endings(_without_suffix(path, language))


def _endings(path: str) -> list[str]:
    steps = path.split("/")
    return ["/".join(steps[first:]) for first in range(len(steps))]


def _without_suffix(path: str, language: Language) -> str:
    if path.endswith(SUFFIXES[language]):
        path = path.rpartition(".")[0]
    if path in ("index", "__init__"):
        return "."
    return path.removesuffix("/index").removesuffix("/__init__")
