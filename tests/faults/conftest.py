import pytest
from faults.ordeal import ordeal_in


@pytest.fixture
def ordeal(tmp_path):
    with ordeal_in(tmp_path) as opened:
        yield opened
