"""The HTTP status of each error."""

from tillproof.core.errors import InputError, TillproofError, UnknownError
from tillproof.store.uses import CapReached


class Refused(InputError):
    def __init__(self, status: int, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.status = status


def status_of(error: TillproofError) -> int:
    if isinstance(error, Refused):
        return error.status
    statuses = ((UnknownError, 404), (CapReached, 429), (InputError, 400))
    return next((status for kind, status in statuses if isinstance(error, kind)), 503)
