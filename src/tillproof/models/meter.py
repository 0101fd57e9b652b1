"""Counts what a conversation uses, and stops it at its allowance."""

import time
from collections.abc import Sequence
from decimal import Decimal

from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, ToolCallPart
from pydantic_ai.usage import RequestUsage

from tillproof.core.spending import Allowance, Usage
from tillproof.models.outcome import Ended, Ending
from tillproof.models.prices import Price

# Prose takes about four bytes a token, and code fewer. A cap should err on the early side.
_BYTES_A_TOKEN = 3


class Meter:
    def __init__(self, allowance: Allowance, price: Price | None) -> None:
        self._allowance = allowance
        self._price = price
        self._deadline = time.monotonic() + allowance.seconds
        self._turns = 0
        self._tokens = 0
        self._cost_usd = Decimal(0)

    @property
    def usage(self) -> Usage:
        cost_usd = self._cost_usd if self._price else None
        return Usage(turns=self._turns, tokens=self._tokens, cost_usd=cost_usd)

    @property
    def left_s(self) -> float:
        return self._deadline - time.monotonic()

    def check_time(self) -> None:
        if self.left_s <= 0:
            raise Ended(Ending.OUT_OF_TIME, "The time allowed ran out.")

    def admit(self, messages: Sequence[ModelMessage], schemas: str = "") -> None:
        """Ends the conversation if merely sending these would reach a cap.

        `schemas` are those of the tools and of the answer, which go with every request.
        """
        self.check_time()
        sending, cap = _input_of(messages, schemas), self._allowance
        if cap.turns is not None and self._turns >= cap.turns:
            raise Ended(Ending.CAPPED, f"The model had not finished after {cap.turns} turns.")
        if self._tokens + sending.input_tokens >= cap.tokens:
            raise Ended(
                Ending.CAPPED, f"Another request would pass the {cap.tokens:,} tokens left."
            )
        # A model that costs nothing fits an allowance of nothing.
        if self._price and self._cost_usd + self._price(sending) > cap.cost_usd:
            raise Ended(Ending.CAPPED, f"Another request would pass the ${cap.cost_usd:.2f} left.")

    def count(
        self, messages: Sequence[ModelMessage], answer: ModelResponse, schemas: str = ""
    ) -> None:
        usage = answer.usage
        if usage.input_tokens <= 0 or usage.output_tokens < 0:
            # The caps must hold for a server that reports nothing, too.
            sent = _input_of(messages, schemas).input_tokens
            usage = RequestUsage(input_tokens=sent, output_tokens=_estimate([answer]))
        self._turns += 1
        self._tokens += usage.total_tokens
        if self._price:
            self._cost_usd += self._price(usage)


def _input_of(messages: Sequence[ModelMessage], schemas: str) -> RequestUsage:
    """The size that the server last reported, and an estimate of what has been added since."""
    for index, message in reversed(list(enumerate(messages))):
        if isinstance(message, ModelResponse) and message.usage.input_tokens > 0:
            last = message.usage
            cached = min(last.cache_read_tokens + last.cache_write_tokens, last.input_tokens)
            size = last.input_tokens + _estimate(messages[index:])
            return RequestUsage(input_tokens=size, cache_read_tokens=cached)
    # Each request carries the instructions, and only the last one's are sent.
    given = [m.instructions or "" for m in messages if isinstance(m, ModelRequest)]
    return RequestUsage(input_tokens=_estimate(messages, *given[-1:], schemas))


def _estimate(messages: Sequence[ModelMessage], *more: str) -> int:
    texts = (
        part.args if isinstance(part, ToolCallPart) else getattr(part, "content", "")
        for message in messages
        for part in message.parts
    )
    return (
        1
        + sum(len(str(text).encode(errors="replace")) for text in (*texts, *more)) // _BYTES_A_TOKEN
    )
