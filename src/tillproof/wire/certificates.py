"""A throwaway certificate authority. Its key signs one certificate and is never written down."""

import base64
import contextlib
import hashlib
import re
import ssl
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from tillproof.system.files import replace_file

_LIFETIME = timedelta(days=30)
_CLOCK_SLACK = timedelta(days=1)
_PEM = serialization.Encoding.PEM
_CA_NAME = "tillproof throwaway CA"
_PEM_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.S)


@dataclass(frozen=True)
class Certificates:
    """`shared` is what a shop may read; `server` holds the front's private key."""

    shared: Path
    server: Path

    @property
    def authority(self) -> Path:
        return self.shared / "ca.pem"

    @property
    def bundle(self) -> Path:
        """The system's roots and ours, since the CA variables replace the default roots."""
        return self.shared / "bundle.pem"

    @property
    def trust_store(self) -> Path:
        """The bundle as Java reads it. It has no password."""
        return self.shared / "truststore.p12"

    @property
    def key_digest(self) -> str:
        """Names the front's public key, in the form in which Chromium can be told to trust it."""
        key = x509.load_pem_x509_certificate(self.server.read_bytes()).public_key()
        encoded = key.public_bytes(
            serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        return base64.b64encode(hashlib.sha256(encoded).digest()).decode()

    def cover(self, hosts: Collection[str]) -> bool:
        """Whether the files from an earlier run can serve these hosts for another day."""
        try:
            leaf = x509.load_pem_x509_certificate(self.server.read_bytes())
        except (OSError, ValueError):
            return False
        names = leaf.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        return (
            all(path.exists() for path in (self.authority, self.bundle, self.trust_store))
            and set(hosts) <= set(names.get_values_for_type(x509.DNSName))
            and leaf.not_valid_after_utc > datetime.now(UTC) + _CLOCK_SLACK
        )

    def issue(self, hosts: Collection[str], *, system_roots: bool = True) -> None:
        ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        authority = (
            _builder(_CA_NAME, ca_key, ca_key, signs_certificates=True)
            .sign(ca_key, hashes.SHA256())
            .public_bytes(_PEM)
        )
        leaf = (
            _builder("tillproof front", key, ca_key, signs_certificates=False)
            .add_extension(x509.SubjectAlternativeName([x509.DNSName(h) for h in hosts]), False)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
            .sign(ca_key, hashes.SHA256())
        )
        private = key.private_bytes(
            _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        self.shared.mkdir(parents=True, exist_ok=True)
        self.server.unlink(missing_ok=True)  # Written last, it shows that the others match it.
        self.authority.write_bytes(authority)
        bundle = _system_roots() + b"\n" + authority if system_roots else authority
        self.bundle.write_bytes(bundle)
        self.trust_store.write_bytes(_trust_store(bundle))
        replace_file(self.server, leaf.public_bytes(_PEM) + private, private=True)

    def server_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.server)
        context.set_alpn_protocols(["http/1.1"])
        return context


def _builder(
    subject: str,
    key: ec.EllipticCurvePrivateKey,
    ca_key: ec.EllipticCurvePrivateKey,
    *,
    signs_certificates: bool,
) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    usage = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=signs_certificates,
        crl_sign=signs_certificates,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    issuer_key = x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key())
    # Python 3.13 refuses a chain that lacks the usage and the key identifiers.
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, subject)]))
        .issuer_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, _CA_NAME)]))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SLACK)
        .not_valid_after(now + _LIFETIME)
        .add_extension(x509.BasicConstraints(signs_certificates, None), True)
        .add_extension(usage, True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(issuer_key, False)
    )


def _system_roots() -> bytes:
    if path := ssl.get_default_verify_paths().cafile:
        return Path(path).read_bytes()
    roots = ssl.create_default_context().get_ca_certs(binary_form=True)
    return "".join(map(ssl.DER_cert_to_PEM_cert, roots)).encode()


def _trust_store(bundle: bytes) -> bytes:
    roots = []
    # Some long-standing roots have a serial number of zero, which cryptography means to refuse.
    with warnings.catch_warnings(action="ignore"):
        for number, pem in enumerate(_PEM_CERTIFICATE.findall(bundle)):
            with contextlib.suppress(ValueError):
                root = x509.load_pem_x509_certificate(pem)
                roots.append(pkcs12.PKCS12Certificate(root, b"root-%d" % number))
    return pkcs12.serialize_java_truststore(roots, serialization.NoEncryption())
