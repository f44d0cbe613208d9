"""What the commands share: options, opening a SOURCE, and a progress bar. Importing it loads no engine."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from driftbloom.errors import BadInput
from driftbloom.progress import progress_bar

if TYPE_CHECKING:
    from driftbloom.world import World

FAILED, BAD_INPUT = 1, 2  # exit statuses

SOURCE_HELP = "A preset's name, a scenario file, a saved world or a link."
Source = Annotated[str, typer.Argument(metavar="SOURCE", help=SOURCE_HELP, show_default=False)]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a rule or a setting of the world. Repeat it for more."),
]
PatternFile = Annotated[
    Path | None,
    typer.Option("--pattern", metavar="FILE", help="Place a pattern, such as an RLE file, in the centre."),
]
At = Annotated[
    int | None, typer.Option("--at", metavar="GENERATION", help="First go to this generation, earlier or later.")
]
StepsFirst = Annotated[int, typer.Option("--steps", metavar="N", help="Take this many Steps first.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
X = Annotated[int, typer.Argument(metavar="X", help="The site's column, from 0 at the left.", show_default=False)]
Y = Annotated[int, typer.Argument(metavar="Y", help="The site's row, from 0 at the top.", show_default=False)]


def parse_settings(pairs: list[str] | None) -> dict[str, str]:
    """Values stay text: the settings' own declarations convert and check them."""
    settings = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals or not key.strip():
            raise BadInput(f"--set takes KEY=VALUE, as in --set size=160, not {pair!r}.")
        settings[key.strip()] = value.strip().strip("\"'")
    return settings


def open_world(
    source: str,
    settings: list[str] | None = None,
    pattern: Path | None = None,
    at: int | None = None,
    **options: Any,
) -> World:
    """The world that SOURCE, --set, --pattern and --at describe. Other `options` go to `World.open`."""
    from driftbloom.world import World

    with progress_bar("Replaying") as progress:
        return World.open(source, parse_settings(settings), pattern=pattern, at=at, progress=progress, **options)


def step_to_inspect(world: World, x: int, y: int, steps: int) -> None:
    """Take the Steps that come before a look at a site, unless the site is outside the world."""
    from driftbloom.lattice.geometry import site_in
    from driftbloom.runs.arguments import steps_from

    site_in(world.scenario.layout, x, y)
    with progress_bar("Stepping") as progress:
        world.seek(world.generation + steps_from(world.generation, steps), progress)


def note(message: str) -> None:
    """Standard output is for results alone."""
    print(message, file=sys.stderr, flush=True)


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2))
