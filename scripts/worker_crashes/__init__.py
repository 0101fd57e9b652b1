"""The parts of crash_workers.py."""
