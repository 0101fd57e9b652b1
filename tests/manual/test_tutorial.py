"""Follows the tutorial as it is written, and looks for the output that it shows."""

import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from support import ROOT, TILLPROOF, environment, need


class Reader:
    def __init__(self, folder, page, shortcut=()):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        self.page, self.shortcut = page.replace("8000", str(self.port)), shortcut
        self.folder, self.output, self.codes = folder / "my-shop", "", []
        self.env = environment(folder, COLUMNS="200")
        self.servers = ExitStack()

    def follow(self, *numbers):
        for number in numbers:
            section = self.page.split(f"\n## {number}. ")[1].split("\n## ")[0]
            steps = r"^(Stop) the shop|^```(sh|text|diff)\n(.*?)^```"
            for stop, kind, block in re.findall(steps, section, re.M | re.S):
                getattr(self, "stop" if stop else kind)(block.splitlines())

    def sh(self, lines):
        self.output = ""
        for words in map(shlex.split, lines):
            match words:
                case ["cp", "-r", example, "../my-shop"]:
                    shutil.copytree(ROOT / example, self.folder)
                case ["uvicorn", *_]:
                    self.serve(words)
                case ["tillproof", "prove", *rest]:
                    self.tillproof("prove", *rest, *self.shortcut)
                case ["tillproof", *rest]:
                    self.tillproof(*rest)
                case _:
                    assert words == ["cd", "../my-shop"]

    def tillproof(self, *arguments):
        done = subprocess.run(
            [*TILLPROOF, *arguments],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        self.output += done.stdout + done.stderr
        self.codes.append(done.returncode)

    def serve(self, words):
        shop = subprocess.Popen([sys.executable, "-m", *words], cwd=self.folder)
        self.servers.enter_context(shop)
        self.servers.callback(shop.terminate)
        while shop.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.1)
        pytest.fail("The shop did not start.")

    def stop(self, _lines):
        self.servers.close()

    def text(self, lines):
        for line in lines:
            assert " ".join(line.split()) in " ".join(self.output.split())

    def diff(self, lines):
        (old, new), app = (line[1:] for line in lines), self.folder / "app.py"
        assert old in app.read_text("utf-8")
        app.write_text(app.read_text("utf-8").replace(old, new), "utf-8")


def test_the_bug_is_found_replayed_located_and_mended(pages, tmp_path):
    shortcut = ("--only", "capture-lost-504-once,capture-pending,capture-declined")
    reader = Reader(tmp_path, pages["docs/tutorial.md"], shortcut)
    reader.follow(2, 3, 4, 5)
    assert reader.codes == [1, 1, 1, 0, 0]


@pytest.mark.long
def test_the_whole_tutorial(pages, tmp_path):
    need("chromium")
    reader = Reader(tmp_path, pages["docs/tutorial.md"])
    with reader.servers:
        reader.follow(2, 3, 4, 5, 6)
    assert reader.codes == [1, 1, 1, 0, 0, 0, 0, 0, 1]
