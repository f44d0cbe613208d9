"""Checkpoints stay within their budget, spread over the run, and save work."""

import gc
from concurrent.futures import ThreadPoolExecutor

import pytest

from driftbloom import World
from driftbloom.runs import checkpoints
from driftbloom.runs.checkpoints import Budget

pytestmark = pytest.mark.usefixtures("cramped")


def small(history, seed=1):
    return World.from_preset("archipelago", size=16, field_seed=seed, history=history)


def steps_replayed(action):
    totals = [0]
    action(lambda _, total: totals.append(total))
    return totals[-1]


def test_thinning_leaves_no_long_gap(monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST_CHECKPOINTS", 40)
    for generation in range(100, 1200, 100):
        world = small(2**30)
        world.step(1200)
        assert steps_replayed(lambda progress, it=world, to=generation: it.seek(to, progress)) <= 3 * 1200 / 40


def test_stepping_back_does_not_replay_the_same_gap_again():
    world = small(2**30)
    world.step(900)
    world.seek(400)
    assert steps_replayed(lambda progress: world.seek(399, progress)) <= 2


def test_undoing_a_reset_finds_the_old_checkpoints():
    world = small(2**30)
    world.step(900)
    world.reset()
    assert steps_replayed(world.undo) <= 3
    assert world.generation == 900


@pytest.mark.parametrize("limit", [0, 10])
def test_without_room_for_a_checkpoint_the_recipe_is_enough(limit):
    world = small(budget := Budget(limit))
    world.step(20)
    world.paint_sites([(x, 2) for x in range(16)])
    world.step(20)
    fingerprint = world.fingerprint
    world.step(5)
    assert steps_replayed(lambda progress: world.seek(40, progress)) == 40
    assert (world.fingerprint, budget.used) == (fingerprint, 0)


def test_a_newcomer_gets_room_from_the_greediest_and_a_closed_world_gives_its_room_back():
    budget = Budget(8 * small(0).arrays.nbytes)
    first, second = small(budget), small(budget, seed=2)
    first.step(300)
    assert budget.used > budget.limit / 2
    second.step(300)
    assert budget.used <= budget.limit
    assert all(member.nbytes for member in budget.members)
    del first, second
    gc.collect()
    assert budget.used == 0


def test_worlds_on_several_threads_share_a_budget():
    budget = Budget(8 * small(0).arrays.nbytes)

    def wander(seed, history=budget):
        world, seen = small(history, seed), []
        for generation in 90, 10, 150, 149, 60:
            world.seek(generation)
            seen.append(world.fingerprint)
            assert budget.used <= budget.limit
        return seen

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(wander, range(8))) == [wander(seed, history=0) for seed in range(8)]
