"""A full or read-only disk is named, hides no verdict, and costs no earlier file."""

import json
import os
import shlex

import pytest
import repairs
import storefronts
from faults.ordeal import PLAIN
from learn.outfitter import path_for
from support import ROOT, TILLPROOF, club, need, need_confinement, need_isolation

from tillproof.learn import path_file

FULL = "No space left on device"
FILL = "{ cat /dev/zero > disk/ballast; } 2>/dev/null"
READ_ONLY = "mount -o remount,ro disk"
STORED = {"TILLPROOF_NO_STORE": "0", "TILLPROOF_HOME": "disk/home"}


def on_a_small_disk(ordeal, before, *words, size="4m", env=None, program=TILLPROOF):
    """`disk` is a file system that only this command sees. Its files end up in `after`."""
    need_isolation()
    (ordeal.folder / "disk").mkdir(exist_ok=True)
    script = (
        f'mount -t tmpfs -o size={size} small disk || exit 99; {before}; "$@"; code=$?; '
        "mkdir -p after; tar -C disk --exclude ballast -c . | tar -C after -x; exit $code"
    )
    inside = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *program)
    return ordeal.run(*words, program=inside, env=env)


@pytest.mark.parametrize(("before", "cause"), [(FILL, FULL), (READ_ONLY, "Read-only file system")])
def test_a_home_that_cannot_be_written_costs_no_verdict(ordeal, before, cause):
    club(ordeal.folder)
    code, said = on_a_small_disk(ordeal, before, *PLAIN, env=STORED)
    assert (code, cause in said, "1 passed" in said) == (0, True, True), said
    assert "It is kept" not in said
    assert list(ordeal.folder.glob("after/home/runs/*/*.json")) == []


def test_an_earlier_report_stays_whole(ordeal):
    club(ordeal.folder)
    earlier = f"echo earlier > disk/r.json; {FILL}"
    code, said = on_a_small_disk(ordeal, earlier, *PLAIN, "--json", "disk/r.json", "--junit", "j")
    assert (code, f"r.json could not be written: {FULL}" in said) == (3, True), said
    assert "1 passed" in said
    assert {p.name: p.read_text() for p in ordeal.folder.glob("after/*")} == {"r.json": "earlier\n"}
    assert "plain-purchase" in (ordeal.folder / "j").read_text()


def test_a_shop_whose_disk_fills_up_is_not_blamed(ordeal):
    club(ordeal.folder)
    code = (app := ordeal.folder / "app.py").read_text()
    fill = f"    if sql('select * from purchases'):\n        os.system({FILL!r})\n"
    app.write_text(code.replace("    if not cart or (", f"{fill}    if not cart or (", 1))
    env = {"TMPDIR": str(ordeal.folder / "disk")}
    code, said = on_a_small_disk(ordeal, ":", "prove", "--json", "r.json", env=env)
    assert (code, f"is full: {FULL}" in said) == (3, True), said
    results = json.loads((ordeal.folder / "r.json").read_text())["results"]
    assert "fail" not in {result["verdict"] for result in results}
    assert list(ordeal.folder.glob("after/*")) == []


def test_a_temporary_folder_with_too_little_room_is_named(ordeal):
    club(ordeal.folder)
    env = {"TMPDIR": str(ordeal.folder / "disk")}
    code, said = on_a_small_disk(ordeal, ":", *PLAIN, size="16k", env=env)
    assert (code, FULL in said, "TMPDIR" in said) == (3, True, True), said


def test_output_that_cannot_be_written_goes_to_standard_error(ordeal):
    club(ordeal.folder)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        code, said = ordeal.run(*PLAIN, stdout=full)
    assert (code, said.count(FULL), "1 passed" in said) == (3, 1, True), said


@pytest.mark.parametrize("words", [["--help"], ["scenarios"], PLAIN], ids=lambda words: words[0])
def test_a_reader_that_has_left_changes_nothing(ordeal, words):
    club(ordeal.folder)
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as unread:
        assert ordeal.run(*words, stdout=unread) == (0, "")


@pytest.mark.long
@pytest.mark.parametrize("place", ["home", "read-only home", "tmp", "report", "output"])
@pytest.mark.parametrize(
    "name", ["explore", "demo", "scan", "check", "discover", "init", "monitor", "fix", "mutate"]
)
def test_every_command_names_the_disk(ordeal, name, place):
    need("chromium", "php")
    need_confinement()
    folder, flag = ordeal.folder, "--out" if name in ("scan", "discover") else "--json"
    repairs.kiosk(folder) if name == "fix" else club(folder / "shop")
    with storefronts.serve(storefronts.MAIN, folder) as store:
        path_file.write(folder / "path.toml", path_file.dumps(path_for(store)))
        if name == "monitor":
            assert ordeal.run("monitor", "add", "--name", "m", "path.toml")[0] == 0
        if name == "init":
            (folder / "shop" / "tillproof.toml").unlink()
        words = {
            "explore": lambda: ["shop", "--schedules", "3"],
            "demo": lambda: ["--only", "plain-purchase"],
            "scan": lambda: [ROOT / "src" / "tillproof" / "demo"],
            "check": lambda: ["path.toml"],
            "discover": lambda: [store.url],
            "init": lambda: ["shop", "--start", "false"],
            "monitor": lambda: ["run", "--once"],
            "fix": lambda: ["shop", *repairs.patch(folder, repairs.READ_BACK)],
            "mutate": lambda: ["--demo", "--only", "*amount*"],
        }[name]()
        program = repairs.SHORTENED if name == "fix" else TILLPROOF
        if place == "output":
            program = ("sh", "-c", f'exec {shlex.join(program)} "$@" > /dev/full', "sh")
        earlier = (folder / "path.toml").read_text()
        before = "cp path.toml disk/earlier; cp -r home disk 2>/dev/null; "
        before += {
            "read-only home": READ_ONLY,
            "tmp": f"{FILL}; truncate -s -20k disk/ballast",
        }.get(place, FILL)
        env = {"tmp": {"TMPDIR": str(folder / "disk")}}.get(
            place, STORED if "home" in place else {}
        )
        report = [flag, "disk/earlier"] * (place == "report")
        code, said = on_a_small_disk(
            ordeal, before, name, *words, *report, env=env, program=program
        )
    print(code, said[-700:])
    assert "tillproof itself failed" not in said
    is_named = any(cause in said for cause in (FULL, "Read-only", "disk", "Standard output"))
    is_unharmed = place not in ("report", "output") and code in (0, *[1] * (name == "scan"))
    assert is_named or is_unharmed
    assert code != 1 or name in ("scan", "fix")
    assert (folder / "after" / "earlier").read_text() == earlier
    assert ordeal.processes() == []
