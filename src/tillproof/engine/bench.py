"""A scratch copy of a shop, with a set-up of its own, on which mutants are tried in turn."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from tillproof.engine.copying import copy_shop
from tillproof.engine.events import Emit, Notice
from tillproof.engine.home import home_folder
from tillproof.engine.patching import Change
from tillproof.engine.proof import load_shop
from tillproof.shop.file import ShopFile
from tillproof.shop.processes import kill_marked
from tillproof.shop.setup import cache_folder, run_setup
from tillproof.system.scratch import Scratch, new_place

CACHE = "{cache}"


def is_in_cache(change: Change) -> bool:
    return change.mutant.root.startswith(CACHE)


def root_of(change: Change, folder: Path, cache: Path | None = None) -> Path:
    return Path(os.path.normpath(folder / change.mutant.root.replace(CACHE, str(cache), 1)))


class Bench:
    def __init__(self, original: ShopFile, top: Path) -> None:
        """`top` is the folder to copy: the shop file's own, or one above it."""
        self._original = original
        self._top = top
        self._scratch = new_place("mutant")
        self._mark = self._scratch.name.removeprefix("tillproof-")
        # A service may drop to another user, who must be able to pass through.
        mode = 0o711 if original.spec.services else 0o700
        self._lease = Scratch(self._scratch, f"{self._mark}/", mode)
        self._cleanup = ExitStack()
        self._copy = self._scratch / (top.name or "shop")
        self._folder = self._copy / original.folder.resolve().relative_to(top)

    def prepare(self, emit: Emit) -> ShopFile:
        """Copies the shop and sets it up, as far as that is still to be done."""
        if not self._scratch.exists():
            self._make_copy()
        file = self._load()
        if file.spec.setup:
            run_setup(
                file, self._cache(file), self._mark, lambda c: emit(Notice(f"Setting up: {c}"))
            )
        return file

    def check(self, change: Change, emit: Emit) -> None:
        change.check(self._root(change, self.prepare(emit)))

    @contextmanager
    def mutated(self, change: Change, emit: Emit) -> Iterator[ShopFile]:
        with change.made_in(self._root(change, self.prepare(emit))):
            yield self._load()  # The change may be to the shop file.

    def interrupt(self) -> None:
        kill_marked(f"{self._mark}/")

    def remove(self) -> None:
        self._cleanup.close()

    def _root(self, change: Change, file: ShopFile) -> Path:
        base = self._cache(file) if is_in_cache(change) else self._copy
        root = root_of(change, self._folder, base)
        if not root.resolve().is_relative_to(base.resolve()):
            hint = "Name a folder that is not reached through a link."
            raise change.mistake(("root",), "This lies outside the copy.", hint)
        return root

    def _load(self) -> ShopFile:
        original = self._original
        file = load_shop(self._folder / original.path.name, original.variant)
        # The name gives it a cache of its own: installed programs remember where they were built,
        # so those of the user's cache would run the user's source.
        shop = file.spec.shop.model_copy(update={"name": f"{self._mark} of {file.spec.shop.name}"})
        spec = file.spec.model_copy(update={"shop": shop})
        file = replace(file, spec=spec, source=replace(file.source, name=original.source.name))
        if spec.setup:
            self._lease.add(self._cache(file))
            self._lease.add(Path(f"{self._cache(file)}.lock"))
        return file

    def _cache(self, file: ShopFile) -> Path:
        return cache_folder(file, home_folder())

    def _make_copy(self) -> None:
        self._cleanup.enter_context(self._lease)
        copy_shop(self._top, self._copy)
