"""`driftbloom compare`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from driftbloom.cli import common
from driftbloom.errors import BadInput
from driftbloom.progress import progress_bar

if TYPE_CHECKING:
    from driftbloom.pair import Pair
    from driftbloom.tables import Table

PLOTS, FILMS = (".png", ".svg", ".pdf"), (".gif", ".webp", ".mp4")

Source = Annotated[
    str, typer.Argument(metavar="SOURCE", help=f"World A. {common.SOURCE_HELP} Or a whole pair.", show_default=False)
]
Other = Annotated[
    str | None, typer.Argument(metavar="[OTHER]", help="World B. By default, a fork of A.", show_default=False)
]
Steps = Annotated[int, typer.Option(metavar="N", help="The Steps that both take.", show_default=False)]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a rule or a setting in B. Repeatable.")
]
Erase = Annotated[list[str] | None, typer.Option(metavar="X,Y", help="Erase this organism in B. Repeatable.")]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="The table (.csv), a plot of it (.png, .svg, .pdf), a video (.gif, .webp, .mp4) or the pair (.dbw).",
    ),
]
Why = Annotated[str | None, typer.Option(metavar="X,Y", help="At the end, say why they differ at this site.")]
Link = Annotated[bool, typer.Option("--link", help="At the end, print a link to the pair.")]


def compare(
    source: Source,
    steps: Steps,
    other: Other = None,
    settings: Settings = None,
    erase: Erase = None,
    at: common.At = None,
    out: Out = None,
    why: Why = None,
    link: Link = False,
) -> None:
    """Run two worlds side by side, and count where they differ.

    With no --out, --why or --link, it prints the table as CSV.
    """
    from driftbloom.disk.output import atomic
    from driftbloom.files import links
    from driftbloom.lattice.geometry import site_in

    suffix = _checked_suffix(out, source, other) if out else None
    erased, asked = [_site("--erase", it) for it in erase or ()], why and _site("--why", why)
    if link:
        links.site()  # a wrong address is refused before the run
    pair = _pair(source, other, common.parse_settings(settings), at)
    for site in erased:
        pair.b.erase(*pair.b._organism(*site))
    if asked:
        site_in(pair.a.scenario.layout, *asked)

    if out and suffix in FILMS:
        pair.render(out, steps)
    else:
        table = pair.compare(steps)
        if out and suffix == ".dbw":
            pair.save(out)
        elif out:
            with atomic(out) as file:
                _write(table, file, suffix)
        elif not (asked or link):
            _write(table, sys.stdout.buffer, ".csv")
    if out:
        print(f"Wrote {out}. Sites that differ at generation {pair.a.generation}: {pair.differing().sum():,}.")
    if link:
        print(pair.link())
    if asked:
        print(pair.why(*asked))


def _pair(source: str, other: str | None, settings: dict[str, str], at: int | None) -> Pair:
    """Both worlds at one generation, with the settings changed in B."""
    from driftbloom.observers.differences import check_comparable
    from driftbloom.pair import Pair
    from driftbloom.runs.checkpoints import DEFAULT_BUDGET
    from driftbloom.world import World

    with progress_bar("Replaying") as progress:
        if other is None and (pair := Pair._found_in(source, DEFAULT_BUDGET, progress)):
            a, b = pair
        else:
            a = World.open(source, at=at, progress=progress)
            b = a.fork() if other is None else World.open(other, at=at, progress=progress)
        check_comparable(a.scenario, b.scenario.changed(settings))
        if at is None and a.generation != b.generation:
            common.note(f"A is at generation {a.generation} and B at {b.generation}. The earlier one catches up first.")
        generation = max(a.generation, b.generation) if at is None else at
        for world in (a, b):
            world.seek(generation, progress)
        if settings:
            b.configure(**settings)
            b.seek(generation, progress)  # a new field or seed has started it again
    return Pair(a, b)


def _site(option: str, text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\W*?(-?[0-9]{1,9})[,\s]+(-?[0-9]{1,9})\W*", text)):
        raise BadInput(f"{option} takes X,Y, as in {option} 60,45, not {text!r}.")
    return int(found[1]), int(found[2])


def _checked_suffix(out: Path, *sources: str | None) -> str:
    from driftbloom.disk.output import check_writable, same_file
    from driftbloom.extras import need
    from driftbloom.pictures.rendering import checked_output

    suffix, known = out.suffix.lower(), (".csv", *PLOTS, *FILMS, ".dbw")
    if suffix not in known:
        raise BadInput(f"--out {out} must end in one of {', '.join(known)}.")
    if any(same_file(out, source) for source in sources if source):
        raise BadInput(f"--out {out} is one of the worlds to compare, and would overwrite it.")
    if suffix in PLOTS:
        need("matplotlib", "plots")
    if suffix in FILMS:
        checked_output(out)
    check_writable(out)
    return suffix


def _write(table: Table, file: BinaryIO, suffix: str | None) -> None:
    import numpy as np

    if suffix == ".csv":
        np.savetxt(file, np.column_stack(list(table.values())), "%d", ",", header=",".join(table), comments="")
        return
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4), layout="constrained")
    table.plot(ax=figure.subplots())
    figure.savefig(file, format=str(suffix)[1:], dpi=150)
