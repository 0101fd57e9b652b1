import pytest
from histories import LOST, capture, checkout, history, order, payment, seen

from tillproof.core.history import Doubt, History, Lack
from tillproof.rules import judge

CLEAN = checkout(), seen(order(), payment())
UNBACKED = checkout(), seen(order(), payment("pending"))
UNACCOUNTED = checkout(), LOST, seen(order("unpaid"), payment())
NEVER_FIRED = Doubt(reason="never fired", voids_findings=False)
BLIND = Lack(reason="blind", enable="effects")


@pytest.mark.parametrize(
    ("events", "verdict"),
    [
        (CLEAN, "pass"),
        (UNBACKED, "fail"),
        (UNACCOUNTED, "fail"),
        ((*CLEAN, BLIND), "skipped"),
        ((*UNBACKED, BLIND), "fail"),
        ((*CLEAN, NEVER_FIRED), "inconclusive"),
        ((*UNBACKED, NEVER_FIRED), "fail"),
        ((*UNACCOUNTED, NEVER_FIRED), "inconclusive"),
        ((*UNBACKED, Doubt(reason="the harness broke")), "inconclusive"),
    ],
)
def test_verdicts(events, verdict):
    assert judge(history(*events)).verdict == verdict


def test_a_webhook_excuses_only_what_it_could_mend():
    excused = judge(history(*UNACCOUNTED, webhook=True))
    assert (excused.verdict, excused.violations) == ("inconclusive", ())
    assert "webhook" in excused.reason
    assert judge(history(*UNBACKED, webhook=True)).verdict == "fail"


def test_an_api_that_the_twin_lacks_is_named():
    judgement = judge(history(capture(501, missing_api="the Subscriptions API"), *UNBACKED))
    assert judgement.verdict == "inconclusive"
    assert "the Subscriptions API" in judgement.reason


def test_an_orphaned_payment_is_a_warning_on_a_pass():
    judgement = judge(history(checkout(), seen(order(), payment(), payment("created", id="p9"))))
    assert judgement.verdict == "pass"
    assert ["p9" in warning for warning in judgement.warnings] == [True]


def test_a_saved_history_is_judged_the_same():
    original = history(*UNACCOUNTED, tax_percent="19")
    assert judge(History.model_validate_json(original.model_dump_json())) == judge(original)
