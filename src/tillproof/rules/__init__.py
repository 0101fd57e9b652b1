"""The money rules. Each is a pure function from a history to its violations."""

from tillproof.rules.verdict import RULES, judge

__all__ = ["RULES", "judge"]
