"""Lets a model call tools until it has an answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic import ValidationError
from pydantic_ai import Tool
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters

from tillproof.core.errors import suggest
from tillproof.models.endpoints import Endpoint
from tillproof.models.line import Line, TooLong
from tillproof.models.meter import Meter
from tillproof.models.outcome import Ended, Ending, ToolError

USELESS_IN_A_ROW = 5
FRESH_STARTS = 3

_CALLS_RECALLED = 60
_CUT_OFF = (
    "Your answer was cut off, so none of its tool calls was carried out. "
    "Go on in smaller pieces: fewer calls at a time, and less text in each."
)
_EMPTY = "Your answer was empty. Call a tool, or give your final answer."
_CLEARED = (
    "You have begun on this, but the conversation grew too long and was cleared. What your calls "
    "changed is still in place. Go on, and read less at a time. Your last calls were:"
)


class _Malformed(Exception):
    """A call that names no tool, or does not fit the tool that it names."""


class Conversation:
    def __init__(
        self,
        source: Endpoint | Model,
        instructions: str,
        functions: Sequence[Callable[..., str]],
        meter: Meter,
        tell: Callable[[str], None],
    ) -> None:
        tools = [Tool[None](function, takes_ctx=False, strict=False) for function in functions]
        parameters = ModelRequestParameters(function_tools=[tool.tool_def for tool in tools])
        self._line = Line(source, parameters, meter, tell)
        self._tools = {tool.name: tool for tool in tools}
        self._instructions = instructions
        self._meter = meter
        self._tell = tell
        self._messages: list[ModelMessage] = []
        self._calls_made: list[str] = []
        self._useless = 0

    def answer(self, prompt: str) -> str:
        opening = prompt
        for _ in range(1 + FRESH_STARTS):
            self._messages = []
            self._add(UserPromptPart(sendable(opening)))
            try:
                return self._go_on()
            except TooLong:
                if len(self._messages) == 1:
                    raise Ended(
                        Ending.FAILED, "The task does not fit the model's context window."
                    ) from None
            # Editing old turns instead would void the signatures on a model's thinking.
            self._tell("clearing a conversation that grew too long")
            opening = "\n".join([prompt, "", _CLEARED, *self._calls_made[-_CALLS_RECALLED:]])
        raise Ended(Ending.FAILED, "The conversation kept outgrowing the model's context window.")

    def _go_on(self) -> str:
        while True:
            answer = self._line.ask(self._messages)
            text = sendable(answer.text or "").strip()
            if answer.finish_reason == "content_filter":
                raise Ended(Ending.FAILED, f"The model declined to answer. {text}".strip())
            if answer.finish_reason in ("length", "error") or answer.state != "complete":
                self._ask_again(answer, text or "(cut off)", _CUT_OFF, "it was cut off")
            elif answer.tool_calls:
                self._carry_out(answer)
            elif text:
                return text
            else:
                self._ask_again(answer, "(empty)", _EMPTY, "it was empty")

    def _ask_again(self, answer: ModelResponse, kept: str, advice: str, fault: str) -> None:
        self._count_useless(f"{fault}.")
        self._tell(f"asking again for an answer, as {fault}")
        self._messages.append(ModelResponse([TextPart(kept)], usage=answer.usage))
        self._add(UserPromptPart(advice))

    def _carry_out(self, answer: ModelResponse) -> None:
        results, faults = [], []
        for call in answer.tool_calls:
            self._meter.check_time()
            result = ToolReturnPart(call.tool_name, "", call.tool_call_id)
            try:
                result = replace(result, content=sendable(self._call(call)))
            except (ToolError, _Malformed) as mistake:
                result = replace(result, content=sendable(str(mistake)), outcome="failed")
                if isinstance(mistake, _Malformed):
                    self._tell("turning down a malformed tool call")
                    faults.append(str(mistake))
            results.append(result)
        if len(faults) == len(results):
            self._count_useless(faults[-1])
        else:
            self._useless = 0
        self._messages.append(answer)
        self._add(*results)

    def _call(self, call: ToolCallPart) -> str:
        tool = self._tools.get(call.tool_name)
        if tool is None:
            advice = suggest(call.tool_name, self._tools) if self._tools else ""
            raise _Malformed(f"There is no tool {call.tool_name!r}. {advice}")
        try:
            given = call.args_as_dict(raise_if_invalid=True)
        except (ValueError, AssertionError):
            # Some servers parse the calls in a conversation again, and would refuse all of it.
            call.args = {}
            raise _Malformed(f"The arguments of {tool.name} are not a JSON object.") from None
        try:
            arguments = tool.function_schema.validator.validate_python(given)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors())
            raise _Malformed(f"Wrong arguments for {tool.name}. {' '.join(faults)}") from None
        result = str(tool.function_schema.function(**arguments))
        shown = ", ".join(f"{name}={value!r:.80}" for name, value in arguments.items())
        self._calls_made.append(f"{tool.name}({shown})")
        return result

    def _count_useless(self, fault: str) -> None:
        self._useless += 1
        if self._useless >= USELESS_IN_A_ROW:
            reason = f"{self._useless} answers in a row were of no use. The last: {fault}"
            raise Ended(Ending.FAILED, reason)

    def _add(self, *parts: UserPromptPart | ToolReturnPart) -> None:
        self._messages.append(ModelRequest(parts, instructions=self._instructions))


def sendable(text: str) -> str:
    """Without the lone surrogates that stand for bytes which are not UTF-8."""
    return text.encode(errors="replace").decode()
