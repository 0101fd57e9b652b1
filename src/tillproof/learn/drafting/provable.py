"""Tells from its source, before anything runs, whether a shop's checkout can be proved."""

from pathlib import Path

from tillproof.core.errors import HarnessError
from tillproof.core.scanning import UNNAMED_API, ApiUse
from tillproof.engine.events import Emit, Notice
from tillproof.scan import scan_code

_TAKES_NO_PAYMENT = ("Webhooks", "Payments v2")
# A page's buttons may as well start a subscription.
_IN_THE_BROWSER = ("JS SDK v5", "JS SDK v6", "checkout.js")
_PROVABLE = "PayPal's Orders v2 and Payments v1"


def check_provable(folder: Path, emit: Emit, *, anyway: bool) -> None:
    uses = scan_code(folder, only="classic-api").apis
    beyond = [use for use in uses if not use.provable and use.api != UNNAMED_API]
    within = [use for use in uses if use.provable and use.api not in _TAKES_NO_PAYMENT]
    if any(use.provider == "PayPal" for use in beyond):
        within = [use for use in within if use.api not in _IN_THE_BROWSER]
    unnamed = any(use.api == UNNAMED_API for use in uses)
    if within:
        emit(Notice(f"It uses {_listed(within)}, which can be proved."))
    if beyond and not (within or unnamed or anyway):
        places = ", ".join(dict.fromkeys(use.files[0] for use in beyond))
        raise HarnessError(
            f"This shop takes money with {_listed(beyond)} ({places}), which cannot be proved.",
            f"tillproof proves {_PROVABLE}. If a package of the shop's uses one, pass --anyway.",
        )
    if beyond:
        emit(Notice(f"It also uses {_listed(beyond)}, which cannot be proved.", warning=True))
    elif not within:
        text = f"Its own source does not show which API it uses. Only {_PROVABLE} can be proved."
        emit(Notice(text, warning=True))


def _listed(uses: list[ApiUse]) -> str:
    return ", ".join(use.provider + ("" if use.api == "SDK" else f" {use.api}") for use in uses)
