"""Goes from the basket to the payment step, one safe press at a time."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from tillproof.learn import payment, safety, words
from tillproof.learn.adviser import Adviser
from tillproof.learn.fields import PERSONAL, POSTAL, kind_of
from tillproof.learn.forms import Choose, Forms
from tillproof.learn.hosts import without_session
from tillproof.learn.setback import Setback, stuck
from tillproof.learn.totals import prices_in
from tillproof.learn.trail import Trail
from tillproof.learn.view import Control, View
from tillproof.learn.words import spoken

_MOST_PRESSES = 25
_MOST_TRIES_A_PAGE = 3
_GOAL = "Go on to the next step of the checkout, as a guest if possible."


class NeedsAnAccount(Setback):
    def __init__(self) -> None:
        super().__init__(
            "missing-control",
            "The shop lets nobody check out without an account.",
            "Give one with --email and --password-env.",
        )


@dataclass(frozen=True)
class End:
    view: View
    order_button: Control
    earlier: tuple[View, ...]


class Advancing:
    def __init__(
        self, trail: Trail, forms: Forms, adviser: Adviser | None, *, strict: bool, signs_up: bool
    ) -> None:
        """A strict walk takes no second way where the first fails, since that failure is the news."""
        self._trail, self._tab, self._forms, self._adviser = trail, trail.tab, forms, adviser
        self._strict, self._signs_up = strict, signs_up
        self._pressed: set[object] = set()
        self._earlier: list[View] = []
        self._led_to: dict[str, object] = {}

    def to_the_end(self, view: View) -> End:
        failure: Setback | None = None
        failures_here = 0
        for _ in range(_MOST_PRESSES):
            view = self._fill(self._trail.accept_cookies(view))
            move = next(iter(self._moves(view)), None)
            if move is None and (failure is None or _shows_how_to_pay(view)):
                button = self._order_button(view)
                if button and (self._is_sure(button, view) or not self._adviser):
                    return End(view, button, tuple(self._earlier))
                move = self._ask(view)
                button = button or (move if move and not self._may_press(move, view) else None)
                if button and (move is None or not self._may_press(move, view)):
                    return End(view, button, tuple(self._earlier))
            elif move is None:
                move = self._ask(view)
            if move is None or not self._may_press(move, view):
                break
            self._pressed.add(_key(move, view))
            steps, page = list(self._trail.steps), view.url
            try:
                after = self._press(move, view)
                self._earlier.append(view)
                if move.role == "link":
                    self._led_to[without_session(move.href)] = after.shape()
                view, failure, failures_here = after, None, 0
            except Setback as setback:
                failure = failure or self._tab.explain(setback)
                failures_here += 1
                is_a_section = _shows_how_to_pay(view) and failure.healable
                if failure.is_final or isinstance(setback, NeedsAnAccount):
                    raise (failure if failure.is_final else setback) from None
                if (self._strict and not is_a_section) or failures_here >= _MOST_TRIES_A_PAGE:
                    break
                view = self._back_to(page)
                self._trail.steps = steps
        self._tab.check_for_a_wall()
        is_for_members = _is_a_gate(view) and not words.GUEST(*(c.words for c in view.content))
        if is_for_members and not self._forms.buyer.password:
            raise NeedsAnAccount
        raise failure or stuck(f"No safe way on was found on “{view.main_heading or view.title}”.")

    def _press(self, move: Control, view: View) -> View:
        beside = self._beside(move)
        view = self._forms.fill(view, beside)
        for is_last_try in (False, True):
            move = _same(move, view)
            before, steps = view.shape(), list(self._trail.steps)
            self._trail.use(move)
            view = self._trail.look()
            if view.shape() == before:  # The answer may come by a timer.
                self._tab.wait(lambda b=before: self._tab.look().shape() != b or None, 1)  # type: ignore[misc]
                view = self._trail.look()
            if view.shape() != before and not self._is_turned_back(move, view):
                return view
            complaints = " ".join(dict.fromkeys(view.complaints[:3]))
            self._trail.steps = list(steps)
            if not is_last_try:
                if _wants_a_password(view, move) and not self._forms.buyer.password:
                    raise NeedsAnAccount
                view = self._forms.fill(view, self._beside(move, widely=True), insist=True)
                if self._trail.steps == steps:
                    break
        said = f" The shop says: {complaints}" if complaints else ""
        hint = "If it wants other details, give them with --buyer." if complaints else ""
        raise stuck(f"“{move.label}” leads nowhere.{said}", hint)

    def _is_turned_back(self, move: Control, view: View) -> bool:
        """A form that is sent back may come under another address, or with a button more."""
        again = any(c.identity == move.identity for c in view.content)
        is_known = any(view.shape() == page.shape() for page in self._earlier)
        return is_known or (
            again
            and move.submits
            and bool(view.complaints)
            and any(f.invalid and f.value for f in view.content)
        )

    def _back_to(self, url: str) -> View:
        if without_session(self._tab.page.url) != without_session(url):
            self._tab.go_back(url)
        return self._trail.look()

    def _fill(self, view: View) -> View:
        """A basket's own forms estimate shipping, and are left alone."""
        if not self._tab.knows_the_buyer and not safety.is_address_form(view.content):
            if any(self._rank(c, view, set()) == 1 for c in view.content):
                return view
        is_basket = not self._tab.knows_the_buyer and words.BASKET(spoken(view.main_heading))
        if is_basket and not any(kind_of(field) in ("address", "email") for field in view.content):
            return view
        return self._forms.fill(view, self._page_fields)

    def _page_fields(self, view: View) -> list[Control]:
        def is_asked(field: Control) -> bool:
            beside = view.fields_of(field)
            buttons = [c for c in view.content if c.role == "button" and c.group == field.group]
            if (
                buttons
                and all(words.ASIDE(b.words) for b in buttons)
                and not safety.is_address_form(beside)
            ):
                return False
            if _is_login(beside):
                return False
            if any(kind_of(f) == "password" for f in beside) and _offers_a_guest_button(view):
                return False
            return field.role != "checkbox" or words.GUEST(field.words)

        return [field for field in view.content if field.is_field and is_asked(field)]

    def _beside(self, move: Control, *, widely: bool = False) -> Choose:
        def choose(view: View) -> list[Control]:
            button = _same(move, view)
            if button.role == "link":
                return []
            fields = view.fields_of(button)
            if words.GUEST(button.words, *(f.words for f in fields if f.role == "radio")):
                fields = [field for field in fields if kind_of(field) != "password"]
            elif _is_login(fields) and not words.LOG_IN(button.words) and not button.submits:
                fields = []
            others = self._page_fields(view) if widely and button.form < 0 else []
            return [*fields, *(field for field in others if field not in fields)]

        return choose

    def _moves(self, view: View) -> list[Control]:
        used = set(self._trail.memory.used_on(self._tab.page, "click"))
        is_early = not self._tab.knows_the_buyer and not self._earlier
        offered = [c for c in view.controls if c.shown] if is_early else view.content
        ranked = [
            (rank, control)
            for control in offered
            if _key(control, view) not in self._pressed
            and (rank := self._rank(control, view, used)) is not None
            and self._may_press(control, view)
        ]
        if self._strict:  # The header's link must not make up for a basket's lost button.
            ranked = [
                (rank, c) for rank, c in ranked if not c.furniture or c.handle in used or c.overlay
            ]
        return [
            control for _, control in sorted(ranked, key=lambda pair: (pair[1].furniture, pair[0]))
        ]

    def _rank(self, control: Control, view: View, used: set[int]) -> int | None:
        said = control.words
        if not control.is_pressable or len(said.split()) > 9 or safety.is_about_cookies(control):
            return None
        fields = view.fields_of(control) if control.role == "button" else []
        if control.role == "link" and without_session(control.href) == without_session(view.url):
            return None
        # A link that led here would lead here again, and a panel's title only folds the panel.
        if (
            self._led_to.get(without_session(control.href)) == view.shape()
            or control.name == control.heading != ""
        ):
            return None
        if words.GUEST(said):
            return 0
        if words.ASIDE(said) or words.ADD(said) or words.UPDATE(said) or words.REMOVE(said):
            return None
        has_account = bool(self._forms.buyer.password) and not self._signs_up
        is_sign_up = words.SIGN_UP(said, spoken(urlsplit(control.href).path)) or (
            words.ONWARD(said) and words.SIGN_UP(spoken(control.heading))
        )
        has_guest_choice = any(f.role == "radio" and words.GUEST(f.words) for f in fields)
        if not has_guest_choice and not safety.is_address_form(fields):
            if words.LOG_IN(said) or (_is_login(fields) and control.submits):
                rank = 1 if _is_login(fields) else 8
                return rank if has_account and _is_a_gate(view) else None
            if is_sign_up:
                return 8 if self._signs_up and _is_a_gate(view) else None
        leads_in = words.CHECKOUT(said) or words.ORDER_OR_CHECKOUT(said) or words.BUY(said)
        if leads_in and not self._tab.knows_the_buyer:
            # Within the checkout, such a word is mostly a step's title.
            return 5 if self._earlier and not control.submits else 1
        if _shows_how_to_pay(view) and not safety.is_address_form(fields):
            return None
        is_onward = (
            words.ONWARD(said) or words.NEXT_STEP(said) or words.THIS_ADDRESS(said) or leads_in
        )
        if is_onward or (not said and words.ONWARD_MARK(control.marked)):
            return 2 if fields else 3 if control.role == "button" else 4
        if words.SKIP(said) or control.handle in used:
            return 5
        is_the_forms_own = control.submits and (safety.is_address_form(fields) or has_guest_choice)
        return 6 if is_the_forms_own or (is_sign_up and safety.is_address_form(fields)) else None

    def _may_press(self, control: Control, view: View) -> bool:
        return safety.may_press(control, view, known=self._tab.knows_the_buyer)

    def _order_button(self, view: View) -> Control | None:
        if _is_a_gate(view) and not _shows_how_to_pay(view):
            return None
        unsafe = (c for c in payment.order_buttons(view) if not self._may_press(c, view))
        if (button := next(unsafe, None)) is None and _shows_how_to_pay(view):
            # In words that the rules cannot read, it is the last button after the means of payment.
            unsafe = (
                c
                for c in reversed(view.content)
                if c.role == "button" and not self._may_press(c, view)
            )
            button = next(
                (c for c in unsafe if c.words and not words.ASIDE(c.words) and not c.overlay), None
            )
        if button is None and _shows_how_to_pay(view):
            methods = payment.means_on(view).get("methods", [])
            return next((m for m in methods if m.role == "radio"), None)
        return button

    def _is_sure(self, button: Control, view: View) -> bool:
        return (
            _shows_how_to_pay(view)
            or payment.says_order(button)
            or payment.is_provider_button(button)
        )

    def _ask(self, view: View) -> Control | None:
        if self._adviser is None or (self._strict and self._pressed_here(view)):
            return None
        choices = [c for c in view.content if c.is_pressable and _key(c, view) not in self._pressed]
        pick = self._adviser.pick(_GOAL, view, [c for c in choices if not words.ASIDE(c.words)])
        return pick if pick is None or self._may_press(pick, view) or prices_in(view.text) else None

    def _pressed_here(self, view: View) -> bool:
        return any(_key(control, view) in self._pressed for control in view.content)


def _key(control: Control, view: View) -> object:
    """Tells one step's Continue from the next step's, also where they share an address."""
    fields = frozenset(field.key for field in view.fields_of(control))
    return (
        control.identity,
        control.marks,
        without_session(control.href),
        fields,
        without_session(view.url),
    )


def _same(control: Control, view: View) -> Control:
    if twin := view.twin_of(control):
        return twin
    raise stuck(f"“{control.label}” went away before it could be pressed.")


def _shows_how_to_pay(view: View) -> bool:
    found = (control for some in payment.means_on(view).values() for control in some)
    return any(not payment.is_express(control, view) for control in found)


def _is_login(fields: list[Control]) -> bool:
    kinds = [kind_of(field) for field in fields]
    is_for_guests = any(
        field.role in ("radio", "checkbox") and words.GUEST(field.words) for field in fields
    )
    asks_more = set(kinds) & (POSTAL | PERSONAL) - {"email", "password", "username"}
    return kinds.count("password") == 1 and not asks_more and not is_for_guests


def _is_a_gate(view: View) -> bool:
    if any(kind_of(field) == "password" for field in view.content):
        return True
    ways_in = (c for c in view.content if c.is_pressable and words.LOG_IN(c.words))
    return not any(c.is_field for c in view.content) and any(ways_in)


def _offers_a_guest_button(view: View) -> bool:
    return any(c.is_pressable and words.GUEST(c.words) for c in view.content)


def _wants_a_password(view: View, move: Control) -> bool:
    fields = (
        view.fields_of(_same(move, view))
        if any(c.label == move.label for c in view.content)
        else []
    )
    is_for_guests = any(words.GUEST(field.words) for field in fields) or words.GUEST(move.words)
    return not is_for_guests and any(kind_of(f) == "password" and not f.value for f in fields)
