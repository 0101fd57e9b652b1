"""Two catalogues, and an owner who talks to the matcher."""

from decimal import Decimal
from pathlib import Path

from tillproof.desk.catalogue import Catalogue, Product, bundled_catalogue, read_catalogue
from tillproof.desk.planning import Need, open_planner, price_plan

WORKSHOP = bundled_catalogue()
CAFE = read_catalogue(Path(__file__).with_name("cafe.csv"), currency="EUR")


def stock_of(catalogue):
    return {one.sku: one.stock for one in catalogue.products if one.stock is not None}


def workshop_with(**fields):
    added = Product(**{"sku": "BELL-1", "name": "Bell", "price": Decimal("9.00")} | fields)
    return Catalogue(WORKSHOP.currency, (*WORKSHOP.products, added))


class Talk:
    def __init__(self, text, *answers, catalogue=WORKSHOP, budget="1000"):
        self.catalogue, self.available = catalogue, stock_of(catalogue)
        self.need = Need(text=text, budget=Decimal(budget))
        self.planned = open_planner(None).plan(self.need, catalogue, self.available)
        for answer in answers:
            self.answer(answer)

    @property
    def questions(self):
        return self.planned.plan.questions if self.planned.plan else ()

    @property
    def assumptions(self):
        return " ".join(self.planned.plan.assumptions)

    def answer(self, *answers):
        pairs = tuple(zip(self.questions, answers, strict=True))
        self.need = self.need.model_copy(update={"answers": self.need.answers + pairs})
        self.planned = open_planner(None).plan(self.need, self.catalogue, self.available)

    def priced(self):
        assert self.planned.plan, self.planned.problem
        assert not self.questions
        plan, words = self.planned.plan, self.need.own_words
        return price_plan(plan, self.catalogue, self.available, self.need.budget, need_text=words)

    def quote(self):
        """As `2 CHAIN-11, 1 GRIPS`. The gate must find nothing to doubt in it."""
        lines = self.priced().lines
        assert [line.doubt for line in lines if line.unasked] == []
        return ", ".join(f"{line.quantity} {line.product.sku}" for line in lines)
