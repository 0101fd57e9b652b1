"""Installs what the tests need and runs them. Arguments go to pytest.

A missing program comes from conda-forge, into .programs, where micromamba, mamba or conda is at
hand, or from apt when this runs as root. Otherwise its tests are skipped under its name, and in
CI they fail.
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import environment

PROGRAMS = environment.ROOT / ".programs"
FROM_CONDA = {
    "actionlint": "actionlint",
    "bwrap": "bubblewrap",
    "docker-compose": "docker-compose",
    "javac": "openjdk=17",
    "mongod": "mongodb=8",
    "mysqld": "mysql-server",
    "npm": "nodejs=20",
    "postgres": "postgresql",
    "shellcheck": "shellcheck",
}
FROM_APT = {
    "/usr/bin/python3": ["python3"],
    "bwrap": ["bubblewrap"],
    "chromium": ["chromium"],
    "chromium-headless-shell": ["chromium-headless-shell"],
    "git": ["git"],
    "ip": ["iproute2"],
    "php": ["php-cli", "php-curl", "php-sqlite3"],
    "ruby": ["ruby"],
}


def provide_from_conda(program: str, package: str) -> None:
    # Each has a prefix of its own, since they want different versions of the same libraries.
    prefix = PROGRAMS / program
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer and not (prefix / "bin" / program).exists():
        print(f"Installing {package} into {prefix}", flush=True)
        shutil.rmtree(prefix, ignore_errors=True)
        create = [installer, "create", "--yes", "--quiet", "--prefix", str(prefix)]
        subprocess.run([*create, "--override-channels", "-c", "conda-forge", package], check=False)
    os.environ["PATH"] += os.pathsep + str(prefix / "bin")


def provide_from_apt(packages: list[str]) -> None:
    if packages and shutil.which("apt-get") and os.geteuid() == 0:
        print(f"Installing {', '.join(packages)} with apt", flush=True)
        env = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        for words in (["update"], ["install", "--yes", *packages]):
            subprocess.run(["apt-get", "-qq", *words], env=env, check=False)


def provide_programs() -> None:
    provide_from_apt([p for name, some in FROM_APT.items() if not shutil.which(name) for p in some])
    for name, conda_package in FROM_CONDA.items():
        if not shutil.which(name):
            provide_from_conda(name, conda_package)


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        programs = pool.submit(provide_programs)
        environment.install(for_tests=True)
        programs.result()
    # More than the two cores of a small machine, since many tests wait for a shop.
    workers = ("--numprocesses=3", "--dist=worksteal")
    sys.exit(environment.run("python", "-m", "pytest", *workers, *sys.argv[1:]))
