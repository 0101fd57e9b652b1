"""The amount is compared, and its currency is not."""

from collections.abc import Iterator

from tillproof.core.scanning import Confidence, RuleEntry, Severity
from tillproof.scan.facts.notices import notice_of
from tillproof.scan.facts.payments import (
    amount_tests,
    events_leading_to,
    is_checked_unseen,
    tests_the_currency,
)
from tillproof.scan.flow.events import Act, Test
from tillproof.scan.project import Project
from tillproof.scan.rule import Hit, Rule, spot


def check(project: Project) -> Iterator[Hit]:
    for flow in project.flows:
        notice = notice_of(flow)
        learns = flow.doing(Act.CAPTURE, Act.AUTHORIZE, Act.READ, Act.READ_CAPTURE) or notice
        if not learns or flow.cut_short or (flow.doing(Act.REFUND) and not flow.doing(Act.CAPTURE)):
            continue
        tests = [test for test in amount_tests(flow, notice) if not _is_about_a_refund(test)]
        if tests and not tests_the_currency(flow) and not is_checked_unseen(flow, notice):
            yield Hit(
                spot(tests[0].at, "compares the number alone"),
                "PayPal's amount is compared with the shop's, and its currency never is.",
                Confidence.HIGH,
            )


def _is_about_a_refund(test: Test) -> bool:
    said = [leaf.trail for side in test.sides for leaf in side.leaves()]
    said += [name.lower() for name in events_leading_to(test.at)]
    return any("refund" in text or "revers" in text for text in said)


RULE = Rule(
    RuleEntry(
        id="amount-without-currency",
        severity=Severity.WARNING,
        title="The amount is checked without its currency",
        risk="A payment of 100 in a cheaper currency pays for an order of 100 in a dearer one.",
        remedy="Compare the currency code wherever the amount is compared.",
        scenario="foreign-payment-other-currency",
        further=("foreign-event-other-currency",),
    ),
    check,
)
