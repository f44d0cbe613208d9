"""Sweeps for tests: made in this process, or run as the real command."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pyarrow.parquet as pq

from driftbloom import read_sweep
from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.folder import parts, recording
from driftbloom.experiments.sweeps.rows import make_rows

SMALL = {
    "preset": "archipelago",
    "steps": 30,
    "measure_from": 10,
    "replicates": 3,
    "set": {"size": 20},
    "vary": {"capacity": [10, 40, 80], "support": {"from": 0, "to": 3}, "edges": ["wrap", "bounded"]},
}


def made_here(folder, mapping=SMALL, runs=None):
    """The rows that a cluster would make, for all runs or a range of them, without the cluster."""
    with recording(folder, Design.from_mapping(mapping)) as recorder:
        left = range(recorder.design.runs) if runs is None else runs
        while left:
            rows = make_rows(json.dumps(recorder.design.as_mapping()), left, None, lambda: False)
            recorder.add(rows)
            recorder.flush()
            left = left[len(rows) :]
    return read_sweep(folder)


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
