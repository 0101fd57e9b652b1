"""Every page in a real browser, and what its script does."""

import re
import threading
from urllib.parse import quote, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from runs import failure
from support import need_isolation
from web import samples
from web.clients import client_of
from web.samples import HOSTILE

from tillproof.jobs import board
from tillproof.jobs.worker import Worker
from tillproof.store import listing

TOKEN, CODE = "a-token-of-some-length", "open-sesame"
SERIOUS = """async (runOnly) => (await axe.run(
    {resultTypes: ["violations"], preload: false, ...(runOnly && {runOnly})})).violations
    .filter(found => ["serious", "critical"].includes(found.impact))
    .map(found => `${found.id}: ${found.nodes[0].html.slice(0, 200)}`)"""
# The rules that a theme or a width can change.
OF_LOOKS = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
# CI opens every page, and has time for axe-core on these. The long variants audit all.
SAMPLE = r"\d/(runs|runs/proof|runs/repair|monitors/.+)?$"
LONG = pytest.mark.long
LIGHT, DARK = "rgb(246, 245, 242)", "rgb(19, 22, 25)"


@pytest.fixture(autouse=True)
def patience():
    expect.set_options(timeout=30_000)
    yield
    expect.set_options(timeout=None)


def address(client):
    return str(client.base_url).rstrip("/")


def queue_demo(database):
    with database.writing() as session:
        return board.submit_demo(session)


def every_page(database):
    name = HOSTILE.replace("\u202e", "")[:80]  # A monitor's name is printable.
    samples.fill(database, HOSTILE, name)
    over = queue_demo(database)
    results = [failure(HOSTILE, title=HOSTILE), samples.passing("plain")]
    samples.advance(database, over, 0, results, 2, "proof")
    samples.advance(database, over, 1, results[1:], 1, "clean")
    live = queue_demo(database)
    samples.advance(database, live, 0, results, 9)
    return [
        *("/", "/runs", "/runs?group=shop", "/runs/proof/scenarios"),
        *(f"/runs/{kind}" for kind in ("proof", "search", "scan", "repair", "check")),
        *(f"/runs/proof/scenarios/{name}" for name in ("shrunk", "plain")),
        *("/monitors", f"/monitors/{quote(name, safe='')}"),
        *("/batches", f"/batches/{over}", f"/batches/{live}"),
    ]


class Inspector:
    """Collects what is wrong with the pages that it is shown."""

    def __init__(self, browser, origins, audited, looks):
        self.page, self.faults, self._looks = browser.new_page(), [], looks
        self.axe, self._audited = Axe().axe_script, audited

        def heard(message):
            if message.type == "error" and "/nowhere" not in message.location["url"]:
                self.faults.append(message.text)

        self.page.on("console", heard)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", lambda r: r.url.startswith(origins) or self.faults.append(r.url))

    def inspect(self, url=None):
        page = self.page
        if url:
            assert page.goto(url).status == (404 if url.endswith("/nowhere") else 200), url
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        if is_audited := re.search(self._audited, page.url):
            page.evaluate(self.axe)  # The CSP would refuse a script tag.
        for theme, width, rules in self._looks:
            page.emulate_media(color_scheme=theme)
            page.set_viewport_size({"width": width, "height": 700})
            found = page.evaluate(SERIOUS, rules) if is_audited else []
            if page.evaluate("document.documentElement.scrollWidth") > width:
                found.append("It scrolls sideways.")
            self.faults += [f"{page.url}, {theme}, {width}: {each}" for each in found]
        assert page.locator("[onerror], a[href*='//x.invalid']").count() == 0
        assert "\u202e" not in page.inner_text("body")
        assert page.evaluate("[...document.images].every(i => !i.complete || i.naturalWidth)")


@pytest.mark.parametrize(
    ("audited", "looks"),
    [
        pytest.param(SAMPLE, [("light", 1280, None), ("dark", 360, OF_LOOKS)], id="quick"),
        pytest.param("", [("light", 1280, None), ("dark", 360, None)], marks=LONG, id="light"),
        pytest.param("", [("dark", 1280, None), ("light", 360, None)], marks=LONG, id="dark"),
    ],
)
def test_every_page_is_accessible_fits_and_keeps_text_as_text(database, browser, audited, looks):
    public = {"public": True, "token": TOKEN, "access_code": CODE}
    with client_of(database) as operator, client_of(database, **public) as visitor:
        own, other = address(operator), address(visitor)
        inspector = Inspector(browser, (f"{own}/", f"{other}/"), audited, looks)
        for url in (f"{other}/", f"{other}/login", f"{own}/nowhere"):
            inspector.inspect(url)
        for path in every_page(database):
            inspector.inspect(own + path)
        page = inspector.page
        page.goto(f"{own}/ask")
        page.get_by_label("Ask about").fill("What is wrong with the latest proof?")
        page.keyboard.press("Enter")
        page.wait_for_selector(".cited a")
        inspector.inspect()
        page.goto(f"{own}/runs/proof/scenarios")
        page.locator("tbody").get_by_role("link", name="onerror").click()
        expect(page.locator("h1")).to_have_text(HOSTILE.replace("\u202e", "\ufffd"))
        assert not inspector.faults, "\n".join(inspector.faults)
        page.evaluate("document.querySelector('h1').style.color = 'var(--line)'")
        page.evaluate(inspector.axe)
        assert page.evaluate(SERIOUS, OF_LOOKS), "axe-core would not have seen a fault."


def test_the_demo_is_watched_to_its_stored_runs_and_the_focus_stays(database, browser):
    first, second = failure("first", title="The first"), failure("second", title="The second")
    plain = samples.passing("plain")
    with client_of(database) as client:
        page = browser.new_page(viewport={"width": 1000, "height": 300})
        page.goto(address(client))
        page.get_by_role("button", name="Run the demo").press("Enter")
        expect(page.locator(".note")).to_contain_text("No worker is alive")
        batch, cancel = page.url.rpartition("/")[2], page.get_by_role("button", name="Cancel")
        careless, careful = page.locator(".jobs section").all()
        page.evaluate("window.isSamePage = true")

        cancel.focus()
        samples.advance(database, batch, 0, [first], 2)
        samples.advance(database, batch, 1, [plain], 2)
        expect(careless.locator(".figure")).to_contain_text("300.00 EUR")
        expect(careful.locator(".figure")).to_have_text("No money lost so far")
        expect(page.get_by_role("status")).to_have_text("Half is played.")
        expect(cancel).to_be_focused()

        # One bug in two scenarios is still the same money.
        careless.locator(".played").focus()
        samples.advance(database, batch, 0, [first, second], 2)
        expect(careless.locator(".played li")).to_contain_text(["The second", "The first"])
        expect(careless.locator(".figure")).to_contain_text("300.00 EUR")
        expect(careless.locator(".played")).to_be_focused()

        cancel.focus()
        scrolled = page.evaluate("scrollY")
        samples.store(database, samples.proof("bad", first, second), samples.proof("good", plain))
        samples.advance(database, batch, 0, [first, second], 2, "bad")
        samples.advance(database, batch, 1, [plain], 1, "good")
        expect(page.locator(".figure")).to_have_text(["300.00 EUR at stake", "No money lost"])
        expect(page.get_by_role("status")).to_contain_text("The work is over.")
        expect(cancel).to_be_focused()
        expect(cancel).to_be_disabled()
        assert page.evaluate("[window.isSamePage, scrollY]") == [True, scrolled]
        page.keyboard.press("Tab")
        expect(page.get_by_role("link", name="See the receipts")).to_be_focused()
        expect(cancel).to_have_count(0)
        page.keyboard.press("Enter")
        expect(page.locator(".verdict .stake")).to_contain_text("300.00 EUR")


@LONG
def test_the_overview_changes_around_somebody_who_types(database, browser):
    batch = queue_demo(database)
    with client_of(database) as client:
        page = browser.new_page()
        page.goto(address(client))
        field = page.get_by_label("Public git address")
        field.press_sequentially("https://")
        samples.store(database, samples.proof("bad", failure("first"), shop="demo-careless"))
        for place in (0, 1):
            samples.advance(database, batch, place, [], 0, "bad")
        expect(page.locator(".entries")).to_contain_text("300.00 EUR")
        page.keyboard.type("typed")
        expect(field).to_have_value("https://typed")
        assert page.locator("#under-way, .welcome, [data-refresh='3']").count() == 0


@pytest.mark.parametrize("has_script", [True, pytest.param(False, marks=LONG)])
def test_keyboard_theme_times_and_ask(database, browser, has_script):
    samples.store(database, samples.proof("bad", failure("first")))
    with client_of(database) as client:
        page = browser.new_page(java_script_enabled=has_script, timezone_id="Asia/Tokyo")
        page.goto(f"{address(client)}/runs/bad")
        page.keyboard.press("Tab")
        expect(page.get_by_role("link", name="Skip")).to_be_in_viewport()
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_be_focused()
        hour = (samples.NOW.hour - 1 + 9 * has_script) % 24
        expect(page.locator("time")).to_contain_text(f"{hour:02}:{samples.NOW.minute:02}")
        expect(page.locator("#zone")).to_have_text("Asia/Tokyo" if has_script else "UTC")

        expect(page.locator("body")).to_have_css("background-color", LIGHT)
        page.get_by_role("button", name="Dark theme").press("Enter")
        expect(page.locator("body")).to_have_css("background-color", DARK)
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", DARK)

        page.get_by_label("Ask about this proof").press("Enter")
        expect(page.locator("#answer")).to_contain_text("The plain explanation")
        expect(page.locator(".cited li")).to_contain_text("Failed Run bad")
        assert urlsplit(page.url).path == ("/runs/bad" if has_script else "/ask")


@LONG
def test_a_real_worker_takes_an_empty_dashboard_through_the_demo(database, browser, tmp_path):
    need_isolation()
    worker = Worker(database, tmp_path / "home", 2, print)
    working = threading.Thread(target=worker.run)
    working.start()
    try:
        with client_of(database) as client:
            page = browser.new_page()
            page.goto(address(client))
            page.get_by_role("button", name="Run the demo").click()
            figures = page.locator(".figure")
            expect(figures.first).to_contain_text("worst purchase so far", timeout=900_000)
            expect(page.get_by_role("status")).to_contain_text("is over", timeout=900_000)
            with database.reading() as session:
                careful, careless = listing.every(session, listing.Choice(sort="shop", order="asc"))
            assert (careful.outcome, careless.outcome) == ("pass", "fail")
            expect(figures).to_have_text([f"{careless.at_stake} at stake", "No money lost"])
            page.get_by_role("link", name="See the receipts").click()
            expect(page.locator(".bug")).to_have_count(careless.bugs)
    finally:
        worker.stop()
        working.join()
