"""Questions with no model."""

from decimal import Decimal

import pytest
from ask.stored import CAREFUL, CARELESS, CHECK, INVENTED, REPAIR, SCAN, fill, watch
from sqlalchemy import delete
from store.databases import fresh

from tillproof.ask.answering import answer, check_question
from tillproof.ask.evidence import ReadOnly
from tillproof.core.errors import HarnessError, InputError, UnknownError
from tillproof.store.database import Database
from tillproof.store.run_tables import RunRow


def plainly(database, question="", run=None):
    return answer(database, question, run, None, Decimal(0))


@pytest.mark.parametrize(
    ("run", "outcome", "words"),
    [
        (CARELESS, "fail", ["Bug ", "At stake: 300.00", "To mend it"]),
        (SCAN, "fail", ["pay.js:3: It is old.", "Load the new one.", "proves nothing"]),
        (REPAIR, "fail", ["is not verified", "c0ffee", "It still fails.", "lost to the harness"]),
        (CHECK, "fail", ["Status: down", "At click Pay: No button."]),
        (CAREFUL, "pass", ["demo-careful: no bugs found; 1 passed"]),
    ],
)
def test_a_run_of_each_kind_is_explained(database, run, outcome, words):
    found = plainly(database, f"Is it like {CAREFUL}?", run)
    assert [word for word in words if word not in found.text] == []
    assert [(each.run, each.outcome) for each in found.citations] == [(run, outcome)]
    assert found.model is None
    assert "/srv" not in found.text
    assert "phrase" not in found.text


@pytest.mark.parametrize(
    ("question", "run", "scenario"),
    [
        ("", CAREFUL, None),
        ("How do I fix it? \0 \ud800 %_'", CAREFUL, None),
        (f"What does kiosk's {SCAN}, say?", SCAN, None),
        ("Why did Corner-Shop fail?", CARELESS, None),
        ("What failed last?", CARELESS, None),
        ("Which shops lost money?", CARELESS, None),
        ("Why did cart-grows fail?", CARELESS, "cart-grows"),
        ("Did the plain purchase work?", CAREFUL, "plain-purchase"),
        ("Did plain-purchase work in the corner shop?", CARELESS, "plain-purchase"),
        ("What about the bakery?", SCAN, None),
        ("Was the last fix verified?", REPAIR, None),
        ("Is live.test up?", CHECK, None),
    ],
)
def test_the_question_picks_the_run(database, question, run, scenario):
    [cited] = plainly(database, question).citations
    assert (cited.run, cited.scenario) == (run, scenario)


def test_a_scenario_is_shown_with_both_records(database):
    text = plainly(database, "cart-grows").text
    assert "The shop's record" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    "question", ["Is Main Street up?", "Any incidents?", "Is any checkout down?"]
)
def test_a_monitor_is_explained(database, question):
    found = plainly(database, question)
    assert [(each.monitor, each.status) for each in found.monitors] == [("main street", "down")]
    assert "down, still open. pay: A 500." in found.text
    assert "ann" not in found.text


def test_an_id_that_is_not_stored_is_named(database):
    assert plainly(database, f"Why did {INVENTED} fail?").notes == (f"There is no run {INVENTED}.",)


def test_bad_questions_are_refused(database):
    check_question(database, "", SCAN)
    with pytest.raises(InputError, match="empty"):
        check_question(database, " \n", None)
    with pytest.raises(InputError, match="longer than 2,000"):
        check_question(database, "x" * 2001, SCAN)
    with pytest.raises(UnknownError, match="no run"):
        check_question(database, "Why?", "\0")


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgresql", marks=pytest.mark.long)])
def test_the_store_cannot_be_changed_through_a_question(kind, tmp_path):
    with Database(fresh(kind, tmp_path)) as database:
        empty = answer(database, "Why?", None, "nobody's", Decimal(1))
        assert (empty.text[:16], empty.notes) == ("No run is stored", ())
        fill(database)
        store = ReadOnly(database)
        for opened in (store.reading, store.writing):
            with pytest.raises(HarnessError, match=r"read-?only"), opened() as session:
                session.execute(delete(RunRow))
        assert plainly(database, "cart-grows \0").citations[0].run == CARELESS
        assert plainly(database, "main street").monitors
        with database.writing() as session:
            assert session.execute(delete(RunRow)).rowcount == 5


def test_a_run_that_did_not_play_the_scenario_says_so(database):
    assert "did not play two-tabs" in plainly(database, "Why did two-tabs fail?").notes[0]


def test_a_run_of_another_kind_than_was_asked_for_says_so(database):
    assert plainly(database, "What did the last search find?").notes == (
        "No stored search fits the question, so this is a proof.",
    )
    assert plainly(database, "What did the last scan find?").notes == ()


@pytest.mark.parametrize(
    ("states", "worst", "tally"),
    [(("up", "up"), "m0", "2 up"), (("blocked", "up", "down"), "m2", "1 down, 1 blocked, 1 up")],
)
def test_a_question_about_all_monitors_gets_the_worst(tmp_path, states, worst, tally):
    with Database(fresh("sqlite", tmp_path)) as database:
        with database.writing() as session:
            for number, state in enumerate(states):
                watch(session, f"m{number}", state)
        found = plainly(database, "Is any checkout down?")
    assert [each.monitor for each in found.monitors] == [worst]
    assert tally in found.notes[0]
