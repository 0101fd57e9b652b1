"""The worked examples of the architecture page work."""

import re
import textwrap

import pytest
from histories import found, history, order, seen
from scan_cases import hits
from support import tillproof

from tillproof.demo import FOLDER


@pytest.fixture
def example(pages):
    def under(heading):
        section = pages["docs/architecture.md"].partition(f"## {heading}\n")[2]
        return textwrap.dedent(re.search(r"```\w+\n(.*?) *```", section, re.S)[1])

    return under


def defined_by(code):
    names = {}
    exec(code, names)
    return names


def test_the_careful_shop_passes_the_scenario(example, tmp_path):
    (tmp_path / "new.toml").write_text(example("Adding a scenario"))
    flags = ("--variant", "careful", "--scenarios", "new.toml", "--only", "capture-503-*")
    proof = tillproof(tmp_path, "prove", FOLDER, *flags)
    assert proof.verdicts == {"capture-503-after-commit": "pass"}


def test_the_money_rule_holds_and_breaks(example):
    rule = defined_by(example("Adding a money rule"))["bounded"]
    assert rule(history(seen(order(refunded="48.00")))) == []
    assert found(rule(history(seen(order(refunded="49.00"))))) == [
        ("refund-counted-twice", "48.00")
    ]


def test_the_scan_rule_finds_its_line(example):
    rule = defined_by(example("Adding a scan rule"))["RULE"]
    code = 'API = "https://api-m.paypal.com"\nHOOK = "YOUR_WEBHOOK_ID"\nOTHER = "WH-1"\n'
    assert [hit.spot.node.line for hit in hits(rule, {"paypal.py": code})] == [2]
