import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import TILLPROOF
from typer.testing import CliRunner

from tillproof.cli import app

# The check on the proxy keeps this from ever dialling the real host.
SHOP = """
import os, urllib.request
assert urllib.request.getproxies()["https"] == os.environ["TWIN"]
form = f"grant_type=client_credentials&client_id={os.environ['PAYPAL_CLIENT_ID']}&client_secret=s3"
url = "https://api-m.sandbox.paypal.com/v1/oauth2/token"
print(urllib.request.urlopen(url, form.encode()).status)
"""


def test_the_printed_instructions_route_a_shop_and_a_signal_cleans_up(connect):
    command = [*TILLPROOF, "twin", "--port", "0", "--client-id", "mine", "--secret", "s3"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as twin:
        try:
            printed = "".join(iter(lambda: twin.stdout.readline().partition("Ctrl-C")[0], ""))
            url, file = re.search(r"http://\S+", printed)[0], re.search(r"\. (/.+)", printed)[1]
            shop = ["/bin/sh", "-c", '. "$0" && exec "$@"', file, sys.executable, "-c", SHOP]
            assert subprocess.check_output(shop, env={"TWIN": url}, text=True) == "200\n"
            client = connect(url)
            assert client.get("/").headers["Location"] == "/_twin/"
            assert [call["status"] for call in client.get("/_twin/calls").json()["calls"]] == [200]
        finally:
            twin.terminate()
    assert (twin.returncode, Path(file).exists()) == (0, False)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--port", "70000"], "--port cannot be 70000"),
        (["--tls-port", "-1"], "--tls-port cannot be -1"),
        (["--listen", "everywhere"], "--listen cannot be"),
        (["--secret", "s"], "go together"),
        (["--client-id", "a:b", "--secret", "s"], "colon"),
        (["--webhook", "/hook"], "not an http"),
        (["--webhook", "http://shop.invalid/hook"], "--allow-remote-webhooks"),
        (["--certificates", __file__], "cannot be kept"),
    ],
)
def test_bad_options_exit_2(arguments, said):
    result = CliRunner().invoke(app, ["twin", *arguments])
    assert result.exit_code == 2
    assert said in result.output


def test_a_port_in_use_is_named(twin):
    result = CliRunner().invoke(app, ["twin", "--port", str(twin.tls_port)])
    assert result.exit_code == 3
    assert f"Could not listen on 127.0.0.1:{twin.tls_port}" in result.output
