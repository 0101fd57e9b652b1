"""Whether a change touches checkout code. When in doubt, it does."""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tillproof.core.scanning import Scan
from tillproof.github.changes import Change
from tillproof.github.checkout import Checkout
from tillproof.github.references import References
from tillproof.scan.gitignore import Patterns
from tillproof.scan.manifests import is_manifest
from tillproof.scan.project import SIGNS
from tillproof.scan.reading import can_read
from tillproof.scan.tree import Tree
from tillproof.shop.source_files import text_of

_INERT = re.compile(
    r"\.(md|markdown|rst|adoc|pdf|png|jpe?g|gif|webp|avif|svg|ico|woff2?|[ot]tf|eot|mp[34]|webm)$"
    r"|(^|/)(licen[cs]e|readme|changelog|notice|authors|codeowners)(\.txt)?$|(^|/)\.github/",
    re.I,
)
_TEST = re.compile(
    r"^(tests?|spec|e2e|cypress)/|(^|/)(__tests__/|src/test/|tests?/test_|conftest\.py$)"
    r"|[._](test|spec)\.\w+$"
)
_DEPENDENCIES = re.compile(
    r"[.-]lock(b|file|\.json|\.ya?ml|\.toml)?$|^(npm-shrinkwrap\.json|go\.(sum|work)|\.gitmodules"
    r"|pnpm-workspace\.yaml|(constraints|requirements).*\.(txt|in)|\.(nvmrc|npmrc|tool-versions)"
    r"|\.\w+-version|[jt]sconfig.*\.json|Procfile|Makefile|Dockerfile.*|.*compose.*\.ya?ml)$"
)
_MONEY = re.compile(
    r"checkout|paypal|payment|webhook|\b(pay|payout|cart|basket|order|billing|invoice|refund"
    r"|capture|charge|price|pricing|total|tax|vat|shipping|coupon|discount|voucher|promotion"
    r"|currency|currencies|money|stock|inventory|product|purchase|transaction|subscription"
    r"|fulfill?ment|gateway|ipn)(e?s)?\b"
)
# A framework loads these by itself, so no import leads to them.
_WIRING = re.compile(
    r"\b(setting|config|configuration|appsetting|application|env|middleware|migration|migrate"
    r"|schema|seed|sql|prisma|database|db|session|auth|signal|initializer|requirement)s?\b"
    r"|\b(urls|routes|models) \w+$"
)


@dataclass
class CheckoutCode:
    checkout: Checkout
    scan: Scan
    shop_file: Path | None
    settings: Collection[str]
    """The files that say how to scan and prove, by their paths in the repository."""
    patterns: Sequence[str]
    changes: Sequence[Change]

    def first_touch(self) -> str | None:
        """Names a changed file that counts, and says why."""
        patterns = Patterns(self.patterns)
        for change in self.changes:
            chosen = _chosen(patterns, change.path)
            if chosen:
                return f"{change.path} matches the input paths"
            if chosen is None and (why := self._why(change)):
                return f"{change.path} {why}"
        return None

    def _why(self, change: Change) -> str | None:
        path, shop = change.path, self._shop
        folder, name = posixpath.split(path)
        if path in self.settings:
            return "says how the shop is checked"
        if shop.startswith(f"{path}/") or (self.checkout.root / path).is_dir():
            return "is a submodule or a linked folder"
        if _INERT.search(path):
            return None
        if path in self._payment:
            return "holds payment code"
        is_near = path.startswith(shop) or shop.startswith(f"{folder}/".lstrip("/"))
        if is_near and (is_manifest(path) or _DEPENDENCIES.search(name)):
            return "sets the shop's dependencies or surroundings"
        is_own = path.startswith(shop) and not _TEST.search(path.removeprefix(shop))
        if is_own and (why := self._why_by_itself(change)):
            return why
        if any(f"{path}/".startswith(f"{named}/") for named in self._in_shop_file):
            return "is named in the shop file"
        if path in self._used:
            return "is used by payment code"
        if is_own and self._references.leads_to(path, self._payment):
            return "uses payment code"
        return None

    def _why_by_itself(self, change: Change) -> str | None:
        within = change.path.removeprefix(self._shop)
        words = re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", within).lower()
        if any(sign in change.patch.lower() for sign in SIGNS):
            return "has a change in or near payment code"
        if _MONEY.search(words):
            return "is named like checkout code"
        if _WIRING.search(words):
            return "is named like the shop's settings or storage"
        if change.is_gone and can_read(change.path):
            return "is source that was deleted or renamed"
        if can_read(change.path) and not change.patch:
            return "has a change that GitHub does not show"
        if self.shop_file and (self.scan.crashes or not self.scan.found_payment_code):
            return "may matter, since the scan cannot tell where the payment code is"
        return None

    @property
    def _shop(self) -> str:
        return self.scan.folder or ""

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self.checkout.root / self._shop)

    @cached_property
    def _payment(self) -> set[str]:
        found = {file for use in self.scan.apis for file in use.files}
        found |= {place.file for each in self.scan.findings for place in (each, *each.related)}
        found |= {unread.file for unread in self.scan.unread}
        # These also hold the findings that a baseline or a comment hides.
        return {self._shop + file for file in (*found, *self._tree.containing(SIGNS))}

    @cached_property
    def _references(self) -> References:
        files = self.checkout.files() + [self._shop + path for path in self._tree.paths]
        files += [change.path for change in self.changes]
        own = (path for path in files if not _TEST.search(path.removeprefix(self._shop)))
        return References(self.checkout.root, own, self._shop)

    @cached_property
    def _used(self) -> set[str]:
        return self._references.used_by(self._payment)

    @cached_property
    def _in_shop_file(self) -> set[str]:
        """Its paths. They are not followed further, since `start` leads to the whole shop."""
        if not self.shop_file:
            return set()
        words = re.findall(r"[\w./-]+", text_of(self.shop_file).replace("{folder}/", "./"))
        paths = (word for word in words if re.search(r"\w[./]|/\w", word) and word[0] != "/")
        return {self.checkout.name_of(self.shop_file.parent / path) for path in paths}


def _chosen(patterns: Patterns, path: str) -> bool | None:
    """The pattern for the file itself decides, or else that for its nearest folder."""
    is_folder = False
    while path:
        if (verdict := patterns.verdict(path, is_folder)) is not None:
            return verdict
        path, is_folder = posixpath.dirname(path), True
    return None
