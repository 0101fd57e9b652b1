import pytest
import storefronts
from learn.outfitter import path_for
from support import need

from tillproof.browser.chromium import launch_for_the_web


@pytest.fixture(scope="module")
def browser():
    need("chromium", "php")
    with launch_for_the_web() as launched:
        yield launched


@pytest.fixture
def store(tmp_path):
    need("chromium", "php")
    with storefronts.serve(storefronts.MAIN, tmp_path) as serving:
        yield serving
        assert (serving.orders(), serving.order_attempts()) == ([], [])


@pytest.fixture
def path(store):
    return path_for(store)
