import subprocess
import sys

import pytest
from support import need

PYTHON_CLIENTS = {
    "urllib": """
import urllib.request
print(urllib.request.urlopen(URL).status)""",
    "http.client": """
import http.client
connection = http.client.HTTPSConnection(HOST)
connection.request("GET", "/")
print(connection.getresponse().status)""",
    "requests pinned to certifi": """
import certifi, requests
session = requests.Session()
session.trust_env = False
print(session.get(URL, verify=certifi.where()).status_code)""",
    "bare urllib3": """
import urllib3
print(urllib3.PoolManager().request("GET", URL).status)""",
    "aiohttp": """
import aiohttp, asyncio
async def main():
    async with aiohttp.ClientSession() as session, session.get(URL) as response:
        print(response.status)
asyncio.run(main())""",
}
NODE_CLIENTS = {
    "https": "https.get(URL, (response) => show(response.resume().statusCode))",
    "own agent": "https.get(URL, { agent: new https.Agent() }, (r) => show(r.resume().statusCode))",
    "fetch": "fetch(URL).then((response) => show(response.status))",
}


def run(*command, env):
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False, timeout=60)


@pytest.mark.parametrize("client", PYTHON_CLIENTS)
def test_python_clients_reach_the_front(wire, client):
    code = f"HOST = 'stub.invalid'; URL = 'https://stub.invalid/'\n{PYTHON_CLIENTS[client]}"
    done = run(sys.executable, "-c", code, env=wire.env())
    assert (done.stdout, done.stderr) == ("200\n", "")


@pytest.mark.parametrize("client", NODE_CLIENTS)
def test_node_clients_reach_the_front(wire, client):
    need("node")
    code = f"""{{
        const URL = 'https://stub.invalid/', https = require('https');
        const show = (status) => console.log(String(status));
        {NODE_CLIENTS[client]}
    }}"""
    done = run("node", "-e", code, env=wire.env(NODE_OPTIONS="--no-warnings"))
    assert (done.stdout, done.stderr) == ("200\n", "")


def test_node_still_verifies_the_certificate(wire):
    need("node")
    env = {name: value for name, value in wire.env().items() if "CERT" not in name}
    done = run("node", "-e", "require('https').get('https://stub.invalid/')", env=env)
    assert "UNABLE_TO_VERIFY_LEAF_SIGNATURE" in done.stderr


def test_a_shops_own_sitecustomize_still_runs(wire, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("NAME = 'their own'")
    code = """
import sitecustomize, socket
print(sitecustomize.NAME, socket.getaddrinfo("a.invalid", 443)[0][4])"""
    done = run(sys.executable, "-c", code, env=wire.env(PYTHONPATH=str(tmp_path)))
    assert done.stdout == f"their own ('127.0.0.1', {wire.routing.tls_port})\n"


def test_paypals_own_v1_sdk_makes_a_payment(wire):
    code = f"""
import paypalrestsdk
paypalrestsdk.configure(endpoint="https://{wire.host}", client_id="a", client_secret="b")
payment = paypalrestsdk.Payment({{
    "intent": "sale",
    "payer": {{"payment_method": "paypal"}},
    "redirect_urls": {{"return_url": "http://localhost/a", "cancel_url": "http://localhost/b"}},
    "transactions": [{{"amount": {{"total": "5.00", "currency": "USD"}}}}],
}})
print(payment.create(), payment.execute({{"payer_id": "NOBODY"}}), payment.error["name"])"""
    done = run(sys.executable, "-c", code, env=wire.env())
    assert done.stdout == "True False PAYMENT_NOT_APPROVED_FOR_EXECUTION\n"
