import pytest
from desk.owner import at_the_desk


@pytest.fixture
def owner(tmp_path):
    with at_the_desk(tmp_path) as seated:
        yield seated
