"""`driftbloom run`."""

import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from driftbloom.cli import common
from driftbloom.cli.interrupts import Interrupt, listen
from driftbloom.errors import BadInput
from driftbloom.progress import progress_bar

if TYPE_CHECKING:
    from driftbloom.runs.lookout import Lookout
    from driftbloom.systems.engine import Rows
    from driftbloom.world import World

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
    link: Link = False,
    as_json: common.AsJson = False,
) -> None:
    """Run a world, and report where it got.

    Ctrl-C stops between two Steps, and still writes --out and --counts.
    """
    from driftbloom.files.counts import growing_csv
    from driftbloom.files.output import same_file
    from driftbloom.runs.arguments import steps_from
    from driftbloom.runs.checkpoints import DEFAULT_BUDGET

    _check_outputs(source, pattern, out, counts)
    followed = None if follow is None else _parse_site(follow)
    # Only --until goes back, to just before its event.
    world = common.open_world(source, settings, pattern, at, history=DEFAULT_BUDGET if until else 0)
    if out and out.suffix.lower() == ".dbw" and same_file(out, source) and _was_reset(world, settings):
        raise BadInput(f"A new size, field, density or seed would erase the run in {out}. Give --out another name.")
    if steps is None and at is None and not (until or out or link or world.generation):
        raise BadInput("Say how far to run: --steps N, --until EVENT or --at GENERATION.")
    steps = steps_from(world.generation, (UNTIL_STEPS if until else 0) if steps is None else steps)
    lookout = world.lookout(until=until, follow=followed, survey=True)
    if link:
        world.link()  # too many edits for one are reported before the run
    first, interrupt = world.generation, listen()
    try:
        with growing_csv(counts, world.system) if counts else nullcontext(lambda rows: None) as write:
            _advance(lookout, steps, write, interrupt)
    except BadInput:  # the counts' disk is full, and --out may be on another
        if out and world.generation > first:
            _save(world, out, "The counts could not be written.")
        raise
    if out:
        _save(world, out, "Interrupted." if interrupt.number else None)
    elif interrupt.number:
        common.note(f"Interrupted at generation {world.generation}.")
    result = _result(world, lookout, world.generation - first, bool(interrupt.number), followed is not None)
    if link:
        result["link"] = world.link()
    if as_json:
        common.print_json(result)
    else:
        print("\n".join(f"{label:<12} {text}" for label, text in _summary(world, lookout, result)))
    if interrupt.number:
        raise typer.Exit(interrupt.status)


def _check_outputs(source: str, pattern: Path | None, out: Path | None, counts: Path | None) -> None:
    from driftbloom.files.output import check_writable, same_file

    if out and out.suffix.lower() not in OUT_SUFFIXES:
        raise BadInput(f"--out {out} must end in .dbw (a saved world), .rle (a pattern) or .toml (the scenario).")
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


def _was_reset(world: World, settings: list[str] | None) -> bool:
    names = common.parse_settings(settings).keys() - {"edges", *world.system.rules.model_fields}
    return bool(names) and world.can_undo and world.end == 0


def _parse_site(text: str) -> tuple[int, int]:
    if not (site := re.fullmatch(r"[\s(]*(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})[\s)]*", text)):
        raise BadInput(f"--follow takes a site as X,Y, as in --follow 12,40, not {text!r}.")
    return int(site[1]), int(site[2])


def _advance(lookout: Lookout, steps: int, write: Callable[[Rows], object], interrupt: Interrupt) -> None:
    done = 0
    with progress_bar("Running") as progress:
        for rows in lookout.batches(steps):
            interrupt.patient = True
            write(rows)
            done += len(rows)
            progress(done, steps)
            if interrupt.number:
                break


def _save(world: World, out: Path, reason: str | None) -> None:
    if reason:
        common.note(f"{reason} Saving generation {world.generation} to {out}.")
    world.export(out)


def _result(world: World, lookout: Lookout, steps: int, interrupted: bool, following: bool) -> dict[str, Any]:
    result = {
        "system": world.system.name,
        "generation": world.generation,
        "steps": steps,
        "population": world.counts["population"],
        "fingerprint": world.fingerprint,
        "outcome": vars(lookout.outcome),
        "counts": world.counts,
        "settings": world.scenario.settings,
        "interrupted": interrupted,
    }
    if lookout.until:
        result["halt"] = lookout.halt and vars(lookout.halt)
    if following:
        result["followed"] = lookout.followed
    return result


def _summary(world: World, lookout: Lookout, result: dict[str, Any]) -> Iterator[tuple[str, object]]:
    yield "system", f"{world.system.title}, {world.width}x{world.height}"
    yield "generation", world.generation
    yield from world.counts.items()
    yield "outcome", lookout.outcome
    if "halt" in result:
        yield "until", lookout.halt or f"No {lookout.until} in {result['steps']:,} Steps."
    if "followed" in result:
        yield "followed", f"now at {lookout.followed}" if lookout.followed else "gone"
    yield "fingerprint", result["fingerprint"]
    if "link" in result:
        yield "link", result["link"]
