"""`run --counts` on a run that is resumed: carrying on from the rows that the file has."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from driftbloom.cli.common import note
from driftbloom.disk.output import keep_beside, reporting
from driftbloom.disk.reading import MB
from driftbloom.files import counts
from driftbloom.progress import progress_bar
from driftbloom.systems.engine import Rows
from driftbloom.world import World


@contextmanager
def carrying_on(path: Path, world: World, reset: bool) -> Iterator[Callable[[Rows], None]]:
    """Keep the file's rows up to the world's generation if they are of this run. If more is lost, keep a copy."""
    old, keep, behind = None, 0, None
    with reporting(path):
        size = path.stat().st_size if path.is_file() else 0
        if size and not reset and (last := counts.last_row(path, world.system, world.generation)):
            row, end = last
            found, behind = _row_at(world, row[0])
            keep = end if found == row else 0
        if keep < size:
            old = keep_beside(path)
    try:
        with counts.growing_csv(path, world.system, keep) as write:
            if keep and behind:
                with progress_bar("Counting") as progress:
                    for rows in behind.batches(world.generation - behind.generation):
                        write(rows)
                        progress(behind.generation, world.generation)
            behind = None  # a large world's second engine need not last the run
            yield write
    finally:
        if old and _starts_with(path, old):
            old.unlink()
        elif old:
            note(f"Not all that {path} held is of this run. The old file is kept as {old}.")


def _row_at(world: World, generation: int) -> tuple[list[int], World | None]:
    """The counts of one Step and, if the world itself no longer knows them, the replay that stands just after it."""
    if generation == world.generation and world.previous_arrays is not None:
        return [generation, *world.counts.values()], None
    replay = World.from_recipe(replace(world.recipe, generation=generation - 1), history=0)
    rows = next(replay.batches(1))
    return [int(rows[name][0]) for name in ("generation", *world.system.counts)], replay


def _starts_with(path: Path, start: Path) -> bool:
    with reporting(path), path.open("rb") as whole, start.open("rb") as part:
        return all(whole.read(len(piece)) == piece for piece in iter(lambda: part.read(MB), b""))
