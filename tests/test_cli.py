import shlex
from xml.etree import ElementTree

from support import club, prove_club, quirk, tillproof

from tillproof.core.results import Run
from tillproof.rules import judge

LOST = "capture-lost-reset-once"


def test_a_failure_is_reported_saved_and_repeatable(tmp_path):
    flags = ["--junit", "out/junit.xml", "--seed", "7"]
    proof = prove_club(tmp_path, quirk("waits-for-news"), only=LOST, flags=flags)
    assert (proof.code, proof.report["seed"]) == (1, 7)
    assert ElementTree.parse(tmp_path / "out/junit.xml").getroot().get("failures") == "1"

    [saved] = tmp_path.glob("home/runs/*/run.json")
    [result] = Run.model_validate_json(saved.read_text()).results
    assert judge(result.history).violations == result.violations

    [command] = (line for line in proof.output.splitlines() if "Repeat: " in line)
    assert tillproof(tmp_path, *shlex.split(command)[2:]).verdicts == {LOST: "fail"}


def test_bad_input_exits_2_before_anything_runs(tmp_path):
    assert "no shop file" in tillproof(tmp_path, "prove").output
    shop_file = club(tmp_path).read_text()
    for arguments, said in (
        (["--only", "plain-purchse"], "Did you mean plain-purchase?"),
        (["--junit", "."], "--junit cannot write"),
        (["--junit", "tillproof.toml"], "would overwrite"),
        (["--listen", "0.0.0.0"], "--listen cannot be"),
        (["--seed", "x"], "--seed"),
    ):
        proof = tillproof(tmp_path, "prove", *arguments)
        assert (proof.code, proof.report) == (2, None)
        assert said in proof.output
    assert (tmp_path / "tillproof.toml").read_text() == shop_file
    assert not (tmp_path / "home").exists()
