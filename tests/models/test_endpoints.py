"""Naming a model. Nothing here opens a connection."""

import subprocess
import sys

import pytest
from model_servers import KEY

from tillproof.core.errors import InputError
from tillproof.learn.adviser import open_adviser
from tillproof.models import open_model
from tillproof.models.endpoints import find_endpoint

KEYS = {"ANTHROPIC_API_KEY": KEY, "OPENAI_API_KEY": f" {KEY}\n"}


@pytest.mark.parametrize(
    ("given", "name", "server", "hosted"),
    [
        ("claude-sonnet-4-5", "anthropic:claude-sonnet-4-5", "api.anthropic.com", True),
        (" Anthropic:x ", "anthropic:x", "api.anthropic.com", True),
        ("gpt-5", "openai:gpt-5", "api.openai.com", True),
        ("o3", "openai:o3", "api.openai.com", True),
        ("ollama:qwen3:8b", "ollama:qwen3:8b", "localhost:11434", False),
    ],
)
def test_a_name_leads_to_its_provider(given, name, server, hosted):
    endpoint = find_endpoint(given, KEYS)
    assert (endpoint.name, endpoint.server, endpoint.hosted) == (name, server, hosted)
    assert endpoint.key == (KEY if hosted else "")
    assert KEY not in repr(endpoint)


@pytest.mark.parametrize("host", ["localhost", "llm.localhost", "127.0.0.2", "[::1]"])
def test_loopback_needs_no_key(host):
    endpoint = find_endpoint("openai:org/x", {"OPENAI_BASE_URL": f"http://me:{KEY}@{host}:81/v1"})
    assert (endpoint.server, endpoint.hosted) == (f"{host}:81", False)


@pytest.mark.parametrize(
    ("name", "environ", "words"),
    [
        ("", KEYS, "anthropic:NAME"),
        ("llama3", KEYS, "does not say whose"),
        ("gpt-oss-20b", KEYS, "does not say whose"),
        ("antropic:x", KEYS, "Did you mean anthropic?"),
        ("qwen3:8b", KEYS, "put openai: before"),
        ("openai:", KEYS, "not the name of a model"),
        ("claude-x", {"OPENAI_API_KEY": KEY}, "ANTHROPIC_API_KEY is not set"),
        ("gpt-5", {"OPENAI_API_KEY": " "}, "OPENAI_API_KEY is not set"),
        ("gpt-5", {"OPENAI_BASE_URL": "http://localhost.example"}, "Any value will do"),
        ("gpt-5", {"OPENAI_API_KEY": f"{KEY}\nmore"}, "character that no key has"),
        ("gpt-5", {"OPENAI_BASE_URL": "localhost:8000"}, "is not an address"),
        ("gpt-5", {"OPENAI_BASE_URL": "http://localhost:99999"}, "is not an address"),
        ("gpt-5", {"OPENAI_BASE_URL": f"http://localhost:{KEY}"}, "is not an address"),
    ],
)
def test_a_mistake_is_named_without_the_key(name, environ, words):
    with pytest.raises(InputError) as caught:
        find_endpoint(name, environ)
    assert words in str(caught.value)
    assert KEY not in str(caught.value)


def test_without_the_extra_it_says_how_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_ai", None)
    with pytest.raises(InputError, match=r'pip install "\.\[models\]"'):
        open_model("nobody:x")


def test_nothing_of_the_extra_is_imported_until_a_model_is_opened():
    program = "import sys, tillproof.repair.agents.builtin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "tillproof.models" in loaded
    assert {"pydantic_ai", "anthropic", "openai", "genai_prices"}.isdisjoint(loaded)


@pytest.mark.parametrize(("flag", "variable"), [(None, "none"), ("None", "openai:x"), (None, " ")])
def test_none_turns_the_model_off_for_paths_too(monkeypatch, flag, variable):
    monkeypatch.setenv("TILLPROOF_MODEL", variable)
    assert open_adviser(flag) is None
    assert open_adviser("openai:x") is not None
