"""A page loads or calls checkout.js."""

from collections.abc import Iterator

from tillproof.core.scanning import RuleEntry, Severity
from tillproof.scan.browser_sdks import v4_buttons, v4_loads
from tillproof.scan.project import Project
from tillproof.scan.rule import Hit, Rule, Spot
from tillproof.scan.strings import files_of


def check(project: Project) -> Iterator[Hit]:
    for path, _, modules in files_of(project):
        for node in v4_loads(modules):
            yield Hit(Spot(path, node), "This loads checkout.js, which PayPal has archived.")
        for node in (node for module in modules for node in v4_buttons(module)):
            message = "This button comes from checkout.js, which PayPal has archived."
            yield Hit(Spot(path, node), message)


RULE = Rule(
    RuleEntry(
        id="checkout-js-v4",
        severity=Severity.WARNING,
        title="checkout.js, version 4 of the browser SDK",
        risk="The script has been frozen since February 2019, and its payment calls use the "
        "deprecated Payments v1 API.",
        remedy="Load JS SDK v6, and create and capture the order on the server with Orders v2.",
        scenario=None,
    ),
    check,
)
