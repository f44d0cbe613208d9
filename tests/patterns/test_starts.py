"""Scenarios that start from a pattern."""

import copy
import json
import pickle
import shutil

import pytest

from driftbloom import BadInput, World, read_sweep, sweep
from driftbloom.experiments.sweeps.design import Design
from driftbloom.files.scenarios import parse_scenario, scenario_toml
from driftbloom.files.sources import identify
from driftbloom.lab.session import nearby
from driftbloom.patterns import parse_pattern
from driftbloom.runs import start
from driftbloom.systems import registry
from tests.files.worlds import link_of, payload_of
from tests.patterns.worlds import PRESETS, emptied, grown, whole
from tests.plugins import LIFE, installed

GLIDER = "bo$2bo$3o!"
NAMING = '[world]\nsize = 19\npattern = "glider.rle"\n'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "glider.rle").write_text(GLIDER)
    return tmp_path


@pytest.mark.parametrize("preset", PRESETS)
def test_the_start_is_the_pattern_placed_in_the_centre_and_is_kept_everywhere(preset, tmp_path):
    pattern, placed = whole(grown(preset)), emptied(grown(preset), size=40)
    world = World.from_scenario(placed.scenario.changed({"pattern": pattern, "density": 0.9, "field_seed": 77}))
    placed.place(pattern, 4, 7)
    assert (world.fingerprint, world.scenario.settings["field"]) == (placed.fingerprint, "pattern")
    world.step(4)
    world.paint(0, 0)
    world.export(tmp_path / "start.toml")
    assert World.open(tmp_path / "start.toml").scenario == world.scenario == pickle.loads(pickle.dumps(world.scenario))
    for other in (World.from_link(world.link()), copy.copy(world), world):
        assert other.fingerprint == world.fingerprint
        other.reset()
        assert other.fingerprint == placed.fingerprint


def test_every_way_to_give_one(folder, monkeypatch):
    (folder / "named.toml").write_text(NAMING)
    (folder / "inline.toml").write_text("[world]\nsize = 19\nfield = 'pattern'\npattern = '''\n  .O\n  ..O\n  OOO\n'''")
    worlds = [
        World.open(folder / "named.toml"),
        World.open(folder / "inline.toml"),
        World.from_preset("foam", size=19, pattern=GLIDER),
        World.from_preset("foam", size=19, pattern=folder / "glider.rle"),
        World.open("foam", {"size": 19, "field": "pattern"}, pattern=folder / "glider.rle"),
    ]
    monkeypatch.chdir(folder)
    worlds += [World.open("foam", {"size": "19", "pattern": "glider.rle"}), World.open("named.toml")]
    assert all(it.scenario == worlds[0].scenario for it in worlds)
    assert worlds[0].pattern(8, 8, 3, 3).cells.tolist() == parse_pattern(GLIDER.encode()).cells.tolist()


def test_a_new_pattern_resets_and_another_field_drops_it():
    world = World.from_preset("foam", size=19, pattern=GLIDER)
    world.step(2)
    world.configure(pattern=GLIDER, stride=2)
    assert world.generation == 2
    world.configure(pattern="2o!")
    assert (world.generation, world.counts["population"]) == (0, 2)
    world.configure(field="soup")
    assert world.scenario.pattern is None
    assert "#dbw1." in world.link()


def test_a_name_is_never_followed_from_a_link_or_an_upload(folder, monkeypatch):
    monkeypatch.chdir(folder)
    world = World.from_preset("foam", size=19, pattern=GLIDER)
    head = json.loads(payload_of(world.link()))
    head["scenario"]["world"]["pattern"] = "glider.rle"
    (folder / "link.txt").write_text(link_of(json.dumps(head).encode()))
    for attempt in (
        lambda: World.open("link.txt"),
        lambda: identify(NAMING.encode(), "named.toml"),
        lambda: world.configure(pattern="glider.rle"),
    ):
        with pytest.raises(BadInput, match="followed only from a scenario file on disk"):
            attempt()


@pytest.mark.parametrize(
    ("world", "words"),
    [
        ('field = "pattern"', "needs a pattern"),
        ('field = "soup"\npattern = "o!"', 'the field is "soup"'),
        ('size = 19\npattern = "20o!"', "at least 20x1"),
        ('pattern = "gone.rle"', "Cannot read .*gone.rle"),
        ('pattern = ""', "no pattern here"),
        ("pattern = 3", "pattern must be"),
        ('pattern = "x = 1, y = 1\\n3k!"', "In the scenario's pattern: Line 2"),
        ('pattern = "' + "ob" * 200 + '$o!"', "may have 0 MB"),
    ],
)
def test_a_bad_start_names_the_cause(world, words, tmp_path, monkeypatch):
    monkeypatch.setattr(start, "MAX_BYTES", 300)
    (tmp_path / "bad.toml").write_text(f"[world]\n{world}\n")
    with pytest.raises(BadInput, match=words):
        World.open(tmp_path / "bad.toml")


def test_a_cut_export_is_refused():
    pattern = grown("homecoming").pattern(0, 0, 9, 9)
    text = scenario_toml(World.from_preset("homecoming", pattern=pattern).scenario)
    for length in range(text.index("\n# End") - 1):
        with pytest.raises(BadInput):
            parse_scenario(text[:length].encode())


def test_a_pattern_from_another_system_does_not_tie_a_link_to_it():
    assert b"ants" not in payload_of(World.from_preset("foam", pattern=whole(grown("ant-hill"))).link())


def test_a_preset_may_start_from_a_pattern(tmp_path):
    package = shutil.copytree(LIFE / "driftbloom_life", tmp_path / "gliding")
    (package / "__init__.py").write_text((package / "__init__.py").read_text().replace('"life', '"gliding'))
    soup = (package / "presets/life-soup.toml").rename(package / "presets/gliding-soup.toml").read_text()
    (package / "presets/glider.rle").write_text(GLIDER)
    for name, pattern in (("inline", GLIDER), ("named", "glider.rle")):
        text = soup.replace('field = "soup"', f'field = "pattern"\npattern = "{pattern}"')
        (package / f"presets/{name}.toml").write_text(text)
    with installed(tmp_path, {"gliding": "gliding:Life"}):
        assert {"inline", "named"} < registry.presets().keys()
        assert [World.from_preset(name).counts["population"] for name in ("inline", "named")] == [5, 5]


def test_a_sweep_keeps_its_pattern_when_the_file_is_gone(folder):
    design = 'preset = "foam"\nsteps = 1\n[set]\npattern = "glider.rle"\nsize = 20\ndeath = false\nbirth = false\n'
    (folder / "sweep.toml").write_text(design + '[vary]\nfield = ["empty", "pattern"]\n')
    sweep(folder / "sweep.toml", folder / "out", workers=1)
    (folder / "glider.rle").unlink()
    results = read_sweep(folder / "out")
    assert [results.world(run).counts["population"] for run in (0, 1)] == [0, 5]


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"set": {"pattern": "20o!"}, "vary": {"size": [19, 30]}}, "at least 20x1"),
        ({"set": {"pattern": "o!", "field": "disc"}}, 'the field is "disc"'),
        ({"vary": {"field": ["soup", "pattern"]}}, "needs a pattern"),
        ({"vary": {"pattern": ["o!", "2o!"]}}, "one pattern"),
    ],
)
def test_a_sweep_refuses_a_run_that_could_not_start(tables, words):
    with pytest.raises(BadInput, match=words):
        Design.from_mapping({"preset": "foam", "steps": 1, **tables})


def test_nearby_offers_and_fits_a_pattern_only_where_there_is_one():
    scenario = World.from_preset("foam", size=300, pattern="200o!").scenario
    assert (nearby.preview(scenario).layout.width, nearby.preview(scenario).layout.height) == (200, 160)
    assert "pattern" in nearby.around(scenario, "field")
    assert "pattern" not in nearby.around(scenario.changed({"field": "soup"}), "field")
