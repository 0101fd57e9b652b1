"""The user's tree as it was when the loop began. It is read once, and never written."""

import os
from pathlib import Path

from tillproof.core.errors import InputError
from tillproof.engine.copying import copy_shop
from tillproof.repair import trees
from tillproof.repair.change import Change, Content, Edit
from tillproof.repair.gates import Limits
from tillproof.repair.listing import Ignored, files_under
from tillproof.repair.secrets import Secrets, is_withheld
from tillproof.shop.file import ShopFile
from tillproof.shop.secrets import secrets_of

LARGEST_FILE = 2 * 1024 * 1024
_HEAD = 4096
_NOT_CODE = (".toml", ".md", ".txt", ".patch", ".gitignore")


class Original:
    def __init__(self, file: ShopFile, top: Path, frozen: Path) -> None:
        copy_shop(top, frozen)
        self.file = file
        self.top = top
        self.frozen = frozen
        self.shop_file = (file.folder.resolve() / file.path.name).relative_to(top).as_posix()
        self.ignored = Ignored(top)
        self.secrets = Secrets()
        self.own: list[str] = []
        """The files that an agent gets."""
        self.withheld: list[str] = []
        self._sort_files()
        self.secrets.add(secrets_of(file))
        self.secrets.add_named({**os.environ, **file.borrowed_values})
        self.limits = Limits.of(file, top, self.withheld, self.secrets)
        if all(path.endswith(_NOT_CODE) for path in self.own):
            raise InputError(
                f"{top} holds none of the shop's code, so there is nothing to patch.",
                "Keep the shop file in a checkout of the shop, or name that with --source.",
            )

    def content(self, path: str) -> Content | None:
        return trees.content_inside(self.frozen, path)

    def write_own(self, folder: Path, change: Change = ()) -> None:
        trees.remove(folder)
        folder.mkdir(parents=True)
        for path in self.own:
            trees.put(folder, path, self.content(path))
        trees.make(folder, change)

    def stand_ins(self) -> Change:
        """Its secret files, with made-up values for all that the shop file does not rely on."""
        told = " ".join([self.file.source.text, *self.file.borrowed_values.values()])
        needed = {told[f.start : f.end].encode() for f in self.secrets.occurrences(told)}
        edits = []
        for path in self.withheld:
            real = trees.content_at(self.frozen, path, LARGEST_FILE)
            if real is None or real.kind == "link" or len(real.data) == LARGEST_FILE:
                continue
            made_up = self.secrets.stand_in(path, real.data)
            pairs = zip(real.data.split(b"\n"), made_up.split(b"\n"), strict=True)
            lines = [old if any(value in old for value in needed) else new for old, new in pairs]
            if (data := b"\n".join(lines)) != real.data:
                edits.append(Edit(path, real, Content(data, real.kind)))
        return tuple(edits)

    def state_of_tree(self) -> dict[str, tuple[int, int]]:
        """Of the user's tree itself, to tell whether something has written to it."""
        state = {}
        for path in {*self.own, *self.withheld, *files_under(self.top)}:
            is_new = not os.path.lexists(self.frozen / path)
            if (is_new or path not in self.withheld) and path in self.ignored:
                continue
            if not path.startswith(".tillproof/") and os.path.lexists(self.top / path):
                found = (self.top / path).lstat()
                state[path] = (found.st_size, found.st_ctime_ns)
        return state

    def _sort_files(self) -> None:
        for path in files_under(self.frozen):
            content = trees.content_at(self.frozen, path, LARGEST_FILE)
            if content is None:
                continue
            is_ignored = path in self.ignored and path != self.shop_file
            if content.kind == "link":
                self._sort_link(path, is_ignored)
            elif is_withheld(path, content.data[:_HEAD]):
                self.withheld.append(path)
                self.secrets.learn(path, content.data)
            elif len(content.data) < LARGEST_FILE:
                self.secrets.learn(path, content.data)
                self.own += [] if is_ignored else [path]

    def _sort_link(self, path: str, is_ignored: bool) -> None:
        target = Path(os.path.realpath(self.frozen / path))
        if is_withheld(path, b""):
            self.withheld.append(path)
            if target.is_file() and os.access(target, os.R_OK):
                with target.open("rb") as file:
                    self.secrets.learn(path, file.read(LARGEST_FILE))
        elif target.is_relative_to(self.frozen) and not is_ignored:
            self.own.append(path)
