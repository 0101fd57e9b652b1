"""What a reading, a refusal or the passing of time makes of a commitment. No I/O."""

from datetime import datetime, timedelta

from tillproof.core.gateway import KINDS, Evidence, Movement, Refusal, Remedy, Result
from tillproof.guard import policy
from tillproof.guard.commitment import CLOSED, OPEN, UNRESOLVED, Commitment, Refund, State

QUIET = timedelta(minutes=10)
"""A call that has left no trace after this long is taken never to have arrived."""
PAYMENT_LIFETIME = timedelta(hours=3)
"""How long the provider keeps a payment that nobody collects."""

_STRAY = "The earlier payment"
_REFUND_STATES = {Result.DONE: "completed", Result.FAILED: "failed"}


def after_reading(
    commitment: Commitment, payment_id: str, shown: Evidence | None, now: datetime
) -> Commitment:
    if payment_id != commitment.payment_id:
        return _after_stray(commitment, shown, now) if shown else commitment
    if shown is None:
        return _after_vanishing(commitment, now)
    known = commitment.evidence
    if known and has_charges(known) and not has_charges(shown):
        return commitment  # An answer from before the one that has been booked.
    evidence = _merged(known, shown)
    booked = commitment.but(evidence=evidence, refunds=_crossed_off(commitment, evidence))
    if not has_charges(evidence):
        return _while_uncollected(booked, evidence, now)
    if _call_shows(commitment, evidence):
        booked = booked.but(call=None)
    lasting = tuple(problem for problem in booked.problems if not policy.may_pass(problem))
    return as_the_money_stands(booked.but(approval_url=None, problems=lasting), now)


def as_the_money_stands(commitment: Commitment, now: datetime) -> Commitment:
    evidence = commitment.evidence
    assert evidence is not None
    capture, hold = commitment.capture, commitment.authorization
    if capture and commitment.refunded >= capture.money.amount and not _other_money(commitment):
        return commitment.moved(State.REFUNDED, problems=(), fulfilment_due=False)
    found = policy.money_problems(commitment, evidence)
    if commitment.paid_at and not capture:
        found.append("The capture had completed, and now shows as failed.")
    elif (capture or hold) and not commitment.paid_at:
        found += policy.differences(commitment, evidence)
        found += filter(None, [policy.objection(commitment, evidence)])
    if (capture or hold) and commitment.state in CLOSED:
        found.append(f"Money has moved for a purchase that was {commitment.state}.")
    if commitment.state is State.REFUNDED and not _other_money(commitment):
        found.append("A refund had completed, and now shows as failed.")
    commitment = with_problems(commitment, *found)
    if commitment.state in UNRESOLVED and _is_awaited(commitment, now):
        return commitment
    if commitment.problems:
        return to_review(commitment).but(call=None)
    if commitment.state in CLOSED:
        return commitment
    if standing := capture or hold:
        if standing.result is Result.PENDING:
            why = f": {standing.reason}" if standing.reason else ""
            return commitment.moved(State.PENDING, f"The money is pending{why}.")
        if capture:
            return _paid(commitment, now)
        if commitment.state is State.AUTHORIZED:
            return commitment
        failed = any(each.result is Result.FAILED for each in evidence.captures)
        return commitment.moved(State.AUTHORIZED, "The capture was declined." if failed else "")
    if any(each.result is Result.VOIDED for each in evidence.authorizations):
        return commitment.moved(State.VOIDED, "The authorization was voided, or has run out.")
    return commitment.without_payment(now).moved(State.DECLINED, "The payment was declined.")


def after_refusal(commitment: Commitment, refusal: Refusal, now: datetime) -> Commitment:
    """Only for a call of which it is known that no sending of it went through."""
    assert commitment.call is not None
    reason, verb, commitment = f"{refusal}.", commitment.call.verb, commitment.but(call=None)
    if commitment.problems:
        return to_review(commitment)
    if verb == "void":  # The authorization may still be pending.
        return commitment.but(reason=reason)
    if verb == "capture":
        return commitment.moved(State.AUTHORIZED, reason)
    if refusal.remedy is Remedy.BUYER_AGAIN:
        link = refusal.approval_url or commitment.approval_url
        return commitment.moved(State.DECLINED, reason, approval_url=link)
    # The invoice id never changes, as it lets the provider stop a second payment.
    state = State.CANCELLED if refusal.remedy is Remedy.NEW_INVOICE else State.DECLINED
    return commitment.without_payment(now).moved(state, reason)


def if_overdue(commitment: Commitment, now: datetime) -> Commitment:
    if commitment.state in OPEN and now >= commitment.expires_at:
        return commitment.without_payment(now).moved(State.EXPIRED, "The quote has run out.")
    return commitment


def if_interrupted(commitment: Commitment) -> Commitment:
    """For whoever holds the commitment's lock, which a live sender would not have let go."""
    if commitment.state is State.CAPTURING:
        return commitment.moved(State.UNKNOWN, "The process stopped during the call.")
    return commitment


def if_turned_away(commitment: Commitment, reason: str) -> Commitment:
    """Its buyer has met an error and may buy anew, so it is not collected behind their back."""
    if commitment.state is State.AWAITING_BUYER:
        return commitment.moved(State.DECLINED, reason)
    return commitment


def may_send_again(commitment: Commitment, now: datetime) -> bool:
    call, evidence = commitment.call, commitment.evidence
    if call is None or evidence is None or commitment.problems:
        return False
    if call.verb != "collect":
        return True
    unchanged = not (
        policy.differences(commitment, evidence) or policy.objection(commitment, evidence)
    )
    return unchanged and now < commitment.expires_at


def with_problems(commitment: Commitment, *found: str) -> Commitment:
    new = (problem for problem in found if problem not in commitment.accepted)
    return commitment.but(problems=tuple(dict.fromkeys((*commitment.problems, *new))))


def to_review(commitment: Commitment) -> Commitment:
    return commitment.moved(State.REVIEW, " ".join(commitment.problems), approval_url=None)


def refund_as_shown(refund: Refund, shown: Movement) -> Refund:
    state = _REFUND_STATES.get(shown.result, "pending")
    if state == "pending" and refund.provider_id and refund.state != "pending":
        return refund
    reason = "" if state == "completed" else " ".join(filter(None, (shown.status, shown.reason)))
    return refund.model_copy(update={"state": state, "provider_id": shown.id, "reason": reason})


def _is_awaited(commitment: Commitment, now: datetime) -> bool:
    call = commitment.call
    return call is not None and (may_send_again(commitment, now) or now < call.sent_at + QUIET)


def _paid(commitment: Commitment, now: datetime) -> Commitment:
    if commitment.paid_at:
        return commitment.moved(State.PAID)
    return commitment.moved(State.PAID, paid_at=now, fulfilment_due=True)


def _while_uncollected(commitment: Commitment, evidence: Evidence, now: datetime) -> Commitment:
    if commitment.call:
        if _is_awaited(commitment, now):
            return commitment
        commitment = commitment.moved(State.AWAITING_BUYER, call=None)
    if commitment.state not in OPEN:
        return commitment
    commitment = with_problems(commitment, *policy.differences(commitment, evidence))
    if commitment.problems:
        return to_review(commitment)
    if evidence.approved and (objection := policy.objection(commitment, evidence)):
        commitment = commitment.without_payment(now).moved(State.DECLINED, objection)
    return if_overdue(commitment, now)


def _after_vanishing(commitment: Commitment, now: datetime) -> Commitment:
    """The provider forgets only payments that nobody has collected."""
    if call := commitment.call:
        assert commitment.opened_at is not None
        # Any sooner, and the likelier cause is a fault, or credentials of another account.
        if now < max(commitment.opened_at + PAYMENT_LIFETIME, call.sent_at + QUIET):
            return commitment
    elif commitment.state not in OPEN:
        return commitment
    commitment = commitment.but(call=None).without_payment(now)
    if commitment.problems:
        return to_review(commitment)
    return if_overdue(commitment.moved(State.DECLINED, "The payment ran out of time."), now)


def _after_stray(commitment: Commitment, shown: Evidence, now: datetime) -> Commitment:
    """A reading of a payment that was given up. Money on it is always a person's matter."""
    alone = commitment.but(evidence=shown, refunds=())
    if not (standing := alone.capture or alone.authorization):
        return commitment
    problem = f"{_STRAY} {shown.payment_id}, which had been given up, holds {standing.money}."
    if problem in commitment.accepted:
        return commitment
    if commitment.call or commitment.capture or commitment.authorization:
        if alone.refunded >= standing.money.amount:
            return commitment
        flagged = with_problems(commitment, problem)
        return flagged if commitment.state in UNRESOLVED else to_review(flagged).but(call=None)
    # With no other money, this is the payment that a person will accept or refund.
    adopted = commitment.without_payment(now).but(payment_id=shown.payment_id, evidence=shown)
    late = f"Payment {shown.payment_id} had been given up when {standing.money} moved on it."
    return as_the_money_stands(with_problems(adopted, late), now)


def _other_money(commitment: Commitment) -> bool:
    return any(problem.startswith(_STRAY) for problem in commitment.problems)


def has_charges(evidence: Evidence) -> bool:
    return bool(evidence.captures or evidence.authorizations)


def _call_shows(before: Commitment, evidence: Evidence) -> bool:
    if before.call is None or before.call.verb == "collect":
        return True
    known = len(before.evidence.captures) if before.evidence else 0
    return len(evidence.captures) > known or before.but(evidence=evidence).authorization is None


def _merged(known: Evidence | None, shown: Evidence) -> Evidence:
    """A provider's reads can lag, so nothing that is known vanishes or turns pending again."""
    if known is None:
        return shown

    def merge(old: tuple[Movement, ...], new: tuple[Movement, ...]) -> tuple[Movement, ...]:
        kept = {each.id: each for each in old}
        for each in new:
            if each.id not in kept or _progress(each) >= _progress(kept[each.id]):
                kept[each.id] = each
        return tuple(kept.values())

    def failed(evidence: Evidence) -> set[str]:
        return {each.id for each in evidence.refunds if each.result is Result.FAILED}

    merged: dict[str, tuple[Movement, ...]]
    merged = {kind: merge(getattr(known, kind), getattr(shown, kind)) for kind in KINDS}
    # A refund that fails takes its capture back from "refunded".
    if failed(shown) - failed(known):
        merged["captures"] = tuple({c.id: c for c in (*known.captures, *shown.captures)}.values())
    elif failed(known) & ({each.id for each in shown.refunds} - failed(shown)):
        merged["captures"] = known.captures
    return shown.model_copy(update=merged)


def _progress(movement: Movement) -> int:
    early = {Result.PENDING: 0, Result.DONE: 1, Result.PARTLY_RETURNED: 1, Result.STRANGE: 1}
    return early.get(movement.result, 2)


def _crossed_off(commitment: Commitment, evidence: Evidence) -> tuple[Refund, ...]:
    by_name = {name: each for each in evidence.refunds for name in (each.id, each.invoice) if name}
    return tuple(
        refund_as_shown(refund, shown)
        if (shown := by_name.get(refund.provider_id or refund.id))
        else refund
        for refund in commitment.refunds
    )
