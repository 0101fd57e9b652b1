"""A reader that hides some orders must not make the shop look guilty."""

import pytest
from support import prove_club, quirk

from tillproof.shop.file.records import Orders
from tillproof.shop.file.status_filter import filters_by_status

OWN = "where email = :email"
RENAMED = f"select id, o.state as status, total from orders o {OWN}"


def mongo(**query):
    return {"mongo": {"collection": "orders", **query}}


@pytest.mark.parametrize(
    ("reader", "filters"),
    [
        ({"sql": f"{RENAMED} and o.state = 'paid'"}, True),
        ({"sql": f"SELECT * FROM orders {OWN} AND \"status\" IN ('paid', 'sent')"}, True),
        ({"sql": f"select id, o.status, total from orders o {OWN} and o.status=2"}, True),
        ({"sql": f"select * from t {OWN} and state = 'paid'", "fields": {"status": "state"}}, True),
        ({"sql": f"select state as status from t p {OWN} and p.state = 'paid'"}, True),
        ({"sql": f"select * from orders o {OWN} and (o.status like 'paid%')"}, True),
        ({"sql": RENAMED}, False),
        ({"sql": f"{RENAMED} and not o.state = 'paid' order by status = 'paid'"}, False),
        ({"sql": f"select (select max(sum(x), 0) from r where status = 2) from t {OWN}"}, False),
        ({"sql": f"{RENAMED} and o.state <> 'draft' and o.state not in ('cart')"}, False),
        ({"sql": f"{RENAMED} and customer.status = 'active'"}, False),
        ({"sql": f"select status, (select sum(x) from r where status = 1) from t {OWN}"}, False),
        ({"sql": f"select case when status = 1 then 'paid' end as status from t {OWN}"}, False),
        (mongo(filter={"email": "{buyer.email}", "status": "paid"}), True),
        (mongo(pipeline=[{"$match": {"status": {"$in": ["paid"]}}}]), True),
        (mongo(filter={"status": {"$ne": "draft"}}), False),
        (mongo(filter={"email": "{buyer.email}"}), False),
        ({"http": "/orders?email={buyer.email}&state=paid,sent"}, True),
        ({"http": {"get": "/orders", "query": {"status": "paid"}}}, True),
        ({"http": "/orders?status=any&page=2"}, False),
        ({"command": "list-orders {buyer.email}"}, False),
    ],
)
def test_a_filter_is_told_from_other_uses_of_the_status(reader, filters):
    orders = Orders.model_validate({"database": "sqlite:///db", "paid": ["paid", "2"], **reader})
    assert filters_by_status(orders) is filters


def test_what_no_hidden_order_explains_still_fails(tmp_path):
    hiding = (OWN, f"{OWN} and state = 'paid'")
    proof = prove_club(tmp_path, hiding, quirk("dies"), only="capture-lost-reset-once")
    assert "payable" in proof.rules("capture-lost-reset-once")


def test_an_order_under_review_that_the_reader_hides_is_no_failure(tmp_path):
    hiding = (OWN, f"{OWN} and state = 'paid'")
    proof = prove_club(tmp_path, hiding, only="capture-wrong-amount,two-tabs")
    assert proof.verdicts == {"two-tabs": "pass", "capture-wrong-amount": "inconclusive"}
    assert "orders.sql: This asks only for some" in proof.result("capture-wrong-amount")["reason"]
