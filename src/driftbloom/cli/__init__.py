"""The command line: one thin module a command. Each imports the engine only when it runs, to keep `--help` quick."""

import sys


def main() -> None:
    from driftbloom.cli.app import app, with_default_command

    app(with_default_command(sys.argv[1:]), prog_name="driftbloom")
