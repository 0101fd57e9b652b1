"""What follows a failed replay: another product, a slower try, and at last a new route."""

from tillproof.core.checking import CheckProblem
from tillproof.learn.adviser import Adviser
from tillproof.learn.path import CheckoutPath
from tillproof.learn.replay import Replay, problem_of, replay
from tillproof.learn.route.memory import Memory
from tillproof.learn.route.shopping import Shopping
from tillproof.learn.route.trail import Trail
from tillproof.learn.route.walking import Walk, product_page
from tillproof.learn.visit.setback import Setback
from tillproof.learn.visit.stepping import Stepper
from tillproof.learn.visit.visiting import Visits


def try_again(visits: Visits, path: CheckoutPath, failed: Replay) -> Replay:
    """The same route, with the patience that a slow page needs, or with a product in stock."""
    if failed.may_be_sold_out and (restocked := _with_what_is_in_stock(visits, path)):
        return restocked
    if failed.setback and failed.setback.cause in ("unsafe-step", "error-page"):
        return failed
    return replay(visits, path, patient=True)


def heal(
    visits: Visits, path: CheckoutPath, failed: Replay, adviser: Adviser | None
) -> tuple[Replay, CheckoutPath | None, list[CheckProblem]]:
    """The replay that decides, the healed path, and why there is none."""
    try:
        learned = Walk(visits, path.buyer, path.access, adviser, old=path).take()
    except Setback as setback:
        return _unhealed(failed, setback)
    # Only the route is taken from the walk. It must lead to the old assertions with the old data.
    is_same = learned.product.name == path.product.name
    changes = {"steps": learned.steps, "product": path.product if is_same else learned.product}
    healed = path.model_copy(update={**changes, "version": path.version + 1})
    trial = replay(visits, healed, patient=True)
    if trial.setback:
        return _unhealed(failed, trial.setback)
    return trial, None if healed.steps == path.steps else healed, []


def _unhealed(failed: Replay, setback: Setback) -> tuple[Replay, None, list[CheckProblem]]:
    assert failed.setback is not None
    if setback.is_final or setback.cause == "sold-out":
        failed.setback = setback
    if setback.message == failed.setback.message:
        return failed, None, []
    reason = Setback("heal", f"No heal was made. {setback.message}")
    return failed, None, [problem_of(reason, "heal")]


def _with_what_is_in_stock(visits: Visits, path: CheckoutPath) -> Replay | None:
    bought = ""

    def shop(stepper: Stepper) -> None:
        nonlocal bought
        trail = Trail(stepper, Memory(path.steps.add), lambda _text: None)
        shopping = Shopping(trail, None)
        bought = shopping.fill_the_basket(path.product.name, product_page(path)).product.name
        if bought == path.product.name and not shopping.passed_a_sold_out_variant:
            raise Setback("missing-control", "The product is in stock.", healable=True)

    done = replay(visits, path, patient=True, shop=shop)
    if done.setback and done.setback.healable:
        return None
    if done.setback is None:
        other = "another variant" if bought == path.product.name else bought
        done.notes.append(f"{path.product.name} is sold out, so {other} was used.")
    return done
