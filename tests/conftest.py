"""Orders the tests, and holds each answer of a twin in this process to PayPal's OpenAPI files."""

import os

import pytest
from providers.conformance.specification import OPENAPI

# Making a store for each of several hundred commands would cost minutes. tests/archive turns it on.
os.environ["TILLPROOF_NO_STORE"] = "1"


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="Run the tests marked long, too.")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("long")])
        items[:] = [item for item in items if not item.get_closest_marker("long")]
    # The real shop takes minutes. Were it last, the other workers would sit idle meanwhile.
    items.sort(key=lambda item: not item.path.name.startswith("test_express_cart"))


@pytest.fixture(scope="session", autouse=True)
def breaches_so_far():
    if not OPENAPI.is_dir():
        yield []
        return
    from providers.conformance.watching import watching

    with watching() as found:
        yield found


@pytest.fixture(autouse=True)
def conforming_answers(breaches_so_far):
    # Judged afterwards: raised at once, a breach could be swallowed by a server's thread.
    yield
    found = sorted({*map(str, breaches_so_far)})
    breaches_so_far.clear()
    if found:
        pytest.fail("\n".join(["The twin broke the specification:", *found]), pytrace=False)
