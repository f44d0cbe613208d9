import subprocess
import sys
import time
from random import Random

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image

from driftbloom import BadInput, World
from driftbloom.experiments import films
from driftbloom.experiments.discovery import space
from driftbloom.experiments.discovery.behaviours import BehaviourSearch, place, promising
from driftbloom.experiments.discovery.folder import discover
from driftbloom.experiments.discovery.looks import looks_of
from driftbloom.experiments.discovery.objects import ObjectSearch
from driftbloom.experiments.discovery.search import started
from driftbloom.progress import finish
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.registry import BUILT_IN
from tests.observers.test_objects import KNOWN, pattern_of

FOAM = Scenario.from_preset("foam")


def searched(search, tries):
    finish(search.run(tries))
    return search


def looks(preset, steps, **settings):
    engine = started(Scenario.from_preset(preset).changed({"size": 96, **settings}))
    engine.run(steps)
    return finish(looks_of(engine))


@pytest.mark.parametrize("preset", ["foam", "archipelago", "life-soup"])
def test_drawn_and_varied_rules_are_valid_and_all_of_them_vary(with_life, preset):
    rules, random = Scenario.from_preset(preset).rules, Random(0)
    for make in (lambda: space.drawn(type(rules), random), lambda: space.varied(type(rules), vars(rules), random)):
        made = [type(rules).of(make()) for _ in range(300)]
        assert all(len({getattr(it, name) for it in made}) > 1 for name in vars(rules))


def test_noise_and_stillness_have_no_promise_and_another_seed_looks_alike():
    assert not promising(looks("foam", 50, strength=0, birth=False, death=False, density=0.05, radius=1))
    assert not promising(looks("archipelago", 50, birth_neighbors=9, support=0, capacity=10**6, density=0.9))
    assert looks("foam", 0, field="empty") is None
    one, other, unlike = looks("foam", 100), looks("foam", 100, field_seed=2), looks("flocks", 100)
    assert promising(one)
    assert np.linalg.norm(place(one) - place(other)) < 0.5 < 1 < np.linalg.norm(place(one) - place(unlike))


@pytest.mark.parametrize("preset", ["foam", "archipelago"])
def test_a_behaviour_opens_on_its_picture_and_is_still_changing(preset):
    search = searched(BehaviourSearch(Scenario.from_preset(preset)), 24)
    assert len(search.finds) >= 2
    for find in search.finds[:3]:
        world = World.from_recipe(search.recipe(find), history=0)
        assert world.generation == 2000
        assert (world.picture() == films.unpacked(find["film"])[0]).all()
        before = world.arrays.occupied()
        world.step()
        assert (before != world.arrays.occupied()).any()


def test_a_search_round_a_world_changes_few_of_its_rules():
    start = Scenario.from_preset("membranes").changed({"size": 48})
    search = searched(BehaviourSearch(start, near=True), 24)
    changes = [start.changes_to(search.recipe(find).scenario).keys() for find in search.finds]
    assert len(changes) >= 2
    assert all(len(names & vars(start.rules).keys()) <= 3 and "width" not in names for names in changes)


@pytest.mark.parametrize(
    ("preset", "near", "tries"), [("foam", True, 12), ("archipelago", False, 8), ("life-soup", True, 3)]
)
def test_every_object_found_is_alone_in_its_world_and_as_its_row_says(with_life, preset, near, tries):
    start = Scenario.from_preset(preset)
    if preset == "foam":
        start = start.changed({**KNOWN[0]["rules"], "pattern": pattern_of(KNOWN[0])})
    search = searched(ObjectSearch(start, near), tries)
    assert search.finds
    for find in search.finds[:12]:
        (thing,) = (found := World.from_recipe(search.recipe(find)).objects())
        told = (thing.code, thing.kind, thing.period, *thing.shift, thing.population)
        assert told == tuple(find[name] for name in ("code", "kind", "period", "shift_x", "shift_y", "population"))
        assert not found.remains


def test_a_search_that_is_killed_and_resumed_on_more_workers_finds_what_one_process_does(tmp_path):
    command = [sys.executable, "-m", "driftbloom", "discover", "orbital-bloom", "--for", "objects", "--out", tmp_path]
    with subprocess.Popen([*command, "--seconds", "600", "--workers", "1"]) as process:
        while not any(tmp_path.glob("tries/*.parquet")) and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    done = subprocess.run([*command, "--tries", "160", "--workers", "2"], capture_output=True, text=True, check=True)
    here = searched(ObjectSearch(FOAM), 160)
    assert done.stdout.startswith(f"160 tries found {here.summary()}.")
    assert pq.read_table(tmp_path / "finds").drop(["link"]).to_pylist() == here.finds
    assert len(here.motions) > 5
    assert Image.open(tmp_path / "sheet.png").width > 1000


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "either --tries N or --seconds S"),
        ({"tries": 1, "seconds": 1}, "either --tries N or --seconds S"),
        ({"tries": 0}, "--tries"),
        ({"seconds": float("nan")}, "--seconds"),
    ],
)
def test_a_wrong_length_is_refused_before_anything_is_written(tmp_path, options, words):
    with pytest.raises(BadInput, match=words):
        discover(ObjectSearch(FOAM), tmp_path / "out", print, **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("system", [it if isinstance(it, str) else it.name for it in BUILT_IN])
def test_a_search_with_no_time_leaves_an_empty_table(tmp_path, system):
    assert discover(BehaviourSearch(Scenario.from_mapping({"system": system})), tmp_path, print, seconds=1e-9) == 0
    table = pq.read_table(tmp_path / "finds")
    assert (table.num_rows, table.column_names[0]) == (0, "link")
