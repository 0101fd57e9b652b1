"""The `paypal_twin` fixture, and a shop file's scenarios as tests.

pytest loads this in every run, so the rest of tillproof is imported only when it is used.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from tillproof.server import Twin


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("tillproof").addoption
    add("--tillproof-seed", type=int, default=0, metavar="N", help="Picks among awkward baskets.")
    add("--tillproof-no-isolate", action="store_true", help="Prove without isolation.")
    add("--tillproof-allow-remote", action="store_true", help="Consent to a shop elsewhere.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "paypal_twin(**options): the arguments of tillproof.Twin")
    config.addinivalue_line("markers", "tillproof: a scenario of a shop file")


@pytest.fixture
def paypal_twin(request: pytest.FixtureRequest) -> Iterator[Twin]:
    """A running PayPal twin of this test's own."""
    from tillproof.server import Twin

    marker = request.node.get_closest_marker("paypal_twin")
    with Twin(**(marker.kwargs if marker else {})) as twin:
        yield twin


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    # A proof runs the shop's commands, so a file that is merely found is left alone.
    if not (file_path.match("*tillproof*.toml") and _is_named(file_path, parent.config)):
        return None
    from tillproof.pytest_plugin.scenarios import ShopTests

    return ShopTests.from_parent(parent, path=file_path)


def _is_named(file: Path, config: pytest.Config) -> bool:
    named = (config.invocation_params.dir / given.partition("::")[0] for given in config.args)
    return file.resolve() in map(Path.resolve, named)
