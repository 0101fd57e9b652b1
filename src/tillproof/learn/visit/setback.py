"""Why a walk through a shop could not go on."""

from tillproof.core.checking import Cause


class Setback(Exception):
    def __init__(
        self, cause: Cause, message: str, hint: str = "", *, healable: bool = False
    ) -> None:
        super().__init__(message)
        self.cause: Cause = cause
        self.message = message
        self.hint = hint
        self.healable = healable
        """Whether a harmless change to the shop could look like this."""

    @property
    def is_final(self) -> bool:
        """No other way may be tried."""
        return self.cause in ("bot-wall", "order-placed")


class OrderPlaced(Setback):
    def __init__(self) -> None:
        super().__init__(
            "order-placed",
            "The shop says that an order has been placed, by a step that showed no sign of that.",
            "Cancel that order. Do not check this shop until its order button says what it does.",
        )


def stuck(message: str, hint: str = "") -> Setback:
    return Setback("missing-control", message, hint, healable=True)
