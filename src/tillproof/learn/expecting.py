"""The assertions at a path's end: how they are learned, and how they are checked."""

from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from tillproof.learn.hosts import host_of
from tillproof.learn.page import payment, words
from tillproof.learn.page.totals import is_at_least, total_in
from tillproof.learn.page.view import Control, View
from tillproof.learn.path import Expect, Means
from tillproof.learn.route.advancing import End
from tillproof.learn.route.trail import Trail
from tillproof.learn.visit import safety
from tillproof.learn.visit.order_button import page_of
from tillproof.learn.visit.setback import Setback, stuck
from tillproof.learn.visit.stepping import Aim, Stepper
from tillproof.learn.visit.tab import Tab

_NAMES: dict[Means, str] = {
    "stripe": "Stripe's frame",
    "paypal": "PayPal's frame",
    "adyen": "Adyen's frame",
    "braintree": "Braintree's frame",
    "card-fields": "the card fields",
    "provider-button": "the provider's button",
    "methods": "the choice of payment methods",
}
_CARDS = {"stripe", "adyen", "braintree", "card-fields"}
_ON_PURPOSE = "If that is on purpose, take it out of expect.payment, or learn the path anew."
_MOST_METHODS = 3
_ASSERTION_PATIENCE_S = {False: 2, True: 5}


def named(means: Sequence[Means]) -> str:
    return " and ".join(_NAMES[each] for each in means)


def learn(trail: Trail, end: End) -> Expect:
    view, button = _make_ready(trail, end.view, end.order_button)
    means = tuple(payment.means_on(view))
    waits = button.disabled and bool(_CARDS & set(means))
    if not button.is_pressable and button.role != "frame":
        raise stuck("The payment step shows no order button.")
    if button.disabled and not waits:
        raise stuck(f"The order button “{button.label}” stays disabled.")
    at_the_end = total_in(view.text)
    before = [total_in(page.text) for page in end.earlier]
    best = next((kind for kind in ("total", "subtotal") if kind in (at_the_end, *before)), None)
    total = at_the_end if at_the_end in ("total", "subtotal") else best or at_the_end
    if total is None and "amount" not in before:
        raise stuck("No order summary with a total was found.")
    return Expect.model_validate(
        {
            "payment": list(means),
            "total": total or "amount",
            "total_shown": "end" if total and total == at_the_end else "earlier",
            "order_button": trail.locators(button),
            "page": "" if page_of(view) in map(page_of, end.earlier) else page_of(view),
            "order_button_waits_for_card": waits,
        }
    )


def _make_ready(trail: Trail, view: View, button: Control) -> tuple[View, Control]:
    """Picks a method and accepts the terms, but only if the order button waits for them."""

    def best() -> Control:
        buttons = (
            c for c in payment.order_buttons(view) if not safety.may_press(c, view, known=True)
        )
        return next(buttons, button)

    tried: set[object] = set()
    for _ in range(2 * _MOST_METHODS):
        if not button.disabled and not button.is_field:
            break
        methods = [m for m in payment.means_on(view).get("methods", []) if m.role == "radio"]
        ticks = [
            c for c in view.content if c.role == "checkbox" and (safety.is_terms(c) or c.required)
        ]
        is_chosen = any(method.checked for method in methods) and not button.is_field
        waiting = [c for c in (*([] if is_chosen else methods), *ticks) if not c.checked]
        if (control := next((c for c in waiting if c.identity not in tried), None)) is None:
            break
        tried.add(control.identity)
        trail.use(control)
        view = trail.look()
        button = best()
    return view, button


def check(stepper: Stepper, expect: Expect, earlier: Sequence[View]) -> None:
    """Raises a Setback for the first assertion that does not come to hold."""
    tab, failure = stepper.tab, None
    stepper.finish_typing()

    def holds() -> bool | None:
        nonlocal failure
        aim = stepper.aim(expect.order_button)
        if aim is None or not _may_be_the_order_button(aim, tab):
            aim = _reworded(stepper, aim.view if aim else tab.look(whole=False))
        view = aim.view if aim else tab.look(whole=False)
        if tab.knows_the_buyer and safety.shows_a_placed_order(view):
            raise tab.explain(stuck(""))
        failure = (
            _payment(view, expect, stepper) or _total(view, expect, earlier) or _button(aim, expect)
        )
        if failure and (aim is None or aim.view.covered) and stepper.clear_an_overlay():
            return holds()
        # Where the page still has a safe way on, the payment step may only have moved.
        if failure and (aim is None or not _is_the_end(view)):
            failure.healable = True
        return None if failure else True

    tab.wait(holds, _ASSERTION_PATIENCE_S[tab.patient])
    if failure is None:
        frames = tab.traffic.begun
        tab.settle()
        # A frame or a script that was still loading may have failed since.
        if tab.traffic.failed or tab.traffic.begun > frames:
            holds()
    if failure:
        raise failure


def _is_the_end(view: View) -> bool:
    return any(payment.says_order(c) and not c.disabled for c in payment.order_buttons(view)[:1])


def _payment(view: View, expect: Expect, stepper: Stepper) -> Setback | None:
    found = payment.means_on(view)
    for means in expect.payment:
        controls = found.get(means, [])
        if not controls:
            return Setback(
                "payment",
                f"The payment step lacks {_NAMES[means]}.",
                _ON_PURPOSE,
                healable="methods" in found,
            )
        if (
            all(stepper.is_newly_broken(c.href) for c in controls if c.role == "frame")
            and controls[0].role == "frame"
        ):
            where = host_of(controls[0].href) + urlsplit(controls[0].href).path[:60]
            return Setback("payment", f"{_NAMES[means].capitalize()} did not load from {where}.")
    return None


def _total(view: View, expect: Expect, earlier: Sequence[View]) -> Setback | None:
    pages = [view] if expect.total_shown == "end" else [view, *earlier]
    if any(is_at_least(total_in(page.text), expect.total) for page in pages):
        return None
    return Setback("total", "The order summary shows no total above zero.")


def _button(aim: Aim | None, expect: Expect) -> Setback | None:
    if aim is None:
        return Setback("order-button", "There is no order button.")
    if aim.control.disabled and not expect.order_button_waits_for_card:
        message = f"The order button “{aim.control.label}” is disabled."
        return Setback("order-button", message, healable=True)
    if aim.view.covered and not aim.control.disabled:
        message = f"The order button “{aim.control.label}” is hidden or covered."
        return Setback("order-button", message)
    return None


def _may_be_the_order_button(aim: Aim, tab: Tab) -> bool:
    """A locator may come to find a decoy, or the Continue of a form that was turned down."""
    control = aim.control
    is_decoy = (
        control.furniture
        or control.is_title
        or (words.ASIDE(control.words) and not payment.says_order(control))
    )
    if is_decoy or not (control.is_pressable or control.role == "frame"):
        return False
    return not tab.may_press(control, aim.view, known=True)


def _reworded(stepper: Stepper, view: View) -> Aim | None:
    """A button that plainly orders is the order button, whatever became of the old locators."""
    plain = (c for c in payment.order_buttons(view) if c.role == "button" and not c.overlay)
    means = [
        c
        for some in payment.means_on(view).values()
        for c in some
        if not payment.is_express(c, view)
    ]
    last_means = max(map(view.controls.index, means), default=-1)
    # One that stands among the means of payment is a tab, such as "Pay by card".
    for control in (c for c in plain if c.submits or view.controls.index(c) > last_means):
        says_so = words.ORDER(control.words) or words.ORDER_OR_CHECKOUT(control.words)
        sends_the_payment = (
            control.submits
            and words.BUY(control.words)
            and any(other.form == control.form for other in means)
        )
        if (says_so or sends_the_payment) and not payment.is_provider_button(control):
            with suppress(Setback):
                return stepper.aim_at(control)
    return None
