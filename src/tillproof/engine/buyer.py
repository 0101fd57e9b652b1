"""A shopper who pays: the way to the provider, and the way back."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from tillproof.core.faults import CardTrouble
from tillproof.core.history import Standing
from tillproof.engine.cart import Cart
from tillproof.engine.deliveries import Post
from tillproof.engine.handoffs import Handoffs
from tillproof.engine.people import Person
from tillproof.engine.recorder import Recorder
from tillproof.engine.shopper import Shopper
from tillproof.engine.stage import Stage
from tillproof.providers.base import APPROVE_BUTTON, CANCEL_LINK
from tillproof.shop.actions import Performance, Setback, Visitor
from tillproof.shop.processes import wait_until
from tillproof.shop.session import Outgoing
from tillproof.shop.templates import Values

_CARDS = {
    CardTrouble.NONE: "by card",
    CardTrouble.DECLINED: "with a card that its bank will decline",
    CardTrouble.FAILS_CHALLENGE: "with a card that failed 3-D Secure",
}


@dataclass(frozen=True)
class Tab:
    """A payment that the buyer has open, with what the shop's pages held at that moment."""

    payment: str
    saved: Values = field(default_factory=dict)
    order: str | None = None


class Buyer(Shopper):
    def __init__(
        self, name: str, stage: Stage, recorder: Recorder, post: Post, cart: Cart, person: Person
    ) -> None:
        super().__init__(name, stage, recorder, cart, person)
        self.tab: Tab | None = None
        self.invited: Tab | None = None
        """The payment that the shop's latest answer links to."""
        self.finished: list[Tab] = []
        self.pressed_in_vain = False
        self.needed_events = False
        self.lag_s = 0.0
        """How long after the shop's last answer the buyer's order still changed."""
        self.meanwhile: Callable[[], None] | None = None
        """What the merchant does about the order while the buyer waits for it."""
        self._post = post
        self._handoffs = Handoffs(stage.twin, recorder)
        self._approved: set[str] = set()
        """Payments that the buyer has approved and not yet come back from."""

    def checkout(self) -> Tab | None:
        """Opens a tab at the provider, if the shop sends the buyer there."""
        start, before = self._recorder.position, {order.id for order in self.orders}

        def so_far() -> Values:
            created = self._handoffs.created_since(start)
            return self.payment_values(Tab(created)) if created else {}

        self.has_checked_out = True
        done = self._perform("checkout", so_far)
        ends_in_browser = self._actions.checkout[-1].in_browser
        if ends_in_browser and not (done.setback or self._handoffs.linked(done)):
            done.pages.append(self.windows.wait_for_the_provider(self._visitor))
        payment = self._handoffs.of_checkout(done, start)
        silent = not (done.setback or any(page.exchanges for page in done.pages[-2:]))
        self.pressed_in_vain = ends_in_browser and silent and payment is None
        provider = self._stage.provider.name
        text = f"checked out and went to {provider}" if payment else "tried to check out"
        self._record("checkout", text, done, start, payment)
        self.cart.may_be_emptied()
        if payment is None:
            return None
        self.windows.leave_open(self._visitor, payment)
        self.cart.locked = True
        ids = [order.id for order in self.orders]
        order = next((new for new in ids if new not in before), ids[-1] if ids else None)
        self.tab = Tab(payment, dict(self._saved), order)
        return self.tab

    def approve(self, tab: Tab, card: CardTrouble | None = None) -> None:
        twin, provider = self._stage.twin, self._stage.provider.name
        country = self._stage.shop.file.spec.buyer.country.upper()
        if self._stage.sandbox is None and len(country) == 2:  # A form may want the whole name.
            self._stage.local_twin.staging.live_in(tab.payment, country)
        if card is None:
            approved = twin.approve(tab.payment, self.email)
            self._approved.add(tab.payment)
        else:
            approved = self._stage.local_twin.staging.approve_by_card(tab.payment, card)
        amount = next(p.amount for p in self._recorder.payments() if p.id == tab.payment)
        text = f"approved {amount} {_CARDS[card] if card else f'at {provider}'}"
        action = "fail-challenge" if card is CardTrouble.FAILS_CHALLENGE else "approve"
        self.note(action, text if approved else f"found {amount} closed")

    def cancel(self, tab: Tab) -> None:
        address = self._stage.twin.way_back(tab.payment).cancel_url
        stale = tab in self.finished
        text = (
            "opened the old cancel link" if stale else f"cancelled at {self._stage.provider.name}"
        )
        press = CANCEL_LINK if self.windows.is_open(self._visitor, tab.payment) else None
        if self._actions.cancel is None and not (address or press):
            self.note("cancel", text)
            return
        self._do(
            "cancel", text, lambda: self._come_back("cancel", address, tab, self._visitor, press)
        )
        self.cart.locked = self._actions.cancel is not None and self.last.setback is not None

    def finish(
        self,
        tab: Tab,
        text: str = "returned to the shop",
        *,
        presenting: Tab | None = None,
        at_once: int = 1,
        cookies: bool = True,
    ) -> None:
        address = self._stage.twin.way_back(tab.payment, (presenting or tab).payment)
        visitor = self._visitor if cookies else self.windows.new_visitor()
        shown = self._swapped(tab, presenting) if presenting else tab

        # In a browser, the provider's button both approves and returns.
        plain_return = cookies and presenting is None and tab.payment in self._approved
        press = plain_return and at_once == 1 and self.windows.is_open(visitor, tab.payment)
        self._approved.discard(tab.payment)
        if at_once > 1:
            visitor = replace(visitor, browser=None)

        def act(_number: int = 0) -> Performance:
            button = APPROVE_BUTTON if press else None
            return self._come_back("finish", address.return_url, shown, visitor, button)

        def together() -> Performance:
            pool = ThreadPoolExecutor(at_once)
            results = list(pool.map(act, range(at_once)))
            pool.shutdown()
            return replace(results[0], pages=[page for done in results for page in done.pages])

        self._return(tab, text, together if at_once > 1 else act)

    def start_to_finish(self, tab: Tab) -> Callable[[], None]:
        """Sends the last request while others act. The function waits for its answer."""
        address = self._stage.twin.way_back(tab.payment).return_url
        visitor = replace(self._visitor, browser=None)
        self._approved.discard(tab.payment)
        sent = self._recorder.in_background(
            lambda: self._come_back("finish", address, tab, visitor, None)
        )
        return lambda: self._return(tab, "returned to the shop at the same moment", sent.result)

    def watch_the_page(self, tab: Tab) -> None:
        def act() -> Performance:
            return Performance([self.windows.wait_for_the_provider(self._visitor)])

        self._do_in(tab, "wait", "waited on the shop's page", act)

    def click(self, request: Outgoing, tab: Tab) -> None:
        def act() -> Performance:
            return self._visitor.open(("actions", "finish"), request, self.values)

        self._do_in(tab, "click", f"tried {urlsplit(request.url).path} on the shop's page", act)

    def _return(self, tab: Tab, text: str, act: Callable[[], Performance]) -> None:
        self._do_in(tab, "finish", text, act)
        self.finished.append(tab)
        self.cart.may_be_emptied()
        self._let_the_shop_work()

    def _do(self, action: str, text: str, act: Callable[[], Performance]) -> None:
        self._do_in(None, action, text, act)

    def _do_in(
        self, tab: Tab | None, action: str, text: str, act: Callable[[], Performance]
    ) -> None:
        start = self._recorder.position
        done = act()
        linked = self._handoffs.linked(done) if tab else None
        self.invited = replace(tab, payment=linked) if tab and linked else None
        self._record(action, text, done, start, linked)

    def _come_back(
        self, action: str, address: str | None, tab: Tab, visitor: Visitor, press: str | None
    ) -> Performance:
        key, steps = ("actions", action), self._actions.named(action)

        def own_steps() -> Performance:
            return self._perform(action, {**tab.saved, **self.payment_values(tab)}, visitor)

        if self._actions.are_plain(action):
            return own_steps()
        if visitor.browser is not None:
            arrived = self.windows.come_back(visitor, key, tab.payment, address, press)
            # Browser steps go on from the page that the buyer has come back to.
            if steps and not arrived.setback and not self._handoffs.linked(arrived):
                further = own_steps()
                return replace(further, pages=[*arrived.pages, *further.pages])
            return arrived
        if address is None:
            return Performance(setback=Setback(key, "The payment has no return address."))
        values = self.values if visitor.session is self._visitor.session else {}
        return visitor.open(key, Outgoing("GET", address), values)

    def _let_the_shop_work(self) -> None:
        """A shop may answer at once, and capture or fulfil in the background."""
        habits, start = self._stage.habits, time.monotonic()

        def look_again() -> bool:
            before = self.orders
            self._recorder.look()
            if self.meanwhile:
                self.meanwhile()
            if not self.has_paid_order and (habits is None or habits.waits_for_events):
                self.needed_events |= bool(self._post.send_unless_held())
            if self.orders != before:
                self.lag_s = time.monotonic() - start
            return is_done()

        def is_done() -> bool:
            # Only the first purchase waits for the fulfilment, to learn how long it takes.
            paid = [order for order in self.orders if order.standing is Standing.PAID]
            if not self.meanwhile and any(o.standing is Standing.AUTHORIZED for o in self.orders):
                return habits is not None
            return any(habits or order.effects != 0 for order in paid)

        patience_s = habits.patience_s if habits else self._file.spec.shop.settle_s
        if self.meanwhile:
            self.meanwhile()
        if not is_done() and (patience_s or habits is None):
            wait_until(look_again, patience_s)

    def payment_values(self, tab: Tab) -> Values:
        ids = self._stage.twin.way_back(tab.payment).values
        order = tab.order or next((order.id for order in reversed(self.orders)), None)
        values = {f"payment.{name}": value for name, value in ids.items()}
        return values | ({"order.id": order} if order else {})

    def _swapped(self, tab: Tab, other: Tab) -> Tab:
        """The tab with another's payment, also where the shop file saved the id by itself."""
        own, theirs = (self._stage.twin.way_back(t.payment).values for t in (tab, other))
        swaps = {own[name]: theirs[name] for name in own}
        saved = {name: swaps.get(str(value), value) for name, value in tab.saved.items()}
        return Tab(other.payment, saved, tab.order)
