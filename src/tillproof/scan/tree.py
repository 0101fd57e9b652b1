"""The source files of a folder: which there are, and what they hold."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from tillproof.scan import gitignore, skipping
from tillproof.scan.copies import compiled_copies
from tillproof.scan.project import SIGNS
from tillproof.scan.reading import can_read
from tillproof.scan.sifting import STEMS, Holds, sifted
from tillproof.scan.skipping import Skip
from tillproof.system.user_files import decoded

LARGEST_FILE_MB = 2
_LARGEST_FILE = LARGEST_FILE_MB * 1024 * 1024
_NOT_SOURCE = frozenset({".git", ".hg", ".svn", "__pycache__"})


def printable(path: str) -> str:
    """Spells out the bytes of a name that is not UTF-8, which JSON could not hold."""
    return path if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace")


class Tree:
    def __init__(
        self, target: Path, exclude: Sequence[str] = (), include_tests: bool = False
    ) -> None:
        target = target.resolve() if target.is_dir() else target.parent.resolve() / target.name
        self._root = str(target if target.is_dir() else target.parent)
        self._exclude = (gitignore.Patterns(exclude),) if exclude else ()
        self._include_tests = include_tests
        self._texts: dict[str, str | None] = {}
        self._has_stem: dict[str, bool] = {}
        self.skipped: Counter[Skip] = Counter()
        self.unread: dict[str, str] = {}
        """Why each file that may matter was not read."""
        self.folder, stack = gitignore.above(Path(self._root))
        found = list(self._walk(stack)) if target.is_dir() else [target.name]
        copies = compiled_copies(found)
        self.skipped.update(Skip.BUILT for _ in copies)
        self._on_disk = {printable(path): path for path in sorted(found) if path not in copies}
        self.paths = list(self._on_disk)

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            self._texts[path] = self._read(path) if path in self._on_disk else None
        return self._texts[path]

    def containing(self, words: Sequence[str], among: Iterable[str] | None = None) -> list[str]:
        return list(self.each_containing(words, among))

    def each_containing(
        self, words: Sequence[str], among: Iterable[str] | None = None
    ) -> Iterator[str]:
        if not (wanted := tuple(word.encode() for word in words if word)):
            return
        paths = self.paths if among is None else list(filter(self._on_disk.get, among))
        if all(any(stem in word for stem in STEMS) for word in wanted):
            paths = [path for path in paths if self._has_stem.get(path, True)]
        known = set(filter(self._has_stem.get, paths)) if set(STEMS) <= set(wanted) else ()
        files = [f"{self._root}/{self._on_disk[path]}" for path in paths if path not in known]
        answers = sifted(files, wanted)
        for path in paths:
            holds = Holds.A_WORD if path in known else next(answers)
            if isinstance(holds, OSError):
                self._cannot_read(path, holds)
            elif holds is Holds.A_WORD:
                yield path
            else:
                self._has_stem[path] = holds is Holds.ONLY_A_STEM

    def _read(self, path: str) -> str | None:
        try:
            with Path(self._root, self._on_disk[path]).open("rb") as file:
                data = file.read(_LARGEST_FILE + 1)
        except OSError as error:
            self._cannot_read(path, error)
            return None
        text = decoded(data, "replace")
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if len(data) > _LARGEST_FILE:
            reason = f"larger than {LARGEST_FILE_MB} MB"
        elif text.count("\0") * 100 > len(text):
            reason = "binary"
        elif skip := skipping.by_text(path, text):
            reason = skip.value
        else:
            return text
        if self.containing(SIGNS, [path]):
            self.unread[path] = reason
        return None

    def _cannot_read(self, path: str, error: OSError) -> None:
        self.unread[printable(path)] = f"cannot be read: {error.strerror}"

    def _walk(self, stack: gitignore.Stack) -> Iterator[str]:
        waiting: list[tuple[str, gitignore.Stack, Collection[str]]] = [("", stack, ())]
        while waiting:
            folder, stack, beside = waiting.pop()
            try:
                with os.scandir(f"{self._root}/{folder}") as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError as error:
                self._cannot_read(folder or "./", error)
                continue
            names = frozenset(entries)
            skip = folder and skipping.by_folder_content(self._root, folder[:-1], names, beside)
            if skip:
                self.skipped[skip] += 1
                continue
            if ".gitignore" in names or ".git" in names:
                base = (self.folder or "") + folder
                stack = gitignore.entering(Path(self._root, folder), base, stack)
            for name, entry in entries.items():
                path, is_folder = folder + name, entry.is_dir(follow_symlinks=False)
                if name in _NOT_SOURCE or not (is_folder or entry.is_symlink() or can_read(path)):
                    continue
                if skip := self._reason_to_skip(path, entry, stack, names):
                    self.skipped[skip] += 1
                elif is_folder:
                    waiting.append((f"{path}/", stack, names))
                else:
                    yield path

    def _reason_to_skip(
        self, path: str, entry: os.DirEntry[str], stack: gitignore.Stack, beside: Collection[str]
    ) -> Skip | None:
        if entry.is_symlink():
            # What it points to is either outside the tree, or found under its own name.
            return Skip.LINK
        is_folder = entry.is_dir()
        if gitignore.ignores(self._exclude, path, is_folder):
            return Skip.EXCLUDED
        if gitignore.ignores(stack, (self.folder or "") + path, is_folder):
            return Skip.IGNORED
        if is_folder:
            return skipping.by_folder_name(path, beside, self._include_tests)
        if not entry.is_file():
            return Skip.SPECIAL
        return skipping.by_file_name(entry.name, self._include_tests)
