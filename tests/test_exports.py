"""What a package says that it exports is there, and it exports all that it gathers."""

import ast
import re
from importlib import import_module

import pytest
from support import ROOT

import tillproof
from tillproof import guard, library
from tillproof.guard import errors

SOURCE = ROOT / "src"
DOORS = sorted(path for path in SOURCE.rglob("__init__.py") if "__all__" in path.read_text("utf-8"))


@pytest.mark.parametrize("path", DOORS, ids=lambda path: path.parent.name)
def test_a_package_has_what_it_lists_and_lists_what_it_gathers(path):
    package = import_module(".".join(path.parent.relative_to(SOURCE).parts))
    assert [name for name in package.__all__ if not hasattr(package, name)] == []
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    imported = {n.asname or n.name for n in nodes if isinstance(n, ast.alias)}
    used = {n.id for n in nodes if isinstance(n, ast.Name)}
    text = path.read_text("utf-8")
    annotating = {name for name in imported if re.search(rf'(:|->) "[^"]*\b{name}\b', text)}
    assert imported - used - annotating - set(package.__all__) == set()


def test_the_root_exports_the_whole_library():
    own = {n for n, v in vars(library).items() if getattr(v, "__module__", "") == library.__name__}
    assert {"load_shop", "prove"} <= own <= set(tillproof.__all__)


def test_the_guard_exports_every_error_that_it_raises():
    kinds = {n for n, v in vars(errors).items() if isinstance(v, type)}
    kinds = {name for name in kinds if issubclass(getattr(errors, name), guard.GuardError)}
    assert {"GuardError"} < kinds <= set(guard.__all__)


def test_what_the_manual_imports_can_be_imported():
    pages = "\n".join(p.read_text("utf-8") for p in (ROOT / "README.md", *ROOT.glob("docs/*.md")))
    imports = re.findall(r"^from (tillproof[\w.]*) import ([\w, ]+)$", pages, re.M)
    named = [(module, name) for module, names in imports for name in names.split(", ")]
    assert named
    assert [pair for pair in named if not hasattr(import_module(pair[0]), pair[1])] == []
