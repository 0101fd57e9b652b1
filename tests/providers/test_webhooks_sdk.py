"""paypalrestsdk, unmodified, verifies the twin's events through the front."""

import json
import os
import subprocess
import sys

import pytest

from tillproof.providers.paypal.hosts import HOSTS
from tillproof.providers.paypal.provider import PayPal
from tillproof.wire.certificates import Certificates
from tillproof.wire.front import LOOPBACK, Front
from tillproof.wire.routing import Routing, install_shims
from tillproof.wire.switchboard import Hosts, Switchboard, Watch

# The SDK calls OpenSSL.crypto.verify, which pyOpenSSL 24.3 removed.
OLD_OPENSSL = ("pyOpenSSL==24.2.1", "cryptography==43.0.3")
SHOP = """
import json, sys
from paypalrestsdk import WebhookEvent
for headers, body, hook in json.load(sys.stdin):
    sent = [headers["PAYPAL-TRANSMISSION-" + name] for name in ("ID", "TIME", "SIG")]
    url, algorithm = headers["PAYPAL-CERT-URL"], headers["PAYPAL-AUTH-ALGO"]
    genuine = WebhookEvent.verify(sent[0], sent[1], hook, body, url, sent[2], algorithm)
    print(genuine, file=sys.stderr)
"""


@pytest.fixture(scope="module")
def old_openssl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("openssl")
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*install, "--target", folder, *OLD_OPENSSL], check=True)
    return folder


@pytest.mark.parametrize("with_extras", [True, False])
def test_the_sdk_trusts_the_twin_through_the_shim(paypal, old_openssl, tmp_path, with_extras):
    outbox = paypal.twin.outbox
    outbox.subscribe("http://localhost/hooks")
    about = {"resource_type": "sale", "resource_version": "1.0", "summary": "Zoë paid"}
    outbox.publish("PAYMENT.SALE.COMPLETED", {"id": "S1"}, payment=None, **about)
    (delivery,) = outbox.take()
    messages = [outbox.sign(delivery), outbox.sign(delivery, forged=True)]
    given = [[each.headers, each.body.decode(), outbox.declared_id] for each in messages]

    hosts = Hosts(HOSTS, {})
    switchboard = Switchboard(paypal.twin, hosts)
    switchboard.watch = Watch([].append, ())
    certificates = Certificates(tmp_path / "shared [1]", tmp_path / "front.pem")
    certificates.issue(hosts.answered)
    install_shims(certificates.shared, *([PayPal.shims] if with_extras else []))
    with Front(switchboard, certificates) as front:
        routing = Routing(LOOPBACK, front.listen_as_proxy(), front.listen_with_tls())
        env = routing.variables(certificates.shared, {"PYTHONPATH": str(old_openssl)})
        done = subprocess.run(
            [sys.executable, "-W", "ignore", "-c", SHOP],
            input=json.dumps(given),
            env={"PATH": os.environ["PATH"], **env},
            capture_output=True,
            text=True,
            check=False,
            timeout=120,
        )
    assert done.stderr.split() == [str(with_extras), "False"], done.stdout
