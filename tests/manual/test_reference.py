"""The manual and the code say the same."""

import re
import tomllib

import pytest
from support import ROOT

from tillproof.engine import load_shop
from tillproof.learn import path_file
from tillproof.learn.path import CheckoutPath
from tillproof.shop.file import records, schema
from tillproof.shop.file.values import Section

SOURCE = ROOT / "src" / "tillproof"
SET_BY_TILLPROOF = {"ALLOWED_HOSTS", "COMMAND", "FRONT", "PROCESS"}


def toml_in(page):
    return re.findall(r"```toml\n(.*?)```", page, re.S)


def test_the_generated_tables_and_counts_are_current(reference):
    behind = [path.name for path in reference.outdated(reference.pages())]
    assert behind == [], "Run .venv/bin/python scripts/reference.py, and commit what it writes."


def test_a_change_in_the_code_is_noticed(reference, monkeypatch):
    current = reference.pages()
    current |= reference.outdated(current)
    shorter = reference.catalogue()[:-1]
    monkeypatch.setattr(reference, "catalogue", lambda: shorter)
    assert {path.name for path in reference.outdated(current)} == {"README.md", "scenarios.md"}


@pytest.mark.parametrize(
    ("marker", "complaint"),
    [("", "Add <!-- generated: scenarios"), ("<!-- generated: gone -->", "Nothing generates")],
)
def test_a_table_needs_its_marker_and_a_marker_its_table(reference, marker, complaint):
    texts = reference.pages()
    texts = {p: text.replace("<!-- generated: scenarios -->", marker) for p, text in texts.items()}
    with pytest.raises(reference.ManualError, match=complaint):
        reference.outdated(texts)


def test_the_readmes_percentages_are_measured_ones(pages):
    claimed = set(re.findall(r"\d+%", pages["README.md"]))
    held_out = re.search(r".*were not tuned on.*", pages["docs/figures.md"])[0]
    assert claimed == set(re.findall(r"\d+%", held_out))


def test_every_variable_that_a_user_can_set_is_listed(pages):
    code = " ".join(file.read_text("utf-8") for file in SOURCE.rglob("*.py"))
    read = set(re.findall(r"\bTILLPROOF_([A-Z_]+)", code)) - SET_BY_TILLPROOF
    listed = pages["docs/commands.md"].partition("## Environment variables")[2]
    assert set(re.findall(r"TILLPROOF_(\w+)", listed)) == read


def test_every_folder_is_on_the_map(pages):
    folders = {file.parent.name for file in SOURCE.glob("*/__init__.py")}
    assert folders - set(re.findall(r"`(\w+)/`", pages["docs/architecture.md"])) == set()


def test_every_key_of_the_shop_file_is_explained(pages):
    names = ("shop-file", "network", "assistants", "reports", "mutating")
    written = " ".join(pages[f"docs/{name}.md"] for name in names)
    words = re.findall(r"\w+", re.sub(r"<!-- generated.*?<!-- end -->", "", written, flags=re.S))
    sections = [*Section.__subclasses__(), *records.Query.__subclasses__()]
    sections = [s for s in sections if s.__module__.startswith("tillproof.shop.")]
    assert {key for section in sections for key in section.key_names()} - set(words) == set()


def test_every_key_of_a_path_is_explained_and_the_example_is_one(pages):
    manual = pages["docs/paths.md"]
    sections = [s for s in Section.__subclasses__() if s.__module__ == CheckoutPath.__module__]
    keys = {key for section in sections for key in section.key_names()}
    assert keys - set(re.findall(r"\w+", manual)) == set()
    assert path_file.loads("\n".join(toml_in(manual))).access.secret == "{env.SHOP_SECRET}"


def test_the_shop_files_examples_are_one_valid_file(pages, tmp_path):
    first, *others = toml_in(pages["docs/shop-file.md"])
    (tmp_path / "tillproof.toml").write_text(first, encoding="utf-8")
    assert load_shop(tmp_path).spec.shop.name == "corner-shop"
    whole = tomllib.loads(first)
    for example in map(tomllib.loads, others):
        actions = example.pop("actions", {}) | {
            k: example.pop(k) for k in {"checkout"} & {*example}
        }
        whole |= {**example, "actions": whole["actions"] | actions}
    assert schema.Spec.model_validate(whole).services.keys() == {"db"}
