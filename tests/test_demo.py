import pytest
from support import Proof, tillproof

from tillproof.demo import FOLDER, TOUR
from tillproof.scenarios import catalogue, select

FOR_OTHER_SHOPS = (
    "zero-decimal",
    "line-repriced",
    "other-site",
    "authoriz",
    "void-",
    "total-lowered",
)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return tillproof(tmp_path_factory.mktemp("demo"), "demo", "--all")


def test_the_careful_shop_passes_everything_without_a_warning(demo):
    results = demo.report["careful"]["results"]
    played = [result for result in results if not result["scenario"].startswith(FOR_OTHER_SHOPS)]
    assert demo.code == 0
    assert {(result["verdict"], *result["warnings"]) for result in played} == {("pass",)}


def test_the_careless_shop_fails_under_every_rule(demo):
    careless = Proof(1, "", demo.report["careless"])
    expected = {
        "cart-shrunk-after-cancel": {"exact"},
        "cart-grown-after-cancel": {"exact"},
        "finish-at-once": {"once", "stock"},
        "two-tabs": {"once", "accounted"},
        "foreign-payment-other-payee": {"backed"},
        "foreign-payment-already-used": {"backed"},
        "awkward-total-tax": {"exact"},
        "awkward-total-above-1000": {"payable"},
        "negative-quantity": {"exact", "stock"},
        "capture-lost-reset-always": {"once", "accounted"},
        "payer-action-required": {"payable"},
        "capture-pending": {"backed", "once", "stock"},
        "capture-declined": {"backed"},
        "capture-wrong-currency": {"exact"},
        "forged-event": {"backed"},
        "foreign-event-cheaper": {"backed"},
        "stale-paid-event-after-refund": {"once", "refunds"},
        "refund-lost-once": {"refunds"},
        "reversal-part": {"refunds"},
        "support-demands-a-little": {"refunds"},
        "last-unit-two-buyers": {"stock"},
        "coupon-used-twice": {"stock"},
        "long-product-name": {"payable"},
        "address-abroad": {"exact"},
    }
    assert {scenario: careless.rules(scenario) for scenario in expected} == expected
    assert careless.verdicts["plain-purchase"] == "pass"
    assert careless.having("inconclusive") == set()


def test_each_bug_has_a_line_and_all_fits_two_screens(demo):
    results = demo.report["careless"]["results"]
    bugs = {violation["bug"] for result in results for violation in result["violations"]}
    assert {bug for bug in bugs if bug not in demo.output} == set()
    assert len(demo.output.splitlines()) <= 80


def test_a_merchant_who_captures_later_is_proved_too(tmp_path):
    only = ("--only", "authoriz*,void-*,capture-pending,killed-during-capture,refund-part")
    careful = tillproof(tmp_path, "prove", FOLDER, "--variant", "careful-authorize", *only)
    assert set(careful.verdicts.values()) == {"pass"}
    careless = tillproof(tmp_path, "prove", FOLDER, "--variant", "careless-authorize", *only)
    assert careless.rules("authorized-then-voided") == {"stock"}
    assert careless.rules("capture-pending") == {"backed", "stock"}
    assert careless.verdicts["authorized-then-captured"] == "pass"


def test_only_the_careful_shop_can_be_paid_in_yen(tmp_path):
    only = ("--only", "zero-decimal-currency,coupon-rounding,refund-in-parts")
    careful = tillproof(tmp_path, "prove", FOLDER, "--variant", "careful-yen", *only)
    assert set(careful.verdicts.values()) == {"pass"}
    careless = tillproof(tmp_path, "prove", FOLDER, "--variant", "careless-yen", *only)
    assert careless.rules("plain-purchase") == {"payable"}


def test_the_short_tour_shows_every_bug(demo):
    toured = {scenario.id for scenario in select(catalogue(), TOUR)}
    results = demo.report["careless"]["results"]
    shown = [(r["scenario"], violation["cause"]) for r in results for violation in r["violations"]]
    assert {cause for name, cause in shown if name in toured} == {cause for _, cause in shown}
