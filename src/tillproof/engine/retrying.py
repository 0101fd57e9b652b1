"""What an honest buyer does when a purchase has not gone through."""

import html
import re
from urllib.parse import urljoin

from tillproof.core.history import PaymentStatus, Snapshot, Standing
from tillproof.engine.buyer import Buyer, Tab
from tillproof.engine.recorder import Recorder
from tillproof.engine.stage import Stage

_MOST_INVITATIONS = 2
_MOST_LINKS = 3
_LINK = re.compile(r"""href\s*=\s*["']([^"'#]+)""", re.I)
_GIVING_UP = re.compile(r"cancel|delete|remove|abort|logout", re.I)


def check_out_again(buyer: Buyer) -> Tab | None:
    """Many shops empty the cart at checkout, and some forget a login when they restart."""
    if (tab := buyer.checkout()) or buyer.last.timed_out:
        return tab
    buyer.log_in()
    buyer.refill_cart()
    return buyer.checkout()


def try_again(buyer: Buyer, recorder: Recorder) -> bool:
    """Tries ever larger steps. False when they are used up, and the purchase is still unpaid."""

    def reload() -> None:
        if buyer.tab:
            buyer.finish(buyer.tab, "reloaded the page")

    def start_over() -> None:
        if tab := check_out_again(buyer):
            _pay(buyer, tab)

    def go_back_to_the_provider() -> None:
        if buyer.tab and _status(recorder, buyer.tab) is PaymentStatus.APPROVED:
            _pay(buyer, buyer.tab)

    attempts = [reload, start_over, go_back_to_the_provider]
    if buyer.last.unanswered and not buyer.last.timed_out and not buyer.has_paid_order:
        attempts.pop(0)()  # A browser that shows an error of its own is reloaded in any case.
    for attempt in attempts:
        if _is_over(buyer, recorder):
            return True
        if buyer.last.timed_out:
            return False
        attempt()
    return _is_over(buyer, recorder)


def find_way_back(buyer: Buyer, stage: Stage) -> bool:
    """Whether the shop gets the buyer to the provider again without losing the purchase."""
    tab = buyer.tab
    if buyer.invited or tab is None:
        return True
    page = buyer.last.pages[-1] if buyer.last.pages else None
    names = [name for name in (tab.payment, tab.order) if name]
    links = dict.fromkeys(map(html.unescape, _LINK.findall(page.text))) if page else {}
    about_it = [
        link
        for link in links
        if set(names) & set(re.split(r"[/?&=]", link)) and not _GIVING_UP.search(link)
    ]
    for link in about_it[:_MOST_LINKS]:
        if page and (address := stage.shop.site.own(urljoin(page.url, link))):
            buyer.follow_link(address, tab)
            if buyer.invited:
                return True
    # Checking out again counts when it resumes the very payment that asked for the buyer.
    again = buyer.checkout()
    buyer.invited = again
    return again is not None and again.payment == tab.payment


def _pay(buyer: Buyer, tab: Tab) -> None:
    buyer.tab = tab
    buyer.approve(tab)
    buyer.finish(tab)


def _is_over(buyer: Buyer, recorder: Recorder) -> bool:
    """Follows the shop's links to the provider, and then sees whether anything is left to do."""
    for _ in range(_MOST_INVITATIONS):
        if buyer.invited and not buyer.has_paid_order:
            _pay(buyer, buyer.invited)
    standings = {order.standing for order in buyer.orders}
    if standings - {Standing.UNPAID, Standing.PENDING}:
        return True
    return Standing.PENDING in standings and not _pending_says_nothing(buyer, recorder)


def _pending_says_nothing(buyer: Buyer, recorder: Recorder) -> bool:
    """Some shops call every new order pending. With no money moved, a buyer would not wait."""
    moved = (PaymentStatus.SETTLED, PaymentStatus.PENDING)
    if any(payment.status in moved for payment in recorder.latest.payments):
        return False
    from_the_start = {
        order.status
        for snapshot in recorder.history().all(Snapshot)
        if all(payment.status is PaymentStatus.CREATED for payment in snapshot.payments)
        for order in snapshot.orders
    }
    return all(o.status in from_the_start for o in buyer.orders if o.standing is Standing.PENDING)


def _status(recorder: Recorder, tab: Tab) -> PaymentStatus | None:
    return next((p.status for p in recorder.latest.payments if p.id == tab.payment), None)
