"""Keeps one comment for each key on a pull request."""

import hashlib

from tillproof.github import runner
from tillproof.github.api import Api, ApiError
from tillproof.github.workflow import PullRequest, Workflow
from tillproof.report.markdown_text import code

_DENIED = (
    "The workflow needs `pull-requests: write`, which forks never get, nor Dependabot by default."
)


def heading(workflow: Workflow, verdict: str) -> str:
    key = f" ({code(workflow.key[:200])})" if workflow.key else ""
    return f"### tillproof{key}: {verdict}"


def publish(api: Api, workflow: Workflow, markdown: str, *, only_to_correct: bool) -> None:
    """A comment that cannot be written is a warning, and changes no verdict."""
    if not (pull := workflow.pull_request):
        return
    marker = f"<!-- tillproof {hashlib.sha256(workflow.key.encode()).hexdigest()[:16]} -->"
    try:
        runner.say(api.patiently(lambda: _write(api, pull, marker, markdown, only_to_correct)))
    except ApiError as error:
        words = ["No comment was written, so an earlier one may be out of date.", str(error)]
        words += [_DENIED] if error.is_denial else []
        runner.annotate("warning", " ".join([*words, "The job summary has the same text."]))


def _write(api: Api, pull: PullRequest, marker: str, markdown: str, only_to_correct: bool) -> str:
    path, body = f"issues/{pull.number}/comments", f"{marker}\n{markdown}"
    marked = [each for each in api.listed(path) if (each.get("body") or "").startswith(marker)]
    login = api.login() if marked else None
    own = [each for each in marked if (each.get("user") or {}).get("login") == login]
    if only_to_correct and not own:
        return "There is no comment to correct."
    # Asked last, to leave a newer run the least time to come between this and the writing.
    if api.call("GET", f"pulls/{pull.number}")["head"]["sha"] != pull.head:
        return "The pull request has a newer commit, so the comment is left to its run."
    if not own:
        api.call("POST", path, {"body": body})
        return "Wrote the comment."
    for each in own:  # Two first runs at one moment can have made one each.
        api.call("PATCH", f"issues/comments/{each['id']}", {"body": body})
    return "Updated the comment."
