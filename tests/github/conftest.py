import pytest
from github.job import Job
from github.stand_in import GitHub
from support import need


@pytest.fixture
def github():
    server = GitHub()
    yield server
    server.close()


@pytest.fixture
def job(tmp_path, github):
    need("git")
    return Job(tmp_path, github)
