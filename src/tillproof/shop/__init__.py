"""The shop under proof: its file, its processes, its actions and its record of orders."""
