"""Reporting progress: to a caller's function, or as a bar on the terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

Progress = Callable[[int, int], object]  # called with the work done and the total; it may raise to cancel

BAR_DELAY = 0.25  # seconds; quicker work shows no bar


@contextmanager
def progress_bar(label: str, instead: Progress | None = None) -> Iterator[Progress]:
    """On a terminal or in a notebook, draw a bar with the time left, unless the caller has a function of its own."""
    if instead:
        yield instead
    else:
        with (_in_notebook if "ipykernel" in sys.modules else _on_terminal)(label) as report:
            yield report


@contextmanager
def _in_notebook(label: str) -> Iterator[Progress]:
    """A notebook's output cannot move the cursor, but does redraw a line."""
    due, width = time.monotonic() + BAR_DELAY, 0
    first: tuple[float, int] | None = None

    def report(done: int, total: int) -> None:
        nonlocal due, width, first
        now = time.monotonic()
        began, before = first = first or (now, done)
        if now >= due and done > before:
            left = timedelta(seconds=round((now - began) * (total - done) / (done - before)))
            line = f"{label} [{'#' * (30 * done // total):30}] {done}/{total} {left}"
            print("\r" + line.ljust(width), end="", file=sys.stderr, flush=True)
            due, width = now + BAR_DELAY, len(line)

    try:
        yield report
    finally:
        if width:
            print("\r" + " " * width, end="\r", file=sys.stderr, flush=True)


@contextmanager
def _on_terminal(label: str) -> Iterator[Progress]:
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
        yield report
