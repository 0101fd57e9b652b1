"""The command line, DBOS, Chromium, a PHP store, an SMTP server and a webhook together."""

import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
import storefronts
from support import TILLPROOF, environment, need
from typer.testing import CliRunner

from tillproof.cli import app
from tillproof.shop.processes import MARK, wait_until

STEPS = """
[steps]
add = [
  { goto = "/product/merino-base-layer" },
  { click = "css:#nf-cookie-accept" },
  { select = "css:#nf-size", value = "M" },
  { click = "css:#nf-add-to-basket" },
]
checkout = [
  { goto = "/checkout" },
  { click = "css:#nf-guest" },
  { fill = "css:#nf-email", value = "{buyer.email}" },
  { fill = "css:#nf-first_name", value = "{buyer.first_name}" },
  { fill = "css:#nf-last_name", value = "{buyer.last_name}" },
  { fill = "css:#nf-phone", value = "02079460000" },
  { fill = "css:#nf-postcode", value = "EC1A 1BB" },
  { fill = "css:#nf-street", value = "1 High Street" },
  { fill = "css:#nf-city", value = "London" },
  { click = "css:#nf-continue" },
  { check = "css:#nf-standard" },
  { click = "css:#nf-continue" },
]

[expect]
payment = ["stripe"]
order_button = "css:#nf-place-order"
"""


def monitor(*arguments):
    done = CliRunner().invoke(app, ["monitor", *arguments], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


@contextmanager
def runner(folder, *flags):
    command = [*TILLPROOF, "monitor", "run", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    env = environment(folder, TILLPROOF_HOME=str(folder))
    with subprocess.Popen(command, cwd=folder, env=env, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def alive(processes):
    running = psutil.process_iter(["status"])
    return [p for p in running if p in processes and p.info["status"] != psutil.STATUS_ZOMBIE]


def browser_at_work(store, process):
    asked = len(store.requests())
    assert wait_until(lambda: len(store.requests()) > asked, 120)
    started = psutil.Process(process.pid).children(recursive=True)
    assert len(started) > 2
    return started


def test_a_break_and_its_mending_give_one_alert_each_across_a_crash(
    database, tmp_path, mailbox, hook
):
    need("php")
    with storefronts.serve("outfitter", tmp_path) as store:
        (tmp_path / "shop.toml").write_text(f'url = "{store.url}"\n{STEPS}')
        alerts = ("--alert", mailbox.url, "--alert", hook.url)
        ping = ("--heartbeat", f"http://{hook.address}/ping")
        monitor("add", str(tmp_path / "shop.toml"), "--every", "1m", *alerts, *ping)
        store.change("add-500")
        with runner(tmp_path) as first:
            started = browser_at_work(store, first)
            scratch = next(Path(p.environ()["TMPDIR"]) for p in started if MARK in p.environ())
            first.kill()
        assert wait_until(lambda: not alive(started), 60)
        assert not scratch.exists()

        with runner(tmp_path, "--once") as second:
            output = second.communicate(timeout=300)[0]
        assert second.returncode == 1, output
        [alarm] = mailbox.letters
        assert re.search(r"Step: \w.*\nCause: .*500", alarm.get_body().get_content())
        assert "500" in hook.posts[0]["message"]
        [picture] = alarm.iter_attachments()
        assert picture.get_content().startswith(b"\xff\xd8")

        store.change()
        monitor("add", "--name", "shop")  # Makes it due now.
        with runner(tmp_path) as third:
            assert wait_until(lambda: len(mailbox.letters) + len(hook.posts) >= 4, 180)
            third.send_signal(signal.SIGTERM)
            assert "Stopped." in third.communicate(timeout=60)[0]
        assert third.returncode == 0
        assert store.order_attempts() == []
    assert mailbox.subjects() == ["the checkout is down", "the checkout is up again"]
    assert [post["type"] for post in hook.posts] == ["failure", "success"]
    assert hook.pings == ["/ping"] * 2
