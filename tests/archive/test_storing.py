"""What commands leave in the store, and what another machine can read of it."""

import shutil
from datetime import timedelta
from decimal import Decimal

import pytest
from alembic import command
from alembic.config import Config
from runs import failure, run
from sqlalchemy import create_engine, text
from store.databases import KINDS, fresh, fresh_url
from support import club, quirk, tillproof
from typer.testing import CliRunner

from tillproof.archive import bundles, summaries
from tillproof.archive.backlog import take_in
from tillproof.cli import app
from tillproof.core.checking import Check
from tillproof.core.repair import Proved, Repair
from tillproof.core.results import Result, Run
from tillproof.monitor.overview import list_monitors
from tillproof.scenarios import catalogue
from tillproof.store import listing, runs
from tillproof.store.database import MIGRATIONS, Database
from tillproof.store.location import Location

LOST = "capture-lost-reset-once"
OLD_CODE = '<script src="https://www.paypalobjects.com/api/checkout.js"></script>'


def stored(location, **choice):
    with Database(location) as database, database.reading() as session:
        found = listing.chosen(session, listing.Choice(**choice)).runs
        return [(each, runs.whole(session, each)) for each in found]


def saved(home, record, *beside, folder="runs", name="run.json"):
    (place := home / folder / record.id).mkdir(parents=True)
    (place / name).write_text(record.model_dump_json())
    for other in beside:
        (place / other).write_text(other)
    return place


def test_a_proof_is_stored_whole_in_postgresql(tmp_path):
    url = fresh_url("postgresql", tmp_path)
    club(tmp_path / "club", quirk("waits-for-news"))
    env = {"TILLPROOF_DATABASE_URL": url, "TILLPROOF_NO_STORE": ""}
    proof = tillproof(tmp_path, "prove", "club", "--only", LOST, env=env)
    shutil.rmtree(tmp_path / "home")
    [(summary, whole)] = stored(Location.find(tmp_path, url))
    assert whole == Run.model_validate(proof.report)
    assert (proof.code, summary.outcome, str(summary.at_stake)) == (1, "fail", "120.00 EUR")


def test_a_scan_outlives_a_store_that_is_away(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pay.html").write_text(OLD_CODE)
    env = {"TILLPROOF_NO_STORE": None, "TILLPROOF_HOME": None, "TILLPROOF_DATABASE_URL": None}
    away = {"TILLPROOF_DATABASE_URL": f"postgresql://me:hunter2@/shop?host={tmp_path}"}
    first, second = (CliRunner().invoke(app, ["scan", "."], env=e) for e in (env, env | away))
    assert (first.exit_code, first.stderr, second.exit_code) == (1, "", 1)
    assert "not in the store" in second.stderr
    assert "hunter2" not in second.output
    home = tmp_path / ".tillproof"
    with Database(location := Location.find(home, None)) as database:
        assert list(take_in(database, home, set())) == []
    assert [(s.shop, s.bugs, len(w.findings)) for s, w in stored(location)] == [
        (tmp_path.name, 1, 1)
    ] * 2


@pytest.mark.parametrize("kind", KINDS)
def test_evidence_and_odd_text_are_stored_once(tmp_path, kind):
    folder = saved(tmp_path, run(), "1.jpg")
    (tmp_path / "secret.jpg").write_text("the operator's")
    evidence = ("/moved/runs/r/1.jpg", f"{folder}/../../secret.jpg", str(tmp_path / "secret.jpg"))
    bundle = bundles.of_run(run(failure("a", evidence=evidence), shop="Über \0 shop"), tmp_path)
    check = Check(status="up", url="http://a:b@shop.test/", started=run().started, seconds=1)
    with Database(fresh(kind, tmp_path)) as database, database.writing() as session:
        assert [runs.add(session, bundle) for _ in range(2)] == [True, False]
        assert runs.whole(session, runs.summary(session, "r")).results[0].evidence == ("1.jpg",)
        assert runs.file(session, "r", "1.jpg") == ("image/jpeg", b"1.jpg")
        assert listing.chosen(session, listing.Choice(q="über")).total == 1
        runs.add(session, bundles.of_check(check, b"picture"))
        [checked] = listing.chosen(session, listing.Choice(shop="shop.test")).runs
        assert runs.file(session, checked.id, runs.SCREENSHOT)[1] == b"picture"


def test_a_homes_earlier_runs_are_taken_in_but_not_a_mutants(tmp_path):
    saved(tmp_path, run(failure("a"), id="own"), "failures.json")
    saved(tmp_path, run(id="surviving mutant"), "unlisted")
    saved(tmp_path, run(failure("a"), id="caught mutant"))
    saved(tmp_path, run(failure("a"), id="before"))
    (saved(tmp_path, run(id="damaged")) / "run.json").write_text("{")
    before = Proved(run="before", path="", passed=0, failures=("a",), bugs=("b",), old_code=0)
    common = {"shop": "s", "source": "", "folder": "", "started": run().started, "seconds": 1}
    outcome = {"confinement": "none", "outcome": "verified", "before": before, "patch": "p"}
    repair = Repair(id="mended", task="fix", **common, **outcome)
    saved(tmp_path, repair, "repair.patch", folder="repairs", name="repair.json")
    with Database(location := Location.find(tmp_path, None)) as database:
        seen = set()
        assert ["damaged" in said for said in take_in(database, tmp_path, seen)] == [True]
        assert list(take_in(database, tmp_path, seen)) == []
        with database.reading() as session:
            assert runs.file(session, "mended", runs.PATCH)[1] == b"repair.patch"
    assert {summary.id for summary, _ in stored(location)} == {"own", "mended"}
    assert [summary.id for summary, _ in stored(location, part_of="mended")] == ["before"]


def test_one_bug_counts_once_and_a_run_of_skips_is_no_pass():
    twice = summaries.of_run(run(failure("a"), failure("b", simulated=True)))
    assert (twice.bugs, twice.failed, twice.simulated) == (1, 2, 1)
    assert twice.at_stake.amount == Decimal("300.00")
    [one] = failure("a").violations
    two_causes = failure(
        "a", violations=(one, one.model_copy(update={"cause": "b", "rule": "once"}))
    )
    assert summaries.of_run(run(two_causes)).at_stake == twice.at_stake
    skipped = Result(scenario="a", title="", verdict="skipped")
    assert summaries.of_run(run(skipped)).outcome == "inconclusive"


@pytest.mark.parametrize("kind", KINDS)
def test_a_store_of_monitors_alone_is_upgraded_with_them(tmp_path, kind):
    location = fresh(kind, tmp_path)
    (tmp_path / "store").mkdir()
    texts = "model heartbeat heartbeat_error failure error heal_for"
    numbers = "every_s keep_s cap_usd rounds errors tries learning_failures clean_checks"
    row = dict.fromkeys(texts.split(), "") | dict.fromkeys(numbers.split(), 60)
    row |= {"name": "old", "url": "http://shop.test/", "seed": "{}", "stage": "check"}
    row |= {"paused": True, "watched": False, "due": "2026-01-01 00:00:00.000000"}
    engine = create_engine(location.url)
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0001")
        places = ", ".join(f":{name}" for name in row)
        connection.execute(text(f"INSERT INTO monitors ({', '.join(row)}) VALUES ({places})"), row)
    engine.dispose()
    with Database(location) as database:
        assert [each.name for each in list_monitors(database, run().started).monitors] == ["old"]
        with database.writing() as session:
            assert runs.add(session, bundles.of_run(run(), tmp_path))


@pytest.mark.parametrize(
    ("history", "deciding"),
    [("Fp", 0), ("Ff", 0), ("Pfp", 1), ("Pp", 0), ("fp", 1), ("FP", 1), ("PfP", 2)],
)
def test_a_few_passing_scenarios_clear_no_bug(tmp_path, history, deciding):
    """A capital is a complete proof."""
    passes = [Result(scenario=each.id, title="", verdict="pass") for each in catalogue()]
    with Database(fresh("sqlite", tmp_path)) as database, database.writing() as session:
        for at, letter in enumerate(history):
            results = passes if letter.isupper() else passes[:1]
            results = [*results, failure("own")] if letter in "Ff" else results
            started = run().started + timedelta(days=at)
            runs.add(session, bundles.of_run(run(*results, id=f"{at}", started=started), tmp_path))
        runs.add(session, bundles.of_run(run(*passes, id="other", variant="yen"), tmp_path))
        found = listing.verdicts(session, 10)
    assert {shop: each.id for shop, each in found.items()} == {
        "s": f"{deciding}",
        "s (yen)": "other",
    }
