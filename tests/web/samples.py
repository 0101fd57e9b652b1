"""A small store with one of everything. `text` goes wherever a shop has a say."""

import base64
import hashlib
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from histories import LOST, checkout, history, order, payment, seen
from runs import failure, run
from sqlalchemy import select

from tillproof.archive import bundles, summaries
from tillproof.core.checking import Check, CheckProblem, Heal, TimedStep
from tillproof.core.coverage import Coverage, Depth, LeftOut, Shrunk
from tillproof.core.jobs import Played
from tillproof.core.repair import Objection, Proved, Repair, Round, Step, Touched
from tillproof.core.results import Problem, Result
from tillproof.core.scanning import Finding, RuleEntry, Scan, Unread
from tillproof.jobs import roster
from tillproof.store import runs
from tillproof.store.job_tables import JobRow, ShopRow
from tillproof.store.runs import PATCH, Bundle
from tillproof.store.schema import CheckRow, Evidence, Incident, Monitor, PathVersion

HOSTILE = '"></pre><img src=x onerror=alert(1)><a href="//x.invalid">{{7*7}}/../?#\u202e' + "W" * 90
NOW = datetime.now(UTC)
# One pixel. Browsers go by a picture's content, and not by its name.
PICTURE = base64.b64decode("R0lGODlhAQABAIAAAMzMzAAAACH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==")
DIFFERENCE = "--- a/app.py\n+++ b/app.py\n@@ -1,2 +1,2 @@\n def pay():\n-    {0}\n+    check()\n"


def store(database, *things):
    with database.writing() as session:
        for bundle in things:
            runs.add(session, bundle)


def proof(id, *results, files=(), **more):
    whole = run(*results, id=id, **more)
    whole = whole.model_copy(update={"started": NOW - timedelta(hours=1)})
    return Bundle(summaries.of_run(whole), whole, dict(files))


def started(bundle, when):
    return replace(bundle, summary=bundle.summary.model_copy(update={"started": when}))


def passing(name, title="A plain purchase", **more):
    story = history(checkout(), LOST, seen(order(), payment(charges=["c1"])))
    return Result(scenario=name, title=title, verdict="pass", history=story, **more)


def mixed(id, shop, text):
    excused = failure("excused", title="A known failure")
    known = [v.model_copy(update={"known": text}) for v in excused.violations]
    files = {"shrunk/buyer 01#.jpg": PICTURE, "shrunk/buyer-trace.zip": b"PK"}
    return proof(
        id,
        failure("shrunk", text, text, title="The cart shrinks", evidence=tuple(files)),
        failure(text, title=text, simulated=True, repeat=text),
        excused.model_copy(update={"violations": tuple(known)}),
        Result(scenario="odd", title="An odd one", verdict="inconclusive", reason=text),
        Result(scenario="left", title="Left out", verdict="skipped", reason=text, enable="a = 1"),
        passing("plain", warnings=[text]),
        shop=shop,
        problem=Problem(message=text, output=text),
        files=files,
    )


def search(id, shop, text):
    depth = Depth(possible=9, played=2, pruned={})
    coverage = Coverage(
        schedules=3,
        seconds=1,
        deeper=0,
        most_twists=1,
        histories=1,
        singles=depth,
        pairs=depth,
        inconclusive={text: 1},
        left_out=[LeftOut(kinds=["events"], reason=text)],
        shrunk=[Shrunk(scenario="short", twists=1, repeats=True)],
    )
    return proof(id, failure("short", title=text), shop=shop, coverage=coverage)


def scan(id, text, findings=2):
    said = {"title": "The amount is not checked", "risk": "Goods go cheap.", "remedy": "Compare."}
    rule = RuleEntry(id="amount", severity="error", scenario="capture-wrong-amount", **said)
    place = {"file": text, "source": f"pay({text})", "mark": (0, 3), "confidence": "high"}
    found = [
        Finding(line=n + 1, rule="amount", severity=("note", "error")[n % 2], message=text, **place)
        for n in range(findings)
    ]
    unread = [Unread(file=text, reason="too large")]
    whole = Scan(target=text, findings=found, rules=[rule], unread=unread, found_payment_code=True)
    return Bundle(summaries.of_scan(whole, id, NOW, f"code of {text}"), whole)


def repair(id, shop, text, patch=None):
    patch = patch or DIFFERENCE.format(text).encode()
    parts = (
        proof(f"{id}-before", failure("shrunk", title=text), passing("plain"), shop=shop),
        proof(f"{id}-after", passing("shrunk", text), passing("plain"), shop=shop),
    )
    before, after = (
        Proved(run=f"{id}-{side}", path="", passed=passed, failures=bugs, bugs=bugs, old_code=0)
        for side, passed, bugs in (("before", 1, ["shrunk"]), ("after", 2, []))
    )
    by_model = {"maker": "model", "by": text, "seconds": 40}
    objection = Objection(gate="tests", message=text, file=text, line=3, output=text)
    whole = Repair(
        id=id,
        task="fix",
        shop=shop,
        source="",
        folder="",
        started=NOW,
        seconds=200,
        confinement="bubblewrap",
        outcome="verified",
        patch=PATCH,
        made_by=["model"],
        sha256=hashlib.sha256(patch).hexdigest(),
        files=[Touched(file=text, how="changed")],
        before=before,
        after=after,
        rounds=[
            Round(number=1, fate="refused", objections=[objection], said=text, **by_model),
            Round(number=None, fate="lost", lost_to=Problem(message=text, output=text), **by_model),
            Round(number=2, fate="verified", after=after, **by_model),
        ],
        steps=[
            Step(maker="harness", text="proved the shop", run=before.run),
            Step(maker="model", text=text, round=1),
        ],
        notes=[text],
    )
    return Bundle(summaries.of_repair(whole), whole, {PATCH: patch}, parts)


def check(status, text, when=NOW, pace=1):
    is_well = status in ("up", "healed")
    problem = CheckProblem(cause="missing-control", step=f"click {text}", message=text, hint=text)
    return Check(
        status=status,
        url=f"https://shop.example/{text}",
        started=when,
        seconds=3 * pace,
        steps=[
            TimedStep(step="goto /", seconds=0.8 * pace),
            TimedStep(step="click role:button:Add to basket", seconds=0.3 * pace),
            TimedStep(step=f"click {text}", seconds=1.9 * pace, ok=is_well),
        ],
        problems=[] if is_well else [problem],
        notes=[text],
        heal=Heal(version=2, difference=DIFFERENCE.format(text)),
    )


def monitor(database, name, text, results, every=timedelta(hours=5), picture=PICTURE):
    """`results` are those of its checks, newest first. The first gives its state."""
    with database.writing() as session:
        row = Monitor(name=name, url=f"https://shop.example/{text}", stage="check", version=2)
        row.every_s, row.keep_s, row.cap_usd = int(every.total_seconds()), 30 * 86_400, Decimal(1)
        row.state, row.checked, row.due = results[0], NOW, NOW + every
        session.add(row)
        session.flush()
        its = {"monitor_id": row.id}
        checks = []
        for back, result in enumerate(results):
            when, is_own = NOW - back * every, result == "error"
            report = check("up" if is_own else result, text, when, 1 + back % 7 / 10)
            checks.append(CheckRow(started=when, stage="check", result=result, **its))
            checks[-1].seconds, checks[-1].error = report.seconds, text if is_own else ""
            if not is_own:
                checks[-1].verdict, checks[-1].report = result, report.model_dump_json()
        session.add_all(checks[::-1])
        session.flush()
        session.add(Evidence(check_id=checks[0].id, media_type="image/jpeg", content=picture))
        changes = {"text": "", "difference": DIFFERENCE.format(text)}
        session.add(PathVersion(number=2, saved=NOW, origin="heal", **changes, **its))
        its |= {"subject": "checkout", "trouble": "down", "step": f"click {text}", "cause": text}
        session.add(Incident(opened=NOW - 3 * every, closed=NOW - 2 * every, ending="up", **its))
        if results[0] == "down":
            session.add(Incident(opened=NOW, **its))


def register(database, name, shop):
    with database.writing() as session:
        session.add(ShopRow(name=name, key="key", shop=shop))


def advance(database, batch, place, results, total, run=None):
    """Leaves a job as a worker would, after `results`."""
    played = [
        Played(
            **{name: getattr(r, name) for name in ("scenario", "title", "verdict", "at_stake")},
            message=r.violations[0].message if r.violations else "",
        ).model_dump(mode="json")
        for r in results
    ]
    with database.writing() as session:
        roster.sign_on(session, "worker", ["demo-careless", "demo-careful"], 600)
        job = session.scalars(select(JobRow).filter_by(batch=batch, place=place)).one()
        job.state, job.run, job.played = "done" if run else "running", run, json.dumps(played)
        job.progress = json.dumps({"done": len(played), "total": total})


def fill(database, text="Pay now", shop="corner-shop"):
    """The runs' ids are their kinds, and `clean`."""
    single = bundles.of_check(check("down", text), PICTURE)
    store(
        database,
        started(proof("clean", passing("plain"), shop="tidy-shop"), NOW - timedelta(days=3)),
        started(search("search", shop, text), NOW - timedelta(days=1)),
        mixed("proof", shop, text),
        scan("scan", text),
        repair("repair", shop, text),
        replace(single, summary=single.summary.model_copy(update={"id": "check"})),
    )
    monitor(database, shop, text, ["down", "up", "blocked", "error", "degraded", "up", "up"])
    register(database, shop, shop)
    register(database, "newcomer", "new-shop")
