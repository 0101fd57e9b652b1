"""A buyer's moves in a scenario."""

import time

from tillproof.core.history import DeadEnd, Hindrance, PaymentStatus
from tillproof.core.pricing import basket_of
from tillproof.engine import blame
from tillproof.engine.buyer import Buyer, Tab
from tillproof.engine.dead_stop import CannotGoOnError, nothing_to_act_on
from tillproof.engine.deliveries import Post
from tillproof.engine.recorder import Recorder
from tillproof.engine.retrying import check_out_again, try_again
from tillproof.engine.settling import reconcile
from tillproof.engine.stage import Stage
from tillproof.engine.way_back import find_way_back, offers_to_pay_again
from tillproof.rules.stock import SHOPPING
from tillproof.scenarios import Move, Scenario

_FORGERIES = {
    "cheaper": "for a tenth of the price",
    "other-currency": "in another currency",
    "other-payee": "to another merchant",
}


class BuyerMoves:
    def __init__(
        self, stage: Stage, recorder: Recorder, post: Post, scenario: Scenario, pause_s: float = 0
    ) -> None:
        """`pause_s` is the shop's time to reserve goods before they are counted."""
        self._pause_s = pause_s
        self._stage = stage
        self._recorder = recorder
        self._post = post
        self._scenario = scenario
        self._tabs: dict[str, Tab | None] = {}

    def tab_for(self, move: Move, buyer: Buyer) -> Tab | None:
        return self._tabs.get(move.tab) if move.tab else buyer.tab

    def make(self, move: Move, buyer: Buyer, beside: Buyer | None) -> None:
        shops_on = buyer.has_checked_out and move.do in SHOPPING
        self._act(move, buyer, beside)
        if shops_on:  # To tell goods that are reserved now from those that leave with the payment.
            time.sleep(self._pause_s)
            self._recorder.count_stock(anew=True)

    def _act(self, move: Move, buyer: Buyer, beside: Buyer | None) -> None:
        match move.do:
            case "add" | "remove" | "change":
                self._edit_cart(move, buyer)
            case "coupon":
                coupons = self._stage.shop.file.spec.coupons
                buyer.use_coupon(next(c.code for c in coupons if c.single_use == move.single_use))
            case "checkout":
                self._check_out(move, buyer)
            case "plant":
                self._plant(move, buyer)
            case "leave":
                buyer.note("leave", "closed the window, and never came back")
            case "seek-way-back":
                self._seek_way_back(buyer)
            case "retry" if move.again:
                self._check_repeat_purchase(buyer)
            case "retry":
                self._retry(move, buyer)
            case _:
                answered = beside.start_to_finish(beside.tab) if beside and beside.tab else None
                if tab := self.tab_for(move, buyer):
                    self._use_tab(move, buyer, tab)
                if answered:
                    answered()

    def _edit_cart(self, move: Move, buyer: Buyer) -> None:
        picks = self._stage.picks
        pick, cheap = picks.for_move(move), picks.for_move(Move(do="add", product="cheap"))
        assert pick and cheap, "needs are checked before a scenario is played"
        if move.do == "add":
            buyer.add(pick.sku, pick.quantity)
        elif move.mixed:
            buyer.change_as_another(pick.sku, cheap.sku, move.mixed)
        else:
            buyer.change(pick.sku, 0 if move.do == "remove" else pick.quantity)

    def _check_out(self, move: Move, buyer: Buyer) -> None:
        first = not buyer.has_checked_out
        tab = buyer.checkout() if first else check_out_again(buyer)
        if move.tab:
            self._tabs[move.tab] = tab
        if tab is not None:
            return
        buyer.tab = None
        will_retry = self._scenario.has("retry") and (self._recorder.any_fault or not first)
        if move.must_finish and not will_retry:
            why = blame.for_no_payment(buyer, self._recorder.history(), first=first)
            raise CannotGoOnError(why if self._scenario.honest else None)

    def _plant(self, move: Move, buyer: Buyer) -> None:
        assert move.forgery and move.tab, "a move is checked when it is read"
        if buyer.tab is None:
            raise nothing_to_act_on("There is no payment to make one like.")
        planted = self._stage.twin.plant(buyer.tab.payment, move.forgery)
        self._tabs[move.tab] = Tab(planted)
        if move.captured:
            try:
                self._stage.local_twin.staging.pay_without_the_shop(planted, buyer.email)
            except ValueError as error:
                raise nothing_to_act_on(str(error)) from None
        verb = "made and completed" if move.captured else "made"
        buyer.note("plant", f"{verb} a payment of their own, {_FORGERIES[move.forgery]}")

    def _use_tab(self, move: Move, buyer: Buyer, tab: Tab) -> None:
        if move.do == "approve":
            if move.abroad:
                self._choose_an_address_abroad(buyer, tab)
            buyer.approve(tab, move.card)
        elif move.do == "cancel":
            buyer.cancel(tab)
        elif move.presenting:
            text = "returned to the shop with the other payment's id"
            buyer.finish(tab, text, presenting=self._tabs.get(move.presenting))
        elif move.at_once:
            text = f"returned to the shop {move.times} times at once"
            buyer.finish(tab, text, at_once=move.times)
        else:
            where = f" from the {move.tab} tab" if move.tab else ""
            how = "" if move.cookies else " without cookies"
            if move.with_events:
                self._post.send_meanwhile()
            for _ in range(move.times):
                text = "reloaded the page" if tab in buyer.finished else "returned to the shop"
                buyer.finish(tab, f"{text}{where}{how}", cookies=move.cookies)

    def _choose_an_address_abroad(self, buyer: Buyer, tab: Tab) -> None:
        abroad = self._stage.shop.file.spec.abroad
        assert abroad is not None, "needs are checked before a scenario is played"
        try:
            self._stage.local_twin.staging.choose_country(tab.payment, abroad.country)
        except ValueError:
            buyer.note("address", "found that the address cannot be changed")
            return
        buyer.note(
            "address", f"chose an address in {abroad.country} at {self._stage.provider.name}"
        )
        changes = abroad.model_dump(exclude={"country"}, exclude_none=True)
        free = {"free_shipping_from": None} if "shipping" in changes else {}
        update = {**changes, **free, "basket_totals": ()}
        self._recorder.pricing = self._recorder.pricing.model_copy(update=update)

    def _seek_way_back(self, buyer: Buyer) -> None:
        if not self._recorder.any_fault or buyer.invited:
            return
        if offers_to_pay_again(buyer, self._stage):
            self._recorder.add(_dead_end(buyer, "starts-over"))
        elif not find_way_back(buyer, self._stage):
            raise CannotGoOnError(_dead_end(buyer, "no-way-back"))

    def _check_repeat_purchase(self, buyer: Buyer) -> None:
        """The first order is paid, so only the provider's refusal shows that this one is not."""
        recorder, tab = self._recorder, buyer.tab
        unpaid = [p.id for p in recorder.latest.payments if p.status is PaymentStatus.APPROVED]
        refused = recorder.history().capture_was_refused and not recorder.any_fault
        if tab and tab.payment in unpaid and refused:
            recorder.add(_dead_end(buyer, "refused-again"))

    def _retry(self, move: Move, buyer: Buyer) -> None:
        recorder, stage = self._recorder, self._stage
        if try_again(buyer, recorder, afresh=move.afresh):
            return
        if not move.must_finish:
            if self._scenario.has("use-invoice", "lapse"):
                recorder.add(_dead_end(buyer, "turned-away"))
            return
        # A shop may hold a failed attempt for a moment before it lets the buyer make another.
        if not (recorder.latest.money_moved or buyer.last.timed_out):
            time.sleep(stage.shop.file.spec.shop.settle_s)
            stage.switchboard.watch.lift()
            self._post.send()
            reconcile(stage, recorder)
            recorder.look()
            if try_again(buyer, recorder):
                return
        recorder.add(blame.for_giving_up(buyer, recorder.history(), stage.shop.file))


def _dead_end(buyer: Buyer, why: Hindrance) -> DeadEnd:
    return DeadEnd(actor=buyer.name, why=why, basket=basket_of(buyer.cart.wanted))
