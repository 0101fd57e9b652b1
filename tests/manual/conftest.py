import importlib.util

import pytest
from support import ROOT


@pytest.fixture(scope="session")
def reference():
    spec = importlib.util.spec_from_file_location("reference", ROOT / "scripts" / "reference.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def pages(reference):
    """The text of each page, by its path from the root."""
    return {path.relative_to(ROOT).as_posix(): text for path, text in reference.pages().items()}
