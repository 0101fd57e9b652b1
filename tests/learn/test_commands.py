import subprocess

import pytest
from support import TILLPROOF, environment, tillproof

from tillproof.learn import path_file


def discover(folder, *arguments):
    done = subprocess.run(
        [*TILLPROOF, "discover", *arguments],
        cwd=folder,
        env=environment(folder),
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


def test_a_path_is_learned_and_healed_with_its_difference_shown(tmp_path, store):
    code, output = discover(tmp_path, store.url, "--out", "shop.toml")
    assert code == 0, output
    assert "Stripe's frame" in output
    first = path_file.load(tmp_path / "shop.toml")
    store.change("new-required-field")
    done = tillproof(tmp_path, "check", "shop.toml")
    assert (done.code, done.report["status"], done.report["problems"]) == (0, "healed", [])
    assert (done.report["format"], done.report["model_calls"]) == (1, 0)
    assert all(step["ok"] for step in done.report["steps"])
    assert "\n+  { " in done.output
    second = path_file.load(tmp_path / "shop.toml")
    assert (second.version, second.buyer, second.expect) == (2, first.buyer, first.expect)
    assert [path_file.load(kept) for kept in tmp_path.glob("home/checks/*/shop.v1.toml")] == [first]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["ftp://localhost/"], "is not a web address"),
        (["http://localhost/", "--buyer", "postcod=1"], "Did you mean postcode?"),
        (["http://localhost/", "--secret-env", "hunter2-itself"], "names no variable that is set"),
        (["http://localhost/", "--out", "notes.txt"], "which is no path"),
    ],
)
def test_bad_input_is_refused_before_any_visit(tmp_path, arguments, said):
    (tmp_path / "notes.txt").write_text("mine")
    code, output = discover(tmp_path, *arguments)
    assert (code, said in output, "hunter2" in output) == (2, True, False), output
    assert (tmp_path / "notes.txt").read_text() == "mine"
