"""Child processes that can always be stopped, with everything that they started."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO

import psutil

from tillproof.core.errors import ProcessError
from tillproof.system.marks import MARK as MARK
from tillproof.system.marks import Family, branding
from tillproof.system.marks import marked_processes as marked_processes
from tillproof.system.sessions import APART
from tillproof.system.stopping import GRACE_S, is_alive, kill_until_none
from tillproof.system.stopping import kill_marked as kill_marked
from tillproof.system.stopping import stop_all as stop_all
from tillproof.system.stopping import wait_until as wait_until

_KEPT_LOG_BYTES = 512 * 1024
_TAIL_LINES = 15
_TAIL_LINE_CHARACTERS = 300
_SEARCHED_LINES = 100
_CAUSE_LINES = 5
_ERROR_LINE = re.compile(r"npm (error|ERR!)|(PHP )?Fatal error|[\w.]*(Error|Exception)\b")
_RELAY_S = 1
_serial = count(1)


class Log:
    """The last part of what a process printed, so that a flood cannot fill memory or disk."""

    def __init__(self, kept_bytes: int = _KEPT_LOG_BYTES) -> None:
        self._bytes = bytearray()
        self._kept_bytes = kept_bytes
        self.is_cut = False

    def follow(self, pipe: IO[bytes]) -> threading.Thread:
        def pump() -> None:
            with pipe:
                while chunk := os.read(pipe.fileno(), 65536):
                    self._bytes += chunk
                    self.is_cut |= len(self._bytes) > self._kept_bytes
                    del self._bytes[: -self._kept_bytes]

        thread = threading.Thread(target=pump, daemon=True)
        thread.start()
        return thread

    @property
    def text(self) -> str:
        return bytes(self._bytes).decode(errors="replace")

    def tail(self, redact: Callable[[str], str]) -> str:
        end = self._bytes[-_KEPT_LOG_BYTES:].decode(errors="replace")
        lines = [line for line in redact(end).splitlines() if line.strip()]
        shown = [*_cause_among(lines[-_SEARCHED_LINES:-_TAIL_LINES]), *lines[-_TAIL_LINES:]]
        return "\n".join(line[:_TAIL_LINE_CHARACTERS] for line in shown)


def _cause_among(lines: list[str]) -> list[str]:
    """Node, Java and npm name the cause first, and bury it under a stack or their usage."""
    first = next((at for at, line in enumerate(lines) if _ERROR_LINE.match(line)), len(lines))
    rest = lines[first:]
    return rest if len(rest) <= _CAUSE_LINES else [*rest[:_CAUSE_LINES], "..."]


@dataclass(frozen=True)
class Launch:
    command: str | list[str]
    """A shell line, or a program and its arguments."""
    cwd: Path
    env: Mapping[str, str]
    owner: str
    """The run that the process belongs to."""
    relayed: bool = False
    """The program only waits for the real command, and ends as that does."""


def _found(launch: Launch) -> str | list[str]:
    """Windows would look on our own PATH, and miss npm, which is npm.cmd."""
    if sys.platform != "win32" or isinstance(launch.command, str):
        return launch.command
    program, *arguments = launch.command
    wanted = program if Path(program).name == program else str(launch.cwd / program)
    return [shutil.which(wanted, path=launch.env.get("PATH")) or program, *arguments]


class Process:
    def __init__(self, launch: Launch, log: Log, stdout: Log | None = None) -> None:
        mark = f"{launch.owner}/{os.getpid()}-{next(_serial)}/"
        self._family = Family(mark)
        self._relayed = launch.relayed
        self._stopped = False
        try:
            with branding(mark):
                self._popen = subprocess.Popen(
                    _found(launch),
                    shell=isinstance(launch.command, str),
                    cwd=launch.cwd,
                    env={**launch.env, MARK: mark},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE if stdout else subprocess.STDOUT,
                    **APART,
                )
        except (OSError, ValueError) as error:
            raise ProcessError(f"It could not be started: {error}.") from None
        pipes = ((self._popen.stdout, stdout or log), (self._popen.stderr, log))
        self._pumps = [target.follow(pipe) for pipe, target in pipes if pipe]

    @property
    def exit_code(self) -> int | None:
        return self._popen.poll()

    def death(self) -> int | None:
        """Its exit code once it is gone. To exit well and leave a daemon behind is to live on."""
        code = self.exit_code
        if code is None or (code == 0 and self.members()):
            return None
        self.stop()
        return code

    def members(self) -> list[psutil.Process]:
        """The process and all that it started, as far as they still run."""
        leader = self._popen.pid if self.exit_code is None else None
        return [process for process in self._family.members(leader) if is_alive(process)]

    def finish(self, timeout_s: float) -> int | None:
        """Waits for the command to end, and stops it if it does not. None means out of time."""
        try:
            code = self._popen.wait(timeout_s)
        except BaseException as error:
            self.stop()
            if isinstance(error, subprocess.TimeoutExpired):
                return None
            raise
        self._drain()
        return code

    def stop(self, grace_s: float = GRACE_S) -> None:
        """Asks, waits for at most `grace_s`, and then kills. With no grace it only kills."""
        if self._stopped:
            return
        members = self.members()
        holds_its_group = self.exit_code is None or any(map(self._is_in_the_group, members))
        # A relay is left to collect its command, which would otherwise linger as a zombie.
        real = [m for m in members if not self._relayed or m.pid != self._popen.pid]
        stop_all(real or members, grace_s)
        if self._relayed:
            wait_until(lambda: self.exit_code is not None, _RELAY_S)
        # What dropped its environment may still be in the group.
        if sys.platform != "win32" and holds_its_group:
            with contextlib.suppress(OSError):
                os.killpg(self._popen.pid, signal.SIGKILL)
        kill_until_none(self.members)
        self._popen.wait()
        self._drain()
        self._stopped = True

    def _is_in_the_group(self, member: psutil.Process) -> bool:
        """Once nobody is, the group's id may go to a stranger."""
        try:
            return sys.platform != "win32" and os.getpgid(member.pid) == self._popen.pid
        except OSError:
            return False

    def _drain(self) -> None:
        for pump in self._pumps:
            pump.join(timeout=0.5)  # A daemon may keep the pipe open for good.


def describe_exit(code: int) -> str:
    if code < 0:
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"
    return f"exited with code {code}"
