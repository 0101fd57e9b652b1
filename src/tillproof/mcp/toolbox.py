"""What a group of tools is given, and what is done to every tool's answer."""

import functools
import re
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass
from inspect import cleandoc
from pathlib import Path
from typing import Any, Literal

from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool
from mcp.types import ToolAnnotations
from pydantic_core import to_json

from tillproof.core.errors import TillproofError
from tillproof.core.redaction import Redactor
from tillproof.mcp.answer import Answer
from tillproof.mcp.credentials import withheld_secrets
from tillproof.report.plain import plain

READS = ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)

LARGEST_CALL_BYTES = 1_000_000

_LONGEST_TEXT = 4_000
# A model reads these characters, and the person beside it does not see them.
_INVISIBLE = re.compile("[\u200b\u2060-\u2064\ufeff\U000e0000-\U000e007f]")


@dataclass(frozen=True)
class Settings:
    """What the owner chose on the command line."""

    root: Path | None = None
    backend: Literal["twin", "sandbox"] = "twin"


class Toolbox:
    def __init__(self) -> None:
        self.tools: list[Tool] = []
        self.instructions: list[str] = []
        self.closing = ExitStack()
        """Is closed when the server ends, also by a signal."""
        self._redact = Redactor()
        self._redact.add(withheld_secrets())

    def add(
        self,
        tool: Callable[..., Awaitable[Answer]],
        title: str,
        annotations: ToolAnnotations,
        longest_text: int = _LONGEST_TEXT,
    ) -> None:
        """The function's name, docstring and types are the tool's name, description and schemas."""

        @functools.wraps(tool)
        async def answering(**arguments: Any) -> Answer:
            if len(to_json(arguments, fallback=str)) > LARGEST_CALL_BYTES:
                raise ToolError(
                    f"A call's arguments can have {LARGEST_CALL_BYTES:,} bytes at most."
                )
            try:
                answer = await tool(**arguments)
            except TillproofError as error:
                lines = (error.message, error.hint and f"Hint: {error.hint}", error.output)
                raise ToolError(self.shown("\n".join(filter(None, lines)))) from None
            return answer.model_validate(self._cleaned(answer.model_dump(), longest_text))

        description = cleandoc(tool.__doc__ or "")
        self.tools.append(
            Tool.from_function(
                answering, title=title, description=description, annotations=annotations
            )
        )

    def shown(self, text: str, longest: int = _LONGEST_TEXT) -> str:
        """Bounded, and without credentials or control characters."""
        text = _INVISIBLE.sub("", plain(text))
        # Going by labels too would garble the message that follows a key such as `PAYPAL_SECRET:`.
        text = self._redact.known_in(text)
        if len(text) <= longest:
            return text
        return f"{text[:longest]}… ({len(text) - longest:,} characters left off)"

    def _cleaned(self, value: object, longest: int) -> object:
        if isinstance(value, dict):
            return {key: self._cleaned(each, longest) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._cleaned(each, longest) for each in value]
        return self.shown(value, longest) if isinstance(value, str) else value
