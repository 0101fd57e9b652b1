"""Which files refer to which, judged by names alone so that it works in any language.

It errs towards too many: a wrong guess costs one needless proof, and a miss lets a bug through.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from tillproof.scan.manifests import is_manifest
from tillproof.scan.reading import can_read
from tillproof.shop.source_files import text_of

_QUOTED = re.compile(r"""(?=["'`]([\w@~#$./\\:-]{2,200})["'`])""")
# A page's script, whose address may hold a version or a template's variable.
_SCRIPT = re.compile(r"""\bsrc=["'][^"'\s]{0,200}/([\w-]+)[^/"']{0,200}["']""")
_PYTHON_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]{0,4000}\)|(?:.*\\\n)*.*)", re.M
)
_CLASS = re.compile(r"\b[A-Z]\w+")
_PACKAGE_NAME = re.compile(r'"name"\s*:\s*"(?:@[^"/]+/)?([^"]+)"')
# In these a class is found by its name, with no import of its file.
_BY_CLASS = (".rb", ".erb", ".php", ".java", ".kt", ".scala", ".groovy", ".cs", ".cshtml", ".razor")
_STANDS_FOR_ITS_FOLDER = ("index", "init")


class References:
    def __init__(self, root: Path, files: Iterable[str], shop: str) -> None:
        """Paths start at `root`. `shop` is the shop's folder: empty, or ending in a slash."""
        self._root, self._shop = root, shop
        self._files = sorted(set(files))
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_path: dict[str, set[str]] = defaultdict(set)
        self._of = cache(self._referred_to_by)
        packages = self._packages()
        for path in self._files:
            folder, name = posixpath.split(path)
            stem = _folded(name.lstrip(".").partition(".")[0])
            self._by_name[stem].add(path)
            for spelling in (path, posixpath.splitext(path)[0]):
                self._by_path[spelling].add(path)
            if stem in _STANDS_FOR_ITS_FOLDER or name.endswith(".go"):
                self._by_name[_folded(posixpath.basename(folder))].add(path)
                self._by_path[folder].add(path)
            while folder and folder not in packages:
                folder = posixpath.dirname(folder)
            for package in packages.get(folder, ()):
                self._by_name[package].add(path)

    def used_by(self, start: Iterable[str]) -> set[str]:
        """These files and all that they lead to."""
        found = set(start)
        waiting = list(found)
        while waiting:
            waiting += (new := self._of(waiting.pop()) - found)
            found |= new
        return found

    def leads_to(self, path: str, goals: set[str]) -> bool:
        return not self.used_by([path]).isdisjoint(goals)

    def _named(self, words: Iterable[str]) -> set[str]:
        """A name means the shop's own files if it has any, and only otherwise those elsewhere."""
        found: set[str] = set()
        for word in set(map(_folded, words)) - {""}:
            every = self._by_name.get(word, set())
            found |= {path for path in every if path.startswith(self._shop)} or every
        return found

    def _at(self, folder: str, relative: str) -> set[str]:
        path = posixpath.normpath(posixpath.join(folder, relative))
        # TypeScript imports `x.ts` as `x.js`.
        return self._by_path.get(path) or self._by_path.get(posixpath.splitext(path)[0], set())

    def _referred_to_by(self, path: str) -> set[str]:
        if not can_read(path) or is_manifest(path):
            return set()
        source, folder = text_of(self._root / path), posixpath.dirname(path)
        found = set(self._by_path.get(folder, ())) if path.endswith(".go") else set()
        words = [*_unquoted_names(path, source), *_SCRIPT.findall(source)]
        for quoted in set(_QUOTED.findall(source)):
            if exact := self._at(folder, quoted.lstrip("/")) if "./" in quoted else None:
                found |= exact
            elif not quoted.startswith(("/", "http:", "https:")) or "." in quoted[-5:]:
                parts = re.split(r"[/\\:]", quoted)
                words += parts[-1].split(".")[:-1] or parts[-1:]
                words += [] if can_read(quoted) else parts[-1].split(".")[-1:]
                words += parts[1:2] if quoted.startswith("@") else []
        return found | self._named(words)

    def _packages(self) -> dict[str, set[str]]:
        """The names of the repository's other packages, by their folders."""
        packages: dict[str, set[str]] = defaultdict(set)
        for path in filter(is_manifest, self._files):
            folder = posixpath.dirname(path)
            if folder and not self._shop.startswith(f"{folder}/"):
                declared = _PACKAGE_NAME.findall(text_of(self._root / path))[:1]
                packages[folder] |= set(map(_folded, [posixpath.basename(folder), *declared]))
        return packages


def _unquoted_names(path: str, source: str) -> Iterator[str]:
    if path.endswith(".py"):
        for module, names in _PYTHON_IMPORT.findall(source):
            yield from re.findall(r"\w+", f"{module} {names}")
    elif path.endswith(_BY_CLASS):
        for name in set(_CLASS.findall(source)):
            # The code of an interface, such as IPrices or Prices, is in Prices or PricesImpl.
            yield from (name, f"{name}Impl", re.sub(r"^I(?=[A-Z])|Interface$", "", name))


def _folded(name: str) -> str:
    """PriceList, price_list and price-list are one name."""
    return re.sub(r"[\W_]", "", name).lower()
