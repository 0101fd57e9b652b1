"""Planners propose quantities. Plain code checks and prices what they propose."""

from tillproof.core.spending import Allowance
from tillproof.desk.planning.matcher import Matcher
from tillproof.desk.planning.model_planner import ModelPlanner
from tillproof.desk.planning.plan import Plan, PlanLine, PlanRefused, parse_plan
from tillproof.desk.planning.planner import DEFAULT_ALLOWANCE, Need, Planned, Planner
from tillproof.desk.planning.pricing import Priced, PricedLine, price_plan
from tillproof.models import open_model

__all__ = [
    "DEFAULT_ALLOWANCE",
    "Need",
    "Plan",
    "PlanLine",
    "PlanRefused",
    "Planned",
    "Planner",
    "Priced",
    "PricedLine",
    "open_planner",
    "parse_plan",
    "price_plan",
]


def open_planner(model_name: str | None, allowance: Allowance = DEFAULT_ALLOWANCE) -> Planner:
    """The catalogue matcher, or the named model. The allowance is for each attempt."""
    if not model_name:
        return Matcher()
    return ModelPlanner(open_model(model_name), allowance)
