"""`run --tracks`: its checks, and writing the tracks as the run goes."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from driftbloom.cli.interrupts import Interrupt
from driftbloom.disk.output import CannotWrite, FilePath, check_writable, same_file
from driftbloom.errors import BadInput
from driftbloom.files import tracks
from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.observers.tracks import Recording
from driftbloom.progress import progress_bar
from driftbloom.runs.arguments import whole
from driftbloom.world import World


def check(path: Path | None, every: int | None, others: Mapping[str, FilePath | None]) -> None:
    """`others` are the command's other files, by their roles."""
    if path is None:
        if every is not None:
            raise BadInput("--every thins the rows of --tracks, so it needs --tracks FILE.")
        return
    tracks.check_format(path)
    if every is not None:
        whole("--every", every, 1, LAST_GENERATION)
    for table in tracks.paths_of(path).values():
        for role, other in others.items():
            if other and same_file(table, other):
                raise BadInput(f"--tracks {path} would overwrite {table}, which is the same file as {role}.")
        check_writable(table)


@contextmanager
def tracking(
    path: Path | None, world: World, every: int, interrupt: Interrupt, tell: Callable[[str], object]
) -> Iterator[Callable[[], None]]:
    """Give a function to call after each batch of Steps."""
    if not path or not (recording := _recording(world, every, interrupt)):
        if path:
            tell(f"No tracks were written to {path}: the replay that finds the ids was interrupted.")
        yield lambda: None
        return

    def keep_up() -> None:
        for part in recording.parts():
            write(part)

    def kept(old: Path) -> None:
        tell(f"The earlier tracks are kept as {old}, with their other tables beside it.")

    failure = None
    with tracks.writing(path, world.system, kept) as write:
        try:
            yield keep_up
        except CannotWrite:
            raise
        except OSError as error:  # it is the counts' disk, so the tracks can still be finished
            failure = error
        interrupt.patient = True
        keep_up()
        write(recording.last_part())
    if failure:
        raise failure


def _recording(world: World, every: int, interrupt: Interrupt) -> Recording | None:
    def watch(done: int, total: int) -> None:
        bar(done, total)
        if interrupt.number:
            raise InterruptedError

    with progress_bar("Identifying") as bar:
        try:
            return Recording(world._history, every, watch)
        except InterruptedError:
            return None
