"""Proposals from assistants. They are checked and priced like a planner's, and bounded."""

import secrets
from contextlib import suppress

from tillproof.desk import store
from tillproof.desk.entering import LONGEST_REQUEST, money_of, text_of
from tillproof.desk.planning import Plan, PlanRefused
from tillproof.desk.records import Request
from tillproof.desk.service import Desk
from tillproof.desk.shelves import ASSISTANT
from tillproof.desk.stages import ENDED, Standing
from tillproof.guard import NotFoundError, State, StateError

MOST_UNDECIDED = 5
_LONGEST_NAME = 60
_REMEMBERED = 50
_OVER = (*ENDED, State.PAID, State.REFUNDED, "stranded")


def propose(desk: Desk, assistant: str, need: str, budget: str, plan: Plan) -> Standing:
    """A repeat of a proposal that waits, or whose payment has not ended, returns that one."""
    name = " ".join("".join(filter(str.isprintable, assistant)).split())[:_LONGEST_NAME]
    request = Request(
        id=secrets.token_hex(8),
        created_at=desk.now(),
        text=text_of(need, "The need", LONGEST_REQUEST),
        budget=money_of(budget, "The budget", desk.catalogue().currency),
        proposer=f"{ASSISTANT} “{name or 'unnamed'}”",
        plan=plan,
    )
    desk.check_is_clear()
    with desk.guard.transaction() as connection:
        earlier = _same_as(request, store.undecided(connection))
    latest = desk.standings(lambda connection: store.proposals(connection, _REMEMBERED))
    earlier = earlier or _same_as(request, [e.request for e in latest if e.stage not in _OVER])
    if earlier:  # Its own reservation would count against it.
        return desk.standing(earlier.id)
    total, left = desk.price(request, plan).total, desk.left_of_limit()
    if left is not None and total > left.amount:
        cost = left.with_amount(total)
        raise PlanRefused([f"{cost} is more than the {left} left of the desk's limit."])
    if (stored := _add(desk, request)) is request and desk.merchant():
        # Too large a share of the stock, or a race for it: the owner can still have it quoted.
        with suppress(StateError, PlanRefused):
            desk.quote(request, plan, by=str(request.proposer))
    return desk.standing(stored.id)


def proposal(desk: Desk, proposal_id: str) -> Standing:
    """The owner's own requests are none of an assistant's business."""
    with suppress(NotFoundError):
        if (standing := desk.standing(proposal_id.strip().lower())).request.proposer:
            return standing
    raise NotFoundError(
        f"There is no proposal {proposal_id!r:.40}.", "Leave out the id for a list."
    )


def _add(desk: Desk, request: Request) -> Request:
    with desk.guard.transaction() as connection:
        waiting = store.undecided(connection)
        if earlier := _same_as(request, waiting):
            return earlier
        # One that has run out still counts, or its stock could be taken anew for ever.
        if len(waiting) >= MOST_UNDECIDED:
            message = f"{len(waiting)} proposals are waiting for the owner, which is the most."
            raise StateError(message, "Ask the owner to approve or dismiss one at the desk.")
        store.add(connection, request)
    return request


def _same_as(request: Request, others: list[Request]) -> Request | None:
    def substance(each: Request) -> object:
        lines = each.plan.lines if each.plan else ()
        goods = sorted((line.sku.casefold(), line.quantity) for line in lines)
        return each.proposer, each.text, each.budget, goods

    return next((other for other in others if substance(other) == substance(request)), None)
