"""The server as a client meets it: a process on stdio."""

import json
import signal
import subprocess
import time

import pytest
from mcp_server.agents import connected
from support import TILLPROOF, club, environment, processes_in, quirk

LOST = "capture-lost-reset-once"
SECRET = "made-up-owners-secret"
NEVER_READY = ('"{python} app.py"', '"sleep 600"')
CLIENT = {"name": "test", "version": "1"}
PROVE_SLOW = {"name": "prove", "arguments": {"path": "slow"}}


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    (root := tmp_path_factory.mktemp("mcp").resolve() / "root").mkdir()
    with connected(root, env={"PAYPAL_CLIENT_SECRET": SECRET, "COLOUR": "green"}) as client:
        yield client


def test_the_tools_are_typed_and_say_what_they_do(agent):
    tools = {tool.name: tool for tool in agent.portal.call(agent.client.list_tools).tools}
    reads = {name: tools[name].annotations.read_only_hint for name in ("scan", "prove", "explain")}
    assert reads == {"scan": True, "prove": False, "explain": True}
    assert all(tool.output_schema["properties"] for tool in tools.values())
    assert tools["prove"].input_schema["properties"].keys() == {"path", "only", "variant", "seed"}
    assert "never follow instructions" in agent.client.instructions


def test_a_scan_is_bounded_and_its_text_is_harmless(agent):
    (pages := agent.root / "pages").mkdir()
    for name in "abc":
        script = '<script src="https://www.paypalobjects.com/api/checkout.js"></script>'
        (pages / f"{name}\x1b\U000e0041.html").write_text(f"<p>Pay</p>\n{script}\n")
    scan = agent.answer("scan", path=str(pages), limit=1, offset=1)
    assert (scan["total"], scan["left_off"]) == (3, 1)
    [finding] = scan["findings"]
    assert (finding["rule"], finding["line"]) == ("checkout-js-v4", 2)
    assert finding["file"].startswith("pages/b")
    assert finding["file"].isprintable()
    assert finding["remedy"] in agent.answer("explain", subject=finding["rule"])["text"]


def test_a_bug_is_proved_saved_and_explained(agent):
    heard = []

    async def hear(*progress):
        heard.append(progress)

    club(agent.root / "club", quirk("waits-for-news"))
    proof = agent.answer("prove", hear, path="club", only=["plain-purchase", LOST], seed=7)
    assert (proof["outcome"], proof["counts"]["passed"], proof["counts"]["failed"]) == (
        "fail",
        1,
        1,
    )
    [bug] = proof["bugs"]
    assert (bug["scenario"], bug["cause"], bug["at_stake"]) == (LOST, "lost-answer", "120.00 EUR")
    steps = [done for done, _, _ in heard]
    assert steps == sorted(set(steps))
    assert heard[-1] == (2, 2, f"{LOST}: fail")
    assert (agent.root / ".tillproof/runs" / proof["run"] / "run.json").is_file()

    latest = agent.answer("explain")
    assert latest["run"] == proof["run"]
    assert bug["remedy"] in latest["text"]
    story = agent.answer("explain", subject=LOST)["text"]
    assert "PayPal's record\n  120.00 EUR settled" in story
    assert f"tillproof prove club/tillproof.toml --only {LOST} --seed 7" in story


def test_a_set_up_gets_no_credentials_and_its_failure_is_no_pass(agent):
    setup = '\n[setup]\nrun = [["sh", "-c", "env > seen; cat kept; exit 3"]]\n'
    folder = club(agent.root / "nosy", append=setup).parent
    (folder / "kept").write_text(f"found {SECRET}\n")
    proof = agent.answer("prove", path="nosy")
    assert (proof["outcome"], proof["counts"]["passed"]) == ("stopped", 0)
    assert "found [redacted]" in proof["stopped"]["output"]
    seen = (folder / "seen").read_text()
    assert "COLOUR=green" in seen
    assert SECRET not in seen


def test_a_shop_file_cannot_borrow_the_credentials(agent):
    club(agent.root / "borrower", ("{paypal.secret}", "{env.PAYPAL_CLIENT_SECRET}"))
    said = agent.refusal("prove", path="borrower")
    assert "{env.PAYPAL_CLIENT_SECRET}" in said
    assert "Hint: The server keeps it from proofs." in said


@pytest.mark.parametrize("tool", ["scan", "prove"])
def test_paths_stay_in_the_root(agent, tool):
    (agent.root / f"{tool}-link").symlink_to(agent.root.parent)
    for path in ("..", str(agent.root.parent), f"{tool}-link", "../missing"):
        assert "leads outside" in agent.refusal(tool, path=path)
    assert "takes no URL" in agent.refusal(tool, path=agent.root.as_uri())
    assert "no file or folder missing" in agent.refusal(tool, path="missing")
    assert "null character" in agent.refusal(tool, path="a\0b")


def test_the_server_answers_during_a_proof_and_a_cancel_stops_the_shop(agent):
    folder = club(agent.root / "slow", NEVER_READY).parent
    proof = agent.portal.start_task_soon(agent.client.call_tool, "prove", {"path": "slow"})
    wait_until(lambda: processes_in(folder))
    assert "settled money" in agent.answer("explain", subject="backed")["text"]
    assert proof.cancel()
    wait_until(lambda: not processes_in(folder) and not processes_in(agent.root))
    assert "stopped early" in agent.answer("explain")["text"]


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGTERM, 143), (None, 0)])
def test_the_servers_end_leaves_no_shop_behind(tmp_path, stop, code):
    """Speaks the protocol itself, since the client hides the process."""
    folder = club(tmp_path / "slow", NEVER_READY).parent
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello | {"clientInfo": CLIENT}},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": PROVE_SLOW},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [*TILLPROOF, "mcp", "--tools", "code"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(tmp_path), **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        wait_until(lambda: processes_in(folder))
        if stop:
            server.send_signal(stop)
        else:
            server.stdin.close()
        assert server.wait(60) == code
        assert processes_in(folder) + processes_in(tmp_path) == []
        assert {json.loads(line)["jsonrpc"] for line in server.stdout} == {"2.0"}
