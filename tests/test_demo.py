import pytest
from support import Proof, tillproof


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return tillproof(tmp_path_factory.mktemp("demo"), "demo")


def test_the_careful_shop_passes_everything_without_a_warning(demo):
    results = demo.report["careful"]["results"]
    assert demo.code == 0
    assert {(result["verdict"], *result["warnings"]) for result in results} == {("pass",)}


def test_the_careless_shop_fails_under_every_rule(demo):
    careless = Proof(1, "", demo.report["careless"])
    expected = {
        "cart-shrunk-after-cancel": {"exact"},
        "cart-grown-after-cancel": {"exact"},
        "finish-at-once": {"once"},
        "two-tabs": {"once", "accounted"},
        "foreign-payment-other-payee": {"backed"},
        "foreign-payment-already-used": {"backed"},
        "awkward-total-tax": {"exact"},
        "awkward-total-above-1000": {"payable"},
        "negative-quantity": {"exact"},
        "capture-lost-reset-always": {"once", "accounted"},
        "payer-action-required": {"payable"},
        "capture-pending": {"backed", "once"},
        "capture-declined": {"backed"},
        "capture-wrong-currency": {"exact"},
    }
    assert {scenario: careless.rules(scenario) for scenario in expected} == expected
    assert careless.verdicts["plain-purchase"] == "pass"
    assert careless.having("inconclusive") == careless.having("skipped") == set()
