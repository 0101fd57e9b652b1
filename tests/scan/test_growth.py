"""A tree of many services has the same file names many times over."""

import pytest
from counting import lines_run

from tillproof.scan.flow.locating import Locator
from tillproof.scan.syntax import Language

FILES = ("db.js", "shop/models.py", "Billing/Gateway.php", "store/orders.go")


@pytest.mark.parametrize(
    ("language", "imported", "found"),
    [
        (Language.JAVASCRIPT, "./db", "s1/db.js"),
        (Language.PYTHON, "shop.models", "s1/shop/models.py"),
        (Language.PYTHON, "django.db.models", None),
        (Language.PHP, "App\\Billing\\Gateway", "s1/Billing/Gateway.php"),
        (Language.GO, "example.com/s1/store", "s1/store/orders.go"),
    ],
)
def test_an_import_costs_the_same_among_many_namesakes(language, imported, found):
    def cost(services):
        locator = Locator([f"s{number}/{file}" for number in range(services) for file in FILES])
        assert locator.imported(imported, language, "s1/pay") == ((found,) if found else ())
        return lines_run(lambda: locator.imported(imported, language, "s1/pay"))

    assert cost(300) < 1.5 * cost(3)
