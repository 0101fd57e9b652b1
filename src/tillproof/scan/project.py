"""The files of a tree that concern PayPal, parsed when they are first needed."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Protocol

from tillproof.scan.faint_signs import files_with_faint_signs
from tillproof.scan.flow.callers import callers_of
from tillproof.scan.flow.events import Flow
from tillproof.scan.flow.program import Program
from tillproof.scan.flow.returns import Returns
from tillproof.scan.reading import modules_of
from tillproof.scan.sides import in_browser
from tillproof.scan.syntax import Module

# Lower case. A file with none of these is parsed only if such a file calls it, or it calls one.
SIGNS = (
    "paypal",
    "v2/checkout/orders",
    "v2/payments/",
    "v1/payments/",
    "payments/billing-",
    "payments/sale/",
    "payments/captures/",
    "payments/authorizations/",
    "payment.capture.",
    "payment.sale.",
    "checkout.order.",
    "purchase_units",
    "actions.order.",
    "order.capture(",
    "order!.capture(",
    "order?.capture(",
    "_notify-",
    "mc_gross",
    "payerid",
    "actions.payment.",
    "onapprove",
    "webscr",
    'name="business"',
    "name='business'",
    "_xclick",
    'value="_cart"',
    "adaptivepayments/",
    "recurringpaymentsprofile",
    "dodirectpayment",
    "expresscheckout",
    "payer.email_address",
)
_LARGEST_WITHOUT_A_SIGN = 200_000
_MOST_WITHOUT_A_SIGN = 5_000_000
_MOST_STEPS_TO_A_CALLER = 3


class Files(Protocol):
    """The source files of a tree, by their paths within it."""

    @property
    def paths(self) -> Sequence[str]: ...

    def text(self, path: str) -> str | None:
        """None if the file cannot be read, or is minified."""

    def containing(self, words: Sequence[str], among: Iterable[str] | None = None) -> list[str]:
        """The files that hold one of these lower-case words, in any letter case."""

    def each_containing(self, words: Sequence[str]) -> Iterable[str]:
        """The same, each as soon as it is found."""


class Project:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.parsed: dict[str, list[Module]] = {}
        self._characters_left = _MOST_WITHOUT_A_SIGN
        self.unfollowed: dict[str, tuple[int, Exception | None]] = {}
        """Files with a function that was too large to follow, or that failed: its line, and how."""
        named = (path for path in files.paths if "paypal" in path.rpartition("/")[2].lower())
        for path in files.each_containing(SIGNS):
            self.load(path)
        paths = sorted({*self.parsed, *named})
        self.modules = [module for path in paths for module in self.load(path)]
        """Those of the files that show a sign of PayPal."""

    def load(self, path: str) -> list[Module]:
        if path not in self.parsed:
            text = self.files.text(path)
            self.parsed[path] = [] if text is None else modules_of(path, text)
        return self.parsed[path]

    @cached_property
    def flows(self) -> list[Flow]:
        """Those of the server."""
        program = Program(self)
        walked = {module.path for module in self.modules}
        handlers = dict.fromkeys([*self.returns.files(), *files_with_faint_signs(self)])
        added = [*self.modules, *self._more(list(handlers), walked)]
        for _ in range(_MOST_STEPS_TO_A_CALLER):
            program.add([module for module in added if not in_browser(module)])
            latest = set(added)
            fresh = [flow for flow in program.flows if flow.start.module in latest]
            if not (added := self._more(callers_of(fresh, self.files), walked)):
                break
        return program.flows

    def _more(self, paths: Sequence[str], walked: set[str]) -> list[Module]:
        paths = [path for path in paths if path not in walked]
        paths = [path for path in paths if self.can_afford(path)]
        walked.update(paths)
        return [module for path in paths for module in self.load(path)]

    @cached_property
    def returns(self) -> Returns:
        return Returns(self)

    def can_afford(self, path: str) -> bool:
        """Whether to parse a file that shows no sign of PayPal. It is counted as parsed."""
        size = 0 if path in self.parsed else len(self.files.text(path) or "")
        if size > min(_LARGEST_WITHOUT_A_SIGN, self._characters_left):
            return False
        self._characters_left -= size
        return True

    def mentions(self, path: str, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.files.text(path) or ""))
