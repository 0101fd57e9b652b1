"""A page loads or calls JS SDK v5."""

from collections.abc import Iterator

from tillproof.core.scanning import RuleEntry, Severity
from tillproof.scan.browser_sdks import v5_buttons, v5_loads
from tillproof.scan.project import Project
from tillproof.scan.rule import Hit, Rule, Spot
from tillproof.scan.strings import files_of


def check(project: Project) -> Iterator[Hit]:
    for path, _, modules in files_of(project):
        for node in v5_loads(modules):
            yield Hit(Spot(path, node), "This loads JS SDK v5, which v6 supersedes.")
        for node in (node for module in modules for node in v5_buttons(module)):
            yield Hit(Spot(path, node), "These buttons come from JS SDK v5, which v6 supersedes.")


RULE = Rule(
    RuleEntry(
        id="js-sdk-v5",
        severity=Severity.NOTE,
        title="JS SDK v5, which v6 supersedes",
        risk="None today. PayPal calls v5 legacy, and still leads upgrades to it.",
        remedy="When you next rework the checkout, load /web-sdk/v6/core and use createInstance "
        "with a payment session.",
        scenario=None,
    ),
    check,
)
