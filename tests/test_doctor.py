"""`tillproof doctor`, on this machine and on one that has nothing."""

import tomllib

from support import ROOT, club, need, need_confinement, tillproof

from tillproof.core.checkup import Part
from tillproof.doctor import extras, shop
from tillproof.engine import load_shop


def parts_of(done):
    return {part["name"]: part for part in done.report["parts"]}


def test_a_machine_with_everything_is_ready_and_left_as_it_was(tmp_path):
    need("git", "chromium")
    need_confinement()
    done = tillproof(tmp_path, "doctor", env={"TILLPROOF_MODEL": ""})
    assert (done.code, {part["state"] for part in done.report["parts"]}) == (0, {"ok"})
    assert not (tmp_path / "home").exists()


def test_what_is_missing_is_named_with_its_remedy(tmp_path):
    club(tmp_path, ('"{python} app.py"', '"PORT=1 exec node app.js"'))
    env = {
        "PATH": str(tmp_path),
        "TILLPROOF_CHROMIUM": str(tmp_path / "chromium"),
        "TILLPROOF_HOME": str(tmp_path / "app.py" / "home"),
        "TILLPROOF_DATABASE_URL": f"postgresql://me:hunter2@/shop?host={tmp_path}",
        "TILLPROOF_MODEL": "nobody:nothing",
    }
    done = tillproof(tmp_path, "doctor", env=env)
    lacking = {name: part for name, part in parts_of(done).items() if part["state"] != "ok"}
    lacking.pop("Isolation", None)
    assert {name: part["state"] for name, part in lacking.items()} == {
        **dict.fromkeys(("bubblewrap", "git"), "absent"),
        **dict.fromkeys(("Chromium", "Home", "Store", "Model", "node"), "broken"),
    }
    assert all(part["remedy"] and part["remedy"] in done.output for part in lacking.values())
    assert (done.code, "hunter2" in done.output) == (3, False)


def test_a_program_that_the_set_up_may_bring_is_no_alarm(monkeypatch):
    monkeypatch.setenv("PATH", "")
    file = load_shop(ROOT / "examples" / "express-cart")
    found = {p.name: p.state for p in shop.examine(file, [Part(name="Chromium", state="ok")])}
    assert (found["mongod"], "command" in found, "cd" in found) == ("absent", False, False)


def test_every_extra_is_known_and_a_missing_one_is_named(monkeypatch):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert {*extras.EXTRAS, "all"} == project["optional-dependencies"].keys()
    monkeypatch.setattr(extras, "find_spec", lambda module: module != "pymongo")
    [absent] = [part for part in extras.examine() if part.state == "absent"]
    assert '".[mongo]"' in absent.remedy
    file = load_shop(ROOT / "examples" / "express-cart")
    assert shop.examine(file, [Part(name="Chromium", state="ok")])[-1].state == "broken"


def test_a_program_in_the_shops_own_environment_and_an_absent_chromium_get_their_way(tmp_path):
    club(tmp_path, ("{python} app.py", "flask run"))
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/flask").touch(0o755)
    env = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    parts = parts_of(tillproof(tmp_path, "doctor", env=env | {"TILLPROOF_CHROMIUM": ""}))
    assert 'path = [".venv/bin"]' in parts["flask"]["remedy"]
    assert parts["Chromium"]["state"] == "absent"
    assert "playwright install chromium" in parts["Chromium"]["remedy"]
