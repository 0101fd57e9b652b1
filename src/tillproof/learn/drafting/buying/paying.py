"""The steps that discovery never takes: choosing PayPal, ordering, and confirming afterwards."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from tillproof.browser.locating import find
from tillproof.learn.drafting.buying.customer import Customer, Stuck, step
from tillproof.learn.page import payment, words
from tillproof.learn.page.naming import locators_for
from tillproof.learn.page.view import Control, View
from tillproof.learn.path import literal
from tillproof.learn.visit import safety
from tillproof.shop.file.schema import Step

_PAYPAL = words.Words(r"pay ?pal\w*")
_NOT_THE_WALLET = words.Words("later|credit|card|spater|raten|karte|what")
_SDK_BUTTONS = ("css:[data-funding-source=paypal]", "css:paypal-button", "css:.paypal-button")
_MOST_PRESSES = 5
_MOST_CONFIRMATIONS = 3
_CHARGING_S = 3


def learn_checkout(customer: Customer, known: Sequence[Step], button: Sequence[str]) -> list[Step]:
    """Takes the `known` steps, and goes on from there until the provider's page is open."""
    steps: list[Step] = []

    def take(*more: Step) -> None:
        customer.take(more)
        steps.extend(more)

    for each in known:
        if each.click and not each.optional:
            take(*_choosing_paypal(customer))
        take(each)
    pressed: set[object] = set()
    for _ in range(_MOST_PRESSES):
        take(*_choosing_paypal(customer))
        take(*_agreeing(customer))
        view = customer.look()
        buttons = _ways_to_pay(customer, view, button)
        if (locators := next((b for b in buttons if (view.url, b) not in pressed), None)) is None:
            break
        pressed.add((view.url, locators))
        take(step(click=list(locators)))
        has_moved = customer.page.url != view.url and customer.stage.shop.site.own(
            customer.page.url
        )
        if customer.is_at_the_provider(patient=not (has_moved and _offers_a_button(customer))):
            return steps
    raise Stuck(f"No button at {_where(customer)} leads to PayPal.{_complaints(customer.look())}")


def learn_finish(customer: Customer) -> list[Step]:
    """What a buyer who has approved must still do to be charged."""
    steps: list[Step] = []
    for _ in range(_MOST_CONFIRMATIONS):
        if customer.is_charged(_CHARGING_S):
            return steps
        more = list(_agreeing(customer))
        customer.take(more)
        view = customer.look()
        own = [c for c in payment.order_buttons(view) if c.is_pressable]
        if not (own := own or [c for c in view.content if c.submits and not words.ASIDE(c.words)]):
            break
        more.append(step(click=locators_for(customer.page, own[0])))
        customer.take(more[-1:])
        steps += more
    if customer.is_charged(_CHARGING_S):
        return steps
    said = _complaints(customer.look())
    raise Stuck(f"The buyer approved, came back to {_where(customer)}, and was not charged.{said}")


def _choosing_paypal(customer: Customer) -> Iterator[Step]:
    view = customer.look()
    for control in view.content:
        if control.role == "select" and payment.is_method(control, view):
            offered = [
                o for o in control.options if _is_paypal(words.spoken(f"{o.label} {o.value}"))
            ]
            if offered and not any(option.selected for option in offered):
                value = literal(offered[0].value or offered[0].label)
                yield step(select=locators_for(customer.page, control), value=value)
                return
    radios = [c for c in view.content if c.role == "radio" and not c.disabled]
    named = [c for c in radios if _PAYPAL(c.words, words.spoken(c.value), c.marked)]
    if named and not any(control.checked for control in named):
        yield _tick(customer, min(named, key=lambda control: _NOT_THE_WALLET(control.words)))


def _is_paypal(said: str) -> bool:
    return _PAYPAL(said) and not _NOT_THE_WALLET(said)


def _agreeing(customer: Customer) -> Iterator[Step]:
    for control in customer.look().content:
        is_asked = control.role == "checkbox" and (control.required or safety.is_terms(control))
        if is_asked and not control.checked and not control.disabled:
            yield _tick(customer, control)


def _tick(customer: Customer, control: Control) -> Step:
    verb = "check" if control.tag == "input" and control.handle == control.number else "click"
    return step(**{verb: locators_for(customer.page, control)})


def _ways_to_pay(customer: Customer, view: View, known: Sequence[str]) -> Iterator[tuple[str, ...]]:
    page = customer.page
    if _has_a_paypal_frame(view):
        customer.visit.wait(lambda: find(page, _SDK_BUTTONS), _CHARGING_S)
    yield from [(locator,) for locator in _SDK_BUTTONS if find(page, [locator])][:1]
    buttons = [c for c in payment.order_buttons(view) if c.is_pressable and not c.disabled]
    for control in buttons:
        if _is_paypal(control.words or control.marked):
            yield tuple(locators_for(page, control))
    others = [c for c in buttons if not words.WALLETS(c.words) and not words.WAYS_TO_PAY(c.words)]
    if not others and find(page, known):
        yield tuple(known)
    yield from (tuple(locators_for(page, control)) for control in others[:2])


def _has_a_paypal_frame(view: View) -> bool:
    return any(c.role == "frame" for c in payment.means_on(view).get("paypal", ()))


def _offers_a_button(customer: Customer) -> bool:
    return bool(find(customer.page, _SDK_BUTTONS))


def _where(customer: Customer) -> str:
    return urlsplit(customer.visit.address).path


def _complaints(view: View) -> str:
    said = " ".join(dict.fromkeys(view.complaints[:2])) or " ".join(view.text.split())
    return f" The page says: “{said[:160]}”." if said else ""
