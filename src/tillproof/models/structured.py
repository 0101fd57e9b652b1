"""Asks a model for one answer in a given shape. The model has no tools."""

import json
import re
from collections.abc import Callable
from typing import Any

from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, TextPart, UserPromptPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from tillproof.core.errors import InputError
from tillproof.models.conversation import sendable
from tillproof.models.endpoints import Endpoint
from tillproof.models.line import Line, TooLong, Unsupported
from tillproof.models.meter import Meter
from tillproof.models.outcome import Ended, Ending

MOST_ANSWERS = 3

_SCHEMA_REFUSED = re.compile(r"response_format|json_schema|output_config|structured|grammar", re.I)
_WRAPPED = re.compile(r"(?:<think>.*?</think>)?\s*(?:```(?:json)?(.*)```|(.*))", re.S)
# A server that ignores the schema says nothing about it, so the model reads it as well.
_TEMPLATE = "Answer with one JSON object that fits this schema, and nothing else:\n{schema}"


class Form:
    def __init__(
        self,
        source: Endpoint | Model,
        instructions: str,
        schema: dict[str, Any],
        meter: Meter,
        tell: Callable[[str], None],
    ) -> None:
        shape = OutputObjectDefinition(schema, name="answer", strict=True)
        self._lines = [
            Line(
                source,
                ModelRequestParameters(
                    output_mode=mode, output_object=shape, prompted_output_template=_TEMPLATE
                ),
                meter,
                tell,
            )
            for mode in ("native", "prompted")
        ]
        # Prompted output still sends `response_format`, which some servers do not know at all.
        self._lines.append(Line(source, ModelRequestParameters(), meter, tell))
        self._schema = _TEMPLATE.format(schema=json.dumps(schema))
        self._instructions = instructions
        self._tell = tell

    def answer(self, prompt: str) -> str:
        """The text of a JSON object. Whether it fits the schema is for the caller to check."""
        messages = [self._request(prompt)]
        for _ in range(MOST_ANSWERS):
            answer = self._ask(messages)
            text = sendable(answer.text or "").strip()
            if answer.finish_reason == "content_filter":
                raise Ended(Ending.FAILED, f"The model declined to answer. {text}".strip())
            if answer.finish_reason in ("length", "error") or answer.state != "complete":
                fault = "was cut off"
            elif found := _object_in(text):
                return found
            else:
                fault = "was not a JSON object"
            self._tell(f"asking again for an answer, as it {fault}")
            messages.append(ModelResponse([TextPart(text[:2000] or "(empty)")], usage=answer.usage))
            messages.append(self._request(f"Your answer {fault}. Give one short JSON object."))
        raise Ended(Ending.FAILED, f"{MOST_ANSWERS} answers were of no use. The last {fault}.")

    def _ask(self, messages: list[ModelMessage]) -> ModelResponse:
        while True:
            try:
                return self._lines[0].ask(messages)
            except TooLong:
                reason = "The task does not fit the model's context window."
                raise Ended(Ending.FAILED, reason) from None
            except (Unsupported, InputError) as error:
                is_about_schema = isinstance(error, Unsupported) or _SCHEMA_REFUSED.search(
                    str(error)
                )
                if len(self._lines) == 1 or not is_about_schema:
                    raise
            self._tell("giving the schema as text, since the model cannot be held to one")
            del self._lines[0]
            if len(self._lines) == 1:
                messages.append(self._request(self._schema))

    def _request(self, text: str) -> ModelMessage:
        return ModelRequest([UserPromptPart(sendable(text))], instructions=self._instructions)


def _object_in(text: str) -> str:
    wrapped = _WRAPPED.fullmatch(text)
    inner = (wrapped[1] or wrapped[2] or "").strip() if wrapped else ""
    try:
        return inner if isinstance(json.loads(inner), dict) else ""
    except (ValueError, RecursionError):
        return ""
