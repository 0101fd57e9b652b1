"""Runs one client beside the twin, in a network that has only loopback and no name for PayPal.

The clients have PayPal's real host names built in. Here one that the variables fail to route
finds nothing at all. A client prints `approve ID`, and reads the payer's id in return.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random

from tillproof.core.clock import Clock
from tillproof.core.history import Call
from tillproof.providers import default_provider
from tillproof.wire.certificates import Certificates
from tillproof.wire.front import LOOPBACK, Front
from tillproof.wire.isolation import why_not_isolated, write_hosts_file
from tillproof.wire.routing import Routing, install_shims
from tillproof.wire.switchboard import Hosts, Switchboard, Watch


def converse(command, env, twin, errors):
    lines, pipe = [], subprocess.PIPE
    with subprocess.Popen(
        command, env=env, stdin=pipe, stdout=pipe, stderr=errors, text=True
    ) as client:
        for line in client.stdout:
            if line.startswith("approve "):
                payment = line.split()[1]
                assert twin.approve(payment, "buyer@example.com")
                print(twin.way_back(payment).values["payer_id"], file=client.stdin, flush=True)
            else:
                lines.append(line.strip())
    return client.returncode, lines


def main(folder, command, own, without):
    write_hosts_file(folder / "hosts", [])
    if reason := why_not_isolated(folder / "hosts"):
        sys.exit(f"The client was not started, because {reason}.")
    provider = default_provider()
    twin, hosts, events = provider.twin(Clock(), Random(1)), Hosts(provider.hosts), []
    switchboard = Switchboard(twin, hosts)
    switchboard.watch = Watch(events.append)
    certificates = Certificates(folder / "issued", folder / "front.pem")
    certificates.issue(hosts.answered)
    install_shims(certificates.shared)
    # As a container does, the client sees the files at another path.
    mounted = certificates.shared.rename(folder / "mounted elsewhere")

    with Front(switchboard, certificates) as front, (folder / "errors").open("w") as errors:
        routing = Routing(LOOPBACK, front.listen_as_proxy(), front.listen_with_tls())
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), **own}
        env |= {k: v for k, v in routing.variables(mounted, own).items() if k not in without}
        code, lines = converse(command, env, twin, errors)
    assert front.errors == []
    ledger = [
        [payment.api, payment.status, str(payment.amount.amount), str(payment.refunded)]
        for payment in twin.payments()
    ]
    calls = [event.operation for event in events if isinstance(event, Call)]
    errors = (folder / "errors").read_text()
    seen = {"code": code, "lines": lines, "errors": errors, "ledger": ledger, "calls": calls}
    json.dump(seen, sys.stdout)


if __name__ == "__main__":
    main(Path.cwd(), **json.loads(sys.argv[1]))
