"""The purchase desk: a planner proposes, the owner approves, and the guard pays."""
