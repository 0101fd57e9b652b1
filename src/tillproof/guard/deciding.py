"""What people do to a commitment: propose, approve, cancel and review. No call goes out."""

from tillproof.guard import booking, budgets
from tillproof.guard.books import GUARD, Page
from tillproof.guard.commitment import CLOSED, OPEN, Approval, Commitment, State
from tillproof.guard.errors import StateError, unresolved, wrong_state
from tillproof.guard.schema import commitments


def propose(page: Page, new: Commitment) -> Commitment:
    page.check_buyer_is_clear(new.buyer)
    if new.reference is not None:
        live = (commitments.c.reference == new.reference) & commitments.c.state.not_in(CLOSED)
        for old in page.where(live):
            if (expired := booking.if_overdue(old, page.now)) != old:
                page.save(old, expired, GUARD)
            elif old.substance == new.substance:
                return old
            elif old.state not in OPEN:
                raise wrong_state(old, "replaced by another quote")
            else:
                _close(page, old, new.proposed_by, f"Replaced by {new.id}.")
    budgets.check_room(page, new)
    return page.save(None, new, new.proposed_by, f"Quoted {new.total}, as {new.fingerprint}.")


def approve(page: Page, commitment: Commitment, fingerprint: str, by: str) -> Commitment:
    if fingerprint != commitment.fingerprint:
        message = "The fingerprint is not this quote's, so it is not what the approver saw."
        raise StateError(message, "Show the quote again.").about(commitment)
    if commitment.state in CLOSED or (commitment.state in OPEN and _ran_out(page, commitment)):
        raise wrong_state(booking.if_overdue(commitment, page.now), "approved")
    if commitment.approval:
        if commitment.approval.by == by:
            return commitment  # A second click.
        message = f"Purchase {commitment.id} has been approved by {commitment.approval.by}."
        raise StateError(message).about(commitment)
    page.check_buyer_is_clear(commitment.buyer)
    budgets.check_room(page, commitment)
    approval = Approval(by=by, at=page.now, fingerprint=fingerprint)
    approved = commitment.moved(State.APPROVED, approval=approval)
    return page.save(commitment, approved, by, f"Approved {commitment.total}, as {fingerprint}.")


def cancel(page: Page, commitment: Commitment, by: str, note: str) -> Commitment:
    if commitment.state in CLOSED:
        return commitment
    if commitment.call:
        raise unresolved(commitment)
    if commitment.capture or commitment.authorization:
        way = "Refund" if commitment.capture else "Void"
        message = f"Purchase {commitment.id} holds money, so it cannot be cancelled."
        raise StateError(message, f"{way} it instead.").about(commitment)
    return _close(page, commitment, by, note or "Cancelled.")


def accept(page: Page, commitment: Commitment, by: str, note: str) -> Commitment:
    if commitment.state is not State.REVIEW:
        raise wrong_state(commitment, "accepted")
    if not (commitment.capture or commitment.authorization):
        message = f"No money stands behind purchase {commitment.id}."
        raise StateError(message, "Cancel it, and quote again.").about(commitment)
    waived = commitment.but(accepted=(*commitment.accepted, *commitment.problems), problems=())
    said = " ".join(("Accepted:", *commitment.problems, note)).strip()
    return page.save(commitment, booking.as_the_money_stands(waived, page.now), by, said)


def set_aside(page: Page, commitment: Commitment, by: str, note: str) -> Commitment:
    commitment_now = booking.if_interrupted(commitment)
    if commitment_now.state is not State.UNKNOWN:
        raise wrong_state(commitment, "set aside")
    problem = f"It was set aside by {by} while its outcome was unknown."
    flagged = booking.with_problems(commitment_now.but(call=None), problem)
    return page.save(commitment, booking.to_review(flagged), by, f"{problem} {note}".strip())


def _ran_out(page: Page, commitment: Commitment) -> bool:
    return page.now >= commitment.expires_at


def _close(page: Page, commitment: Commitment, by: str, reason: str) -> Commitment:
    closed = commitment.without_payment(page.now).moved(State.CANCELLED, reason, problems=())
    return page.save(commitment, closed, by)
