from histories import LOST, checkout, found, history, order, payment, seen

from tillproof.rules.once import once

TWO_CHECKOUTS = checkout(), seen(order("unpaid"), payment("created")), checkout("p2")
TWO_CHARGES = payment(), payment(id="p2")


def test_two_approvals_that_end_as_two_paid_orders_are_fine():
    assert once(history(*TWO_CHECKOUTS, seen(order(), order(id="o2"), *TWO_CHARGES))) == []


def test_two_charges_on_one_order_are_past_mending():
    violations = once(history(*TWO_CHECKOUTS, seen(order(), *TWO_CHARGES)))
    assert found(violations) == [("charged-twice", "48.00")]
    assert not violations[0].mendable


def test_a_charge_whose_own_order_is_unpaid_could_still_be_mended():
    end = seen(order("unpaid"), order(id="o2"), *TWO_CHARGES)
    violations = once(history(*TWO_CHECKOUTS, LOST, end))
    assert found(violations) == [("lost-answer", "48.00")]
    assert violations[0].mendable


def test_a_second_charge_that_was_refunded_is_no_charge():
    end = seen(order(), payment(), payment(id="p2", refunded="48.00"))
    assert once(history(*TWO_CHECKOUTS, end)) == []


def test_one_checkout_makes_one_order():
    end = seen(order(), order(id="o2"), order(id="o3"), payment())
    assert found(once(history(checkout(), end))) == [("payment-reused", "96.00")]


def test_one_order_is_fulfilled_once():
    assert once(history(checkout(), seen(order(effects=1), payment()))) == []
    thrice = history(checkout(), seen(order(effects=3), payment()))
    assert found(once(thrice)) == [("fulfilled-twice", "96.00")]
