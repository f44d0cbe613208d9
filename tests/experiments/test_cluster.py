"""Real processes, on loopback."""

import json
import os
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
import tomli_w
from distributed import Client

from driftbloom import BadInput, read_sweep, sweep
from driftbloom.cli.interrupts import listening
from driftbloom.experiments.running import cluster, dispatch
from driftbloom.experiments.running.cluster import local
from driftbloom.experiments.sweeps.rows import row
from driftbloom.systems.registry import DEFAULT_SYSTEM
from tests.experiments.sweeping import SMALL, ended, made_here, process, rows_on_disk, wait_until

LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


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
    with listening(), pytest.raises(KeyboardInterrupt), local(0, DEFAULT_SYSTEM):
        pass
    assert [it.status.name for it in schedulers] == ["closed"]


def test_workers_that_keep_ending_are_given_up():
    with cluster.Keeper([sys.executable, "-S", "-c", ""]) as keeper:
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
    expected = made_here(tmp_path / "here", mapping).table()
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
        sweep(mapping, "out", scheduler=address, progress=stop)
    assert 40 <= rows_on_disk(tmp_path / "out") < 120
    assert sweep(mapping, "out", scheduler=address, progress=lose_a_worker).table() == expected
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
        assert (waiting.wait(), line.endswith(f"{cluster.KEPT}\n")) == (1, True)


def test_an_address_with_no_scheduler_is_bad_input(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{deaf.getsockname()[1]}", "tcp://127.0.0.1:port", ""):
            with pytest.raises(BadInput, match="No Dask scheduler answers at"):
                sweep(SMALL, tmp_path, scheduler=address)


def test_the_local_cluster_takes_no_work_without_its_key():
    with local(1, DEFAULT_SYSTEM) as cluster:
        address = cluster.client.scheduler.address
        assert cluster.client.submit(abs, -1).result() == 1
        with pytest.raises(OSError, match=r"closed|Timed out"):
            Client(address.replace("tls:", "tcp:"), timeout=1, set_as_default=False)
        assert cluster.client.security.get_listen_args("scheduler")["ssl_context"].verify_mode == ssl.CERT_REQUIRED
