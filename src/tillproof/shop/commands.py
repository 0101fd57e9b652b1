"""Runs the commands of a shop file, and names the key when one goes wrong."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tillproof.core.errors import ProcessError
from tillproof.core.redaction import Redactor
from tillproof.shop.confinement import Walls
from tillproof.shop.file import ShopFile
from tillproof.shop.file.source import Key
from tillproof.shop.processes import Launch, Log, Process, describe_exit
from tillproof.shop.templates import Values, fill, fill_command

# Enough to find programs and their runtimes. No credential of the user's reaches a shop.
_INHERITED = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LANGUAGE|LC_\w+|TMPDIR|TEMP|TMP"
    r"|(DY)?LD_LIBRARY_PATH|XDG_\w+_(HOME|DIR)|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME|GEM_(HOME|PATH)"
    r"|(PYENV|RBENV|NODENV)_(ROOT|VERSION)|NVM_(DIR|BIN)|(ASDF|MISE)_(DATA_)?DIR|VOLTA_HOME"
    r"|GO(ROOT|PATH)|(CARGO|RUSTUP)_HOME|DOTNET_ROOT"
    r"|SYSTEMROOT|COMSPEC|PATHEXT|WINDIR|USERPROFILE|(LOCAL)?APPDATA"
    r"|SYSTEMDRIVE|HOME(DRIVE|PATH)|USERNAME|OS|PROGRAM(DATA|FILES|FILES\(X86\))"
    r"|NUMBER_OF_PROCESSORS|PROCESSOR_ARCHITECTURE"
)
_NOT_FOUND = (127, 9009)  # From sh, and from cmd.exe.
_MOST_OUTPUT_MB = 32


def inherited_environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    return {**kept, "PYTHONUNBUFFERED": "1"}


def shop_path(file: ShopFile, values: Values) -> list[Path]:
    return [file.folder / fill(folder, values) for folder in file.spec.shop.path]


def with_path(env: Mapping[str, str], file: ShopFile, values: Values) -> dict[str, str]:
    """`env`, with the folders of `shop.path` ahead of its PATH."""
    folders = map(str, shop_path(file, values))
    return {**env, "PATH": os.pathsep.join([*folders, env.get("PATH", os.defpath)])}


@dataclass(frozen=True)
class Commands:
    file: ShopFile
    owner: str
    cwd: Path
    env: Mapping[str, str]
    values: Values
    redact: Redactor
    logs: dict[str, Log] = field(default_factory=dict)
    walls: Walls | None = None

    def start(self, key: Key, command: str | Sequence[str], log_name: str) -> Process:
        with self._blaming(key):
            launch = self._launch(command, self.values)
            return Process(launch, self.logs.setdefault(log_name, Log()))

    def attempt(
        self, key: Key, command: str | Sequence[str], timeout_s: float, values: Values | None = None
    ) -> tuple[int | None, Log, Log]:
        """Runs a command to its end: its exit code (None when out of time), output and errors."""
        output, errors = Log(_MOST_OUTPUT_MB << 20), Log()
        with self._blaming(key):
            process = Process(self._launch(command, values or self.values), errors, output)
        return process.finish(timeout_s), output, errors

    def run(
        self, key: Key, command: str | Sequence[str], timeout_s: float, values: Values | None = None
    ) -> str:
        """Runs a command that must succeed, and returns the end of what it printed."""
        return self._succeed(key, command, timeout_s, values).text

    def read(self, key: Key, command: str | Sequence[str], timeout_s: float, values: Values) -> str:
        """As `run`, for output that is data, of which a part would mislead."""
        output = self._succeed(key, command, timeout_s, values)
        if output.is_cut:
            message = f"It printed more than {_MOST_OUTPUT_MB} MB."
            raise self.failure(key, message, "Print only what is asked for.")
        return output.text

    def _succeed(
        self, key: Key, command: str | Sequence[str], timeout_s: float, values: Values | None
    ) -> Log:
        code, output, errors = self.attempt(key, command, timeout_s, values)
        if code == 0:
            return output
        shown = "\n".join(filter(None, (log.tail(self.redact) for log in (output, errors))))
        if code is None:
            message, hint = f"It did not end within {timeout_s:g} s.", "It must end by itself."
            raise self.failure(key, message, hint, shown)
        raise self.death(key, code, shown)

    def tail(self, log_name: str) -> str:
        return self.logs[log_name].tail(self.redact) if log_name in self.logs else ""

    def death(self, key: Key, code: int, output: str, when: str = "") -> ProcessError:
        if code in _NOT_FOUND:
            hint = "A program that it needs was not found: install it, or add to shop.path."
        elif f"{sys.executable}: No module named" in output:
            hint = "{python} is tillproof's own Python. Install that there, or name the shop's own."
        elif self.walls:
            hint = "Mend what it reports. It ran confined: it can write only to its own folders."
        else:
            hint = f"Run it by hand in {self.cwd}, and mend what it reports."
        return self.failure(key, f"The command {describe_exit(code)}{when}.", hint, output)

    def failure(self, key: Key, message: str, hint: str, output: str = "") -> ProcessError:
        return ProcessError(f"{self.file.source.place(key)}: {message}", hint, output)

    def _launch(self, command: str | Sequence[str], values: Values) -> Launch:
        launch = Launch(fill_command(command, values), self.cwd, self.env, self.owner)
        return self.walls.around(launch) if self.walls else launch

    @contextmanager
    def _blaming(self, key: Key) -> Iterator[None]:
        try:
            yield
        except ProcessError as error:
            hint = "Check the program's name and the folder that it runs in."
            raise self.failure(key, self.redact(error.message), hint) from None
