"""Plays one scenario's moves, and leaves a history."""

from contextlib import ExitStack

from tillproof.core.errors import TillproofError
from tillproof.core.history import Doubt, History
from tillproof.engine.buyer import Buyer
from tillproof.engine.buyer_moves import BuyerMoves
from tillproof.engine.cart import Cart
from tillproof.engine.dead_stop import CannotGoOnError, nothing_to_act_on
from tillproof.engine.deliveries import Post
from tillproof.engine.letters import reading_mail
from tillproof.engine.needs import rests_on_events
from tillproof.engine.provider_moves import ProviderMoves
from tillproof.engine.recorder import Recorder
from tillproof.engine.refunding import Refunding
from tillproof.engine.settling import settle
from tillproof.engine.shopkeeper import Shopkeeper
from tillproof.engine.stage import Stage
from tillproof.rules.stock import stock_taken
from tillproof.scenarios import Move, Scenario
from tillproof.scenarios.model import PROVIDER_VERBS
from tillproof.wire.switchboard import Watch


class Play:
    def __init__(self, stage: Stage, scenario: Scenario, pause_s: float = 0) -> None:
        recorder = self.recorder = Recorder(stage)
        post = self.post = Post(stage, recorder, patient=rests_on_events(scenario))
        self.buyers: dict[str, Buyer] = {}
        self.evidence = stage.scratch / "evidence" / stage.ids.hex(8)
        """Where the buyers' screenshots and traces are left."""
        self._stage = stage
        self._scenario = scenario
        self._cleanup = ExitStack()
        self._buying = BuyerMoves(stage, recorder, post, scenario, pause_s)
        self._provider = ProviderMoves(stage, recorder, post, self._cleanup)
        self._shopkeeper = Shopkeeper(stage, recorder, post)
        self._refunding = Refunding(stage, recorder, self._shopkeeper)
        can_capture = stage.shop.file.spec.actions.capture is not None
        self._captures_unasked = can_capture and not scenario.has("capture", "void")

    def run(self) -> History:
        stage, recorder = self._stage, self.recorder
        self._shopkeeper.open_up()
        stage.switchboard.watch = Watch(
            recorder.add,
            self._scenario.faults,
            ignored=recorder.earlier,
            kill_shop=recorder.kill_shop,
            deliver=self.post.send_meanwhile,
        )
        try:
            with self._cleanup:
                self._play()
        except TillproofError:
            self._check_sandbox()
            raise
        finally:
            stage.switchboard.watch = Watch(lambda _event: None)
        self._check_sandbox()
        history = recorder.history()
        stage.counted.update(sku for sku, (_, gone) in stock_taken(history).items() if gone > 0)
        return history

    def _play(self) -> None:
        if self._scenario.has("expire-token"):
            self._provider.shorten_tokens()
        try:
            played_out = self._make_all_moves()
        except TillproofError:
            self._close_browsers()
            raise
        self._close_browsers()
        settle(self._stage, self.recorder, self.post, self._capture_what_is_left)
        if caveat := self._refunding.caveat() or self._shopkeeper.caveat():
            self.recorder.add(caveat)
        elif played_out:
            self._check_faults_fired()

    def _check_sandbox(self) -> None:
        """What a shop does while the sandbox fails unasked is not held against it."""
        if self._stage.sandbox:
            self._stage.sandbox.check()

    def _close_browsers(self) -> None:
        for buyer in self.buyers.values():
            buyer.windows.close(self.evidence / buyer.name)

    def _make_all_moves(self) -> bool:
        steps = self._scenario.steps
        try:
            for number, move in enumerate(steps, 1):
                later = steps[number:]
                self.post.holding = any(m.do in ("deliver", "drop") and not m.again for m in later)
                if move.do == "restart":  # It calls up no buyer, whose login it might end.
                    self.recorder.restart_shop()
                    self.recorder.look()
                else:
                    self._make(move, self._buyer(move.buyer))
        except CannotGoOnError as stop:
            if stop.why:
                self.recorder.add(stop.why)
            return False
        return True

    def _buyer(self, name: str) -> Buyer:
        if name not in self.buyers:
            stage, recorder, scenario = self._stage, self.recorder, self._scenario
            cart = Cart(as_ordered=scenario.as_ordered)
            buyer = self.buyers[name] = Buyer(
                name, stage, recorder, self.post, cart, scenario.person
            )
            if self._captures_unasked:
                buyer.meanwhile = lambda: self._shopkeeper.capture_what_is_authorized(buyer)
            recorder.readers.append(buyer.read_orders)
            self._cleanup.enter_context(reading_mail(stage, recorder, name, buyer.email))
            buyer.register()
        return self.buyers[name]

    def _make(self, move: Move, buyer: Buyer) -> None:
        tab = self._buying.tab_for(move, buyer)
        match move.do:
            case "deliver":
                self.post.deliver(move)
            case "drop":
                self.post.drop(move)
            case "forge":
                if tab is None:
                    raise nothing_to_act_on("There is no payment to forge an event about.")
                self.post.forge(move, tab.payment)
            case "refund":
                for _ in range(move.times):
                    self._refunding.refund(move, buyer)
            case "support" | "staff-support":
                self._refunding.demand(move, buyer)
            case "capture" | "void":
                self._shopkeeper.act_on_authorization(move.do, buyer)
            case "restock":
                pick = self._stage.picks.for_move(move)
                assert pick is not None, "needs are checked before a scenario is played"
                self._shopkeeper.restock(pick.sku, pick.quantity)
            case verb if verb in PROVIDER_VERBS:
                self._provider.make(move, buyer, tab)
            case _:
                self._buying.make(move, buyer, self._buyer(move.beside) if move.beside else None)

    def _capture_what_is_left(self) -> None:
        for buyer in self.buyers.values() if self._captures_unasked else ():
            self._shopkeeper.capture_what_is_authorized(buyer, most=2)

    def _check_faults_fired(self) -> None:
        fired = {call.fault for call in self.recorder.calls()}
        for fault in self._scenario.faults:
            if fault not in fired and not fault.optional:
                reason = f"The fault never fired: the shop made no {fault.operation} call."
                self.recorder.add(Doubt(reason=reason, voids_findings=False, idle=True))
