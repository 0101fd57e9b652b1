"""Builds the original plus a change, afresh each time, so that what runs is exactly the patch.

Dependencies are fetched with the change's manifests alone. The rest of it is built offline.
"""

import os
import re
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

from tillproof.core.errors import ProcessError
from tillproof.core.repair import Maker
from tillproof.repair import trees
from tillproof.repair.change import Change, Edit
from tillproof.repair.gates.files import is_lock_file
from tillproof.repair.journal import Journal
from tillproof.repair.locks import Lock, stale_locks
from tillproof.repair.original import Original
from tillproof.repair.settings import Settings
from tillproof.scan.manifests import is_manifest
from tillproof.shop.confinement import Confinement
from tillproof.shop.file import ShopFile
from tillproof.shop.file.schema import Setup
from tillproof.shop.setup import build

_NO_REGISTRY = re.compile(
    r"ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONNRESET|ENETUNREACH|ENOSPC|No space left|\bE50[234]\b"
    r"|failure in name resolution|Could not resolve host|Network is unreachable|Read timed out",
    re.I,
)


class FetchError(ProcessError):
    """The set-up could not reach its registry, which is no fault of the change."""


class _Way(Enum):
    ON_TOP = auto()
    """Offline, on what a run with the network has left."""
    FROM_NOTHING = auto()
    """Offline, with only the installers' caches."""
    ONLINE = auto()


class Yard:
    def __init__(
        self, original: Original, scratch: Path, settings: Settings, journal: Journal
    ) -> None:
        self._original = original
        self._journal = journal
        self._site, self._saved = scratch / "site", scratch / "fetched"
        self._owner = scratch.name
        self.copy = self._site / "source" / (original.top.name or "shop")
        self.cache = self._site / "cache"
        self.file: ShopFile = replace(original.file, path=self.copy / original.shop_file)
        """Its content is the user's, whatever becomes of the file in the copy."""
        self.stand_ins = original.stand_ins()
        self.confinement = None
        if not settings.unconfined:
            home = scratch / "home"
            home.mkdir()
            self.confinement = Confinement(self.copy, original.top, home, (), settings.container)
        self._way = _Way.ONLINE
        self._may_be_online = settings.unconfined or settings.online_build
        self._fetched_for: Change | None = None

    def build_original(self) -> None:
        """Also learns how its set-up can be run without the network."""
        self._way, self._fetched_for = _Way.ONLINE, None
        if self.file.spec.setup is None or self._may_be_online:
            self.build(())
            return
        self._fetch(())
        for self._way in (_Way.ON_TOP, _Way.FROM_NOTHING):
            try:
                self.build(())
                return
            except ProcessError as error:
                output = error.output
        raise self._original.file.source.mistake(
            ("setup", "run"),
            "Changed code is built without the network, and this always needs it.",
            "Have it pass over what is already installed, or allow it with --online-build.",
            self._original.secrets.redact(output),
        )

    def build(self, change: Change) -> None:
        manifests = _manifests_of(change)
        failure = None
        if self._way is not _Way.ONLINE and manifests != self._fetched_for:
            try:
                self._fetch(manifests)
            except FetchError:
                raise
            except ProcessError as error:
                failure = error  # The old code need not build against the new dependencies.
        if self._way is not _Way.ON_TOP:
            self._clear()
        elif failure is None:
            trees.duplicate(self._saved, self._site)
        trees.make(self.copy, change)
        try:
            self._set_up(online=self._way is _Way.ONLINE)
        except ProcessError as error:
            is_news = failure and failure.output.split("\n")[:2] != error.output.split("\n")[:2]
            earlier = f"{failure.output}\n" if failure and is_news else ""
            raise type(error)(error.message, error.hint, earlier + error.output) from None

    def refreshed_locks(self, change: Change) -> Change:
        """The stale lock files, as their package managers write them for the new manifests."""
        edits = []
        for lock in stale_locks(change, self._original) if self.file.spec.setup else ():
            try:
                with self._journal.step(Maker.HARNESS, f"updating {lock.path}") as step:
                    edits.append(self._refreshed(lock, change))
                    step.text = f"brought {lock.path} up to date"
            except FetchError:
                raise
            except ProcessError as error:  # The build will say whether that matters.
                said = self._original.secrets.redact(error.output)
                self._journal.warn(f"`{lock.command}` failed:\n{said}")
        return tuple(edit for edit in edits if edit.before != edit.after)

    def _refreshed(self, lock: Lock, change: Change) -> Edit:
        self._clear()
        trees.make(self.copy, _manifests_of(change))
        folder = os.path.relpath((self.copy / lock.path).parent, self.file.folder)
        setup = Setup.model_validate({"run": lock.command, "cwd": folder})
        spec = self.file.spec.model_copy(update={"setup": setup})
        self._set_up(online=True, file=replace(self.file, spec=spec))
        written = trees.content_inside(self.copy, lock.path)
        is_plain = written and written.kind != "link"
        return Edit(lock.path, lock.content, written if is_plain else lock.content)

    def _fetch(self, manifests: Change) -> None:
        self._fetched_for = None
        self._clear()
        trees.make(self.copy, manifests)
        self._set_up(online=True)
        trees.duplicate(self._site, self._saved)
        self._fetched_for = manifests

    def _clear(self) -> None:
        trees.remove(self._site)
        trees.duplicate(self._original.frozen, self.copy)
        trees.make(self.copy, self.stand_ins)

    def _set_up(self, *, online: bool, file: ShopFile | None = None) -> None:
        try:
            build(
                file or self.file,
                self.cache,
                self._owner,
                self._journal.busy,
                self.confinement,
                online=online,
            )
        except ProcessError as error:
            if online and _NO_REGISTRY.search(error.output):
                raise FetchError(error.message, error.hint, error.output) from None
            raise


def _manifests_of(change: Change) -> Change:
    return tuple(edit for edit in change if _names_dependencies(edit.path))


def _names_dependencies(path: str) -> bool:
    is_settings = ".env" in path or path.endswith(".properties")
    return is_lock_file(path) or (is_manifest(path) and not is_settings)
