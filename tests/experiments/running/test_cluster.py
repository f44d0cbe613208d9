"""Real processes, on loopback."""

import json
import os
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib import import_module

import dask.config as dask_config
import psutil
import pytest
import tomli_w
from distributed import Client, LocalCluster

from driftbloom import BadInput, read_sweep, sweep
from driftbloom.cli.interrupts import listening
from driftbloom.experiments.running import cluster, dispatch, processes
from driftbloom.experiments.running.build import PACKAGE
from driftbloom.experiments.running.folder import Kind, claimed
from driftbloom.experiments.running.runner import KEPT, ClusterFailed, Runner
from driftbloom.experiments.sweeps.rows import row
from tests.experiments.sweeping import SMALL, ended, made_here, process, rows_on_disk, wait_until

LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
TRIES = Kind("search", "finds", "try")


def test_a_script_needs_no_guard_and_gets_the_rows_of_one_process(tmp_path):
    expected = made_here(tmp_path / "here").table()
    (tmp_path / "script.py").write_text(
        f"import driftbloom\nprint('once')\ndriftbloom.sweep({SMALL}, 'out', workers=2)"
    )
    with process("script.py", cwd=tmp_path) as script:
        assert script.communicate() == ("once\n", "")
    assert read_sweep(tmp_path / "out").table() == expected
    assert (tmp_path / "out/summary.csv").exists()
    assert (tmp_path / "out/phase-diagram.png").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_a_million_runs_start_on_loopback_and_survive_each_way_of_stopping(tmp_path):
    million = SMALL | {"replicates": 42_000, "steps": 300}
    (tmp_path / "sweep.toml").write_text(tomli_w.dumps(million))
    out = tmp_path / "out"
    command = ("-m", "driftbloom", "sweep", tmp_path / "sweep.toml", "--out", out, "--workers", 1)

    def more_rows(running):
        before = rows_on_disk(out)
        wait_until(lambda: rows_on_disk(out) > before or running.poll() is not None)
        assert running.poll() is None, running.stderr.read()

    with process(*command) as first:
        more_rows(first)
        (worker,) = first.children()
        listening = [it for each in (first, worker) for it in each.net_connections() if it.status == psutil.CONN_LISTEN]
        assert {it.laddr.ip for it in listening} == {"127.0.0.1"}
        with pytest.raises(BadInput, match="Another sweep is writing"):
            sweep(million, out)
        first.kill()
        wait_until(lambda: ended(worker))

    with process(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as second:
        more_rows(second)
        (lost,) = second.children()
        lost.kill()
        (worker,) = wait_until(lambda: [child for child in second.children() if child != lost])
        for _ in range(2):  # the first file may hold the lost worker's last rows
            more_rows(second)
        second.send_signal(signal.SIGINT)
        assert second.communicate() == (
            "",
            "Interrupted. Finished runs are kept, and the same command does the rest.\n",
        )
        assert second.returncode == 130
        assert ended(worker)

    results = read_sweep(out)
    rows = results.table().to_pylist()
    assert len({it["run"] for it in rows}) == len(rows)
    assert rows[::20] == [row(results.design, it["run"]) for it in rows[::20]]


@pytest.mark.parametrize("moment", ["__enter__", "__exit__"])
def test_ctrl_c_never_leaves_the_scheduler_half_started_or_half_closed(moment, monkeypatch):
    schedulers, method = [], getattr(cluster.LocalCluster, moment)

    def interrupted(scheduler, *arguments):
        schedulers.append(scheduler)
        signal.raise_signal(signal.SIGINT)
        return method(scheduler, *arguments)

    monkeypatch.setattr(cluster.LocalCluster, moment, interrupted)
    with listening(), pytest.raises(KeyboardInterrupt), Runner(workers=1) as runner:
        runner.cluster()
    assert [it.status.name for it in schedulers] == ["closed"]


def test_workers_that_keep_ending_are_given_up():
    with processes.Keeper([sys.executable, "-S", "-c", ""]) as keeper:
        keeper.join(100)
        assert not keeper.is_alive()


@pytest.fixture
def dask(tmp_path):
    """A real `dask scheduler`: its address, and a function that adds a `dask worker` with a folder of its own."""
    with ExitStack() as stack:
        contact = tmp_path / "scheduler.json"
        stack.enter_context(
            process("-m", "dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", contact, **SILENT)
        )
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]

        def add_worker(name, **environment):
            (home := tmp_path / name).mkdir()
            options = ("--nthreads", 1, "--no-nanny", "--local-directory", home, *LOOPBACK)
            command = process(
                "-m", "dask", "worker", address, *options, cwd=home, env=os.environ | environment, **SILENT
            )
            return stack.enter_context(command)

        yield address, add_worker


def test_an_existing_cluster_finishes_a_stopped_sweep_despite_a_lost_worker(tmp_path, monkeypatch, dask):
    address, add_worker = dask
    monkeypatch.setattr(dispatch, "TASK_SECONDS", 0.005)  # many tasks, so that the lost worker holds some
    mapping = SMALL | {"replicates": 10}
    workers = [add_worker("one"), add_worker("two")]
    (tmp_path / "only_here.py").write_text("def columns(world):\n    return world.width\n")
    monkeypatch.syspath_prepend(tmp_path)
    measures = {"columns": import_module("only_here").columns, "half": lambda world: world.generation / 2}
    expected = made_here(tmp_path / "here", mapping, measures=measures).table()
    with cluster.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)
    monkeypatch.chdir(tmp_path)  # "out" means nothing where the workers are

    def stop(done, total):
        if done >= 40:
            raise KeyboardInterrupt

    def lose_a_worker(done, total):
        if done >= 120 and len(workers) == 2:
            workers.pop().kill()

    with pytest.raises(KeyboardInterrupt):
        sweep(mapping, "out", scheduler=address, measures=measures, progress=stop)
    assert 40 <= rows_on_disk(tmp_path / "out") < 120
    assert sweep(mapping, "out", scheduler=address, measures=measures, progress=lose_a_worker).table() == expected
    assert len(workers) == 1

    (older := tmp_path / "site/driftbloom-0.0.1.dist-info").mkdir(parents=True)
    (older / "METADATA").write_text("Metadata-Version: 2.1\nName: driftbloom\nVersion: 0.0.1\n")
    add_worker("old", PYTHONPATH=str(older.parent))
    with cluster.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)
    with pytest.raises(BadInput, match=r"The worker at tcp://127.0.0.1:\d+ has driftbloom 0.0.1, but this is"):
        sweep(mapping, "refused", scheduler=address)
    assert rows_on_disk(tmp_path / "refused") == 0


def test_a_lost_scheduler_is_one_line(tmp_path, dask):
    address, _ = dask
    (tmp_path / "sweep.toml").write_text(tomli_w.dumps(SMALL))
    with process(
        "-m", "driftbloom", "sweep", "sweep.toml", "--out=out", "--scheduler", address, cwd=tmp_path
    ) as waiting:
        assert "no workers yet" in waiting.stderr.readline()
        (scheduler,) = (it for it in psutil.Process().children() if str(tmp_path / "scheduler.json") in it.cmdline())
        scheduler.kill()
        (line,) = waiting.stderr.readlines()
        assert (waiting.wait(), line.endswith(f"{KEPT}\n")) == (1, True)


def test_an_address_with_no_scheduler_is_bad_input(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{deaf.getsockname()[1]}", "tcp://127.0.0.1:port", ""):
            with pytest.raises(BadInput, match="No Dask scheduler answers at"):
                sweep(SMALL, tmp_path, scheduler=address)


def test_the_local_cluster_takes_no_work_without_its_key():
    with Runner(workers=1) as runner:
        cluster = runner.cluster()
        address = cluster.client.scheduler.address
        assert cluster.client.submit(abs, -1).result() == 1
        with pytest.raises(OSError, match=r"closed|Timed out"):
            Client(address.replace("tls:", "tcp:"), timeout=1, set_as_default=False)
        assert cluster.client.security.get_listen_args("scheduler")["ssl_context"].verify_mode == ssl.CERT_REQUIRED


def test_local_workers_run_the_checkout_that_the_caller_imported(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "other/driftbloom", ignore=shutil.ignore_patterns("__pycache__", "lab"))
    rows = tmp_path / "other/driftbloom/experiments/sweeps/rows.py"
    rows.write_text(rows.read_text().replace("world.fingerprint", "'from the other'"))
    (tmp_path / "script.py").write_text(
        "import sys\nsys.path.insert(0, 'other')\nfrom driftbloom import sweep\ndel sys.path[0]\n"
        "print(sweep({'preset': 'archipelago', 'steps': 1}, 'out').table()['fingerprint'][0])"
    )
    with process("script.py", cwd=tmp_path) as script:
        assert script.communicate() == ("from the other\n", "")


def test_a_search_goes_in_rounds_on_one_cluster_stops_on_time_and_resumes(tmp_path):
    def round_after(best):
        return lambda number, progress: [{"score": best + number, "worker": os.getpid()}]

    def endless(number, progress):
        while True:
            progress(0, 1)
            time.sleep(0.01)

    def search(runner, writer):
        best = 0
        for numbers in (range(10), range(10, 20), range(20, 30)):
            assert runner.run(round_after(best), numbers, writer)
            best = max(writer.parts.table(["score"], numbers)["score"].to_pylist())
        return best

    with Runner(workers=1) as runner, claimed(tmp_path, TRIES, {}) as writer:
        assert search(runner, writer) == 9 + 19 + 29
        assert not runner.run(endless, range(30, 10**9), writer, deadline=time.monotonic() + 0.3)
        assert runner.run(round_after(0), range(30, 31), writer)  # so the endless jobs have let the worker go
        with pytest.raises(ClusterFailed, match="could not make try 40: ZeroDivisionError"):
            runner.run(lambda number, progress: [{"score": 1 // (number - 40), "worker": 0}], range(40, 41), writer)
        assert len(writer.parts.table()["worker"].unique()) == 1
    with Runner(scheduler="not needed") as runner, claimed(tmp_path, TRIES, {}) as writer:
        assert search(runner, writer) == 9 + 19 + 29


def test_an_adaptive_cluster_grows_from_nothing_and_its_late_workers_are_used(tmp_path):
    def job(number, progress):
        from distributed import get_worker

        time.sleep(0.5)
        return [{"worker": get_worker().address}]

    def stop_at_three_workers(done, total):
        if done and len(writer.parts.table(["worker"])["worker"].unique()) == 3:
            raise KeyboardInterrupt

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=0, threads_per_worker=1, processes=False, **options) as adaptive:
        adaptive.adapt(minimum=0, maximum=3, interval="100ms")
        with pytest.raises(KeyboardInterrupt), Runner(adaptive.scheduler_address) as runner:  # noqa: SIM117
            with claimed(tmp_path, TRIES, {}) as writer:
                runner.run(job, range(1000), writer, stop_at_three_workers, time.monotonic() + 60)


def test_a_frozen_scheduler_is_told_of_and_then_given_up(tmp_path, monkeypatch, caplog, dask):
    address, _ = dask
    for name, seconds in {"WARN": 0.3, "GIVE_UP": 2, "CLOSE": 0.2}.items():
        monkeypatch.setattr(cluster, f"{name}_SECONDS", seconds)
    (scheduler,) = (it for it in psutil.Process().children() if str(tmp_path / "scheduler.json") in it.cmdline())

    def freeze(done, total):
        if "no workers yet" in caplog.text:
            scheduler.suspend()

    with pytest.raises(ClusterFailed, match="has not answered for 2 s"):
        sweep(SMALL, tmp_path / "out", scheduler=address, progress=freeze)
    assert "Waiting up to 2 s" in caplog.text


def test_tls_without_certificates_is_bad_input(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tls://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(BadInput, match="needs certificates"):
            sweep(SMALL, tmp_path, scheduler=address)
        missing = {f"distributed.comm.tls.{key}": str(tmp_path / "none.pem") for key in ("ca-file", "client.cert")}
        with dask_config.set(missing), pytest.raises(BadInput, match="cannot be read"):
            sweep(SMALL, tmp_path, scheduler=address)


@pytest.mark.parametrize(("gigabytes", "job_memory", "workers"), [(64, 0, 32), (1, 0, 3), (2, 2**29, 2), (0.1, 0, 1)])
def test_no_more_workers_start_than_memory_holds(monkeypatch, gigabytes, job_memory, workers):
    monkeypatch.setattr(processes, "cpu_count", lambda: 32)
    monkeypatch.setattr(processes, "memory_limit", lambda: int(gigabytes * 2**30))
    assert processes.default_workers(job_memory) == workers
