"""The log's words for a change."""

from tillproof.guard.commitment import Commitment, State


def of_change(before: Commitment | None, after: Commitment, note: str) -> list[str]:
    """Empty for a change in the bookkeeping alone."""
    lines = []
    if note or before is None or (before.state, before.reason) != (after.state, after.reason):
        lines.append(note or after.reason or _arrival(after))
    earlier = {refund.id: refund.state for refund in before.refunds} if before else {}
    for refund in after.refunds:
        if earlier.get(refund.id, refund.state) != refund.state:
            why = f": {refund.reason}" if refund.reason else ""
            lines.append(f"Refund {refund.id} is {refund.state}{why}.")
    own = {refund.provider_id for refund in after.refunds}
    known = before.evidence.refunds if before and before.evidence else ()
    results = {each.id: each.result for each in known}
    for each in after.evidence.refunds if after.evidence else ():
        if each.id not in own and results.get(each.id) is not each.result:
            lines.append(f"{each.money} goes back at the provider, as {each.id}: {each.status}.")
    return lines


def _arrival(commitment: Commitment) -> str:
    if commitment.state is State.REFUNDED:
        return "All of it has gone back."
    if movement := commitment.capture or commitment.authorization:
        kind = "Capture" if commitment.capture else "Authorization"
        return f"{kind} {movement.id} of {movement.money} is {movement.status}."
    return ""
