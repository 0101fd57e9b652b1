"""Writes down what the payment step shows, as the assertions of a new path."""

from tillproof.learn.page import payment
from tillproof.learn.page.totals import total_in
from tillproof.learn.page.view import Control, View
from tillproof.learn.path import Expect
from tillproof.learn.route.advancing import End
from tillproof.learn.route.trail import Trail
from tillproof.learn.visit import safety
from tillproof.learn.visit.order_button import page_of
from tillproof.learn.visit.setback import stuck

_CARDS = {"stripe", "adyen", "braintree", "card-fields"}
_MOST_METHODS = 3


def expectations_at(end: End, trail: Trail) -> Expect:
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
