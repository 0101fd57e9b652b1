"""One repair from start to end."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tillproof.core.errors import HarnessError, InputError
from tillproof.core.ids import new_run_id
from tillproof.core.repair import Fate, Maker, Outcome, Repair, Task
from tillproof.core.results import Problem
from tillproof.engine import home
from tillproof.engine.job import INTERRUPTED
from tillproof.repair import archive, layout, offer, patches, proposal
from tillproof.repair.attempts import Attempt, Site
from tillproof.repair.journal import Heard, Journal
from tillproof.repair.judge import Judge
from tillproof.repair.original import Original
from tillproof.repair.rounds import Rounds
from tillproof.repair.ruling import LostError, problem_of
from tillproof.repair.settings import Settings
from tillproof.repair.working_copy import WorkingCopy
from tillproof.shop.confinement import why_not_confined
from tillproof.shop.file import ShopFile
from tillproof.system.scratch import scratch_folder


class RepairInterrupted(KeyboardInterrupt):
    """Ctrl-C, with the repair as far as it got."""

    def __init__(self, repair: Repair) -> None:
        super().__init__()
        self.repair = repair


def repair(
    file: ShopFile, settings: Settings, hear: Callable[[Heard], None] = lambda _heard: None
) -> Repair:
    """Bad input raises; whatever goes wrong later is the repair's `problem`."""
    if settings.agent is None and settings.patch is None:
        raise InputError("Nobody is named to make the change.", "Give --agent, --model or --patch.")
    layout.check_repairable(file)
    top = layout.source_folder(file, settings.source)
    accepted = proposal.read(settings.accept_actions, file) if settings.accept_actions else None
    patch = (
        patches.read_patch(settings.patch, may_be_empty=bool(accepted)) if settings.patch else None
    )
    layout.check_spares_source(settings.out, "--out", top, patches.is_patch)
    _check_confinement(settings)
    loop = _Loop(file, top, settings, Journal(hear))
    with (
        scratch_folder("repair", marked=True) as scratch,
        scratch_folder("repair", marked=True) as surroundings,
    ):
        original = Original(file, top, scratch / "original")
        prepared = None
        if settings.patch and patch is not None:
            change = patches.as_change(patch, str(settings.patch), original)
            prepared = Attempt(
                archive.makers_of(patch, settings.patch), settings.patch.name, change
            )
        judge = Judge(original, scratch, settings, loop.journal)
        copy = WorkingCopy(original, surroundings)
        site = Site(original, judge, copy, accepted, scratch, archive.folder_for(loop.id))
        return loop.run(site, prepared)


class _Loop:
    def __init__(self, file: ShopFile, top: Path, settings: Settings, journal: Journal) -> None:
        self._started, self._clock = datetime.now(UTC), time.monotonic()
        self.id = new_run_id(self._started)
        self.journal = journal
        self._file = file
        self._top = top
        self._settings = settings
        self._fields: dict[str, Any] = {"outcome": Outcome.COULD_NOT_TELL}

    def run(self, site: Site, prepared: Attempt | None) -> Repair:
        rounds, problem = Rounds(site, self._settings, self.journal), None
        try:
            self._conduct(site, rounds, prepared)
        except (LostError, HarnessError, InputError) as error:
            problem = self._of_original(problem_of(error))
        except OSError as error:
            problem = problem_of(error)
        except KeyboardInterrupt:
            raise RepairInterrupted(self._save(site, rounds, INTERRUPTED)) from None
        return self._save(site, rounds, problem)

    def _conduct(self, site: Site, rounds: Rounds, prepared: Attempt | None) -> None:
        settings, journal, fields = self._settings, self.journal, self._fields
        if settings.task is Task.UPGRADE and self._file.spec.setup is None:
            journal.warn("The shop file has no [setup], so a new SDK cannot be installed.")
        if settings.agent and not self._file.spec.orders.pending:
            journal.warn("With no status under orders.pending, an open payment counts as unpaid.")
        if site.accepted:
            journal.did(Maker.PERSON, f"accepted the actions in {settings.accept_actions}")
        before = site.judge.of_original()
        fields["before"] = before.proved
        is_sound = before.fate is Fate.VERIFIED
        if is_sound and (settings.agent or prepared is None):
            site.judge.check_original_is_conclusive()
            offer.note_missing_webhook(self._file, settings, journal)
            search = before.search.summary if before.search else None
            fields |= {"outcome": Outcome.NOTHING_TO_DO, "search": search}
            return
        if settings.agent:
            rounds.with_agent(settings.agent, before)
        if prepared and not any(each.fate is Fate.VERIFIED for each in journal.rounds):
            rounds.with_patch(prepared)
        if best := offer.best_of(rounds, site, journal):
            fields |= offer.offered(best, site, settings, journal)
        else:
            fields["outcome"] = offer.outcome_without_offer(rounds)

    def _of_original(self, problem: Problem) -> Problem:
        if "before" in self._fields or self._settings.unconfined:
            return problem
        more = (
            "This was the unchanged shop, in a confined copy. If `tillproof prove` works, it needs "
            f"a file outside {self._top} or a login: see --source and --unconfined."
        )
        return problem.model_copy(update={"hint": f"{problem.hint} {more}".strip()})

    def _save(self, site: Site, rounds: Rounds, problem: Problem | None) -> Repair:
        settings, journal = self._settings, self.journal
        if problem := problem or rounds.problem:
            texts = problem.model_dump(include={"message", "hint", "output"})
            redact = site.original.secrets.redact
            problem = problem.model_copy(update={name: redact(t) for name, t in texts.items()})
        if settings.out and settings.out.is_file() and "patch" not in self._fields:
            journal.note(f"{settings.out} is not from this run, and was left as it is.")
        done = Repair(
            id=self.id,
            task=settings.task,
            shop=self._file.spec.shop.name,
            variant=self._file.variant,
            source=str(self._top),
            folder=str(site.folder),
            started=self._started,
            seconds=round(time.monotonic() - self._clock, 3),
            confinement=settings.confinement,
            plain=settings.plain,
            usage=rounds.usage,
            rounds=tuple(journal.rounds),
            steps=tuple(journal.steps),
            notes=tuple(journal.notes),
            problem=problem,
            **self._fields,
        )
        home.save(done, site.folder / archive.RECORD, journal.follow)
        return done


def _check_confinement(settings: Settings) -> None:
    if settings.unconfined and settings.container:
        raise InputError("--container and --unconfined contradict each other.", "Keep one of them.")
    if not settings.unconfined and (why := why_not_confined(settings.container)):
        raise InputError(
            f"Changed code cannot be confined. {why}",
            "Install bubblewrap, or name a --container command. "
            "--unconfined runs unread code with all your rights.",
        )
