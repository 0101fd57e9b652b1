"""A monitor whose results and clock are handed in, and servers that receive its alerts."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller
from sqlalchemy import select

from tillproof.core.checking import Check, CheckProblem, TimedStep
from tillproof.core.clock import Clock
from tillproof.monitor import managing, overview, results, schedule
from tillproof.monitor.errand import Outcome
from tillproof.store.schema import Alert, Monitor

START = datetime(2030, 1, 1, tzinfo=UTC)
URL = "http://127.0.0.1:1/"
PICTURE = b"\xff\xd8\xff a picture \x00"
PATH = f"""# My own remark.
url = "{URL}"

[steps]
add = [{{ click = ["text:Add"] }}]

[expect]
order_button = ["text:Order"]
"""
HEALED_PATH = PATH.replace("text:Add", "text:Buy")


def seen(status, message="It failed.", step="click text:Add", hint="", path="", **more):
    cause = more.pop("cause", "missing-control")
    is_well = status in ("up", "healed")
    problem = CheckProblem(cause=cause, step=step, message=message, hint=hint)
    report = Check(
        status=status,
        url=URL,
        started=START,
        seconds=1,
        steps=[TimedStep(step="click text:Add", seconds=more.pop("step_s", 0.5), ok=is_well)],
        problems=() if is_well else [problem],
        **more,
    )
    picture = None if is_well else PICTURE
    return Outcome(report=report, screenshot=picture, path=path, usage=report.usage)


UP, DOWN, DEGRADED, BLOCKED = map(seen, ("up", "down", "degraded", "blocked"))
CHANGED = seen("down", healable=True)
HEALED = seen("healed", path=HEALED_PATH)
ERROR = Outcome(error="Chromium could not be started.")


class Watch:
    def __init__(self, database, clock=None):
        self.database, self.clock = database, clock or Clock(lambda: START)
        self.errands, self.beats = [], 0

    @property
    def now(self):
        return self.clock.now()

    def add(self, name="shop", **wishes):
        wishes = {"url": URL, "path": PATH, "every_s": 60, **wishes}
        managing.add(self.database, managing.Wishes(name, **wishes), self.now)
        return self

    def change(self, **wishes):
        managing.add(self.database, managing.Wishes("shop", **wishes), self.now)

    def next_job(self):
        with self.database.reading() as session:
            due = session.scalar(select(Monitor.due).filter_by(name="shop"))
        self.clock.advance(max((due - self.now).total_seconds(), 0))
        schedule.notice_gaps(self.database, self.now)
        [job] = schedule.claim_due(self.database, self.now)
        return job

    def finish(self, job, outcome):
        saved = results.save(self.database, job.monitor_id, job.id, outcome, self.now)
        self.beats += bool(saved.heartbeat)
        return saved

    def play(self, *outcomes):
        """Gives each outcome to the next job, and returns the jobs' stages."""
        stages = []
        for outcome in outcomes:
            job = self.next_job()
            self.errands += [results.errand_for(self.database, job.monitor_id, job.id, self.now)]
            self.finish(job, outcome)
            stages += [job.stage]
        return " ".join(stages)

    def alerts(self):
        with self.database.reading() as session:
            return session.scalars(select(Alert).order_by(Alert.id)).all()

    def titles(self):
        return [alert.title.rpartition(": ")[2] for alert in self.alerts()]

    def shown(self, name="shop", most=10):
        return overview.describe(self.database, name, self.now, most)


class _AnyPort(Controller):
    def _trigger_server(self):
        self.port = self.server.sockets[0].getsockname()[1]
        super()._trigger_server()


class Mailbox:
    def __init__(self):
        self.letters, self.refusal, self.url = [], "", ""

    async def handle_DATA(self, server, session, envelope):
        if self.refusal:
            return self.refusal
        self.letters += [email.message_from_bytes(envelope.content, policy=email.policy.default)]
        return "250 OK"

    def subjects(self):
        return [letter["Subject"].rpartition(": ")[2] for letter in self.letters]


@contextmanager
def mail_server():
    box = Mailbox()
    server = _AnyPort(box, hostname="127.0.0.1", port=0, ready_timeout=60)
    server.start()
    box.url = f"mailto://127.0.0.1:{server.port}?from=till@example.com&to=owner@example.com"
    try:
        yield box
    finally:
        server.stop()


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.status == 200:
            (self.server.posts if body else self.server.pings).append(
                json.loads(body) if body else self.path
            )
        self.send_response(self.server.status)
        self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def web_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hook) as server:
        server.posts, server.pings, server.status = [], [], 200
        server.address = f"127.0.0.1:{server.server_port}"
        server.url = f"json://{server.address}/hook/path-token"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
