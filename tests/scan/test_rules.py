from pathlib import Path

from tillproof.scan import rules
from tillproof.scenarios import catalogue

ENTRIES = [rule.entry for rule in rules.all_rules()]


def test_a_rule_is_named_after_its_file():
    files = sorted(path.stem for path in Path(rules.__file__).parent.glob("[!_]*.py"))
    assert [entry.id.replace("-", "_") for entry in ENTRIES] == files


def test_the_confirming_scenarios_exist():
    named = {each for entry in ENTRIES for each in (entry.scenario, *entry.further)}
    assert named - {None} <= {one.id for one in catalogue()}
