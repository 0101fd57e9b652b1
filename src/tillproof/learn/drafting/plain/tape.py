"""What a buyer's browser sent to the shop during one action, and what came back."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from playwright.sync_api import BrowserContext, Error, Request

from tillproof.core.money import Money
from tillproof.shop.session import Page
from tillproof.shop.templates import Values

_RECORDED = ("document", "xhr", "fetch")


@dataclass(eq=False)
class Sent:
    method: str
    target: str
    headers: dict[str, str] = field(default_factory=dict)
    body: str = ""
    is_a_page: bool = True
    answer: Page = field(default_factory=Page)
    """After the redirects within the shop, as a plain request would have it."""


@dataclass
class Tape:
    values: Values
    """What the placeholders stood for."""
    sent: list[Sent]
    before: "Tape | None" = None
    """The earlier action whose saved values this one may use."""


@dataclass
class Evidence:
    """What the purchases in the browser sent, and cost."""

    tapes: dict[str, list[Tape]] = field(default_factory=dict)
    costs: dict[tuple[str, int], Money] = field(default_factory=dict)
    """By sku and quantity."""
    in_a_popup: bool = False
    takes_buyers_back: bool = False
    """A buyer who had cancelled could check out again."""


class Recorder:
    def __init__(self, context: BrowserContext, is_the_shop: Callable[[str], object]) -> None:
        self._context, self._is_the_shop = context, is_the_shop
        self._by_request: dict[Request, Sent] = {}
        self.sent: list[Sent] = []
        context.on("request", self._began)
        context.on("requestfinished", self._ended)

    def cut(self) -> list[Sent]:
        sent, self.sent = self.sent, []
        return sent

    def _began(self, request: Request) -> None:
        if request.resource_type not in _RECORDED or not self._is_the_shop(request.url):
            return
        if (earlier := request.redirected_from) in self._by_request:
            assert earlier is not None
            self._by_request[request] = self._by_request[earlier]
            return
        target = urlsplit(request.url)._replace(scheme="", netloc="", fragment="").geturl()
        body = (request.post_data_buffer or b"").decode(errors="replace")
        is_a_page = request.resource_type == "document"
        self.sent.append(Sent(request.method, target, request.headers, body, is_a_page))
        self._by_request[request] = self.sent[-1]

    def _ended(self, request: Request) -> None:
        if sent := self._by_request.get(request):
            with suppress(
                Error, UnicodeError
            ):  # A redirect has no body, and a left page loses its.
                sent.answer.cookies = {c["name"]: c["value"] for c in self._context.cookies()}
                sent.answer.url = request.url
                if response := request.response():
                    sent.answer.text = response.text()
