from tillproof.shop.controls import ways_on
from tillproof.shop.session import Page

HTML = """<meta http-equiv="Refresh" content="2; url=status?id=7">
<nav><a href="/about">About</a></nav>
<a href="/pay/7">Continue</a> <a href="/orders/7/cancel">Give up</a> <a href="#top">Top</a>
<form method="POST" action="/again"><input type="hidden" name="id" value="7"></form>
<form action="https://pay.invalid/now"><input type="hidden" name="token" value="T"></form>
<form action="/search"><input name="q"></form>"""


def test_the_ways_on_from_a_page():
    ways = ways_on(Page(headers=[{}], text=HTML, url="http://localhost/orders/7"))
    assert [(way.method, way.url, way.body) for way in ways] == [
        ("GET", "http://localhost/orders/status?id=7", None),
        ("POST", "http://localhost/again", b"id=7"),
        ("GET", "https://pay.invalid/now?token=T", None),
        ("GET", "http://localhost/pay/7", None),
    ]
