"""`driftbloom render`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from driftbloom.cli import common
from driftbloom.errors import BadInput

Out = Annotated[Path, typer.Option(metavar="FILE", help="A .png of the last Step, or a .gif, .webp or .mp4 of all.")]
Steps = Annotated[int | None, typer.Option(metavar="N", help="The Steps to take. An animation needs it.")]
Skip = Annotated[int, typer.Option(metavar="N", help="Take this many more Steps before the first frame.")]
Every = Annotated[int, typer.Option(metavar="N", help="Make a frame of every Nth Step.")]
Fps = Annotated[float, typer.Option(metavar="RATE", help="Frames a second.")]
Cell = Annotated[
    int | None, typer.Option(metavar="PIXELS", help="The side of one site. By default it suits the world's size.")
]
Arrows = Annotated[bool, typer.Option("--arrows", help="Draw each organism's heading.")]
Marks = Annotated[bool, typer.Option("--marks", help="Mark births and deaths, in systems whose colours do not.")]
Plain = Annotated[bool, typer.Option("--plain", help="Colour off: show only which sites are occupied.")]
Colour = Annotated[
    str | None,
    typer.Option("--colour", "--color", metavar="BY", help="Colour organisms by age, family, heading or body."),
]
Trails = Annotated[int, typer.Option(metavar="STEPS", help="Show where each organism stood in this many last Steps.")]
Steady = Annotated[bool, typer.Option(help="Show one phase of a field that inverts every Step, so as not to strobe.")]


def render(
    source: common.Source,
    out: Out,
    steps: Steps = None,
    settings: common.Settings = None,
    pattern: common.PatternFile = None,
    at: common.At = None,
    skip: Skip = 0,
    every: Every = 1,
    fps: Fps = 20,
    cell: Cell = None,
    arrows: Arrows = False,
    marks: Marks = False,
    plain: Plain = False,
    colour: Colour = None,
    trails: Trails = 0,
    steady: Steady = True,
) -> None:
    """Write a picture or an animation of a run."""
    from driftbloom.pictures.rendering import checked_output

    if checked_output(out).animated and steps is None:  # before a link's replay, which may be long
        raise BadInput(f"Say how many Steps {out} is to show: --steps N.")
    world = common.open_world(source, settings, pattern, at, history=0)
    style: dict[str, Any] = {"cell": cell, "arrows": arrows, "marks": marks, "plain": plain}
    world.render(out, steps or 0, skip=skip, every=every, fps=fps, steady=steady, colour=colour, trails=trails, **style)
    print(f"Wrote {out}, ending at generation {world.generation}.")
