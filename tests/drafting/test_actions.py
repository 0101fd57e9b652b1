"""Several products' steps become one action, and several recordings one list of requests."""

import json

import pytest

from tillproof.learn.drafting.buying.goods import one_for_all, with_quantity, without_the_detour
from tillproof.learn.drafting.plain.steps import NotPlain, Transcript
from tillproof.learn.drafting.plain.tape import Sent, Tape
from tillproof.shop.file.schema import Step
from tillproof.shop.session import Page
from tillproof.shop.templates import fill, fill_url


def steps(*tables):
    return [Step.model_validate(table) for table in tables]


def test_what_differs_between_products_becomes_their_keys():
    banner = {"click": "text:Accept", "optional": True}
    count, press = {"fill": "label:Qty", "value": "1"}, {"click": ["css:#add-1", "text:Add"]}
    ways = [
        steps({"goto": "/"}, banner, {"goto": "/p/hats/felt?x=1"}, count, press),
        steps(
            *({"goto": "/"}, banner, {"goto": "/p/coat?x=1"}),
            *({"select": "label:Size", "value": "M"}, count, {"click": ["css:#add-2", "text:Add"]}),
        ),
    ]
    hat, coat = products = [{"sku": "hat", "name": "Hat"}, {"sku": "coat", "name": "Coat"}]
    ways = [with_quantity(without_the_detour(way)) for way in ways]
    page, accept, size, quantity, add = one_for_all(ways, products)

    def of(product):
        return {f"product.{key}": value for key, value in product.items()}

    assert [fill_url(page.goto, of(p)) for p in products] == ["/p/hats/felt?x=1", "/p/coat?x=1"]
    assert (accept.optional, size.optional, quantity.value) == (True, True, "{quantity}")
    assert fill(size.select[0], of(coat)) == "label:Size" != fill(size.select[0], of(hat))
    assert add.click == ("text:Add",)


def tape(number, sku, quantity, page, body):
    values = {"url": "http://shop", "buyer.email": f"b{number}@example.com"}
    values |= {"quantity": quantity, "product.sku": sku}
    posted = Sent("POST", "/api/cart", {"content-type": "application/json"}, json.dumps(body))
    return Tape(values, [Sent("GET", "/", answer=Page(text=page)), posted])


BOUGHT = list(enumerate([("hat", 1, 17), ("coat", 1, 18), ("hat", 2, 17)]))


def test_each_value_of_a_request_is_traced_to_where_it_came_from():
    products = [{"sku": "hat"}, {"sku": "coat"}]
    transcript = Transcript(products)
    for action in ("add", "checkout"):
        tapes = []
        for n, (sku, quantity, item) in BOUGHT:
            body = {
                "_token": f"t{n}",
                "gift": None,
                "who": f"b{n}@example.com",
                "to": "http://shop/",
            }
            body |= {"item": item, "n": quantity} if action == "add" else {}
            tapes.append(tape(n, sku, quantity, f"<meta name=csrf content=t{n}>", body))
        transcript.write(action, tapes)
    looking, adding = transcript.actions()["add"]
    assert looking.save == {"token": "css:meta[name='csrf']@content"}
    assert adding.body == {"_token": "{token}", "who": "{buyer.email}", "to": "{url}/"} | {
        "item": "{product.item:number}",
        "n": "{quantity:number}",
    }
    assert [product["item"] for product in products] == ["17", "18"]


def test_a_sum_that_only_the_pages_script_knows_keeps_the_checkout_in_the_browser():
    tapes = [tape(n, sku, count, "", {"total": item * count}) for n, (sku, count, item) in BOUGHT]
    with pytest.raises(NotPlain):
        Transcript([{"sku": "hat"}, {"sku": "coat"}]).write("checkout", tapes)
