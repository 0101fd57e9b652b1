"""What the pages say, read without a browser."""

import csv
from dataclasses import replace
from datetime import timedelta
from urllib.parse import quote

import pytest
from model_servers import ModelServer, Say, call
from runs import failure
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import update
from store.databases import fresh
from web import samples
from web.clients import client_of

from tillproof.archive import summaries
from tillproof.core.repair import Outcome
from tillproof.core.results import Problem, Result
from tillproof.jobs import board
from tillproof.monitor import history, managing
from tillproof.store.database import Database
from tillproof.store.job_tables import JobRow
from tillproof.store.location import Location
from tillproof.store.runs import PATCH, Bundle

TOKEN, CODE = "a-token-of-some-length", "open-sesame"


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with Database(Location.find(tmp_path_factory.mktemp("home"), None)) as database:
        samples.fill(database)
        yield database


@pytest.fixture(scope="module")
def client(filled):
    with client_of(filled) as client:
        yield client


def read(response, status=200):
    assert response.status_code == status, response.text[-1500:]
    return LexborHTMLParser(response.text)


def texts(page, selector):
    return [" ".join(node.text().split()) for node in page.css(selector)]


def link(page, selector):
    return page.css_first(selector).attributes["href"]


def test_the_overview_gives_each_shop_its_latest_proof_and_not_its_repair(client):
    page = read(client.get("/"))
    shops = page.css_first("[data-key=shops]")
    assert texts(shops, "h3") == [
        "corner-shop Failed",
        "tidy-shop Passed",
        "new-shop Not proved yet",
    ]
    assert texts(page, ".tiles b") == ["1 of 2", "300.00 EUR", "1 of 1", "6"]
    assert texts(shops, "button") == ["Run again: corner-shop", "Run a proof as newcomer"]
    assert texts(page, "#attention li p") == ["corner-shop Down"]
    assert page.body.text().count("no estimate of losses") == 1


def test_runs_are_filtered_sorted_grouped_and_exported_alike(client):
    def ids(page):
        return [a.attributes["href"].rpartition("/")[2] for a in page.css("#found tbody th a")]

    page = read(client.get("/runs?q=&shop=corner-shop&kind=&outcome=fail&since=&until=&group="))
    assert ids(page) == ["proof", "search"]
    assert ids(read(client.get(link(page, "[aria-sort] a")))) == ["search", "proof"]
    exported = csv.DictReader(client.get(link(page, ".head a")).text.splitlines())
    assert [row["id"] for row in exported] == ["proof", "search"]
    assert sum(map(int, texts(page, ".figures [data-label=Failed]"))) == 2

    grouped = read(client.get("/runs?group=outcome"))
    counts = texts(grouped, "#found [data-label=Runs]")
    assert dict(zip(texts(grouped, "#found tbody th"), counts, strict=True)) == {
        "Failed": "4",
        "Passed": "2",
    }
    assert ids(read(client.get(link(grouped, "#found a[href$=pass]")))) == ["repair", "clean"]
    assert "No run matches" in client.get("/runs?q=nothing&page=99").text


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("since=soon", "From: "),
        ("kind=x", "Kind: "),
        ("since=2026-02-02&until=2026-01-01", "after"),
    ],
)
def test_a_bad_filter_is_told_beside_what_was_typed(client, query, said):
    page = read(client.get(f"/runs?q=kept&{query}"), 400)
    assert said in page.css_first("form .refusal").text()
    assert page.css_first("#q").attributes["value"] == "kept"


def test_every_scenario_has_a_page_with_its_evidence(client):
    pages = [
        read(client.get(a.attributes["href"]))
        for a in read(client.get("/runs/proof/scenarios")).css("tbody th a")
    ]
    verdicts = ["Failed", "Failed", "Known failure", "Inconclusive", "Skipped", "Passed"]
    assert [texts(page, ".headline")[0] for page in pages] == verdicts
    assert [bool(page.css(".tag")) for page in pages] == [False, True, *[False] * 4]
    assert texts(pages[-1], ".records b") == ["48.00 EUR paid", "48.00 EUR settled"]
    assert texts(pages[-2], "dd") == ["a = 1"]
    assert client.get(link(pages[0], ".pictures a")).content == samples.PICTURE
    assert client.get(link(pages[0], "a[href$=zip]")).content == b"PK"
    for missing in ("/runs/proof/scenarios/none", "/runs/scan/scenarios", "/runs/%00"):
        assert texts(read(client.get(missing), 404), "h1") == ["Not found"]


def test_a_repair_shows_both_sides_its_patch_and_its_lost_round(client, database):
    page = read(client.get("/runs/repair"))
    assert texts(page, ".pair .headline") == ["1 bug", "No bugs found"]
    assert texts(page, "section > .compared td") == ["Failed 300.00 EUR", "Passed"]
    assert texts(page, ".difference .added") == ["+ check()"]
    assert texts(page, ".lost h3") == ["Not counted Lost to the harness"]
    assert not page.css(".note")

    altered = replace(samples.repair("r", "s", "x"), files={PATCH: b"+other"}, parts=())
    samples.store(database, altered)
    with client_of(database) as other:
        assert "not the one that was judged" in other.get("/runs/r").text


@pytest.mark.parametrize("server", ["sqlite", pytest.param("postgresql", marks=pytest.mark.long)])
def test_blocked_checks_and_errors_of_our_own_are_no_downtime(tmp_path, server):
    with Database(fresh(server, tmp_path)) as database:
        results = ["up", "blocked", "error", "degraded", "down", *["up"] * 150]
        samples.monitor(database, "..", "x", results, every=timedelta(hours=5))
        with database.reading() as session:
            uptime = history.uptimes(session, [".."], samples.NOW)[".."]
        assert [rounds.counted for rounds in uptime.windows.values()] == [3, 32, 143]
        assert sum(rounds.down for rounds in uptime.days.values()) == 1
        with client_of(database) as client:
            page = read(client.get(link(read(client.get("/monitors")), "tbody a")))
            assert texts(page, ".tiles b") == ["66.66%", "96.87%", "99.29%"]
            assert client.get(link(page, ".pictures a")).content == samples.PICTURE


def test_what_is_huge_is_cut_and_says_so(database):
    many = [Result(scenario=f"s{n}", title="T", verdict="pass") for n in range(5000)]
    samples.store(
        database,
        samples.proof("proof", failure("x", status="W" * 100_000), *many, shop="N" * 5000),
        samples.scan("scan", "x", findings=10_000),
        samples.repair("repair", "s", "x", patch=b"+" + b"W" * 2_000_000 + b"\n+a" * 1_000_000),
    )
    told = {
        "/runs/proof": "and 4850 more",
        "/runs/proof/scenarios?only=pass&page=25": "Scenarios 4,801 to 5,000 of 5,000",
        "/runs/proof/scenarios/x": "more characters)",
        "/runs/scan?only=note&page=2": "Findings 101 to 200 of 5,000",
        "/runs/repair": "998,501 more lines not shown",
    }
    with client_of(database) as client:
        for path, words in told.items():
            text = client.get(path).text
            assert words in text and len(text) < 150_000, path


def test_pages_with_little_to_show_say_why(database):
    verified = samples.repair("r", "s", "x").whole
    nothing = dict.fromkeys(("before", "after", "patch", "sha256"))
    stopped = {"outcome": Outcome.COULD_NOT_TELL, "problem": Problem(message="It did not build.")}
    repair = verified.model_copy(update=nothing | stopped | {"rounds": (), "steps": ()})
    with client_of(database) as client:
        for path in ("/runs", "/monitors", "/batches"):
            assert read(client.get(path)).css(".empty"), path
        samples.store(
            database, Bundle(summaries.of_repair(repair), repair), samples.search("found", "s", "x")
        )
        managing.add(database, managing.Wishes("new", "https://shop.example"), samples.NOW)
        with database.writing() as session:
            search = board.submit_search(session, "demo-careless", schedules=4, shards=2, seed=0)
            broken = board.submit_proof(session, "demo-careful")
            ending = {"state": "failed", "error": "The shop did not start."}
            session.execute(update(JobRow).filter_by(batch=broken).values(ending))
        assert "Shard 2" in client.get(f"/batches/{search}").text
        for place in (0, 1):
            samples.advance(database, search, place, [], 2, "found")
        told = {
            "/runs/r": "It did not build.",
            "/monitors": "No data",
            "/monitors/new": "It has not been checked yet.",
            f"/batches/{search}": "300.00 EUR at stake",
            f"/batches/{broken}": "The shop did not start.",
            "/batches": "Could not run",
        }
        for path, words in told.items():
            assert words in texts(read(client.get(path)), "main")[0], path


def test_a_refused_scan_keeps_its_address(client):
    page = read(client.post("/scans", data={"url": '"><not an address'}), 400)
    assert page.css_first("#scan .refusal")
    assert page.css_first("#url").attributes["value"] == '"><not an address'
    assert "no registered shop" in client.post("/proofs", data={"shop": "gone"}).text
    page = read(client.post("/ask", data={"question": "x" * 2001}), 400)
    assert "longer than" in texts(page, ".refusal")[0]
    assert page.css_first("#question").attributes["value"] == "x" * 2001


def test_a_models_answer_is_labelled_text_beside_the_stored_outcome(filled, monkeypatch):
    said = Say('It passed. <a href="//x.invalid">See</a> [run proof]')
    with ModelServer([call("read_run", run="proof"), said]) as model:
        model.enter(monkeypatch)
        with client_of(filled, model="openai:scripted") as client:
            page = read(client.post("/ask", data={"question": "Well?", "run": "proof"}))
    assert texts(page, "#answer h2") == ["A model's answer (openai:scripted)"]
    assert "<a href=" in texts(page, ".said")[0] and not page.css(".said *:not(.said)")
    assert (texts(page, ".cited .badge"), link(page, ".cited a")) == (["Failed"], "/runs/proof")


def test_a_visitor_sees_only_what_a_visitor_may_do(filled, client):
    with client_of(filled, public=True) as visitor:
        forms = {form.attributes["action"] for form in read(visitor.get("/")).css("main form")}
        assert forms == {"/scans"}
        assert texts(read(visitor.post("/demo"), 403), ".refusal")
    with client_of(filled, public=True, access_code=CODE) as visitor:
        wish = {"shop": "corner-shop", "run": "proof", "access_code": "a wrong one"}
        page = read(visitor.post("/proofs", data=wish), 403)
        assert texts(page, "details[open] .refusal") == ["That is not the access code."]
        assert texts(page, ".headline") == ["1 new bug found"]
        batch = visitor.post("/proofs", data=wish | {"access_code": CODE}).headers["location"]
        assert not read(visitor.get(batch)).css("main form")
        read(visitor.post(f"{batch}/cancel"), 403)
    page = read(client.post(f"{batch}/cancel", follow_redirects=True))
    assert texts(page, "h1") == ["Proof of corner-shop Cancelled"]


def test_logging_in_leads_back_but_never_elsewhere(filled):
    with client_of(filled, token=TOKEN) as client:
        page = read(client.get("/runs?kind=scan", follow_redirects=True))
        way_back = page.css_first("[name=next]").attributes["value"]
        style = client.get(link(page, "[rel=stylesheet]"))
        assert "immutable" in style.headers["cache-control"]
        wrong = read(client.post("/login", data={"token": "wrong"}), 401)
        assert texts(wrong, ".refusal") == ["That is not the token."]
        back = client.post("/login", data={"token": TOKEN, "next": way_back})
        assert back.headers["location"] == "/runs?kind=scan"
        for away in ("//x.invalid", "/\\x.invalid", "/\t/x.invalid", "https://x.invalid"):
            assert client.get(f"/login?next={quote(away)}").headers["location"] == "/"
        read(client.get("/runs"))
        client.post("/logout")
        assert client.get("/runs").status_code == 303
