"""A PostgreSQL server that can be crashed and started again. It listens on no port."""

import os
import signal
import subprocess
from pathlib import Path

from tillproof.shop.processes import wait_until

# PostgreSQL refuses to run as root.
_USER = ["unshare", "--map-user=65534", "--map-group=65534"] if os.geteuid() == 0 else []


class Postgres:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.url = f"postgresql://till@/postgres?host={folder}"
        flags = ["--no-sync", "--no-locale", "-E", "UTF8", "--auth=trust", "-U", "till"]
        subprocess.run([*_USER, "initdb", *flags, folder / "data"], check=True, capture_output=True)
        self.start()

    def start(self) -> None:
        flags = ["-D", str(self._folder / "data"), "-k", str(self._folder), "-h", "", "-F"]
        self._server = subprocess.Popen([*_USER, "postgres", *flags], stderr=subprocess.DEVNULL)
        ready = ["pg_isready", "-q", "-h", str(self._folder), "-U", "till", "-d", "postgres"]
        if not wait_until(lambda: subprocess.run(ready, check=False).returncode == 0, 120):
            self.crash()
            raise SystemExit("PostgreSQL did not start.")

    def crash(self) -> None:
        """An immediate shutdown: it says goodbye to nobody, and must recover from its log."""
        self._server.send_signal(signal.SIGQUIT)
        self._server.wait(60)
