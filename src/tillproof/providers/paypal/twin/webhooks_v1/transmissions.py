"""One sending of an event: its signed headers, and the postback that checks them."""

import json
import uuid
import zlib
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from tillproof.core.traffic import Message, Request
from tillproof.providers.paypal.twin.calls import ApiCall, Reply, timestamp
from tillproof.providers.paypal.twin.fields import json_body, unzipped
from tillproof.providers.paypal.twin.webhooks_v1.events import NOTIFICATIONS, encode
from tillproof.providers.paypal.twin.webhooks_v1.listeners import WEBHOOK_ID, Listeners

if TYPE_CHECKING:
    from tillproof.providers.paypal.twin.webhooks_v1.signing import Signer

_ALGORITHM = "SHA256withRSA"
# The twin's own name for its root, which the Python shim asks for.
_AUTHORITY = "tillproof-authority"


def certificate(name: str) -> bytes | None:
    if name == _AUTHORITY:
        return _signer().authority
    return _signer().chain if name == _signer().name else None


def transmit(body: bytes, webhook_id: str, *, forged: bool) -> Message:
    # A shop may refuse a time that is far from its own, so this is not the twin's clock.
    transmission, time = str(uuid.uuid4()), timestamp(datetime.now(UTC))
    signed_for = str(uuid.uuid4()) if forged else transmission
    headers = {
        "Content-Type": "application/json",
        "Accept": "*/*",
        "User-Agent": "PayPal/AUHD-214.0-00000000",
        "PAYPAL-TRANSMISSION-ID": transmission,
        "PAYPAL-TRANSMISSION-TIME": time,
        "PAYPAL-TRANSMISSION-SIG": _signature(signed_for, time, webhook_id, body),
        "PAYPAL-CERT-URL": _certificate_url(),
        "PAYPAL-AUTH-ALGO": _ALGORITHM,
        "PAYPAL-AUTH-VERSION": "v2",
    }
    return Message(headers, body)


def verify(listeners: Listeners, call: ApiCall) -> Reply:
    body = json_body(call.request)
    algorithm, url = body["auth_algo"].text(100), body["cert_url"].text(500)
    transmission, time = body["transmission_id"].text(50), body["transmission_time"].text(100)
    signature = body["transmission_sig"].text(500)
    webhook_id = body["webhook_id"].text(50, pattern=WEBHOOK_ID)
    body["webhook_event"].required()
    event = _event_as_sent(call.request)
    # This padding has no random part, so signing again gives the one valid signature.
    expected = _signature(transmission, time, listeners.signing_id(webhook_id), event)
    genuine = (algorithm, url, signature) == (_ALGORITHM, _certificate_url(), expected)
    status = "SUCCESS" if genuine else "FAILURE"
    return Reply(200, {"verification_status": status}, code=None if genuine else status)


def _event_as_sent(request: Request) -> bytes:
    """Read afresh, because `json_body` drops nulls, and an added null is a change."""
    return encode(json.loads(unzipped(request))["webhook_event"])


def _signature(transmission: str, time: str, webhook_id: str, body: bytes) -> str:
    return _signed(f"{transmission}|{time}|{webhook_id}|{zlib.crc32(body)}")


@lru_cache
def _signed(text: str) -> str:
    """A postback asks about what was signed a moment ago, and RSA is slow."""
    return _signer().sign(text.encode())


def _certificate_url() -> str:
    return f"{NOTIFICATIONS}/certs/{_signer().name}"


def _signer() -> "Signer":
    # Most twins never sign, and the import alone would slow their start.
    from tillproof.providers.paypal.twin.webhooks_v1.signing import signer

    return signer()
