"""Carries a merchant's calls to PayPal, and tells a refusal from an answer that was lost."""

import json
import os
import threading
import time
from urllib.parse import urlsplit

import httpx2

from tillproof.core.errors import InputError
from tillproof.core.gateway import NoAnswer
from tillproof.core.hosts import is_local
from tillproof.core.traffic import Response
from tillproof.providers.paypal.client import debug_id_of, error_of, json_of

# None of these says what became of the request, or of an earlier one with its id.
_UNDECIDED = (401, 408, 409, 429)


def summary(response: Response) -> str:
    debug_id = debug_id_of(response)
    words = (str(response.status), error_of(response)[0], debug_id and f"(debug id {debug_id})")
    return " ".join(filter(None, words))


class Line:
    def __init__(self, url: str, client_id: str, secret: str, timeout_s: float) -> None:
        self._url = _checked(url)
        self._pair = (client_id, secret)
        self._timeout_s = timeout_s
        self._token, self._renew_at = "", 0.0
        self._connect()

    def close(self) -> None:
        self._http.close()

    def call(
        self, method: str, path: str, body: object = None, request_id: str | None = None
    ) -> Response:
        """A success or a refusal. Anything else raises NoAnswer."""
        if self._process != os.getpid():  # A forked worker must not share its parent's sockets.
            self._connect()
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"content-type": "application/json", "prefer": "return=representation"}
        if request_id:
            headers["paypal-request-id"] = request_id
        token = self._bearer()
        response = self._send(method, path, headers | {"authorization": token}, content)
        if response.status == 401:  # A token can be withdrawn before its time.
            token = self._bearer(refused=token)
            response = self._send(method, path, headers | {"authorization": token}, content)
        # A proxy's error page is no word of PayPal's.
        refused = 400 <= response.status < 500 and error_of(response)[0]
        if response.status in _UNDECIDED or not (refused or 200 <= response.status < 300):
            raise NoAnswer(f"PayPal answered {summary(response)}")
        return response

    def _connect(self) -> None:
        local = is_local(urlsplit(self._url).hostname or "")
        try:
            self._http = httpx2.Client(timeout=self._timeout_s, trust_env=not local)
        except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
            message = f"HTTPS_PROXY or SSL_CERT_FILE cannot be used: {error}"
            raise InputError(message, "Correct it, or unset it.") from None
        self._logging_in = threading.Lock()
        self._process = os.getpid()

    def _bearer(self, refused: str | None = None) -> str:
        with self._logging_in:
            if self._token == refused or time.monotonic() >= self._renew_at:
                self._log_in()
            return self._token

    def _log_in(self) -> None:
        form = {"content-type": "application/x-www-form-urlencoded"}
        grant = b"grant_type=client_credentials"
        response = self._send("POST", "/v1/oauth2/token", form, grant, self._pair)
        match json_of(response.body):
            case {"access_token": str(token), "expires_in": int(lasts_s)}:
                self._token, self._renew_at = f"Bearer {token}", time.monotonic() + lasts_s / 2
            case _ if response.status == 401:
                raise NoAnswer(f"{self._url} refuses the client id and secret")
            case _:
                raise NoAnswer(f"PayPal gave no access token, and answered {summary(response)}")

    def _send(
        self,
        method: str,
        path: str,
        headers: dict[str, str],
        content: bytes | None,
        pair: tuple[str, str] | None = None,
    ) -> Response:
        try:
            answer = self._http.request(
                method, self._url + path, headers=headers, content=content, auth=pair
            )
        except httpx2.HTTPError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise NoAnswer(f"PayPal gave no answer: {cause}") from None
        answer.headers.encoding = "latin-1"
        return Response(answer.status_code, dict(answer.headers), answer.content)


def _checked(url: str) -> str:
    try:
        address = httpx2.URL(url)
    except httpx2.InvalidURL:
        address = httpx2.URL()
    plain_and_local = address.scheme == "http" and is_local(address.host)
    if not address.host or address.userinfo or not (address.scheme == "https" or plain_and_local):
        hint = "Give an https address, or an http one on this machine such as the twin's."
        raise InputError("The address of PayPal's API cannot be used.", hint)
    return url.rstrip("/")
