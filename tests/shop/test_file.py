import pytest
from support import club

from tillproof.core.errors import ShopFileError
from tillproof.engine import load_shop
from tillproof.shop.file import reach

MISTAKES = {
    "misspelt key": (("ready =", "redy ="), ["line 6, shop.redy", "Did you mean ready?"]),
    "misspelt table": (("[orders]", "[order]"), ["line 37, order", "Did you mean orders?"]),
    "misspelt action": (("checkout =", "chekout ="), ["actions.chekout", "Did you mean checkout?"]),
    "misspelt step key": (
        ('{ post = "/checkout" }', '{ psot = "/checkout" }'),
        ["line 35, actions.checkout[0].psot", "Did you mean post?"],
    ),
    "misspelt price": (('price = "4.95"', 'prise = "4.95"'), ["line 25", "Did you mean price?"]),
    "misspelt format": (("format =", "fromat ="), ["line 1, fromat", "Did you mean format?"]),
    "misspelt placeholder": (
        ("{paypal.secret}", "{paypal.secrt}"),
        ["line 16, shop.env.PAYPAL_SECRET", "Did you mean {paypal.secret}?"],
    ),
    "misspelt saved value": (("Bearer {token}", "Bearer {tokn}"), ["Did you mean {token}?"]),
    "placeholder out of place": (
        ('"{port}"', '"{buyer.email}"'),
        ["shop.env.PORT", "no value here"],
    ),
    "product key missing": (("number = 2", ""), ["{product.number} is missing from some"]),
    "unset variable": (('"{port}"', '"{env.NO_SUCH_THING}"'), ["NO_SUCH_THING, which is not set"]),
    "broken toml": (('name = "club"', 'name = "club'), ["line 4", "missing quote"]),
    "curly quotes": (('name = "club"', "name = “club”"), ["line 4", "curly quotes"]),
    "key twice": (("settle_s = 0", "settle_s = 0\nsettle_s = 1"), ["line 9", "given twice"]),
    "unknown format": (("format = 1", "format = 2\nnew = 1"), ["line 1, format", "format = 1"]),
    "no format": (("format = 1", ""), ["format", "Begin with format = 1"]),
    "missing key": (('currency = "EUR"', ""), ["line 3, shop.currency", "Add currency"]),
    "currency sign": (('"EUR"', '"€"'), ["line 7, shop.currency", "three-letter"]),
    "decimal comma": (('"4.95"', '"4,95"'), ["line 25, products[1].price", "with a point"]),
    "free product": (('"4.95"', "0"), ["products[1].price", "greater than 0"]),
    "same sku twice": (('"ball"', '"racket"'), ["products[1].sku", "listed twice"]),
    "wrong type": (('ready = "/health"', "ready = [1]"), ["shop.ready", "text in quotes"]),
    "empty paid": (('paid = ["paid"]', "paid = []"), ["orders.paid", "empty"]),
    "status twice": (('["held"]', '["paid"]'), ["orders.pending", "also listed under paid"]),
    "two readers": (("paid =", 'command = "x"\npaid ='), ["orders", "It has sql and command"]),
    "placeholder in sql": ((":email", "'{buyer.email}'"), ["orders.sql", "Write :email"]),
    "one order only": ((':email"', ':email limit 1"'), ["orders.sql", "Take out the limit"]),
    "unknown extraction": (("json:session", "jsn:session"), ["save.token", "Did you mean json:?"]),
    "broken pattern": (("json:session.token", "regex:("), ["save.token", "cannot be read"]),
    "no start, no url": (('start = "{python} app.py"', ""), ["shop.url", "needs its address"]),
    "bare url": (("ready =", 'url = "localhost:80"\nready ='), ["shop.url", "not a web address"]),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_named_with_its_place_and_a_suggestion(tmp_path, name):
    edit, expected = MISTAKES[name]
    with pytest.raises(ShopFileError) as raised:
        load_shop(club(tmp_path, edit))
    assert [part for part in expected if part not in str(raised.value)] == []
    assert raised.value.hint


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b'"120.00"', b"120").replace(b'"4.95"', b"4.950"),
        lambda data: data.replace(b'"EUR"', b'"eur"'),
        lambda data: data.replace(b'["paid"]', b'"paid"'),
        lambda data: data.replace(b'[{ post = "/checkout" }]', b'{ post = "/checkout" }'),
    ],
    ids=["byte-order mark", "CRLF", "unquoted prices", "eur", "one status", "one step"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, rewrite):
    path = club(tmp_path)
    clean = load_shop(path)
    path.write_bytes(rewrite(path.read_bytes()))
    saved = load_shop(path)
    assert saved.spec == clean.spec
    assert saved.pricing.model_dump_json() == clean.pricing.model_dump_json()
    assert saved.product_values("racket", 1)["product.price"] == "120.00"


def test_other_encodings_and_missing_files_are_named(tmp_path):
    with pytest.raises(ShopFileError, match="no shop file at"):
        load_shop(tmp_path)
    path = club(tmp_path)
    path.write_text(path.read_text().replace('"club"', '"café"'), encoding="cp1252")
    with pytest.raises(ShopFileError, match="line 4 is not UTF-8"):
        load_shop(path)


def test_the_addresses_that_a_file_names(tmp_path):
    settings = """
    CACHE = "redis://localhost/0"
    DB_PORT = 5544
    SEARCH = "http://127.0.0.1:9200/x"
    DB_HOST = "db.example.com"
    REPLICA = "postgresql://me:p@ss@replica.example.com:5432/shop"
    SOCKET = "postgresql:///shop"
    """
    file = load_shop(club(tmp_path, ("[shop.env]", f"[shop.env]{settings}")))
    assert reach.local_ports(file) == {6379, 5544, 9200}
    assert [host for _, host in reach.remote_hosts(file)] == [
        "db.example.com",
        "replica.example.com",
    ]
