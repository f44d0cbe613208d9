"""A search on the shared runner. `tries/` has what each try came upon, and all else in the folder follows from that."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic

from driftbloom.errors import BadInput
from driftbloom.experiments import reports
from driftbloom.experiments.discovery.search import Search
from driftbloom.experiments.finds import warm_up
from driftbloom.experiments.running.runner import Runner
from driftbloom.files import links
from driftbloom.progress import Progress
from driftbloom.runs.arguments import whole

NAME = "search"
REPORT_SECONDS = 30  # between reports, so that a search that is killed leaves one


def discover(
    search: Search,
    folder: Path,
    progress: Progress,
    *,
    tries: int | None = None,
    seconds: float | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> int:
    """Search until there have been `tries` in all, or for `seconds` more. Returns the number of tries on disk."""
    began = reported = monotonic()
    if (tries is None) == (seconds is None):
        raise BadInput("Say how long to search, with either --tries N or --seconds S.")
    if seconds is not None and not 0 < seconds < math.inf:
        raise BadInput(f"--seconds must be a number above 0, not {seconds}.")
    runner = Runner(scheduler, workers, warm_up=partial(warm_up, search.start))
    from driftbloom.experiments.running.folder import (
        MOST_JOBS,
        Kind,
        claimed,
    )  # after the runner has checked for PyArrow

    most = MOST_JOBS if tries is None else whole("--tries", tries, 1, MOST_JOBS)
    rules = {name: type(value) for name, value in vars(search.start.rules).items()}
    columns = {"try": int, **search.COLUMNS, **rules}
    kind = Kind(NAME, "tries", "try", reports=(reports.FINDS, reports.SHEET))
    settings = {"for": search.NAME, "like": search.near, "seed": search.seed, "scenario": search.start.as_mapping()}

    def report() -> None:
        finds = [find | {"link": links.link(search.recipe(find))} for find in search.finds]
        reports.write_finds(folder, finds, {"link": str, **columns})
        reports.write_sheet(folder, search.start, finds, search.showcase())

    def tell(first: int, done: int, _: int) -> None:
        if seconds is None:
            progress(first + done, most)
        else:
            progress(int(min(monotonic() - began, seconds)), math.ceil(seconds))

    with claimed(folder, replace(kind, types=reports.arrow_types(columns)), settings) as writer:
        if writer.count > most and not writer.missing(range(most + 1)):
            raise BadInput(f"{folder} already holds {writer.count:,} tries. Ask for at least that many.")
        deadline = began + (seconds or math.inf)
        with runner:
            for numbers in search.rounds(most):
                try:
                    whole_round = runner.run(search.tries(), numbers, writer, partial(tell, numbers.start), deadline)
                except KeyboardInterrupt:
                    report()
                    raise
                search.take(writer.parts.table(numbers=numbers).to_pylist())
                if not whole_round:
                    break
                if monotonic() - reported > REPORT_SECONDS * (1 + len(search.finds) / 200):
                    report()
                    reported = monotonic()
        report()
        return writer.count
