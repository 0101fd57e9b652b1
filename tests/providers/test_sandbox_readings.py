"""The sandbox's ledger, read from the twin's own documents."""

from types import SimpleNamespace

from tillproof.core.faults import Outcome
from tillproof.providers.paypal.codes import Api
from tillproof.providers.paypal.sandbox.ledger import Ledger
from tillproof.providers.paypal.sandbox.tidying import tidy


def test_a_pending_refund_has_not_gone_back_and_is_not_tidied_up_again(paypal):
    refund = f"/v2/payments/captures/{paypal.charge()}/refund"
    paypal.post(refund, paypal.amount("2.00"))
    paypal.post(refund, paypal.amount("5.00"), outcome=Outcome.PENDING)
    client = SimpleNamespace(call=lambda *request: paypal.send(*request).json)
    ledger = Ledger(client, trouble=print)
    shown = ledger.read(ledger.add(Api.ORDERS_V2, {}, {"id": paypal.entry.id})).payment
    assert (shown.refunded, shown.refunding) == (2, 5)
    assert tidy(client, ledger, []) == []
    assert (paypal.entry.refunded, paypal.entry.refunding) == (15, 5)


def test_only_the_rest_is_tidied_up_while_the_one_refund_is_pending(paypal):
    refund = f"/v2/payments/captures/{paypal.charge()}/refund"
    paypal.post(refund, paypal.amount("5.00"), outcome=Outcome.PENDING)
    client = SimpleNamespace(call=lambda *request: paypal.send(*request).json)
    ledger = Ledger(client, trouble=print)
    ledger.add(Api.ORDERS_V2, {}, {"id": paypal.entry.id})
    assert tidy(client, ledger, []) == []
    assert (paypal.entry.refunded, paypal.entry.refunding) == (15, 5)
