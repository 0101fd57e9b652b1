"""An owner without a browser, who can only follow links and send the forms that a page has."""

import shutil
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from urllib.parse import parse_qs, urlsplit

import httpx2
from selectolax.lexbor import LexborHTMLParser

from tillproof.desk.catalogue import Catalogue, Product
from tillproof.desk.office import Choices
from tillproof.desk.planning import open_planner
from tillproof.desk.web import running_desk


def product(sku, name, price, stock=None):
    return Product(sku=sku, name=name, price=Decimal(price), stock=stock)


GOODS = (
    product("BELL-1", "Bell", "8.00", 10),
    product("PUMP-1", "Pump", "25.50", 4),
    product("LAMP-F", "Front lamp", "12.00"),
    product("LAMP-R", "Rear lamp", "9.00"),
)


class Clock:
    ahead = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self.ahead

    def advance(self, **span):
        self.ahead += timedelta(**span)


class Page:
    def __init__(self, owner, response):
        self.owner, self.status, self.url = owner, response.status_code, str(response.url)
        self.html = LexborHTMLParser(response.text)

    def text(self, selector="main"):
        return " ".join(self.html.css_first(selector).text().split())

    @property
    def stage(self):
        return self.html.css_first("[data-stage]").attributes["data-stage"]

    @property
    def id(self):
        return urlsplit(self.url).path.split("/")[2]

    @property
    def buttons(self):
        return [button.text() for button in self.html.css("button")]

    def form(self, label):
        """The address and the fields that the button would send."""
        [(form, button)] = [
            (form, button)
            for form in self.html.css("form")
            for button in form.css("button")
            if button.text().startswith(label)
        ]
        fields = {
            field.attributes["name"]: field.attributes.get("value") or field.text()
            for field in form.css("input:not([type=checkbox]):not([type=radio]), textarea")
        }
        return button.attributes.get("formaction") or form.attributes["action"], fields

    def press(self, label, **typed):
        address, fields = self.form(label)
        fields |= {name.replace("_", "-"): value for name, value in typed.items()}
        return self.owner.settled(self.owner.post(address, fields))

    def anew(self):
        return self.owner.open(f"/requests/{self.id}")


class Owner:
    def __init__(self, running, clock, twin):
        self.running, self.clock, self.desk = running, clock, running.office.desk
        self.twin = twin or running.office.account.twin
        self.http = httpx2.Client(
            base_url=running.url, follow_redirects=True, trust_env=False, verify=False, timeout=60
        )
        self.http.get(running.link)

    def open(self, address="/"):
        return Page(self, self.http.get(address))

    def post(self, address, fields):
        return Page(
            self, self.http.post(address, data=fields, headers={"origin": self.running.url})
        )

    def until(self, holds):
        deadline = time.monotonic() + 60
        while not holds():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def settled(self, page):
        if not page.html.css_first("[data-stage=planning]"):
            return page
        self.until(lambda: page.anew().stage != "planning")
        return page.anew()

    def ask(self, text, budget="100"):
        return self.open().press("Get a quote", text=text, budget=budget)

    def approve_at_paypal(self, page, label="Continue to PayPal", **typed):
        """Returns the way back, without taking it."""
        address = page.press(label, **typed).html.css_first("#approval").attributes["href"]
        return self.twin.approve(parse_qs(urlsplit(address).query)["token"][0]).return_url

    def buy(self, text, **typed):
        return self.open(self.approve_at_paypal(self.ask(text).press("Approve"), **typed))

    def sweep_after(self, **span):
        self.clock.advance(**span)
        self.desk.guard.sweep()

    def left(self, sku):
        return self.desk.available()[sku]

    @property
    def captures(self):
        return [call for call in self.twin.calls if call.operation == "capture"]


@contextmanager
def at_the_desk(home, goods=GOODS, currency="USD", model=None, twin=None, **choices):
    clock = Clock()
    choices = {"owner": "Ada", "attempts": 3, "now": clock} | choices
    chosen = Choices(home, Catalogue(currency, tuple(goods)), open_planner(model), **choices)
    with running_desk(chosen, 0) as running:
        owner = Owner(running, clock, twin)
        with closing(owner.http):
            yield owner


def as_after_a_crash(owner, home):
    """What is on disk at this moment, as a home of its own."""
    with owner.desk.guard.transaction():
        shutil.copytree(owner.desk.folder, home / "desk" / owner.desk.backend)
    return home
