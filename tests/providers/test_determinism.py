def transcript(paypal):
    return [
        dict(paypal.twin.settings),
        paypal.token(),
        paypal.capture(paypal.approved_order()),
        paypal.execute(paypal.approved_payment()),
        paypal.capture("NOSUCH"),
    ]


def test_the_seed_decides_every_answer(new_paypal):
    first, same, other = (transcript(new_paypal(seed)) for seed in (7, 7, 8))
    assert first == same
    assert all(one != another for one, another in zip(first, other, strict=True))


def test_times_come_from_the_given_clock(paypal):
    order = paypal.approved_order()
    paypal.clock.advance(90)
    captured = paypal.capture(order, prefer="return=representation")
    assert captured["create_time"] == "2026-07-01T12:00:00Z"
    assert captured["update_time"] == "2026-07-01T12:01:30Z"
    path = f"/v2/payments/captures/{paypal.entry.charges[0]}/refund"
    refund = paypal.post(path, prefer="return=representation")
    assert refund["create_time"] == "2026-07-01T05:01:30-07:00"
