"""PayPal behind the provider interface."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from random import Random

from tillproof.core.clock import Clock
from tillproof.core.faults import News, Outcome
from tillproof.core.history import Payment
from tillproof.core.traffic import Delivery
from tillproof.providers.base import LocalTwin, Realism, Sandbox, Tunnel
from tillproof.providers.paypal.codes import NEWS, Api
from tillproof.providers.paypal.currencies import smallest_amount
from tillproof.providers.paypal.hosts import HOSTS
from tillproof.providers.paypal.sandbox.account import VARIABLES, read_account


class PayPal:
    name = "PayPal"
    hosts: tuple[str, ...] = HOSTS
    placeholders: tuple[str, ...] = (
        "paypal.client_id",
        "paypal.secret",
        "paypal.webhook_id",
        "paypal.merchant_id",
        "paypal.merchant_email",
        "paypal.api_url",
    )
    payment_placeholders: tuple[str, ...] = ("id", "token", "payer_id")
    sandbox_variables: tuple[str, ...] = VARIABLES
    shims = Path(__file__).with_name("shims")

    def check_sandbox(self, env: Mapping[str, str]) -> None:
        read_account(env)

    def sandbox(
        self, env: Mapping[str, str], tunnel: Tunnel | None, left: Callable[[list[str]], None]
    ) -> AbstractContextManager[Sandbox]:
        account = read_account(env)
        from tillproof.providers.paypal.sandbox.backend import open_sandbox

        return open_sandbox(account, tunnel, left)

    def realism(self, outcome: Outcome, sample: Payment) -> Realism:
        on_v1 = sample.api == Api.PAYMENTS_V1
        if outcome is Outcome.BUYER_ACTION and on_v1:
            return Realism.IMPOSSIBLE
        simulated = (
            outcome in (Outcome.WRONG_AMOUNT, Outcome.WRONG_CURRENCY)
            or (outcome is Outcome.DUPLICATE_INVOICE and sample.invoice is None)
            # The specification has a denied sale, but execute is not known to return one.
            or (outcome is Outcome.DECLINED and on_v1)
        )
        return Realism.SIMULATED if simulated else Realism.REAL

    def news(self, delivery: Delivery) -> News:
        return NEWS.get(delivery.kind, News.OTHER)

    def has_cents(self, currency: str) -> bool:
        return smallest_amount(currency) < 1

    def takes_cards(self, sample: Payment) -> bool:
        return sample.api == Api.ORDERS_V2

    def twin(self, clock: Clock, random: Random, *, earlier_tokens: bool = False) -> LocalTwin:
        from tillproof.providers.paypal.twin import PayPalTwin

        return PayPalTwin(clock, random, earlier_tokens=earlier_tokens)
