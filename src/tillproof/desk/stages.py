"""How far a request has got, from what is stored. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from tillproof.desk.records import Request
from tillproof.guard import Commitment, State

UNPAID = (State.QUOTED, State.APPROVED, State.AWAITING_BUYER, State.DECLINED)
UNRESOLVED = (State.CAPTURING, State.UNKNOWN)
ENDED = (State.VOIDED, State.CANCELLED, State.EXPIRED)

# The keys of a commitment's details. They are under its fingerprint.
REVISION = "revision"
DOUBT = "doubt {}"

MEANINGS = {
    "planning": "The planner is at work.",
    "questions": "The planner has questions, so there is no quote yet.",
    "refused": "There is no plan that the server accepts, so there is no quote.",
    "planned": "It waits for the owner to have it quoted, since it takes much of the stock, or no "
    "desk has run yet. Nothing is reserved, and the prices may change.",
    State.QUOTED: "It waits for the owner's approval. Its stock is reserved.",
    State.APPROVED: "The owner has approved it, and has not gone to PayPal yet.",
    State.AWAITING_BUYER: "It waits for the owner's approval at PayPal.",
    State.CAPTURING: "The payment is being taken. Do not buy it again.",
    State.UNKNOWN: "PayPal's reply was lost. It has not failed: do not buy it again.",
    State.DECLINED: "The payment was declined. The owner can try again.",
    State.PENDING: "PayPal has not settled the money yet. Do not buy it again.",
    State.AUTHORIZED: "PayPal holds the money, and has not paid it out.",
    State.PAID: "It is paid, and PayPal shows a matching completed capture.",
    State.REVIEW: "The owner has to look into the payment. Do not buy it again.",
    State.REFUNDED: "It was paid, and all of the money has gone back.",
    State.VOIDED: "PayPal has let go of the money that it held.",
    State.CANCELLED: "It was cancelled or dismissed.",
    State.EXPIRED: "The quote ran out unpaid. The owner can have it quoted again.",
    "stranded": "It was pending at a twin that has stopped since, so it will never settle.",
}


@dataclass(frozen=True)
class Standing:
    request: Request
    quote: Commitment | None
    stage: str
    """A key of MEANINGS."""
    is_forgotten: bool
    """Its order went with an earlier twin."""

    @property
    def doubts(self) -> dict[int, str]:
        """Why the owner has to confirm a line by itself, by its place in the quote."""
        details, lines = (self.quote.details, self.quote.items) if self.quote else ({}, ())
        return {at: why for at in range(len(lines)) if (why := details.get(DOUBT.format(at)))}


def current_quote(request: Request, newest_first: Sequence[Commitment]) -> Commitment | None:
    """Money can turn up on a quote that was replaced, and that must not hide behind a newer one."""
    live = [quote for quote in newest_first if quote.state not in ENDED]
    live.sort(key=lambda quote: quote.state is not State.REVIEW)
    own = [quote for quote in newest_first if quote.details[REVISION] == str(request.revision)]
    return next(iter([*live, *own]), None)


def stage_of(request: Request, quote: Commitment | None, now: datetime, is_forgotten: bool) -> str:
    if request.is_planning:
        return "planning"
    if request.is_closed and (quote is None or quote.state in ENDED):
        return State.CANCELLED
    if quote is None:
        if request.plan is None:
            return "refused"
        return "questions" if request.plan.questions else "planned"
    if quote.state in UNPAID and now >= quote.expires_at:
        return State.EXPIRED
    return "stranded" if is_forgotten and quote.state is State.PENDING else quote.state
