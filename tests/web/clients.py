"""A dashboard on loopback, and a client for it."""

from contextlib import contextmanager

import httpx2

from tillproof.web.serving import serving
from tillproof.web.settings import Settings
from tillproof.web.site import Site


@contextmanager
def client_of(database, **settings):
    with (
        serving(Site.of(database, Settings(**settings)), 0) as served,
        httpx2.Client(base_url=served.url, trust_env=False, verify=False, timeout=60) as client,
    ):
        yield client
