"""What a child is started with, so that it can be stopped in order and found again."""

import subprocess
import sys
from typing import Any

MARK = "TILLPROOF_PROCESS"
"""The variable that holds a mark: its owner and any further parts, each ended by a slash."""

APART: dict[str, Any]
"""Arguments for Popen that put a child out of reach of the terminal's Ctrl-C."""
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    APART = {"start_new_session": True}
