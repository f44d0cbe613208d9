"""`driftbloom compare`."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from driftbloom import Pair, World, compare
from tests.cli.calls import call


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world = World.from_preset("archipelago", size=24)
    world.step(5)
    world.save("a.dbw")
    return world


@pytest.mark.parametrize(("name", "value"), [("capacity", 5), ("heading_seed", 9)])
def test_settings_change_the_second_world(world, name, value):
    printed = call(f"compare a.dbw --set {name}={value} --steps 6").stdout
    call(f"compare a.dbw --set {name}={value} --steps 6 --out table.csv")
    assert Path("table.csv").read_text() == printed
    twin = world.fork()
    twin.configure(**{name: value})
    twin.seek(5)
    table, written = compare(world, twin, 6), np.genfromtxt("table.csv", int, delimiter=",", names=True)
    assert all(np.array_equal(written[name], column) for name, column in table.items())
    assert table["differing"][-1]


def test_a_pair_goes_on_from_its_file_or_link_and_says_why(world):
    y, x = np.argwhere(world.arrays["entry"] >= 0)[0]
    link = call(f"compare a.dbw --erase {x},{y} --steps 3 --out pair.dbw --link").stdout.split()[-1]
    assert call("compare pair.dbw --steps 2").stdout == call(f"compare {link} --steps 2").stdout
    j, i = np.argwhere(Pair.open("pair.dbw").differing())[0]
    assert f"generation 5 erased ({x}, {y})" in call(f"compare pair.dbw --steps 0 --why {i},{j}").stdout
    assert "one world is needed" in call("run pair.dbw --steps 1", 2).stderr


def test_the_earlier_world_catches_up(world):
    world.seek(2)
    world.save("b.dbw")
    result = call("compare b.dbw a.dbw --steps 0")
    assert result.stdout.splitlines()[1].startswith("5,0,")
    assert "catches up" in result.stderr


@pytest.mark.usefixtures("world")
def test_plots_and_videos():
    call("compare a.dbw --set support=1 --steps 4 --out plot.png")
    call("compare a.dbw --set support=1 --steps 4 --out pair.gif")
    with Image.open("plot.png") as plot, Image.open("pair.gif") as film:
        assert (plot.size, film.n_frames, film.width // film.height) == ((1200, 600), 5, 3)


@pytest.mark.usefixtures("world")
@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("a.dbw foam", "one system"),
        ("a.dbw --set size=30", "one size"),
        ("a.dbw --out a.dbw", "would overwrite"),
        ("a.dbw --out x.txt", "must end in"),
        ("a.dbw --why 99,1", "outside the world"),
        ("a.dbw --erase 3", "takes X,Y"),
    ],
)
def test_refusals(line, reason):
    assert reason in call(f"compare {line} --steps 1", 2).stderr
