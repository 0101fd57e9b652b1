"""Fetches one commit into a temporary folder, within limits, and runs nothing of it."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tillproof.core.errors import HarnessError, InputError, TillproofError
from tillproof.core.redaction import MASK, Redactor
from tillproof.scan.addresses import SCHEMES, Address
from tillproof.system.scratch import scratch_folder
from tillproof.system.sessions import APART, MARK

_POLL_S = 0.05
_LEAST_FILE_SIZE = 1024
"""What an empty file counts for, so that the size limit bounds their number too."""
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.symlinks=false",
    "credential.interactive=false",
    "fetch.unpackLimit=1",
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": ":".join(SCHEMES),
    "GIT_ASKPASS": "",
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "LC_ALL": "C",
}
# Inside a git hook, these would point every command at the user's own repository.
_OWN_REPOSITORY = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|\w*OBJECT_DIRECTOR\w+|SHALLOW_FILE|QUARANTINE_PATH)"
)
# This outranks the repository's .gitattributes, which could call on LFS or any other filter.
_NO_FILTERS = "* -filter -ident -text -working-tree-encoding\n"


@dataclass(frozen=True)
class Limits:
    size_mb: int
    timeout_s: float


@contextmanager
def cloned(address: Address, limits: Limits) -> Iterator[tuple[Path, str]]:
    """Gives the folder to scan, and the commit."""
    need_git("Install git, or download the code and scan its folder.")
    with scratch_folder("scan", marked=True) as home:
        clone = Clone(home, address, limits)
        commit = clone.fetch()
        folder = (clone.tree / address.folder).resolve()
        if not (folder.is_relative_to(clone.tree) and folder.is_dir()):
            hint = "If the branch has a slash in its name, give it with --ref."
            raise InputError(f"{address.ref} has no folder {address.folder}.", hint)
        yield folder, commit


def need_git(hint: str) -> None:
    if shutil.which("git") is None:
        raise HarnessError("Scanning a URL needs git, which is not on PATH.", hint)


def end(process: "subprocess.Popen[bytes]") -> None:
    """With all that it started, if it has a session of its own."""
    if process.poll() is None:
        if sys.platform == "win32":
            process.kill()
        else:
            with suppress(PermissionError):  # macOS's answer if it has ended meanwhile.
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Clone:
    """Made as the user would make it, with their git configuration and logins."""

    _settings: tuple[str, ...] = _SETTINGS
    _if_too_slow = "Raise the limit with --timeout SECONDS."
    _if_too_large = "Raise the limit with --max-size MB."

    def __init__(self, home: Path, address: Address, limits: Limits) -> None:
        self.tree = home / "tree"
        self._output, self._errors = home / "output", home / "errors"
        self._address = address
        self._limits = limits
        self._deadline = time.monotonic() + limits.timeout_s

    def fetch(self) -> str:
        self.tree.mkdir()
        self._git("init", "--quiet", "--template=")
        (self.tree / ".git" / "info").mkdir(exist_ok=True)
        (self.tree / ".git" / "info" / "attributes").write_text(_NO_FILTERS, encoding="ascii")
        self._download()
        # A small pack can unfold into a huge tree, so that is measured before it is written.
        self._git("ls-tree", "-r", "--long", "FETCH_HEAD")
        self._check_listing()
        self._git("read-tree", "--reset", "-u", "FETCH_HEAD")
        self._git("rev-parse", "FETCH_HEAD^{commit}")
        return self._output.read_text("ascii").strip()

    def _download(self) -> None:
        flags = ("--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules")
        self._git("fetch", *flags, "--", self._address.url, self._address.ref or "HEAD")

    def _check_listing(self) -> None:
        with self._output.open("rb") as listing:
            sizes = (line.split(None, 4)[3] for line in listing)
            self._check_size(sum(max(int(s), _LEAST_FILE_SIZE) for s in sizes if s.isdigit()))

    def _environment(self) -> dict[str, str]:
        inherited = {k: v for k, v in os.environ.items() if not _OWN_REPOSITORY.fullmatch(k)}
        return inherited | _ENVIRONMENT

    def _git(self, *arguments: str) -> None:
        settings = [word for setting in self._settings for word in ("-c", setting)]
        with self._output.open("wb") as output, self._errors.open("wb") as errors:
            # A session of its own has no terminal for ssh to ask on, and can be ended whole.
            process = subprocess.Popen(
                ["git", *settings, *arguments],
                cwd=self.tree,
                env={**self._environment(), MARK: f"{self.tree.parent.name}/"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                **APART,
            )
        try:
            self._watch(process)
        finally:
            end(process)
        if process.returncode:
            raise self._failure()

    def _watch(self, process: "subprocess.Popen[bytes]") -> None:
        while process.returncode is None:
            if time.monotonic() > self._deadline:
                raise HarnessError(
                    f"Cloning {self._address.shown} took more than {self._limits.timeout_s:g} s.",
                    self._if_too_slow,
                )
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_S)
            self._check_use(process)

    def _check_use(self, process: "subprocess.Popen[bytes]") -> None:
        written = 0
        for file in (self._output, self._errors, *self.tree.glob(".git/objects/pack/*")):
            with suppress(FileNotFoundError):
                written += file.stat().st_size
        self._check_size(written)

    def _check_size(self, size: int) -> None:
        if size > self._limits.size_mb * 1024 * 1024:
            raise InputError(
                f"{self._address.shown} is larger than {self._limits.size_mb} MB.",
                self._if_too_large,
            )

    def _lacks_ref(self) -> bool:
        said = self._errors.read_bytes()
        return b"couldn't find remote ref" in said or b"not our ref" in said

    def _failure(self) -> TillproofError:
        said = self._errors.read_text("utf-8", "replace").strip()
        redact = Redactor()
        redact.add(self._address.secrets)
        said = redact.known_in(said)
        for secret in reversed(self._address.secrets):  # Also those that are too short for that.
            said = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, said)
        shown, ref = self._address.shown, self._address.ref
        if self._lacks_ref():
            if ref is None:
                return InputError(f"{shown} is empty, or has no default branch.", "Try --ref NAME.")
            return InputError(
                f"{shown} has no branch, tag or commit {ref}.", "Give a commit's id in full."
            )
        hint = "Check the address. For a private repository, git must be able to log in unasked."
        return InputError(f"{shown} could not be cloned.", hint, "\n".join(said.splitlines()[-6:]))
