"""Loaded into a shop's Python: adds the twin's root to those that paypalrestsdk bundles.

The SDK still checks the chain, the name, the dates and the signature.
"""

import importlib.machinery
import os
import socket
import ssl
import sys
from typing import Any

_MODULE = "paypalrestsdk.notifications"
_HOST = "api.sandbox.paypal.com"
_ROOT_PATH = "/v1/notifications/certs/tillproof-authority"
_SHARED = __file__.rsplit(os.sep, 3)[0]
_FRONT_HOST, _, _FRONT_PORT = os.environ["TILLPROOF_FRONT"].rpartition(":")
_TIMEOUT_S = 30


def _twins_root() -> bytes:
    """Asked of the front each time, since a shop may outlive a twin. Empty if it has none."""
    import http.client  # Not above: every Python process of the shop would pay for it.

    trust = ssl.create_default_context(cafile=f"{_SHARED}{os.sep}ca.pem")
    connection = http.client.HTTPConnection(_HOST)
    try:
        connection.sock = socket.create_connection((_FRONT_HOST, int(_FRONT_PORT)), _TIMEOUT_S)
        connection.sock = trust.wrap_socket(connection.sock, server_hostname=_HOST)
        connection.request("GET", _ROOT_PATH)
        response = connection.getresponse()
        return response.read() if response.status == 200 else b""
    finally:
        connection.close()


def _extend(event_class: Any) -> None:
    bundled = getattr(event_class, "_get_certificate_store", None)
    if bundled is None:
        return

    def store_with_root() -> Any:
        crypto = importlib.import_module("OpenSSL.crypto")
        store, root = bundled(), _twins_root()
        if root:
            store.add_cert(crypto.load_certificate(crypto.FILETYPE_PEM, root))
        return store

    event_class._get_certificate_store = staticmethod(store_with_root)


class _AfterImport:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != _MODULE:
            return None
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path)
        if spec:
            execute = spec.loader.exec_module

            def execute_and_extend(module: Any) -> None:
                execute(module)
                _extend(getattr(module, "WebhookEvent", None))

            spec.loader.exec_module = execute_and_extend
        return spec


sys.meta_path.insert(0, _AfterImport())
