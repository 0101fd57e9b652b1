"""Plays one scenario's moves, and leaves a history."""

import time
from typing import Literal

from tillproof.core.history import DeadEnd, Doubt, History, Lack, Outage
from tillproof.core.pricing import basket_of, describe_basket
from tillproof.engine.buyer import Buyer, Tab
from tillproof.engine.recorder import Recorder
from tillproof.engine.retrying import check_out_again, try_again
from tillproof.engine.settling import reconcile, settle
from tillproof.engine.stage import Stage
from tillproof.engine.way_back import find_way_back
from tillproof.scenarios import Move, Scenario
from tillproof.wire.switchboard import Watch

_RATE_LIMITED = "The shop limits how often it is called; shop.pace_s slows the buyer down."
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
        self._stage = stage
        self._scenario = scenario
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
            settle(stage, recorder)
            if played_out:
                self._check_faults_fired()
        finally:
            stage.switchboard.watch = Watch(lambda _event: None)
        return recorder.history()

    def _make_all_moves(self) -> bool:
        try:
            for move in self._scenario.steps:
                self._make(move, self._buyer(move.buyer))
        except _CannotGoOnError:
            return False
        return True

    def _buyer(self, name: str) -> Buyer:
        if name not in self.buyers:
            buyer = self.buyers[name] = Buyer(name, self._stage, self.recorder)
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
                    self._dead_end(buyer, "no-way-back")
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
            self._explain_no_payment(buyer, first=first)
            raise _CannotGoOnError
        if tab is None:
            buyer.tab = None

    def _explain_no_payment(self, buyer: Buyer, *, first: bool) -> None:
        if not self._scenario.honest:
            return
        if any(call.bad_amount for call in self.recorder.calls()):
            self._dead_end(buyer, "retries-failed")
            return
        setback = buyer.setbacks[0] if buyer.setbacks else None
        basket = basket_of(buyer.cart.wanted)
        said = f" {setback.message}" if setback else ""
        unusual = first and sum(count for _, count in basket) > 1
        broke = setback is not None and (setback.status or 500) >= 500
        if unusual and broke and setback and setback.status:
            self._dead_end(buyer, "retries-failed")
        elif unusual and not broke and not (setback and setback.status == 429):
            # A limit on quantities or totals is the shop's own business.
            reason = f"The shop does not sell {describe_basket(basket)} in one order.{said}"
            self.recorder.add(Lack(reason=reason))
        else:
            limited = setback is not None and setback.status == 429
            reason = (
                f"The checkout led to no payment, so the scenario could not go on.{said} "
                f"{_RATE_LIMITED if limited else 'Has the shop run out of stock?'}"
            )
            self.recorder.add(Doubt(reason=reason, voids_findings=False))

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
            reconcile(self._stage, self.recorder)
            self.recorder.look()
            if try_again(buyer, self.recorder):
                return
        self._give_up(buyer)

    def _give_up(self, buyer: Buyer) -> None:
        history, actions = self.recorder.history(), self._stage.shop.file.spec.actions
        if any(exchange.status == 429 for exchange in history.exchanges):
            self.recorder.add(Doubt(reason=_RATE_LIMITED, voids_findings=False))
        elif history.all(Outage) and actions.sign_up is not None and actions.login is None:
            reason = "The buyer may have been logged out by the restart, and cannot log in."
            self.recorder.add(Lack(reason=reason, enable="[actions] login = [{ post = ... }]"))
        else:
            self._dead_end(buyer, "retries-failed")

    def _dead_end(self, buyer: Buyer, why: Literal["retries-failed", "no-way-back"]) -> None:
        self.recorder.add(DeadEnd(actor=buyer.name, why=why, basket=basket_of(buyer.cart.wanted)))

    def _fault_fired(self) -> bool:
        return any(call.fault for call in self.recorder.calls())

    def _check_faults_fired(self) -> None:
        fired = {call.fault for call in self.recorder.calls()}
        for fault in self._scenario.faults:
            if fault not in fired:
                reason = f"The fault never fired: the shop made no {fault.operation} call."
                self.recorder.add(Doubt(reason=reason, voids_findings=False))
