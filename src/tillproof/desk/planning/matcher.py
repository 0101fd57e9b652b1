"""The planner that needs no model."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal

from tillproof.core.money import Money
from tillproof.desk.catalogue import Catalogue, Product
from tillproof.desk.planning import questions
from tillproof.desk.planning.budgeting import Line, revise, total_of
from tillproof.desk.planning.choosing import Chooser
from tillproof.desk.planning.plan import MOST_LINES, MOST_OF_ONE, MOST_REMARKS, Plan, PlanLine
from tillproof.desk.planning.planner import Need, Planned, too_long
from tillproof.desk.planning.questions import MOST_OPTIONS, Answers, named, said
from tillproof.desk.planning.requests.counts import Count
from tillproof.desk.planning.requests.request import read_request
from tillproof.desk.planning.requests.traits import traits_of
from tillproof.desk.planning.requests.wishes import Wish, WishReader

MOST_MISSES = 2
"""After so many answers that settle nothing, the question is given up."""

_AGAIN = "That answer did not settle it. "


class Matcher:
    label = "Catalogue matcher (no model)"
    is_model = False

    def plan(self, need: Need, catalogue: Catalogue, available: Mapping[str, int]) -> Planned:
        return too_long(need) or _Attempt(need, catalogue, available).planned()


class _Attempt:
    def __init__(self, need: Need, catalogue: Catalogue, available: Mapping[str, int]) -> None:
        self._need = need
        self._catalogue = catalogue
        self._available = available
        self._reader = WishReader(catalogue)
        self._chooser = Chooser(self._reader, available)
        self._answers = Answers(need.answers)
        self._lines: dict[str, Line] = {}
        self._assumptions: list[str] = []
        self._questions: list[str] = []

    def planned(self) -> Planned:
        request = read_request("\n".join([self._need.text, *self._answers.others]), self._reader)
        if len(request.wishes) > MOST_LINES:
            return Planned(problem=f"The request names more than {MOST_LINES} things. Split it.")
        if not request.wishes:
            return self._nothing_named()
        self._assumptions += [f"“{text}” was read as a remark." for text in request.remarks]
        self._assumptions += [f"{said(wish)} is ruled out." for wish in request.unwanted]
        self._assumptions += [f"{said(wish)} names no product." for wish in request.loose_counts]
        for wish in request.wishes:
            self._settle(self._chooser.narrowed(wish, request))
        if not self._questions and self._lines and (problem := self._keep_to(request.budget)):
            return Planned(problem=problem)
        lines = [line for line in self._lines.values() if line.quantity]
        if not lines and not self._questions:
            why = (remark for remark in self._assumptions if " is left out, " in remark)
            return Planned(problem=" ".join(["There is nothing left to quote.", *why]))
        if len(lines) > MOST_LINES:
            return Planned(problem=f"The request comes to more than {MOST_LINES} lines. Split it.")
        plan = Plan(
            lines=tuple(
                PlanLine(sku=line.product.sku, quantity=line.quantity, reason=line.reason)
                for line in lines
            ),
            assumptions=tuple(dict.fromkeys(self._assumptions))[:MOST_REMARKS],
            questions=tuple(self._questions)[:MOST_REMARKS],
        )
        return Planned(plan=plan)

    def _nothing_named(self) -> Planned:
        if len(self._answers.others) >= MOST_MISSES:
            return Planned(problem="The request names no product of the catalogue.")
        example = "".join(f", such as “2 x {p.name}”" for p in self._catalogue.search("", 1))
        question = f"What do you need? The matcher takes products and quantities{example}."
        return Planned(plan=Plan(questions=(question,)))

    def _settle(self, wish: Wish) -> None:
        opening, misses = questions.which(wish), 0
        while not self._is_settled(wish):
            answer = self._answers.take(opening)
            if answer is None:
                choices = questions.choices(wish, self._catalogue, self._available)
                self._questions.append(f"{opening} {_AGAIN if misses else ''}{choices}")
                return
            if questions.says_skip(answer):
                self._leave_out(wish, "as you said")
                return
            first, *others = self._chooser.chosen(wish, answer) or [wish]
            if others:
                for one in (first, *others):
                    self._settle(one)
                return
            misses += first.found.products == wish.found.products and not first.found.is_sure
            misses += first is wish and first.found.is_sure
            wish = replace(first, text=wish.text)
            if misses >= MOST_MISSES:
                self._leave_out(wish, "as no answer settled which product it is")
                return
        for product in wish.found.products:
            self._add(wish, product)

    def _is_settled(self, wish: Wish) -> bool:
        most = MOST_OPTIONS if wish.count and wish.count.is_each else 1
        return wish.found.is_sure and len(wish.found.products) <= most

    def _add(self, wish: Wish, product: Product) -> None:
        quantity = self._quantity(wish, product)
        line = self._lines.get(product.sku)
        quantity = quantity and self._in_stock(
            wish, product, quantity, line.quantity if line else 0
        )
        if not quantity:
            return
        if line:
            line.quantity += quantity
            self._assumptions.append(f"{named(product)} is asked for twice, so both are added up.")
        else:
            self._lines[product.sku] = Line(product, quantity, f"You wrote {said(wish)}.")
        words = {term.word for term in wish.found.terms}
        unsaid = {word for word in traits_of(product).name - words if len(word) > 1}
        if not wish.by_sku and (unsaid or wish.found.respelled):
            self._assumptions.append(f"{said(wish)} was taken to mean {named(product)}.")

    def _quantity(self, wish: Wish, product: Product) -> int:
        amount, opening = wish.amount(product), questions.how_many(wish)
        for misses in range(MOST_MISSES + 1):
            if amount.units == 0:
                self._leave_out(wish, "as you said")
            elif amount.units and amount.note:
                unit = f" × {product.unit}" if product.unit not in ("", "each") else ""
                unit = "" if product.suspect else unit
                self._assumptions.append(f"{amount.units}{unit} for {said(wish)}: {amount.note}.")
            if amount.units is not None or misses == MOST_MISSES:
                break
            if (answer := self._answers.take(opening)) is None:
                again = _AGAIN if misses else ""
                about = f"It is {named(product)}. {amount.note}".strip()
                self._questions.append(f"{opening} {again}{about} Give a number, or say “skip”.")
                return 0
            if count := self._count_in(answer, product):
                amount = replace(wish, count=count).amount(product)
        if amount.units is None:
            self._leave_out(wish, "as no answer gave a quantity")
        return amount.units or 0

    def _count_in(self, answer: str, product: Product) -> Count | None:
        if questions.says_skip(answer):
            return Count(0)
        reply = read_request(answer, self._reader, [product])
        fitting = (one for one in reply.wishes if product in one.found.products)
        return next((one.count for one in [*fitting, *reply.loose_counts] if one.count), None)

    def _in_stock(self, wish: Wish, product: Product, wanted: int, taken: int) -> int:
        stock = min(self._available.get(product.sku, MOST_OF_ONE), MOST_OF_ONE)
        left, opening = max(stock - taken, 0), questions.short(wish)
        kinds = {phrase[-1] for phrase in traits_of(product).phrases[:1]}
        for misses in range(MOST_MISSES):
            answer = self._answers.take(opening)
            if answer is None and wanted <= left:
                return wanted
            if answer is None:
                has = f"{named(product)}: {wanted:,} asked for, {left:,} to be had."
                take = f"Say “yes” to take {left:,}, give a smaller number, " if left else "Either "
                again = _AGAIN if misses else ""
                self._questions.append(
                    f"{opening} {again}{has} {take}name another product, or say “skip”."
                )
                return 0
            if questions.says_skip(answer):
                self._leave_out(wish, "as you said")
                return 0
            reply = read_request(answer, self._reader).wishes
            if not any(one.found.is_sure for one in reply):
                # `large instead` is the same kind of thing in another size.
                kind = " ".join(t.typed for t in wish.found.terms if t.word in kinds)
                reply = read_request(f"{answer} {kind}", self._reader).wishes
            others = [
                one for one in reply if one.found.is_sure and product not in one.found.products
            ]
            count = None if others else self._count_in(answer, product)
            if others:
                for one in reply:
                    self._settle(replace(one, count=one.count or wish.count))
                return 0
            if count and count.number is not None and not count.is_each:
                wanted = count.number
            elif left and (questions.says_yes(answer) or questions.says_all(answer)):
                self._assumptions.append(
                    f"{said(wish)} is cut to the {min(wanted, left):,} in stock."
                )
                return min(wanted, left)
        if wanted > left:
            self._leave_out(wish, "as the stock is short")
        return wanted if wanted <= left else 0

    def _leave_out(self, wish: Wish, why: str) -> None:
        self._assumptions.append(f"{said(wish)} is left out, {why}.")

    def _keep_to(self, mentioned: Decimal | None) -> str:
        """Asks what to cut until the lines fit. Returns the problem if the answers never do."""
        lines, ceiling = list(self._lines.values()), self._need.budget
        asked = [line.quantity for line in lines]
        budget, misses = ceiling if mentioned is None else min(mentioned, ceiling), 0
        while (answer := self._answers.take(questions.OVER_BUDGET)) is not None:
            before = (total_of(lines), budget)
            if raised := read_request(answer, self._reader).budget:
                budget = min(raised, ceiling)
            revise(lines, answer, budget, self._reader)
            misses += before == (total_of(lines), budget)
        for line, quantity in zip(lines, asked, strict=True):
            line.quantity = min(line.quantity, quantity)
            if line.quantity < quantity:
                cut = f"cut from {quantity:,} to {line.quantity:,}" if line.quantity else "left out"
                self._assumptions.append(f"{named(line.product)} is {cut}, for the budget.")
        if mentioned is not None:
            self._assumptions.append(
                f"The budget is {self._money(budget)}: the lower of your text and the budget given."
            )
        if total_of(lines) <= budget:
            return ""
        total = self._money(total_of(lines))
        over = f"The total of {total} is over the budget of {self._money(budget)}."
        if misses >= MOST_MISSES:
            return f"{over} Ask for less, or start again with a larger budget."
        dearest = sorted(lines, key=lambda line: -total_of([line]))[:MOST_OPTIONS]
        costs = "; ".join(
            f"{line.quantity:,} × {named(line.product)}, {self._money(total_of([line]))}"
            for line in dearest
            if line.quantity
        )
        self._questions.append(
            f"{questions.OVER_BUDGET} {_AGAIN if misses else ''}{over} Name what to drop, give new "
            f"quantities, or say “fit” to scale everything down. {costs}."
        )
        return ""

    def _money(self, amount: Decimal) -> Money:
        return Money(amount=amount, currency=self._catalogue.currency)
