"""One answer in a given shape."""

import json
import os
from dataclasses import replace
from decimal import Decimal

import pytest
from model_servers import KEY, ModelServer, Refuse, Say

from tillproof.core.errors import InputError
from tillproof.core.spending import Allowance
from tillproof.models import Ending, open_model
from tillproof.models.endpoints import find_endpoint
from tillproof.models.model import LanguageModel

SCHEMA = {
    "type": "object",
    "properties": {"colour": {"type": "string"}},
    "required": ["colour"],
    "additionalProperties": False,
}
RED = '{"colour": "red"}'


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as started:
        started.enter(monkeypatch)
        yield started


def fill(server, *turns, model=None):
    server.turns += turns
    allowance = Allowance(seconds=60, tokens=10_000, cost_usd=Decimal(1))
    return (model or open_model("openai:local")).fill("Be brief.", "Pick.", allowance, SCHEMA)


def test_the_responses_protocol_carries_the_schema(server):
    model = LanguageModel(replace(find_endpoint("openai:gpt-4.1", os.environ), hosted=True))
    assert fill(server, Say(RED), model=model).said == RED
    assert server.requests[0].body["text"]["format"]["schema"]["required"] == ["colour"]


def test_thinking_and_fences_are_taken_off(server):
    assert fill(server, Say(f"<think>Hm.</think>\n```json\n{RED}\n```")).said == RED


def test_an_answer_that_is_cut_off_is_asked_for_again(server):
    outcome = fill(server, Say('{"colour": "blue"}', cut_off=True), Say(RED))
    assert (outcome.said, outcome.usage.turns) == (RED, 2)


def test_a_server_that_refuses_schemas_gets_it_as_text(server):
    assert fill(server, Refuse(400, "json_schema is not supported"), Say(RED)).said == RED
    assert "json_schema" not in json.dumps(server.requests[1].body)
    assert '"colour"' in server.requests[1].text


def test_a_server_without_any_response_format_gets_none(server):
    def strict(request):
        return (
            Refuse(400, "Unknown: response_format")
            if "response_format" in request.body
            else Say(RED)
        )

    assert fill(server, strict, strict, strict).said == RED


def test_a_model_without_structured_output_gets_it_as_text(server):
    assert fill(server, Say(RED), model=open_model("anthropic:claude-3-haiku-20240307")).said == RED
    assert '"colour"' in server.requests[0].text


def test_another_refusal_is_not_tried_again(server):
    with pytest.raises(InputError, match="Bad weather"):
        fill(server, Refuse(400, "Bad weather"), Say(RED))


def test_a_key_in_the_answer_is_masked_and_the_json_survives(server):
    outcome = fill(server, Say(json.dumps({"colour": f'"{KEY}"'})))
    assert outcome.ending is Ending.ANSWERED
    assert KEY not in json.loads(outcome.said)["colour"]


@pytest.mark.parametrize("large", ["instructions", "schema"])
def test_what_goes_with_the_first_request_counts_against_the_cap(server, large):
    words = {"instructions": "Be brief.", "schema": "A colour.", large: "Think. " * 1000}
    allowance = Allowance(seconds=60, tokens=1000, cost_usd=Decimal(1))
    schema = {**SCHEMA, "description": words["schema"]}
    outcome = open_model("openai:local").fill(words["instructions"], "Pick.", allowance, schema)
    assert (outcome.ending, server.requests) == (Ending.CAPPED, [])
