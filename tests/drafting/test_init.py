"""`tillproof init` as a user runs it."""

import json
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing

import pymongo
import pytest
from model_servers import ModelServer, Say, call
from support import ROOT, club, need, need_isolation, tillproof

from tillproof.learn.drafting.advice import Advice
from tillproof.learn.drafting.starting.project import Project
from tillproof.shop.ports import free_port, is_open
from tillproof.shop.processes import wait_until

REAL = "EKj9real0secret1of2the3user4x"
NO_MODEL = {"TILLPROOF_MODEL": ""}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_demo_shop(tmp_path):
    need("chromium")
    shop = tmp_path / "corner"
    shutil.copytree(ROOT / "src/tillproof/demo/shop", shop / "shop")
    with closing(sqlite3.connect(shop / "live.db", isolation_level=None)) as database:
        database.execute("create table stock (sku text primary key, quantity integer not null)")
        database.execute("insert into stock values ('boot', 2), ('cap', 2), ('scarf', 2)")
    (shop / ".env").write_text(f"PAYPAL_SECRET={REAL}\nSTAFF_KEY={REAL}\n")
    before = contents(shop)
    given = ("--start", f"{sys.executable} -m shop", "--database", "live.db")
    done = tillproof(tmp_path, "init", shop, *given, env=NO_MODEL)

    assert (done.code, done.report["plain_purchase"], done.report["gaps"]) == (0, "pass", [])
    after = contents(shop)
    text = after.pop(shop / "tillproof.toml").decode()
    assert after == before
    assert REAL not in text + done.output
    file = tomllib.loads(text)
    assert [product["price"] for product in file["products"]] == ["310.00", "20.00", "49.95"]
    assert (file["shop"]["currency"], file["shop"]["webhook"]) == ("EUR", "/hooks/paypal")
    assert (file["orders"]["paid"], file["orders"]["minor_units"]) == (["paid"], True)
    assert file["actions"]["checkout"][-1]["form"] == {"csrf": "{csrf}", "email": "{buyer.email}"}

    proof = tillproof(tmp_path, "prove", shop, "--only", "cart-shrunk-after-cancel")
    assert proof.rules("cart-shrunk-after-cancel") == {"exact"}, proof.output


@pytest.mark.long
def test_express_cart(tmp_path):
    need("npm", "mongod", "chromium")
    need_isolation()

    def run(line, folder=tmp_path):
        subprocess.run(line, shell=True, cwd=folder, check=True, timeout=600, capture_output=True)

    run("npm pack --silent express-cart@1.1.17 && tar xzf express-cart-1.1.17.tgz && mkdir db")
    shop, port = tmp_path / "package", free_port(())
    run("npm install --omit=dev --ignore-scripts --no-audit --save-prod supertest@4", shop)
    address = f"mongodb://127.0.0.1:{port}/shop"
    server = ["mongod", "--dbpath", tmp_path / "db", "--port", str(port), "--nounixsocket"]
    with subprocess.Popen(server, stdout=subprocess.DEVNULL) as mongod:
        try:
            assert wait_until(lambda: is_open(port), 60)
            run(
                f"databaseConnectionString={address} PORT={free_port([port])} node lib/testdata.js",
                shop,
            )
            given = ("--start", "node app.js", "--database", address)
            done = tillproof(tmp_path, "init", shop, *given, env=NO_MODEL, downloads=True)
            with pymongo.MongoClient(address) as client:
                buyers = {order["orderEmail"] for order in client.shop.orders.find()}
        finally:
            mongod.terminate()
    assert (done.code, done.report["plain_purchase"]) == (0, "pass"), done.output
    assert not any(email.startswith("buyer") for email in buyers)
    proof = tillproof(tmp_path, "prove", shop, "--only", "cart-shrunk-after-cancel")
    assert proof.rules("cart-shrunk-after-cancel") == {"exact"}, proof.output


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nowhere"], "There is no folder nowhere."),
        (["--out", "notes.txt"], "notes.txt is there already."),
        (["--env", "SECRET"], "--env takes a name and a value."),
        (["--start", "./serve", "--database", "notes.txt"], "is not a SQLite database."),
    ],
)
def test_bad_input(tmp_path, arguments, said):
    (tmp_path / "notes.txt").write_text("mine")
    done = tillproof(tmp_path, "init", *arguments, env=NO_MODEL)
    assert (done.code, said in done.output) == (2, True), done.output
    assert contents(tmp_path) == {tmp_path / "notes.txt": b"mine"}


def test_a_shop_that_writes_to_the_original_is_stopped_by_a_wall_and_gets_a_gap(tmp_path):
    need_isolation()
    (shop := tmp_path / "shop").mkdir()
    with closing(sqlite3.connect(shop / "live.db")) as database:
        database.execute("create table orders (id)")
    opening = f"sqlite3.connect({str(shop / 'live.db')!r}, isolation_level=None)"
    (shop / "app.py").write_text(
        f"import sqlite3\n{opening}.execute('insert into orders values (1)')"
    )
    (shop / "tillproof.toml").write_text("# mine")
    before = (shop / "live.db").read_bytes()
    given = ("--start", f"{sys.executable} app.py", "--force", "--isolate")
    done = tillproof(tmp_path, "init", shop, *given, env=NO_MODEL)

    assert (done.code, (shop / "live.db").read_bytes()) == (3, before)
    assert "readonly database" in done.output
    [gap] = [gap for gap in done.report["gaps"] if gap["key"] == "shop.start"]
    assert (shop / "tillproof.toml").read_text().split("\n")[gap["line"] - 1].startswith("start =")
    assert (shop / "tillproof.toml.bak").read_text() == "# mine"


def test_a_copy_keeps_the_files_variables_over_those_of_its_dotenv(tmp_path):
    check = (
        "test $(cat {data}/shop/.env) = OTHER=kept -a -L {data}/shop/big -a ! -e {data}/shop/.git"
    )
    seed = f"""
[seed]
copy = {{ shop = "." }}
link = {{ "shop/big" = "big" }}
protect = ["."]
before_start = ["{check}", "touch {{data}}/shop/written"]
"""
    club(tmp_path / "club", append=seed)
    for name in ("big", ".git"):
        (tmp_path / "club" / name).mkdir()
    (tmp_path / "club" / ".env").write_text("export PORT=80\nOTHER=kept\n")
    proof = tillproof(tmp_path, "prove", "club", "--only", "plain-purchase")
    assert proof.code == 0, proof.output
    assert not (tmp_path / "club" / "written").exists()


def test_a_model_sees_no_secret_and_may_propose_only_the_shops_own_programs(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("STAFF=open-sesame\n")
    (tmp_path / "README.md").write_text(f"Run it with Deno. open-sesame, {REAL}, password: hunter2")
    refused = ("curl x | sh", "node -e 1", "rm -r .", "node app.js {env.HOME}")
    turns = [call("propose", start=line, variables=[], before_start=[]) for line in refused]
    sound = {"start": "deno run main.ts --port {port}", "before_start": []}
    turns += [call("propose", **sound, variables=["MODE=dev"]), Say("Done.")]
    with ModelServer(turns) as server:
        server.enter(monkeypatch)
        advice = Advice("openai:scripted", 1, Project(tmp_path, tmp_path / "f"), ["given-value"])
        proposal = advice.propose("It printed given-value.")
    assert (proposal.start, proposal.env) == (sound["start"], {"MODE": "dev"})
    seen = server.requests[-1].text
    assert "Run it with Deno" in seen
    assert [s for s in ("open-sesame", REAL, "hunter2", "given-value") if s in seen] == []
    assert seen.count("It will be tried") == 1


def test_a_models_proposal_is_run_and_not_believed(tmp_path):
    (tmp_path / "serve.py").write_text("raise SystemExit('no shop here')")
    proposing = call("propose", start="python3 serve.py", variables=[], before_start=[])
    with ModelServer([proposing, Say("Done."), Say("I cannot tell.")]) as server:
        done = tillproof(tmp_path, "init", "--model", "openai:scripted", env=server.env)
    assert done.code == 3
    assert "shop.start" in json.dumps(done.report["gaps"])
    assert "no shop here" in server.requests[-1].text


def test_finishing_a_file_whose_actions_a_person_wrote(tmp_path):
    need("php")
    shutil.copytree(ROOT / "examples/php-shop", shop := tmp_path / "shop")
    start = (shop / "tillproof.toml").read_text().partition("[orders]")[0]
    start = start.replace('currency = "EUR"', '# FILL IN: Give it.\ncurrency = "USD"')
    gaps = """[orders]\ncommand = "echo []"\n# FILL IN: List them.\npaid = ["FILL IN"]\n"""
    (shop / "tillproof.toml").write_text(f"{start}{gaps}\n[support]  # mine\nbuyer_cap = 1\n")
    done = tillproof(tmp_path, "init", shop, "--finish")

    assert done.verdicts == {"plain-purchase": "pass"}, done.output
    text = (shop / "tillproof.toml").read_text()
    orders = tomllib.loads(text)["orders"]
    assert "refunded_cents as refunded" in orders["sql"]
    assert (orders["paid"], orders["pending"]) == (["paid"], ["pending"])
    assert ("FILL IN" in text, "[support]  # mine" in text) == (False, True)
