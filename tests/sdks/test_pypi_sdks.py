import subprocess
import sys

import pytest

PACKAGES = ("paypalrestsdk==1.13.3", "paypal-checkout-serversdk==1.0.3", "paypal-server-sdk==2.4.0")


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """In a folder of their own, since paypal-server-sdk brings a top-level `tests` package."""
    folder = tmp_path_factory.mktemp("pypi")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--no-compile", "--target", folder, *PACKAGES], check=True, timeout=600)
    return str(folder)


@pytest.mark.parametrize(
    ("client", "api"),
    [
        ("rest_sdk.py", "Payments v1"),
        ("checkout_sdk.py", "Orders v2"),
        ("server_sdk.py", "Orders v2"),
    ],
)
def test_the_sdk_buys_and_refunds(buys_and_refunds, packages, client, api):
    buys_and_refunds(sys.executable, client, api=api, PYTHONPATH=packages)
