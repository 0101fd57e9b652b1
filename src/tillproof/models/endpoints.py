"""From a model's name and the environment to the server that is asked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx2

from tillproof.core.errors import InputError, suggest
from tillproof.core.hosts import is_local

_USUAL_URLS = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com/v1",
    "ollama": "http://localhost:11434/v1",
}
_OBVIOUS = {"anthropic": r"claude-", "openai": r"gpt-(?!oss)|chatgpt-|codex-|o\d+(-|$)"}
_HOW_TO_NAME = "Name a model as anthropic:NAME, openai:NAME or ollama:NAME."


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    url: httpx2.URL = field(repr=False)
    key: str = field(repr=False)
    hosted: bool
    """Whether this is Anthropic's or OpenAI's own service, and not one that speaks like it."""

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def server(self) -> str:
        """Host and port alone, since the rest of an address may hold a credential."""
        return self.url.netloc.decode()

    @property
    def on_loopback(self) -> bool:
        return is_local(self.url.host)

    @property
    def is_providers_own_model(self) -> bool:
        return self.provider in _OBVIOUS and bool(re.match(_OBVIOUS[self.provider], self.model))

    def variable(self, ending: str) -> str:
        return f"{self.provider.upper()}_{ending}"

    def key_refused(self) -> InputError:
        variable = self.variable("API_KEY")
        if not self.key:
            return InputError(f"{self.server} asks for a key.", f"Set {variable}.")
        return InputError(
            f"{self.server} refused the key in {variable}.",
            f"Check that it is current, and that it may use {self.model}.",
        )

    def model_unknown(self) -> InputError:
        also = "" if self.hosted else f", and the address in {self.variable('BASE_URL')}"
        return InputError(f"{self.server} knows no model {self.model}.", f"Check the name{also}.")


def find_endpoint(name: str, environ: Mapping[str, str]) -> Endpoint:
    provider, model = _split(name.strip())
    usual, prefix = httpx2.URL(_USUAL_URLS[provider]), provider.upper()
    given = environ.get(f"{prefix}_BASE_URL", "").strip()
    url = _address(given, f"{prefix}_BASE_URL") if given else usual
    key = environ.get(f"{prefix}_API_KEY", "").strip()
    hosted = provider != "ollama" and url.host == usual.host
    endpoint = Endpoint(provider, model, url, key, hosted)
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(
            f"{prefix}_API_KEY holds a space or another character that no key has.",
            "Copy the key again.",
        )
    if not (key or endpoint.on_loopback or provider == "ollama"):
        raise InputError(
            f"{endpoint.name} needs a key, and {prefix}_API_KEY is not set.",
            f"Set it, or set {prefix}_BASE_URL to a server on this machine."
            if hosted
            else f"Set it. Any value will do if {endpoint.server} checks none.",
        )
    return endpoint


def _split(name: str) -> tuple[str, str]:
    provider, colon, model = name.partition(":")
    if not colon:
        for provider, start in _OBVIOUS.items():
            if re.match(start, name):
                return _split(f"{provider}:{name}")
        raise InputError(f"The model {name!r} does not say whose it is.", _HOW_TO_NAME)
    if provider.lower() not in _USUAL_URLS:
        raise InputError(
            f"{provider!r} is not a provider of models.",
            f"{suggest(provider, _USUAL_URLS)} For a compatible server, set OPENAI_BASE_URL "
            "and put openai: before the model's whole name.",
        )
    if not re.fullmatch(r"[!-~]+", model.strip()):
        raise InputError(f"{name!r} is not the name of a model.", _HOW_TO_NAME)
    return provider.lower(), model.strip()


def _address(text: str, variable: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise InputError(
            f"{variable} is not an address.", "Give http:// or https://, a host and any port."
        )
    return url
