"""Kernels built another way must give the same runs."""

import os
import subprocess
import sys

import numpy as np

from driftbloom import World
from driftbloom.compiler.policy import entry
from driftbloom.lattice.votes import voted_direction
from tests.systems import tour

OUT_OF_BOUNDS = """
import numpy as np, pytest
from driftbloom.compiler.policy import entry
from driftbloom.compiler.lanes import loader, total
load = loader(8)
@entry
def read(array, one, eight):
    return array[one] + total(load(array, eight))
assert read(np.ones(16, np.int64), 15, 8) == 9
for indices in ((16, 0), (-1, 0), (0, 9), (0, -1)):
    with pytest.raises(IndexError):
        read(np.ones(16, np.int64), *indices)
"""


def python(tmp_path, *arguments, **settings):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path), **settings}
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_bounds_check_catches_reads_past_either_end(tmp_path):
    assert python(tmp_path, "-c", OUT_OF_BOUNDS + "print('caught')", NUMBA_BOUNDSCHECK="1") == "caught\n"


def test_kernels_stay_in_bounds(tmp_path):
    assert python(tmp_path, tour.__file__, NUMBA_BOUNDSCHECK="1").split() == list(tour.tour())


def test_a_generic_processor_gives_the_same_fingerprints(tmp_path):
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    assert python(tmp_path, tour.__file__, **generic).split() == list(tour.tour())


def test_only_the_system_in_use_is_loaded(tmp_path):
    program = "import sys, driftbloom; driftbloom.World.from_preset('foam', field='empty'); print(*sys.modules)"
    modules = python(tmp_path, "-c", program).split()
    assert [name for name in modules if name.endswith(".kernels")] == ["driftbloom.systems.bloom.kernels"]


def test_compiled_votes_do_not_overflow_in_the_largest_body(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    compiled = entry(voted_direction)
    for votes, direction in (([15994428, 0, 38613965], 2), ([6625109, 0, 15994428], 1), ([0, 2**25, 2**25], -1)):
        assert compiled(np.array(votes + [0] * 5, np.int32), 0) == direction


def test_erasing_and_painting_without_a_step_never_outgrows_the_list():
    world = World.from_preset("archipelago", size=8, density=1)
    everywhere = np.argwhere(np.ones((8, 8)))
    for _ in range(200):
        world.erase_sites(everywhere)
        world.paint_sites(everywhere, heading=3)
    assert (world.arrays["stream"] == 201).all()
    assert (world.arrays["heading"] == 3).all()
    assert world.counts["population"] == 64
