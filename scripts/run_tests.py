"""Installs what the tests need and runs them. Arguments go to pytest.

A program that is missing is installed from conda-forge into .programs, where micromamba, mamba
or conda is at hand. Otherwise its tests are skipped under its name, and in CI they fail.
"""

import os
import shutil
import subprocess
import sys

import environment

PROGRAMS = environment.ROOT / ".programs"
PACKAGES = {
    "mongod": "mongodb=8",
    "mysqld": "mysql-server",
    "npm": "nodejs=20",
    "postgres": "postgresql",
}


def provide(program: str, package: str) -> None:
    # Each has a prefix of its own, since they want different versions of the same libraries.
    prefix = PROGRAMS / program
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if shutil.which(program):
        return
    if installer and not (prefix / "bin" / program).exists():
        print(f"Installing {package} into {prefix}", flush=True)
        shutil.rmtree(prefix, ignore_errors=True)
        create = [installer, "create", "--yes", "--quiet", "--prefix", str(prefix)]
        subprocess.run([*create, "--override-channels", "-c", "conda-forge", package], check=False)
    os.environ["PATH"] += os.pathsep + str(prefix / "bin")


if __name__ == "__main__":
    environment.install(for_tests=True)
    for name, conda_package in PACKAGES.items():
        provide(name, conda_package)
    sys.exit(environment.run("python", "-m", "pytest", "--numprocesses=2", *sys.argv[1:]))
