"""tillproof installs away from its checkout, and brings all that the demo needs."""

import json
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest
from support import ROOT, environment, need


def run(*command, cwd):
    env = environment(cwd, PYTHONDONTWRITEBYTECODE="")  # Only what is imported gets compiled.
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, ROOT, cwd=folder)
    [built] = folder.glob("*.whl")
    files = (file for file in (ROOT / "src").rglob("*.*") if file.suffix != ".pyc")
    names = {file.relative_to(ROOT / "src").as_posix() for file in files if file.is_file()}
    assert {"tillproof/py.typed", *names} - set(zipfile.ZipFile(built).namelist()) == set()
    return built


def git_url(folder):
    need("git")
    copy = folder / "repository"
    shutil.copytree(ROOT / "src", copy / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-mx", cwd=copy)
    return f"git+{copy.as_uri()}"


@pytest.mark.parametrize("source", [wheel, pytest.param(git_url, marks=pytest.mark.long)])
def test_an_installed_copy_runs_the_demo(tmp_path, source, monkeypatch):
    monkeypatch.delenv("TILLPROOF_NO_STORE")
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    programs, pins = tmp_path / "venv" / "bin", ROOT / "requirements-dev.txt"
    wanted = ("--no-compile", "--constraint", pins, source(tmp_path))
    run(programs / "pip", "install", *wanted, cwd=tmp_path)
    run(programs / "tillproof", "demo", "--json", "demo.json", cwd=tmp_path)
    report = json.loads((tmp_path / "demo.json").read_text())
    assert report["careless"]["summary"]["fail"] >= 8
    assert report["careful"]["summary"]["fail"] == 0
    with closing(sqlite3.connect(tmp_path / "home" / "tillproof.sqlite")) as store:
        assert sorted(store.execute("select outcome from runs")) == [("fail",), ("pass",)]
