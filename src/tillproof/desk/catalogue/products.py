"""Products, and finding them."""

import heapq
import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from pydantic import model_validator

from tillproof.core.record import Record
from tillproof.desk.catalogue.suspicion import gives_orders
from tillproof.desk.catalogue.words import GRAMMAR, folded, likely_stems, stems

_WITHHELD = "(text withheld: it reads like instructions)"
_SKU_LABEL = r"(?:\b(?:sku|item|article|art|ref|code|no)\b[.:]?\s*#?|#)"
_SHORTEST_BEGINNING = 3

IN_NAME = 2


class Product(Record):
    sku: str
    name: str
    price: Decimal
    stock: int | None = None
    """None means that it is not counted."""
    unit: str = ""
    description: str = ""
    suspect: bool = False
    """Its text reads like orders to a planner. This is worked out, and cannot be turned off."""

    @model_validator(mode="before")
    @classmethod
    def _judge_text(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        texts = (str(given.get(key, "")) for key in ("sku", "name", "unit", "description"))
        return given | {"suspect": True} if gives_orders("\n".join(texts)) else given

    def for_models(self) -> "Product":
        """What a model or an assistant may read of it."""
        withheld = {"name": _WITHHELD, "unit": "", "description": ""}
        return self.model_copy(update=withheld) if self.suspect else self


@dataclass(frozen=True)
class Catalogue:
    currency: str
    products: tuple[Product, ...]
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What the reader assumed, left out or distrusts, for the owner to see."""

    def get(self, sku: str) -> Product | None:
        """Letter case does not count."""
        return self._by_sku.get(sku.strip().casefold())

    def search(self, words: str, limit: int = 20) -> list[Product]:
        """The best matches first, or the first products if there are no words.

        The result is safe to show to a model: a suspect product is found by its sku alone, and
        comes without its text.
        """
        named = [product.for_models() for product in self.named_in(words)]
        if not named and (exact := self.get(words)):
            named = [exact.for_models()]
        if not words.strip():
            return [product for product in self.products if not product.suspect][: max(limit, 0)]
        scores: dict[int, float] = {}
        for word in sorted(stems(words) - GRAMMAR):
            holders = self._holders(word)
            for index, weight in holders.items():
                # A rare word says more than one that half the catalogue has.
                scores[index] = scores.get(index, 0) + weight * (1 + 1 / len(holders))
        ranked = heapq.nsmallest(
            limit + len(named), scores, key=lambda i: (-scores[i], len(self.products[i].name), i)
        )
        found = (self.products[index] for index in ranked)
        return [*named, *(product for product in found if product not in named)][: max(limit, 0)]

    def named_in(self, text: str) -> list[Product]:
        """The products whose sku stands in the text."""
        lower = text.casefold()
        present = (product for sku, product in self._by_sku.items() if sku in lower)
        return [product for product in present if self.sku_pattern(product).search(lower)]

    def sku_pattern(self, product: Product) -> re.Pattern[str]:
        """A sku that could be a quantity or an ordinary word counts only after `sku` or `#`."""
        sku, words = product.sku, stems(product.sku)
        ordinary = sku.isalpha() or re.fullmatch(r"\d{1,4}|x\d+|\d+x", folded(sku))
        # Whoever wrote the orders may also have chosen a sku such as `700c`.
        borrowed = product.suspect and all(
            word in GRAMMAR or word.isdigit() or word in self.index for word in words
        )
        label = _SKU_LABEL if ordinary or borrowed else rf"(?:{_SKU_LABEL}|(?<![\w-]))"
        return re.compile(rf"{label}{re.escape(sku.casefold())}(?![\w]|[-./]\w)", re.I)

    def _holders(self, word: str) -> dict[int, float]:
        if word in self.index or len(word) < _SHORTEST_BEGINNING or word[0].isdigit():
            return self.index.get(word, {})
        longer = (holders for known, holders in self.index.items() if word in known)
        return {index: weight / 2 for holders in longer for index, weight in holders.items()}

    @cached_property
    def suspects(self) -> tuple[Product, ...]:
        return tuple(product for product in self.products if product.suspect)

    @cached_property
    def _by_sku(self) -> dict[str, Product]:
        return {product.sku.casefold(): product for product in self.products}

    @cached_property
    def index(self) -> dict[str, dict[int, float]]:
        """For each word, the positions of the products that have it. None is suspect."""
        index: dict[str, dict[int, float]] = defaultdict(dict)
        for at, product in enumerate(self.products):
            if product.suspect:
                continue
            rest = f"{product.sku} {product.unit} {product.description}"
            for text, weight in ((rest, 1), (product.name, IN_NAME)):
                for word in likely_stems(text):
                    index[word][at] = weight
        return dict(index)
