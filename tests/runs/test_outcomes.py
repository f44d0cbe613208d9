"""How a run ends up: worlds with known answers, and random ones against brute force."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from driftbloom import World
from driftbloom.runs import outcome
from driftbloom.runs.outcome import Outcome, Watch
from tests.systems.drawings import drawn
from tests.systems.twins import BLOOM, CHAINS, SYSTEMS, random_scenario


def outcome_of(world, steps):
    lookout = world.lookout(survey=True)
    for _ in lookout.batches(steps):
        pass
    return lookout.outcome


@pytest.mark.parametrize(
    ("system", "drawing", "rules", "expected"),
    [
        (BLOOM, ".", {}, Outcome("extinct", first=0)),
        (BLOOM, "→ . . ←", {"death": True, "death_above": 0}, Outcome("extinct", first=2)),
        (BLOOM, "→ . . . . ←", {}, Outcome("frozen", 1, 2)),
        (BLOOM, "→", {}, Outcome("cycle", 12, 0)),
        (BLOOM, "↘", {"height": 11}, Outcome("cycle", 132, 0)),
        (BLOOM, "↘", {"width": 19, "height": 17}, Outcome("still changing")),
        (CHAINS, "→ ←", {}, Outcome("frozen", 1, 0)),
        (CHAINS, "→ ←", {"turn_interval": 3}, Outcome("cycle", 24, 0)),  # only clocks and compasses move
        (CHAINS, "→ ←", {"turn_interval": 255}, Outcome("occupancy repeats", 1, 0)),
        (CHAINS, "→", {"turn_interval": 5, "movement": "straight"}, Outcome("cycle", 120, 0)),
    ],
)
def test_known_outcomes(system, drawing, rules, expected):
    assert outcome_of(drawn(system, drawing, **rules)[0], 300) == expected


def test_a_field_that_inverts_draws_from_its_streams_and_so_is_no_cycle():
    world, _ = drawn(CHAINS, "→", birth_neighbors=1, support=8)
    found = outcome_of(world, 100)
    assert (found.kind, found.period, found.settled) == ("occupancy repeats", 2, False)
    assert str(found).startswith("only the occupancy repeats, with period 2")


def state_of(world):
    """Everything that decides the future. Of chain entries, only the order does, and -1 is the youngest."""
    arrays = dict(world.arrays)
    if "entry" in arrays:
        alive, entry = arrays["heading"] >= 0, np.where(arrays["entry"] < 0, world.generation, arrays["entry"])
        arrays["entry"] = np.unique(entry[alive], return_inverse=True)[1]
    return b"".join(array.tobytes() for array in arrays.values())


def brute_force(world, steps):
    seen, occupancies = {}, []
    for generation in range(steps + 1):
        world.seek(generation)
        if world.counts["population"] == 0:
            return Outcome("extinct", first=generation)
        if (first := seen.setdefault(state_of(world), generation)) < generation:
            return Outcome("frozen" if generation - first == 1 else "cycle", generation - first, first)
        occupancies.append((world.arrays["heading"] >= 0).tobytes())
    return occupancy_repeat(occupancies)


def occupancy_repeat(keys):
    repeats = (
        Outcome("occupancy repeats", period, first)
        for first in range(len(keys) - outcome.SHORTEST_PROOF)
        for period in range(1, (len(keys) - 1 - first) // 2 + 1)
        if keys[first] == keys[first + period] and keys[first:-period] == keys[first + period :]
    )
    return next(repeats, Outcome("still changing"))


@pytest.mark.parametrize("system", SYSTEMS)
def test_random_worlds_against_brute_force(system):
    kinds = Counter()
    for seed in range(70):
        scenario = random_scenario(Random(seed), system, size=8, width=8, height=8, field="soup")
        expected = brute_force(World.from_scenario(scenario), 90)
        assert outcome_of(World.from_scenario(scenario), 90) == expected, scenario
        kinds[expected.kind] += 1
    assert len(kinds) >= 4, kinds


def watched(occupancies, batch):
    """The outcome of made-up rows whose states never repeat."""
    rows = np.zeros(
        len(occupancies), [(it, np.int64) for it in ("generation", "population", "state_key", "occupancy_key")]
    )
    rows["generation"] = rows["state_key"] = range(len(rows))
    rows["population"], rows["occupancy_key"] = 1, occupancies
    watch = Watch()
    for first in range(0, len(rows), batch):
        watch.add(rows[first : first + batch])
    return watch.outcome


def test_the_occupancy_period_that_explains_the_longest_stretch_wins():
    rng = Random(1)
    for _ in range(300):
        inner = rng.choices(range(2), k=rng.randint(1, 3))
        motif = rng.choices(range(3), k=rng.randint(0, 3)) + inner * rng.randint(1, 12)
        keys = rng.choices(range(3), k=rng.randint(1, 9)) + motif * rng.randint(1, 4) + motif[: rng.randint(0, 20)]
        assert watched(keys, rng.randint(1, 30)) == occupancy_repeat(keys), keys


def test_a_repeat_keeps_its_first_generation_after_that_is_forgotten(monkeypatch):
    monkeypatch.setattr(outcome, "LONGEST_PERIOD", 50)
    assert watched([7, 8, 9] + [0, 1] * 500, batch=7) == Outcome("occupancy repeats", 2, 3)


def test_an_edit_on_the_timeline_starts_the_watch_again():
    world, _ = drawn(BLOOM, ".")
    world.seek(5)
    world.paint(0, 0, heading=2)
    world.seek(0)
    assert outcome_of(world, 40) == Outcome("cycle", 12, 5)


def test_seeing_a_generation_twice_through_a_seek_is_no_cycle():
    world = World.from_preset("foam", size=30)
    lookout = world.lookout(survey=True)
    for _ in range(2):
        world.seek(0)
        list(lookout.batches(10))
    assert lookout.outcome == Outcome("still changing")
