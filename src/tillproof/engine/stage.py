"""Everything that scenarios play on: the twin, the front, the shop and its reader."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, cast

from tillproof.core.clock import Clock
from tillproof.core.errors import HarnessError, ProcessError
from tillproof.core.history import Call, OtherHost, Payment
from tillproof.core.ids import Ids
from tillproof.core.redaction import Redactor
from tillproof.engine.attaching import attach
from tillproof.engine.browser_mark import marking_browser
from tillproof.engine.events import Emit, Working
from tillproof.engine.job import Job
from tillproof.engine.network import Network, open_inside
from tillproof.engine.routing_check import check_routing
from tillproof.providers.base import LocalTwin, Provider, Sandbox, Twin
from tillproof.scenarios.picks import Picks
from tillproof.shop.file import reach
from tillproof.shop.merchant import Merchant
from tillproof.shop.ports import free_port
from tillproof.shop.readers import OrderReader
from tillproof.shop.readers.stock import StockReader
from tillproof.shop.running import RunningShop, Surroundings
from tillproof.shop.templates import fill_url
from tillproof.wire.certificates import Certificates
from tillproof.wire.front import LOOPBACK, Front
from tillproof.wire.routing import Routing, install_shims
from tillproof.wire.switchboard import Switchboard, Watch

if TYPE_CHECKING:
    from tillproof.browser.chromium import Chromium
    from tillproof.wire.mail import MailSink


@dataclass
class Habits:
    """What the first purchase showed about the shop."""

    sample: Payment
    patience_s: float
    """How long after the buyer's return the shop may still be at work on the order."""
    waits_for_events: bool = False
    """The shop marks an order paid only when its webhook says so."""
    refuses_events: bool = False
    pays_in_a_popup: bool = False
    authorizes_first: bool = False
    merchant_captures: bool = False
    hears_events: bool = False
    asks_to_verify: bool = False
    events_s: float = 0
    """How long its webhook took over the events of one purchase."""
    event_lag_s: float | None = 0
    """How long after accepting an event it may still act on it. None while that is learnt."""
    mail: dict[str, int] = field(default_factory=dict)


@dataclass
class Stage:
    provider: Provider
    twin: Twin
    switchboard: Switchboard
    front: Front
    shop: RunningShop
    merchant: Merchant
    reader: OrderReader
    picks: Picks
    ids: Ids
    clock: Clock
    chromium: "Chromium | None"
    scratch: Path
    habits: Habits | None = None
    sandbox: Sandbox | None = None
    """The same object as `twin`, in a run against the provider's sandbox."""
    stock: StockReader | None = None
    mail: "MailSink | None" = None
    sets_itself_up: bool = False
    """As it starts, the shop calls the provider about something other than payments."""
    payments: set[str] = field(default_factory=set)
    """The ids of all that were made before the present scenario."""
    counted: set[str] = field(default_factory=set)
    """The products whose stock has been seen to fall."""
    disguise: bool = False

    @property
    def local_twin(self) -> LocalTwin:
        assert self.sandbox is None, "needs are checked before a scenario is played"
        return cast(LocalTwin, self.twin)


@contextlib.contextmanager
def open_stage(
    job: Job, provider: Provider, network: Network, emit: Emit, sandbox: Sandbox | None = None
) -> Iterator[Stage]:
    file = job.file
    # Not the seed: a shop's database may outlive a run, and must never meet an id twice.
    random, clock = Random(), Clock()
    twin = sandbox or provider.twin(clock, random, earlier_tokens=file.attached)
    switchboard = Switchboard(twin, network.hosts, remote=sandbox is not None)
    at_start: list[Call | OtherHost] = []
    switchboard.watch = Watch(at_start.append)
    attachment = None
    if file.attached:
        attachment = attach(job.attach_folder, job.options.listen, network.hosts)
        certificates = attachment.certificates
    else:
        certificates = Certificates(job.scratch / "wire", job.scratch / "front.pem")
        certificates.issue(network.hosts.answered, system_roots=_meets_others(job, network))
    install_shims(certificates.shared, provider.shims)

    with contextlib.ExitStack() as stack:
        front = stack.enter_context(Front(switchboard, certificates, network.dial))
        if attachment:
            routing = attachment.routing
            front.listen_as_proxy(routing.host, routing.proxy_port)
            front.listen_with_tls(routing.host, routing.tls_port)
            emit(attachment.instructions)
        else:
            ports = front.listen_as_proxy(), front.listen_with_tls()
            routing = Routing(LOOPBACK, *ports, network.hosts.allowed)
        if network.isolated:
            open_inside(front, job, network)
            if job.options.confinement:
                _open_low_ports()
        mail = None
        if file.has_mail_sink:
            from tillproof.wire.mail import MailSink

            mail = stack.enter_context(MailSink(free_port(reach.local_ports(file))))

        surroundings = Surroundings(
            owner=job.run_id,
            cache=job.cache,
            data=job.scratch / "data",
            settings={**twin.settings, **({"mail.port": str(mail.port)} if mail else {})},
            routing=lambda env: routing.variables(certificates.shared, env),
            redact=Redactor(twin.secrets),
            confinement=job.options.confinement,
            readable=(certificates.shared,),
        )
        shop = RunningShop(file, surroundings)
        stack.callback(_save_logs, shop, job.run_folder)
        stack.enter_context(shop)
        merchant = Merchant(shop)
        reader = stack.enter_context(contextlib.closing(OrderReader(shop, merchant)))
        stock = None
        if file.spec.stock:
            stock = stack.enter_context(contextlib.closing(StockReader(shop, merchant)))
        if attachment and attachment.is_new and shop.is_listening():
            hint = "Start it again with the variables above, and repeat this command."
            raise HarnessError("The running shop cannot have these variables yet.", hint)
        if (webhook := file.spec.shop.webhook) is not None:
            twin.outbox.subscribe(_own_address(shop, webhook))
        try:
            shop.bring_up(lambda text: emit(Working(text)))
        except ProcessError as error:
            raise _with_likely_cause(error, at_start, network) from None
        if not network.isolated:
            check_routing(shop, routing, emit, job.options.backend)
        chromium = None
        if file.spec.actions.use_a_browser:
            from tillproof.browser.chromium import launch

            emit(Working("Starting Chromium"))
            with marking_browser(job):
                chromium = stack.enter_context(launch(routing.proxy, certificates.key_digest))
        if sandbox:
            with marking_browser(job):
                sandbox.open_browser(chromium)
        yield Stage(
            provider=provider,
            twin=twin,
            switchboard=switchboard,
            front=front,
            shop=shop,
            merchant=merchant,
            reader=reader,
            picks=Picks(file.pricing, job.options.seed, file.long_named),
            ids=Ids(random),
            clock=clock,
            chromium=chromium,
            scratch=job.scratch,
            sandbox=sandbox,
            stock=stock,
            mail=mail,
            disguise=job.options.disguise,
            sets_itself_up=any(isinstance(c, Call) and c.operation is None for c in at_start),
        )


def _meets_others(job: Job, network: Network) -> bool:
    """If not, the shop is spared the system's roots: some clients read them for every call."""
    spec = job.file.spec
    others = network.hosts.allowed or job.bridged_ports or spec.services
    return not network.isolated or bool(others) or spec.shop.url.startswith("https")


def _open_low_ports() -> None:
    """In this process's private network only. Confined, even root could not listen on port 80."""
    with contextlib.suppress(OSError):
        Path("/proc/sys/net/ipv4/ip_unprivileged_port_start").write_text("0", encoding="ascii")


def _own_address(shop: RunningShop, webhook: str) -> str:
    address = fill_url(webhook, shop.values)
    return shop.site.resolve(address) or shop.site.rehome(address)


def _with_likely_cause(
    error: ProcessError, seen: list[Call | OtherHost], network: Network
) -> ProcessError:
    notes = [error.hint]
    for event in seen:
        if isinstance(event, Call) and event.missing_api:
            notes.append(f"The shop called {event.missing_api}, which the twin lacks.")
        elif isinstance(event, OtherHost) and event.treatment == "refused":
            notes.append(f"The shop was refused {event.host}; [hosts] can allow or stub it.")
    unreachable = ("refused", "unreachable", "name resolution", "enotfound", "eai_again")
    if network.isolated and any(word in error.output.lower() for word in unreachable):
        notes.append(
            "It ran in isolation: downloads belong in [setup], and a server on this machine "
            "in shop.local_ports."
        )
    return ProcessError(error.message, " ".join(dict.fromkeys(notes)), error.output)


def _save_logs(shop: RunningShop, folder: Path) -> None:
    for name, log in shop.commands.logs.items():
        with contextlib.suppress(OSError):  # A full disk must not cost the verdicts.
            (folder / f"{name}.log").write_text(shop.commands.redact(log.text), encoding="utf-8")
