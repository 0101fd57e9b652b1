"""What a newcomer gets wrong first is answered with the next thing to do."""

import pytest
from support import club, tillproof


@pytest.mark.parametrize("command", ["prove", "doctor"])
def test_a_draft_with_a_gap_is_not_run(tmp_path, command):
    club(tmp_path, ('sku = "ball"', 'sku = "FILL IN"'))
    done = tillproof(tmp_path, command)
    assert done.code == 2
    assert "products[1].sku: This is still to be filled in." in done.output


@pytest.mark.parametrize(
    ("given", "advice"), [(".", "tillproof init"), ("http://localhost:3000", "tillproof discover")]
)
def test_without_a_shop_file_the_command_that_helps_is_named(tmp_path, given, advice):
    done = tillproof(tmp_path, "prove", given)
    assert (done.code, advice in done.output) == (2, True)


def test_a_module_that_tillproofs_python_lacks_is_explained(tmp_path):
    club(tmp_path, ("{python} app.py", "{python} -m no_such_server"))
    done = tillproof(tmp_path, "prove")
    assert (done.code, "{python} is tillproof's own Python" in done.output) == (3, True)
