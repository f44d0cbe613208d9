"""Ids, families, tracks and bodies, against the plain references."""

import io
from contextlib import contextmanager
from copy import deepcopy

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings

from driftbloom import BadInput, World
from driftbloom.lattice.geometry import Site
from driftbloom.observers import cursor, tracker, tracks
from driftbloom.observers.register import Register
from driftbloom.progress import finish
from tests.plugins import installed
from tests.reference.identities import Identities
from tests.runs.cramped import cramp
from tests.systems.drawings import QUIET
from tests.systems.twins import BLOOM, CHAINS, SYSTEMS, fresh_twins, rngs, scenario_of, small


@contextmanager
def cramped():
    with cramp(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(cursor, "CHECKPOINT_SECONDS", 0)
        patch.setattr(cursor, "CHECKPOINT_SECONDS_AN_ORGANISM", 0)
        for module in (tracker, tracks):
            patch.setattr(module, "SLICE_SECONDS", 0)
        patch.setattr(tracks, "BATCH_ROWS", 100)
        yield


def rows(table, *names):
    return list(zip(*(table[name].tolist() for name in names or table), strict=True))


def by_id(known):
    return sorted(known.at.items(), key=lambda item: item[1].id)


def assert_identities(table, known):
    expected = [(it.id, *site, it.born, it.parent, it.founder) for site, it in by_id(known)]
    assert rows(table, "id", "x", "y", "born", "parent", "founder") == expected
    assert table.get("body", np.full(len(table), -1)).tolist() == [it.body for _, it in by_id(known)]


def edit(rng, world, known):
    """Some strokes in parts, which may undo each other, and perhaps new edges."""
    few = rng.sample(known.world.sites(), 8)
    for name in rng.choices(["paint", "erase"], k=rng.randint(1, 4)):
        getattr(world, f"{name}_sites")(sites := rng.choices(few, k=4), stroke=name)
        for site in sites:
            getattr(known, name)(*site)
    if rng.random() < 0.2:
        edges = rng.choice(["wrap", "bounded"])
        world.set_edges(edges)
        known.world.set_edges(edges)


@pytest.mark.parametrize("system", SYSTEMS)
@settings(max_examples=30)
@given(rngs)
def test_tracks_are_those_of_the_reference_wherever_they_begin(system, rng):
    world, reference = fresh_twins(rng, system, **(small(rng) if rng.random() < 0.7 else {}))
    known, first, every = Identities(reference), rng.randint(0, 4), rng.randint(1, 3)
    sites, bodies, transfers = [], [], []
    for generation in range(first + 11):
        if generation:
            world.step()
            known.step()
        if rng.random() < 0.3:
            edit(rng, world, known)
        if generation > first:
            transfers += [(generation, *it) for it in known.transfers]
        if generation >= first and (generation - first) % every == 0:
            sites += [(generation, it.id, *site, *it.unwrapped) for site, it in by_id(known)]
            bodies += [(generation, *it) for it in known.bodies]
    lives = [
        (it.id, it.parent, it.founder, it.born, it.died, it.cause) for it in known.lives if not 0 <= it.died <= first
    ]
    world.seek(first)
    world.save(file := io.BytesIO())
    loaded, linked = World.load(io.BytesIO(file.getvalue())), World.from_link(world.link())
    with cramped():
        recording = tracks.Recording(linked._history, every)
        parts = [*(part for _ in linked.batches(10) for part in recording.parts()), recording.last_part()]
    for found in ([loaded.track(10, every=every)], parts):
        assert [row for it in found for row in rows(it.sites)] == sites
        assert [row for it in found for row in rows(it.bodies)] == bodies
        assert [row for it in found for row in rows(it.transfers)] == transfers
        assert sorted(row for it in found for row in rows(it.lives)) == lives
        assert all((np.diff(it.lives["id"]) > 0).all() for it in found)
    table = loaded.organisms()
    assert_identities(table, known)
    for name, (_, values) in reference.columns().items():
        assert name == "stream" or table[name].tolist() == [values[site] for site in rows(table, "x", "y")]


@pytest.mark.parametrize("system", SYSTEMS)
@settings(max_examples=20)
@given(rngs)
def test_a_tracker_follows_steps_seeks_edits_and_undo(system, rng):
    with cramped():
        world, reference = fresh_twins(rng, system, **small(rng))
        world = World.from_scenario(world.scenario, history=rng.choice([0, 30_000, 2**22]))
        follower, past = tracker.Tracker(world._history), [Identities(reference)]
        for _ in range(10):
            next(follower.catching_up(), None)  # some work is left unfinished
            match rng.choice(["step", "step", "seek", "edit", "undo"]):
                case "step":
                    world.step(rng.randint(1, 3))
                    while len(past) <= world.generation:
                        past.append(deepcopy(past[-1]))
                        past[-1].step()
                case "seek":
                    world.seek(rng.randint(0, world.end))
                case "edit":
                    revision = world._history.revision
                    edit(rng, world, known := deepcopy(past[world.generation]))
                    if world._history.revision != revision:
                        past[world.generation :] = [known]
                case "undo":
                    revision = world._history.revision
                    rng.choice([world.clear, lambda: world.erase_sites(reference.sites()[::2])])()
                    finish(follower.catching_up())
                    if world._history.revision != revision:
                        world.undo()
            follower.trail = rng.choice([0, 3, follower.trail])
            finish(follower.catching_up())
            assert_tracker(rng, follower, past[world.generation])


def assert_tracker(rng, follower, known):
    assert_identities(follower.identities(), known)
    living = by_id(known)
    for ago in range(1, follower.trail + 1):
        places = [it.path[-1 - ago] for _, it in living if ago < len(it.path)]
        assert list(zip(*follower.places(ago), strict=True)) == places
    for site, it in rng.sample(living, min(6, len(living))):
        assert follower.id_at(Site(*site)) == it.id
        assert follower.descendants(it.id).tolist() == [it.id in other.ancestors for _, other in living]
        expected = None
        if it.parent >= 0:
            parent = known.lives[it.parent]
            expected = parent.id, parent.born + len(parent.path) - 1, parent.path[-1], parent.died < 0
        assert finish(follower.finding_parent(it.id)) == expected


@pytest.mark.parametrize(("heading", "shift"), [(2, (12, 0)), (6, (-12, 0)), (7, (-12, -12))])
def test_a_stride_half_round_the_smallest_torus_keeps_its_direction(heading, shift):
    world = World.from_scenario(scenario_of(BLOOM, **{**QUIET[BLOOM], "size": 8, "field": "empty", "stride": 4}))
    world.paint(1, 1, heading)
    assert rows(world.track(3).sites, "unwrapped_x", "unwrapped_y")[-1] == (1 + shift[0], 1 + shift[1])


def test_stepping_back_is_no_replay_from_the_start_and_nothing_is_done_unasked(monkeypatch):
    steps, step = [], Register.step
    monkeypatch.setattr(Register, "step", lambda *arguments: steps.append(step(*arguments)))
    world = World.from_preset("foam", size=24)
    world.step(300)
    assert not steps
    world.organisms()
    world.seek(299)
    world.organisms()
    world.step()
    world.organisms()
    assert 300 < len(steps) <= 300 + 20


def test_an_interrupted_track_spoils_no_ids(monkeypatch):
    world, twin, step = (*(World.from_preset("archipelago", size=24) for _ in range(2)), Register.step)

    def interrupted(register, *arguments):
        step(register, *arguments)
        if register.generation == 5:
            register.totals[:] = 0
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Register, "step", interrupted)
        world.track(10)
    twin.step(5)
    assert rows(world.organisms()) == rows(twin.organisms())


@pytest.mark.parametrize("preset", ["life-soup", "ant-hill"])
def test_plain_systems_have_identities(with_life, tmp_path, preset):
    with installed(tmp_path, {"ants": "tests.systems.ants:Ants"}):
        world = World.from_preset(preset, size=16)
    found = world.track(8)
    table = world.organisms()
    assert (table["parent"] >= 0).any() == (preset == "ant-hill")
    assert len(table) == world.counts["population"] > 10
    for identity, x, y, born in rows(table, "id", "x", "y", "born"):
        life, own = world.life(x, y), found.sites["id"] == identity
        assert (life.first, life.path) == (born, list(zip(found.sites["x"][own], found.sites["y"][own], strict=True)))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("field", ["soup", "empty"])
def test_tables_go_whole_into_data_frames(frame, field):
    world = World.from_scenario(scenario_of(CHAINS, size=30, field=field))
    for table in (*vars(world.track(5)).values(), world.organisms()):
        assert frame(table).shape == (len(table), len(table.keys()))


@pytest.mark.parametrize(("steps", "every", "words"), [(-1, 1, "steps"), (5, 0, "every"), (10**8, 1, "the limit is")])
def test_bad_requests_are_refused_before_any_step(steps, every, words):
    world = World.from_preset("foam", size=24)
    with pytest.raises(BadInput, match=words):
        world.track(steps, every=every)
    assert world.end == 0
