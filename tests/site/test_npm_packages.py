"""PayPal's own loader and React wrapper, unmodified, on top of the stand-ins."""

import shutil
import subprocess
from pathlib import Path

import pytest
from support import need

PACKAGES = (
    "@paypal/paypal-js@11.3.0",
    "@paypal/react-paypal-js@10.6.1",
    "esbuild@0.28.2",
    "react@19.3.1",
    "react-dom@19.3.1",
)
SHOPS = sorted((Path(__file__).parent / "shops").iterdir())

pytestmark = pytest.mark.parametrize("name", [file.stem for file in SHOPS])


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    need("npm")
    folder = tmp_path_factory.mktemp("npm")
    (folder / "package.json").write_text("{}")
    sources = [shutil.copy(file, folder) for file in SHOPS]
    install = ["npm", "install", "--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts"]
    subprocess.run([*install, *PACKAGES], cwd=folder, check=True)
    flags = ["--bundle", "--format=esm", "--jsx=automatic", "--outdir=out"]
    subprocess.run([folder / "node_modules/.bin/esbuild", *sources, *flags], cwd=folder, check=True)
    return {
        file.stem: f"(async () => {{{file.read_text('utf-8')}}})()"
        for file in (folder / "out").iterdir()
    }


def test_a_purchase(shop, wire, bundles, name):
    shop.open(bundles[name])
    shop.approve(shop.page.locator("paypal-button button") if "v6" in name else None)
    assert shop.notes() == ["COMPLETED"]
    assert wire.statuses() == ["settled"]


def test_a_card_payment(shop, wire, bundles, name):
    shop.open(bundles[name])
    shop.type_card()
    shop.page.click("#submit")
    assert shop.notes() == ["COMPLETED"]
    [payment] = wire.twin.payments()
    order = wire.api.get(f"/v2/checkout/orders/{payment.id}").json()
    assert (payment.status, order["payment_source"]["card"]["last_digits"]) == ("settled", "1881")
