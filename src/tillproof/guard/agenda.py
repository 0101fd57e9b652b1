"""When the sweeper has to look at a commitment. No I/O."""

from datetime import datetime, timedelta

from tillproof.core.gateway import Result
from tillproof.guard.booking import PAYMENT_LIFETIME, QUIET
from tillproof.guard.commitment import OPEN, UNRESOLVED, Commitment, State

_SHORTEST_PAUSE = timedelta(seconds=30)
_LONGEST_PAUSE = timedelta(hours=1)
_UNDER_WAY = (*UNRESOLVED, State.AWAITING_BUYER, State.PENDING, State.AUTHORIZED)


def is_under_way(commitment: Commitment) -> bool:
    capture = commitment.capture
    return bool(
        commitment.state in _UNDER_WAY
        or (capture and capture.result is Result.PENDING)
        or commitment.unknown_refund
        or commitment.refunding
        or (commitment.fulfilment_due and commitment.state is State.PAID)
    )


def next_look(commitment: Commitment, now: datetime, *, again: bool = False) -> datetime | None:
    """The longer nothing has changed, the longer the pause."""
    times = [
        at + (QUIET if now < at + QUIET else PAYMENT_LIFETIME)
        for at in commitment.given_up.values()
    ]
    if commitment.state in OPEN:
        times.append(commitment.expires_at)
    pause = min(max((now - commitment.changed_at) / 2, _SHORTEST_PAUSE), _LONGEST_PAUSE)
    if again:  # What is overdue and has just failed must not crowd out the rest.
        return now + pause
    return min([*times, now + pause] if is_under_way(commitment) else times, default=None)
