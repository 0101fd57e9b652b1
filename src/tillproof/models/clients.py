"""Reaches an endpoint in its own protocol."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any, cast

import httpx2
from anyio import move_on_after
from anyio.from_thread import start_blocking_portal
from pydantic_ai.models import Model

from tillproof.core.errors import InputError
from tillproof.models.endpoints import Endpoint

LARGEST_ANSWER_BYTES = 50_000_000

_CHECK_TIMEOUT_S = 5
_CONNECT_TIMEOUT_S = 15
# Given no key at all, the SDKs look for the user's saved logins.
_NO_KEY = "none"


class Flood(Exception):
    """A server has sent more than any answer holds."""


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > LARGEST_ANSWER_BYTES:
                raise Flood(f"more than {LARGEST_ANSWER_BYTES:,} bytes")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _bound(response: httpx2.Response) -> None:
    response.stream = _Bounded(cast(httpx2.AsyncByteStream, response.stream))


def check(endpoint: Endpoint) -> None:
    """Asks about the model, which is free, so that a sure mistake shows before any work."""
    with start_blocking_portal() as portal:
        error = portal.call(_look_up, endpoint)
    if error is None:
        return
    if isinstance(error.__cause__, httpx2.ConnectError) and endpoint.on_loopback:
        raise InputError(
            f"No model server answers at {endpoint.server}.",
            f"Start it, or set {endpoint.variable('BASE_URL')} to its address.",
        )
    status = getattr(error, "status_code", None)
    # A key may lack only the scope to see models.
    if status == 401 and "scope" not in str(error):
        raise endpoint.key_refused()
    # Other servers need not have the route.
    if status == 404 and endpoint.hosted:
        raise endpoint.model_unknown()


async def _look_up(endpoint: Endpoint) -> Exception | None:
    async with connect(endpoint) as model:
        models = cast(Any, model).client.models
        with move_on_after(_CHECK_TIMEOUT_S):
            try:
                await models.retrieve(endpoint.model)
            except Exception as error:  # The two SDKs share no class of error.
                return error
    return None


@asynccontextmanager
async def connect(endpoint: Endpoint | Model) -> AsyncIterator[Model]:
    if isinstance(endpoint, Model):
        yield endpoint
        return
    # No redirect is followed, since it could carry the key to another host.
    async with httpx2.AsyncClient(
        trust_env=not endpoint.on_loopback,
        verify=_tls(),
        follow_redirects=False,
        timeout=httpx2.Timeout(None, connect=_CONNECT_TIMEOUT_S),
        event_hooks={"response": [_bound]},
    ) as http:
        yield (_anthropic if endpoint.provider == "anthropic" else _openai)(endpoint, http)


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


# Each SDK takes a second or more to import, so only the one in use is.
def _anthropic(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        api_key=endpoint.key or _NO_KEY, base_url=endpoint.url, http_client=http, max_retries=0
    )
    caching = AnthropicModelSettings(
        anthropic_cache_instructions=True, anthropic_cache_messages=True
    )
    provider = AnthropicProvider(anthropic_client=client)
    return AnthropicModel(endpoint.model, provider=provider, settings=caching)


def _openai(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models import openai
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(
        api_key=endpoint.key or _NO_KEY, base_url=endpoint.url, http_client=http, max_retries=0
    )
    if endpoint.provider == "ollama":
        return openai.OpenAIChatModel(endpoint.model, provider=OllamaProvider(openai_client=client))
    provider = OpenAIProvider(openai_client=client)
    if endpoint.hosted:
        unstored = openai.OpenAIResponsesModelSettings(openai_store=False)
        return openai.OpenAIResponsesModel(endpoint.model, provider=provider, settings=unstored)
    # Local servers may ignore the newer name of the bound on an answer. A gateway to OpenAI's
    # own models needs that name.
    profile = OpenAIModelProfile(
        openai_chat_supports_max_completion_tokens=endpoint.is_providers_own_model,
        openai_supports_strict_tool_definition=False,
    )
    return openai.OpenAIChatModel(endpoint.model, provider=provider, profile=profile)
