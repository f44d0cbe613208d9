import math
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from driftbloom import BadInput, World, measure
from driftbloom.lattice.geometry import UNIT_X, UNIT_Y

N, NE, E, S = 0, 1, 2, 4


def bloom(organisms, **rules):
    quiet = {"strength": 0, "radius": 1, "death": False, "birth": False}
    return populated(World.from_preset("foam", size=10, field="empty", **(quiet | rules)), organisms)


def chains(organisms, **rules):
    quiet = {"birth_neighbors": 9, "movement": "straight", "support": 1}
    return populated(World.from_preset("archipelago", size=10, field="empty", **(quiet | rules)), organisms)


def populated(world, organisms):
    for (x, y), heading in organisms.items():
        world.paint(x, y, heading)
    return world


def test_an_empty_world_measures_zero_throughout():
    for world in (bloom({}), chains({})):
        measured = measure(world, 3)
        assert {*measured.final.values(), *measured.mean.values()} == {0}
        assert measured.outcome.kind == "extinct"


def test_a_full_torus_is_dense_clustered_and_still():
    final = measure(bloom({(x, y): N for x in range(10) for y in range(10)}), 2).final
    assert final == {
        **{"population": 100, "density": 1, "alignment": 1, "clustering": 1},
        **{"activity": 0, "birth_rate": 0, "death_rate": 0},
    }


@pytest.mark.parametrize(
    ("headings", "alignment"),
    [((NE, NE), 1), ((N, S), 0), ((N, E), math.sqrt(0.5)), ((N, NE), math.cos(math.pi / 8)), (range(8), 0)],
)
def test_alignment_is_the_length_of_the_mean_heading(headings, alignment):
    for make in (bloom, chains):
        world = make({(x, 0): heading for x, heading in enumerate(headings)})
        assert measure(world).final["alignment"] == pytest.approx(alignment)


def test_clustering_is_the_share_of_neighbouring_sites_that_live():
    assert measure(bloom({(0, 0): N, (5, 5): N})).final["clustering"] == 0
    corners = {(0, 0): N, (9, 0): N, (0, 9): N, (9, 9): N}  # a block, across the wrap
    assert measure(bloom(corners)).final["clustering"] == 3 / 8
    assert measure(bloom(corners, edges="bounded")).final["clustering"] == 0


def test_a_lone_walker_is_one_move_a_step_and_a_cycle():
    measured = measure(bloom({(3, 3): E}), 25)
    assert measured.final["activity"] == 1 / 100
    assert measured.mean["activity"] == pytest.approx(1 / 100)  # generation 0 has no Step to count
    assert (measured.outcome.kind, measured.outcome.period, measured.outcome.first) == ("cycle", 10, 0)


def test_rates_are_for_each_organism_that_began_the_step():
    pair_and_loner = {(1, 1): N, (2, 1): N, (7, 7): N}
    dying = bloom(pair_and_loner, death=True, death_above=-1, death_below=1, protection=False)
    assert measure(dying, 1).final["death_rate"] == 1 / 3
    breeding = measure(bloom(pair_and_loner, birth=True, birth_above=0, birth_below=2), 1).final
    assert (breeding["birth_rate"], breeding["activity"]) == (2 / 3, 5 / 100)


def test_bodies_have_a_mean_and_a_largest_size():
    two, four = {(x, 1): E for x in range(2)}, {(x, 5): E for x in range(4)}
    final = measure(chains(two | four | {(8, 8): E}), 1).final
    assert (final["body_size"], final["largest_body"], final["death_rate"]) == (3, 4, 1 / 7)


def test_the_return_rate_is_the_share_of_the_dead_that_come_home():
    world = chains({(1, 1): E, (1, 5): E}, support=0)
    world.step(2)
    world.paint(8, 8)  # it will die at home, and so not return
    world.set_rules(support=1)
    final = measure(world, 1).final
    assert (final["return_rate"], final["birth_rate"], final["death_rate"], final["body_size"]) == (2 / 3, 2 / 3, 1, 0)


@pytest.mark.parametrize(("preset", "steers"), [("foam", "heading"), ("archipelago", "compass")])
@pytest.mark.parametrize("first", [0, 1, 1030, 1100])
def test_means_agree_with_the_arrays_of_each_generation(preset, steers, first):
    world, series = World.from_preset(preset, size=24), []
    for generation in range(1101):
        world.step(min(generation, 1))
        if generation >= first:
            alive, population = world.arrays["heading"] >= 0, max(world.counts["population"], 1)
            headings = world.arrays[steers][alive]
            around = sum(np.roll(alive, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1)) - alive
            vector = np.hypot(UNIT_X[headings].sum(), UNIT_Y[headings].sum())
            series.append((alive.mean(), vector / population, around[alive].sum() / 8 / population))
    measured = measure(World.from_preset(preset, size=24), 1100, measure_from=first)
    names = ("density", "alignment", "clustering")
    assert [measured.mean[name] for name in names] == pytest.approx(np.mean(series, axis=0))
    assert [measured.final[name] for name in names] == pytest.approx(series[-1])


def test_a_mean_cannot_start_outside_the_run():
    world = bloom({(3, 3): E})
    with pytest.raises(BadInput, match="measure_from must be a whole number from 0 to 5, not 6"):
        measure(world, 5, measure_from=6)
    assert world.generation == 0


@pytest.mark.parametrize("preset", ["foam", "archipelago"])
@pytest.mark.parametrize("own", [{}, {"alive": lambda world: (world.arrays["heading"] >= 0).sum()}])
def test_a_generation_is_measured_after_its_edits(preset, own):
    world, series = World.from_preset(preset, size=24), []
    everywhere = [(x, y) for x in range(24) for y in range(24)]
    edits = {3: lambda: world.paint_sites(everywhere[:99], E), 4: lambda: world.set_edges("bounded")}
    for generation in range(8):
        world.step(min(generation, 1))
        (edits | {7: lambda: world.erase_sites(everywhere)}).get(generation, lambda: None)()
        series.append(measure(world, measures=own).final)
    for end in (3, 4, 6, 7):
        world.seek(0)
        measured = measure(world, end, measure_from=2, measures=own)
        assert measured.final == series[end]
        assert measured.mean == pytest.approx(
            {name: np.mean([it[name] for it in series[2 : end + 1]]) for name in series[0]}
        )
    assert (measured.final["population"], measured.outcome.kind, measured.outcome.first) == (0, "extinct", 7)


def test_other_threads_wait_for_the_whole_call():
    world, turns = World.from_preset("foam", size=24), []
    with ThreadPoolExecutor(1) as other:
        measure(world, 3000, progress=lambda *_: turns.append(other.submit(world.lock.acquire, False).result()))
    assert set(turns) == {False}


def test_a_long_call_shows_the_bar(monkeypatch, capsys):
    monkeypatch.setattr("driftbloom.progress.BAR_DELAY", 0)
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    measure(World.from_preset("foam", size=24), 3000)
    assert "Measuring" in capsys.readouterr().err


def test_own_measures_see_each_generation_of_the_means_and_may_have_no_value():
    def odd(world):
        return np.array(world.generation) if world.generation % 2 else None

    def never(world):
        return math.inf

    plain, measured = (measure(bloom({(3, 3): E}), 30, measure_from=5, measures=own) for own in ((), [odd, never]))
    assert measured.mean == pytest.approx(plain.mean | {"odd": 17, "never": math.nan}, nan_ok=True)
    assert (math.isnan(measured.final["odd"]), measured.outcome) == (True, plain.outcome)


@pytest.mark.parametrize(
    ("measures", "words"),
    [
        ([lambda world: 1], "has no name"),
        ("density", "a function of a world, not 'density'"),
        ({"density": len}, "already a measure named 'density'"),
        ([id, id], "already a measure named 'id'"),
        ({"a\nb": id}, "is a line of"),
        ({"x": lambda world: world.arrays["heading"]}, "must return one number"),
        ({"x": lambda world: "1"}, "must return one number"),
        ({"x": lambda world: world.step()}, "changed the world"),
        ({"x": lambda world: 1 / (2 - world.generation)}, "'x' failed at generation 2: ZeroDivisionError"),
    ],
)
def test_a_bad_measure_is_named(measures, words):
    with pytest.raises(BadInput, match=words):
        measure(bloom({}), 3, measures=measures)
