"""What the source must not hold."""

import re

import pytest
from support import ROOT


@pytest.mark.parametrize("folder", ["core", "rules", "wire", "scenarios", "engine", "shop"])
def test_only_the_provider_names_paypal(folder):
    files = (ROOT / "src" / "tillproof" / folder).rglob("*")
    sources = [file for file in files if file.suffix in (".py", ".toml", ".cjs")]
    assert sources
    assert [file.name for file in sources if "paypal" in file.read_text("utf-8").lower()] == []


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, such as Debian 12's, matches those wrongly. (?>...) is sound."""
    possessive = re.compile(r"(?<!\\)\)([*+?]|\{+[\d,]+\}+)\+")
    sources = (ROOT / "src").rglob("*.py")
    assert [file.name for file in sources if possessive.search(file.read_text("utf-8"))] == []
