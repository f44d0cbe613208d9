"""The user's own measures in a sweep."""

import csv
import json
import math
import pickle
import statistics
import threading
from types import SimpleNamespace

import pytest
from PIL import Image

from driftbloom import BadInput, read_sweep, sweep
from driftbloom.experiments.sweeps.functions import packed
from tests.experiments.sweeping import SMALL, made_here, process

CELL = """
import abc, dataclasses, enum, functools, math, operator, pathlib, re
import numba, numpy as np
from numpy import hypot, mean
LIMIT, WEIGHTS, NAMES = 1, np.array([2.0]), {"a", "b", "c"}
class Side(enum.Enum):
    LEFT = 3
@dataclasses.dataclass
class Scaled(abc.ABC):
    by: float
    def __call__(self, value: float): return self.by * value + self.extra + self.more()
    @property
    def extra(self): return 4
    @staticmethod
    def more(): return 11
@functools.cache
def deep(n): return 5 if n == 0 else deep(n - 1)
@numba.njit
def fast(n): return n + 12
def closed(by): return lambda: by
scaled, six, power, get = Scaled(7), closed(6), functools.partial(pow, 8), operator.attrgetter("width")
path, pattern, rng = pathlib.Path("x"), re.compile("y"), np.random.default_rng(13)
def f(world, default=9):
    return [np.sum(WEIGHTS) + LIMIT + len(NAMES) + Side.LEFT.value + scaled(deep(six())) for _ in range(10)][0] + (
        power(get(world)) + mean(hypot(1.5, math.pi)) + fast(0) + rng.random() + bool(pattern.match(path.name)))
"""
DIGEST = "from driftbloom.experiments.sweeps.functions import packed\nprint(packed({'f': f})[0]['f']['code'])"


def stored(cell):
    exec(cell, scope := {"__name__": "__main__"})
    return packed({"f": scope["f"]})[0]["f"]["code"]


def test_a_function_is_the_same_in_another_process_place_and_layout(tmp_path):
    (tmp_path / "script.py").write_text("# moved down\n" + CELL.replace("9):", '9):\n    "Words."') + DIGEST)
    with process("script.py", cwd=tmp_path) as script:
        assert script.communicate() == (stored(CELL) + "\n", "")


@pytest.mark.parametrize(
    "old",
    [
        "LIMIT, WEIGHTS, NAMES = 1",
        "[2.0",
        "= 3",
        "return 4",
        "return 5",
        "(6",
        "(7",
        ", 8",
        "=9",
        "(10",
        "11",
        "12",
        "13",
    ],
)
def test_a_change_to_anything_that_a_function_uses_makes_it_another(old):
    assert stored(CELL.replace(old, old + "1")) != stored(CELL)


def test_a_script_s_function_works_where_the_script_is_unknown():
    exec(CELL, scope := {"__name__": "__main__"})
    sent, world = pickle.loads(packed({"f": scope["f"]})[1])["f"], SimpleNamespace(width=2)
    assert sent(world) == scope["f"](world)


def test_a_function_s_own_module_counts_as_far_as_it_is_used(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "helping.py").write_text("SCALE = OTHER = 1\ndef helper(world): return SCALE")
    before = stored(cell := "import helping\ndef f(world): return helping.helper(world)")
    assert stored(cell + "\nhelping.OTHER = 2") == before != stored(cell + "\nhelping.SCALE = 2")


def test_own_measures_get_columns_a_summary_and_panels(tmp_path):
    calls = []

    def remembering(world):
        calls.append(None)
        return len(calls)

    measures = {
        "a.b $^$": lambda world: world.counts["population"],
        "calls": remembering,
        "large": lambda world: (world.counts["population"] > 60) or None,
    }
    mapping = SMALL | {"vary": {"capacity": [10, 80], "support": [0, 3]}}
    rows = sweep(mapping, tmp_path, measures=measures, workers=1).table().to_pylist()
    for it in rows:
        assert (it["final_a.b $^$"], it["mean_a.b $^$"]) == (it["population"], pytest.approx(it["mean_population"]))
        assert (it["final_calls"], it["mean_calls"], math.isnan(it["final_large"])) == (21, 11, it["population"] <= 60)
    for line in csv.DictReader((tmp_path / "summary.csv").read_text().splitlines()):
        own = [it["population"] for it in rows if it["point"] == int(line["point"])]
        assert float(line["final_a.b $^$"]) == pytest.approx(statistics.mean(own))
        assert line["final_large"] == ("1" if max(own) > 60 else "")
    assert Image.open(tmp_path / "phase-diagram.png").height > 3000
    manifest = json.loads((tmp_path / "sweep.json").read_text())
    assert (manifest["format"], set(manifest["sweep"]["measures"]["calls"])) == (2, {"description", "code"})
    read_sweep(tmp_path).diagram(tmp_path / "one.png", measure="mean_large")


@pytest.mark.parametrize("other", [{}, {"one": lambda world: 2}, {"two": lambda world: 1}])
def test_resuming_with_other_measures_is_refused(tmp_path, other):
    made_here(tmp_path, runs=range(1), measures={"one": lambda world: 1})
    with pytest.raises(BadInput, match="holds a different sweep: measures"):
        sweep(SMALL, tmp_path, measures=other)
    assert len(made_here(tmp_path, runs=range(2), measures={"one": lambda world: 1}).table()) == 2


def test_a_failing_measure_names_its_run_and_leaves_the_folder_free(tmp_path):
    with pytest.raises(BadInput, match=r"In run \d+: The measure 'x' failed at generation 10: KeyError"):
        sweep(SMALL, tmp_path, measures={"x": lambda world: world.counts["x"]}, workers=1)
    assert len(made_here(tmp_path, runs=range(1), measures={"x": lambda world: 1}).table()) == 1


def test_measures_that_a_sweep_cannot_take_are_refused_at_once(tmp_path):
    lock = threading.Lock()
    for measures, words in [({"x": lambda world: lock.locked()}, "cannot be sent"), ({"density_low": len}, "interval")]:
        with pytest.raises(BadInput, match=words):
            sweep(SMALL, tmp_path / "out", measures=measures)
    assert not (tmp_path / "out").exists()
