"""What `init` says of a shop whose orders are in no database."""

from types import SimpleNamespace

import pytest

from tillproof.core.errors import ReaderError
from tillproof.learn.drafting.buying.record import Record


@pytest.mark.parametrize(
    ("written", "said"),
    [
        (["orders.json", "app.log"], "only files such as {data}/shop/orders.json."),
        (["app.log"], "changed nothing in the copy"),
    ],
)
def test_the_files_that_a_purchase_changed_are_named(tmp_path, written, said):
    (shop := tmp_path / "shop").mkdir()
    (shop / "server.js").touch()
    file = SimpleNamespace(spec=SimpleNamespace(orders=SimpleNamespace(database=None)))
    record = Record(SimpleNamespace(shop=SimpleNamespace(file=file, values={"data": tmp_path})))
    record.watch()
    for name in written:
        (shop / name).write_text("[1]")
    with pytest.raises(ReaderError) as refusal:
        record.reader([])
    assert said in refusal.value.message
