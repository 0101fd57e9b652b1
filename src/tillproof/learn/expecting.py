"""Checks the assertions at a path's end."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from tillproof.learn.hosts import host_of
from tillproof.learn.page import payment, words
from tillproof.learn.page.totals import is_at_least, names_a_sum, total_in
from tillproof.learn.page.view import Control, View
from tillproof.learn.path import Expect, Means
from tillproof.learn.visit import safety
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
_ON_PURPOSE = "If that is on purpose, take it out of expect.payment, or learn the path anew."
_ASSERTION_PATIENCE_S = {False: 2, True: 5}


def named(means: Sequence[Means]) -> str:
    return " and ".join(_NAMES[each] for each in means)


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
        begun = tab.traffic.begun
        tab.settle()
        # A frame or a script that was still loading may have failed since.
        if tab.traffic.failed or tab.traffic.begun > begun:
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
            name = _NAMES[means]
            return Setback("payment", f"{name[0].upper()}{name[1:]} did not load from {where}.")
    return None


def _total(view: View, expect: Expect, earlier: Sequence[View]) -> Setback | None:
    pages = [view] if expect.total_shown == "end" else [view, *earlier]
    is_garbled = names_a_sum(view.text) and total_in(view.text) is None
    if not is_garbled and any(is_at_least(total_in(page.text), expect.total) for page in pages):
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
    found = (control for some in payment.means_on(view).values() for control in some)
    means = [control for control in found if not payment.is_express(control, view)]
    last_means = max(map(view.controls.index, means), default=-1)

    def orders(button: Control) -> bool:
        said = button.words
        if button.role != "button" or button.overlay or payment.is_provider_button(button):
            return False
        if words.ORDER(said) or words.ORDER_OR_CHECKOUT(said):
            # One that stands among the means of payment is a tab, such as "Pay by card".
            return button.submits or view.controls.index(button) > last_means
        ends = words.BUY(said) or words.FINAL(said)
        if any(control.form == button.form for control in means):
            return button.submits and (ends or words.NEXT_STEP(said))
        # A form with text to type is for something else.
        has_text = any(field.role == "textbox" for field in view.fields_of(button))
        return ends and button.submits and button.posts and not (means or has_text)

    button = next(filter(orders, payment.order_buttons(view)), None)
    return stepper.aim_at(button) if button else None
