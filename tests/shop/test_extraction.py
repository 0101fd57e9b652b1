from decimal import Decimal

import pytest

from tillproof.shop.extraction import extract
from tillproof.shop.session import Page

JSON = '{"_id": "a", "cart-id": 7, "items": [{"rel": "x", "sum": 1.10}, {"rel": "y", "sum": 2}]}'
HTML = '<form><input name="csrf" value="a&amp;b"><a href="mailto:a@b"> Total: 12 </a></form>'


@pytest.mark.parametrize(
    ("expression", "text", "expected"),
    [
        ("json:_id", JSON, "a"),
        ("json:cart-id", JSON, 7),
        ("json:items.0.sum", JSON, Decimal("1.10")),
        ("json:items[1].rel", JSON, "y"),
        ("json:$.items[-1].rel", JSON, "y"),
        ("json:items[?@.rel == 'y'].sum", JSON, 2),
        ("json:nothing", JSON, None),
        ("json:items.rel", JSON, None),
        ("json:_id.deeper", JSON, None),
        ("json:_id", HTML, None),
        ("css:input[name=csrf]@value", HTML, "a&b"),
        ("css:a[href='mailto:a@b']", HTML, "Total: 12"),
        ("css:select@value", HTML, None),
        (r"regex:Total: (\d+)", HTML, "12"),
        (r"regex:/orders/(\d+)", HTML, "42"),
        (r"regex:cart = {items:(\d+)", "cart = {items:3}", "3"),
        ("header:location", HTML, "/orders/42"),
        ("cookie:xsrf", HTML, "c"),
    ],
)
def test_extraction(expression, text, expected):
    page = Page(headers=[{"location": "/orders/42"}, {}], text=text, cookies={"xsrf": "c"})
    assert extract(expression, page) == expected
