"""Writing a file whole, and temporary folders that clear themselves away."""

import os
import stat
import subprocess
import sys
import threading

import pytest

from tillproof.system.files import remove_tree, try_writing, write_file
from tillproof.system.scratch import scratch_folder


def test_a_file_keeps_its_mode_and_a_link_stays_one(tmp_path):
    (file := tmp_path / "file").touch()
    file.chmod(0o640)
    (link := tmp_path / "link").symlink_to(file)
    write_file(link, "né\n")
    assert (link.is_symlink(), stat.S_IMODE(file.stat().st_mode)) == (True, 0o640)
    assert file.read_bytes() == "né\n".encode()
    write_file(link, b"secret", private=True)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert len(list(tmp_path.iterdir())) == 2


def test_both_names_of_a_file_get_the_new_text(tmp_path):
    (file := tmp_path / "file").write_text("old")
    (other := tmp_path / "other").hardlink_to(file)
    write_file(file, "new")
    assert other.read_text() == "new"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    try_writing(pipe)
    writer = threading.Thread(target=write_file, args=(pipe, "report"))
    writer.start()
    assert pipe.read_text() == "report"
    writer.join()
    assert pipe.is_fifo()


def test_a_name_that_is_too_long_is_found_out_beforehand(tmp_path):
    write_file(tmp_path / ("x" * 255), "fits")
    with pytest.raises(OSError, match="too long"):
        try_writing(tmp_path / ("x" * 256))


def test_a_read_only_folder_is_removed(tmp_path):
    (inner := tmp_path / "top" / "inner").mkdir(parents=True)
    (inner / "file").touch()
    inner.chmod(0o500)
    remove_tree(tmp_path / "top")
    assert list(tmp_path.iterdir()) == []


def test_a_sweep_spares_what_is_only_named_like_a_lease(tmp_path):
    (tmp_path / "tillproof-src").mkdir()
    (tmp_path / "tillproof-src.lease").write_text("notes")
    sweep = "from tillproof.system.scratch import *\nwith scratch_folder(): pass"
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", sweep], env=env, check=True)
    assert {path.name for path in tmp_path.iterdir()} == {"tillproof-src", "tillproof-src.lease"}


def test_a_sweep_spares_a_folder_in_use_and_files_that_are_not_ours(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    sweep = "from tillproof.system.scratch import *\nwith scratch_folder(): pass"
    (mine := tmp_path / "mine").touch()
    with scratch_folder() as in_use:
        (tmp_path / "tillproof-0123456789ab").mkdir()
        (tmp_path / "tillproof-0123456789ab.lease").write_bytes(b"\0" + bytes(mine) + b"\0")
        env = {**os.environ, "TMPDIR": str(tmp_path)}
        subprocess.run([sys.executable, "-c", sweep], env=env, check=True)
        assert {p.stem for p in tmp_path.iterdir()} == {in_use.name, "mine"}
    assert list(tmp_path.iterdir()) == [mine]
