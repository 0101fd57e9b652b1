"""What the browser's process makes of an errand."""

from decimal import Decimal

import pytest
import storefronts
from monitor.watching import PATH, URL
from support import need

from tillproof.monitor.child import carry_out
from tillproof.monitor.errand import Errand


@pytest.mark.parametrize(("allowed", "remark"), [("1", "nobody"), ("0", "cap for the day")])
def test_a_missing_variable_is_our_error_and_a_model_out_of_reach_a_remark(allowed, remark):
    path = f'{PATH}[access]\nsecret = "{{env.NOT_SET_HERE}}"'
    model = {"model": "nobody:x", "allowed_usd": Decimal(allowed)}
    outcome = carry_out(Errand(stage="heal", url=URL, path=path, limit_s=60, **model))
    assert (outcome.report, outcome.at_risk_usd) == (None, 0)
    assert "NOT_SET_HERE" in outcome.error
    assert remark in outcome.error.partition("No model was asked")[2]


def test_a_wall_in_front_of_discovery_is_blocked_with_advice(tmp_path):
    need("php")
    with storefronts.serve("outfitter", tmp_path) as store:
        store.change("challenge-first-page")
        outcome = carry_out(Errand(stage="discover", url=store.url, limit_s=60))
    assert outcome.report.status == "blocked"
    assert "WAF custom rule" in outcome.report.problems[0].hint
