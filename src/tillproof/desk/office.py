"""Puts together the parts of a desk that an owner sits at."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from tillproof.core.errors import InputError
from tillproof.desk import upkeep
from tillproof.desk.asking import Asking
from tillproof.desk.backends import Account, open_account
from tillproof.desk.catalogue import Catalogue
from tillproof.desk.deciding import Deciding
from tillproof.desk.paying import Paying
from tillproof.desk.planning import Planner
from tillproof.desk.records import Backend, Limit
from tillproof.desk.service import Desk, data_folder, utc_now
from tillproof.providers.paypal.currencies import CURRENCIES, smallest_amount


@dataclass(frozen=True)
class Choices:
    home: Path
    catalogue: Catalogue
    planner: Planner
    owner: str
    attempts: int
    backend: Backend = "twin"
    limit: Limit = "as before"
    now: Callable[[], datetime] = utc_now


@dataclass(frozen=True)
class Office:
    owner: str
    desk: Desk
    account: Account
    asking: Asking
    deciding: Deciding
    paying: Paying


@contextmanager
def open_office(choices: Choices) -> Iterator[Office]:
    check_payable(choices.catalogue)
    with ExitStack() as stack:
        # A second desk would take the first one's running work for abandoned.
        stack.enter_context(_alone_in(data_folder(choices.home, choices.backend)))
        account = stack.enter_context(open_account(choices.backend, choices.now))
        desk = stack.enter_context(Desk(choices.home, choices.backend, account.paypal, choices.now))
        desk.set_up(choices.catalogue, account.paypal.merchant_id, choices.limit)
        upkeep.after_restart(desk, account)
        stack.callback(upkeep.before_stopping, desk, account)
        stack.enter_context(upkeep.sweeping(desk))
        owner = choices.owner
        asking = Asking(desk, choices.planner, choices.attempts, owner)
        yield Office(
            owner, desk, account, asking, Deciding(desk, owner), Paying(desk, account, owner)
        )


def check_payable(catalogue: Catalogue) -> None:
    currency = catalogue.currency
    if currency not in CURRENCIES:
        hint = f"It takes {', '.join(sorted(CURRENCIES))}. Prices are never converted."
        raise InputError(f"The catalogue is in {currency}, which PayPal does not take.", hint)
    for product in catalogue.products:
        if product.price % smallest_amount(currency):
            message = (
                f"{product.sku} costs {product.price}, and PayPal takes only whole {currency}."
            )
            raise InputError(message, "Round the catalogue's prices.")


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    try:
        held = FileLock(folder / "desk.lock", thread_local=False).acquire(0)
    except Timeout:
        hint = "Use the link that it printed, stop it, or set another TILLPROOF_HOME."
        raise InputError(f"A desk is already running on {folder}.", hint) from None
    except OSError as error:
        raise InputError(f"The desk cannot write in {folder}: {error.strerror}.") from None
    with held:
        yield
