import subprocess

import pytest
from support import need

PACKAGES = (
    "paypal-rest-sdk@1.8.1",
    "@paypal/checkout-server-sdk@1.0.3",
    "@paypal/paypal-server-sdk@2.5.0",
)


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    need("node", "npm")
    folder = tmp_path_factory.mktemp("npm")
    quietly = ["--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts"]
    install = ["npm", "install", "--prefix", folder, "--prefer-offline", *quietly, *PACKAGES]
    subprocess.run(install, check=True, timeout=600)
    return str(folder / "node_modules")


@pytest.mark.parametrize(
    ("client", "api"),
    [
        ("rest_sdk.cjs", "Payments v1"),
        ("checkout_sdk.cjs", "Orders v2"),
        ("server_sdk.cjs", "Orders v2"),
    ],
)
def test_the_sdk_buys_and_refunds(buys_and_refunds, modules, client, api):
    buys_and_refunds("node", client, api=api, NODE_PATH=modules)


def test_without_the_shim_an_sdk_finds_no_paypal(offline, modules):
    seen = offline("node", "rest_sdk.cjs", without=["NODE_OPTIONS"], NODE_PATH=modules)
    assert (seen.code, seen.calls) == (1, [])
    assert "getaddrinfo" in seen.errors
