import pytest
from store.databases import KINDS, fresh

from tillproof.store.database import Database


@pytest.fixture(params=KINDS)
def database(request, tmp_path):
    with Database(fresh(request.param, tmp_path)) as opened:
        yield opened


@pytest.fixture
def store(tmp_path):
    with Database(fresh("sqlite", tmp_path)) as opened:
        yield opened
