"""Values as TOML."""

import tomllib
from decimal import Decimal

from tillproof.shop.file.writing import toml_key, toml_value


def test_what_is_written_reads_the_same_and_hides_nothing():
    texts = ['css:[a="b"]', 'it\'s "so"', "a\\b\n", "\x1b\x7f\u202e\u00a0", "größe"]
    value = {"a b": texts, "price": Decimal("19.90"), "on": True, "count": 2, "empty": {}}
    line = f"{toml_key('x.y')} = {toml_value(value)}"
    assert line.isprintable()
    assert tomllib.loads(line, parse_float=Decimal) == {"x.y": value}
    assert "price = 19.90" in line
