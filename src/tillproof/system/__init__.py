"""Files, folders, processes and signals, in ways that survive a crash and suit every system."""
