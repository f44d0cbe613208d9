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
    shutil.copytree(PACKAGE, tmp_path / "driftbloom", ignore=shutil.ignore_patterns("lab", "__pycache__"))

    def start(cache="cache", first="", **settings):
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / cache), **settings}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-B", "-c", first + SOW], cwd=tmp_path, env=environment, **pipes)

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


def test_kernels_are_compiled_even_where_the_user_has_turned_numba_off(start):
    still_off = "import numba, driftbloom.lattice.fields; f = lambda: 0; assert numba.njit(f) is f"
    assert finish(start(first=still_off, NUMBA_DISABLE_JIT="1"))[0] == finish(start("other"))[0]


NO_HOME = """
import os, pwd
for name in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
    os.environ.pop(name, None)
pwd.getpwuid = {}.__getitem__
"""


@pytest.mark.skipif(os.name == "nt", reason="every user has a home there")
def test_a_user_with_no_home_is_told_what_to_set_and_gets_no_stray_folder(start, tmp_path):
    _, said = finish(start(first=NO_HOME))
    assert "no home folder" in said
    assert "NUMBA_CACHE_DIR" in said
    assert [path.name for path in tmp_path.iterdir()] == ["driftbloom"]


def test_a_tilde_in_the_name_of_the_cache_is_the_home_folder(start, tmp_path):
    finish(start(NUMBA_CACHE_DIR="~/kernels", HOME=str(tmp_path / "home")))
    assert list((tmp_path / "home/kernels/driftbloom").iterdir())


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
