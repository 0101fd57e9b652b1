import subprocess
from decimal import Decimal

import pytest

from tillproof.shop.actions import to_json
from tillproof.shop.templates import fill, fill_command, fill_json, fill_url

AWKWARD = 'it\'s a "b" $HOME; `c` \\ {x}'


@pytest.mark.parametrize("template", ["printf %s {x}", "printf %s '{x}'", 'printf %s "{x}"'])
def test_a_value_is_one_word_of_a_command_however_it_is_quoted(template):
    command = fill_command(template, {"x": AWKWARD})
    assert subprocess.check_output(command, shell=True, text=True) == AWKWARD


def test_a_value_is_one_piece_of_an_address_unless_it_is_the_address():
    values = {"x": "a/b?c=d&e", "next": "/pay?id=1"}
    assert fill_url("/p/{x}?q={x}", values) == "/p/a%2Fb%3Fc%3Dd%26e?q=a%2Fb%3Fc%3Dd%26e"
    assert fill_url("{next}", values) == "/pay?id=1"
    assert fill_url("/{x:raw}", values) == "/a/b?c=d&e"


def test_other_braces_are_left_alone():
    assert fill('${x} {{x}} {x} {"a":{"b":1}} a{2}', {"x": "1"}) == '${x} {x} 1 {"a":{"b":1}} a{2}'


def test_json_keeps_types_and_digits():
    template = {
        "n": "{quantity}",
        "s": "{quantity:str}",
        "i": "{id:int}",
        "fee": Decimal("0.10"),
        "cart": [{"each_line": {"sku": "{product.sku}"}}],
    }
    lines = [{"product.sku": 'a"'}, {"product.sku": "b"}]
    assert to_json(fill_json(template, {"quantity": 3, "id": "7"}, lines)) == (
        '{"n":3,"s":"3","i":7,"fee":0.10,"cart":[{"sku":"a\\""},{"sku":"b"}]}'
    )
