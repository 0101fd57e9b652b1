"""The program `tillproof`."""

import signal


def main() -> None:
    # Until the commands are imported there is nothing to clean up, and nobody to catch Ctrl-C.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from tillproof.cli import main as run_command

    run_command()


if __name__ == "__main__":
    main()
