import shutil

import pytest
from playwright.sync_api import sync_playwright
from support import need

from tillproof.store.database import Database
from tillproof.store.location import Location

_THRIFT = ["--disable-gpu", "--disable-software-rasterizer", "--renderer-process-limit=1"]


@pytest.fixture
def database(tmp_path):
    with Database(Location.find(tmp_path / "home", None)) as opened:
        yield opened


@pytest.fixture(scope="module")
def chromium():
    need("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_THRIFT)
        yield browser
        browser.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    for context in chromium.contexts:
        context.close()
