"""Installs tillproof into .venv and runs its demo. Arguments go to `tillproof demo`."""

import sys

import environment

if __name__ == "__main__":
    environment.install(for_tests=False)
    code = environment.run("tillproof", "demo", *sys.argv[1:])
    print(f"\nThe command is installed at {environment.BIN / 'tillproof'}.")
    sys.exit(code)
