import copy
import io
import json
import pickle
import zipfile
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftbloom import BadInput, World
from driftbloom.files import recipes, saved
from tests.files.worlds import PRESETS, assert_same_run, eventful, rewritten, saved_bytes


@cache
def sample(preset="foam"):
    return saved_bytes(eventful(preset))


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_copy_goes_its_own_way(copied):
    world = eventful("archipelago")
    twin, before = copied(world), world.link()
    assert (twin.link(), twin.fingerprint) == (before, world.fingerprint)
    twin.clear()
    assert world.link() == before


def test_a_saved_world_is_not_written_under_a_pattern_s_name(tmp_path):
    with pytest.raises(BadInput, match="Use export"):
        eventful("foam").save(tmp_path / "gun.rle")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("preset", PRESETS)
def test_loading_gives_the_same_past_future_and_explanations(preset, tmp_path):
    world = eventful(preset)
    world.save(tmp_path / "run.dbw")
    loaded = World.load(tmp_path / "run.dbw")
    assert not loaded.can_undo
    assert_same_run(world, loaded)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("moment", [World.reset, World.clear, lambda world: world.seek(7)])
def test_a_moment_without_evidence_loads_and_verifies(preset, moment):
    world = eventful(preset)
    moment(world)
    data = saved_bytes(world)
    assert World.verify(io.BytesIO(data))
    assert_same_run(world, World.load(io.BytesIO(data)))


def test_evidence_cleared_by_an_idle_edit_stays_cleared_and_verifies():
    world = eventful("foam")
    world.set_edges("bounded")
    data = saved_bytes(world)
    assert World.load(io.BytesIO(data)).previous_arrays is None
    assert World.verify(io.BytesIO(data))


@pytest.mark.parametrize("preset", PRESETS)
def test_numpy_opens_it_without_pickle(preset):
    world, file = eventful(preset), np.load(io.BytesIO(sample(preset)), allow_pickle=False)
    for name, array in world.arrays.items():
        assert np.array_equal(file[name], array)
        assert np.array_equal(file[f"previous_{name}"], world.previous_arrays[name])
    meta = json.loads(file["meta"].item())
    assert (meta["version"], meta["generation"], meta["fingerprint"]) == (1, 10, world.fingerprint)
    assert meta["settings"] == world.scenario.settings


def test_the_same_world_gives_the_same_bytes():
    assert saved_bytes(World.load(io.BytesIO(sample()))) == sample()


def test_a_million_painted_sites_fit():
    world = World.from_preset("foam", size=1000, field="empty")
    world.place(np.ones((1000, 1000), bool), 0, 0)
    loaded = World.load(io.BytesIO(saved_bytes(world)))
    assert np.array_equal(loaded.recipe.edits[0].edit.sites, world.recipe.edits[0].edit.sites)
    assert loaded.counts["population"] == 1_000_000


@pytest.mark.parametrize("limit", ["MAX_EDITS", "MAX_SITES", "MAX_CHANGES"])
def test_saving_refuses_what_loading_would(limit, monkeypatch, tmp_path):
    data, path = sample(), tmp_path / "run.dbw"
    path.write_bytes(data)
    monkeypatch.setattr(recipes, limit, 2)
    for attempt in (World.load, eventful("foam").save):
        with pytest.raises(BadInput, match="the limit is 2"):
            attempt(path)
    assert path.read_bytes() == data


def fact(**facts):
    return lambda meta, arrays: meta.update(facts)


def entry(name, index, value):
    return lambda meta, arrays: arrays[name].__setitem__(index, value)


def first_change(change):
    return lambda meta, arrays: meta["changes"].__setitem__(0, change)


def bump_stream(meta, arrays):
    arrays["stream"][3, 5] += 1
    arrays["previous_stream"][3, 5] += 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (fact(version=4), "version 4, from a newer Driftbloom"),
        (fact(format="other"), "not a Driftbloom saved world"),
        (fact(generation=9), "altered: 'meta'"),
        (entry("site_x", 0, 19), "altered: the array 'site_x'"),
        (bump_stream, "altered: the array 'previous_stream'"),
        (lambda meta, arrays: arrays.pop("stream"), "'stream' is missing"),
    ],
)
def test_an_edited_file_is_noticed(change, words):
    with pytest.raises(BadInput, match=words):
        World.load(rewritten(sample(), change, reseal=False))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (entry("site_x", 0, 28), "site_x must hold 0 to 27"),
        (entry("site_y", 0, 24), "site_y must hold 0 to 23"),
        (entry("site_heading", 0, 8), "site_heading must hold -1 to 7"),
        (entry("edit_kind", 0, 3), "edit_kind"),
        (entry("edit_kind", 0, 2), "do not match"),
        (entry("edit_sites", 0, 1), "do not match"),
        (entry("edit_generation", 0, 9), "not in order"),
        (entry("edit_generation", -1, 16), "edit_generation must hold 0 to 15"),
        (fact(generation=16), "generation must be a whole number from 0 to 15"),
        (fact(end=2**31), "end must be"),
        (fact(cleared=1), "true or false"),
        (fact(sites=10**12), "the limit is 100,000,000"),
        (first_change({"radius": 12}), "radius 12 is too big"),
        (first_change({"width": 9}), "only rules and edges"),
        (first_change({"strength": float("nan")}), "strength must be"),
        (entry("heading", (0, 0), 8), "'heading' must hold -1 to 7"),
        (entry("previous_heading", slice(None), -1), "does not lead"),
        (lambda meta, arrays: arrays.update(heading=arrays["heading"][1:]), r"shape \(24, 28\)"),
        (lambda meta, arrays: arrays.update(heading=arrays["heading"] * 1.0), "whole numbers"),
    ],
)
def test_sound_checksums_do_not_excuse_impossible_contents(change, words):
    with pytest.raises(BadInput, match=words):
        World.load(rewritten(sample(), change, reseal=True))


def test_verify_names_what_the_replay_does_not_give():
    assert World.verify(io.BytesIO(sample()))
    found = World.verify(rewritten(sample(), bump_stream, reseal=True))
    assert not found
    assert "'stream' differs at 1 of the sites, first at (5, 3)" in found.differences


def test_a_declared_shape_is_refused_before_it_is_allocated():
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(sample())) as source, zipfile.ZipFile(file, "w") as archive:
        for name in set(source.namelist()) - {"heading.npy"}:
            archive.writestr(name, source.read(name))
        with archive.open("heading.npy", "w") as member:
            np.lib.format.write_array_header_1_0(member, {"descr": "<i8", "fortran_order": False, "shape": (10**14,)})
    with pytest.raises(BadInput, match=r"not int64 in shape \(100000000000000,\)"):
        World.load(file)


@pytest.mark.parametrize(("spare", "words"), [(-1, "may have at most"), (1, "unpacks to more")])
def test_limits_on_size(spare, words, monkeypatch):
    monkeypatch.setattr(saved, "MAX_BYTES", len(sample()) + spare)
    with pytest.raises(BadInput, match=words):
        World.load(io.BytesIO(sample()))


def test_foreign_files_are_named(tmp_path):
    np.savez(tmp_path / "other.npz", heading=np.zeros(3))
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("hello")
    for name, words in [("other.npz", "a zip file, but not"), ("empty", "is empty"), ("text", "not a Driftbloom")]:
        with pytest.raises(BadInput, match=f"{name}: .*{words}"):
            World.load(tmp_path / name)


@given(st.data())
def test_a_cut_file_is_refused(data):
    with pytest.raises(BadInput, match="cut short"):
        World.load(io.BytesIO(sample()[: data.draw(st.integers(2, len(sample()) - 1))]))


def loads_the_same_or_refuses(file, preset):
    try:
        world = World.load(file)
    except BadInput:
        return
    assert saved_bytes(world) == sample(preset)


@settings(max_examples=300)
@given(st.sampled_from(PRESETS), st.randoms(use_true_random=True), st.binary(max_size=4))
def test_damaged_bytes_never_give_another_run(preset, random, noise):
    data = bytearray(sample(preset))
    at = random.randrange(len(data))
    data[at : at + random.choice([len(noise), len(noise), 1])] = noise
    loads_the_same_or_refuses(io.BytesIO(data), preset)


@pytest.mark.filterwarnings("ignore")  # NumPy remarks on odd headers
@settings(max_examples=200)
@given(st.randoms(use_true_random=True), st.text("(){}[]',:\\ \n-019abLUO<>|", min_size=1, max_size=4))
def test_a_damaged_array_header_never_gives_another_run(random, noise):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(sample())) as source, zipfile.ZipFile(file, "w") as archive:
        victim, at = random.choice(source.namelist()), random.randrange(6, 75)
        for name in source.namelist():
            data = source.read(name)
            archive.writestr(name, data[:at] + noise.encode() + data[at + len(noise) :] if name == victim else data)
    loads_the_same_or_refuses(file, "foam")


@settings(max_examples=150)
@given(st.sampled_from(PRESETS), st.randoms(use_true_random=True), st.integers(-3, 40))
def test_whatever_loads_can_be_replayed_and_stepped(preset, random, value):
    def change(meta, arrays):
        name = random.choice(sorted(arrays))
        arrays[name] = arrays[name].astype(np.int64)
        arrays[name].flat[random.randrange(arrays[name].size)] = value

    try:
        world = World.load(rewritten(sample(preset), change, reseal=True))
    except BadInput:
        return
    for generation in (16, 8):
        world.seek(generation)
        assert world.counts["population"] == np.count_nonzero(world.arrays["heading"] >= 0)
