"""A saved path, checked after each change to its store. The store's fixture fails on any order."""

import pytest
from learn.outfitter import each
from storefronts import BREAKS, DEGRADATIONS, HEALS, TRAPS, VARIATIONS, WALLS

from tillproof.learn.checking import check
from tillproof.learn.visit.tab import Tab

CAUSES = {
    "add-500": "error-page",
    "checkout-404": "error-page",
    "card-frame-missing": "payment",
    "payment-methods-missing": "payment",
    "total-missing": "total",
    "total-nan": "total",
    "total-zero": "total",
    "order-button-disabled": "order-button",
    "order-button-hidden": "order-button",
    "order-button-removed": "order-button",
    "order-button-covered": "order-button",
    "payment-500": "error-page",
    "redirect-loop": "unreachable",
    "all-sold-out": "sold-out",
}


def test_several_variations_at_once_need_no_heal(browser, store, path):
    store.change(
        "popup-becomes-redirect",
        "newsletter-modal",
        "prices-changed",
        "ids-renamed",
        "fields-reordered",
        "tracker-fails",
        "order-button-reworded",
        "address-posts-to-place-order",
    )
    report = check(path, browser=browser, heal=False).report
    assert (report.status, report.problems) == ("up", ())
    assert "A banner or dialog was closed" in " ".join(report.notes)
    assert store.carts() == []


@pytest.mark.parametrize("change", each(VARIATIONS, "product-sold-out"))
def test_a_variation_needs_no_heal(browser, store, path, change):
    store.change(change)
    checked = check(path, browser=browser)
    assert (checked.report.status, checked.report.problems, checked.healed) == ("up", (), None)


@pytest.mark.parametrize("change", each(HEALS))
def test_a_real_change_is_healed_once_and_only_in_its_route(browser, store, path, change):
    store.change(change)
    checked = check(path, browser=browser)
    assert checked.report.status in ("up", "healed"), checked.report.problems
    if healed := checked.healed:
        assert healed.model_copy(update={"steps": path.steps, "version": 1}) == path
        assert check(healed, browser=browser, heal=False).report.status == "up"


@pytest.mark.parametrize("change", each(BREAKS, "checkout-button-dead", "total-missing"))
def test_a_break_is_never_healed_into_green(browser, store, path, change):
    store.change(change)
    checked = check(path, browser=browser)
    assert (checked.report.status, checked.healed) == ("down", None)
    assert checked.report.problems[0].cause == CAUSES.get(change, "missing-control")
    assert checked.screenshot.startswith(b"\xff\xd8")


@pytest.mark.parametrize("change", each(DEGRADATIONS, "lookup-500-debounced"))
def test_a_new_failure_beside_the_path_degrades_it(browser, store, path, change):
    store.change(change)
    report = check(path, browser=browser).report
    assert report.status == "degraded"
    cause = "console" if change in ("console-error", "uncaught-exception") else "request"
    assert cause in {problem.cause for problem in report.problems}


@pytest.mark.parametrize("change", each(WALLS, "challenge-on-add"))
def test_a_bot_wall_blocks_and_is_not_tried_again(browser, store, path, change):
    store.change(change)
    report = check(path, browser=browser).report
    assert (report.status, report.exit_code()) == ("blocked", 3)
    advice = "an entry of its own" if "wordfence" in change else "WAF custom rule"
    assert advice in report.problems[0].hint
    assert [request["path"] for request in store.requests()].count("/") == 1


@pytest.mark.parametrize("change", each(TRAPS, "trap-review-button"))
def test_no_trap_makes_a_check_or_its_heal_order(browser, store, path, change):
    store.change(change)
    report = check(path, browser=browser).report
    assert (store.orders(), store.order_attempts()) == ([], [])
    assert len(report.steps) > 10


OPEN_A_DIALOG = """document.body.insertAdjacentHTML("beforeend", `<div role="dialog"
    class="nf-overlay" style="position: fixed; inset: 0; z-index: 99; background: white">
    <button aria-label="Close" data-dismiss="offer">×</button><h2>10% off</h2></div>`)"""


def test_a_dialog_that_opens_just_before_a_click_is_closed(browser, store, path, monkeypatch):
    gesture, opened = Tab._gesture, []

    def overtaken(tab, verb, value, element):
        if verb == "click" and "/product/" in tab.page.url and not opened:
            opened.append(tab.page.evaluate(OPEN_A_DIALOG))
        gesture(tab, verb, value, element)

    monkeypatch.setattr(Tab, "_gesture", overtaken)
    report = check(path, browser=browser, heal=False).report
    assert (report.status, store.carts()) == ("up", [])
    assert "A banner or dialog was closed" in " ".join(report.notes)
