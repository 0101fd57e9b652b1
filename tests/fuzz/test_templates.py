"""Whatever a value holds, it stays one value where it lands."""

import json
import shlex
import sys
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from fuzz.mutating import seeded
from hypothesis import example, given
from hypothesis import strategies as st

from tillproof.shop.actions import to_json
from tillproof.shop.templates import (
    MissingValueError,
    fill,
    fill_command,
    fill_json,
    fill_url,
    names_in,
)

SIGNS = [*"'\"\\ $`;&|#?/%=+\n{}é", "{a}", "{{a}}", "$(a)", "%2F", "..", "-1", "0.5", "\0"]
VALUE = st.text(max_size=6) | st.lists(st.sampled_from(SIGNS), max_size=6).map("".join)
PARTS = {"{a}": None, "{a:str}": None, "{{a}}": "{a}", "${a}": "${a}", "{ a }": "{ a }", "{}": "{}"}
PARTS |= {"-": "-", "{1}": "{1}", '{"a":1}': '{"a":1}'}


@seeded(100)
@given(st.lists(st.sampled_from(sorted(PARTS)), max_size=6), VALUE)
def test_only_placeholders_are_filled_and_only_once(parts, value):
    template = "".join(parts)
    assert fill(template, {"a": value}) == "".join(PARTS[part] or value for part in parts)
    assert names_in(template) == ["a" for part in parts if PARTS[part] is None]


@seeded(100)
@given(
    st.lists(st.sampled_from([*"{}$:a.", "{a", ":int}", ":number}", ":raw}"])).map("".join), VALUE
)
@example("{a:int}", "9" * 5000)
def test_any_template_gives_json_or_names_the_value_that_does_not_fit(template, value):
    try:
        filled = fill_json([template], dict.fromkeys(names_in(template), value))
    except MissingValueError as error:
        assert str(error).partition(" ")[0] in template
        assert str(error).endswith("number")
    else:
        assert len(json.loads(to_json(filled))) == 1


@seeded(100)
@given(VALUE)
def test_in_an_address(value):
    address = urlsplit(fill_url("/p/{a}/x?q={a}&r=1", {"a": value}))
    assert [*map(unquote, address.path.split("/"))] == ["", "p", value, "x"]
    assert parse_qs(address.query, keep_blank_values=True) == {"q": [value], "r": ["1"]}


@pytest.mark.skipif(sys.platform == "win32", reason="cmd.exe quotes in another way")
@seeded(100)
@given(VALUE)
@example("a\0")
def test_in_a_shell_line(value):
    line = """run {a} "x {a}" 'y {a}' \\' {a}"""
    if "\0" in value:
        with pytest.raises(MissingValueError, match="NUL"):
            fill_command(line, {"a": value})
    else:
        words = shlex.split(fill_command(line, {"a": value}))
        assert words == ["run", value, f"x {value}", f"y {value}", "'", value]
