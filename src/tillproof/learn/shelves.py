"""Looks through a shop's pages for products in stock, likeliest pages first."""

import heapq
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import urlsplit

from tillproof.learn import payment, safety, words
from tillproof.learn.fields import kind_of
from tillproof.learn.hosts import is_same_site, without_session
from tillproof.learn.path import Product
from tillproof.learn.setback import Setback
from tillproof.learn.totals import prices_in
from tillproof.learn.trail import Trail
from tillproof.learn.view import Control, Tile, View
from tillproof.learn.words import spoken

_MOST_PAGES = 30
_FILE = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp|svg|pdf|zip|xml|rss|mp4)$")
_WANTED, _PRODUCT, _LISTED, _CATALOGUE, _ANY, _FOOTER = 0, 2, 8, 10, 14, 20


@dataclass(frozen=True)
class Offer:
    product: Product
    button: Control
    quantity: Control | None
    view: View
    is_listed: bool
    """Its page offers others too."""

    @property
    def listed_as(self) -> str:
        return self.product.name if self.is_listed else ""


@dataclass(order=True)
class _Lead:
    rank: int
    turn: int
    url: str = field(compare=False)
    title: str = field(compare=False, default="")
    """The product that a tile promised there."""
    from_list: bool = field(compare=False, default=False)


class Shelves:
    def __init__(self, trail: Trail, wanted: str = "", avoid: Collection[str] = ()) -> None:
        self._trail = trail
        self._wanted_name, self._wanted = wanted, spoken(wanted)
        self._avoid = {spoken(name) for name in avoid}
        self._leads: list[_Lead] = []
        self._turns = count()
        self._seen: set[str] = set()
        self.sold_out: list[str] = []
        self.unread: list[View] = []
        """Pages with a price on which the rules found nothing to press."""

    def is_wanted(self, name: str) -> bool:
        said = spoken(name)
        return bool(said and self._wanted) and (
            said == self._wanted or said.startswith(f"{self._wanted} ")
        )

    def offers(self, first: View, old_page: str = "") -> Iterator[Offer]:
        """Each is yielded with its page open. `old_page` is where the wanted product used to be."""
        if old_page:
            self._follow(_WANTED - 1, old_page)
        self._follow(_WANTED, first.url)
        view = first if self._leads[0].url == without_session(first.url) else None
        for _ in range(_MOST_PAGES):
            if not self._leads:
                return
            lead = heapq.heappop(self._leads)
            if view := view or self._visit(lead):
                yield from self._offers_on(view, lead)
            view = None

    def _visit(self, lead: _Lead) -> View | None:
        try:
            self._trail.tab.open(lead.url)
        except Setback as setback:
            # A product that the shop still lists must have its page.
            if setback.is_final or self.is_wanted(lead.title):
                raise
            return None
        return self._trail.look()

    def _offers_on(self, view: View, lead: _Lead) -> Iterator[Offer]:
        self._note_links(view, lead)
        is_the_old_page = lead.rank < _WANTED and self._wanted in view.words
        view.promised = lead.title or (self._wanted_name if is_the_old_page else "")
        offers = offers_on(view)
        own = [offer for offer in offers if not _has_a_page(offer, view)]
        if len(own) < len(offers) and not own and not lead.title and not lead.from_list:
            heapq.heappush(self._leads, _Lead(_LISTED, next(self._turns), view.url, from_list=True))
        name = view.main_heading or view.promised
        if not own and (lead.title or self.is_wanted(name)):
            if words.SOLD_OUT(view.words, *(control.words for control in view.content)):
                self.sold_out.append(name)
            elif self.is_wanted(name) and prices_in(view.text):
                self.unread[:] = [view]
                self._leads.clear()  # No other product stands in for one that is in stock.
                return
        if not offers and prices_in(view.text) and name not in self.sold_out:
            self.unread.insert(0 if lead.title else len(self.unread), view)
        names = [offer.product.name for offer in (offers if lead.from_list else own)]
        has_left = False
        for name in sorted(names, key=lambda name: not self.is_wanted(name)):
            if spoken(name) not in self._avoid:
                self._avoid.add(spoken(name))
                if has_left:
                    self._trail.tab.open(view.url)
                    offers = offers_on(self._trail.look())
                has_left = True
                yield from [offer for offer in offers if offer.product.name == name][:1]

    def _note_links(self, view: View, origin: _Lead) -> None:
        depth = 0 if origin.rank <= _WANTED else 1
        for link in view.controls:
            if not link.href or link.role == "frame" or not self._may_follow(link):
                continue
            tile = link.tile if link.tile and _leads_to(link.tile, link.href) else None
            address = spoken(urlsplit(link.href)._replace(scheme="", netloc="").geturl())
            if self.is_wanted(link.name) or (tile and self.is_wanted(tile.title)):
                self._follow(_WANTED, link.href, tile.title if tile else link.name)
            elif tile and words.SOLD_OUT(spoken(tile.text)):
                self.sold_out.append(tile.title)
                self._seen.add(without_session(link.href))
            elif tile and spoken(tile.title) not in self._avoid:
                # Another product will do only once the lists have been searched for the wanted one.
                self._follow(
                    _CATALOGUE + 1 if self._wanted else _PRODUCT + depth, link.href, tile.title
                )
            elif words.NOT_FOR_SALE(link.words, address) or words.TERMS(link.words):
                self._follow(_FOOTER, link.href)
            elif not tile:
                is_catalogue = words.CATALOGUE(link.words, address)
                self._follow((_CATALOGUE if is_catalogue else _ANY) + depth, link.href)

    def _may_follow(self, link: Control) -> bool:
        address = spoken(link.href.partition("//")[2].partition("/")[2], is_code=True)
        # Such links act, or lead away from the shelves. A product's name may hold any word.
        said = "" if link.tile and link.name == link.tile.title else link.words
        acts = (words.ADD, words.BUY, words.ORDER, words.LOG_IN, words.SIGN_UP, words.REMOVE)
        if any(is_said(said) for is_said in acts) or re.search(
            r"\b(?:log ?o(?:ut|ff)|wish ?list|compare|buy now)\b", address
        ):
            return False
        if (
            words.ADD_MARK(address)
            or (said and words.BASKET(said) and words.BASKET(address))
            or words.CHECKOUT(said)
        ):
            return False
        return is_same_site(link.href, self._trail.tab.url) and not _FILE.search(
            urlsplit(link.href).path
        )

    def _follow(self, rank: int, url: str, title: str = "") -> None:
        address = without_session(url)
        if address not in self._seen or any(
            o.url == address and o.rank > rank for o in self._leads
        ):
            self._seen.add(address)
            self._leads = [lead for lead in self._leads if lead.url != address]
            self._leads.append(_Lead(rank, next(self._turns), address, title))
            heapq.heapify(self._leads)


def offers_on(view: View) -> list[Offer]:
    pressable = [c for c in view.content if c.is_pressable and not payment.is_provider_button(c)]
    buttons = (
        [c for c in pressable if words.ADD(c.words) and not words.ASIDE(c.words)]
        or [c for c in pressable if c.role == "button" and words.BUY(c.words) and len(c.words) < 25]
        or [c for c in pressable if words.ADD_MARK(c.marked, spoken(urlsplit(c.action).path))]
    )
    usable = (
        b for b in buttons if safety.may_press(b, view, known=False) and not words.SOLD_OUT(b.words)
    )
    return offers_by(list(usable), view)


def offers_by(buttons: list[Control], view: View) -> list[Offer]:
    pairs: list[tuple[Control, Control | None]] = []
    for button in buttons:
        fields = [field for field in view.fields_of(button) if not field.disabled]
        amounts = [f for f in fields if kind_of(f) == "quantity" or f.type == "number"]
        # A ticket shop lists everything in one form, with a box or a number for each.
        ticks = [f for f in fields if f.role == "checkbox" and f.tile and f.tile != button.tile]
        if button.form < 0 and button.tile:
            amounts = [f for f in amounts if f.tile is None or f.tile.number == button.tile.number]
        pairs += [(button, amount) for amount in amounts or (ticks if len(ticks) > 1 else ())] or [
            (button, None)
        ]
    offers = []
    tiles = [(amount.tile if amount else None) or button.tile for button, amount in pairs]
    own = [tile for tile in tiles if not (tile and _is_elsewhere(tile.href, view))]
    is_listed = len({tile.title if tile else "" for tile in own}) > 1
    for (button, amount), tile in zip(pairs, tiles, strict=True):
        is_the_pages = tile in own and not is_listed and not (amount and amount.value in ("", "0"))
        name = ((view.main_heading or view.promised) if is_the_pages else "") or (
            tile.title if tile else view.title
        )
        prices = prices_in(tile.text if tile else view.text)
        if not prices or any(prices):
            product = Product(name=name, price=str(next(filter(None, prices), "")))
            offers.append(Offer(product, button, amount, view, is_listed or tile not in own))
    return offers


def _has_a_page(offer: Offer, view: View) -> bool:
    tile = (offer.quantity.tile if offer.quantity else None) or offer.button.tile
    return tile is not None and _is_elsewhere(tile.href, view)


def _is_elsewhere(href: str, view: View) -> bool:
    return href.startswith("http") and without_session(href) != without_session(view.url)


def _leads_to(tile: Tile, href: str) -> bool:
    return not tile.href or without_session(tile.href) == without_session(href)
