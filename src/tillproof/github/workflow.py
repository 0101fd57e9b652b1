"""What the runner says about this run: its event, its repository and its inputs."""

import json
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from tillproof.core.errors import InputError

_NEEDED = (
    *("GITHUB_EVENT_PATH", "GITHUB_EVENT_NAME", "GITHUB_REPOSITORY", "GITHUB_WORKSPACE"),
    *("GITHUB_SHA", "GITHUB_REF", "GITHUB_API_URL", "RUNNER_TEMP"),
)


@dataclass(frozen=True)
class PullRequest:
    number: int
    head: str
    changed_files: int


@dataclass(frozen=True)
class Workflow:
    variables: Mapping[str, str] = field(repr=False)
    payload: Mapping[str, Any] = field(repr=False)

    @classmethod
    def of(cls, variables: Mapping[str, str]) -> Self:
        for name in _NEEDED:
            if not variables.get(name):
                raise InputError(f"{name} is not set.", "This runs as a step of GitHub Actions.")
        try:
            payload = dict(json.loads(Path(variables["GITHUB_EVENT_PATH"]).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"The event in GITHUB_EVENT_PATH cannot be read: {error}.") from None
        return cls(dict(variables), payload)

    def input(self, name: str) -> str:
        return self.variables.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()

    def switch(self, name: str) -> bool:
        if (given := self.input(name).lower()) not in ("true", "false"):
            raise InputError(f"The input {name} cannot be {given!r}.", "Give true or false.")
        return given == "true"

    @property
    def event(self) -> str:
        return self.variables["GITHUB_EVENT_NAME"]

    @property
    def repository(self) -> str:
        return self.variables["GITHUB_REPOSITORY"]

    @property
    def pull_request(self) -> PullRequest | None:
        if not (pull := self.payload.get("pull_request")):
            return None
        return PullRequest(pull["number"], pull["head"]["sha"], pull.get("changed_files", 0))

    @property
    def lends_secrets_to_forks(self) -> bool:
        origin = (self.payload.get("workflow_run") or {}).get("head_repository") or {}
        follows_a_fork = origin.get("full_name", self.repository) != self.repository
        return self.event == "pull_request_target" or follows_a_fork

    @property
    def is_hosted(self) -> bool:
        """Whether the machine is GitHub's, and is thrown away after the job."""
        return self.variables.get("RUNNER_ENVIRONMENT") == "github-hosted"

    @property
    def file(self) -> str:
        """The workflow's own path in the repository."""
        named = self.variables.get("GITHUB_WORKFLOW_REF", "").partition("@")[0]
        return named.removeprefix(f"{self.repository}/")

    @property
    def link(self) -> str:
        """To this run's log, in Markdown."""
        server, run = map(self.variables.get, ("GITHUB_SERVER_URL", "GITHUB_RUN_ID"))
        return f"[The run's log]({server}/{self.repository}/actions/runs/{run})"

    @property
    def key(self) -> str:
        """Tells this use of the action from the others on one pull request."""
        places = [posixpath.normpath(self.input(name)) for name in ("path", "shop-file")]
        matrix = _values(json.loads(self.variables.get("MATRIX") or "null"))
        parts = dict.fromkeys([*places, self.input("variant"), *matrix])
        return self.input("key") or ", ".join(part for part in parts if part not in ("", "."))


def _values(matrix: object) -> Iterator[str]:
    if isinstance(matrix, dict):
        for name in sorted(matrix):
            yield from _values(matrix[name])
    elif matrix is not None:
        yield str(matrix)
