"""How a shop starts, as worked out from its source alone."""

import json
import sqlite3
import tomllib
from contextlib import closing

import pytest

from tillproof.core.errors import HarnessError, InputError
from tillproof.core.results import Problem
from tillproof.learn.drafting.buying.webhook import likely_paths
from tillproof.learn.drafting.mending import mend_the_scripts, mend_the_start
from tillproof.learn.drafting.provable import check_provable
from tillproof.learn.drafting.starting.plan import plan
from tillproof.learn.drafting.starting.project import Project
from tillproof.learn.drafting.wishes import Wishes
from tillproof.shop.file import reach

DATABASE = object()
REAL = "EKj9real0secret1of2the3user4x"


def lay(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is DATABASE:
            with closing(sqlite3.connect(path)) as connection:
                connection.execute("create table orders (id)")
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content))
    return Project(folder, folder / "tillproof.toml")


def drafted(folder, files, answers=(), **wishes):
    answers = list(answers)
    wishes = Wishes(folder, folder / "tillproof.toml", **wishes)
    ask = lambda _question: answers.pop(0) if answers else ""  # noqa: E731
    return plan(lay(folder, files), wishes, lambda _event: None, ask)[0]


def written(folder, files, **more):
    draft = drafted(folder, files, **more)
    assert reach.local_ports(draft.file()) == set()
    return tomllib.loads(draft.text())


@pytest.mark.parametrize(
    ("files", "start", "env"),
    [
        (
            {
                "manage.py": "from django.core.management import execute_from_command_line",
                "site/settings.py": "INSTALLED_APPS = []\nDB = env.db('DATABASE_URL')\n"
                "ID = os.environ.get('PAYPAL_CLIENT_ID', '')\nHOME = os.getenv('SITE_URL')",
                "db.sqlite3": DATABASE,
            },
            "python3 manage.py runserver --noreload 127.0.0.1:{port}",
            {
                "DATABASE_URL": "sqlite:///{data}/shop/db.sqlite3",
                "PAYPAL_CLIENT_ID": "{paypal.client_id}",
                "SITE_URL": "{url}",
            },
        ),
        (
            {
                "store/__init__.py": "from flask import Flask\ndef create_app():\n"
                "    os.environ.get('SQLALCHEMY_DATABASE_URI', 'sqlite:///shop.db')\n"
                "    os.environ['PAYPAL_CLIENT_SECRET']; os.getenv('MAIL_PORT', 587)",
                "instance/shop.db": DATABASE,
            },
            "python3 -m flask --app store run --no-reload --port {port}",
            {
                "SQLALCHEMY_DATABASE_URI": "sqlite:///{data}/shop/instance/shop.db",
                "PAYPAL_CLIENT_SECRET": "{paypal.secret}",
                "MAIL_PORT": "{mail.port}",
            },
        ),
        (
            {
                "package.json": {"scripts": {"start": "nodemon server.js"}},
                "server.js": "const { PAYPAL_SECRET, PORT = 8888 } = process.env;\n"
                "open(process.env.DB_FILE || './data/shop.db');\n"
                "const back = process.env.PAYPAL_RETURN_URL ?? 'http://localhost:8888/paid';",
            },
            "node server.js",
            {
                "DB_FILE": "{data}/shop/data/shop.db",
                "PAYPAL_SECRET": "{paypal.secret}",
                "PAYPAL_RETURN_URL": "{url}/paid",
                "PORT": "{port}",
            },
        ),
        (
            {
                "package.json": {"dependencies": {"next": "15"}},
                "node_modules/next/package.json": {},
                "prisma/schema.prisma": 'url = env("DATABASE_URL")',
                "prisma/dev.db": DATABASE,
                ".env.example": 'DATABASE_URL="file:./dev.db"\nNEXT_PUBLIC_PAYPAL_CLIENT_ID=\n',
            },
            "node_modules/.bin/next dev --port {port}",
            {
                "DATABASE_URL": "file:{data}/shop/prisma/dev.db",
                "NEXT_PUBLIC_PAYPAL_CLIENT_ID": "{paypal.client_id}",
            },
        ),
        (
            {
                "artisan": "",
                "package.json": {"scripts": {"dev": "vite"}},
                "config/paypal.php": "<?php env('PAYPAL_SANDBOX_CLIENT_SECRET', '');",
                "config/database.php": "<?php env('DB_URL'); env('DB_DATABASE', path());",
                "database/database.sqlite": DATABASE,
            },
            "php artisan serve --no-reload --host=127.0.0.1 --port={port}",
            {
                "DB_DATABASE": "{data}/shop/database/database.sqlite",
                "PAYPAL_SANDBOX_CLIENT_SECRET": "{paypal.secret}",
                "APP_URL": "{url}",
            },
        ),
        (
            {
                "bin/rails": "",
                "Gemfile": "",
                "config/initializers/pay.rb": 'ENV.fetch("PAYPAL_CLIENT_ID"); ENV["DATABASE_URL"]',
                "storage/development.sqlite3": DATABASE,
            },
            "ruby bin/rails server --binding 127.0.0.1 --port {port} --pid {data}/rails.pid",
            {
                "DATABASE_URL": "sqlite3:{data}/shop/storage/development.sqlite3",
                "PAYPAL_CLIENT_ID": "{paypal.client_id}",
            },
        ),
    ],
    ids=["Django", "Flask", "Express", "Next.js", "Laravel", "Rails"],
)
def test_each_framework(tmp_path, files, start, env):
    file = written(tmp_path, files)
    assert (file["shop"]["start"], file["shop"]["cwd"]) == (start, "{data}/shop")
    assert {name: file["shop"]["env"].get(name) for name in env} == env
    assert file["seed"]["protect"] == ["."]


@pytest.mark.parametrize(
    ("given", "start"),
    [
        ("python manage.py runserver 8000", "python manage.py runserver --noreload {port}"),
        ("MODE=dev PORT=3000 node app.js", "node app.js"),
        ("php -S localhost:8080 -t public", "php -S localhost:{port} -t public"),
        ("gunicorn app:app", "gunicorn app:app --bind 127.0.0.1:{port}"),
        ("../venv/bin/flask run -p 5000", "{folder}/../venv/bin/flask run -p {port}"),
        ("node FOLDER/app.js", "node {data}/shop/app.js"),
    ],
)
def test_a_given_command_starts_the_copy_on_its_own_port(tmp_path, given, start):
    shop = written(tmp_path, {}, start=given.replace("FOLDER", str(tmp_path)))["shop"]
    assert (shop["start"], shop["env"]["PORT"]) == (start, "{port}")


@pytest.mark.parametrize("loads", ["require('dotenv').config();", ""])
def test_no_credential_of_the_users_is_written(tmp_path, loads):
    names = ("PAYPAL_CLIENT_SECRET", "SESSION_SECRET", "SMTP_PASS", "LICENCE")
    settings = "".join(f"{name}={REAL}\n" for name in names)
    settings += f"QUEUE=amqp://me:{REAL}@localhost:5672\nCURRENCY=CHF\nSEARCH_PORT=9200\n"
    files = {"app.js": f"{loads} app.listen(process.env.PORT)", ".env": settings}
    draft = drafted(tmp_path, files, start=f"MAIL_TOKEN={REAL} node app.js", env={"X_KEY": REAL})
    assert REAL not in draft.text()
    assert draft.borrowed == {"MAIL_TOKEN": REAL, "X_KEY": REAL}
    assert draft["shop.env"]["X_KEY"] == "{env.X_KEY}"
    assert draft["shop.env"].get("CURRENCY") == (None if loads else "CHF")
    assert "SEARCH_PORT" not in draft["shop.env"]


def test_variables_that_override_a_settings_file(tmp_path):
    files = {
        "app.js": "keys.forEach((key) => { config[key] = process.env[key]; }); app.listen(port)",
        "config/settings.json": {"siteUrl": "http://localhost:99", "paymentProvider": "stripe"}
        | {"mailHost": "smtp.example.com", "mailPort": 587, "title": "Hats"},
        "config/paypal.json": {"client_id": REAL},
    }
    assert written(tmp_path, files)["shop"]["env"] == {
        "client_id": "{paypal.client_id}",
        "siteUrl": "{url}",
        "paymentProvider": "paypal",
        "mailHost": "127.0.0.1",
        "PORT": "{port}",
    }


def test_a_database_outside_the_folder_is_copied_or_refused(tmp_path):
    lay(tmp_path, {"live.db": DATABASE})
    wishes = {"start": "node app.js", "database": str(tmp_path / "live.db")}
    with pytest.raises(InputError, match="no variable was found that names it"):
        drafted(tmp_path / "shop", {"app.js": ""}, **wishes)
    file = written(tmp_path / "shop", {"app.js": "process.env.DB_PATH"}, **wishes)
    assert file["shop"]["env"]["DB_PATH"] == "{data}/db/live.db"
    assert file["seed"]["copy"]["db/live.db"] == "../live.db"
    assert "../live.db" in file["seed"]["protect"]


def test_whatever_names_the_original_is_pointed_at_the_copy(tmp_path):
    lay(tmp_path, {"live.db": DATABASE})
    live = str(tmp_path / "live.db")
    wishes = {"start": f"./serve --db {live}", "env": {"BOOKS": f"sqlite:///{live}"}}
    shop = written(tmp_path / "shop", {"serve": ""}, database=live, **wishes)["shop"]
    assert shop["start"] == "./serve --db {data}/db/live.db"
    assert shop["env"]["BOOKS"] == "sqlite:///{data}/db/live.db"
    with pytest.raises(InputError, match="holds a password"):
        drafted(tmp_path / "shop", {}, start=f"./serve --mail smtp://me:{REAL}@localhost")


def test_a_database_elsewhere_needs_consent(tmp_path):
    with pytest.raises(InputError, match="--allow-remote"):
        drafted(tmp_path, {}, start="node app.js", database="postgres://db.invalid/shop")


def test_what_cannot_be_told_is_asked(tmp_path):
    files = {"shop.py": "os.environ['REGION']", "orders.sqlite": DATABASE}
    with pytest.raises(InputError, match="--start"):
        drafted(tmp_path, files)
    shop = written(tmp_path, {}, answers=["./serve", "north"])["shop"]
    assert (shop["start"], shop["env"]["REGION"]) == ("./serve", "north")


def test_missing_packages_are_installed_outside_the_folder(tmp_path):
    files = {"package.json": {"dependencies": {"express": "4"}}, "app.js": "app.listen(4100)"}
    file = written(tmp_path, files)
    assert "cd {cache}/node && npm install" in file["setup"]["run"][0]
    assert file["seed"]["link"] == {"shop/node_modules": "{cache}/node/node_modules"}
    assert file["shop"]["url"] == "http://localhost:4100"


def test_a_failed_start_is_mended(tmp_path):
    files = {"app.py": "class Settings:\n    paypal_client_id: str"}
    draft, project = drafted(tmp_path, files, start="./serve"), lay(tmp_path, {})
    problem = Problem(message="It died.", output="Missing PAYPAL_CLIENT_ID and NEVER_READ")
    assert mend_the_start(draft, project, problem) == "The shop needs PAYPAL_CLIENT_ID."
    assert draft["shop.env"]["PAYPAL_CLIENT_ID"] == "{paypal.client_id}"
    assert mend_the_start(draft, project, problem) is None


def test_scripts_that_the_source_does_not_name_are_copied_or_allowed(tmp_path):
    draft, project = drafted(tmp_path, {}, start="./serve"), lay(tmp_path, {})
    lost = {"https://unpkg.com/vue@3.4.0/dist/vue.js", "https://tracker.invalid/t.js"}
    assert mend_the_scripts(draft, project, lost)
    assert draft["hosts.files"] == {"unpkg.com": "{cache}/cdn/unpkg.com"}
    assert mend_the_scripts(draft, project, lost) is None
    assert mend_the_scripts(draft, project, {"https://cdn.jsdelivr.net/gh/some/one/a.js"})
    assert draft.file().spec.hosts.allow == ("cdn.jsdelivr.net",)


def test_a_gap_is_marked_at_its_line(tmp_path):
    draft = drafted(tmp_path, {}, start="./serve")
    draft.gaps = {("actions", "finish"): "Say\nhow.", ("orders", "paid"): "List them."}
    lines = draft.text().split("\n")
    shown = [lines[line - 2 : line] for line, _, _ in draft.open_lines()]
    assert shown == [
        ["# FILL IN: Say how.", "# finish = ..."],
        ["# FILL IN: List them.", 'paid = ["FILL IN"]'],
    ]


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"package.json": {"dependencies": {"stripe": "14"}}}, "Stripe"),
        ({"a.js": "fetch('https://api-m.paypal.com/v1/billing/subscriptions')"}, "Subscriptions"),
    ],
)
def test_what_cannot_be_proved_is_said_at_once(tmp_path, files, named):
    lay(tmp_path, files)
    with pytest.raises(HarnessError, match=named):
        check_provable(tmp_path, lambda _event: None, anyway=False)
    lay(tmp_path, {"b.js": "fetch('https://api-m.paypal.com/v2/checkout/orders')"})
    told = []
    check_provable(tmp_path, told.append, anyway=False)
    assert [named in notice.text for notice in told if notice.warning] == [True]


def test_webhooks_are_looked_for_under_prefixes_and_among_files():
    sources = {
        "app.js": "app.use('/pay', routes); app.post('/stripe/webhook'); router.post('/notify')",
        "app/api/paypal/webhook/route.ts": "",
    }
    paths = likely_paths(sources.items())
    assert {"/pay/notify", "/api/paypal/webhook"} <= set(paths)
    assert not any("stripe" in path for path in paths)
