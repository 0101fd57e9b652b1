"""The prepared upgrade of the npm package, which is made anew for each run."""

import os
import subprocess
import sys

import pytest
from repairs import SHORTENED, saved_run
from support import ROOT, TILLPROOF, need, need_confinement, tillproof

UPGRADE = ROOT / "examples" / "express-cart" / "upgrade"
LONGEST_TRIVIAL_LINE = 20


def prepare(folder, **env):
    command = [sys.executable, UPGRADE / "prepare.py", folder]
    env = {**os.environ, **env}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


@pytest.fixture
def prepared(tmp_path):
    need("npm", "git")
    done = prepare(tmp_path / "prepared")
    assert done.returncode == 0, done.stderr
    return tmp_path / "prepared"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def telling(lines):
    """The lines that say more than `} else {` does, whatever their spacing and last mark."""
    squeezed = (b"".join(line.split()).rstrip(b",;") for line in lines)
    return {line for line in squeezed if len(line) > LONGEST_TRIVIAL_LINE}


@pytest.mark.parametrize(
    "program", [SHORTENED, pytest.param(TILLPROOF, marks=pytest.mark.long)], ids=["short", "whole"]
)
def test_the_loop_takes_it_from_its_findings_to_none(prepared, program):
    need("mongod")
    need_confinement()
    untouched = contents(prepared / "shop")
    given = ("--patch", "upgrade.patch", "--accept-actions", "actions.toml")
    flags = ("--search", "3", "--out", "out.patch")
    known = {"cart-shrunk-after-cancel", "capture-pending", "capture-500-after-commit"}
    more = {"ALSO_PLAYED": " ".join([*known, "pending-then-settled", "buyer-never-returns"])}
    how = {"program": program, "env": more, "downloads": True}
    done = tillproof(prepared, "upgrade", "shop", *given, *flags, **how)
    report = done.report

    assert (done.code, report["outcome"]) == (0, "verified"), done.output
    assert report["made_by"] == ["prepared"]
    assert "Made by  prepared patch" in done.output
    before, after = report["before"], report["after"]
    assert known <= set(before["failures"])
    assert before["old_code"] > 0
    assert (after["failures"], after["old_code"]) == ([], 0)
    assert report["search"]["schedules"] > 0
    assert contents(prepared / "shop") == untouched

    results = saved_run(after)["results"]
    passed = {result["scenario"] for result in results if result["verdict"] == "pass"}
    assert {*before["failures"], "forged-event"} <= passed
    patch = (prepared / "out.patch").read_text()
    assert '+    "@paypal/paypal-server-sdk"' in patch
    assert "/web-sdk/v6/core" in patch


def test_no_line_of_the_shop_is_copied(prepared):
    theirs = telling(b"\n".join(contents(prepared / "shop").values()).splitlines())
    patch = (prepared / "upgrade.patch").read_bytes().splitlines()
    added = telling(line[1:] for line in patch if line.startswith(b"+"))
    removed = telling(line[1:] for line in patch if line.startswith(b"-"))
    kept_here = telling(b"\n".join(contents(UPGRADE).values()).splitlines())

    assert len(removed & theirs) > 50  # So the comparison does know the shop's lines.
    assert len(added & kept_here) > 200
    assert (added | kept_here) & theirs == set()


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "upgrade.patch").write_text("mine")
    done = prepare(tmp_path)
    assert done.returncode == 2
    assert "upgrade.patch is already there" in done.stderr
    assert contents(tmp_path) == {tmp_path / "upgrade.patch": b"mine"}


def test_a_missing_program_is_named(tmp_path):
    done = prepare(tmp_path, PATH=str(tmp_path))
    assert (done.returncode, done.stderr) == (2, "error: npm is needed, and is not on PATH.\n")
    assert list(tmp_path.iterdir()) == []
