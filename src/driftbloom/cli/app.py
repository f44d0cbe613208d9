"""The Typer app, and how every command reports a failure."""

import errno
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from driftbloom.cli import streams
from driftbloom.cli.common import BAD_INPUT, FAILED, note
from driftbloom.cli.interrupts import insisting, listen, listening
from driftbloom.errors import BadInput

# Each is a module of this package, with one function of the same name.
COMMANDS = (
    "lab",
    "presets",
    "run",
    "explain",
    "life",
    "compare",
    "verify",
    "render",
    "site",
    "sweep",
    "census",
    "discover",
)
TAKE_A_SITE = ("explain", "life")  # there -1 is a site outside the world, not an unknown option

# Plain help, because drawing it with Rich would double the time that it takes.
app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def with_default_command(arguments: list[str]) -> list[str]:
    """`driftbloom`, with or without the lab's options, is `driftbloom lab`."""
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("--help", "-h", "--version")):
        return ["lab", *arguments]
    return arguments


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"driftbloom {version('driftbloom')}")
        raise typer.Exit


@app.callback()
def _driftbloom(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """A laboratory for lattice life in which every cell can say why. With no command, it opens the lab."""


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer's own message about a value, such as `--steps ten`, leaves the value out."""
        try:
            return super().parse_args(ctx, list(args))
        except typer.BadParameter as error:
            given = self.make_parser(ctx).parse_args(args)[0]
            if error.param and isinstance(value := given.get(error.param.name or ""), str):
                error.message = f"{value!r}. {error.message}"
            raise


def _reporting(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    @listening()
    def reported(**options: Any) -> None:
        interrupt = listen()
        try:
            with insisting(interrupt):
                command(**options)
            sys.stdout.flush()
        except BadInput as error:
            _fail(f"Error: {error}", BAD_INPUT)
        except KeyboardInterrupt as stop:
            _fail(" ".join(["Interrupted.", *getattr(stop, "__notes__", ())]), interrupt.status)
        except MemoryError:
            _fail("Error: There is not enough memory. Try a smaller world.", FAILED)
        except OSError as error:
            if interrupt.number and error.errno in (errno.EPIPE, errno.EIO):  # the signal took the reader too
                streams.abandon_stdout()
                raise typer.Exit(interrupt.status) from None
            if error.errno == errno.EPIPE:
                raise  # the reader has seen enough, and Typer ends quietly
            _fail(f"Error: {error}", FAILED)

    return reported


def _fail(message: str, status: int) -> NoReturn:
    note(message)
    raise typer.Exit(status)


for _name in COMMANDS:
    _command = _reporting(getattr(import_module(f"driftbloom.cli.{_name}"), _name))
    app.command(_name, cls=_Command, context_settings={"ignore_unknown_options": _name in TAKE_A_SITE})(_command)
