"""A clone for a stranger: made with nothing of the operator's, and through the checkpoint."""

import os
import subprocess
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from tillproof.core.errors import InputError, TillproofError
from tillproof.scan.addresses import Address, is_ref
from tillproof.scan.checkpoint import Checkpoint
from tillproof.scan.cloning import Clone, Limits

MOST_MEMORY_MB = 1024
MOST_ENTRIES = 100_000
DEEPEST = 100
ELSEWHERE = "Run tillproof scan on a copy of your own."

_MOST_SLASHES = 4
# Where programs are, and which authorities are trusted. None of these is a login.
_INHERITED = (
    *("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "GIT_EXEC_PATH"),
    *("GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "SSL_CERT_FILE", "SSL_CERT_DIR"),
)


def bare_environment(home: Path) -> dict[str, str]:
    """Without a home of its own, curl would look up the user's, and read .netrc there."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return inherited | {"HOME": str(home)}


def uses_too_much_memory(process: "subprocess.Popen[bytes]") -> bool:
    used = 0
    if process.returncode is None:
        with suppress(psutil.Error):
            first = psutil.Process(process.pid)
            for each in (first, *first.children(recursive=True)):
                used += each.memory_info().rss
    return used > MOST_MEMORY_MB * 1024 * 1024


class PublicClone(Clone):
    _if_too_slow = _if_too_large = ELSEWHERE

    def __init__(
        self, home: Path, address: Address, limits: Limits, checkpoint: Checkpoint
    ) -> None:
        super().__init__(home, address, limits)
        self._home, self._checkpoint = home, checkpoint
        # Unless it is off, git answers a challenge with the operator's Kerberos ticket.
        self._settings += (f"http.proxy={checkpoint.url}", "http.emptyAuth=false")

    def folder(self) -> Path:
        """The one to scan, once it is fetched."""
        with suppress(OSError, ValueError):
            folder = (self.tree / self._address.folder).resolve()
            if (
                folder.is_relative_to(self.tree)
                and ".git" not in folder.parts[len(self.tree.parts) :]
                and folder.is_dir()
            ):
                return folder
        raise InputError(f"{self._address.shown} names no folder of the repository.")

    def _environment(self) -> dict[str, str]:
        return bare_environment(self._home) | {
            "GIT_ALLOW_PROTOCOL": "http:https",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "KRB5CCNAME": "MEMORY:",
            "LC_ALL": "C",
        }

    def _download(self) -> None:
        """A page's address does not say where a branch with a slash in its name ends."""
        while True:
            try:
                return super()._download()
            except InputError:
                ref, (more, _, folder) = (
                    self._address.ref or "",
                    self._address.folder.partition("/"),
                )
                longer = f"{ref}/{more}"
                if not (more and self._lacks_ref() and is_ref(longer)):
                    raise
                if longer.count("/") > _MOST_SLASHES:
                    raise
                self._address = replace(self._address, ref=longer, folder=folder)

    def _check_listing(self) -> None:
        """Folders have no size, and a tree that is too deep could not be removed again."""
        super()._check_listing()
        entries: set[int] = set()
        with self._output.open("rb") as listing:
            for line in listing:
                names = tuple(line.partition(b"\t")[2].split(b"/", DEEPEST))
                entries.update(hash(names[: depth + 1]) for depth in range(len(names)))
                if len(names) > DEEPEST or len(entries) > MOST_ENTRIES:
                    limits = f"{MOST_ENTRIES:,} files and folders, or nests them {DEEPEST} deep"
                    raise InputError(f"{self._address.shown} has more than {limits}.", ELSEWHERE)

    def _check_use(self, process: "subprocess.Popen[bytes]") -> None:
        super()._check_use(process)
        if uses_too_much_memory(process):
            raise InputError(f"Cloning {self._address.shown} needs too much memory.", ELSEWHERE)

    def _failure(self) -> TillproofError:
        """git's own words are left out, since they describe the server's network and disk."""
        shown = self._address.shown
        if self._checkpoint.bytes_left < 0:
            return InputError(f"{shown} is larger than {self._limits.size_mb} MB.", ELSEWHERE)
        if self._checkpoint.refused:
            return InputError(
                f"{shown} leads to a host that is unknown, or not on the public internet.",
                "Check the address.",
            )
        if self._lacks_ref():
            if self._address.ref is None:
                return InputError(f"{shown} is empty, or has no default branch.")
            return InputError(f"{shown} names no branch, tag or commit of the repository.")
        hint = "Check that it is the address of a git repository that needs no login."
        return InputError(f"{shown} could not be cloned.", hint)
