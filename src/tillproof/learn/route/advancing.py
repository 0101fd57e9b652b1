"""Goes from the basket to the payment step, one safe press at a time."""

from dataclasses import dataclass

from tillproof.learn.adviser import Adviser
from tillproof.learn.hosts import without_session
from tillproof.learn.page import payment, words
from tillproof.learn.page.fields import kind_of
from tillproof.learn.page.totals import prices_in
from tillproof.learn.page.view import Control, View
from tillproof.learn.route import accounts, moves
from tillproof.learn.route.accounts import NeedsAnAccount
from tillproof.learn.route.forms import Forms
from tillproof.learn.route.trail import Trail
from tillproof.learn.visit.setback import Setback, stuck

_MOST_PRESSES = 25
_MOST_TRIES_A_PAGE = 3
_LATE_ANSWER_S = 1
_GOAL = "Go on to the next step of the checkout, as a guest if possible."


@dataclass(frozen=True)
class End:
    view: View
    order_button: Control
    """Or a payment method, where the button shows only once one is chosen."""
    earlier: tuple[View, ...]


class Advancing:
    def __init__(
        self, trail: Trail, forms: Forms, adviser: Adviser | None, *, strict: bool, signs_up: bool
    ) -> None:
        """A strict walk takes no second way where the first fails: that failure is the news."""
        self._trail, self._tab, self._forms, self._adviser = trail, trail.tab, forms, adviser
        self._strict, self._signs_up = strict, signs_up
        self._pressed: set[object] = set()
        self._earlier: list[View] = []
        self._led_to: dict[str, object] = {}

    def to_the_end(self, view: View) -> End:
        failures: list[Setback] = []
        for _ in range(_MOST_PRESSES):
            view = self._trail.accept_cookies(view)
            if not moves.is_only_a_basket(view, self._standing):
                view = self._forms.fill(view, moves.asked_on)
            move = self._next(view, has_failed=bool(failures))
            if move is None:
                break
            if move.is_field or not self._may_press(move, view):
                return End(view, move, tuple(self._earlier))
            steps = list(self._trail.steps)
            try:
                view, failures = self._advance(move, view), []
            except Setback as setback:
                failures.append(self._tab.explain(setback))
                if failures[-1].is_final or isinstance(setback, NeedsAnAccount):
                    raise failures[-1] from None
                # On a page that holds everything, a section's button need change nothing.
                is_a_section = payment.shows_how_to_pay(view) and failures[-1].healable
                if (self._strict and not is_a_section) or len(failures) >= _MOST_TRIES_A_PAGE:
                    break
                if without_session(self._tab.page.url) != without_session(view.url):
                    self._tab.go_back(view.url)
                view, self._trail.steps = self._trail.look(), steps
        self._tab.check_for_a_wall()
        is_for_members = accounts.is_a_gate(view) and not accounts.admits_guests(view.content)
        if is_for_members and not self._forms.buyer.password:
            raise NeedsAnAccount
        page = view.main_heading or view.title
        raise failures[0] if failures else stuck(f"No safe way on was found on “{page}”.")

    @property
    def _standing(self) -> moves.Standing:
        return moves.Standing(
            has_begun=bool(self._earlier),
            is_known=self._tab.knows_the_buyer,
            logs_in=bool(self._forms.buyer.password) and not self._signs_up,
            signs_up=self._signs_up,
        )

    def _next(self, view: View, *, has_failed: bool) -> Control | None:
        """A safe way on, or else the order button."""
        if move := self._best_move(view):
            return move
        shows_how_to_pay = payment.shows_how_to_pay(view)
        button = self._order_button(view) if shows_how_to_pay or not has_failed else None
        if button and (
            shows_how_to_pay or payment.says_order(button) or payment.is_provider_button(button)
        ):
            return button
        pick = None if self._strict and has_failed else self._ask(view)
        if pick and self._may_press(pick, view):
            return pick
        return button or (pick if prices_in(view.text) and not has_failed else None)

    def _best_move(self, view: View) -> Control | None:
        standing, shape = self._standing, view.shape()
        used = self._trail.used_before(view, "click")
        ranked = []
        for control in view.controls:
            # Only from the basket may the header's link lead on, and in a heal it must not make
            # up for a button that the basket has lost.
            is_ours = not self._strict or control.handle in used or bool(control.overlay)
            if not control.shown or (control.furniture and (standing.has_begun or not is_ours)):
                continue
            led_here = self._led_to.get(without_session(control.href)) == shape
            rank = moves.rank_of(control, view, standing, was_used=control.handle in used)
            if rank and not led_here and _key(control, view) not in self._pressed:
                ranked += (
                    [((control.furniture, rank), control)] if self._may_press(control, view) else []
                )
        return min(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def _advance(self, move: Control, view: View) -> View:
        self._pressed.add(_key(move, view))
        view = self._forms.fill(view, lambda now: moves.asked_by(_twin(move, now), now))
        after = self._press(move, view)
        if after is None:
            after = self._press_again(move)
        self._earlier.append(view)
        if move.role == "link":
            self._led_to[without_session(move.href)] = after.shape()
        return after

    def _press(self, move: Control, view: View) -> View | None:
        """The page that it led to. A press that led nowhere is struck from the steps."""
        before, steps = view.shape(), list(self._trail.steps)
        self._trail.use(_twin(move, view))
        self._tab.wait(lambda: self._tab.look().shape() != before or None, _LATE_ANSWER_S)
        after = self._trail.look()
        # A form that is turned down may come back under another address, or with a button more.
        is_faulted = after.complaints and any(f.invalid and f.value for f in after.content)
        is_back = is_faulted and any(c.identity == move.identity for c in after.content)
        if not is_back and all(after.shape() != page.shape() for page in (view, *self._earlier)):
            return after
        self._trail.steps = steps
        return None

    def _press_again(self, move: Control) -> View:
        """After filling in what the form had not seemed to need."""

        def asked(now: View) -> list[Control]:
            own = moves.asked_by(button, now) if (button := now.twin_of(move)) else []
            others = moves.asked_on(now) if button and button.form < 0 else []
            return list(dict.fromkeys([*own, *others]))

        view, steps = self._trail.look(), list(self._trail.steps)
        complaints = view.complaints
        lacks_a_password = any(kind_of(f) == "password" and not f.value for f in asked(view))
        if lacks_a_password and not self._forms.buyer.password:
            raise NeedsAnAccount
        view = self._forms.fill(view, asked, insist=True)
        if self._trail.steps != steps:
            if after := self._press(move, view):
                return after
            complaints = self._tab.look().complaints
        said = f" The shop says: {' '.join(dict.fromkeys(complaints[:3]))}" if complaints else ""
        hint = "If it wants other details, give them with --buyer." if said else ""
        raise stuck(f"“{move.label}” leads nowhere.{said}", hint)

    def _may_press(self, control: Control, view: View) -> bool:
        return self._tab.may_press(control, view)

    def _order_button(self, view: View) -> Control | None:
        candidates = payment.order_buttons(view)
        if payment.shows_how_to_pay(view):
            # In words that the rules cannot read, it is the last button after the means of payment.
            buttons = (c for c in reversed(view.content) if c.role == "button" and not c.overlay)
            candidates += [c for c in buttons if c.words and not words.ASIDE(c.words)]
        elif accounts.is_a_gate(view):
            candidates = [c for c in candidates if words.ORDER(c.words)]
        unsafe = (c for c in candidates if not self._may_press(c, view))
        methods = (c for c in payment.means_on(view).get("methods", []) if c.role == "radio")
        return next(unsafe, None) or next(methods, None)

    def _ask(self, view: View) -> Control | None:
        fresh = (c for c in view.content if c.is_pressable and _key(c, view) not in self._pressed)
        choices = [control for control in fresh if not words.ASIDE(control.words)]
        return self._adviser.pick(_GOAL, view, choices) if self._adviser else None


def _key(control: Control, view: View) -> object:
    """Tells one step's Continue from the next step's, also where they share an address."""
    fields = frozenset(field.key for field in view.fields_of(control))
    addresses = without_session(control.href), without_session(view.url)
    return control.identity, control.marks, fields, addresses


def _twin(control: Control, view: View) -> Control:
    if twin := view.twin_of(control):
        return twin
    raise stuck(f"“{control.label}” went away before it could be pressed.")
