"""Who may read and start what. No worker runs, so nothing that is queued is carried out."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from store.databases import KINDS, fresh
from typer.testing import CliRunner
from web.clients import client_of

from tillproof.cli import app
from tillproof.store import uses
from tillproof.store.database import Database
from tillproof.store.schema import Monitor, Recipient
from tillproof.store.uses import Cap, CapReached
from tillproof.web.settings import DEFAULT_CAPS

TOKEN, CODE = "made-up-operators-token", "made-up-code"
OPERATOR = {"authorization": f"Bearer {TOKEN}"}
PROOF = {"shop": "demo-careful"}
REPOSITORY = {"url": "https://git.example/shop.git"}


@pytest.fixture
def database(tmp_path):
    with Database(fresh("sqlite", tmp_path)) as opened:
        yield opened


def queued(client):
    return len(client.get("/api/batches", headers=OPERATOR).json()["batches"])


def test_on_loopback_only_its_own_name_and_pages_count(database):
    elsewhere = [
        ({"host": "shop.example"}, 421),
        ({"host": "localhost.shop.example"}, 421),
        ({"origin": "https://shop.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
    ]
    with client_of(database) as client:
        for headers, status in elsewhere:
            assert client.post("/api/proofs", json=PROOF, headers=headers).status_code == status
        for address in ("/", "/api/runs", "/metrics", "/openapi.json"):
            assert client.get(address, headers={"host": "shop.example"}).status_code == 421
        assert queued(client) == 0
        own = client.post("/api/proofs", json=PROOF, headers={"origin": str(client.base_url)})
        assert (own.status_code, queued(client)) == (202, 1)
        assert "default-src 'none'" in own.headers["content-security-policy"]


def test_no_request_supplies_a_command_a_path_or_a_shop_file(database, tmp_path):
    (tmp_path / "tillproof.toml").write_text("format = 1")
    refused = [
        ("proofs", {"shop": str(tmp_path)}, 404),
        ("proofs", PROOF | {"path": str(tmp_path)}, 400),
        ("searches", PROOF | {"start": "true"}, 400),
        ("scans", {"url": str(tmp_path)}, 400),
        ("scans", {"url": tmp_path.as_uri()}, 400),
        ("scans", REPOSITORY | {"allow_private": True}, 400),
        ("ask", {"question": "Why?", "model": "openai:other"}, 400),
        ("ask", {"question": "x" * 70_000}, 413),
    ]
    with client_of(database) as client:
        for address, body, status in refused:
            assert client.post(f"/api/{address}", json=body).status_code == status, body
        assert client.post("/api/scans", json={"url": f"{client.base_url}/a.git"}).is_client_error
        assert queued(client) == 0


def test_a_token_guards_everything_and_a_login_stands_for_it(database):
    proxy = {"host": "proof.example", "origin": "https://proof.example"}
    with client_of(database, token=TOKEN, origins=("https://proof.example",)) as client:
        for address in ("/api/runs", "/api/runs.csv", "/metrics", "/openapi.json"):
            assert client.get(address).status_code == 401
            assert client.get(address, headers=OPERATOR | proxy).status_code == 200
        assert client.get("/runs?q=a").headers["location"] == "/login?next=%2Fruns%3Fq%3Da"
        assert (client.get("/health").text, client.post("/api/demo").status_code) == ("ok\n", 401)
        assert client.post("/login", data={"token": "wrong"}).status_code == 401
        cookie = client.post("/login", data={"token": TOKEN}).headers["set-cookie"]
        assert ("HttpOnly" in cookie, TOKEN in cookie) == (True, False)
        assert client.get("/api/runs").status_code == 200
        login = {"cookie": cookie.partition(";")[0]}
        longer = {"cookie": login["cookie"].replace("=", "=9", 1)}
        assert client.get("/api/runs", headers=longer).status_code == 401
    with client_of(database, token=f"new-{TOKEN}") as client:
        assert client.get("/api/runs", headers=login).status_code == 401


def test_a_visitor_reads_and_within_caps_scans_asks_and_with_the_code_proves(database):
    caps = dict.fromkeys(DEFAULT_CAPS, Cap(1, 5))
    settings = {"public": True, "token": TOKEN, "access_code": CODE, "caps": caps}
    capped = {"scans": REPOSITORY, "ask": {"question": "Why?"}}
    capped["proofs"] = PROOF | {"access_code": CODE}
    with client_of(database, **settings) as client:
        assert client.get("/api/runs").status_code == 200
        for address, body in (
            ("proofs", PROOF),
            ("demo", {"access_code": "x"}),
            ("searches", PROOF),
        ):
            assert client.post(f"/api/{address}", json=body).status_code == 403
        assert client.post("/api/scans", json={"url": "."}).status_code == 400
        answers = [client.post(f"/api/{address}", json=body) for address, body in capped.items()]
        assert [answer.status_code for answer in answers] == [202, 200, 202]
        assert client.post(f"/api/batches/{answers[0].json()['id']}/cancel").status_code == 403
    with client_of(database, **settings) as client:
        for address, body in capped.items():
            assert client.post(f"/api/{address}", json=body).status_code == 429
            assert client.post(f"/api/{address}", json=body, headers=OPERATOR).is_success


def test_guessing_the_code_is_cut_short_and_without_one_there_are_no_live_runs(database):
    with client_of(database, public=True, access_code=CODE) as client:
        tried = [
            client.post("/api/demo", json={"access_code": "x"}, headers={"x-forwarded-for": f"{n}"})
            for n in range(11)
        ]
        assert [answer.status_code for answer in tried] == [403] * 10 + [429]
    with client_of(database, public=True) as client:
        assert client.post("/api/demo", json={"access_code": ""}).status_code == 403
        assert client.post("/api/demo", headers={"authorization": "Bearer x"}).status_code == 403
        assert queued(client) == 0


@pytest.mark.parametrize("kind", KINDS)
def test_caps_hold_against_requests_at_once_by_day_and_by_month(tmp_path, kind):
    def taken(month, day):
        def take(_):
            with suppress(CapReached), database.writing() as session:
                uses.take(session, "scans", Cap(3, 5), datetime(2027, month, day, tzinfo=UTC))
                return 1
            return 0

        with ThreadPoolExecutor(6) as pool:
            return sum(pool.map(take, range(6)))

    with Database(fresh(kind, tmp_path)) as database:
        assert [taken(1, 1), taken(1, 2), taken(1, 3), taken(2, 1)] == [3, 2, 0, 3]


@pytest.mark.parametrize(
    ("flags", "token", "cause"),
    [
        (["--host", "0.0.0.0"], None, "needs a token"),
        (["--host", ""], None, "needs a token"),
        (["--url", "https://proof.example"], None, "needs a token"),
        ([], "short", "at least 16"),
        (["--url", "proof.example"], TOKEN, "--url cannot be"),
        (["--scans", "many"], None, "--scans cannot be"),
    ],
)
def test_a_careless_start_is_refused(monkeypatch, flags, token, cause):
    monkeypatch.setattr("tillproof.cli.serving.run_dashboard", lambda *_, **__: pytest.fail())
    done = CliRunner().invoke(app, ["serve", *flags], env={"TILLPROOF_TOKEN": token})
    assert (done.exit_code, cause in done.output) == (2, True)


def test_a_visitor_is_not_told_who_gets_alerts(database):
    times = {"every_s": 60, "keep_s": 60, "stage": "check", "due": datetime.now(UTC)}
    monitor = Monitor(name="tea", url="http://shop.test/", cap_usd=Decimal(1), **times)
    monitor.recipients = [Recipient(url="mailto://shop.test", label="oncall@shop.test")]
    with database.writing() as session:
        session.add(monitor)
    with client_of(database, public=True, token=TOKEN) as client:
        for address in ("/api/monitors", "/api/monitors/tea"):
            assert "oncall" in client.get(address, headers=OPERATOR).text
            assert "oncall" not in client.get(address).raise_for_status().text
