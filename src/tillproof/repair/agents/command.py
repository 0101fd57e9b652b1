"""An agent that is a command line: a known coding client, or anything of the user's."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tillproof.core.errors import InputError
from tillproof.core.spending import Allowance
from tillproof.repair.agents.base import Brief, Stop, Work
from tillproof.repair.agents.command_line import SHELL, CommandLine
from tillproof.repair.agents.command_output import HeardLog, Transcript
from tillproof.repair.agents.environment import agent_environment, key_redactor
from tillproof.repair.agents.presets import CLIENTS, preset_for
from tillproof.repair.agents.presets.base import is_outage
from tillproof.repair.agents.presets.claude import ClaudeTranscript
from tillproof.shop.confinement import fenced
from tillproof.shop.processes import Launch, Log, Process, describe_exit, wait_until
from tillproof.system.files import remove_tree
from tillproof.system.scratch import scratch_folder

_FEED = 'exec "$@" < "$0"'
# With no fence, a watcher in the command's own group ends that group if we are killed. While it
# lives, `Process.stop` also reaches the members of the group that dropped their environment.
_WATCH = "(while kill -0 $PPID; do sleep 1; done; kill -s KILL 0) > /dev/null 2>&1 & "
_NOT_STARTED = {126: "could not be run", 127: "was not found"}
_LEAVING_S = 1
_LONGEST_SAID = 4000


class CommandAgent:
    def __init__(
        self, command: str, *, passed: Sequence[str] = (), plugins: Sequence[Path] = ()
    ) -> None:
        if os.name == "nt":
            raise InputError("--agent needs a POSIX shell.", "Use WSL, or --model or --patch.")
        self._command = command.strip()
        self._preset = preset_for(command, plugins)
        self._line = CommandLine(self._preset.program if self._preset else command)
        known = CLIENTS.get(Path(self._line.program).name)
        self._client = self._preset or (known() if known else None)
        self._env = agent_environment(known.variables if known else "", passed)
        self._env |= self._preset.settings if self._preset else {}
        self._redact = key_redactor(self._line.words, passed)
        self._transcript: Transcript | None = None
        if program := self._line.missing_program(self._env):
            raise InputError(
                f"--agent: the program {self._redact(program)} was not found.",
                "Install it, or give its path, as in ./fix.sh.",
            )

    @property
    def name(self) -> str:
        plugins = self._preset.plugin_names(self._transcript) if self._preset else []
        name = f"{self._command} with {' and '.join(plugins)}" if plugins else self._command
        return " ".join(self._redact(name).split())

    def work(self, brief: Brief) -> Work:
        if missing := self._line.missing_file(brief.copy):
            raise InputError(
                f"--agent: the file {self._redact(missing)} was not found.",
                "Give its path from the folder that you are in.",
            )
        # A script of the user's may well end in a call to Claude Code.
        transcript = self._client.transcript() if self._client else ClaudeTranscript()
        self._transcript = transcript
        output, errors = HeardLog(transcript.hear), Log()
        with self._tidying(brief.copy), scratch_folder("agent", marked=True) as scratch:
            prompt_file = scratch / "prompt.md"
            prompt_file.write_bytes(brief.prompt.encode(errors="replace"))
            launch, is_fenced = self._launch(brief, prompt_file)
            ending = _attend(Process(launch, errors, output), transcript, brief.allowance)
        output.wait()
        stop, said = self._outcome(ending, transcript, output, errors)
        return Work(stop, transcript.used, _shortened(said.strip()), is_fenced)

    def _launch(self, brief: Brief, prompt_file: Path) -> tuple[Launch, bool]:
        if self._preset:
            line = f"exec {shlex.join(self._preset.command(brief, prompt_file))}"
        else:
            line = self._line.for_copy(brief, prompt_file)
        bare = [SHELL, "-c", line]
        writable = (brief.copy, prompt_file.parent)
        walled = fenced(bare, writable=writable, read_only=brief.read_only, hidden=brief.hidden)
        start = _FEED if walled else _WATCH + _FEED
        command = [SHELL, "-c", start, str(prompt_file), *(walled or bare)]
        return Launch(command, brief.copy, self._env, prompt_file.parent.name), walled is not None

    def _outcome(
        self, ending: int | Stop, transcript: Transcript, output: Log, errors: Log
    ) -> tuple[Stop, str]:
        printed = "\n".join(filter(None, (log.tail(self._redact) for log in (output, errors))))
        error, said = self._redact(transcript.error), self._redact(transcript.said)
        if ending is Stop.CAPPED or transcript.capped:
            return Stop.CAPPED, "It reached the limit on tokens or cost."
        if ending == 0 and not error:
            return Stop.DONE, said or _without_usage(output.tail(self._redact), transcript)
        if isinstance(ending, int) and ending in _NOT_STARTED:
            message = f"--agent: a program in the command {_NOT_STARTED[ending]}."
            raise InputError(message, "Check that it is installed and executable.", printed)
        if not output.text and errors.text.startswith("bwrap: "):
            return Stop.UNAVAILABLE, f"The fence could not be put up.\n{printed}"
        complaint = error
        if self._client and not error and isinstance(ending, int):
            # Of its answers only a lone line counts, since the shop's code speaks of errors too.
            answer = output.tail(self._redact)
            is_lone = not (self._preset or "\n" in answer or answer.startswith(("{", "[")))
            complaint = f"{answer if is_lone else ''}\n{errors.tail(self._redact)}".strip()
        if mistake := (self._client or CLIENTS["claude"]()).mistake_in(complaint):
            raise mistake
        if is_outage(complaint):
            return Stop.UNAVAILABLE, complaint
        if ending is Stop.OUT_OF_TIME:
            return Stop.OUT_OF_TIME, f"It did not end in time.\n{said or printed}"
        exited = f"It {describe_exit(ending)}." if ending and isinstance(ending, int) else ""
        return Stop.FAILED, f"{exited}\n{error or printed}"

    @contextmanager
    def _tidying(self, copy: Path) -> Iterator[None]:
        def leftovers() -> set[Path]:
            patterns = self._client.leftovers if self._client else ()
            return {path for pattern in patterns for path in copy.glob(pattern)}

        before = leftovers()
        try:
            yield
        finally:
            for path in leftovers() - before:
                if path.is_dir() and not path.is_symlink():
                    remove_tree(path)
                else:
                    path.unlink()


def _attend(process: Process, transcript: Transcript, allowance: Allowance) -> int | Stop:
    """Its exit code, or why it was stopped."""

    def has_ended() -> bool:
        return process.exit_code is not None

    def is_over() -> bool:
        return has_ended() or transcript.stuck or transcript.has_used_up(allowance)

    try:
        if not wait_until(is_over, allowance.seconds):
            return Stop.OUT_OF_TIME
        # What has just been paid for may be its last answer, which it has yet to write down.
        wait_until(has_ended, 0 if transcript.stuck else _LEAVING_S)
        if (code := process.exit_code) is not None:
            return code
        return Stop.FAILED if transcript.stuck else Stop.CAPPED
    finally:
        process.stop()


def _shortened(said: str) -> str:
    if len(said) <= _LONGEST_SAID:
        return said
    half = _LONGEST_SAID // 2 - 2
    return f"{said[:half]}\n…\n{said[-half:]}"


def _without_usage(tail: str, transcript: Transcript) -> str:
    return tail.rpartition("\n")[0] if transcript.last_line_usage else tail
