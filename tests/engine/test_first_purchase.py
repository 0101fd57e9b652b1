"""Mistakes that show only once the shop runs. None of them may become a `fail`."""

import pytest
from support import processes_in, prove_club, quirk

MISTAKES = {
    "wrong column": (("state as", "stat as"), ["line 39, orders.sql", "Did you mean state?"]),
    "wrong table": (("from purchases", "from purchase"), ["orders.sql", "Did you mean purchases?"]),
    "broken query": (("select id,", "selct id,"), ["orders.sql", "syntax error"]),
    "query that writes": (("select id, state as status, total, currency", "delete"), ["readonly"]),
    "wrong parameter": ((":email", ":mail"), ["orders.sql", "Did you mean :email?"]),
    "wrong file": (
        ('club.db"\nsql', 'clubs.db"\nsql'),
        ["orders.database", "Did you mean club.db?"],
    ),
    "no status column": ((" as status", ""), ["orders.sql", "as status"]),
    "finds nothing": (("email = :email", "id = :email"), ["orders.sql", "finds no order"]),
    "finds everything": ((" where email = :email", ""), ["orders.sql", "where email = :email"]),
    "cents": ((" total,", " total * 100 as total,"), ["orders.sql", "minor_units = true"]),
    "paid never reached": (('["paid"]', '["complete"]'), ["line 40, orders.paid", '["paid"]']),
    "paid misspelt": (('["paid"]', '["Paid"]'), ["orders.paid", "Did you mean paid?"]),
    "paid too early": (('["paid"]', '["paid", "open"]'), ["orders.paid", "'open'"]),
    "command dies": (("app.py", "ap.py"), ["line 5, shop.start", "exited with code 2", "ap.py"]),
    "command exits well": (("{python} app.py", "true"), ["shop.start", "exited with code 0"]),
    "no such program": (("{python}", "pyhton"), ["shop.start", "was not found"]),
    "wrong ready path": (('"/health"', '"/healthz"'), ["shop.ready", "answers 401"]),
    "wrong port": (
        (
            'settle_s = 0\n\n[shop.env]\nQUIRK = ""\nPORT = "{port}"',
            'start_timeout_s = 6\n[shop.env]\nQUIRK = ""\nPORT = 0',
        ),
        ["shop.start", "The shop listens on port"],
    ),
    "wrong path": (('"/cart"', '"/basket"'), ["actions.add[0]", "POST /basket answered 404"]),
    "wrong save": (("session.token", "token"), ["actions.login[0].save.token", "finds nothing"]),
    "never pays": (
        ('post = "/checkout"', 'get = "/health"'),
        ["actions.checkout", "never reached"],
    ),
    "wrong finish": (
        ("checkout =", 'finish = [{ post = "/pay/{payment.id}" }]\ncheckout ='),
        ["actions.finish[0]", "captured nothing"],
    ),
    "no secret": (('"{paypal.secret}"', '""'), ["shop.env", "invalid_client"]),
    "wrong currency": (('"EUR"', '"USD"'), ["shop.currency", 'currency = "EUR"']),
    "wrong price": (('"120.00"', '"130.00"'), ["products[0].price", "agree on 120.00 EUR"]),
    "wrong second price": (('"4.95"', '"5.95"'), ["products[1].price", "agree on 4.95 EUR"]),
    "wrong second product": (("number = 2", "number = 9"), ["products[1].sku", "answered 422"]),
    "wrong tax": (("[buyer]", "[pricing]\ntax_percent = 19\n[buyer]"), ["costs 142.80 EUR"]),
    "price off by cents": (('"4.95"', '"4.99"'), ["products[1].price", "agree on 4.95 EUR"]),
    "quantity not sent": (('"{quantity}"', '1, qty = "{quantity}"'), ["actions.add", "like one"]),
    "wrong remove": (
        ("checkout =", 'remove = [{ post = "/drop" }]\ncheckout ='),
        ["actions.remove[0]", "answered 404"],
    ),
    "idle remove": (
        ("checkout =", 'remove = [{ get = "/health" }]\ncheckout ='),
        ["actions.remove", "costs 124.95 EUR"],
    ),
    "idle change": (
        ("checkout =", 'change = [{ get = "/health" }]\ncheckout ='),
        ["actions.change", "still costs 4.95 EUR"],
    ),
    "wrong own address": (('"{url}"', '"http://localhost:1"'), ["shop.env", "{url}"]),
    "refused host": (quirk("asks-for-tax"), ["never reached", "refused tax.example.com"]),
    "api that the twin lacks": (quirk("subscriptions"), ["the Subscriptions API"]),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_run_stops_at_once_and_says_what_to_change(tmp_path, name):
    edit, expected = MISTAKES[name]
    proof = prove_club(tmp_path, edit, only=None)
    assert proof.code in (2, 3), proof.output
    assert [part for part in expected if part not in proof.output] == [], proof.output
    assert "hint: " in proof.output
    assert proof.verdicts == {"plain-purchase": "inconclusive"}
    assert processes_in(tmp_path) == []


def test_a_shop_that_nobody_can_pay_is_at_fault(tmp_path):
    proof = prove_club(tmp_path, quirk("decimal-comma"), only=None)
    assert (proof.code, proof.verdicts) == (1, {"plain-purchase": "fail"})
    assert proof.rules("plain-purchase") == {"payable"}
