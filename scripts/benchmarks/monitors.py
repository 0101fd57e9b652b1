"""`tillproof monitor run --once`, with 50 monitors and with 500, all due at the same moment.

Each check is real, with a process and a Chromium of its own. The shop is two plain pages, so that
the cost is tillproof's: a real shop's pages add theirs to every check.
"""

import json
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.measuring import (
    TENFOLD,
    TILLPROOF,
    BenchmarkError,
    Cost,
    Figure,
    cost_of,
    growth,
    scratch_folder,
)
from tillproof.monitor import managing
from tillproof.store.database import Database
from tillproof.store.location import VARIABLE, Location

USUAL = 50
_PATH = """\
url = "{url}"

[steps]
add = [{{ goto = "{url}" }}, {{ click = "css:#add" }}]

[expect]
order_button = "css:#order"
"""
_PRODUCT = """\
<h1>Boot</h1><p>€310.00</p>
<form method="post" action="checkout"><button id="add">Add to cart</button></form>"""
_CHECKOUT = """\
<h1>Checkout</h1><p>Boot</p><p>Total €310.00</p>
<label><input type="radio" name="payment" checked> Pay by invoice</label>
<button id="order">Place order</button>"""


@contextmanager
def _shops() -> Iterator[tuple[str, Counter[str]]]:
    """Their address, and how often each folder's checkout has been reached."""
    reached: Counter[str] = Counter()

    class Pages(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._send(_PRODUCT)

        def do_POST(self) -> None:
            reached[self.path.split("/")[1]] += 1
            self._send(_CHECKOUT)

        def _send(self, body: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(f"<!doctype html><title>Shop</title>{body}".encode())

        def log_message(self, *_arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", reached
        finally:
            server.shutdown()


def _add(home: Path, address: str, names: list[str]) -> None:
    with Database(Location.find(home, "")) as database:
        for name in names:
            url = f"{address}/{name}/"
            wishes = managing.Wishes(name, url=url, path=_PATH.format(url=url))
            managing.add(database, wishes, datetime.now(UTC))


def cost_of_a_round(monitors: int) -> Cost:
    names = [f"shop-{number}" for number in range(monitors)]
    with scratch_folder() as home, _shops() as (address, reached):
        _add(home, address, names)
        listed = home / "monitors.json"
        command = [TILLPROOF, "monitor", "run", "--once", "--json", str(listed)]
        cost = cost_of(command, env={"TILLPROOF_HOME": str(home), VARIABLE: ""})
        found = json.loads(listed.read_text("utf-8"))["monitors"]
    up = {monitor["name"] for monitor in found if monitor["status"] == "up"}
    if missed := [name for name in names if name not in up or not reached[name]]:
        raise BenchmarkError(f"{len(missed)} monitors were not checked, such as {missed[0]}.")
    return cost


def measure() -> Iterator[Figure]:
    usual, tenfold = cost_of_a_round(USUAL), cost_of_a_round(USUAL * TENFOLD)
    yield growth("monitors", USUAL, usual, tenfold)
    yield Figure(
        "Checks a minute, of a shop with two plain pages",
        f"{USUAL * TENFOLD * 60 / tenfold.wall_s:.0f}, with {USUAL * TENFOLD} monitors due",
        f"{USUAL * 60 / usual.wall_s:.0f}, with {USUAL}",
    )
