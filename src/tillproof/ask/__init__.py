"""Questions about stored runs, answered by a model with read-only tools, or without one."""
