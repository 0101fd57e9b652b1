"""Rows from a command that prints JSON: one document, or one row a line."""

from collections.abc import Sequence

from tillproof.core.errors import ProcessError, ReaderError
from tillproof.shop.actions import Visitor
from tillproof.shop.extraction import TooDeepError, parse_json
from tillproof.shop.readers.rows import Row, RowSource, Section
from tillproof.shop.running import RunningShop
from tillproof.shop.templates import MissingValueError, Values


class CommandRows(RowSource):
    def __init__(self, shop: RunningShop, section: Section = "orders") -> None:
        super().__init__(shop.file, section)
        self._commands = shop.commands

    def rows(self, visitor: Visitor | None, values: Values) -> Sequence[Row]:
        spec = self._file.spec
        assert self._spec.command is not None
        try:
            printed = self._commands.read(
                (self._section, "command"), self._spec.command, spec.shop.timeout_s, values
            )
        except ProcessError as error:
            raise ReaderError(error.message, error.hint, error.output) from None
        except MissingValueError as error:
            raise self.error(f"{error}.", "Check the values that the command is given.") from None
        try:
            documents = [parse_json(printed)]
        except TooDeepError as error:
            raise self.error("What the command prints cannot be used.", str(error)) from None
        except ValueError:
            try:
                documents = [parse_json(line) for line in printed.split("\n") if line.strip()]
            except ValueError:
                hint = "Print a JSON list of rows, and anything else to standard error."
                shown = self._commands.redact(printed)[:500]
                message = "What the command prints is not JSON."
                raise self.error(message, hint, output=shown) from None
        return [row for document in documents for row in self._rows_in(document)]
