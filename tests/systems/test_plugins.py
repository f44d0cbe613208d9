"""Systems from other packages: Life, one that moves, and broken ones."""

import io
import shutil
import subprocess
import sys

import numpy as np
import pytest

from driftbloom import BadInput, World, measure, read_pattern
from driftbloom.lattice.geometry import DX, DY
from driftbloom.systems.registry import BUILT_IN, SYSTEMS, presets
from tests.launch import output_of
from tests.plugins import LIFE, installed, installed_life
from tests.reference.ground import draw

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


@pytest.fixture
def with_both(with_life, tmp_path):
    with installed(tmp_path, {"ants": "tests.systems.ants:Ants"}):
        yield


@pytest.mark.skipif(not shutil.which("bgolly"), reason="needs Golly")
@pytest.mark.parametrize(("edges", "topology"), [("wrap", "T"), ("bounded", "P")])
def test_life_agrees_with_golly_for_a_thousand_generations(with_life, tmp_path, edges, topology):
    world = World.from_preset("life-soup", size="128x96", edges=edges)
    rows = "$\n".join("".join("bo"[it] for it in row) for row in world.arrays["alive"])
    header = f"#CXRLE Pos=-64,-48\nx = 128, y = 96, rule = B3/S23:{topology}128,96"
    (tmp_path / "start.rle").write_text(f"{header}\n{rows}!\n")
    command = ["bgolly", "-m", "1000", "-i", "1", "-o", "end.rle", "start.rle"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    populations = [int(line.split(": ")[1].replace(",", "")) for line in said.splitlines() if line[:1].isdigit()]
    assert populations[-1000:] == world.record(1000)["population"].tolist()
    ours, theirs = np.argwhere(world.arrays["alive"]), np.argwhere(read_pattern(tmp_path / "end.rle").cells)
    assert len(ours) > 100
    assert np.array_equal(ours - ours.min(0), theirs - theirs.min(0))


def test_the_example_is_short():
    assert sum(len(it.read_text().splitlines()) for it in LIFE.rglob("*") if it.suffix in (".py", ".toml")) < 100


@pytest.mark.parametrize("preset", ["life-soup", "ant-hill"])
def test_a_plain_system_has_the_timeline_files_links_and_pictures(with_both, preset):
    world = World.from_preset(preset, size="14x11")
    world.step(4)
    held, copy = world.arrays, {name: array.copy() for name, array in world.arrays.items()}
    early = world.fingerprint
    world.step(2)
    world.erase_sites([(x, 2) for x in range(14)])
    world.paint_sites([(1, 2), (2, 2), (1, 2), (3, 2)])
    world.set_edges("bounded")
    world.step(3)
    world.save(file := io.BytesIO())
    for twin in World.load(io.BytesIO(file.getvalue())), World.from_link(world.link()):
        assert (twin.fingerprint, twin.counts) == (world.fingerprint, world.counts)
        assert twin.explain(2, 2) == world.explain(2, 2)
        assert twin.image().tobytes() == world.image().tobytes()
    assert World.verify(io.BytesIO(file.getvalue()))
    assert world.counts["population"] == world.arrays.occupied().sum() > 0
    swatches = np.array([swatch.alive for swatch in world.system.look.swatches])
    assert np.array_equal(swatches[world.picture()], world.arrays.occupied())
    world.seek(4)
    assert world.fingerprint == early
    assert all(np.array_equal(held[name], array) for name, array in copy.items())


def test_life_is_counted_explained_and_measured(with_life):
    world = World.from_preset("life-soup", size=8, field="empty")
    world.place(GLIDER, 0, 0)
    assert [world.explain(*site).summary for site in [(1, 0), (2, 1), (0, 1), (5, 5)]] == [
        "Dies, with 1 living neighbour.",
        "Survives, with 3 living neighbours.",
        "An organism is born here, with 3 living neighbours.",
        "Stays empty, with 0 living neighbours.",
    ]
    assert measure(world).final["clustering"] == 10 / 40
    world.step()
    assert world.counts == {"population": 5, "births": 2, "deaths": 2}
    assert [it.text for it in world.life(0, 1).moments] == ["Born at (0, 1)."]
    assert world.run_until("death", follow=(2, 1)).site == (2, 1)
    assert "period 32" in str(world.run_until("cycle"))
    with pytest.raises(BadInput, match="have no heading"):
        world.paint(5, 5, 2)


@pytest.mark.parametrize("edges", ["wrap", "bounded"])
def test_a_plain_system_can_move_breed_and_draw(with_both, edges):
    world = World.from_preset("ant-hill", edges=edges, field="empty", fertility=0)
    world.paint(12, 1)
    heading = draw(1, 1, 12, 1, 0) >> 61
    assert {name: it.item() for name, it in world.arrays.organisms().items()} == {
        **{"x": 12, "y": 1, "heading": heading, "load": 0, "nest_x": 12, "nest_y": 1}
    }
    assert world.explain(12, 1).destination == (12 + DX[heading], 1 + DY[heading])
    world.erase(12, 1)
    world.paint(12, 1, heading=2)
    world.set_rules(fertility=1)
    world.step()
    assert world.counts == {"population": 2, "births": 1, "deaths": 0, "moved": 1}
    assert world.explain(12, 1).last.parent == (12, 1)
    assert [it.text for it in world.life(13, 1).moments] == ["Painted.", "Had a child at (12, 1)."]
    world.step()
    assert world.counts["deaths"] == (edges == "bounded")
    assert (world.arrays["stream"][1, 12], world.previous_arrays["stream"][1, 12]) == (4, 3)


def test_the_command_line_finds_an_installed_system(with_life):
    assert "Conway's Life" in output_of(sys.executable, "-m", "driftbloom", "run", "life-soup", "--steps", "3")


def test_a_file_that_needs_a_missing_system_says_which_and_imports_nothing(tmp_path):
    with installed_life(tmp_path):
        world = World.from_preset("life-soup", size=8)
        world.save(tmp_path / "world.dbw")
    for source in (tmp_path / "world.dbw", world.link()):
        with pytest.raises(BadInput, match=r"system 'life'.*package to be installed"):
            World.open(source)
    with pytest.raises(BadInput, match="system 'this'"):
        World.from_scenario({"system": "this"})
    assert "this" not in sys.modules


def altered_life(folder, old, new):
    """Life under a module name of its own, with some of its text replaced."""
    package = shutil.copytree(LIFE / "driftbloom_life", folder / folder.name)
    for path in (package / "__init__.py", package / "presets" / "life-soup.toml"):
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    return installed(folder, {"life": f"{folder.name}:Life"})


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("import numpy as np", "import no_such_module", "No module named"),
        ("import numpy as np", "raise SystemExit(3)", "SystemExit"),
        ("class Life(PlainSystem)", "class Life", "neither"),
        ('name = "life"', 'name = "other"', "one name"),
        ("def step", "def stop", "abstract"),
        ("ge=1, le=8, ", "", "'birth' needs"),
        ("fewest", "density", "a setting of the world"),
        ("birth = 3", "birth = 30", "preset 'life-soup', birth must be"),
        ("[rules]", "[rules", "TOMLDecodeError"),
        ('"life-soup"', '"absent"', "absent.toml"),
        ('Trait("alive")', 'Trait("x")', "named 'x'"),
        ('Trait("alive")', 'Trait("alive", high=300)', "fit its dtype"),
        ('Trait("alive")', 'Trait("alive", low=0)', "blank must be outside"),
    ],
)
def test_a_broken_package_is_named_and_breaks_nothing_else(tmp_path_factory, caplog, old, new, words):
    with altered_life(tmp_path_factory.mktemp("broken"), old, new):
        assert list(SYSTEMS) == list(BUILT_IN)
        assert "life-soup" not in presets()
        assert World.from_preset("foam", size=20).counts["population"] > 0
        assert words in caplog.text
        with pytest.raises(BadInput, match=f"'life' is installed, but.*{words}"):
            World.from_scenario({"system": "life"})


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("{}", "must give 'alive'"),
        ('{"alive": alive[1:]}', "in shape"),
        ('{"alive": 2 * alive}', "cannot be 2"),
        ('arrays["alive"].fill(0)', "read-only"),
        ('{"alive": ~alive, "parent": lattice.sites}', "site that was occupied"),
        ('{"alive": alive, "origin": lattice.sites}', "moves = True"),
    ],
)
def test_a_faulty_step_is_told_and_changes_nothing(tmp_path_factory, result, words):
    faulty = f"lattice.random(alive)\n        return {result}\n        survives ="
    with altered_life(tmp_path_factory.mktemp("faulty"), "survives =", faulty):
        world = World.from_preset("life-soup", size=8)
        before = world.fingerprint
        with pytest.raises(BadInput, match=f"failed at generation 0.*{words}"):
            world.step()
        assert world.fingerprint == before


def test_a_step_that_does_not_replay_is_told(tmp_path_factory):
    fickle = 'self.calls = getattr(self, "calls", 0) + 1\n        alive = lattice.sites < self.calls\n'
    with altered_life(tmp_path_factory.mktemp("fickle"), 'alive = arrays["alive"] == 1\n', fickle):
        world = World.from_preset("life-soup", size=20)
        world.step(5)
        with pytest.raises(BadInput, match="depend on its arguments alone"):
            world.organisms()


def test_a_package_may_import_all_of_driftbloom(tmp_path_factory):
    with altered_life(tmp_path_factory.mktemp("eager"), "import numpy as np", "from driftbloom import World, sweep"):
        code = "from driftbloom import sweep, World; print(World.from_preset('life-soup'))"
        assert "Conway's Life" in output_of(sys.executable, "-c", code)
