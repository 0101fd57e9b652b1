"""Watches that the running shop keeps to the copy."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from tillproof.core.errors import HarnessError
from tillproof.engine.stage import Stage
from tillproof.learn.drafting.starting.whereabouts import Whereabouts
from tillproof.shop.databases.address import USUAL_PORTS

STOPPED = "not the copy, so it was stopped."


class UsesTheOriginal(HarnessError):
    def __init__(self, original: object) -> None:
        super().__init__(
            f"The shop uses {original} and {STOPPED}",
            "Have it take the database from a variable, and name that with --env if need be.",
        )


class Original:
    def __init__(self, where: Whereabouts | None) -> None:
        """Made before the shop starts."""
        self._where = where
        self._stamp = self._stamp_now()

    def check_untouched(self, stage: Stage) -> None:
        where, held = self._where, self._held(stage) - {stage.shop.values.get("db.port")}
        if isinstance(where, Path):
            # Where it is protected, any change is another program's.
            has_changed = os.access(where, os.W_OK) and self._stamp_now() != self._stamp
            if has_changed or str(where) in held:
                raise UsesTheOriginal(where)
        elif where and where.port in held:
            raise UsesTheOriginal(where.address())
        for kind, port in USUAL_PORTS.items():
            if port in held:
                raise UsesTheOriginal(f"a {kind} server on port {port}")

    def _held(self, stage: Stage) -> set[object]:
        held: set[object] = set()
        for process in stage.shop.members():
            with suppress(psutil.Error):
                held |= {file.path for file in process.open_files()}
                held |= {each.raddr.port for each in process.net_connections("tcp") if each.raddr}
        return held

    def _stamp_now(self) -> list[tuple[int, int]]:
        paths = [Path(f"{self._where}{end}") for end in ("", "-wal")]
        present = [path.stat() for path in paths if isinstance(self._where, Path) and path.exists()]
        return [(status.st_size, status.st_mtime_ns) for status in present]
