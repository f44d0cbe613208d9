"""Reporting progress: to a caller's function, or as a bar on the terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

Progress = Callable[[int, int], object]  # called with the work done and the total; it may raise to cancel

BAR_DELAY = 0.25  # seconds; quicker work shows no bar


@contextmanager
def progress_bar(label: str, instead: Progress | None = None) -> Iterator[Progress]:
    """On a terminal, draw a bar with the time left, unless the caller has a function of its own."""
    due, bar = time.monotonic() + BAR_DELAY, None
    on_terminal = sys.stderr.isatty()

    def report(done: int, total: int) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=total)
        elif on_terminal and time.monotonic() >= due:
            from rich import console, progress

            columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
            screen = console.Console(stderr=True)
            bar = progress.Progress(
                label, *columns, console=screen, transient=True, refresh_per_second=5, redirect_stdout=False
            )
            bar.add_task(label, completed=done, total=total)
            stack.enter_context(bar)

    with ExitStack() as stack:
        yield instead or report
