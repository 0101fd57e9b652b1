"""Narrows a wish to one product, by the rest of the request and by the owner's answers."""

from collections.abc import Mapping
from dataclasses import replace

from tillproof.desk.catalogue import Product
from tillproof.desk.planning import questions
from tillproof.desk.planning.requests.counts import Count
from tillproof.desk.planning.requests.finder import Found
from tillproof.desk.planning.requests.request import Request, read_request
from tillproof.desk.planning.requests.wishes import Wish, WishReader


class Chooser:
    def __init__(self, reader: WishReader, available: Mapping[str, int]) -> None:
        self._reader = reader
        self._available = available

    def narrowed(self, wish: Wish, request: Request) -> Wish:
        """What leaves no product at all makes the wish a question."""
        allowed = request.allowed(wish)
        if wish.most_each is not None:
            allowed = tuple(product for product in allowed if product.price <= wish.most_each)
        if allowed and wish.wants_cheapest:
            allowed = (self._cheapest(allowed),)
        found = (
            replace(wish.found, products=allowed) if allowed else replace(wish.found, is_loose=True)
        )
        return replace(wish, found=found)

    def _cheapest(self, products: tuple[Product, ...]) -> Product:
        return min(products, key=lambda one: (self._available.get(one.sku, 1) < 1, one.price))

    def chosen(self, wish: Wish, answer: str) -> list[Wish]:
        """What the wish becomes with this answer: nothing if the answer is of no use."""
        options = wish.found.products

        def taking(*products: Product, count: Count | None = wish.count) -> list[Wish]:
            return [replace(wish, count=count, found=Found(products, wish.found.terms))]

        if option := questions.option_in(answer, options):
            return taking(option)
        if len(options) == 1 and questions.says_yes(answer):
            return taking(*options)
        # `29` is a size where one of the options has it.
        if options and answer.strip().isdigit():
            sized = self._reader.finder.find(answer, among=options)
            if sized.is_whole:
                return taking(*sized.products)
        reply = read_request(answer, self._reader, options)
        count = next((one.count for one in reply.loose_counts), None)
        if options and not any(one.found.is_whole for one in reply.wishes):
            if questions.says_any(answer):
                return taking(self._cheapest(options), count=count or wish.count)
            if count and (count.is_each or len(options) == 1):
                is_bare = not any(map(str.isdigit, answer)) and "both" in answer.lower()
                each = replace(wish.count or count, is_each=True) if is_bare else count
                return taking(*options, count=each)
            if reply.unwanted and not reply.wishes:
                return taking(*reply.allowed(wish)) if reply.allowed(wish) else []
        chosen = [self.narrowed(one, reply) for one in reply.wishes if one.found.products]
        if len(chosen) != 1:
            return [self.narrowed(one, reply) for one in reply.wishes] if chosen else []
        one = chosen[0]
        # `a wet one` does not take back the 3 that were asked for.
        has_count = one.count and not (one.count.number == 1 and answer.lower().startswith("a"))
        found = replace(one.found, terms=wish.found.terms + one.found.terms)
        inherits = bool(wish.count) and not has_count
        count = wish.count if inherits else one.count
        return [replace(one, count=count, found=found, by_sku=one.by_sku and not inherits)]
