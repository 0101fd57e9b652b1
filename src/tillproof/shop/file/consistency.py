"""Mistakes that span several keys of a shop file."""

import re
from urllib.parse import urlsplit

from tillproof.core.errors import suggest
from tillproof.shop.file.schema import MERCHANT_ACTIONS
from tillproof.shop.file.shop_file import ShopFile
from tillproof.shop.templates import fill, names_in

_RESERVED = ("buyer", "product", "payment", "order", "env")
# A refund in the browser loads, as it always has, and its scenarios are skipped.
_PLAIN_ACTIONS = [name for name in MERCHANT_ACTIONS if name != "refund"]
_HOST_NAME = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?")


def check_consistency(file: ShopFile) -> None:
    _check_address(file)
    _check_products(file)
    _check_names(file)
    _check_sql(file)
    _check_merchant_steps(file)
    _check_stock_and_coupons(file)


def _check_stock_and_coupons(file: ShopFile) -> None:
    spec, stock = file.spec, file.spec.stock
    if stock and stock.reader in ("sql", "mongo") and not (stock.database or spec.orders.database):
        message = f"{stock.reader} needs a database."
        raise file.source.mistake(("stock", "database"), message, "Add its address.")
    if stock and stock.http and stock.http.actor == "buyer":
        message = "Stock is read as the merchant."
        raise file.source.mistake(("stock", "http", "as"), message, "Take it out.")
    if spec.coupons and not spec.actions.use("coupon.code", "coupon", "checkout"):
        hint = 'Add coupon = [{ post = "...", form = { code = "{coupon.code}" } }] to [actions].'
        raise file.source.mistake(("coupons",), "No action sends {coupon.code}.", hint)
    if spec.abroad and spec.pricing.tax_percent is None and spec.pricing.shipping is None:
        message = "This says what differs abroad, and nothing says what holds at home."
        raise file.source.mistake(("abroad",), message, "Declare tax and shipping in [pricing].")
    if spec.abroad and spec.abroad.tax_percent is None and spec.abroad.shipping is None:
        message, hint = "Nothing differs abroad.", "Add tax_percent or shipping."
        raise file.source.mistake(("abroad",), message, hint)


def _check_merchant_steps(file: ShopFile) -> None:
    spec = file.spec
    for key, steps in (
        (("seed", "after_start"), spec.seed.after_start),
        (("merchant", "login"), spec.merchant.login),
        *((("actions", name), spec.actions.named(name) or ()) for name in _PLAIN_ACTIONS),
    ):
        if any(step.in_browser for step in steps):
            raise file.source.mistake(key, "Only the buyer has a browser.", "Use plain requests.")


def _check_sql(file: ShopFile) -> None:
    sql, key = file.spec.orders.sql or "", ("orders", "sql")
    if found := re.search(r"\{\w+\.\w+\}|':email'|=\s*(\?|%s|\$1)", sql):
        message = f"{found[0]} is not how this query is given the buyer."
        raise file.source.mistake(key, message, "Write :email, with no quotes.")
    if re.search(r"\blimit\s+1\s*;?\s*$", sql, re.I):
        message = "A buyer may have several orders, and this lists one."
        raise file.source.mistake(key, message, "Take out the limit.")


def _check_address(file: ShopFile) -> None:
    url, key = file.spec.shop.url, ("shop", "url")
    if file.attached and "port" in names_in(url):
        raise file.source.mistake(
            key,
            "With no start command, tillproof attaches to a running shop and needs its address.",
            'Add start = "...", or url = "http://localhost:3000" with the shop\'s own port.',
        )
    try:
        address = urlsplit(fill(url, {"port": 65535, **file.borrowed_values}))
        usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not usable:
        hint = 'Write it like "http://localhost:{port}".'
        raise file.source.mistake(key, f"{url!r} is not a web address.", hint)


def _check_products(file: ShopFile) -> None:
    skus = [str(product.sku) for product in file.spec.products]
    first_at: dict[str, int] = {}
    for index, sku in enumerate(skus):
        if first_at.setdefault(sku, index) != index:
            key = ("products", index, "sku")
            raise file.source.mistake(key, f"{sku!r} is listed twice.", "Keep one of the two.")
    for index, basket in enumerate(file.spec.baskets):
        for sku in (sku for sku in basket.items if sku not in first_at):
            place = ("baskets", index, "items", sku)
            raise file.source.mistake(place, "No product has this sku.", suggest(sku, skus))


def _check_names(file: ShopFile) -> None:
    spec = file.spec
    for name in spec.services:
        if name in _RESERVED or not re.fullmatch(r"[A-Za-z_][\w-]*", name):
            hint = f"Use letters and digits, and none of {', '.join(_RESERVED)}."
            raise file.source.mistake(("services", name), "A service cannot be named so.", hint)
    for name, value in spec.shop.env.items():
        if not name or "=" in name or "\0" in name + value:
            hint = "Take out the = or the NUL character."
            raise file.source.mistake(("shop", "env", name), "No variable can be so.", hint)
    for key, hosts in spec.hosts:
        for host in hosts:
            if not _HOST_NAME.fullmatch(host):
                hint = 'Write the bare name in lower case, like "api.example.com".'
                raise file.source.mistake(("hosts", key), f"{host!r} is not a host name.", hint)
