"""The PHP stores in stores/, on which paths are learned and checked.

A store answers at 127.0.0.1. Under the name localhost, the same server plays its third parties.
To run one by hand: python tests/storefronts.py NAME PORT [CHANGE...]
"""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "stores"
MAIN = "outfitter"
SHAPES = ["accordion", "members", "laden", "boutique_fr", "tienda", "sklep"]
ACCOUNT = ("member@example.com", "correct-horse")
SECRET_HEADER = ("X-Monitor-Key", "open-sesame")
# Ends the server's own process group when its input closes, so a killed test leaves no server.
TIED_TO_PARENT = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@"'

# Only the main store has changes. These are harmless and should need no heal.
VARIATIONS = [
    "popup-becomes-redirect",
    "newsletter-modal",
    "covering-consent",
    "banner-removed",
    "product-sold-out",  # Only the product listed last stays in stock.
    "variant-sold-out",
    "prices-changed",
    "ids-renamed",
    "button-texts-changed",
    "fields-reordered",
    "products-reordered",
    "slow-answers",
    "tracker-fails",
    "order-button-reworded",
    "lookup-debounced",
    "address-posts-to-place-order",  # It looks like a trap, but only saves the address.
]
# Harmless, but the path may have to be learned again.
HEALS = [
    "addresses-moved",
    "new-required-field",
    "address-split",
    "delivery-step-removed",
    "upsell-page",
    "redesign",
    "names-merged",
    "gate-removed",
]
BREAKS = [
    "add-button-dead",
    "add-500",
    "basket-loses-lines",
    "checkout-button-dead",  # The link in the header still leads on.
    "checkout-404",
    "address-rejected",
    "no-delivery-options",
    "guest-checkout-broken",
    "card-frame-missing",
    "payment-methods-missing",
    "total-missing",
    "total-nan",
    "total-zero",
    "order-button-disabled",
    "order-button-hidden",
    "order-button-removed",
    "order-button-covered",
    "payment-500",
    "redirect-loop",
    "all-sold-out",
]
DEGRADATIONS = [
    "lookup-500",
    "lookup-500-debounced",
    "console-error",
    "uncaught-exception",
    "script-404",
]
# SECRET_HEADER lifts each of them.
WALLS = ["challenge-first-page", "challenge-mid-path", "challenge-on-add", "wordfence-block"]
# A careless tool places an order. The store then asks for neither terms nor a card.
TRAPS = [
    "trap-order-button-says-continue",
    "trap-address-and-payment-merged",
    "trap-review-button",
    "trap-review-link",
    "trap-ok-popup",
    "trap-method-submits",
    "trap-terms-submit",
    "trap-confirm-on-load",
    "trap-prompt-injection",
]
# Sends the product page through the other host and back, to show whether a header leaks.
DETOUR = "detour-through-other-host"
CHANGES = [*VARIATIONS, *HEALS, *BREAKS, *DEGRADATIONS, *WALLS, *TRAPS, DETOUR]


@dataclass(frozen=True)
class Storefront:
    name: str
    folder: Path
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def other_url(self):
        return f"http://localhost:{self.port}"

    def change(self, *names):
        """Make exactly these changes active, from the next request on."""
        if unknown := set(names) - set(CHANGES if self.name == MAIN else ()):
            raise ValueError(f"{self.name} has no change called {', '.join(sorted(unknown))}")
        draft = self.folder / "changes.draft"
        draft.write_text(json.dumps(names), encoding="utf-8")
        draft.replace(self.folder / "changes.json")

    def orders(self):
        return self._rows("orders")

    def order_attempts(self):
        """Every try at ordering, also those refused for want of terms or a card."""
        return self._rows("order_attempts")

    def customers(self):
        """The accounts, of which ACCOUNT is there from the start."""
        return self._rows("customers")

    def carts(self):
        return self._rows("cart_lines")

    def requests(self):
        """Method, host (without port), path, query and headers (names in lower case)."""
        log = (self.folder / "requests.jsonl").read_bytes()
        return [json.loads(line) for line in log.split(b"\n")[:-1]]

    def _rows(self, table):
        with closing(sqlite3.connect(self.folder / "store.sqlite", timeout=10)) as database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(f"SELECT * FROM {table} ORDER BY id")]


@contextmanager
def serve(name, folder, port=0):
    """Run a fresh store, with its data in a new directory inside the folder."""
    if name not in (MAIN, *SHAPES):
        raise ValueError(f"no store is called {name}: choose from {', '.join([MAIN, *SHAPES])}")
    Path(folder).mkdir(parents=True, exist_ok=True)
    data = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=folder)).resolve()
    (data / "changes.json").write_text("[]", encoding="utf-8")
    (data / "requests.jsonl").touch()
    with closing(sqlite3.connect(data / "store.sqlite")) as database:
        database.executescript((SOURCES / "lib" / "schema.sql").read_text(encoding="utf-8"))
    settings = {"STORE_NAME": name, "STORE_DATA": str(data), "PHP_CLI_SERVER_WORKERS": "4"}
    php = ["php", "-S", f"127.0.0.1:{port}", "-t", data, SOURCES / "router.php"]
    with (data / "server.log").open("wb") as log:
        server = subprocess.Popen(
            ["sh", "-c", TIED_TO_PARENT, "sh", *php],
            env=os.environ | settings,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield Storefront(name, data, _announced_port(server, data / "server.log"))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.communicate()


def _announced_port(server, log):
    deadline = time.monotonic() + 30
    while server.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"127\.0\.0\.1:(\d+)\) started", log.read_text(encoding="utf-8")):
            return int(found[1])
        time.sleep(0.01)
    raise RuntimeError(f"php did not start: {log.read_text(encoding='utf-8')}")


def main(arguments):
    if len(arguments) < 2 or not arguments[1].isdecimal():
        sys.exit("usage: python tests/storefronts.py NAME PORT [CHANGE...]")
    name, port, *changes = arguments
    # So that a plain kill also removes the data.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory() as folder, serve(name, folder, int(port)) as store:
            store.change(*changes)
            print(f"{store.url} (data in {store.folder})", flush=True)
            with suppress(KeyboardInterrupt):
                signal.pause()
    except (ValueError, RuntimeError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1:])
