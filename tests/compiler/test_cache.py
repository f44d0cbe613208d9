"""The kernel cache, tried on a copy of the package with one small kernel."""

import os
import shutil
import subprocess
import sys

import pytest

from driftbloom.compiler.cache import PACKAGE

SOW = """
from driftbloom.lattice.fields import starting_sites
from driftbloom.runs.scenario import Scenario
print(sum(int(sites.sum()) for sites in starting_sites(Scenario.from_preset("foam").layout)))
"""


@pytest.fixture
def start(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "driftbloom", ignore=shutil.ignore_patterns("static", "__pycache__"))

    def start(cache="cache"):
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / cache)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-B", "-c", SOW], cwd=tmp_path, env=environment, **pipes)

    return start


def finish(process):
    result, messages = process.communicate()
    assert process.returncode == 0, messages
    return int(result), messages


def test_two_processes_compile_at_once_and_later_ones_not_at_all(start):
    (first, said), (second, also_said) = map(finish, [start(), start()])
    assert "Compiling" in said + also_said
    assert first == second
    assert finish(start()) == (first, "")


def test_a_change_in_another_module_compiles_again(start, tmp_path):
    before, _ = finish(start())
    streams = tmp_path / "driftbloom/lattice/streams.py"
    streams.write_text(streams.read_text().replace("FIELD_LANE, TRAITS_LANE = 0, 1", "FIELD_LANE, TRAITS_LANE = 1, 0"))
    after, said = finish(start())
    assert after != before
    assert "Compiling" in said


def test_a_damaged_or_unwritable_cache_only_costs_a_compilation(start, tmp_path):
    expected, _ = finish(start())
    (stored,) = (tmp_path / "cache/driftbloom").iterdir()
    damaged = bytearray(stored.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    stored.write_bytes(damaged)
    result, said = finish(start())
    assert (result, "Compiling" in said) == (expected, True)

    (tmp_path / "a file").touch()  # not even root can make a folder in it
    result, said = finish(start("a file/cache"))
    assert (result, "cannot be kept" in said) == (expected, True)
