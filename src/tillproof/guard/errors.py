"""Why the guard says no. Each has the HTTP status that fits it.

GuardError
├── InvalidError        400  an argument is wrong
├── ForgedEventError    400  the provider did not sign this event
├── NotAllowedError     403  the role may not refund, or not that much
├── NotFoundError       404
├── StateError          409  the commitment is in no state for this
│   ├── UnresolvedError      an earlier call's outcome is not known yet
│   ├── BudgetError
│   └── SoldOutError
└── UnavailableError    503  the provider or the database does not answer
"""

from tillproof.core.errors import InputError, TillproofError
from tillproof.guard.commitment import Commitment


class GuardError(TillproofError):
    status = 500

    def __init__(self, message: str, hint: str = "", output: str = "") -> None:
        super().__init__(message, hint, output)
        self.commitment: Commitment | None = None
        """The one that stands in the way, if any."""


class InvalidError(GuardError, InputError):
    status = 400


class ForgedEventError(GuardError):
    status = 400


class NotAllowedError(GuardError):
    status = 403


class NotFoundError(GuardError):
    status = 404


class StateError(GuardError):
    status = 409

    def about(self, commitment: Commitment) -> "StateError":
        self.commitment = commitment
        return self


class UnresolvedError(StateError):
    pass


class BudgetError(StateError):
    pass


class SoldOutError(StateError):
    pass


class UnavailableError(GuardError):
    status = 503


def wrong_state(commitment: Commitment, wanted: str) -> StateError:
    """`wanted` completes "it cannot be ..."."""
    state = commitment.state.replace("_", " ")
    message = f"Purchase {commitment.id} is {state}, so it cannot be {wanted}."
    return StateError(message, commitment.reason).about(commitment)


def unresolved(commitment: Commitment, what: str = "payment") -> StateError:
    """The message may be shown to anybody who gives the buyer's name, so the id is in the hint."""
    message = f"It is not known yet what became of an earlier {what}. It may have gone through."
    return UnresolvedError(message, f"Reconcile purchase {commitment.id} first.").about(commitment)
