import os
import ssl
from random import Random
from types import SimpleNamespace

import pytest

from tillproof.core.clock import Clock
from tillproof.core.traffic import Response
from tillproof.providers import default_provider
from tillproof.wire.certificates import Certificates
from tillproof.wire.front import LOOPBACK, Front
from tillproof.wire.routing import Routing, install_shims
from tillproof.wire.switchboard import Hosts, Switchboard, Watch


@pytest.fixture
def wire(tmp_path):
    """The twin behind a front, under a name that exists nowhere else."""
    host = "api.twin.invalid"
    twin = default_provider().twin(Clock(), Random(1))
    hosts = Hosts([host], {"stub.invalid": Response(200, {}, b"stubbed")})
    switchboard, events = Switchboard(twin, hosts), []
    certificates = Certificates(tmp_path / "with space", tmp_path / "front.pem")
    certificates.issue(hosts.answered)
    install_shims(certificates.shared)

    def arm(*faults, **more):
        switchboard.watch = Watch(events.append, faults, **more)

    arm()
    with Front(switchboard, certificates) as front:
        routing = Routing(LOOPBACK, front.listen_as_proxy(), front.listen_with_tls())
        base = {"PATH": os.environ["PATH"], "HOME": os.environ.get("HOME", "")}
        yield SimpleNamespace(
            host=host,
            twin=twin,
            switchboard=switchboard,
            events=events,
            arm=arm,
            routing=routing,
            trust=ssl.create_default_context(cafile=certificates.authority),
            env=lambda **own: base | own | routing.variables(certificates.shared, own),
        )
        assert front.errors == []
