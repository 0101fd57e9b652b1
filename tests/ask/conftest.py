import pytest
from ask.stored import fill
from model_servers import forget_models

from tillproof.store.database import Database
from tillproof.store.location import Location


@pytest.fixture(scope="package")
def database(tmp_path_factory):
    with Database(Location.find(tmp_path_factory.mktemp("ask"), None)) as opened:
        fill(opened)
        yield opened


@pytest.fixture(autouse=True)
def nothing_of_the_machine(monkeypatch):
    forget_models(monkeypatch)
    for variable in ("TILLPROOF_DATABASE_URL", "TILLPROOF_MODEL"):
        monkeypatch.delenv(variable, raising=False)
