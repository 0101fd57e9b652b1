"""Checks each answer of every twin as it is given."""

from contextlib import contextmanager
from functools import wraps

import pytest
from providers.conformance.departures import unexplained
from providers.conformance.specification import breaches

from tillproof.providers.paypal.twin import PayPalTwin

# These stand for a gateway in front of the API, which the files do not describe.
GATEWAY_STATUSES = (502, 504)


@contextmanager
def watching():
    """Yields a list that gains each breach which no departure explains."""
    found = []

    def checked(method):
        @wraps(method)
        def answer_and_check(twin, request, *args, **kwargs):
            answer = method(twin, request, *args, **kwargs)
            status, body = answer.response.status, answer.response.body
            # A missing API is the twin's own admission, and no imitation of PayPal.
            if not answer.missing_api and status not in GATEWAY_STATUSES:
                found.extend(unexplained(breaches(request.method, request.path, status, body)))
            return answer

        return answer_and_check

    with pytest.MonkeyPatch.context() as patch:
        for name in ("answer", "failure"):
            patch.setattr(PayPalTwin, name, checked(getattr(PayPalTwin, name)))
        yield found
