"""Copies of a shop side by side, and whether they can be kept apart."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from tillproof.core.errors import InputError
from tillproof.engine.job import Job, Options
from tillproof.shop.file import ShopFile, reach
from tillproof.shop.file.source import Key

_DATABASE_ADDRESS = re.compile(r"\b(sqlite|postgres|mysql|mariadb|mongodb|redis)[\w+]*://")
_DATABASE_SETTING = re.compile(r"(DB|DATABASE|PG|POSTGRES|MYSQL|MONGO|MONGODB)_?PORT", re.I)
_MOST_UNASKED = 4
_ALONE = "Run without --jobs."


def copies_of(job: Job, count: int) -> list[Job]:
    """Each has its own mark for its processes, its own data and its own logs."""
    others = [
        replace(
            job,
            run_id=f"{job.run_id}.{number}",
            run_folder=job.run_folder / f"copy.{number}",
            scratch=job.scratch.with_name(f"{job.scratch.name}.{number}"),
        )
        for number in range(2, count + 1)
    ]
    return [job, *others]


def check_apart(file: ShopFile, options: Options) -> None:
    if options.jobs < 1:
        raise InputError(f"--jobs cannot be {options.jobs}.", "Give 1 or more.")
    if options.jobs == 1:
        return
    if file.attached:
        raise InputError("--jobs starts copies of the shop, which has no start command.", _ALONE)
    if options.backend == "sandbox":
        raise InputError("--jobs needs a twin for each copy, and there is one sandbox.", _ALONE)
    own = ("{data}", *(f"{{{name}.port}}" for name in file.spec.services))
    hint = "Put it under {data} or in one of the [services], or run without --jobs."
    for key, address in _databases(file):
        if not any(mark in address for mark in own):
            raise file.source.mistake(key, "With --jobs, every copy would share this.", hint)
    if not mentions(file, *own):
        message = "With --jobs, each copy needs a place of its own for its orders."
        raise file.source.mistake(("shop", "env"), message, hint)


def has_own_data(file: ShopFile) -> bool:
    """Whether each running copy keeps its orders to itself."""
    try:
        check_apart(file, Options(jobs=2))
    except InputError:
        return False
    return True


def mentions(file: ShopFile, *placeholders: str) -> bool:
    written = file.spec.model_dump_json(exclude={"variants"})
    return any(placeholder in written for placeholder in placeholders)


def usual_jobs(file: ShopFile, options: Options, spare: int = 0) -> int:
    """One copy for each core, where the file shows nothing that copies would share or weigh.

    `spare` ones use the time in which the others wait, which repays their start in a long run.
    """
    spec = file.spec
    if spec.services or spec.shop.workers or reach.fixed_port(file) or reach.local_ports(file):
        return 1
    jobs = min((os.cpu_count() or 1) + spare, _MOST_UNASKED)
    try:
        check_apart(file, replace(options, jobs=jobs))
    except InputError:
        return 1
    return jobs


def check_port(file: ShopFile, options: Options, *, isolated: bool) -> None:
    """In isolation each copy has every port to itself."""
    if options.jobs > 1 and not isolated and (port := reach.fixed_port(file)):
        message = f"With --jobs and no isolation, every copy would listen on port {port}."
        raise file.source.mistake(("shop", "url"), message, "Write {port}, or run without --jobs.")


def _databases(file: ShopFile) -> Iterator[tuple[Key, str]]:
    spec = file.spec
    for name, query in (("orders", spec.orders), ("stock", spec.stock)):
        if query and query.database:
            yield (name, "database"), query.database
    for name, value in spec.shop.env.items():
        if _DATABASE_ADDRESS.search(value) or _DATABASE_SETTING.fullmatch(name):
            yield ("shop", "env", name), value
