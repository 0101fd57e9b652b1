"""Rows from one of the shop's own JSON routes."""

from collections.abc import Sequence
from urllib.parse import urljoin

from tillproof.core.errors import ReaderError
from tillproof.shop.actions import Visitor
from tillproof.shop.extraction import TooDeepError, TooSlowError, extract, parse_json
from tillproof.shop.file.schema import Step
from tillproof.shop.merchant import Merchant
from tillproof.shop.readers.rows import Row, RowSource, Section
from tillproof.shop.running import RunningShop
from tillproof.shop.session import Page
from tillproof.shop.templates import Values

_MOST_PAGES = 100


class HttpRows(RowSource):
    def __init__(self, shop: RunningShop, merchant: Merchant, section: Section = "orders") -> None:
        super().__init__(shop.file, section)
        self._merchant = merchant
        query = self._spec.http
        assert query is not None
        self._query = query
        asked = query.model_dump(by_alias=True, exclude={"actor", "next"}, exclude_none=True)
        self._first = Step.model_validate(asked)
        self._later = Step.model_validate({"get": "{next}", "headers": query.headers})
        self._not_found = False

    def rows(self, visitor: Visitor | None, values: Values) -> Sequence[Row]:
        try:
            return self._all_pages(visitor, values)
        except ReaderError:
            self._merchant.forget_login()
            return self._all_pages(visitor, values)

    def why_empty(self) -> str:
        return "The address answers 404." if self._not_found else ""

    def _all_pages(self, visitor: Visitor | None, values: Values) -> list[Row]:
        rows: list[Row] = []
        step = self._first
        for _ in range(_MOST_PAGES):
            page = self._fetch(step, visitor, values)
            # Many shops answer 404 for a buyer who has ordered nothing.
            self._not_found = page is None
            if page is None:
                return rows
            try:
                rows += self._rows_in(parse_json(page.text))
            except TooDeepError as error:
                raise self.error("The answer cannot be used.", str(error)) from None
            except ValueError:
                hint = "Name a route that answers JSON, and log in under [merchant] if it must."
                raise self.error("The answer is not JSON.", hint) from None
            if not (following := self._next_address(page)):
                return rows
            step, values = self._later, {**values, "next": urljoin(page.url, str(following))}
        message = f"The answer goes on for more than {_MOST_PAGES} pages."
        raise self.error(message, "Ask for one buyer's orders only.")

    def _next_address(self, page: Page) -> object:
        try:
            return self._query.next and extract(self._query.next, page)
        except TooSlowError as slow:
            key = (self._section, "http", "next")
            raise self._file.source.mistake(key, slow.message, slow.hint) from None

    def _fetch(self, step: Step, visitor: Visitor | None, values: Values) -> Page | None:
        if visitor and self._query.actor == "buyer":
            done = visitor.perform((self._section, "http"), [step], lambda: values)
        else:
            done = self._merchant.perform((self._section, "http"), [step], values)
        if done.setback is None:
            return done.pages[0]
        if done.setback.status == 404:
            return None
        raise self.error(done.setback.message, "Check the address and the login.")
