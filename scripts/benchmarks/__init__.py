"""One module a figure. Each has `measure()`, which yields its rows with their baselines."""
