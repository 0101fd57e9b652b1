"""The manual and the code say the same, and the neutral parts stay neutral."""

import re
import tomllib

import pytest
from support import ROOT

from tillproof.engine import load_shop
from tillproof.learn import path_file
from tillproof.learn.path import CheckoutPath
from tillproof.scenarios import catalogue
from tillproof.shop.file import records, schema
from tillproof.shop.file.values import Section


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_manual_lists_the_catalogue():
    table = page("docs/scenarios.md").partition("| Scenario |")[2]
    listed = re.findall(r"^\| `(.+)` \| (.+) \|$", table, re.M)
    assert listed == [(scenario.id, scenario.title_for("PayPal")) for scenario in catalogue()]
    assert f"has {len(listed)} scenarios" in page("README.md")


def test_the_manual_names_every_key_of_the_shop_file():
    pages = ("shop-file", "network", "assistants", "reports", "mutating")
    words = set(re.findall(r"\w+", " ".join(page(f"docs/{name}.md") for name in pages)))
    sections = [*Section.__subclasses__(), *records.Query.__subclasses__()]
    sections = [s for s in sections if s.__module__.startswith("tillproof.shop.")]
    assert {key for section in sections for key in section.key_names()} - words == set()


def test_the_manual_names_every_key_of_a_path_and_its_example_is_one():
    manual = page("docs/paths.md")
    sections = [s for s in Section.__subclasses__() if s.__module__ == CheckoutPath.__module__]
    keys = {key for section in sections for key in section.key_names()}
    assert keys - set(re.findall(r"\w+", manual)) == set()
    path = path_file.loads("\n".join(re.findall(r"```toml\n(.*?)```", manual, re.S)))
    assert path.access.secret == "{env.SHOP_SECRET}"


def test_the_manuals_examples_are_one_valid_shop_file(tmp_path):
    first, *others = re.findall(r"```toml\n(.*?)```", page("docs/shop-file.md"), re.S)
    (tmp_path / "tillproof.toml").write_text(first, encoding="utf-8")
    assert load_shop(tmp_path).spec.shop.name == "corner-shop"
    whole = tomllib.loads(first)
    for example in map(tomllib.loads, others):
        actions = example.pop("actions", {}) | {
            k: example.pop(k) for k in {"checkout"} & {*example}
        }
        whole |= {**example, "actions": whole["actions"] | actions}
    assert schema.Spec.model_validate(whole).services.keys() == {"db"}


@pytest.mark.parametrize("folder", ["core", "rules", "wire", "scenarios", "engine", "shop"])
def test_only_the_provider_names_paypal(folder):
    files = (ROOT / "src" / "tillproof" / folder).rglob("*")
    sources = [file for file in files if file.suffix in (".py", ".toml", ".cjs")]
    assert sources
    assert [file.name for file in sources if "paypal" in file.read_text("utf-8").lower()] == []
