"""`driftbloom run`."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from driftbloom.cli import common
from driftbloom.cli.interrupts import Interrupt, listen
from driftbloom.errors import BadInput
from driftbloom.progress import progress_bar

if TYPE_CHECKING:
    from driftbloom.systems.engine import Rows
    from driftbloom.world import World

type Write = Callable[[Rows], None]

UNTIL_STEPS = 100_000
OUT_SUFFIXES = (".dbw", ".rle", ".toml")

Steps = Annotated[
    int | None, typer.Option(metavar="N", help=f"The Steps to take. With --until, the most (default {UNTIL_STEPS:,}).")
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write a saved world (.dbw), a pattern (.rle) or the scenario (.toml)."),
]
Counts = Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write each Step's counts as the run goes.")]
Tracks = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Write where each organism is in each generation, as .parquet or .csv. "
        "Their lives go to NAME.lives.EXT, and any bodies to NAME.bodies.EXT and NAME.transfers.EXT.",
    ),
]
Every = Annotated[int | None, typer.Option(metavar="N", help="Keep only every Nth generation of --tracks.")]
Until = Annotated[
    str | None,
    typer.Option(
        metavar="EVENT",
        help="Stop just before extinction, the death of the followed organism or a system's own event, or at a cycle. "
        "An unknown name lists the choices.",
    ),
]
Follow = Annotated[str | None, typer.Option(metavar="X,Y", help="Follow the organism that starts at this site.")]
Link = Annotated[bool, typer.Option("--link", help="Also print a link to the moment reached.")]


def run(
    source: common.Source,
    steps: Steps = None,
    settings: common.Settings = None,
    pattern: common.PatternFile = None,
    at: common.At = None,
    until: Until = None,
    follow: Follow = None,
    out: Out = None,
    counts: Counts = None,
    tracks: Tracks = None,
    every: Every = None,
    link: Link = False,
    as_json: common.AsJson = False,
) -> None:
    """Run a world, and report where it got.

    Ctrl-C or a closed terminal stops it between two Steps, and it still writes --out, --counts and --tracks.
    """
    from driftbloom.cli import findings, tracking
    from driftbloom.disk.output import expanded, same_file
    from driftbloom.files import links
    from driftbloom.runs.arguments import steps_from
    from driftbloom.runs.checkpoints import DEFAULT_BUDGET
    from driftbloom.world import World

    out, counts, tracks = (path and expanded(path) for path in (out, counts, tracks))
    _check_outputs(source, pattern, out, counts)
    tracking.check(tracks, every, {"SOURCE": source, "--pattern": pattern, "--out": out, "--counts": counts})
    if link:
        links.site()  # a wrong address is refused before the run
    own_file = out if out and same_file(out, source) else None
    followed, changes = None if follow is None else _parse_site(follow), common.parse_settings(settings)
    # Only --until goes back, to just before its event.
    world, moment, amend = World._opening(source, changes, pattern, at, DEFAULT_BUDGET if until else 0)
    target, reset = moment if at is None else at, _resets(world, changes)
    first = 0 if reset else target  # the generation from which --steps counts
    if own_file and reset:
        raise BadInput(f"A new size, field, density or seed would erase the run in {out}. Give --out another name.")
    if steps is None and at is None and not (until or out or link or first):
        raise BadInput("Say how far to run: --steps N, --until EVENT or --at GENERATION.")
    steps = steps_from(first, (UNTIL_STEPS if until else 0) if steps is None else steps)
    if until != "death" or followed is None:  # whether there is an organism to follow is known only at --at
        world.lookout(until=until)

    interrupt, lookout = listen(), None
    # While the run's own file is being replayed, there is nothing to save that is not in it.
    _replay(world, target if reset else min(target, moment), interrupt, patient=not own_file)
    start, notes = min(first, world.generation), list[str]()  # the notes wait until all is saved
    try:
        with _counting(None if interrupt.number else counts, world, reset) as write:
            _advance(world.batches, target - world.generation, write, interrupt)
            if not interrupt.number:
                if amend:
                    _edit(world, amend, own_file)
                lookout = world.lookout(until=until, follow=followed, survey=True)
                if link:
                    world.link()  # too many edits for one are reported before the run
                with tracking.tracking(tracks, world, every or 1, interrupt, notes.append) as keep_up:
                    _advance(lookout.batches, steps, write, interrupt, keep_up)
    except OSError:  # the counts' or tracks' disk is full, and --out may be on another
        if out and world.generation > start and (lookout or not reset):
            _save(world, out, f"The {'counts or tracks' if tracks else 'counts'} could not be written.", interrupt)
        raise
    reason = "Interrupted before the edits of --set or --pattern." if amend and not lookout else "Interrupted."
    if out:
        _save(world, out, reason if interrupt.number else None, interrupt)
    elif interrupt.number:
        common.note(f"{reason} It reached generation {world.generation}.")
    for text in notes:
        common.note(text)

    taken, lookout = (world.generation - first, lookout) if lookout else (0, world.lookout(survey=True))
    result = findings.result_of(world, lookout, taken, bool(interrupt.number), bool(until), bool(followed))
    if link:
        result["link"] = world.link()
    print(json.dumps(result, indent=2) if as_json else findings.summary(world, lookout, result, until), flush=True)
    if interrupt.number:
        raise typer.Exit(interrupt.status)


def _check_outputs(source: str, pattern: Path | None, out: Path | None, counts: Path | None) -> None:
    from zipfile import is_zipfile

    from driftbloom.disk.output import check_writable, same_file

    if out:
        if out.suffix.lower() not in OUT_SUFFIXES:
            raise BadInput(f"--out {out} must end in .dbw (a saved world), .rle (a pattern) or .toml (the scenario).")
        if pattern and same_file(out, pattern):
            raise BadInput(f"--out {out} is the same file as --pattern, and would overwrite it.")
        if same_file(out, source) and out.exists() and not (out.suffix.lower() == ".dbw" and is_zipfile(out)):
            raise BadInput(f"--out {out} is the same file as SOURCE, and only a saved world is carried on in place.")
    if counts:
        if counts == Path("-"):
            raise BadInput("--counts takes a file's name, not '-': standard output is for the run's result.")
        for role, path in (("--out", out), ("SOURCE", source), ("--pattern", pattern)):
            if path and same_file(counts, path):
                raise BadInput(f"--counts {counts} is the same file as {role}, and would overwrite it.")
        if counts.suffix.lower() in OUT_SUFFIXES:
            raise BadInput(f"--counts {counts} would be CSV. Name it .csv, or use --out for a {counts.suffix} file.")
    for path in filter(None, (out, counts)):
        check_writable(path)


def _resets(world: World, changes: dict[str, str]) -> bool:
    layout = world.scenario.layout
    return world.scenario.layout_with(changes).changed({"edges": layout.edges}) != layout


def _parse_site(text: str) -> tuple[int, int]:
    if not (site := re.fullmatch(r"[\s(]*(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})[\s)]*", text)):
        raise BadInput(f"--follow takes a site as X,Y, as in --follow 12,40, not {text!r}.")
    return int(site[1]), int(site[2])


def _counting(path: Path | None, world: World, reset: bool) -> AbstractContextManager[Write]:
    from driftbloom.cli.counting import carrying_on
    from driftbloom.files.counts import growing_csv

    if path is None:
        return nullcontext(lambda rows: None)
    return carrying_on(path, world, reset) if world.end else growing_csv(path, world.system)


def _replay(world: World, generation: int, interrupt: Interrupt, patient: bool) -> None:
    """Go to a generation whose Steps are not counted, or as far as an interrupt allows."""

    def watch(done: int, total: int) -> None:
        interrupt.patient = patient
        bar(done, total)
        if interrupt.number:
            raise InterruptedError

    with progress_bar("Replaying") as bar, suppress(InterruptedError):
        world.seek(generation, watch)


def _edit(world: World, amend: Callable[[], None], own_file: Path | None) -> None:
    """Make the edits of --set and --pattern. If they replace a future that only the run's own file has, copy that."""
    from driftbloom.disk.output import keep_beside

    end = world.end
    amend()
    if own_file and world.end < end:
        old = keep_beside(own_file)
        common.note(f"The edit replaces all after generation {world.generation}. The old file is kept as {old}.")


def _advance(
    batches: Callable[[int], Iterator[Rows]],
    steps: int,
    write: Write,
    interrupt: Interrupt,
    keep_up: Callable[[], None] = lambda: None,
) -> None:
    if interrupt.number:
        return
    done = 0
    with progress_bar("Running") as progress:
        for rows in batches(steps):
            interrupt.patient = True
            write(rows)
            keep_up()
            done += len(rows)
            progress(done, steps)
            if interrupt.number:
                break


def _save(world: World, out: Path, reason: str | None, interrupt: Interrupt) -> None:
    """Save first and speak afterwards, since whatever stopped the run may have closed its streams too."""
    interrupt.patient = True
    world.export(out)
    if reason:
        common.note(f"{reason} Saved generation {world.generation} to {out}.")
