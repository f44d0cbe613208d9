"""Sweeps for tests: made in this process, or run as the real command."""

import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pyarrow.parquet as pq

from driftbloom import read_sweep
from driftbloom.experiments.running.folder import claimed
from driftbloom.experiments.running.jobs import do_jobs
from driftbloom.experiments.running.parts import listing
from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.folder import SWEEP
from driftbloom.experiments.sweeps.functions import packed
from driftbloom.experiments.sweeps.rows import job_of

SMALL = {
    "preset": "archipelago",
    "steps": 30,
    "measure_from": 10,
    "replicates": 3,
    "set": {"size": 20},
    "vary": {"capacity": [10, 40, 80], "support": {"from": 0, "to": 3}, "edges": ["wrap", "bounded"]},
}


def do_here(job, numbers, writer):
    """What `Runner.run` does, without a cluster."""
    while missing := writer.missing(numbers):
        writer.add(do_jobs(job, missing[0]).rows)
        writer.flush()


def made_here(folder, mapping=SMALL, runs=None, measures=None):
    """The rows that a cluster would make, for all runs or a range of them."""
    stored, functions = packed(measures or {})
    with claimed(folder, SWEEP, Design.from_mapping(mapping).with_measures(stored).as_mapping()) as writer:
        design = read_sweep(folder).design
        do_here(job_of(design, functions), range(design.runs) if runs is None else runs, writer)
    return read_sweep(folder)


def parts(folder):
    return list(listing(folder / "runs"))


def rows_on_disk(folder):
    return sum(pq.read_metadata(path).num_rows for path in parts(folder))


def wait_until(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@contextmanager
def process(*arguments, **options):
    """A Python process, ended afterwards with any children that it left."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    with psutil.Popen([sys.executable, *map(str, arguments)], **options) as started:
        try:
            yield started
        finally:
            with suppress(psutil.NoSuchProcess):
                for each in [started, *started.children(recursive=True)]:
                    each.kill()


def ended(worker):
    try:
        return worker.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
