"""An order is marked paid, whatever sum PayPal reports."""

from collections.abc import Iterator

from tillproof.core.scanning import Confidence, RuleEntry, Severity
from tillproof.scan.facts.marks import Mark
from tillproof.scan.facts.notices import Notice
from tillproof.scan.facts.payments import (
    Acceptance,
    acceptance_in,
    amount_tests,
    handed_to_unseen_checks,
    is_checked_unseen,
    is_paypals_amount,
    tests_of_unknown_origin,
)
from tillproof.scan.flow.events import Act, Api, Test, Via
from tillproof.scan.flow.names import snake, words
from tillproof.scan.flow.values import Source
from tillproof.scan.project import Project
from tillproof.scan.rule import Hit, Rule, spot

_OWED = words("balance remaining outstanding due")
_A_SUM = words("amount value total gross price")


def check(project: Project) -> Iterator[Hit]:
    for flow in project.flows:
        acceptance = acceptance_in(flow)
        if acceptance is None or _is_safe(acceptance):
            continue
        marks = [mark for mark in acceptance.marks if not _books_the_sum(mark, acceptance.notice)]
        if marks:
            yield Hit(
                spot(acceptance.site, "learns of the payment"),
                "The purchase is treated as paid without comparing the amount that PayPal reports.",
                Confidence.HIGH if _buyer_names_the_payment(acceptance) else Confidence.MEDIUM,
                (spot(marks[0].at, "treats it as paid"),),
            )


def _is_safe(acceptance: Acceptance) -> bool:
    flow, operation, notice, _ = acceptance
    if any(amount_tests(flow, notice)) or is_checked_unseen(flow, notice):
        return True
    if any(is_paypals_amount(value, notice) for value in handed_to_unseen_checks(flow)):
        return True
    if any(map(_compares_two_sums, tests_of_unknown_origin(acceptance))):
        return True
    books_it = any(
        is_paypals_amount(leaf, notice) for put in flow.puts for leaf in put.value.leaves()
    )
    tested = (leaf.last for test in flow.tests for side in test.sides for leaf in side.leaves())
    if books_it and any(map(_OWED.search, tested)):
        return True
    if operation is None:
        return False
    # The shop has just named the sum itself.
    named = flow.doing(Act.CREATE, Act.UPDATE)
    if any(one.at.time < operation.at.time and one.at.goes_with(operation.at) for one in named):
        return True
    # The shop names the sum in these calls.
    if operation.kind is Act.CAPTURE_AUTHORIZATION or operation.api is Api.CLASSIC:
        return True
    if operation.kind is Act.AUTHORIZE and not any(mark.says_paid for mark in acceptance.marks):
        return True
    seen = (
        *flow.reads,
        *(one for test in flow.tests if test.operator == "==" for one in test.sides),
    )
    return operation.via is Via.WRAPPER and not any(v.origin is operation for v in seen)


def _compares_two_sums(test: Test) -> bool:
    said = [snake(node.name) for node in test.at.node.walk()]
    is_constant = all(side.is_literal for side in test.sides[1:]) or test.sides[0].is_literal
    return not is_constant and any(_A_SUM.search(name) for name in said)


def _books_the_sum(mark: Mark, notice: Notice | None) -> bool:
    """Whether what PayPal reports is written down with it, or handed on whole."""
    inner = [one for value in mark.values for one in value.walk()]
    is_whole = not mark.says_paid and any(one.is_answer and not one.path for one in mark.values)
    return is_whole or any(is_paypals_amount(one, notice) for one in inner)


def _buyer_names_the_payment(acceptance: Acceptance) -> bool:
    inputs = acceptance.operation.inputs if acceptance.operation else ()
    values = (value for given in inputs for value in (*given.leaves(), *given.fields.values()))
    return acceptance.notice is Notice.IPN or any(v.origin is Source.SENDER for v in values)


RULE = Rule(
    RuleEntry(
        id="amount-unchecked",
        severity=Severity.WARNING,
        title="Paid, whatever the amount",
        risk="A cheaper payment, or one made for an earlier basket, pays for the whole order.",
        remedy="Compare the captured amount and currency with the order's before marking it paid.",
        scenario="foreign-payment-cheaper",
        further=("foreign-event-cheaper",),
    ),
    check,
)
