"""The command line: one thin module a command. Each imports the engine only when it runs, to keep `--help` quick."""

import gc
import sys


def main() -> None:
    from driftbloom.cli.app import app, with_default_command

    try:
        app(with_default_command(sys.argv[1:]), prog_name="driftbloom")
    finally:
        gc.freeze()  # spares the exit from collecting Numba's many objects
