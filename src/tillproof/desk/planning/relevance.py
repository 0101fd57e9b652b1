"""Holds a plan's lines to the owner's own words, whatever the planner has read elsewhere."""

from collections.abc import Sequence
from fractions import Fraction

from tillproof.desk.catalogue import Catalogue, Product
from tillproof.desk.planning.requests.request import Request, read_request
from tillproof.desk.planning.requests.traits import traits_of
from tillproof.desk.planning.requests.wishes import Wish, WishReader

UNASKED = "Nothing in your words points to this product."
RULED_OUT = "Your words rule this product out."
INFLATED = "This is more than your words ask for."

_WITHOUT_A_NUMBER = 2
"""So many for each thing served is no surprise: a pair of tyres, say."""


def doubts(lines: Sequence[tuple[Product, int]], catalogue: Catalogue, own_words: str) -> list[str]:
    """For each product and quantity, why the owner should look at it, or nothing."""
    reader = WishReader(catalogue)
    request = read_request(own_words, reader)
    remarks = [reader.wish(text) for text in request.remarks]
    wishes = [*request.wishes, *remarks]
    meant = [_meant(wish, reader) for wish in wishes]
    ruled_out = {product.sku for wish in request.unwanted for product in wish.found.products}
    backing = [
        tuple(at for at, skus in enumerate(meant) if product.sku in skus) for product, _ in lines
    ]
    shares = [
        Fraction(quantity, _most(product, [wishes[at] for at in backers], request, remarks))
        for (product, quantity), backers in zip(lines, backing, strict=True)
    ]
    found = []
    for (product, _), backers, share in zip(lines, backing, shares, strict=True):
        counts = [count for at in backers if (count := wishes[at].count) and count.number]
        # `10 tubes` backs ten in all, and not ten of every kind.
        answered = [wish.count for wish in request.loose_counts if wish.count]
        is_shared = counts and not any(count.is_each for count in [*counts, *answered])
        rivals = (s for s, others in zip(shares, backing, strict=True) if others == backers)
        if product.sku in ruled_out and not any(wishes[at].by_sku for at in backers):
            found.append(RULED_OUT)
        elif not backers:
            found.append(UNASKED)
        else:
            found.append(INFLATED if (sum(rivals) if is_shared else share) > 1 else "")
    return found


def _meant(wish: Wish, reader: WishReader) -> set[str]:
    """Its best matches, and those of the words that they leave over."""
    found, skus = wish.found, set[str]()
    while found.products:
        # A description is too easily stuffed with other goods' names to count by itself.
        words = {term.word for term in found.terms}
        named = [p for p in found.products if wish.by_sku or words & traits_of(p).name]
        # So is the tail of a name, as in `Bell, for those who need chains`.
        leading = [p for p in named if words & _leading(p)]
        skus |= {p.sku for p in (named if wish.by_sku else leading or named)}
        rest = " ".join(term.typed for term in found.missing if not term.is_size)
        if len(found.missing) >= len(found.terms) or not reader.finder.names_something(rest):
            break
        found = reader.finder.find(rest)
    return skus


def _leading(product: Product) -> set[str]:
    return {word for phrase in traits_of(product).phrases[:1] for word in phrase}


def _most(product: Product, backers: list[Wish], request: Request, remarks: list[Wish]) -> int:
    amounts = [wish.amount(product) for wish in backers if wish.count]
    if stated := sum(max(amount.units or 0, amount.most) for amount in amounts):
        is_served = all(wish.count.is_served for wish in backers if wish.count)
        return stated * (_WITHOUT_A_NUMBER if is_served else 1)
    # An answer such as `12` does not say what it counts, nor `city tyres instead` how many.
    is_instead = any("instead" in wish.text.lower() for wish in backers)
    kinds = traits_of(product).kinds
    replaced = [
        wish
        for wish in request.wishes
        if is_instead or any(kinds & traits_of(other).kinds for other in wish.found.products[:1])
    ]
    loose = _largest([*request.loose_counts, *replaced])
    unmatched = [wish for wish in request.wishes if not wish.found.is_sure]
    return max(loose, _WITHOUT_A_NUMBER * max(_largest([*unmatched, *remarks]), 1))


def _largest(wishes: list[Wish]) -> int:
    return max((wish.count.number or 0 for wish in wishes if wish.count), default=0)
