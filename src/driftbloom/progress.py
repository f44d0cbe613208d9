"""Long work: doing it in slices, and reporting its progress to a caller's function or as a bar."""

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from threading import RLock
from time import monotonic
from typing import Any

type Progress = Callable[[int, int], object]  # called with the work done and the total; it may raise to cancel

# Work that yields, every few milliseconds, how much is done and the total. Closing it cancels it. A host without
# threads does other things between the slices, and everyone else calls `finish`.
type Task[Result] = Generator[tuple[int, int], None, Result]

BAR_DELAY = 0.5  # seconds; quicker work shows no bar


def finish[Result](task: Task[Result], progress: Progress | None = None) -> Result:
    with closing(task):
        while True:
            try:
                done, total = next(task)
            except StopIteration as end:
                result: Result = end.value
                return result
            if progress:
                progress(done, total)


@contextmanager
def progress_bar(label: str, instead: Progress | None = None) -> Iterator[Progress]:
    """On a terminal or in a notebook, draw a bar with the time left, unless the caller has a function of its own."""
    if instead:
        yield instead
        return
    bar = Bar(label)
    try:
        yield bar
    finally:
        bar.close()


class Bar:
    """A `Progress` that draws nothing, and costs next to nothing, until the work has proved long."""

    def __init__(self, label: str) -> None:
        self._label, self._due = label, monotonic() + BAR_DELAY
        self._drawn: Any = None

    def __call__(self, done: int, total: int) -> None:
        if self._drawn is not None:
            self._drawn.total = total
            self._drawn.update(done - self._drawn.n)
        elif done < total and monotonic() >= self._due:
            from tqdm import tqdm

            # tqdm's own lock is for several processes, and would start a helper process.
            bar = type("bar", (tqdm,), {"_lock": RLock()})
            # A notebook's output is no terminal, but it does redraw a line. Elsewhere None means "on a terminal".
            disable = False if "ipykernel" in sys.modules or "marimo" in sys.modules else None
            self._drawn = bar(desc=self._label, total=total, initial=done, unit="", leave=False, disable=disable)

    def close(self) -> None:
        if self._drawn is not None:
            self._drawn.close()
