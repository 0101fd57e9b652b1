"""The shops that are built on the guard, under proof."""

import pytest
from support import ROOT, tillproof

SHOP = ROOT / "examples" / "guarded-shop"
CHECKOUTS = ["guarded-fastapi", "guarded-django"]


@pytest.mark.parametrize(
    ("flags", "least"),
    [
        ((), 117),
        pytest.param(("--variant", "authorize"), 124, marks=pytest.mark.long),
        pytest.param(("--variant", "yen"), 115, marks=pytest.mark.long),
    ],
)
def test_the_guarded_shop_passes_the_whole_catalogue(tmp_path, flags, least):
    proof = tillproof(tmp_path, "prove", SHOP, "--strict", *flags)
    assert proof.code == 0, proof.output
    assert len(proof.having("pass")) >= least


@pytest.mark.long
def test_a_search_finds_nothing_in_the_guarded_shop(tmp_path):
    proof = tillproof(tmp_path, "explore", SHOP, "--schedules", 500)
    covered = proof.report["coverage"]
    idle = sum(covered[depth]["pruned"].get("idle", 0) for depth in ("singles", "pairs"))
    assert (proof.code, covered["inconclusive"]) == (0, {}), proof.output
    assert len(proof.having("pass")) == 500 - idle >= 480, proof.output


@pytest.mark.parametrize("name", CHECKOUTS)
def test_the_manuals_checkouts_are_the_examples_and_they_work(tmp_path, name):
    folder = ROOT / "examples" / name
    assert (folder / "checkout.py").read_text() in (ROOT / "docs" / "guard.md").read_text()
    only = ["instrument-declined-then-retry", "buyer-leaves-after-lost-answer"]
    proof = tillproof(tmp_path, "prove", folder, *(f"--only={scenario}" for scenario in only))
    assert proof.having("pass") >= set(only), proof.output
