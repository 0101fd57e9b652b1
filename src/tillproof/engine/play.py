"""Plays one scenario's moves, and leaves a history."""

import time

from tillproof.core.errors import TillproofError
from tillproof.core.history import DeadEnd, Doubt, History
from tillproof.core.pricing import basket_of
from tillproof.engine import blame
from tillproof.engine.buyer import Buyer, Tab
from tillproof.engine.cart import Cart
from tillproof.engine.deliveries import courier_for
from tillproof.engine.recorder import Recorder
from tillproof.engine.retrying import check_out_again, try_again
from tillproof.engine.settling import reconcile, settle
from tillproof.engine.stage import Stage
from tillproof.engine.way_back import find_way_back
from tillproof.scenarios import Move, Scenario
from tillproof.wire.switchboard import Watch

_FORGERIES = {
    "cheaper": "for a tenth of the price",
    "other-currency": "in another currency",
    "other-payee": "to another merchant",
}


class _CannotGoOnError(Exception):
    """The scenario's remaining moves have nothing to act on."""


class Play:
    def __init__(self, stage: Stage, scenario: Scenario) -> None:
        self.recorder = Recorder(stage)
        self.buyers: dict[str, Buyer] = {}
        self.evidence = stage.scratch / "evidence" / stage.ids.hex(8)
        """Where the buyers' screenshots and traces are left."""
        self._stage = stage
        self._scenario = scenario
        self._courier = courier_for(stage, self.recorder)
        self._tabs: dict[str, Tab | None] = {}
        self._retries = any(move.do == "retry" for move in scenario.steps)

    def run(self) -> History:
        stage, recorder = self._stage, self.recorder
        stage.switchboard.watch = Watch(
            recorder.add,
            self._scenario.faults,
            ignored=recorder.earlier,
            kill_shop=recorder.kill_shop,
        )
        try:
            played_out = self._make_all_moves()
            self._close_browsers()
            settle(stage, recorder, self._courier)
            if played_out:
                self._check_faults_fired()
        except TillproofError:
            self._check_sandbox()
            raise
        finally:
            stage.switchboard.watch = Watch(lambda _event: None)
        self._check_sandbox()
        return recorder.history()

    def _check_sandbox(self) -> None:
        """What a shop does while the sandbox fails unasked is not held against it."""
        if self._stage.sandbox:
            self._stage.sandbox.check()

    def _close_browsers(self) -> None:
        for buyer in self.buyers.values():
            buyer.windows.close(self.evidence / buyer.name)

    def _make_all_moves(self) -> bool:
        try:
            for move in self._scenario.steps:
                self._make(move, self._buyer(move.buyer))
        except _CannotGoOnError:
            return False
        return True

    def _buyer(self, name: str) -> Buyer:
        if name not in self.buyers:
            cart = Cart(as_ordered=self._scenario.as_ordered)
            buyer = self.buyers[name] = Buyer(name, self._stage, self.recorder, self._courier, cart)
            self.recorder.readers.append(buyer.read_orders)
            buyer.register()
        return self.buyers[name]

    def _make(self, move: Move, buyer: Buyer) -> None:
        match move.do:
            case "add" | "remove" | "change":
                self._edit_cart(move, buyer)
            case "checkout":
                self._check_out(move, buyer)
            case "plant":
                self._plant(move, buyer)
            case "restart":
                self.recorder.restart_shop()
                self.recorder.look()
            case "seek-way-back":
                if self._fault_fired() and not find_way_back(buyer, self._stage):
                    basket = basket_of(buyer.cart.wanted)
                    self.recorder.add(DeadEnd(actor=buyer.name, why="no-way-back", basket=basket))
                    raise _CannotGoOnError
            case "retry":
                if not try_again(buyer, self.recorder) and move.must_finish:
                    self._come_back_later(buyer)
            case _:
                if tab := self._tabs[move.tab] if move.tab else buyer.tab:
                    self._use_tab(move, buyer, tab)

    def _edit_cart(self, move: Move, buyer: Buyer) -> None:
        pick = self._stage.picks.for_move(move)
        assert pick is not None, "needs are checked before a scenario is played"
        if move.do == "add":
            buyer.add(pick.sku, pick.quantity)
        else:
            buyer.change(pick.sku, 0 if move.do == "remove" else pick.quantity)

    def _check_out(self, move: Move, buyer: Buyer) -> None:
        first = not buyer.has_checked_out
        tab = buyer.checkout() if first else check_out_again(buyer)
        if move.tab:
            self._tabs[move.tab] = tab
        if tab is None and not (self._retries and (self._fault_fired() or not first)):
            if self._scenario.honest:
                self.recorder.add(blame.for_no_payment(buyer, self.recorder.history(), first=first))
            raise _CannotGoOnError
        if tab is None:
            buyer.tab = None

    def _plant(self, move: Move, buyer: Buyer) -> None:
        assert buyer.tab and move.forgery and move.tab, "a payment is planted beside a real one"
        self._tabs[move.tab] = Tab(self._stage.twin.plant(buyer.tab.payment, move.forgery))
        buyer.note("plant", f"made a payment of their own, {_FORGERIES[move.forgery]}")

    def _use_tab(self, move: Move, buyer: Buyer, tab: Tab) -> None:
        if move.do == "approve":
            buyer.approve(tab)
        elif move.do == "cancel":
            buyer.cancel(tab)
        elif move.presenting:
            text = "returned to the shop with the other payment's id"
            buyer.finish(tab, text, presenting=self._tabs[move.presenting])
        elif move.at_once:
            buyer.finish(
                tab, f"returned to the shop {move.times} times at once", at_once=move.times
            )
        else:
            where = f" from the {move.tab} tab" if move.tab else ""
            how = "" if move.cookies else " without cookies"
            for _ in range(move.times):
                text = "reloaded the page" if tab in buyer.finished else "returned to the shop"
                buyer.finish(tab, f"{text}{where}{how}", cookies=move.cookies)

    def _come_back_later(self, buyer: Buyer) -> None:
        """A shop may hold a failed attempt for a moment before it lets the buyer make another."""
        if not (self.recorder.latest.money_moved or buyer.last.timed_out):
            time.sleep(self._stage.shop.file.spec.shop.settle_s)
            self._courier.release()
            reconcile(self._stage, self.recorder)
            self.recorder.look()
            if try_again(buyer, self.recorder):
                return
        file = self._stage.shop.file
        self.recorder.add(blame.for_giving_up(buyer, self.recorder.history(), file))

    def _fault_fired(self) -> bool:
        return any(call.fault for call in self.recorder.calls())

    def _check_faults_fired(self) -> None:
        fired = {call.fault for call in self.recorder.calls()}
        for fault in self._scenario.faults:
            if fault not in fired:
                reason = f"The fault never fired: the shop made no {fault.operation} call."
                self.recorder.add(Doubt(reason=reason, voids_findings=False))
