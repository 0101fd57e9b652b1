"""Conversations over real HTTP, in each of the three protocols."""

import os
import signal
import socket
import threading
from dataclasses import replace
from decimal import Decimal

import pytest
from model_servers import KEY, Drop, Hang, ModelServer, Raw, Refuse, Say, Truncate, call

from tillproof.core.errors import InputError
from tillproof.core.spending import Allowance, Usage
from tillproof.models import Ending, clients, line, open_model
from tillproof.models.endpoints import find_endpoint
from tillproof.models.model import LanguageModel

NAMES = {
    "messages": "anthropic:claude-haiku-4-5",
    "completions": "openai:local-model",
    "responses": "openai:gpt-4.1",
}
every_protocol = pytest.mark.parametrize("protocol", NAMES)


class Talk:
    def __init__(self, server, protocol):
        self.server, self.protocol = server, protocol
        self.notes, self.told = [], []

    def note(self, text: str) -> str:
        """Keeps a note."""
        self.notes.append(text)
        return f"Noted {text}."

    def open(self):
        if self.protocol != "responses":
            return open_model(NAMES[self.protocol])
        # Only OpenAI's own service is spoken to in this protocol, so the server stands in for it.
        return LanguageModel(replace(find_endpoint(NAMES["responses"], os.environ), hosted=True))

    def __call__(self, *turns, seconds=60, tokens=10**6, cost="10"):
        self.server.turns += turns
        allowance = Allowance(seconds=seconds, tokens=tokens, cost_usd=Decimal(cost))
        outcome = self.open().run(
            "Be brief.", "Take notes.", allowance, [self.note], self.told.append
        )
        assert KEY not in repr((outcome, self.told))
        return outcome


@pytest.fixture
def protocol():
    return "completions"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(line, "FIRST_WAIT_S", 0.001)
    with ModelServer() as started:
        started.enter(monkeypatch)
        yield started


@pytest.fixture
def talk(server, protocol):
    return Talk(server, protocol)


@every_protocol
def test_a_tool_is_called_and_its_result_goes_back(talk, server, protocol):
    outcome = talk(call("note", text="größe"), Say(f"Done with {KEY}."))
    assert (outcome.ending, outcome.said) == (Ending.ANSWERED, "Done with [redacted].")
    assert (outcome.usage.turns, outcome.usage.tokens) == (2, 240)
    assert talk.notes == ["größe"]
    last = server.requests[-1]
    assert last.path.endswith(protocol)
    assert all(text in last.text for text in ("Be brief.", "Take notes.", "Noted größe."))
    bound = "max_output_tokens" if protocol == "responses" else "max_tokens"
    assert last.body[bound] == line.ANSWER_TOKENS
    assert last.body.get("store") is (False if protocol == "responses" else None)


@pytest.mark.parametrize("protocol", ["messages"])
def test_anthropic_is_asked_to_cache_and_cached_tokens_cost_less(talk, server):
    outcome = talk(Say("Done.", tokens=(100_000, 1000), cached=90_000))
    body = server.requests[0].body
    assert "cache_control" in body["system"][-1]
    assert "cache_control" in body["messages"][-1]["content"][-1]
    # A million tokens cost $1 fresh, $0.10 from the cache, and $5 as output.
    assert outcome.usage == Usage(turns=1, tokens=101_000, cost_usd=Decimal("0.024"))


@pytest.mark.parametrize("name", ["anthropic:x", "openai:x", "ollama:qwen3:8b"])
def test_a_local_server_needs_no_key_and_is_reached_past_a_proxy(monkeypatch, name):
    with ModelServer([Say("Hello.")], key=None) as server, ModelServer() as proxy:
        server.enter(monkeypatch)
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        allowance = Allowance(seconds=60, tokens=1000, cost_usd=Decimal(0))
        outcome = open_model(name).run("Be brief.", "Greet.", allowance)
    assert (outcome.said, outcome.usage.cost_usd, proxy.requests) == ("Hello.", None, [])


@every_protocol
def test_a_busy_or_broken_service_is_tried_again(talk, server):
    half = call("note", text="half")
    busy = [Refuse(429), Refuse(529), Refuse(500, retry_after=None), Drop()]
    broken = [Truncate(half), Truncate(half, honest_length=True), Raw("<p>", "text/html")]
    nonsense = [Raw("{}"), Raw("[]"), Raw("null"), Raw("")]
    whole = call("note", text="whole")
    outcome = talk(*busy, whole, *broken, whole, *nonsense, Say("Done."))
    assert (outcome.said, outcome.usage.turns, server.turns) == ("Done.", 3, [])
    assert talk.notes == ["whole", "whole"]


def test_retry_after_is_waited_out(talk, server):
    assert talk(Refuse(429, retry_after="1"), Say("Done.")).said == "Done."
    first, second = server.requests
    assert second.at - first.at >= 1


def test_a_wait_longer_than_the_time_left_is_not_begun(talk, server):
    outcome = talk(call("note", text="a"), Refuse(429, "Slow down.", retry_after="3600"))
    assert (outcome.ending, outcome.usage.tokens) == (Ending.UNAVAILABLE, 120)
    assert "Slow down. (HTTP 429)" in outcome.said
    assert len(server.requests) == 2


@pytest.mark.parametrize("protocol", ["messages", "completions"])
def test_tries_are_bounded(talk, server):
    outcome = talk(*[Refuse(529, f"Overloaded for {KEY}")] * 20)
    assert (outcome.ending, len(server.requests)) == (Ending.UNAVAILABLE, line.ATTEMPTS)
    assert outcome.usage.turns == 0


@every_protocol
def test_an_answer_without_end_is_cut_off_and_not_asked_for_again(talk, server, monkeypatch):
    monkeypatch.setattr(clients, "LARGEST_ANSWER_BYTES", 100_000)
    assert talk(Say("a" * 10_000)).ending is Ending.ANSWERED
    outcome = talk(Say("a" * 200_000), Say("Done."))
    assert (outcome.ending, len(server.requests)) == (Ending.UNAVAILABLE, 2)
    assert "sent more than 100,000 bytes as one answer" in outcome.said


@pytest.mark.parametrize("protocol", ["messages", "completions"])
def test_a_request_that_hangs_ends_at_the_deadline(talk):
    assert talk(Hang(), seconds=0.3).ending == Ending.OUT_OF_TIME


@pytest.mark.parametrize("held", [Hang(), Refuse(429, retry_after="3000")])
def test_ctrl_c_ends_a_request_or_a_wait(talk, held):
    main = threading.main_thread().ident

    def interrupt(_request):
        threading.Timer(0.2, signal.pthread_kill, (main, signal.SIGINT)).start()
        return held

    # A test run in the background starts with this signal ignored.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            talk(call("note", text="a"), interrupt, seconds=3600)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert talk.told[-1] == "interrupted after 120 tokens"
    assert not [thread for thread in threading.enumerate() if "portal" in thread.name]


@every_protocol
def test_what_was_cut_off_is_neither_carried_out_nor_taken_for_done(talk, server):
    half = call("note", text="half")
    unadmitted = replace(half, tokens=(100, line.ANSWER_TOKENS))
    outcome = talk(replace(half, cut_off=True), Say("I ha", cut_off=True), unadmitted, Say("Done."))
    assert (outcome.said, outcome.usage.turns, talk.notes) == ("Done.", 4, [])
    assert server.requests[-1].text.count("smaller pieces") == 3


@every_protocol
def test_bad_calls_are_explained(talk, server, protocol):
    calls = [("notes", {"text": "a"}), ("note", {"txt": "b"}), ("note", {"text": "good"})]
    faults = ["Did you mean note?", "text: Field required", "Noted good."]
    if protocol != "messages":
        calls += [("note", '{"text": "c'), ("note", "[1]")]
        faults += ["not a JSON object"]
    assert talk(Say(calls=calls), Say("Done.")).said == "Done."
    assert talk.notes == ["good"]
    assert [fault for fault in faults if fault not in server.requests[-1].text] == []


@pytest.mark.parametrize(
    ("protocol", "refusal"),
    [
        ("messages", Refuse(400, "prompt is too long: 210000 tokens > 200000 maximum")),
        ("responses", Refuse(400, "Too much input.", code="context_length_exceeded")),
        ("completions", Refuse(500, "the request exceeds the available context size")),
    ],
)
def test_a_conversation_that_outgrows_the_window_starts_afresh(talk, server, refusal):
    assert talk(call("note", text="a"), refusal, Say("Done.")).said == "Done."
    text = server.requests[-1].text
    assert ("Take notes." in text, "note(text='a')" in text, "Noted" in text) == (True, True, False)
    outcome = talk(refusal)
    assert (outcome.ending, "does not fit" in outcome.said) == (Ending.FAILED, True)


def test_fresh_starts_are_bounded(talk):
    outcome = talk(*[call("note", text="a"), Refuse(413)] * 10)
    assert (outcome.ending, outcome.usage.turns) == (Ending.FAILED, 4)


def test_a_model_with_short_answers_is_asked_for_less(talk, server):
    assert talk(Refuse(400, "max_tokens is too large: 16000."), Say("Done.")).said == "Done."
    assert [request.body["max_tokens"] for request in server.requests] == [16_000, 8000]


@pytest.mark.parametrize("protocol", ["messages", "responses"])
def test_the_cost_cap_stops_the_next_request(talk, server):
    dear = replace(call("note", text="a"), tokens=(1000, 15_000))
    outcome = talk(dear, dear, cost="0.05")
    assert (outcome.ending, len(server.requests)) == (Ending.CAPPED, 1)
    assert outcome.usage.cost_usd > Decimal("0.05")


@pytest.mark.parametrize("tokens", [(100, 20), None])
def test_the_token_cap_holds_without_a_price_or_even_a_count(talk, server, tokens):
    outcome = talk(*[replace(call("note", text="a" * 90), tokens=tokens)] * 9, tokens=300)
    assert (outcome.ending, outcome.usage.cost_usd) == (Ending.CAPPED, None)
    assert 100 < outcome.usage.tokens < 350
    assert outcome.usage.turns == len(server.requests)


@every_protocol
def test_a_refused_key_shows_at_opening(talk, server):
    server.key = "another"
    with pytest.raises(InputError, match=r"refused the key in [A-Z]+_API_KEY") as caught:
        talk.open()
    assert KEY not in repr(caught.value)


def test_a_local_server_may_ask_for_a_key(talk, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(InputError, match=r"asks for a key\. Set OPENAI_API_KEY"):
        talk.open()


@every_protocol
def test_an_unknown_model_is_named(talk, server, protocol):
    server.models = ["another"]
    with pytest.raises(InputError, match="knows no model"):
        talk()
    assert len(server.requests) == (0 if protocol == "responses" else 1)


def test_a_local_server_that_is_not_running_shows_at_opening(talk, monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/v1")
        with pytest.raises(InputError, match="No model server answers"):
            talk.open()


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (Refuse(403, f"Not for {KEY[:12]}"), "refused the key"),
        (Refuse(429, "Pay up.", code="insufficient_quota"), "no credit left"),
        (Refuse(400, f"No tools for {KEY}."), "No tools for [redacted]"),
    ],
)
def test_a_lasting_refusal_raises_unless_there_is_usage_to_report(talk, refusal, words):
    with pytest.raises(InputError) as caught:
        talk(refusal)
    assert words in str(caught.value)
    assert KEY[:12] not in repr(caught.value)
    outcome = talk(call("note", text="a"), refusal)
    assert (outcome.ending, outcome.usage.tokens) == (Ending.UNAVAILABLE, 120)
    assert words in outcome.said


@pytest.mark.parametrize("protocol", ["messages", "completions"])
def test_the_key_follows_no_redirect(talk):
    with ModelServer() as other, pytest.raises(InputError, match="a redirect"):
        talk(Refuse(307, headers={"location": f"{other.url}/v1/messages"}))
    assert other.requests == []
