"""Works a fact about a module out once, and forgets it with the module."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

from tillproof.scan.syntax import Module

_Fact = TypeVar("_Fact")


def once_a_module(work_out: Callable[[Module], _Fact]) -> Callable[[Module], _Fact]:
    """Each rule visits all modules in turn, so a cache smaller than the project would never hit."""

    @wraps(work_out)
    def remembered(module: Module) -> _Fact:
        if work_out not in module.facts:
            module.facts[work_out] = work_out(module)
        return cast(_Fact, module.facts[work_out])

    return remembered
