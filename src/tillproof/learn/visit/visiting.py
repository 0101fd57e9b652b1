"""Opens fresh, guarded visits to one shop."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from playwright.sync_api import Browser, BrowserContext, Error

from tillproof.browser.chromium import Chromium, launch_for_the_web
from tillproof.core.redaction import Redactor
from tillproof.learn.hosts import origin_of
from tillproof.learn.path import Access, Buyer, Known
from tillproof.learn.visit.access import outgoing_address, resolve, with_variables
from tillproof.learn.visit.barrier import Barrier
from tillproof.learn.visit.stepping import Stepper
from tillproof.learn.visit.tab import Tab
from tillproof.shop.file.schema import Step
from tillproof.shop.templates import names_in


class Visits:
    def __init__(
        self, url: str, access: Access, chromium: Chromium | Browser | None = None
    ) -> None:
        """Without `chromium`, a browser is started for the first visit."""
        self.url = url
        self.redact = Redactor()
        self._way = resolve(access, self.redact)
        self._chromium = chromium
        self._stack = ExitStack()

    def __enter__(self) -> "Visits":
        return self

    def __exit__(self, *raised: object) -> None:
        self._stack.__exit__(*raised)  # type: ignore[arg-type]

    @property
    def has_a_secret(self) -> bool:
        return bool(self._way.headers)

    def values(self, buyer: Buyer, steps: Sequence[Step] = ()) -> dict[str, str]:
        values = {
            name: with_variables(text, name, self.redact) for name, text in buyer.values().items()
        }
        self.redact.add([values["buyer.password"]])
        for step in steps:
            for name in names_in(f"{step.value or ''} {step.goto or ''}"):
                if name not in values:
                    values[name] = with_variables(f"{{{name}}}", "A step", self.redact)
        return values

    @contextmanager
    def visit(self, values: dict[str, str], known: Known, *, patient: bool) -> Iterator[Stepper]:
        browser, context = self._new_context()
        barrier = Barrier(browser, origin_of(self.url), self._way.headers)
        tab = Tab(context, barrier, self.url, self._way.timeout_s, patient=patient)
        tab.traffic.redact = self.redact
        is_interrupted = False
        try:
            yield Stepper(tab, values, known)
        except KeyboardInterrupt:
            is_interrupted = True  # Playwright no longer answers, and the browser ends with us.
            raise
        finally:
            with suppress(Error):
                if not is_interrupted:
                    context.close()
                    barrier.lift()

    def outgoing_address(self) -> str | None:
        if not self._way.address_lookup:
            return None
        with self._new_context()[1] as context:
            return outgoing_address(context, self._way.address_lookup)

    def _new_context(self) -> tuple[Browser, BrowserContext]:
        if self._chromium is None:
            self._chromium = self._stack.enter_context(launch_for_the_web())
        source = self._chromium
        browser = source.browser if isinstance(source, Chromium) else source
        return browser, source.new_context(**self._way.context_options(browser.version))
