"""The project uses Payments Standard, IPN, NVP or SOAP."""

from collections.abc import Iterator

from tillproof.core.scanning import RuleEntry, Severity
from tillproof.scan.classic import Classic, classic_places
from tillproof.scan.project import Project
from tillproof.scan.rule import Hit, Rule, Spot

_MESSAGES = {
    Classic.STANDARD: "This uses Payments Standard, a legacy API that Orders v2 replaces.",
    Classic.IPN: "This uses IPN or PDT, legacy notifications that webhooks replace.",
    Classic.NVP: "This uses one of PayPal's legacy NVP or SOAP APIs, which the REST APIs replace.",
}


def check(project: Project) -> Iterator[Hit]:
    for path, node, api in classic_places(project):
        yield Hit(Spot(path, node), _MESSAGES[api])


RULE = Rule(
    RuleEntry(
        id="classic-api",
        severity=Severity.WARNING,
        title="A classic API: Payments Standard, IPN, NVP or SOAP",
        risk="PayPal calls these APIs legacy, and has announced the end of support for NVP and "
        "SOAP without a date. The buyer can edit the price in a plain Payments Standard form.",
        remedy="Create and capture orders on the server with Orders v2, and replace IPN with "
        "verified webhooks.",
        scenario=None,
    ),
    check,
)
