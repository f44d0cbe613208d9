"""Threads that share a world take turns."""

import copy
import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from driftbloom import World

PRESETS = ["foam", "archipelago"]


def together(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


@pytest.mark.parametrize("preset", PRESETS)
def test_every_way_of_stepping_at_once_adds_up(preset):
    world, alone = World.from_preset(preset), World.from_preset(preset)
    *_, table = together(
        lambda: [world.step() for _ in range(200)],
        lambda: world.step(200),
        lambda: list(world.batches(200)),
        lambda: list(world.lookout(survey=True).batches(200)),
        lambda: world.record(200),
    )
    alone.step(1000)
    assert world.fingerprint == alone.fingerprint
    assert table["generation"][-1] - table["generation"][0] == 199, "one call is one turn"


@pytest.mark.parametrize("preset", PRESETS)
def test_edits_seeks_and_readers_leave_a_world_that_its_replay_gives(preset):
    world = World.from_preset(preset, size=64)

    def edit():
        for turn in range(40):
            world.erase_sites([(x, turn) for x in range(64)])
            world.paint(turn, 3)
            world.step(3)
            world.undo() if turn % 7 == 0 else world.seek(2 * turn)

    def read():
        for turn in range(20):
            world.explain(turn, turn)
            world.picture()
            world.save(file := io.BytesIO())
            assert World.verify(file)
            twin = copy.copy(world)
            assert twin.fingerprint == World.from_link(twin.link()).fingerprint

    together(edit, edit, read, read)
    assert world.fingerprint == World.from_link(world.link()).fingerprint


def test_the_lock_joins_calls_into_one_turn():
    world = World.from_preset("foam", size=32)

    def advance():
        for _ in range(100):
            with world.lock:
                before = world.generation
                world.step(2)
                assert world.generation == before + 2

    together(advance, advance)
    assert world.generation == 400
