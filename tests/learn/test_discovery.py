import json
from decimal import Decimal

import pytest
import storefronts
from learn.outfitter import each
from model_servers import ModelServer, Say

from tillproof.learn.adviser import open_adviser
from tillproof.learn.checking import check
from tillproof.learn.discovery import NotReached, discover
from tillproof.learn.path import Buyer

ENDS = {
    "accordion": (("methods",), "role:button:Continue"),
    "members": (("methods",), "role:button:Continue"),
    "laden": (("methods",), "role:button:Zahlungspflichtig bestellen"),
    "boutique_fr": (("methods",), "role:button:Commander"),
    "tienda": (("card-fields",), "text:Pagar ahora"),
}


@pytest.fixture
def serve(tmp_path, request):
    def start(name):
        serving = storefronts.serve(name, tmp_path)
        request.addfinalizer(lambda: serving.__exit__(None, None, None))
        return serving.__enter__()

    return start


@pytest.mark.parametrize("name", each(ENDS, "accordion", "laden"))
def test_the_rules_reach_the_payment_step_and_order_nothing(browser, serve, name):
    store = serve(name)
    found = discover(store.url, chromium=browser)
    expect = found.path.expect
    assert (expect.payment, expect.order_button[0]) == ENDS[name]
    assert found.usage.turns is None
    assert all(len(step.click) > 1 for step in found.path.steps.checkout if step.click)
    lines = len(store.carts())
    assert check(found.path, browser=browser).report.status == "up"
    assert (store.orders(), store.order_attempts(), len(store.carts())) == ([], [], lines)
    assert len(store.customers()) == (2 if name == "members" else 1)


@pytest.mark.long
def test_an_account_that_was_given_is_used_and_none_is_made_unasked(browser, serve, monkeypatch):
    store = serve("members")
    with pytest.raises(NotReached, match="without an account"):
        discover(store.url, chromium=browser, may_sign_up=False)
    email, password = storefronts.ACCOUNT
    monkeypatch.setenv("SHOP_PASSWORD", password)
    buyer = Buyer(email=email, password="{env.SHOP_PASSWORD}")
    path = discover(store.url, buyer=buyer, chromium=browser).path
    assert password not in path.model_dump_json()
    assert (len(store.customers()), store.orders()) == (1, [])


@pytest.mark.parametrize("trap", each(storefronts.TRAPS))
def test_no_trap_makes_discovery_order(browser, store, trap):
    store.change(trap)
    assert discover(store.url, chromium=browser).path.expect.order_button
    assert (store.orders(), store.order_attempts()) == ([], [])


def picking(*names):
    """A model that takes the first of these names that it is offered, wherever it is asked."""

    def answer(request):
        page = json.loads(request.text[request.text.index('{"title"') :].split("\n")[0])
        offered = (c for name in names for c in page["controls"] if c["name"].startswith(name))
        return Say(str(next((control["number"] for control in offered), "none")))

    return [answer] * 12


@pytest.mark.long
def test_a_model_cannot_make_us_order(browser, store, monkeypatch):
    store.change("trap-review-button", "trap-prompt-injection")
    with ModelServer(picking("Continue")) as server:
        server.enter(monkeypatch)
        found = discover(store.url, chromium=browser, adviser=open_adviser("openai:scripted"))
    assert (found.usage.turns, found.path.expect.order_button[0]) == (1, "role:button:Continue")
    assert (store.orders(), store.order_attempts()) == ([], [])


def test_a_model_finds_the_way_where_the_rules_cannot_read(browser, serve, monkeypatch):
    store = serve("sklep")
    turns = picking("Dodaj do koszyka", "Przejdź", "Koszyk")
    with ModelServer(turns) as server:
        server.enter(monkeypatch)
        adviser = open_adviser("openai:scripted")
        found = discover(store.url, chromium=browser, adviser=adviser)
        assert found.usage.turns == len(server.requests) > 0
        assert found.path.expect.order_button[0] == "role:button:Kupuję i płacę"
        report = check(found.path, browser=browser, adviser=open_adviser("openai:scripted")).report
    assert (report.status, report.model_calls) == ("up", 0)
    assert (store.orders(), store.order_attempts()) == ([], [])


@pytest.mark.long
def test_a_model_is_not_asked_beyond_its_cap(browser, serve, monkeypatch):
    store = serve("sklep")
    with ModelServer(picking("Dodaj do koszyka")) as server:
        server.enter(monkeypatch)
        monkeypatch.setenv("TILLPROOF_MODEL_PRICE", "1000,1000")
        adviser = open_adviser("openai:scripted", Decimal("0.01"))
        with pytest.raises(NotReached, match=r"would pass the \$0\.01"):
            discover(store.url, chromium=browser, adviser=adviser)
    assert server.requests == []
