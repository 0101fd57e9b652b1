"""A shop tells all its secrets, and a proof passes none of them on."""

import base64
import json
import sqlite3
import zipfile
import zlib
from contextlib import closing
from urllib.parse import quote

import pytest
from planted import CONTROL, SECRETS, plant, run, sweep
from support import copy_shop, need
from typer.testing import CliRunner

from tillproof.cli import app

REPORTS = ("--json", "report.json", "--junit", "junit.xml", "--html", "report.html")
BUGGY = ('BUG = ""', 'BUG = "error-means-paid"')
FAILING = "capture-500-before-commit"
MUTANTS = f"""
[[mutants]]
name = "trusting"
edits = [{{ file = "app.py", find = 'BUG == "error-means-paid"', replace = "True" }}]
scenarios = ["{FAILING}"]

[[mutants]]
name = "dead"
edits = [{{ file = "blabber.py", find = 'MOOD == "dies"', replace = "True" }}]
scenarios = ["{FAILING}"]
"""


def test_the_search_finds_a_secret_however_it_is_packed(tmp_path):
    (out := tmp_path / "out").mkdir()
    secret = SECRETS["written"]
    (out / "cut").write_text(secret[3:16])
    (out / "json").write_text(json.dumps(json.dumps(quote(secret))))
    (out / "base64").write_bytes(base64.b64encode(f"me:x{secret}".encode()))
    (out / "clean").write_text(secret[:11])
    with zipfile.ZipFile(out / "zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("trace", json.dumps(secret) * 9)
    with closing(sqlite3.connect(out / "store")) as store, store:
        store.execute("create table files (packed)")
        store.execute("insert into files values (?)", [zlib.compress((out / "zip").read_bytes())])
    assert sweep(tmp_path) == {"written": {"cut", "json", "base64", "zip", "store"}}


def test_a_failed_proof(tmp_path):
    issued = tmp_path / "issued"
    plant(tmp_path / "shop", "", BUGGY, ("MOTTO =", f'ISSUED = "{issued}"\nMOTTO ='))
    done = run(tmp_path, "prove", "../shop", "--only", FAILING, *REPORTS)
    assert done.returncode == 1, done.stdout
    secret, token = issued.read_text().split()[:2]
    told = {"terminal", "report.json", "junit.xml", "report.html", "run.json", "shop.log"}
    found = sweep(tmp_path, secret=secret, token=token)
    assert found == {"control": {*told, "tillproof.sqlite"}}


@pytest.mark.parametrize(
    "mood",
    [
        "dies",
        "no-login",
        pytest.param("error-page", marks=pytest.mark.long),
        pytest.param("bad-total", marks=pytest.mark.long),
        pytest.param("crashes", marks=pytest.mark.long),
    ],
)
def test_a_shop_that_breaks_down(tmp_path, mood):
    plant(tmp_path / "shop", mood)
    only = "plain-purchase,return-reloaded,two-tabs,capture-pending"
    done = run(tmp_path, "prove", "../shop", "--only", only, *REPORTS)
    found = sweep(tmp_path)
    assert found.keys() == {"control"}
    assert {"terminal", "report.json", "report.html"} <= found["control"], done.stdout


def test_a_set_up_that_fails(tmp_path):
    tells = f"cat .env; echo $DEPLOY_TOKEN | base64; echo {{env.LENT}} {CONTROL}; exit 1"
    plant(tmp_path / "shop", append=f'[setup]\nrun = ["{tells}"]\n')
    run(tmp_path, "prove", "../shop", *REPORTS, env={"TILLPROOF_NO_STORE": "1"})
    found = sweep(tmp_path)
    assert found.keys() == {"control"}
    assert "terminal" in found["control"]


@pytest.mark.parametrize(
    "edit",
    [
        ('headers = { Authorization = "Token', 'headers = "Authorization: Token'),
        ("MOTTO =", f"OTHER_KEY = ['{SECRETS['header']}']\nMOTTO ="),
        ("MOTTO =", f"OTHER_KEY = {SECRETS['header']}\nMOTTO ="),
        ("MOTTO =", f"OTHER_KEY = 'x{{{SECRETS['header']}}}'\nMOTTO ="),
        ('ready = "/health"', f'url = "ftp://me:{SECRETS["header"]}@localhost"'),
        ('ready = "/health"', f'url = "http://me:{SECRETS["header"]}@shop.invalid"'),
        ('http = "/orders', f'database = "pg://me:{SECRETS["header"]}@db.invalid/x"\nsql = "'),
    ],
)
def test_a_mistake_in_the_shop_file(tmp_path, edit, monkeypatch):
    plant(tmp_path / "shop")
    file = tmp_path / "shop/tillproof.toml"
    text = file.read_text().replace(*edit, 1)
    file.write_text(
        text.replace('" }\n\n[services', '"\n\n[services') if "Token" in edit[0] else text
    )
    monkeypatch.setenv("LENT", SECRETS["borrowed"])
    monkeypatch.setenv("TILLPROOF_HOME", str(tmp_path / "out"))
    done = CliRunner().invoke(app, ["prove", str(file)])
    (tmp_path / "out").mkdir(exist_ok=True)
    (tmp_path / "out/terminal").write_text(done.output)
    assert (done.exit_code, sweep(tmp_path)) == (2, {}), done.output


@pytest.mark.long
def test_a_search_a_replay_and_a_mutation(tmp_path):
    plant(tmp_path / "shop", "", BUGGY)
    assert run(tmp_path, "prove", "../shop", "--only", FAILING).returncode == 1
    assert run(tmp_path, "replay", FAILING).returncode == 1
    assert run(tmp_path, "explore", "../shop", "--budget", 5, "--json", "e.json").returncode < 2
    plant(tmp_path / "shop", append=MUTANTS)
    done = run(tmp_path, "mutate", "../shop", "--json", "m.json")
    found = sweep(tmp_path)
    assert found.keys() == {"control"}
    assert {"e.json", "m.json"} <= found["control"], done.stdout


@pytest.mark.long
def test_a_browsers_trace(tmp_path):
    need("chromium")
    typed = f"{{ fill = 'label:Password', value = '{SECRETS['written']}' }},\n  {{ check ="
    more = f'[buyer]\nheaders = {{ X-Api-Key = "{SECRETS["header"]}" }}\n'
    edits = ("{ check =", typed), ('BUG = ""', 'BUG = "any-capture-is-paid"\nLENT = "{env.LENT}"')
    copy_shop("boutique", tmp_path / "shop", *edits, append=more)
    code = (tmp_path / "shop/app.py").read_text()
    field = "DETAILS += '<label>Password <input type=password name=word></label>'\n"
    debug = f"DETAILS += '<pre>{CONTROL} ' + ENV['LENT'] + '</pre>'\n"
    (tmp_path / "shop/app.py").write_text(code.replace("BUTTONS =", f"{field}{debug}BUTTONS =", 1))
    done = run(tmp_path, "prove", "../shop", "--only", "capture-pending", *REPORTS)
    assert done.returncode == 1, done.stdout
    [trace] = tmp_path.glob("out/home/runs/*/*/*.zip")
    assert sweep(tmp_path) == {"control": {trace.name, "tillproof.sqlite"}}
    with zipfile.ZipFile(trace) as archive:
        lines = (
            archive.read("trace.trace").splitlines() + archive.read("trace.network").splitlines()
        )
    assert all(map(json.loads, lines)), "the viewer can still read it"
