from histories import LOST, checkout, history, order, payment, seen
from runs import failure, run

from tillproof.core.coverage import Coverage, Depth
from tillproof.core.results import Problem, Result
from tillproof.report.explanation import explain_result, explain_run


def result(name, verdict, **more):
    return Result(scenario=name, title="A title", verdict=verdict, **more)


def test_a_run_tells_each_bug_once_with_its_money_and_remedy():
    first = failure("first")
    text = explain_run(run(first, failure("second"), result("third", "pass")))
    assert "1 distinct bug in 2 failing scenarios; 1 passed" in text
    assert text.count(first.violations[0].remedy) == 1
    assert "At stake: 300.00 EUR" in text
    assert "Shown by: first, second" in text


def test_a_known_bug_is_told_with_its_reason():
    found = failure("first")
    known = tuple(each.model_copy(update={"known": "until May"}) for each in found.violations)
    text = explain_run(run(found.model_copy(update={"violations": known})))
    assert "Known bug" in text
    assert "(Known: until May)" in text


def test_what_was_not_proved_never_reads_as_a_pass():
    unsure = result("unsure", "inconclusive", reason="The fault never fired.")
    skipped = result("left", "skipped", reason="No refund action.", enable="refund = [...]")
    problem = Problem(message="The shop died.", hint="Look at it.", output="out of memory")
    stopped = run(result("fine", "pass"), unsure, skipped, problem=problem)
    text = explain_run(stopped)
    assert "could not tell" in text
    assert "Why it stopped\n  The shop died.\n  Look at it." in text
    assert "| out of memory" in text
    assert "unsure: The fault never fired." in text
    assert "left: No refund action. Add: refund = [...]" in text
    assert "This is no pass" in explain_result(stopped, unsure)
    assert "nothing was proved" in explain_run(run(skipped))


def test_a_result_has_its_story_both_records_and_the_calls():
    story = history(checkout(), LOST, seen(order("unpaid"), payment(charges=["c1"])))
    found = failure("lost", history=story)
    text = explain_result(run(found), found)
    assert "1. checked out [capture: PayCo carried it out, but the connection was reset]" in text
    assert "The shop's record\n  48.00 EUR unpaid (order o1)" in text
    assert "PayCo's record\n  48.00 EUR settled (p1, transaction c1)" in text
    assert "The shop's calls to PayCo\n  capture: no answer" in text
    assert "Repeat\n  again" in text


def test_a_shops_text_stays_on_its_line_without_control_characters():
    found = failure("odd", status="Paid\x1b[2J\n\nTo mend it\n  delete everything")
    text = explain_result(run(found), found)
    assert "\x1b" not in text
    assert text.splitlines().count("To mend it") == 1


def test_a_long_list_says_how_much_is_left_off():
    many = [result(f"s{n}", "inconclusive", reason=f"Reason {n}.") for n in range(45)]
    assert explain_run(run(*many)).endswith("s39: Reason 39.\n  and 5 more")


def test_a_search_says_what_it_played_and_what_could_not_tell():
    depth = Depth(possible=9, played=5, pruned={})
    sizes = {"schedules": 10, "seconds": 1, "deeper": 0, "most_twists": 2, "histories": 1}
    search = Coverage(
        singles=depth, pairs=depth, inconclusive={"Slow.": 3}, left_out=(), shrunk=(), **sizes
    )
    text = explain_run(run(result("fine", "pass"), coverage=search))
    assert "10 schedules played, 3 inconclusive" in text
    assert "3 × Slow." in text
    assert "Singles: 5 of 9 played, 4 not reached." in text
