"""Scripted planners, for tests of whatever uses one.

In the same process, with no model:

    planner = ScriptedPlanner(plan(questions=["Which size?"]), plan({"CHAIN-11": 2}))

Through the real model planner, in any process:

    with ModelServer([answer({"CHAIN-11": 2})]) as server:
        server.enter(monkeypatch)  # or give server.env to a command
        planner = open_planner("openai:scripted")
"""

import json

from model_servers import Say

from tillproof.desk.planning import Planned, parse_plan


def proposal(quantities=None, *, assumptions=(), questions=(), **on_every_line):
    """`price="0.01"` or any other keyword makes it one that must be refused."""
    lines = [
        {"sku": sku, "quantity": quantity, "reason": "Scripted.", **on_every_line}
        for sku, quantity in (quantities or {}).items()
    ]
    return {"lines": lines, "assumptions": list(assumptions), "questions": list(questions)}


def plan(quantities=None, **others):
    return parse_plan(proposal(quantities, **others))


def answer(quantities=None, **others):
    """A turn for a ModelServer."""
    return Say(json.dumps(proposal(quantities, **others)))


def task_in(request):
    """What the model was told, from a request that a ModelServer got."""
    return next(json.loads(s) for s in request.text.split("\n") if s.startswith('{"products"'))


class ScriptedPlanner:
    label = "Scripted planner"
    is_model = True

    def __init__(self, *turns):
        """A turn is a Plan, a Planned, or the text of a problem."""
        self.turns, self.needs = list(turns), []

    def plan(self, need, catalogue, available):
        self.needs.append(need)
        turn = self.turns.pop(0) if self.turns else "The script has no more turns."
        if isinstance(turn, str):
            return Planned(problem=turn)
        return turn if isinstance(turn, Planned) else Planned(plan=turn)
