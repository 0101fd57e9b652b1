"""The command line, DBOS, Chromium, a PHP store, an SMTP server and a webhook together."""

import json
import signal
import subprocess
from contextlib import contextmanager

import psutil
import storefronts
from support import TILLPROOF, environment, need
from typer.testing import CliRunner

from tillproof.cli import app
from tillproof.shop.processes import wait_until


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


def test_a_break_and_its_mending_give_one_alert_each_across_a_crash(
    database, tmp_path, mailbox, hook
):
    need("php")
    with storefronts.serve("outfitter", tmp_path) as store:
        alerts = ("--alert", mailbox.url, "--alert", hook.url)
        ping = ("--heartbeat", f"http://{hook.address}/ping")
        monitor("add", store.url, "--name", "shop", "--every", "1m", *alerts, *ping)
        with runner(tmp_path) as first:
            assert any(" learned " in line for line in first.stdout)
            store.change("add-500")
            asked = len(store.requests())
            assert wait_until(lambda: len(store.requests()) > asked, 120)
            left = psutil.Process(first.pid).children(recursive=True)
            assert any("chrom" in process.name() for process in left)
            first.kill()
        assert wait_until(lambda: not alive(left), 60)

        with runner(tmp_path) as second:
            assert wait_until(lambda: mailbox.letters and hook.posts, 300)
            second.send_signal(signal.SIGTERM)
            assert "Stopped." in second.communicate(timeout=60)[0]
            assert second.returncode == 0
        [alarm] = mailbox.letters
        assert "Step: " in alarm.get_body().get_content()
        assert "500" in hook.posts[0]["message"]
        [picture] = alarm.iter_attachments()
        assert picture.get_content().startswith(b"\xff\xd8")

        store.change()
        with runner(tmp_path, "--once", "--json", "once.json") as third:
            output = third.communicate(timeout=300)[0]
        assert third.returncode == 0, output
        assert store.order_attempts() == []
    assert mailbox.subjects() == ["the checkout is down", "the checkout is up again"]
    assert [post["type"] for post in hook.posts] == ["failure", "success"]
    assert hook.pings == ["/ping"] * 2
    assert json.loads((tmp_path / "once.json").read_text())["monitors"][0]["status"] == "up"
