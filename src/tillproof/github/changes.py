"""The files that a pull request changes. They come from the API, as a checkout may be shallow."""

from dataclasses import dataclass

from tillproof.github.api import Api, ApiError
from tillproof.github.workflow import PullRequest

_MOST_LISTED = 3000


@dataclass(frozen=True)
class Change:
    path: str
    patch: str = ""
    is_gone: bool = False
    """It was deleted, or this is its name before it was renamed."""


def changes_of(api: Api, pull: PullRequest) -> tuple[list[Change], str | None]:
    """The changes, and why there may be more."""
    try:
        files = api.patiently(lambda: api.listed(f"pulls/{pull.number}/files"))
    except ApiError as error:
        return [], f"the changed files could not be listed. {error.message.rstrip('.')}"
    changes = []
    for file in files:
        changes.append(
            Change(file["filename"], file.get("patch") or "", file["status"] == "removed")
        )
        if file["status"] == "renamed":
            changes.append(Change(file["previous_filename"], is_gone=True))
    is_whole = pull.changed_files <= len(files) < _MOST_LISTED
    return changes, None if is_whole else f"GitHub lists only {len(files):,} of the changed files"
