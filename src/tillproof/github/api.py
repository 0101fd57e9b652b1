"""GitHub's API, with its paging, its rate limits and its bad moments."""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from email.message import Message
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from tillproof import __version__
from tillproof.core.errors import HarnessError, InputError
from tillproof.github import runner
from tillproof.github.workflow import Workflow

_ATTEMPTS = 4
_TIMEOUT_S = 30
_LONGEST_WAIT_S = 120
_WAIT_WHEN_NOT_TOLD_S = 60
_PAGE, _MOST_PAGES = 100, 100
_Answer = TypeVar("_Answer")


class ApiError(HarnessError):
    status = 0
    wait_s: float | None = None
    """How long until another attempt may succeed. None if none would."""

    @property
    def is_denial(self) -> bool:
        return self.status in (401, 403, 404) and self.wait_s is None


class Api:
    def __init__(self, workflow: Workflow, sleep: Callable[[float], None] = time.sleep) -> None:
        self._token = workflow.input("token")
        if not re.fullmatch(r"[!-~]*", self._token):
            raise InputError("The input token holds a character that no token has.")
        root = workflow.variables["GITHUB_API_URL"].rstrip("/")
        self._repository = f"{root}/repos/{workflow.repository}"
        self._graphql = f"{root.removesuffix('/v3')}/graphql"
        self.sleep = sleep

    def patiently(self, work: Callable[[], _Answer]) -> _Answer:
        """Repeats the whole of `work`, so that it can look again before it writes again."""
        for attempt in range(_ATTEMPTS - 1):
            try:
                return work()
            except ApiError as error:
                if error.wait_s is None or error.wait_s > _LONGEST_WAIT_S:
                    raise
                wait_s = max(error.wait_s, 2**attempt)
                runner.say(f"{error} Trying again in {wait_s:.0f} s.")
                self.sleep(wait_s)
        return work()

    def call(self, method: str, path: str, body: object = None) -> Any:
        """`path` starts at the repository."""
        return self._send(method, f"{self._repository}/{path}", body)

    def listed(self, path: str) -> list[Any]:
        items: list[Any] = []
        for number in range(1, _MOST_PAGES + 1):
            items += (page := self.call("GET", f"{path}?per_page={_PAGE}&page={number}"))
            if len(page) < _PAGE:
                break
        return items

    def login(self) -> str:
        """Whose token it is. The REST API does not tell that to a workflow or an app."""
        try:
            answer = self._send("POST", self._graphql, {"query": "{ viewer { login } }"})
        except ApiError as error:
            if not error.is_denial:
                raise
            answer = {}
        viewer = (answer.get("data") or {}).get("viewer") or {}
        return str(viewer.get("login", "github-actions[bot]"))

    def masked(self, words: str) -> str:
        return words.replace(self._token, "***") if self._token else words

    def _send(self, method: str, url: str, body: object) -> Any:
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": f"tillproof/{__version__}",
        }
        data = None if body is None else json.dumps(body).encode()
        request = Request(url, data, headers, method=method)
        if self._token:
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=_TIMEOUT_S) as response:
                return json.load(response)
        except HTTPError as refusal:
            said = self.masked(_message_of(refusal))[:300].rstrip(".")
            error = ApiError(f"GitHub answered {refusal.code}: {said}.")
            error.status, error.wait_s = refusal.code, _wait_s(refusal.code, refusal.headers, said)
        except (OSError, HTTPException, ValueError) as failure:
            error = ApiError(self.masked(f"GitHub gave no answer that can be read: {failure}."))
            error.wait_s = 0
        raise error


def _message_of(refusal: HTTPError) -> str:
    with refusal, suppress(OSError, HTTPException, ValueError, LookupError, TypeError):
        return str(json.load(refusal)["message"])
    return str(refusal.reason)


def _wait_s(status: int, headers: Message, said: str) -> float | None:
    if status < 500 and status not in (403, 429):
        return None
    if (after := headers.get("Retry-After", "")).isdecimal():
        return int(after)
    reset = headers.get("X-RateLimit-Reset", "")
    if headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    if status == 429 or "rate limit" in said.lower():
        return _WAIT_WHEN_NOT_TOLD_S
    return 0 if status >= 500 else None
