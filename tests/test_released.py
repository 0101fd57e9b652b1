"""Names and files that an earlier release took, and that nothing here uses any more."""

import pytest
from runs import failure, run
from support import club

from tillproof.engine import load_shop, scenarios_of
from tillproof.report.html.bugs import bugs_of
from tillproof.report.html.pictures import Album


def test_the_provider_can_be_imported_from_the_package():
    from tillproof.providers import PayPal

    assert PayPal().name == "PayPal"
    with pytest.raises(ImportError):
        from tillproof.providers import Stripe  # noqa: F401


def test_bugs_are_chosen_with_an_album():
    receipt = bugs_of(run(failure("a")), album=Album())[0].receipts[0]
    assert (receipt.pictures, receipt.pictures_left_out) == ([], 0)


def test_a_shop_file_may_overflow_a_quantity_and_print_a_tab(tmp_path):
    steps = f'[{{ do = "add", quantity = {2**64} }}]'
    (tmp_path / "own.toml").write_text(f'[[scenario]]\nid = "big"\ntitle = "Big"\nsteps = {steps}')
    start = ("{python} app.py", "printf 'id\\tstatus'; {python} app.py")
    file = load_shop(club(tmp_path, start, ("format = 1", 'format = 1\nscenarios = ["own.toml"]')))
    assert "id\tstatus" in file.spec.shop.start
    assert scenarios_of(file)[-1].steps[0].quantity == 2**64
