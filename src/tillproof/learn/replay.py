"""Replays a path once, with no model and no guessing."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit

from tillproof.core.checking import Cause, CheckProblem, TimedStep
from tillproof.learn import expecting
from tillproof.learn.page import words
from tillproof.learn.page.words import spoken
from tillproof.learn.path import CheckoutPath, Known
from tillproof.learn.visit.setback import Setback
from tillproof.learn.visit.stepping import Stepper, describe
from tillproof.learn.visit.traffic import Trouble
from tillproof.learn.visit.visiting import Visits
from tillproof.shop.file.schema import Step

ASSERTIONS = "payment step"


@dataclass
class Replay:
    steps: list[TimedStep] = field(default_factory=list)
    setback: Setback | None = None
    troubles: list[CheckProblem] = field(default_factory=list)
    """Requests and console errors that the path does not know."""
    noise: Known = field(default_factory=Known)
    notes: list[str] = field(default_factory=list)
    screenshot: bytes | None = None
    may_be_sold_out: bool = False

    @property
    def problem(self) -> CheckProblem:
        assert self.setback is not None
        return problem_of(self.setback, self.steps[-1].step)


def problem_of(setback: Setback, step: str) -> CheckProblem:
    return CheckProblem(cause=setback.cause, step=step, message=setback.message, hint=setback.hint)


def replay(
    visits: Visits,
    path: CheckoutPath,
    *,
    patient: bool,
    shop: Callable[[Stepper], None] | None = None,
) -> Replay:
    """`shop` fills the basket in place of the path's own steps."""
    steps, done = path.steps, Replay()
    values = visits.values(path.buyer, (*steps.add, *steps.checkout, *steps.remove))
    with visits.visit(values, path.known, patient=patient) as stepper:
        tab = stepper.tab
        tab.path = path
        try:
            if shop:
                _timed(done, "find a product in stock", partial(shop, stepper))
                # The pages that were only looked through are no part of the path.
                tab.traffic.failed.clear()
                tab.traffic.errors.clear()
            else:
                _take(done, stepper, steps.add, then=steps.checkout)
            in_basket = len(stepper.pages)
            _take(done, stepper, steps.checkout)
            tab.traffic.step = ASSERTIONS
            check = partial(expecting.check, stepper, path.expect, stepper.pages[in_basket:])
            _timed(done, ASSERTIONS, check)
        except Setback as setback:
            done.setback = tab.explain(setback)
            done.may_be_sold_out = done.setback.healable and _speaks_of_stock(stepper)
        _note_troubles(done, stepper, path.known)
        if done.setback or done.troubles:
            done.screenshot = tab.screenshot()
        if not (done.setback and done.setback.is_final):
            _empty_the_basket(done, stepper, steps.remove)
        done.notes += stepper.notes
        for asked, reason in tab.barrier.stopped:
            done.notes.append(
                f"{asked.method} {urlsplit(asked.url).path} was stopped, since {reason}."
            )
    return done


def _take(done: Replay, stepper: Stepper, steps: Sequence[Step], then: Sequence[Step] = ()) -> None:
    def take(step: Step, following: Step | None) -> None:
        stepper.take(step)
        if following and following.goto is not None:
            stepper.await_the_click()

    for step, following in zip(steps, [*steps[1:], *then, None], strict=False):
        _timed(done, describe(step), partial(take, step, following))


def _timed(done: Replay, name: str, work: Callable[[], None]) -> None:
    start, ok = time.monotonic(), False
    try:
        work()
        ok = True
    finally:
        done.steps.append(TimedStep(step=name, seconds=round(time.monotonic() - start, 3), ok=ok))


def _speaks_of_stock(stepper: Stepper) -> bool:
    if stepper.tab.knows_the_buyer:
        return False
    try:
        pages = [stepper.tab.look(whole=False), *stepper.pages]
    except Setback:
        return False
    labels = (o.label for page in pages for c in page.content for o in c.options if o.disabled)
    has_dead_choice = any(c.disabled for c in pages[0].content if c.role == "radio") or any(labels)
    said = (text for page in pages for text in (page.words, *(c.words for c in page.content)))
    offered = (spoken(option.label) for c in pages[0].content for option in c.options)
    return has_dead_choice or words.SOLD_OUT(*said, *offered)


def _note_troubles(done: Replay, stepper: Stepper, known: Known) -> None:
    traffic = stepper.tab.traffic
    done.noise = traffic.noise
    kinds: tuple[tuple[Cause, str, dict[str, Trouble]], ...] = (
        ("request", "requests", traffic.failed),
        ("console", "errors", traffic.errors),
    )
    for cause, key, found in kinds:
        listed = set(getattr(known, key))
        for signature in (each for each in found if not {each, found[each].unmasked} & listed):
            hint = f"If that is as it should be, add {signature!r} to known.{key} in the path."
            step, message = found[signature].step, found[signature].message
            done.troubles.append(CheckProblem(cause=cause, step=step, message=message, hint=hint))
    # A wall before a script's request may leave a page that only looks whole.
    if done.setback is None and done.troubles and (wall := traffic.wall()):
        done.setback = Setback("bot-wall", wall.message, wall.hint)


def _empty_the_basket(done: Replay, stepper: Stepper, steps: Sequence[Step]) -> None:
    if done.setback and not stepper.tab.knows_the_buyer:
        return
    try:
        for step in steps:
            stepper.take(step)
        stepper.finish_typing()
        if steps:
            stepper.await_the_click()
    except Setback as setback:
        if done.setback is None:
            done.notes.append(f"The basket could not be emptied at {describe(step)}: {setback}")
