"""The repository as the workflow has checked it out."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tillproof.core.errors import HarnessError
from tillproof.github.workflow import Workflow

_TIMEOUT_S = 120


@dataclass(frozen=True)
class Checkout:
    root: Path

    @classmethod
    def around(cls, folder: Path, workspace: Path) -> Self:
        """The outermost repository, since a pull request knows nothing inside a submodule."""
        downwards = reversed((folder, *folder.parents))
        inside = (each for each in downwards if each.is_relative_to(workspace))
        return cls(next((each for each in inside if (each / ".git").exists()), workspace))

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def files(self) -> list[str]:
        """Empty without git, where actions/checkout unpacks an archive."""
        return list(filter(None, self._git("ls-files", "-z").split("\0")))

    def keeps_credentials(self) -> bool:
        asked = ("config", "--local", "--includes", "--name-only", "--get-regexp")
        return bool(self._git(*asked, r"^http\..*\.extraheader$"))

    def position(self, workflow: Workflow) -> tuple[str, str | None]:
        """The commit, and its ref. None if it is not the code that the event is about."""
        sha, ref = workflow.variables["GITHUB_SHA"], workflow.variables["GITHUB_REF"]
        commit = self._git("rev-parse", "--verify", "--quiet", "HEAD").strip() or sha
        if pull := workflow.pull_request:
            if commit == pull.head:
                return commit, f"refs/pull/{pull.number}/head"
            if commit == sha and workflow.event != "pull_request_target":
                return commit, ref
            # A shallow commit still names its parents.
            header = self._git("cat-file", "commit", commit).partition("\n\n")[0]
            is_merge = f"parent {pull.head}" in header.split("\n")
            return commit, f"refs/pull/{pull.number}/merge" if is_merge else None
        return commit, ref if commit == sha else None

    def _git(self, *arguments: str) -> str:
        # In a container job, the checkout belongs to another user.
        command = ["git", "-c", "safe.directory=*", f"--git-dir={self.root / '.git'}", *arguments]
        try:
            done = subprocess.run(
                command, cwd=self.root, capture_output=True, timeout=_TIMEOUT_S, check=False
            )
        except subprocess.TimeoutExpired:
            # An empty answer would mean "no git", and a change could then pass for untouched.
            message = f"git {arguments[0]} did not end within {_TIMEOUT_S} s in {self.root}."
            raise HarnessError(message, "Check the runner's disk, and run the job again.") from None
        except OSError:
            return ""
        return "" if done.returncode else os.fsdecode(done.stdout)
