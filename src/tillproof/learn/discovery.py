"""Learns a path through a shop that has never been seen, and replays it before trusting it."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from tillproof.browser.chromium import Chromium
from tillproof.core.errors import HarnessError, InputError
from tillproof.core.spending import Usage
from tillproof.learn.adviser import Adviser
from tillproof.learn.hosts import is_same_site, origin_of, without_session
from tillproof.learn.page.words import BUY, ORDER, ORDER_OR_CHECKOUT, WALLETS, spoken
from tillproof.learn.path import Access, Buyer, CheckoutPath, Known, Steps, check_address
from tillproof.learn.replay import replay
from tillproof.learn.route.accounts import NeedsAnAccount
from tillproof.learn.route.walking import Tell, Walk
from tillproof.learn.visit.setback import Setback
from tillproof.learn.visit.visiting import Visits

_MOST_PRODUCTS = 3


@dataclass(frozen=True)
class Discovery:
    path: CheckoutPath
    usage: Usage
    notes: tuple[str, ...] = ()
    with_sign_up: Steps | None = None
    """Where an account had to be made: the steps that made it on the way."""

    @property
    def names_an_order(self) -> bool:
        """Whether the last button says that it orders. Any other was only too unsure to press."""
        named = spoken(" ".join(self.path.expect.order_button))
        return any(says(named) for says in (ORDER, ORDER_OR_CHECKOUT, BUY, WALLETS))


class NotReached(HarnessError):
    screenshot: bytes | None = None
    usage = Usage()
    is_blocked = False
    has_ordered = False


def discover(
    url: str,
    *,
    buyer: Buyer | None = None,
    access: Access | None = None,
    adviser: Adviser | None = None,
    avoid: Collection[str] = (),
    chromium: Chromium | None = None,
    tell: Tell = lambda _text: None,
    may_sign_up: bool = True,
) -> Discovery:
    """`avoid` holds the names of products not to pick."""
    try:
        url = check_address(url if "://" in url else f"https://{url}")
    except ValueError as error:
        raise InputError(*error.args) from None
    access = access or Access()
    with Visits(url, access, chromium) as visits:
        walk = Walk(visits, buyer or Buyer(), access, adviser, avoid=set(avoid))
        walk.tell = lambda text: tell(visits.redact(text))
        try:
            _follow_the_front_door(visits)
            found = _discover(walk, may_sign_up=may_sign_up)
        except Setback as setback:
            raise _not_reached(setback, walk) from None
    return replace(found, usage=adviser.usage if adviser else Usage())


def _follow_the_front_door(visits: Visits) -> None:
    """Takes the origin that the shop sends its visitors on to, as from http to https or to www."""
    with visits.visit({}, Known(), patient=False) as stepper:
        try:
            stepper.tab.open(visits.url)
        except Setback:
            if not stepper.tab.page.url.startswith("http") or origin_of(
                stepper.tab.page.url
            ) == origin_of(visits.url):
                raise
        arrived = without_session(stepper.tab.page.url)
    if origin_of(arrived) != origin_of(visits.url):
        if visits.has_a_secret and not is_same_site(arrived, visits.url):
            message = f"The address leads to another site, {origin_of(arrived)}."
            raise InputError(message, "If that is the shop, give its address.")
        visits.url = arrived


def _discover(walk: Walk, *, may_sign_up: bool) -> Discovery:
    notes: list[str] = []
    with_sign_up = None
    try:
        path = _backtracking(walk)
    except NeedsAnAccount:
        if not may_sign_up or walk.buyer.password:
            raise
        walk.tell("making an account, since the shop has no guest checkout")
        walk.buyer, walk.signs_up = _with_an_account(walk.buyer), True
        first = walk.take()
        notes.append(f"The shop demands an account, so one was made for {walk.buyer.email}.")
        walk.buyer, walk.signs_up, with_sign_up = first.buyer, False, first.steps
        path = walk.take()
    walk.tell("replaying what was learned")
    trial = replay(walk.visits, path, patient=True)
    if trial.setback:
        walk.screenshot = trial.screenshot
        message = f"A way was found, but failed when replayed, at {trial.problem.step}."
        trial.setback.message = f"{message} {trial.setback.message}"
        raise trial.setback
    known = {key: sorted({*some, *getattr(trial.noise, key)}) for key, some in path.known}
    path = path.model_copy(update={"known": Known.model_validate(known)})
    return Discovery(path, Usage(), tuple(notes), with_sign_up)


def _backtracking(walk: Walk) -> CheckoutPath:
    """A checkout may turn one product away, as one that cannot be shipped, and take the next."""
    first: Setback | None = None
    for _ in range(_MOST_PRODUCTS):
        walk.product = ""
        evidence = walk.screenshot, walk.page
        try:
            return walk.take()
        except Setback as setback:
            if setback.is_final or isinstance(setback, NeedsAnAccount):
                raise
            if first:
                walk.screenshot, walk.page = evidence
            first = first or setback
            if not walk.product:
                break
            walk.avoid = {*walk.avoid, walk.product}
    assert first is not None
    raise first


def _with_an_account(buyer: Buyer) -> Buyer:
    # An earlier discovery may have taken the usual address, under a password that is gone.
    is_usual = buyer.email == Buyer().email
    email = buyer.email.replace("@", f"-{secrets.token_hex(3)}@") if is_usual else buyer.email
    return buyer.model_copy(update={"email": email, "password": f"Tp7!{secrets.token_hex(7)}"})


def _not_reached(setback: Setback, walk: Walk) -> NotReached:
    page = urlsplit(walk.page).path
    message = f"The payment step was not reached. {f'At {page}: ' if page else ''}{setback.message}"
    hint = setback.hint
    if "ERR_SSL_PROTOCOL_ERROR" in setback.message:
        hint = f"If the shop does not speak https, begin its address with http://. {hint}".strip()
    if walk.adviser and walk.adviser.silence:
        hint = f"The model gave no more answers. {walk.adviser.silence} {hint}".strip()
    elif setback.healable and not walk.adviser:
        hint = f"{hint} With --model NAME, a model is asked where the rules are stuck.".strip()
    error = NotReached(walk.visits.redact(message), walk.visits.redact(hint))
    error.screenshot, error.is_blocked = walk.screenshot, setback.cause == "bot-wall"
    error.has_ordered = setback.cause == "order-placed"
    error.usage = walk.adviser.usage if walk.adviser else Usage()
    return error
