"""What a tester can do at PayPal's end: approve, break calls, move time, and settle disputes."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import StrictBool, TypeAdapter

from tillproof.core.faults import Fault
from tillproof.core.history import Call, OtherHost, Payment
from tillproof.server.arguments import YEAR_S, Amount, Armed, Email, Seconds, checked
from tillproof.server.webhooks import Webhooks
from tillproof.server.world import World
from tillproof.wire.switchboard import Hosts, Switchboard, Watch

_KEPT_CALLS = 200
_FURTHEST_YEARS = 100


@dataclass(frozen=True)
class Approval:
    id: str
    token: str
    payer_id: str
    return_url: str | None
    """Where the buyer's browser would go next."""


class Controls:
    """An unknown id raises LookupError; a bad argument or a wrong state raises ValueError."""

    def __init__(self, world: World, hosts: Hosts, *, allow_remote_webhooks: bool) -> None:
        self._world = world
        self._calls: deque[Call | OtherHost] = deque(maxlen=_KEPT_CALLS)
        self._switchboard = Switchboard(world, hosts)
        self.webhooks = Webhooks(world, allow_remote=allow_remote_webhooks)
        self._switchboard.watch = Watch(self._record)

    @property
    def ledger(self) -> list[Payment]:
        return self._world.paypal.payments()

    @property
    def calls(self) -> list[Call | OtherHost]:
        """The latest calls and refused hosts, oldest first."""
        return list(self._calls.copy())

    @property
    def faults(self) -> list[Fault]:
        """The faults that can still strike."""
        return self._switchboard.watch.pending

    @property
    def now(self) -> datetime:
        return self._world.clock.now()

    def set_faults(self, *faults: Fault | Mapping[str, object]) -> None:
        """Replaces the faults. Occurrences count from now."""
        armed = TypeAdapter(list[Armed]).validate_python(faults)
        self._switchboard.watch = Watch(
            self._record, armed, deliver=self.webhooks.release_meanwhile
        )

    @checked
    def advance(self, advance_s: Seconds) -> datetime:
        ahead = self.now + timedelta(seconds=advance_s) - datetime.now(UTC)
        if ahead.total_seconds() > _FURTHEST_YEARS * YEAR_S:
            raise ValueError(f"The clock cannot be more than {_FURTHEST_YEARS} years ahead.")
        self._world.clock.advance(advance_s)
        self._world.paypal.expire()
        self.webhooks.wake()
        return self.now

    @checked
    def approve(self, payment: str, /, email: Email = "buyer@example.com") -> Approval:
        paypal = self._world.paypal
        if not paypal.approve(payment, email):
            raise ValueError(f"{payment} cannot be approved: it is finished or has expired.")
        self.webhooks.wake()
        way_back = paypal.way_back(payment)
        ids = way_back.values
        return Approval(ids["id"], ids["token"], ids["payer_id"], way_back.return_url)

    @checked
    def resolve(self, payment: str, /, *, succeeds: StrictBool = True) -> None:
        """Ends a pending capture, refund or authorization."""
        self._world.paypal.resolve(payment, succeeds=succeeds)
        self.webhooks.wake()

    @checked
    def refund(self, payment: str, /, amount: Amount | None = None) -> None:
        """As the merchant does on PayPal's site, without the shop's knowledge."""
        self._world.paypal.refund_at_provider(payment, amount)
        self.webhooks.wake()

    @checked
    def dispute(self, payment: str, /) -> str:
        """Opens a dispute, and returns its id."""
        dispute = self._world.paypal.open_dispute(payment)
        self.webhooks.wake()
        return dispute

    @checked
    def resolve_dispute(self, payment: str, /, *, buyer_wins: StrictBool) -> None:
        self._world.paypal.resolve_dispute(payment, buyer_wins=buyer_wins)
        self.webhooks.wake()

    @checked
    def reverse(self, payment: str, /, amount: Amount | None = None) -> None:
        self._world.paypal.reverse(payment, amount)
        self.webhooks.wake()

    def reset(self) -> None:
        """Starts afresh. The credentials, access tokens and declared listener stay good."""
        with self.webhooks.starting_over():
            self._world.renew(earlier_tokens=True)
        self.set_faults()
        self._calls.clear()

    def _record(self, call: Call | OtherHost) -> None:
        self._calls.append(call)
        self.webhooks.wake()


def latest_payments(controls: Controls, most: int) -> list[Payment]:
    """The end of the ledger, at the same cost however long that is."""
    return controls._world.paypal.payments(-most)
