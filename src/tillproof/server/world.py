"""The provider's state and clock, which a reset replaces while the listeners stay."""

from random import Random

from tillproof.core.clock import Clock
from tillproof.core.faults import Outcome
from tillproof.core.traffic import Answer, Purpose, Request
from tillproof.providers.paypal.twin import PayPalTwin


class World:
    def __init__(self, only: tuple[str, str] | None, webhook: str | None) -> None:
        self._only = only
        self._webhook = webhook
        self.renew(earlier_tokens=False)

    def renew(self, *, earlier_tokens: bool) -> None:
        # A running shop keeps its credentials and webhook id, so those are the same each time.
        # Its database keeps payment ids too, so those are not.
        clock, random = Clock(), Random(0)
        paypal = PayPalTwin(clock, random, only=self._only, earlier_tokens=earlier_tokens)
        random.seed()
        if self._webhook:
            paypal.outbox.subscribe(self._webhook)
        self.clock, self.paypal = clock, paypal

    def purpose(self, request: Request) -> Purpose:
        return self.paypal.purpose(request)

    def answer(self, request: Request, outcome: Outcome | None = None) -> Answer:
        return self.paypal.answer(request, outcome)

    def failure(self, request: Request, status: int) -> Answer:
        return self.paypal.failure(request, status)
