"""However and whenever a command is stopped, nothing is left and nothing is damaged."""

import contextlib
import os
import random
import signal
import time

import psutil
import pytest
import repairs
import storefronts
from faults.ordeal import PLAIN
from learn.outfitter import path_for
from support import TILLPROOF, club, copy_shop, need, need_confinement

from tillproof.demo import FOLDER as DEMO
from tillproof.learn import path_file
from tillproof.shop.processes import wait_until

STORED = {"TILLPROOF_NO_STORE": "0"}
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL)
TARGETS = ("caller", "group", "workers", "both")
A_STRAY = ("{python} app.py", "(setsid env -i /bin/sleep 600 >/dev/null 2>&1 &); {python} app.py")
NEVER_READY = ("{python} app.py", f"{A_STRAY[1].partition(';')[0]}; touch started; sleep 600")


def strike(ordeal, process, stop, target):
    workers = ordeal.processes("gc.set_threshold") if target in ("workers", "both") else []
    for worker in workers:
        with contextlib.suppress(psutil.Error):
            worker.send_signal(stop)
    if target == "group":
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, stop)
    elif target != "workers":
        process.send_signal(stop)


def await_python(process):
    """Python's own start, which takes no notice of tillproof, is over once a library is loaded."""
    own = psutil.Process(process.pid)
    wait_until(lambda: process.poll() is not None or sum(own.cpu_times()[:2]) >= 0.06, 60)


def await_work(process, seconds):
    """By processor time, so that on a busy machine the later stages are struck too."""

    def has_worked():
        with contextlib.suppress(psutil.Error):
            own = psutil.Process(process.pid)
            family = (own, *own.children(recursive=True))
            return sum(sum(member.cpu_times()[:4]) for member in family) >= seconds

    wait_until(lambda: process.poll() is not None or has_worked(), 8 * seconds)


def test_ctrl_c_during_the_imports_prints_no_traceback(ordeal):
    club(ordeal.folder, NEVER_READY)
    for pause_s in (0, 0.05, 0.15):
        await_python(process := ordeal.start(*PLAIN))
        time.sleep(pause_s)
        process.send_signal(signal.SIGINT)
        assert ordeal.end(process)[0] in (130, -signal.SIGINT)
    ordeal.check_is_tidy(within_s=60)


@pytest.mark.parametrize("target", ["workers", "both"])
def test_the_shop_dies_with_a_worker_that_is_killed(ordeal, target):
    club(ordeal.folder, NEVER_READY)
    process = ordeal.start(*PLAIN)
    assert wait_until((ordeal.folder / "started").exists, 120)
    strike(ordeal, process, signal.SIGKILL, target)
    code, said = ordeal.end(process)
    assert target == "both" or (code == 3 and "ended by signal 9" in said)
    ordeal.check_is_tidy(within_s=60)


def test_the_next_run_clears_up_after_one_that_lost_every_process_of_its_own(ordeal):
    club(ordeal.folder, NEVER_READY)
    ordeal.start(*PLAIN)
    assert wait_until((ordeal.folder / "started").exists, 120)
    own = ordeal.processes("tillproof")
    for stop in (signal.SIGSTOP, signal.SIGKILL):
        for process in own:
            process.send_signal(stop)
    assert wait_until(lambda: not ordeal.processes("tillproof"), 60)
    assert len(ordeal.processes("sleep 600")) >= 2
    club(ordeal.folder)
    assert ordeal.run(*PLAIN)[0] == 0
    ordeal.check_is_tidy()


@contextlib.contextmanager
def prepared(ordeal, name):
    """The command's words, for how many seconds to strike, and its program."""
    folder = ordeal.folder
    if name in ("check", "discover", "monitor"):
        need("chromium", "php")
        with storefronts.serve(storefronts.MAIN, folder) as store:
            path_file.write(folder / "path.toml", path_file.dumps(path_for(store)))
            if name == "monitor":
                assert ordeal.run("monitor", "add", "--name", "m", "path.toml")[0] == 0
            words = {"check": ["path.toml"], "discover": [store.url], "monitor": ["run", "--once"]}
            yield [name, *words[name]], 6, TILLPROOF
    elif name == "browser":
        need("chromium")
        copy_shop("boutique", folder)
        yield ["prove", "--only", "two-tabs,return-reloaded"], 5, TILLPROOF
    elif name == "fix":
        need_confinement()
        repairs.kiosk(folder)
        flags = repairs.agent(folder, "time.sleep(1); edit(*READ_BACK); edit(*CHECK_AMOUNT)")
        yield ["fix", "shop", *flags], 12, repairs.SHORTENED
    else:
        club(folder, A_STRAY, append='[setup]\nrun = ["sleep 0.2"]')
        if name == "worker":
            assert ordeal.run("shops", "add", ".")[0] == 0
        words, seconds = {
            "prove": (["--only", "killed-*,cart-*", "--json", "out.json"], 3),
            "explore": ([DEMO, "--variant", "careful", "--budget", "3"], 4),
            "demo": (["--only", "cart-*"], 4),
            "mutate": (["--demo"], 5),
            "twin": (["--port", "0"], 1),
            "worker": ([], 4),
        }[name]
        yield [name, *words], seconds, TILLPROOF


@pytest.mark.long
@pytest.mark.parametrize(
    "name",
    [
        *("prove", "browser", "explore", "demo", "mutate", "fix"),
        *("twin", "check", "discover", "monitor", "worker"),
    ],
)
def test_a_stop_at_any_point(ordeal, name):
    seeded = random.Random(f"{name} {os.environ.get('SWEEP_SEED', '0')}")
    has_workers = name not in ("twin", "check", "discover", "worker")
    targets = TARGETS if has_workers else ("caller", "group", "both")
    with prepared(ordeal, name) as (words, seconds, program):
        for stop, target in [(stop, target) for stop in SIGNALS for target in targets]:
            if name == "worker":
                ordeal.run("shops", "prove", "club", "--no-wait")
            pause_s = seeded.uniform(0, seconds)
            print(stop.name, target, pause_s)
            await_python(process := ordeal.start(*words, env=STORED, program=program))
            await_work(process, pause_s)
            strike(ordeal, process, stop, target)
            if target == "workers":  # It may have had none, and go on for minutes.
                wait_until(lambda: process.poll() is not None, 2)
                process.terminate()
            struck = time.monotonic()
            code, said = ordeal.end(process)
            print(f"  exit {code} after {time.monotonic() - struck:.1f} s: {said[-70:]}")
            assert code != 1, said  # That would blame the shop.
            assert "cannot be used" not in said
            ordeal.check_is_tidy(within_s=60 if stop == signal.SIGKILL else 10)
            ordeal.check_nothing_is_damaged()
    assert list(ordeal.home.glob("setup/mutant-*")) == []
