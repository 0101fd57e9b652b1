"""One command is enough on one machine."""

import re
import signal
import subprocess

import httpx2
from support import TILLPROOF, environment

from tillproof.jobs import board
from tillproof.shop.processes import wait_until
from tillproof.store.database import Database
from tillproof.store.location import Location


def test_serve_carries_out_a_proof_lists_it_and_stops_cleanly(tmp_path):
    with Database(Location.find(tmp_path / "home", None)) as store, store.writing() as session:
        batch = board.submit_proof(session, "demo-careless", only=["cart-shrunk-after-cancel"])
    command = [*TILLPROOF, "serve", "--port", "0", "--model", "none"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment(tmp_path), **pipes) as server:
        try:
            [url] = re.findall(r"http://127\.0\.0\.1:\d+", server.stdout.readline())
            with httpx2.Client(base_url=url, trust_env=False, verify=False, timeout=60) as client:
                assert wait_until(
                    lambda: client.get(f"/api/batches/{batch}").json()["is_over"], 120
                )
                [run] = client.get("/api/runs").json()["runs"]
                assert (run["outcome"], run["at_stake"]["amount"]) == ("fail", "341.00")
                assert "341.00" in client.get("/").text
        finally:
            server.send_signal(signal.SIGTERM)
        assert (server.communicate(timeout=60)[1], server.returncode) == (
            "The dashboard has stopped.\n",
            0,
        )
