"""The short commands, as a user types them."""

import json
import subprocess
import sys

import pytest
from monitor.watching import CHANGED, DOWN, HEALED, PATH, PICTURE, URL, Watch, seen
from typer.testing import CliRunner

from tillproof.cli import app, monitor_store
from tillproof.core.clock import Clock
from tillproof.learn import path_file


@pytest.fixture
def monitor(database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.toml").write_text(PATH)
    (tmp_path / "bad.toml").write_text(PATH.replace("click", "clack"))

    def invoke(*arguments, code=0):
        done = CliRunner().invoke(app, ["monitor", *arguments], catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done.output

    return invoke


@pytest.fixture
def watch(database):
    return Watch(database, Clock())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("add shop.toml --every 59s", "too short.\n  hint: Give from 1m to 7d."),
        ("add shop.toml --every 5", "a unit"),
        ("add shop.toml --keep 1h", "--keep 1h is too short"),
        ("add shop.toml --max-cost NaN", "--max-cost cannot be"),
        ("add shop.toml --alert json://127.0.0.1:1 --alert nope", "--alert number 2 is not"),
        ("add shop.toml --heartbeat ftp://x/SECRET", "--heartbeat is not a web address"),
        ("add shop.toml --model nobody:x", "nobody"),
        ("add shop.toml --header a:b", "not a header's name"),
        ("add shop.toml --proxy ftp://me:SECRET@x", "proxy is not an address"),
        ("add shop.toml --name a\x1bb", "cannot be called"),
        ("add bad.toml", "bad.toml"),
        ("add gone.toml", "no path file"),
        ("add shop.example", "neither a file nor a web address"),
        ("add ftp://shop.example", "not a web address"),
        ("add", "nothing to add"),
        ("add --name shop", "no monitor 'shop'"),
        ("pause shop", "no monitor 'shop'"),
        ("run --once", "no monitors"),
    ],
)
def test_bad_input_is_named_and_saves_nothing(monitor, line, words):
    output = monitor(*line.split(), code=2)
    assert words in output
    assert "SECRET" not in output
    assert "There are no monitors" in monitor("list")


def test_adding_again_changes_only_what_is_given(monitor, watch, tmp_path):
    alert = "json://me:SECRET@127.0.0.1:1/SECRET"
    output = monitor("add", "shop.toml", "--every", "1m", "--alert", alert, "--keep", "1w")
    watch.play(CHANGED, HEALED)
    output += monitor("add", URL, "--name", "shop", "--every", "1h30m")
    shown = watch.shown()
    assert (shown.every_s, shown.keep_s, shown.version) == (5400, 604_800, 2)
    assert shown.recipients == ("JSON at 127.0.0.1:1",)
    output += monitor("add", "--name", "shop", "--proxy", "http://me:SECRET@127.0.0.1:1")
    output += monitor("list", "--json", "list.json") + monitor("show", "shop", "--json", "one.json")
    assert "SECRET" not in output + "".join(file.read_text() for file in tmp_path.glob("*.json"))
    assert path_file.loads(monitor("export", "shop")).access.proxy.endswith("SECRET@127.0.0.1:1")
    assert "nobody" in monitor("add", "--name", "shop", "--no-alerts")


def test_a_default_name_does_not_replace_another_shop(monitor, tmp_path):
    monitor("add", "shop.toml")
    (tmp_path / "shop.toml").write_text(PATH.replace(":1/", ":2/"))
    assert "already watches another address" in monitor("add", "shop.toml", code=2)
    assert ":2/" in monitor("add", "shop.toml", "--name", "shop")


def test_show_has_the_heal_the_incident_and_the_screenshot(monitor, watch, tmp_path):
    monitor("add", "shop.toml")
    watch.play(CHANGED, HEALED, DOWN, seen("down", "[red]Sold out\x1b[2J"))
    output = monitor("show", "shop", "--screenshot", "last.jpg")
    for words in ("version 2, healed", "text:Buy", "still open", "[red]Sold out", "not yet conf"):
        assert words in output
    assert "\x1b" not in output
    assert (tmp_path / "last.jpg").read_bytes() == PICTURE
    monitor("export", "shop", "--out", "healed.toml")
    assert path_file.load(tmp_path / "healed.toml").version == 2
    assert monitor("export", "shop", "--version", "1") == PATH


def test_pause_resume_and_remove(monitor, tmp_path):
    def status():
        monitor("list", "--json", "list.json")
        return [
            one["status"] for one in json.loads((tmp_path / "list.json").read_text())["monitors"]
        ]

    monitor("add", "shop.toml")
    assert "Did you mean shop?" in monitor("remove", "shoop", code=2)
    assert (monitor("pause", "shop"), status()) == ("Paused shop.\n", ["paused"])
    assert "Every monitor is paused" in monitor("run", "--once", code=2)
    assert (monitor("resume", "shop"), status()) == ("Resumed shop.\n", ["new"])
    monitor("remove", "shop")
    assert status() == []


def test_a_test_alert_goes_to_each_recipient(monitor, mailbox, hook):
    monitor("add", "shop.toml", "--alert", hook.url, "--alert", mailbox.url)
    hook.status = 500
    output = monitor("test-alert", "shop", code=3)
    assert f"unsent  JSON at {hook.address}" in output
    assert "500" in output
    assert mailbox.subjects() == ["test alert"]


def test_a_missing_extra_is_named(monitor, monkeypatch):
    monkeypatch.setattr(monitor_store, "find_spec", lambda name: name != "dbos")
    assert 'pip install ".[monitor]"' in monitor("list", code=2)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "tillproof", "monitor", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "tillproof.cli.monitor" in imports
    heavy = ("sqlalchemy", "alembic", "dbos", "apprise", "playwright")
    assert [name for name in heavy if name in imports] == []
