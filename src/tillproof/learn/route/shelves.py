"""Looks through a shop's pages for products in stock, likeliest pages first."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from playwright.sync_api import Error

from tillproof.learn.hosts import is_same_site, without_session, words_of
from tillproof.learn.page import words
from tillproof.learn.page.totals import prices_in
from tillproof.learn.page.view import READER, Control, View
from tillproof.learn.page.words import Words, spoken
from tillproof.learn.route.offers import Offer, offers_on
from tillproof.learn.route.trail import Trail
from tillproof.learn.visit.setback import Setback

_MOST_PAGES = 30
_FILE = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp|svg|pdf|zip|xml|rss|mp4)$")
_ACTING_ADDRESS = Words(r"log ?o(?:ut|ff)|wish ?list|compare|buy now|checkout|feeds?")
_ACTS = (
    words.ADD,
    words.BUY,
    words.ORDER,
    words.CHECKOUT,
    words.LOG_IN,
    words.SIGN_UP,
    words.REMOVE,
)
# The order in which pages are tried. A link on a deeper page counts one more.
_OLD_PAGE, _WANTED, _PRODUCT, _LISTED, _CATALOGUE, _ANY, _SMALL_PRINT = -1, 0, 2, 8, 10, 14, 20


@dataclass(frozen=True)
class _Lead:
    rank: int
    url: str
    title: str = ""
    """The product that its link promised."""


class Shelves:
    def __init__(self, trail: Trail, wanted: str = "", avoid: Collection[str] = ()) -> None:
        self._trail = trail
        self._wanted = wanted
        self._avoid = {spoken(name) for name in avoid}
        self._leads: list[_Lead] = []
        self._best_ranks: dict[str, int] = {}
        self.has_seen_sold_out = False
        self.unread: list[View] = []
        """Pages with a price on which the rules found nothing to press, likeliest first."""

    def offers(self, first: View, old_page: str = "") -> Iterator[Offer]:
        """Each is yielded with its page open. `old_page` is where the wanted product used to be."""
        self._follow(_OLD_PAGE, old_page)
        self._follow(_WANTED, first.url)
        has_read_the_sitemap = False
        for visited in range(_MOST_PAGES):
            is_running_out = all(lead.rank >= _SMALL_PRINT for lead in self._leads)
            if (is_running_out or visited == _MOST_PAGES // 2) and not has_read_the_sitemap:
                has_read_the_sitemap = True
                self._read_the_sitemap()
            if not self._leads:
                return
            self._leads.remove(lead := min(self._leads, key=lambda lead: lead.rank))
            self._best_ranks[lead.url] = _OLD_PAGE
            is_open = not visited and lead.url == without_session(first.url)
            if view := first if is_open else self._visit(lead):
                view.promised = lead.title
                if lead.rank == _OLD_PAGE and spoken(self._wanted) in view.words:
                    view.promised = self._wanted
                self._note_links(view, depth=int(lead.rank > _WANTED))
                offers = offers_on(view)
                if self._lacks_its_button(view, offers):
                    self.unread = [view]
                    return  # No other product stands in for one that is in stock.
                yield from self._one_by_one(view, self._to_try(view, offers, lead))

    def _is_wanted(self, name: str) -> bool:
        return bool(self._wanted) and spoken(name) == spoken(self._wanted)

    def _visit(self, lead: _Lead) -> View | None:
        try:
            self._trail.tab.open(lead.url)
        except Setback as setback:
            # A product that the shop still lists must have its page.
            if setback.is_final or self._is_wanted(lead.title):
                raise
            return None
        return self._trail.look()

    def _lacks_its_button(self, view: View, offers: list[Offer]) -> bool:
        if any(not offer.has_a_page_of_its_own for offer in offers) or not prices_in(view.text):
            return False
        is_wanted = self._is_wanted(view.main_heading or view.promised)
        said = (view.words, *(control.words for control in view.content))
        if (view.promised or is_wanted) and words.SOLD_OUT(*said):
            self.has_seen_sold_out = True
            return False
        if not offers:
            self.unread.insert(0 if view.promised else len(self.unread), view)
        return is_wanted

    def _to_try(self, view: View, offers: list[Offer], lead: _Lead) -> list[Offer]:
        """A list's own buttons are tried after its products' pages, which have the variants."""
        own = [offer for offer in offers if not offer.has_a_page_of_its_own]
        if offers and not own and not lead.title and lead.rank != _LISTED:
            self._leads.append(_Lead(_LISTED, view.url))
        chosen = offers if lead.rank == _LISTED else own
        return sorted(chosen, key=lambda offer: not self._is_wanted(offer.product.name))

    def _one_by_one(self, view: View, offers: list[Offer]) -> Iterator[Offer]:
        has_left = False
        for offer in offers:
            if (name := spoken(offer.product.name)) in self._avoid:
                continue
            self._avoid.add(name)
            if has_left:
                self._trail.tab.open(view.url)
                again = offers_on(self._trail.look())
                yield from [other for other in again if other.product == offer.product][:1]
            else:
                yield offer
            has_left = True

    def _note_links(self, view: View, depth: int) -> None:
        folded = (Control(role="link", name=name, href=href) for name, href in view.folded_links)
        for link in (*view.controls, *folded):
            if not link.is_pressable or not self._may_follow(link):
                continue
            tile, address = link.tile, words_of(link.href)
            if tile and tile.href and without_session(tile.href) != without_session(link.href):
                tile = None
            if self._is_wanted(link.name) or (tile and self._is_wanted(tile.title)):
                self._follow(_WANTED, link.href, self._wanted)
            elif tile and tile.href and words.SOLD_OUT(spoken(tile.text)):
                self.has_seen_sold_out = True
            elif tile and tile.href:
                # Another product will do only once the lists have been searched for the wanted one.
                rank = _CATALOGUE + 1 if self._wanted else _PRODUCT + depth
                self._follow(
                    _SMALL_PRINT if spoken(tile.title) in self._avoid else rank,
                    link.href,
                    tile.title,
                )
            elif words.NOT_FOR_SALE(link.words, address) or words.TERMS(link.words):
                self._follow(_SMALL_PRINT, link.href)
            else:
                is_catalogue = words.CATALOGUE(link.words, address)
                self._follow((_CATALOGUE if is_catalogue else _ANY) + depth, link.href)

    def _read_the_sitemap(self) -> None:
        with suppress(Error):
            for url in self._trail.tab.page.evaluate(f"{READER}.sitemap()"):
                if self._may_follow(Control(role="link", href=url)):
                    self._follow(_CATALOGUE if words.CATALOGUE(words_of(url)) else _ANY, url)

    def _may_follow(self, link: Control) -> bool:
        """Not if it acts, or leads away from the shelves. A product's name may hold any word."""
        if not link.href.startswith("http") or not is_same_site(link.href, self._trail.tab.url):
            return False
        said = "" if link.tile and link.tile.href and link.tile.title in link.name else link.words
        address = words_of(link.href)
        acts = (
            any(says(said) for says in _ACTS) or _ACTING_ADDRESS(address) or words.ADD_MARK(address)
        )
        is_the_basket = words.BASKET(said) and words.BASKET(address)
        return not (acts or is_the_basket or _FILE.search(urlsplit(link.href).path))

    def _follow(self, rank: int, url: str, title: str = "") -> None:
        address = without_session(url)
        if url and rank < self._best_ranks.get(address, _SMALL_PRINT + 2):
            self._best_ranks[address] = rank
            self._leads = [lead for lead in self._leads if lead.url != address]
            self._leads.append(_Lead(rank, address, title))
