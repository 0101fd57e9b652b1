"""Makes a mutant's change under one folder, and takes it back."""

import os
import shutil
import time
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tillproof.core.errors import ShopFileError
from tillproof.engine.git import git_alone
from tillproof.shop.file import ShopFile
from tillproof.shop.file.mutants import Mutant
from tillproof.system.user_files import MB, Unreadable, read_bytes

LARGEST_EDITED_BYTES = 100 * MB


@dataclass(frozen=True)
class Change:
    mutant: Mutant
    listed_in: ShopFile
    index: int

    def mistake(
        self, key: tuple[str | int, ...], message: str, hint: str, output: str = ""
    ) -> ShopFileError:
        return self.listed_in.source.mistake(("mutants", self.index, *key), message, hint, output)

    def check(self, root: Path) -> None:
        """Raises unless the change fits. It writes nothing."""
        if not os.path.isdir(root):  # noqa: PTH112
            raise self.mistake(("root",), "There is no such folder.", "Name one that exists.")
        if self.mutant.patch is None:
            self._edited(root)
        else:
            self._git_apply(root, "--check")

    @contextmanager
    def made_in(self, root: Path) -> Iterator[None]:
        self.check(root)
        if self.mutant.patch is None:
            edited = self._edited(root)
            originals = {path: path.read_bytes() for path in edited}
            _write(edited)
            yield
            _write(originals)
        else:
            listing = self._git_apply(root, "--numstat", "-z").split("\0")[:-1]
            touched = [root / line.split("\t", 2)[2] for line in listing]
            with _seen_as_changed(touched):
                self._git_apply(root)
            yield
            with _seen_as_changed(touched):
                self._git_apply(root, "--reverse")

    def _edited(self, root: Path) -> dict[Path, bytes]:
        texts: dict[Path, str] = {}
        for number, edit in enumerate(self.mutant.edits or ()):
            file_key, hint = ("edits", number, "file"), "Name a file under the mutant's root."
            try:
                path = Path(os.path.realpath(root / edit.file))
                if Path(edit.file).is_absolute() or not path.is_relative_to(root.resolve()):
                    raise self.mistake(file_key, f"{edit.file} lies outside the copy.", hint)
                text = texts[path] if path in texts else _text_of(path)
            except (Unreadable, ValueError) as error:
                cause = error.why if isinstance(error, Unreadable) else "it is not UTF-8 text"
                message = f"{edit.file} cannot be read: {cause}."
                raise self.mistake(file_key, message, hint) from None
            if (count := text.count(edit.find)) != 1:
                message = f"{edit.file} holds this text {count} times."
                hint = "Copy enough of the file, exactly, that it occurs once."
                raise self.mistake(("edits", number, "find"), message, hint)
            texts[path] = text.replace(edit.find, edit.replace)
        return {path: text.encode() for path, text in texts.items()}

    def _git_apply(self, root: Path, *flags: str) -> str:
        """git itself refuses a path that leads out of `root`, by `..` or through a link."""
        patch = self.listed_in.folder / (self.mutant.patch or "")
        if not os.path.isfile(patch):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            hint = "Name a file, relative to the shop file's folder."
            raise self.mistake(("patch",), f"There is no file {patch}.", hint)
        if shutil.which("git") is None:
            hint = "Install git, or write the change as edits."
            raise self.mistake(("patch",), "A patch is applied with git, which is missing.", hint)
        done = git_alone(root, "apply", *flags, patch)
        if done.returncode:
            hint = "Make it anew with `git diff --relative`, in the mutant's root."
            with patch.open("rb") as file:
                head = file.read(MB)
            if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
                hint = "It is UTF-16, as PowerShell's > saves it. Use `git diff --output FILE`."
            elif b"\r\n" in head:
                hint = f"It has Windows line endings, which the source must share. {hint}"
            said = done.stderr.decode(errors="replace").strip()
            raise self.mistake(("patch",), "The patch does not apply.", hint, said)
        return os.fsdecode(done.stdout)


def _text_of(path: Path) -> str:
    """It is written back, so only its line ends may change."""
    text = read_bytes(path, LARGEST_EDITED_BYTES).decode()
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _write(contents: dict[Path, bytes]) -> None:
    with _seen_as_changed(contents):
        for path, content in contents.items():
            path.chmod(path.stat().st_mode | 0o200)
            path.write_bytes(content)


@contextmanager
def _seen_as_changed(paths: Iterable[Path]) -> Iterator[None]:
    """Python's bytecode cache, for one, misses a second change within the same second."""
    before = {path: path.lstat().st_mtime for path in paths if path.is_file()}
    yield
    for path, earlier in before.items():
        if path.is_file() and not path.is_symlink():
            os.utime(path, (later := max(time.time(), earlier + 1), later))
