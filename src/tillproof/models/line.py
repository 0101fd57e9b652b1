"""Gets one answer from a model: within the caps, by the deadline, and through a busy spell."""

import itertools
import random
import re
import time
import warnings
from collections.abc import Callable, Sequence

from anyio import move_on_after
from anyio.from_thread import start_blocking_portal
from pydantic_ai import exceptions as errors
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from tillproof.core.errors import InputError
from tillproof.models.clients import Flood, connect
from tillproof.models.endpoints import Endpoint
from tillproof.models.meter import Meter
from tillproof.models.outcome import Ended, Ending

ANSWER_TOKENS = 16_000
ATTEMPTS = 7
FIRST_WAIT_S = 1.0

_FEWEST_ANSWER_TOKENS = 2_000
# Compatible servers have no code for these two, only their own words.
_TOO_LONG = re.compile(r"context[ _](length|size|window|limit)|(prompt|input) is too long", re.I)
_ANSWER_BOUND = re.compile(r"max_(completion_|output_|new_)?tokens|in the completion", re.I)


class TooLong(Exception):
    """The conversation does not fit the model's context window."""


class Unsupported(Ended):
    """The model lacks a feature that the request uses."""


class Line:
    def __init__(
        self,
        source: Endpoint | Model,
        parameters: ModelRequestParameters,
        meter: Meter,
        tell: Callable[[str], None],
    ) -> None:
        self._source = source
        self._parameters = parameters
        tools = [
            (t.name, t.description, t.parameters_json_schema) for t in parameters.function_tools
        ]
        shape = parameters.output_object
        self._schemas = "".join(map(str, [*tools, shape.json_schema if shape else ""]))
        self._meter = meter
        self._tell = tell
        self._answer_tokens = ANSWER_TOKENS
        self._server = source.server if isinstance(source, Endpoint) else source.model_name

    def ask(self, messages: Sequence[ModelMessage]) -> ModelResponse:
        self._meter.admit(messages, self._schemas)
        attempts = itertools.count(1)
        while True:
            try:
                answer = self._send(messages)
            except errors.ModelAPIError as error:
                if _may_pass(error):
                    self._wait(error, next(attempts))
                elif not self._shorten_answers(error):
                    raise self._refusal(error) from None
                continue
            except (errors.AgentRunError, errors.UserError) as error:
                lacking = isinstance(error, errors.ModelFeatureUnsupportedError)
                ended = Unsupported if lacking else Ended
                raise ended(Ending.FAILED, f"The model cannot go on: {error.message}") from None
            self._meter.count(messages, answer, self._schemas)
            # Some servers report a tool call as whole even when the bound cut it short.
            if answer.usage.output_tokens >= self._answer_tokens:
                answer.finish_reason = "length"
            return answer

    def _send(self, messages: Sequence[ModelMessage]) -> ModelResponse:
        # A loop in a thread of its own leaves this one free to take Ctrl-C, and to be a caller
        # that already runs a loop.
        with warnings.catch_warnings(action="ignore"), start_blocking_portal() as portal:
            answer = portal.call(self._request, messages)
        if answer is None:
            raise Ended(Ending.OUT_OF_TIME, f"The time ran out while waiting for {self._server}.")
        return answer

    async def _request(self, messages: Sequence[ModelMessage]) -> ModelResponse | None:
        with move_on_after(self._meter.left_s):
            async with connect(self._source) as model:
                try:
                    # Unlike pydantic-ai's Agent, a direct request checks for no newer version.
                    return await model_request(
                        model,
                        messages,
                        model_settings=ModelSettings(max_tokens=self._answer_tokens),
                        model_request_parameters=self._parameters,
                        instrument=False,
                    )
                except (AttributeError, LookupError, TypeError, ValueError) as error:
                    if model is self._source:
                        raise
                    # The SDKs do not check that the JSON which they get is an answer.
                    reason = f"What came back is not in the protocol's form ({error})."
                    raise errors.ModelAPIError(model.model_name, reason) from None
                except Exception as error:
                    if flood := _flood_behind(error):
                        reason = f"{self._server} sent {flood} as one answer."
                        raise Ended(Ending.UNAVAILABLE, reason) from None
                    raise
        return None

    def _wait(self, error: errors.ModelAPIError, attempt: int) -> None:
        wait_s = error.retry_after
        if wait_s is None:
            wait_s = FIRST_WAIT_S * 2 ** (attempt - 1) * random.uniform(0.75, 1)
        if attempt >= ATTEMPTS or wait_s >= self._meter.left_s:
            why = f"in {attempt} tries" if attempt >= ATTEMPTS else "in the time left"
            raise Ended(Ending.UNAVAILABLE, f"{self._server} gave no answer {why}: {_words(error)}")
        self._tell(f"waiting {wait_s:.0f} s for {self._server}")
        time.sleep(wait_s)

    def _shorten_answers(self, error: errors.ModelAPIError) -> bool:
        """Older and smaller models refuse a request that allows so long an answer."""
        if self._answer_tokens <= _FEWEST_ANSWER_TOKENS or not _ANSWER_BOUND.search(_words(error)):
            return False
        self._answer_tokens //= 2
        return True

    def _refusal(self, error: errors.ModelAPIError) -> Exception:
        if _is_too_long(error):
            # Answers may have been shortened for want of room alone.
            self._answer_tokens = ANSWER_TOKENS
            return TooLong()
        if _is_redirect(error):
            return InputError(
                f"{self._server} answered with a redirect, which is not followed.",
                "Give the server's final address as the base URL.",
            )
        if isinstance(self._source, Endpoint):
            # The server's words are left out, since they may quote a part of the key.
            if isinstance(error, errors.ModelAuthenticationError):
                return self._source.key_refused()
            if isinstance(error, errors.ModelNotFoundError):
                return self._source.model_unknown()
        if isinstance(error, errors.ModelQuotaExceededError):
            return InputError(f"The account at {self._server} has no credit left: {_words(error)}")
        return InputError(f"{self._server} refused the request: {_words(error)}")


def _flood_behind(error: BaseException | None) -> Flood | None:
    """An SDK may take it for a broken connection, which would be tried again."""
    while error is not None and not isinstance(error, Flood):
        error = error.__cause__
    return error


def _may_pass(error: errors.ModelAPIError) -> bool:
    lasting = errors.ModelRequestRejectedError | errors.ModelQuotaExceededError
    if isinstance(error, lasting) or _is_too_long(error) or _is_redirect(error):
        return False
    if isinstance(error, errors.ModelHTTPError) and not error.in_stream:
        return error.status_code in (408, 409, 429) or error.status_code >= 500
    return True


def _is_redirect(error: errors.ModelAPIError) -> bool:
    return getattr(error.__cause__, "status_code", None) in range(300, 400)


def _is_too_long(error: errors.ModelAPIError) -> bool:
    if isinstance(error, errors.ModelContextWindowExceededError):
        return True
    if not isinstance(error, errors.ModelHTTPError) or error.status_code == 429:
        return False
    return error.status_code == 413 or bool(_TOO_LONG.search(_words(error)))


def _words(error: errors.ModelAPIError) -> str:
    if not isinstance(error, errors.ModelHTTPError):
        return error.message
    said = error.body
    for key in ("error", "message"):
        said = said.get(key, said) if isinstance(said, dict) else said
    return f"{said or 'no reason given'} (HTTP {error.status_code})"
