"""The JSON API, the CSV export and the metrics, on both databases."""

import csv
import io
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families
from runs import failure, run
from store.databases import KINDS, fresh
from web.clients import client_of
from web.samples import monitor

from tillproof.archive import bundles
from tillproof.core.results import Result, Run
from tillproof.store import runs
from tillproof.store.database import Database

PASS = Result(scenario="plain", title="", verdict="pass")
FORMULA = '=HYPERLINK("x");+1 100%\n"é"'
RUNS = [
    run(failure("a"), id="1", shop="tea"),
    run(PASS, id="2", shop="tea", started=run().started + timedelta(days=1)),
    run(failure("a"), id="3", shop=FORMULA, started=run().started + timedelta(hours=25)),
]


@pytest.fixture(scope="module", params=KINDS)
def client(request, tmp_path_factory):
    with Database(fresh(request.param, tmp_path_factory.mktemp("api"))) as database:
        with database.writing() as session:
            for each in RUNS:
                files = {"a/1.jpg": b"picture", 'a/"é".html': b"<script>"}
                runs.add(session, replace(bundles.of_run(each, Path()), files=files))
        with client_of(database) as opened:
            yield opened


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("", "321"),
        ("shop=tea&order=asc", "12"),
        ("outcome=fail&kind=proof", "31"),
        ("since=2026-01-02&until=2026-01-02", "32"),
        ("q=TEA+distinct", "1"),
        ("q=%25", "3"),
        ("q=%00", ""),
        ("sort=at_stake", "312"),
        ("limit=1&offset=1", "2"),
    ],
)
def test_runs_are_filtered_and_sorted(client, query, ids):
    assert "".join(each["id"] for each in client.get(f"/api/runs?{query}").json()["runs"]) == ids


def test_runs_are_grouped_and_counted_by_day(client):
    [_, tea] = client.get("/api/groups?by=shop").json()["groups"]
    assert (tea["key"], tea["runs"], tea["passed"], tea["failed"]) == ("tea", 2, 1, 1)
    days = client.get("/api/days?shop=tea").json()["days"]
    assert [(day["day"], day["most_at_stake"]) for day in days] == [
        ("2026-01-01", [{"amount": "300.00", "currency": "EUR"}]),
        ("2026-01-02", []),
    ]


def test_a_run_comes_whole_and_only_its_pictures_are_shown_in_place(client):
    stored = client.get("/api/runs/1").json()
    assert Run.model_validate(stored["record"]) == RUNS[0]
    picture = client.get("/api/runs/1/files/a/1.jpg")
    assert (picture.content, picture.headers["content-type"]) == (b"picture", "image/jpeg")
    other = client.get('/api/runs/1/files/a/"é".html')
    assert other.headers["content-disposition"] == 'attachment; filename="1-___.html"'


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("runs/%00", 404, "no run"),
        ("runs/1/files/..%2F..%2Ftillproof.sqlite", 404, "has no file"),
        ("runs?sort=id;drop", 400, "sort: "),
        ("runs?limit=99999999999999999999", 400, "limit: "),
        ("runs?since=yesterday", 400, "since: "),
        ("runs?shopp=tea", 400, "shopp: "),
        ("runs.csv?kind=proof&kind=scan", 400, "kind: Give it only once"),
        ("monitors/none", 404, "no monitor"),
        ("checks/7/screenshot", 404, "no screenshot"),
        ("batches/none", 404, "no batch"),
        ("nothing", 404, "nothing at this address"),
    ],
)
def test_a_bad_request_names_its_cause(client, address, status, cause):
    answer = client.get(f"/api/{address}")
    assert (answer.status_code, cause in answer.json()["error"]) == (status, True)


def test_a_shops_name_is_no_formula_in_a_spreadsheet(client):
    table = client.get("/api/runs.csv?outcome=fail").content.decode("utf-8-sig")
    [odd, tea] = csv.DictReader(io.StringIO(table))
    assert odd["shop"] == '\'=HYPERLINK("x");\'+1 100% "é"'
    assert (tea["shop"], tea["at_stake"], tea["currency"]) == ("tea", "300.00", "EUR")


def test_metrics_are_of_each_shops_latest_proof(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert samples["tillproof_runs", "proof", "fail"] == 2
    assert samples["tillproof_proof_passed", "tea"] == 1
    assert samples["tillproof_proof_at_stake_minor", "EUR", FORMULA] == 30000


def test_openapi_describes_the_routes(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {"/api/runs", "/api/runs/{run}", "/api/proofs", "/api/ask", "/metrics"} <= paths.keys()
    assert "shop" in {each["name"] for each in paths["/api/runs"]["get"]["parameters"]}


def test_a_body_that_is_wrong_is_told_from_one_that_is_no_json(client):
    broken = client.post("/api/proofs", content="{", headers={"Content-Type": "application/json"})
    assert broken.json()["error"] == "The body is not valid JSON, at character 2."
    assert "application/json" in client.post("/api/proofs", data={"shop": "a"}).json()["hint"]
    assert client.post("/api/proofs", json={"shop": 1}).json()["hint"] == "See /openapi.json."


def test_a_monitor_is_found_whatever_its_name_holds(tmp_path):
    with Database(fresh("sqlite", tmp_path)) as database, client_of(database) as client:
        monitor(database, "eu/tea", "Pay", ["up"])
        assert client.get("/api/monitors/eu%2Ftea").json()["name"] == "eu/tea"
