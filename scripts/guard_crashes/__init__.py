"""The parts of crash_guard.py."""
