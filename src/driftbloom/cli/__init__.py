"""The command line: one thin module a command. Each imports the engine only when it runs, to keep `--help` quick."""

import gc
import sys

from driftbloom.cli import streams
from driftbloom.cli.interrupts import listen


def main() -> None:
    interrupt = listen()  # for good, so that an echo cannot break into the exit
    streams.protect()
    try:
        from driftbloom.cli.app import app, with_default_command

        app(with_default_command(sys.argv[1:]), prog_name="driftbloom")
    except KeyboardInterrupt:
        sys.exit(interrupt.status)
    finally:
        gc.freeze()  # spares the exit from collecting Numba's many objects
