import pytest
from guard.tills import Inbox, Till
from store.databases import KINDS, fresh_url

from tillproof import Twin


@pytest.fixture(scope="package")
def paypal():
    with Inbox() as inbox, Twin(webhook=inbox.url) as twin:
        yield twin, inbox
        inbox.shutdown()


def _till(paypal, kind, folder):
    twin, inbox = paypal
    twin.webhooks.flush()
    twin.reset()
    inbox.events.clear()
    database = folder / "shop.db" if kind == "sqlite" else fresh_url(kind, folder)
    till = Till(twin, inbox, database)
    yield till
    till.close()


@pytest.fixture
def till(paypal, tmp_path):
    yield from _till(paypal, "sqlite", tmp_path)


@pytest.fixture(params=KINDS)
def any_till(request, paypal, tmp_path):
    yield from _till(paypal, request.param, tmp_path)
