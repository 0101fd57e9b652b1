"""The key that signs transmissions, and its certificates. The key is never written down."""

import base64
import threading
from datetime import UTC, datetime, timedelta
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.x509.oid import NameOID

_SUBJECT = "messageverificationcerts.sandbox.paypal.com"
_ISSUER = "tillproof throwaway webhook CA"
_LIFETIME = timedelta(days=365)
_CLOCK_SLACK = timedelta(days=1)
_MAKING = threading.Lock()


class Signer:
    def __init__(self) -> None:
        self._key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        issuer = ec.generate_private_key(ec.SECP256R1())
        leaf = _certificate(_SUBJECT, self._key.public_key(), issuer)
        root = _certificate(_ISSUER, issuer.public_key(), issuer)
        self.authority = root.public_bytes(serialization.Encoding.PEM)
        self.chain = leaf.public_bytes(serialization.Encoding.PEM) + self.authority
        # Shops cache a certificate by its address, so each key needs a name of its own.
        digits = leaf.fingerprint(hashes.SHA256()).hex()
        self.name = f"CERT-{digits[:8]}-{digits[8:16]}-{digits[16:24]}"

    def sign(self, text: bytes) -> str:
        return base64.b64encode(self._key.sign(text, padding.PKCS1v15(), hashes.SHA256())).decode()


def signer() -> Signer:
    """One for all the twins of a process, because an RSA key is slow to make."""
    with _MAKING:
        return _signer()


@cache
def _signer() -> Signer:
    return Signer()


def _certificate(
    subject: str,
    key: rsa.RSAPublicKey | ec.EllipticCurvePublicKey,
    issuer: ec.EllipticCurvePrivateKey,
) -> x509.Certificate:
    # The shop checks these dates by its own clock, which does not move with the twin's.
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, subject)]))
        .issuer_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, _ISSUER)]))
        .public_key(key)
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SLACK)
        .not_valid_after(now + _LIFETIME)
        .add_extension(x509.BasicConstraints(subject == _ISSUER, None), True)
        .sign(issuer, hashes.SHA256())
    )
