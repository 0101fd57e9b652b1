"""A twin that listens, for as long as its `with` block lasts."""

import contextlib
import os
from collections.abc import Mapping
from ipaddress import IPv4Address
from pathlib import Path
from typing import Self

from tillproof.core.errors import HarnessError, InputError
from tillproof.providers.paypal.hosts import HOSTS
from tillproof.providers.paypal.provider import PayPal
from tillproof.server.controls import Controls
from tillproof.server.door import PlainDoor
from tillproof.server.posting import NotPosted, check_listener
from tillproof.server.world import World
from tillproof.system.scratch import scratch_folder
from tillproof.wire.certificates import Certificates
from tillproof.wire.front import LOOPBACK, Front
from tillproof.wire.routing import Routing, install_shims
from tillproof.wire.switchboard import Hosts


class Twin(Controls):
    """A local PayPal. The arguments are the options of `tillproof twin`; port 0 is any free one."""

    def __init__(
        self,
        *,
        port: int = 0,
        tls_port: int = 0,
        listen: str = LOOPBACK,
        client_id: str | None = None,
        secret: str | None = None,
        certificates: str | os.PathLike[str] | None = None,
        webhook: str | None = None,
        allow_remote_webhooks: bool = False,
    ) -> None:
        self._address = _address(listen)
        self._ports = (_port(port, "--port"), _port(tls_port, "--tls-port"))
        self._kept_folder = Path(certificates).absolute() if certificates else None
        self._hosts = Hosts(HOSTS, relays_locally=self._address.is_loopback)
        self._stack = contextlib.ExitStack()
        self._routing: Routing | None = None
        self._used = False
        self.errors: list[BaseException] = []
        """Faults in tillproof itself. Any that are left are raised at the end."""
        if webhook is not None:
            try:
                check_listener(webhook, allow_remote=allow_remote_webhooks)
            except NotPosted as error:
                raise InputError(f"--webhook: {error}") from None
        world = World(_credentials(client_id, secret), webhook)
        super().__init__(world, self._hosts, allow_remote_webhooks=allow_remote_webhooks)

    def __enter__(self) -> Self:
        if self._used:
            raise InputError("This twin has been started before.", "Make a new one.")
        self._used = True
        with contextlib.ExitStack() as stack:
            folder = self._kept_folder or stack.enter_context(scratch_folder())
            self._certificates = Certificates(folder / "shared", folder / "front.pem")
            front = stack.enter_context(self._make_front(folder))
            self.errors = front.errors
            self._routing = self._listen(front)
            stack.enter_context(self.webhooks.delivering(self.errors.append))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, kind: object, *_exception: object) -> None:
        self._stack.close()
        self._routing = None
        if self.errors and kind is None:
            raise HarnessError(f"The twin broke: {self.errors[0]!r}") from self.errors[0]

    @property
    def url(self) -> str:
        """The base address of the API, the pages and the controls. It is a proxy too."""
        host = str(self._address) if self._address.is_loopback else LOOPBACK
        return f"http://{host}:{self._running.proxy_port}"

    @property
    def tls_port(self) -> int:
        return self._running.tls_port

    @property
    def authority(self) -> Path:
        """The certificate that a client must trust to reach the twin under PayPal's names."""
        _ = self._running
        return self._certificates.authority

    @property
    def client_id(self) -> str:
        return self._world.paypal.settings["paypal.client_id"]

    @property
    def secret(self) -> str:
        return self._world.paypal.settings["paypal.secret"]

    @property
    def webhook_id(self) -> str:
        return self._world.paypal.settings["paypal.webhook_id"]

    @property
    def merchant_id(self) -> str:
        return self._world.paypal.settings["paypal.merchant_id"]

    def environment(self, base: Mapping[str, str] | None = None) -> dict[str, str]:
        """`base`, by default this process's environment, with a child's PayPal calls sent here."""
        base = os.environ if base is None else base
        return {
            **base,
            **self._running.variables(self._certificates.shared, base),
            "PAYPAL_CLIENT_ID": self.client_id,
            **dict.fromkeys(("PAYPAL_SECRET", "PAYPAL_CLIENT_SECRET"), self.secret),
            "PAYPAL_WEBHOOK_ID": self.webhook_id,
            "PAYPAL_MERCHANT_ID": self.merchant_id,
        }

    @property
    def _running(self) -> Routing:
        if self._routing is None:
            raise InputError("The twin is not running.", "Use it inside `with Twin() as twin:`.")
        return self._routing

    def _make_front(self, folder: Path) -> Front:
        certificates = self._certificates
        try:
            if not certificates.cover(self._hosts.answered):
                certificates.issue(self._hosts.answered)
            if os.access(certificates.shared, os.W_OK):  # A sidecar may have it read-only.
                install_shims(certificates.shared, PayPal.shims)
            return Front(self._switchboard, certificates)
        except OSError as error:
            message = f"The certificates cannot be kept in {folder}: {error.strerror}."
            raise InputError(message, "Give --certificates a folder that you can write.") from None

    def _listen(self, front: Front) -> Routing:
        address, door = self._address, PlainDoor(self, self._switchboard)
        port = front.listen_plainly(door, str(address), self._ports[0])
        if not (address.is_loopback or address.is_unspecified):
            front.listen_plainly(door, LOOPBACK, port)
        tls_port = front.listen_with_tls(str(address), self._ports[1])
        return Routing(LOOPBACK if address.is_unspecified else str(address), port, tls_port)


def _address(listen: str) -> IPv4Address:
    try:
        return IPv4Address(listen)
    except ValueError:
        hint = "Give an IPv4 address of this machine, or 0.0.0.0 for all."
        raise InputError(f"--listen cannot be {listen}.", hint) from None


def _port(port: int, flag: str) -> int:
    if not 0 <= port <= 65535:
        raise InputError(f"{flag} cannot be {port}.", "Give 1 to 65535, or 0 for any free port.")
    return port


def _credentials(client_id: str | None, secret: str | None) -> tuple[str, str] | None:
    if client_id is None and secret is None:
        return None
    if not client_id or not secret:
        raise InputError("--client-id and --secret go together.", "Give both, or neither.")
    if ":" in client_id:
        raise InputError("--client-id cannot hold a colon.", "HTTP's Basic scheme ends it there.")
    return client_id, secret
