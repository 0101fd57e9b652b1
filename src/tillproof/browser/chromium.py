"""Finds and launches Chromium. One browser serves a run, with a context for each visitor."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from tillproof.core.errors import HarnessError
from tillproof.core.extras import missing_extra
from tillproof.system.marks import MARK, marking
from tillproof.system.scratch import scratch_folder

try:
    from playwright.sync_api import Browser, BrowserContext, Error, Playwright, sync_playwright
except ImportError:
    raise missing_extra(HarnessError, "Driving a browser", "browser") from None

# The first is Chromium without its windows, which takes little more than half the work.
_NAMES = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
# Chromium asks its maker about every form, which would be reported as the shop's doing.
_NO_AUTOFILL = "--autofill-server-url=https://localhost:1/"
_UNWANTED_FEATURES = (
    # Each window would load the address bar's own pages, which cost more than most shops' do.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,"
    "InitialWebUI,WebUIReloadButton,"
    # Nor is a new process or frame host wanted for every page.
    "RenderDocument,SpareRendererForSitePerProcess,"
    # This list replaces Playwright's, so it repeats what keeps Chromium quiet and steerable.
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "ThirdPartyStoragePartitioning"
)
_LONGEST_TMPDIR = 60
_IS_MARKED = MARK in os.environ  # Whoever has marked this process clears up after it.
_OWN_HOSTS = "localhost,*.localhost,127.0.0.1,[::1]"


@dataclass(frozen=True)
class Chromium:
    browser: Browser
    proxy: str
    polls: set[str] = field(default_factory=set)
    """The kinds of request that the shop's pages keep open, as far as the run has learnt."""

    def new_context(self, **options: Any) -> BrowserContext:
        # A proxy, and not Playwright's routing, which misses a redirect to another host.
        return self.browser.new_context(
            proxy={"server": self.proxy, "bypass": _OWN_HOSTS}, **options
        )


@contextmanager
def launch(proxy: str, trusted_key: str) -> Iterator[Chromium]:
    """`trusted_key` is the base64 SHA-256 of the front's public key. No store is changed."""
    playwright, browser = _start(f"--ignore-certificate-errors-spki-list={trusted_key}")
    # After an interrupt Playwright no longer answers, and the browser is killed with the run.
    yield Chromium(browser, proxy)
    browser.close()
    playwright.stop()


@contextmanager
def launch_for_the_web() -> Iterator[Browser]:
    """A browser with no front before it, which trusts what any visitor's would."""
    with ExitStack() as stack:
        with ExitStack() as starting:
            if not _IS_MARKED:
                folder = stack.enter_context(scratch_folder(marked=True))
                starting.enter_context(marking(f"{folder.name}/", folder))
            playwright, browser = _start()
        try:
            yield browser
        except Exception:
            _stop(playwright, browser)
            raise
        _stop(playwright, browser)


def find_chromium() -> str | None:
    """None stands for Playwright's own."""
    found = next(filter(None, map(shutil.which, _NAMES)), None)
    return os.environ.get("TILLPROOF_CHROMIUM") or found


def _environment() -> dict[str, str | float | bool]:
    """Chromium puts a socket in the temporary folder, and dies if its path is too long."""
    is_too_long = sys.platform == "linux" and len(os.getenv("TMPDIR", "")) > _LONGEST_TMPDIR
    return {**os.environ, **({"TMPDIR": "/tmp"} if is_too_long else {})}


def _stop(playwright: Playwright, browser: Browser) -> None:
    with suppress(Error):
        browser.close()
    playwright.stop()


def _start(*flags: str) -> tuple[Playwright, Browser]:
    playwright = sync_playwright().start()
    try:
        return playwright, playwright.chromium.launch(
            executable_path=find_chromium(),
            env=_environment(),
            args=[
                *flags,
                "--disable-quic",
                "--disable-gpu",  # Drawing in software costs less than a simulated card does.
                f"--disable-features={_UNWANTED_FEATURES}",
                _NO_AUTOFILL,
            ],
        )
    except Error as error:
        playwright.stop()
        raise HarnessError(
            f"Chromium could not be started: {error.message.splitlines()[0]}",
            "Install it, name it in TILLPROOF_CHROMIUM, or run: playwright install chromium",
        ) from None
