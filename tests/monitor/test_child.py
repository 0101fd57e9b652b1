"""What the browser's process makes of an errand."""

from decimal import Decimal
from unittest.mock import Mock

import pytest
from monitor.watching import PATH, PICTURE, URL

from tillproof.learn import discovery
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


@pytest.mark.parametrize("is_blocked", [True, False])
def test_a_discovery_that_meets_a_wall_is_blocked_and_any_other_our_error(is_blocked, monkeypatch):
    failure = discovery.NotReached("It was not reached.", "Allow us.")
    failure.is_blocked, failure.screenshot = is_blocked, PICTURE
    monkeypatch.setattr(discovery, "discover", Mock(side_effect=failure))
    outcome = carry_out(Errand(stage="discover", url=URL, limit_s=60))
    assert outcome.screenshot == PICTURE
    if is_blocked:
        assert (outcome.report.status, outcome.report.problems[0].hint) == ("blocked", "Allow us.")
    else:
        assert (outcome.report, outcome.error) == (None, "It was not reached. Allow us.")
