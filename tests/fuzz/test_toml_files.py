"""A shop file, scenario file or path is read, or refused in our words with its place."""

import json
import tomllib
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import pytest
from fuzz.mutating import changed, nested, seeded, spliced
from hypothesis import example, given
from hypothesis import strategies as st
from support import ROOT

from tillproof.core.errors import InputError
from tillproof.engine import load_shop
from tillproof.engine.scenario_files import as_toml, scenarios_of
from tillproof.learn import path_file
from tillproof.learn.path import CheckoutPath
from tillproof.scenarios import Move, Scenario, catalogue
from tillproof.shop.file import reach, schema
from tillproof.shop.file.source import Source
from tillproof.shop.file.values import Section


class Raw(str):
    """TOML as it stands."""


def inline(value):
    if isinstance(value, Raw):
        return value
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(k)} = {inline(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def toml(table):
    return "".join(f"{inline(key)} = {inline(value)}\n" for key, value in table.items())


CLUB = (ROOT / "tests/club/tillproof.toml").read_text("utf-8")
SHOP = tomllib.loads((ROOT / "src/tillproof/demo/tillproof.toml").read_text("utf-8")) | {
    "variants": {"other": {"shop": {"name": "other"}}},
    "mutants": [{"name": "m", "scenarios": "s", "patch": "m.diff"}],
    "known": [{"rule": "exact", "scenario": "cart-*", "reason": "Ticket 4"}],
    "baskets": [{"items": {"cap": 2}, "total": "44.00"}],
    "hosts": {"allow": ["a.example"], "stub": {"b.example": {"status": 200, "json": {"a": 1}}}},
    "services": {"db": {"start": "db {db.port}", "port": 5544}},
    "seed": {"copy": {"shop": "."}, "after_start": ["true"]},
    "setup": {"run": "true", "inputs": ["a"]},
}
PATH = """
url = "https://shop.example/"
buyer = { country = "GB" }
access = { secret = "{env.KEY}", timeout_s = 5 }
known = { requests = ["GET /*"] }
[steps]
add = [{ goto = "/hat" }, { select = ["role:combobox:Size", "css:#size"], value = "M" }]
checkout = [{ fill = "label:Email", value = "{buyer.email}", optional = true }]
[expect]
payment = ["methods"]
order_button = "role:button:Pay"
"""
SCENARIO = """
[[scenario]]
id = "mine"
title = "Mine"
faults = [{ operation = "capture", effect = "error", occurrence = 2, status = 504, wait_s = 1 }]
steps = [
  { do = "add", sku = "ball", quantity = 2 }, { do = "checkout", tab = "a" }, "approve",
  { do = "finish", times = 2 }, { do = "support", amount = "5" },
  { do = "drop", events = ["paid"] },
]
"""

NUMBERS = ["nan", "-inf", "1e400", "1e-400", "1e99", "1e99999999999999999999", "9" * 99, "9" * 5000]
NUMBERS += ["0x" + "f" * 5000, "-0.0", "19.99", "1e3", "2026-01-01", "07:00:00", "999999999999"]
TEXTS = ["", " ", "\0", "{", "{port}", "{port:int}", "{env.PATH}", "{env.PATH:int}", "{nope}", "*"]
TEXTS += [
    "http://[",
    "http://localhost:{port}",
    "http://h:{port}{port}0000",
    "http://h:99999",
    "9" * 12,
]
TEXTS += [
    "regex:(",
    "regex:a{99999999999}",
    "json:$[",
    "css:[",
    "css:a",
    "x" * 300,
    "always",
    "../a",
]
TEXTS += [
    "mysql://[",
    "postgres://h",
    "checkout",
    "restock",
    "plant",
    "²",
    "http://h:{port:number}",
]
KEYS = {key for section in Section.__subclasses__() for key in section.key_names()}
KEYS |= {*schema.Orders.key_names(), *Move.model_fields, *Scenario.model_fields}
KEY = st.sampled_from([*sorted(KEYS), "", "str", "a.b", "\0"])
VALUE = nested(
    st.sampled_from([*map(Raw, NUMBERS), *TEXTS, True, 0, -1, 1, 2**63]) | st.text(max_size=4), KEY
)
TYPED = st.sampled_from([*"\"'[]{}=,.#\\\n\r\t\0 é“\u00a0\ufeff", "", '"""', "[[", "\\u", "1e9"])
BYTES = TYPED.map(str.encode) | st.binary(max_size=2)


def damaged(text):
    tables = changed(tomllib.loads(text), VALUE, KEY).map(lambda table: toml(table).encode())
    return tables | spliced(text.encode(), BYTES)


@contextmanager
def read_or_refused(file):
    try:
        yield
    except InputError as error:
        assert error.message.startswith(str(file))
        assert error.hint
        assert len(str(error)) < 3000


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "tillproof.toml"


def use_shop(file, data, variant=None):
    file.write_bytes(data)
    with read_or_refused(file):
        shop = load_shop(file, variant)
        for sku, price in shop.pricing.prices.items():
            assert Decimal(shop.product_values(sku, 1)["product.price"]) == price > 0
            assert shop.pricing.least(((sku, 10**9),)) >= 0
        assert all(0 < port < 65536 for port in reach.local_ports(shop))
        assert all(host for _, host in reach.remote_hosts(shop))
        assert shop.has_mail_sink in (True, False)
        return shop


def test_the_samples_are_sound(file):
    assert use_shop(file, toml(SHOP).encode(), "other").spec.shop.name == "other"
    assert path_file.loads(PATH).buyer.country == "GB"
    file.write_text(SCENARIO)
    assert scenarios_of(None, [file])[-1].id == "mine"


@seeded(300)
@given(changed(SHOP, VALUE, KEY), st.sampled_from([None, "other"]))
def test_a_shop_file_with_odd_values(file, table, variant):
    use_shop(file, toml(table).encode(), variant)


@seeded(200)
@given(damaged(CLUB))
@example(CLUB.replace('"{port}"', '"{port:int}"').encode())
@example(CLUB.replace("ready =", 'url = "http://localhost:{env.PATH:int}"\nready =').encode())
def test_a_damaged_shop_file(file, data):
    use_shop(file, data)


@seeded(60)
@given(st.integers(1, 10**12 - 1), st.sampled_from(['"{}"', "{}", "'{}'", '" {} "', "{}0"]))
def test_a_price_is_read_to_the_cent(file, cents, form):
    price = form.format(f"{cents // 100}.{cents % 100:02}")
    shop = use_shop(file, CLUB.replace('"4.95"', price).encode())
    assert shop.pricing.prices["ball"] * 100 == cents


@seeded(40)
@given(st.integers(0, 1500), st.integers(0, 40), st.integers(0, 300))
def test_a_key_is_found_on_its_line(comments, before, after):
    steps = ['{ get = "/" },'] * before + ['{ post = "/" },'] + ['{ get = "/" },'] * after
    lines = [*["# ["] * comments, "a = '''", "add = [", "'''", "[actions]", "add = [", *steps, "]"]
    place = Source("f", "\n".join(lines)).place(("actions", "add", before, "post"))
    assert place == f"f, line {comments + before + 6}, actions.add[{before}].post"


@seeded(200)
@given(damaged(SCENARIO))
def test_a_scenario_that_is_read_is_written_back_the_same(file, data):
    file.write_bytes(data)
    mine = []
    with read_or_refused(file), pytest.MonkeyPatch.context() as patch:
        patch.setattr("tillproof.engine.scenario_files.catalogue", lambda _pricing: [])
        mine = scenarios_of(None, [file])
    for scenario in mine:
        assert Scenario.model_validate(tomllib.loads(as_toml(scenario))["scenario"][0]) == scenario


def test_so_is_every_scenario_of_the_catalogue():
    for scenario in catalogue():
        assert Scenario.model_validate(tomllib.loads(as_toml(scenario))["scenario"][0]) == scenario


@seeded(250)
@given(damaged(PATH))
def test_a_path_that_is_read_is_written_back_the_same(file, data):
    file.write_bytes(data)
    path = None
    with read_or_refused(file):
        path = path_file.load(file)
    if path:
        assert path_file.loads(path_file.dumps(path)) == path
        healed = path.model_copy(update={"version": path.version + 1})
        assert path_file.loads(path_file.with_heal(path_file.read_text(file), healed)) == healed


@seeded(100)
@given(
    st.text(max_size=12) | st.lists(TYPED | st.sampled_from("\x1b\x7f\b\x85\u2028")).map("".join)
)
def test_any_text_of_a_page_survives_in_a_path(file: Path, text):
    table = tomllib.loads(PATH) | {"product": {"name": text}, "known": {"errors": [text]}}
    table["steps"]["add"].append({"click": f"text:a{text}"})
    path = CheckoutPath.model_validate(table)
    path_file.write(file, path_file.dumps(path))
    assert path_file.load(file) == path
    assert path_file.loads(path_file.with_heal(PATH, path)) == path
