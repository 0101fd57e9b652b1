"""A model that has been opened, and can be given tasks."""

import json
import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from pydantic_ai.models import Model

from tillproof.core.errors import InputError
from tillproof.core.redaction import Redactor
from tillproof.core.spending import Allowance
from tillproof.models.clients import check
from tillproof.models.conversation import Conversation
from tillproof.models.endpoints import Endpoint
from tillproof.models.meter import Meter
from tillproof.models.outcome import Ended, Ending, Outcome
from tillproof.models.prices import find_price
from tillproof.models.structured import Form

_LONGEST_REASON = 600
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


class LanguageModel:
    def __init__(self, source: Endpoint | Model) -> None:
        self._source = source
        self._redact = Redactor()
        if isinstance(source, Endpoint):
            provider, model = source.provider, source.model
            self._redact.add([source.key, source.url.password])
        else:
            provider, model = source.system, source.model_name
        self.name = self._redact(f"{provider}:{model}")
        self._price = find_price(provider, model, os.environ)
        if isinstance(source, Endpoint):
            check(source)

    def run(
        self,
        instructions: str,
        prompt: str,
        allowance: Allowance,
        tools: Sequence[Callable[..., str]] = (),
        tell: Callable[[str], None] = lambda _text: None,
    ) -> Outcome:
        """Each tool is a function with annotations and a docstring, and may raise ToolError.

        A refusal that the user must mend raises InputError, unless there is usage to report.
        """
        meter = Meter(allowance, self._price)
        conversation = Conversation(self._source, instructions, tools, meter, tell)
        return self._outcome(lambda: self._redact(conversation.answer(prompt)), meter, tell)

    def fill(
        self,
        instructions: str,
        prompt: str,
        allowance: Allowance,
        schema: dict[str, Any],
        tell: Callable[[str], None] = lambda _text: None,
    ) -> Outcome:
        """Like `run` with no tools, but the answer is the text of a JSON object.

        The server is asked to hold the model to the JSON schema, in which every field must be
        required. Not every server does, so the caller checks the object.
        """
        meter = Meter(allowance, self._price)
        form = Form(self._source, instructions, schema, meter, tell)
        return self._outcome(lambda: self._redact_json(form.answer(prompt)), meter, tell)

    def _redact_json(self, text: str) -> str:
        """String by string, so that a mask cannot swallow a quote."""
        return _JSON_STRING.sub(lambda found: json.dumps(self._redact(json.loads(found[0]))), text)

    def _outcome(
        self, answer: Callable[[], str], meter: Meter, tell: Callable[[str], None]
    ) -> Outcome:
        try:
            ending, said = Ending.ANSWERED, answer()
        except Ended as ended:
            ending, said = ended.ending, self._reason(str(ended))
        except InputError as error:
            if not meter.usage.turns:
                raise InputError(self._reason(error.message), error.hint) from None
            ending, said = Ending.UNAVAILABLE, self._reason(str(error))
        except KeyboardInterrupt:
            usage = meter.usage
            cost = "" if usage.cost_usd is None else f" and ${usage.cost_usd:.2f}"
            tell(f"interrupted after {usage.tokens:,} tokens{cost}")
            raise
        return Outcome(ending, meter.usage, said)

    def _reason(self, text: str) -> str:
        # Cut after masking, or the start of a key could be left.
        return " ".join(self._redact(text).split())[:_LONGEST_REASON]
