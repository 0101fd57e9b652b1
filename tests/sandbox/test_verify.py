"""`tillproof twin verify`."""


def test_a_twin_agrees_with_a_twin(offline):
    run = offline("twin", "verify")
    assert run.code == 0, run.output
    assert "0 of 20 probes differ" in run.output
    assert [p["refunded"] for p in run.payments if p["status"] == "settled"] == ["6.00"]


def test_a_difference_is_shown(offline):
    pending = {"operation": "refund", "effect": "outcome", "outcome": "pending"}
    run = offline("twin", "verify", faults=[pending])
    assert run.code == 1, run.output
    assert "the twin: 201 COMPLETED" in run.output
    assert "the sandbox: 201 PENDING" in run.output
