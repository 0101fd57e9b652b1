"""The tools for coding agents: scan, prove and explain."""

from typing import Annotated, Any, Literal

import anyio
from anyio import to_thread
from mcp.server.mcpserver import Context
from mcp.types import ToolAnnotations
from pydantic import Field

from tillproof.mcp.coding.child import Progress
from tillproof.mcp.coding.children import Children
from tillproof.mcp.coding.explaining import LATEST, Explanation, explained
from tillproof.mcp.coding.proof_answer import ProofAnswer
from tillproof.mcp.coding.proving import Proving
from tillproof.mcp.coding.root import checked_root, inside
from tillproof.mcp.coding.scanning import ScanAnswer, Scanning
from tillproof.mcp.credentials import withheld
from tillproof.mcp.toolbox import READS, Settings, Toolbox
from tillproof.system.settings import home_folder

_INSTRUCTIONS = (
    "To mend a checkout: `scan` reads the code for PayPal mistakes, `prove` runs the shop against "
    "a local twin of PayPal, and `explain` tells the story of a failure. After a change, prove the "
    "failing scenarios with `only`, and then all. An inconclusive, skipped or stopped result is no "
    "pass. Mend the shop: leave it to the owner to accept a bug under [[known]]. Paths are "
    "relative to {root}, and confined to it."
)
# A shop file's commands can do anything, and its set-up has the network.
_RUNS_COMMANDS = ToolAnnotations(
    read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=True
)
_LONGEST_EXPLANATION = 40_000

_Names = list[str] | str | None


def register(toolbox: Toolbox, settings: Settings) -> None:
    tools = _CodeTools(toolbox, settings)
    toolbox.instructions.append(_INSTRUCTIONS.format(root=tools.root))
    toolbox.add(tools.scan, "Scan code for payment mistakes", READS)
    toolbox.add(tools.prove, "Prove a shop's checkout", _RUNS_COMMANDS)
    toolbox.add(tools.explain, "Explain a run, a scenario or a rule", READS, _LONGEST_EXPLANATION)


class _CodeTools:
    def __init__(self, toolbox: Toolbox, settings: Settings) -> None:
        self.root = checked_root(settings.root)
        self._home = home_folder(self.root)
        self._toolbox = toolbox
        self._children = Children(self.root)
        self._one_proof = anyio.Lock()  # Two would compete for a shop's fixed ports and database.
        toolbox.closing.callback(self._children.stop_all)

    async def scan(
        self,
        path: Annotated[str, Field(description="A folder or a file. No URL.")] = ".",
        only: Annotated[_Names, Field(description="Ids of scan rules. They take *.")] = None,
        exclude: Annotated[_Names, Field(description="Paths to skip, as in .gitignore.")] = None,
        include_tests: Annotated[bool, Field(description="Scan tests and mocks too.")] = False,
        min_severity: Literal["note", "warning", "error"] = "note",
        limit: Annotated[int, Field(ge=1, le=200, description="The most findings to show.")] = 30,
        offset: Annotated[int, Field(ge=0, description="How many findings to pass over.")] = 0,
    ) -> ScanAnswer:
        """Finds old PayPal code, and patterns that lose money, without running anything.

        Each finding has its place and its remedy. A scan can miss bugs that `prove` finds.
        """
        work = Scanning(
            path=inside(self.root, path),
            only=_ids(only),
            exclude=_several(exclude),
            include_tests=include_tests,
            min_severity=min_severity,
            limit=limit,
            offset=offset,
        )
        return await self._children.run(work)

    async def prove(
        self,
        context: Context[Any, Any],
        path: Annotated[str, Field(description="A tillproof.toml, or its folder.")] = ".",
        only: Annotated[_Names, Field(description="Ids of scenarios. They take *.")] = None,
        variant: Annotated[str | None, Field(description="A variant in the shop file.")] = None,
        seed: Annotated[int, Field(description="Picks among the awkward baskets.")] = 0,
    ) -> ProofAnswer:
        """Starts a shop, buys from it while a local twin of PayPal fails in many ways, and compares
        the shop's record with the twin's. Returns each distinct bug, and saves the run.

        It runs the set-up and start commands of the shop file. The whole catalogue can take
        minutes, so name scenarios in `only` while you work on one bug.
        """

        async def report(progress: Progress) -> None:
            text = self._toolbox.shown(progress.text)
            await context.report_progress(progress.done, progress.total, text)

        work = Proving(inside(self.root, path), _ids(only), variant or None, seed, (*withheld(),))
        if self._one_proof.locked():
            await report(Progress(0, None, "Waiting for another proof to end"))
        async with self._one_proof:
            return await self._children.run(work, report)

    async def explain(
        self,
        subject: Annotated[
            str, Field(description="The id of a run, scenario, money rule, cause or scan rule.")
        ] = LATEST,
        run: Annotated[
            str | None, Field(description="The run to look in. Default: the latest.")
        ] = None,
    ) -> Explanation:
        """Explains a saved run (by default the latest), a rule or a cause, in plain text.

        For a scenario that the run played, it gives the story, the shop's record and PayPal's, the
        calls, the remedy, and the command to repeat it. For any other, it gives the steps.
        """
        return await to_thread.run_sync(explained, self._home, subject, run)


def _several(given: _Names) -> tuple[str, ...]:
    return tuple(filter(None, [given] if isinstance(given, str) else given or ()))


def _ids(given: _Names) -> tuple[str, ...]:
    return tuple(name.strip() for names in _several(given) for name in names.split(","))
