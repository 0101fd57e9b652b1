"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from starlette.requests import Request

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Paging:
    number: int
    last: int
    size: int
    total: int

    @classmethod
    def of(cls, request: Request, total: int, size: int) -> Self:
        """A number that is out of range gets the nearest page, since lists grow and shrink."""
        asked, last = request.query_params.get("page", "")[:12], max(-(-total // size), 1)
        return cls(min(max(int(asked), 1), last) if asked.isdecimal() else 1, last, size, total)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.start + self.size, self.total)

    def cut(self, items: Sequence[_Item]) -> Sequence[_Item]:
        return items[self.start : self.end]
