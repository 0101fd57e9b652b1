"""One walk by the rules from a shop's first page to its payment step, written down as a path."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from urllib.parse import urljoin

from tillproof.learn.adviser import Adviser
from tillproof.learn.path import Access, Buyer, CheckoutPath, Known, Steps
from tillproof.learn.route.advancing import Advancing
from tillproof.learn.route.emptying import learn_to_remove
from tillproof.learn.route.ending import expectations_at
from tillproof.learn.route.forms import Forms
from tillproof.learn.route.memory import Memory
from tillproof.learn.route.shopping import Shopping
from tillproof.learn.route.trail import Trail
from tillproof.learn.visit.setback import Setback
from tillproof.learn.visit.visiting import Visits

Tell = Callable[[str], None]


@dataclass
class Walk:
    visits: Visits
    buyer: Buyer
    access: Access
    adviser: Adviser | None = None
    old: CheckoutPath | None = None
    """The path that a heal replaces."""
    avoid: Collection[str] = ()
    signs_up: bool = False
    tell: Tell = lambda _text: None
    product: str = ""
    """What was put in the basket, once something was."""
    screenshot: bytes | None = field(default=None, repr=False)
    """Of the page on which the walk failed."""
    page: str = ""

    def take(self) -> CheckoutPath:
        old_steps = (*self.old.steps.add, *self.old.steps.checkout) if self.old else ()
        values = self.visits.values(self.buyer, old_steps)
        with self.visits.visit(values, Known(), patient=True) as stepper:
            stepper.tab.path = self.old
            trail = Trail(stepper, Memory(old_steps), self.tell)
            try:
                return self._walk(trail)
            except Setback:
                self.screenshot, self.page = stepper.tab.screenshot(), stepper.tab.page.url
                raise

    def _walk(self, trail: Trail) -> CheckoutPath:
        wanted = self.old.product.name if self.old else ""
        if self.adviser:
            self.adviser.redact = self.visits.redact
        shopping = Shopping(trail, self.adviser)
        basket = shopping.fill_the_basket(
            wanted, product_page(self.old) if self.old else "", self.avoid
        )
        self.product = basket.product.name
        forms = Forms(trail, self.buyer)
        advancing = Advancing(
            trail, forms, self.adviser, strict=bool(self.old), signs_up=self.signs_up
        )
        expect = expectations_at(advancing.to_the_end(basket.view), trail)
        checkout, noise = trail.cut() + trail.memory.at_the_end, trail.tab.traffic.noise
        if trail.memory.unseen:
            waited_for = (trail.memory.unseen[0].wait_for or ("",))[0]
            raise Setback("missing-control", f"{waited_for} is shown nowhere on the way.")
        steps = {"add": basket.add, "checkout": checkout, "remove": learn_to_remove(trail, basket)}
        return CheckoutPath(
            url=self.visits.url,
            product=basket.product,
            buyer=forms.buyer,
            access=self.access,
            steps=Steps.model_validate({stage: list(some) for stage, some in steps.items()}),
            expect=expect,
            known=noise,
        )


def product_page(path: CheckoutPath) -> str:
    pages = [step.goto for step in path.steps.add if step.goto]
    return urljoin(path.url, pages[-1]) if pages else ""
