"""What the engine needs from a payment provider."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Protocol

from tillproof.core.clock import Clock
from tillproof.core.faults import CardTrouble, Forgery, News, Outcome, Signature
from tillproof.core.history import Payment
from tillproof.core.traffic import Backend, Delivery, Message, Outbox

if TYPE_CHECKING:
    from playwright.sync_api import Frame

    from tillproof.browser.chromium import Chromium


class Realism(Enum):
    """Whether the real provider would give an outcome."""

    REAL = auto()
    SIMULATED = auto()
    IMPOSSIBLE = auto()


@dataclass(frozen=True)
class WayBack:
    """How the provider sends the buyer back to the shop."""

    return_url: str | None
    cancel_url: str | None
    values: Mapping[str, str]
    """What `{payment.NAME}` stands for."""


APPROVE_BUTTON = "css:#payment-submit-btn"
CANCEL_LINK = "css:#cancelLink"
"""Where the two choices are on a twin's approval page."""


class Twin(Backend, Protocol):
    """The provider's stand-in: its API for the shop, and its pages for the buyer."""

    @property
    def settings(self) -> Mapping[str, str]:
        """The values of the provider's placeholders."""
        ...

    @property
    def outbox(self) -> Outbox: ...

    def secrets(self) -> list[str]: ...

    def payments(self, since: int = 0) -> list[Payment]:
        """The ledger in order of creation, without its first `since` entries."""
        ...

    def linked_payment(self, text: str) -> str | None:
        """The payment whose approval page the text links to."""
        ...

    def approve(self, payment: str, email: str) -> bool:
        """The buyer agrees to pay. False when the payment can no longer be approved."""
        ...

    def way_back(self, payment: str, presenting: str | None = None) -> WayBack:
        """The addresses of `payment`, carrying the ids of `presenting` if that is given."""
        ...

    def plant(self, like: str, forgery: Forgery) -> str:
        """Makes a payment that names the same shop order as `like`, as a buyer's browser can."""
        ...


class Staging(Protocol):
    """Situations that only a twin can set up. ValueError says that a payment is not fit for one."""

    def lapse(self, payment: str) -> None:
        """Ends an approval or an authorization, as time would."""
        ...

    def pay_without_the_shop(self, planted: str, email: str) -> None: ...

    def use_invoice(self, payment: str) -> None:
        """Another store on the same account takes money under this payment's invoice id."""
        ...

    def approve_by_card(self, payment: str, trouble: CardTrouble) -> bool: ...

    def choose_country(self, payment: str, country: str) -> None: ...

    def live_in(self, payment: str, country: str) -> None:
        """Gives the buyer's own address that country, where the shop has sent no address."""
        ...

    def counterfeit(
        self, payment: str, news: News, signature: Signature
    ) -> list[tuple[Delivery, Message]]:
        """For each listener, an event that tells of something that has not happened."""
        ...

    def brief_tokens(self, life_s: int) -> AbstractContextManager[Callable[[], bool]]:
        """Access tokens say that they last so long, until the function is called.

        It waits that long and then refuses them, for as long as the context lasts. It returns
        whether there were any.
        """
        ...

    def other_listener(self) -> AbstractContextManager[Callable[[], bool]]:
        """Registers another site for events. The function tells whether it still is."""
        ...


class LocalTwin(Twin, Protocol):
    """A twin that can be told what happens next. ValueError says that it cannot happen."""

    @property
    def staging(self) -> Staging: ...

    def resolve(self, payment: str, *, succeeds: bool) -> None: ...

    def refund_at_provider(self, payment: str, amount: Decimal | None = None) -> None: ...

    def reverse(self, payment: str, amount: Decimal | None = None) -> None: ...

    def open_dispute(self, payment: str) -> str: ...

    def resolve_dispute(self, payment: str, *, buyer_wins: bool) -> None: ...


class Sandbox(Twin, Protocol):
    """The provider's own test system in the twin's place. Its calls block."""

    @property
    def withholds_events(self) -> bool:
        """Whether the shop listens for events that cannot be brought to it."""
        ...

    def why_not(self, wanted: Outcome | Forgery, sample: Payment) -> str | None:
        """Why it cannot bring this about for a shop whose payments look like `sample`."""
        ...

    def open_browser(self, chromium: "Chromium | None") -> None:
        """Comes before any approval. It shares the run's browser, or launches its own."""
        ...

    def leave_window(self, window: "Frame", *, approving: bool) -> None:
        """Logs in at an open approval page, approves or cancels, and is handed back to the shop."""
        ...

    def check(self) -> None:
        """Raises SandboxError if it has failed unasked since the last check."""
        ...


@dataclass(frozen=True)
class Tunnel:
    """A public address that the user leads to a local port."""

    url: str
    port: int


class Provider(Protocol):
    name: str
    hosts: tuple[str, ...]
    placeholders: tuple[str, ...]
    payment_placeholders: tuple[str, ...]
    sandbox_variables: tuple[str, ...]
    shims: Path
    """What the provider's own SDKs need on top of the wire's shims."""

    def check_sandbox(self, env: Mapping[str, str]) -> None:
        """Raises InputError unless `env` holds what the sandbox needs."""
        ...

    def sandbox(
        self, env: Mapping[str, str], tunnel: Tunnel | None, left: Callable[[list[str]], None]
    ) -> AbstractContextManager[Sandbox]:
        """On leaving it refunds the run's captures, and tells `left` what it could not undo."""
        ...

    def realism(self, outcome: Outcome, sample: Payment) -> Realism:
        """How real the outcome is for a shop whose payments look like `sample`."""
        ...

    def news(self, delivery: Delivery) -> News: ...

    def has_cents(self, currency: str) -> bool: ...

    def takes_cards(self, sample: Payment) -> bool: ...

    def twin(self, clock: Clock, random: Random, *, earlier_tokens: bool = False) -> LocalTwin:
        """With `earlier_tokens`, access tokens that another twin gave out are honoured."""
        ...
