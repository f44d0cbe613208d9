"""Scenario files, `World.open` and `World.export`."""

import csv
import tomllib
from pathlib import Path

import numpy as np
import pytest

from driftbloom import BadInput, World, read_pattern
from driftbloom.files.scenarios import parse_scenario, scenario_toml
from driftbloom.files.sources import identify
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.registry import presets
from tests.files.worlds import PRESETS, eventful

FIXTURES = Path(__file__).with_name("fixtures")
# Written once, when each format version was new. They must open for ever, so never write them again.
KEPT = {
    "bloom-1.dbw": "69713afc8a8d",
    "bloom-1.link": "69713afc8a8d",
    "chains-1.dbw": "7c048b35bb3f",
    "chains-1.link": "7c048b35bb3f",
    "chains-2.dbw": "df6e41b4b5a0",
    "chains-2.link": "df6e41b4b5a0",
    "scenario-2.toml": "159a2d907065",
    "scenario-1.toml": "43c9d8b80bd8",
}


@pytest.fixture
def glider(tmp_path):
    (tmp_path / "glider.rle").write_text("bo$2bo$3o!")
    return tmp_path / "glider.rle"


@pytest.mark.parametrize("name", KEPT)
def test_files_of_every_version_open(name):
    assert World.open(FIXTURES / name).fingerprint == KEPT[name]
    assert not name.endswith(".dbw") or World.verify(FIXTURES / name)


def test_patterns_of_every_version_open():
    assert read_pattern(FIXTURES / "pattern-1.rle").headings.tolist() == [[0, 1, 2, 3], [-1] * 4, [4, 5, 6, 7]]
    assert read_pattern(FIXTURES / "pattern-2.rle") == World.open(FIXTURES / "scenario-2.toml").scenario.pattern


def test_every_preset_goes_to_toml_and_back():
    for name in presets():
        text = scenario_toml(scenario := Scenario.from_preset(name))
        assert parse_scenario(text.encode()) == Scenario.from_mapping(tomllib.loads(text)) == scenario


@pytest.mark.parametrize(
    "text",
    [*(scenario_toml(Scenario.from_preset(name)) for name in PRESETS), (FIXTURES / "scenario-1.toml").read_text()],
    ids=[*PRESETS, "no closing line"],
)
def test_an_exported_scenario_is_refused_wherever_a_cut_takes_a_setting(text):
    settings = text.partition("\n\n# End")[0].rstrip()
    for length in range(len(settings)):
        with pytest.raises(BadInput):
            identify(text[:length].encode(), "cut.toml")
    assert parse_scenario(text.rstrip().replace("\n", "\r\n").encode()) == parse_scenario(text.encode())


def test_an_exported_scenario_may_be_edited():
    new, old = scenario_toml(Scenario.from_preset("archipelago")), (FIXTURES / "scenario-1.toml").read_text()
    edited = [
        new.replace("home_rebirth = true\n", ""),
        new.replace("capacity = 80\n", "") + "capacity = 7",
        *(text.replace("support = 1\n", "") for text in (new, old)),
        *(text.partition("[rules]")[0] + "[rules]\ncapacity = 7" for text in (new, old)),
    ]
    for text in edited:
        assert parse_scenario(text.encode()) == Scenario.from_mapping(tomllib.loads(text))


@pytest.mark.parametrize(("data", "words"), [(b"", "empty"), (b"Dear all", "'Dear all'"), (b"\x89PNG\0", "binary")])
def test_a_text_that_is_nothing_known(data, words):
    with pytest.raises(BadInput, match=f"not a saved world, a scenario, a link or a pattern: .*{words}"):
        identify(data)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    world = eventful("foam")
    world.save("~/run.dbw")
    world.export(Path("~/all.rle"))
    world.render("~/still.png")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["all.rle", "run.dbw", "still.png"]
    assert World.load("~/run.dbw").fingerprint == World.open("~/run.dbw").fingerprint == world.fingerprint
    assert read_pattern("~/all.rle").cells.sum() == world.counts["population"]
    with pytest.raises(BadInput, match="Cannot read ~nobody-at-all/run"):
        World.open("~nobody-at-all/run.dbw")


def test_a_scenario_saved_on_windows():
    data = b'\xef\xbb\xbf# caf\xe9\r\nsystem = "drifting-chains"\r\n[rules]\r\n\tcapacity = 7\r\n'
    assert parse_scenario(data) == Scenario.from_preset("archipelago").changed({"capacity": 7})


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "no settings"),
        (b"[rules]\nsense = clockwise", "line 2.*sense = clockwise"),
        (b'preset = "foam"', "names a `system`, not a preset"),
        (b"[rules]\nstrid = 2", "Did you mean 'stride'"),
        (b"[rules]\nstrength = nan", "strength must be a number from 0 to 1"),
        (b"# Driftbloom scenario, format 3\nnew = 1", "newer Driftbloom"),
        (b"a = " + b"[" * 5000, "nested too deeply|not valid TOML"),
        (b"a." * 5000 + b"a = 1", "nested too deeply"),
        (b"#" * 2**24, "at most 9 MB"),
    ],
    ids=range(9),
)
def test_a_bad_scenario_names_the_file_and_the_cause(data, words, tmp_path):
    (tmp_path / "bad.toml").write_bytes(data)
    with pytest.raises(BadInput, match=f"bad.toml: .*({words})"):
        World.open(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("source", "words"), [("fom", "Did you mean 'foam'"), ("gone.dbw", "Cannot read gone.dbw"), (".", "Cannot read")]
)
def test_a_source_that_is_not_there(source, words):
    with pytest.raises(BadInput, match=words):
        World.open(source)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("#C LINK\nx = 3, y = 3\nbo$2bo$3o!", "Pattern"),
        ("x = 3, y = 3\rbo$2bo$3o!\rFrom LINK", "Pattern"),
        ("#C https://example.org\nbo$2bo$3o! LINK", "Pattern"),
        ("!LINK\n.O.\nOOO", "Pattern"),
        ("#Life 1.06\n#D LINK\n0 0\n1 1", "Pattern"),
        ("#MCell 4.00\n#D LINK\n#L 3A", "Pattern"),
        ("[M2] (golly 3.3)\n#C LINK\n**$", "Pattern"),
        ("# LINK\n[rules]\nstride = 2", "Scenario"),
        ("\ufeffsystem = 'drifting-chains'  # LINK", "Scenario"),
        ("world.size = 20 # LINK", "Scenario"),
        ("[world](LINK)", "Recipe"),
    ],
)
@pytest.mark.parametrize("name", ["", "notes.txt", "misnamed.rle"])
def test_the_content_tells_what_a_text_is(text, kind, name):
    link = (FIXTURES / "bloom-1.link").read_text().strip()
    assert type(identify(text.replace("LINK", link).encode(), name)).__name__ == kind


def test_a_saved_world_needs_no_name():
    assert identify((FIXTURES / "bloom-1.dbw").read_bytes()).fingerprint == KEPT["bloom-1.dbw"]


def test_a_file_cannot_shadow_a_preset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    eventful("archipelago").save("foam")
    assert (World.open("foam").generation, World.open("./foam").generation) == (0, 10)


def test_a_pattern_is_no_source(glider):
    with pytest.raises(BadInput, match="--pattern"):
        World.open(glider)


def test_a_saved_world_and_a_link_take_settings_as_edits_at_the_generation_reached(tmp_path):
    world = eventful("foam")
    world.save(tmp_path / "run.dbw")
    opened = [World.open(source, {"stride": "4"}, at=5) for source in (tmp_path / "run.dbw", world.link())]
    world.seek(5)
    world.set_rules(stride=4)
    assert [it.link() for it in opened] == [world.link()] * 2


def test_a_pattern_takes_the_place_of_the_field_unless_one_is_named(glider):
    world = World.open("foam", {"size": "21x19"}, pattern=glider)
    assert np.argwhere(world.arrays["heading"] >= 0).tolist() == [[8, 10], [9, 11], [10, 9], [10, 10], [10, 11]]
    assert World.open("foam", {"field": "ring"}, pattern=glider).counts["population"] > 100


def test_a_pattern_is_never_cropped(tmp_path):
    (tmp_path / "bar.rle").write_text("130o!")
    for edges in ("wrap", "bounded"):
        with pytest.raises(BadInput, match="needs a world of at least 130x1;"):
            World.open("foam", {"edges": edges}, pattern=tmp_path / "bar.rle")


@pytest.mark.parametrize("preset", PRESETS)
def test_an_exported_pattern_comes_back_with_its_headings(preset, tmp_path):
    world = World.from_preset(preset, size=30)
    world.export(tmp_path / "all.rle")
    back = World.open(preset, {"size": 30, "heading_seed": 99}, pattern=tmp_path / "all.rle")
    assert np.array_equal(back.arrays["heading"], world.arrays["heading"])


@pytest.mark.parametrize("preset", PRESETS)
def test_exported_counts_are_those_of_each_step(preset, tmp_path):
    world = eventful(preset)
    world.export(tmp_path / "counts.csv")
    rows = list(csv.DictReader((tmp_path / "counts.csv").read_text().splitlines()))
    assert [int(row["generation"]) for row in rows] == list(range(1, world.generation + 1))
    for generation in (2, 6, 10):
        world.seek(generation)
        assert {name: int(rows[generation - 1][name]) for name in world.counts} == world.counts
