import itertools
import pickle
from types import SimpleNamespace

import pytest

from driftbloom import BadInput
from driftbloom.experiments.running import jobs
from driftbloom.experiments.running.build import build
from driftbloom.experiments.running.dispatch import Backlog


def long(number, progress):
    for done in range(10):
        progress(done, 10)
    return [{"square": number**2}]


def test_a_task_hands_in_what_it_has_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(jobs, "TASK_SECONDS", -1)
    assert jobs.do_jobs(long, range(5, 50)).rows == {5: [{"square": 25}]}


def test_a_finished_row_does_not_wait_for_a_long_job(monkeypatch):
    monkeypatch.setattr(jobs, "TASK_SECONDS", 10**9)
    monkeypatch.setattr(jobs, "monotonic", itertools.count().__next__)
    assert list(jobs.do_jobs(long, range(3)).rows) == [0]


def test_an_unwanted_task_stops():
    assert jobs.do_jobs(long, range(3), lambda: True).rows == {}


def test_every_task_checks_its_worker_s_build(monkeypatch):
    worker = SimpleNamespace(address="here", state=SimpleNamespace(tasks={}))
    monkeypatch.setattr("distributed.worker.get_worker", lambda: worker)
    monkeypatch.setattr("distributed.worker.thread_state", SimpleNamespace(key="task"))
    assert list(jobs.task(pickle.dumps(long), range(1), build()).rows) == [0]
    with pytest.raises(BadInput, match=r"but this is 9\.9"):
        jobs.task(pickle.dumps(long), range(1), "9.9")


def test_the_backlog_gives_out_each_job_once():
    backlog = Backlog([range(3), range(5, 6), range(7, 8)])
    first = backlog.take(2)
    backlog.give_back(first[1:])
    assert len(backlog) == 4
    assert [list(backlog.take(9)) for _ in range(4)] == [[1], [2], [5], [7]]
    assert not backlog
