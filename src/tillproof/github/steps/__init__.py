"""One module for each step of action.yml."""
