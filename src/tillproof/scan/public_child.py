"""Scans a stranger's code in a process that can be ended: FOLDER RESULT SECONDS."""

import signal
import sys
from pathlib import Path

from tillproof.scan import scan_code

if __name__ == "__main__":
    folder, result, seconds = sys.argv[1:]
    if hasattr(signal, "alarm"):  # Its parent, which keeps the time, may be killed.
        signal.alarm(int(seconds))
    Path(result).write_text(scan_code(folder).model_dump_json(), encoding="utf-8")
