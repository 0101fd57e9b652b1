"""A proof that an agent asked for: of a shop that tillproof starts here, against the twin."""

from dataclasses import dataclass
from pathlib import Path

from tillproof.core.errors import InputError, ShopFileError
from tillproof.engine import Options, load_shop, prove
from tillproof.engine.events import Event, Notice, ScenarioFinished, ScenarioStarted, Working
from tillproof.mcp.coding.child import Progress, Tell
from tillproof.mcp.coding.proof_answer import ProofAnswer, answer_for
from tillproof.mcp.coding.root import inside
from tillproof.shop.file import ShopFile, reach
from tillproof.shop.file.loading import FILE_NAME

_BY_HAND = "The owner can prove it with `tillproof prove` in a terminal."


@dataclass(frozen=True)
class Proving:
    """Is called in the server's root, to which `path` is relative."""

    path: Path
    only: tuple[str, ...]
    variant: str | None
    seed: int
    withheld: tuple[str, ...]
    """The names of the server's variables that this process lacks."""

    def __call__(self, tell: Tell) -> ProofAnswer:
        follower = _Follower(tell)
        run = prove(self._shop_file(), Options(only=self.only, seed=self.seed), follower)
        return answer_for(run, follower.warnings)

    def _shop_file(self) -> ShopFile:
        path = self.path / FILE_NAME if self.path.is_dir() else self.path
        if path.is_symlink():
            inside(Path.cwd(), path)
        try:
            file = load_shop(path, self.variant)
        except ShopFileError as error:
            if any(f"{{env.{name}}}" in error.message for name in self.withheld):
                hint = "The server keeps it from proofs. Use a placeholder like {paypal.secret}."
                raise ShopFileError(error.message, hint) from None
            raise
        if remote := next(reach.remote_hosts(file), None):
            message = f"{remote[1]} is not this machine, and a tool proves no shop elsewhere."
            raise file.source.mistake(remote[0], message, _BY_HAND)
        if file.attached:  # A shop that is running already may hold real credentials.
            message = f"{path} has no shop.start, and a tool proves only a shop that it starts."
            raise InputError(message, _BY_HAND)
        return file


class _Follower:
    """Turns events into progress: the scenarios that are done, out of all."""

    def __init__(self, tell: Tell) -> None:
        self.warnings: list[str] = []
        self._tell = tell
        self._done = 0.0
        self._started: ScenarioStarted | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case ScenarioStarted():
                self._started = event
            case ScenarioFinished(result) if self._started:
                self._report(self._started.number, f"{result.scenario}: {result.verdict}")
            case Working() | Notice():
                if isinstance(event, Notice) and event.warning:
                    self.warnings.append(event.text)
                # Progress must rise each time, and stay short of the next scenario.
                self._report(self._done + (1 - self._done % 1) / 100, event.text)

    def _report(self, done: float, text: str) -> None:
        self._done = done
        self._tell(Progress(done, self._started.count if self._started else None, text))
