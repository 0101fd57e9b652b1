"""Performs the steps of an action as one visitor."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from tillproof.browser.steps import Gesture
from tillproof.core.history import Exchange
from tillproof.shop.commands import Commands
from tillproof.shop.extraction import TooSlowError, extract
from tillproof.shop.file.schema import Step
from tillproof.shop.file.source import Key
from tillproof.shop.session import Outgoing, Page, Session
from tillproof.shop.templates import MissingValueError, Values, fill, fill_json, fill_url

if TYPE_CHECKING:
    from tillproof.shop.browsing import Browsing

_EXCERPT_CHARACTERS = 200


@dataclass(frozen=True)
class Setback:
    """Why an action stopped before its end."""

    key: Key
    message: str
    status: int | None = None


@dataclass
class Performance:
    pages: list[Page] = field(default_factory=list)
    saved: dict[str, object] = field(default_factory=dict)
    setback: Setback | None = None

    @property
    def exchanges(self) -> tuple[Exchange, ...]:
        return tuple(exchange for page in self.pages for exchange in page.exchanges)

    @property
    def unanswered(self) -> bool:
        return any(exchange.problem for exchange in self.exchanges)

    @property
    def may_be_refused(self) -> bool:
        """In a browser, a refusal can come in the background of a page that looks fine."""
        failed = (e for e in self.exchanges if e.method != "GET" and (e.status or 500) >= 400)
        return self.setback is not None or any(failed)

    @property
    def timed_out(self) -> bool:
        return any(exchange.problem == "timeout" for exchange in self.exchanges)


@dataclass(frozen=True)
class Visitor:
    session: Session
    commands: Commands
    headers: Mapping[str, str] = field(default_factory=dict)
    """Sent with every request, from the moment that their placeholders have values."""
    browser: "Callable[[], Browsing] | None" = None
    alters: Callable[[str, object], object] | None = None
    """From the name and the value of what a step saves to what the visitor keeps."""

    def perform(
        self,
        key: Key,
        steps: Sequence[Step],
        values: Callable[[], Values],
        lines: Sequence[Values] = (),
    ) -> Performance:
        """Stops at the first step that the shop refuses, as a person would have to."""
        done = Performance()
        for index, step in enumerate(steps):
            place = (*key, index)
            try:
                done.setback = self._take(place, step, {**values(), **done.saved}, lines, done)
            except MissingValueError as missing:
                done.setback = Setback(place, f"{missing}.")
            if done.setback:
                break
        return done

    def open(self, key: Key, request: Outgoing, values: Values) -> Performance:
        """Goes where the provider or a page has sent the visitor."""
        own = self.session.site.as_own(request.url)
        headers = {**self._standing_headers(values), **request.headers}
        page = self.session.visit(Outgoing(request.method, own, headers, request.body))
        return Performance([page], setback=self._refusal(key, page, ()))

    def _take(
        self, key: Key, step: Step, values: Values, lines: Sequence[Values], done: Performance
    ) -> Setback | None:
        if step.run is not None:
            timeout_s = self.commands.file.spec.seed.timeout_s
            page = Page(text=self.commands.run(key, step.run, timeout_s, values))
        elif step.in_browser:
            page, trouble = self._browse(step, values)
            done.pages.append(page)
            if trouble and not step.optional:
                return setback_in_browser(key, page, self.commands.redact(trouble))
        else:
            page = self.session.visit(self._request(key, step, values, lines))
            done.pages.append(page)
            if refusal := self._refusal(key, page, step.expect):
                return refusal
        for name, expression in step.save.items():
            try:
                value = extract(expression, page)
            except TooSlowError as slow:
                source = self.commands.file.source
                raise source.mistake((*key, "save", name), slow.message, slow.hint) from None
            if value is None:
                message = f"{expression!r} finds nothing in the answer{self._excerpt(page)}"
                return Setback((*key, "save", name), message)
            done.saved[name] = self.alters(name, value) if self.alters else value
        self.commands.redact.add_named(done.saved)
        return None

    def _browse(self, step: Step, values: Values) -> tuple[Page, str | None]:
        assert self.browser is not None, "the file is checked for browser steps elsewhere"
        if step.verb is None:
            return self.browser().open(self._own_url(step.goto or "", values))
        locators = tuple(fill(locator, values) for locator in getattr(step, step.verb))
        gesture = Gesture(step.verb, locators, fill(step.value or "", values))
        return self.browser().make(gesture, optional=step.optional)

    def _own_url(self, address: str, values: Values) -> str:
        if (url := self.session.site.resolve(fill_url(address, values))) is None:
            raise MissingValueError("This address is not the shop's, and is never called")
        return url

    def _request(self, key: Key, step: Step, values: Values, lines: Sequence[Values]) -> Outgoing:
        method, address = step.request
        url = self._own_url(address, values)
        if step.query:
            query = {fill(name, values): fill(value, values) for name, value in step.query.items()}
            url += ("&" if "?" in url else "?") + urlencode(query)
        headers, body = {}, None
        if step.form is not None:
            pairs = ((name, value) for name, several in step.form.items() for value in several)
            body = urlencode([(fill(name, values), fill(value, values)) for name, value in pairs])
            headers = {"content-type": "application/x-www-form-urlencoded"}
        elif step.body is not None:
            body = to_json(fill_json(step.body, values, lines))
            headers = {"content-type": "application/json", "accept": "application/json, */*"}
        headers |= self._standing_headers(values) | self._filled(step.headers, values)
        return Outgoing(method, url, headers, None if body is None else body.encode())

    def _standing_headers(self, values: Values) -> dict[str, str]:
        ready: dict[str, str] = {}
        for name, template in self.headers.items():
            try:
                ready |= self._filled({name: template}, values)
            except MissingValueError:
                continue
        return ready

    def _filled(self, headers: Mapping[str, str], values: Values) -> dict[str, str]:
        filled = {name.lower(): fill(value, values).strip() for name, value in headers.items()}
        for name, value in filled.items():
            if re.search(r"[\r\n\0]", value) or not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name):
                raise MissingValueError(f"The header {name!r} holds a character that none may")
        self.commands.redact.add_named(filled)
        return filled

    def _refusal(self, key: Key, page: Page, expected: Sequence[int]) -> Setback | None:
        first, last = page.exchanges[0], page.exchanges[-1]
        asked = f"{first.method} {self.commands.redact(first.path)}"
        if first.status is None:
            timeout_s = self.session.site.timeout_s
            late = f" within {timeout_s:g} s" if first.problem == "timeout" else ""
            return Setback(key, f"{asked} got no answer{late}.")
        fine = {first.status, last.status} & set(expected) if expected else first.status < 400
        if fine:
            return None
        return Setback(key, f"{asked} answered {first.status}{self._excerpt(page)}", first.status)

    def _excerpt(self, page: Page) -> str:
        text = self.commands.redact(page.text[:20_000])
        words = re.sub(r"(?is)<(head|script|style)\b.*?</\1>|<[^<>]*>", " ", text).split()
        excerpt = " ".join(words)[:_EXCERPT_CHARACTERS]
        return f": “{excerpt}”." if excerpt else "."


def setback_in_browser(key: Key, page: Page, trouble: str) -> Setback:
    """A page that lacks a control has turned the visitor away, whatever its status."""
    return Setback(key, f"{trouble}.", page.exchanges[-1].status if page.exchanges else 200)


def to_json(value: object) -> str:
    """JSON in which a decimal is a number, digit for digit."""
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(k)}:{to_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(to_json, value)) + "]"
    return json.dumps(value, default=str)
