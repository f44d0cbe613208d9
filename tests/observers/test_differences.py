"""Forks, the table of differences, and the walk back, against the plain references."""

import copy
import threading
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import Phase, given, settings

from driftbloom import BadInput, Pair, World, compare, measure
from driftbloom.lattice.geometry import pack
from driftbloom.runs.edits import Paint
from tests.plugins import installed
from tests.systems.twins import (
    BLOOM,
    CHAINS,
    SYSTEMS,
    any_twins,
    arrays_of,
    fresh_twins,
    random_rules,
    reference_of,
    rngs,
    small,
)

seeded = settings(max_examples=40, derandomize=True, deadline=None, phases=[Phase.generate])
each_system = pytest.mark.parametrize("system", SYSTEMS)


def change(rng, world, reference):
    """Make one change in a world and its reference. Return the kind of origin, and its site or setting."""
    kind = rng.choice(["erase", "erase", "paint", "repaint", "rule", "rule", "edges"])
    if kind in ("erase", "repaint") and reference.life:
        site = rng.choice(sorted(reference.life))
        for it in (world, reference):
            it.erase(*site)
            if kind == "repaint":
                it.paint(*site)
        return "edit", site
    if kind == "rule":
        name, value = rng.choice(list(random_rules(rng, world.system.name, min(world.width, world.height)).items()))
        for it in (world, reference):
            it.set_rules(**{name: value})
        return "rule", name
    if kind == "edges":
        edges = "bounded" if reference.edges == "wrap" else "wrap"
        for it in (world, reference):
            it.set_edges(edges)
        return "rule", "edges"
    site = rng.choice(reference.sites())
    for it in (world, reference):
        it.paint(*site)
    return "edit", site


def unlike(a, b, *names):
    return np.any([a[name] != b[name] for name in names or a.keys() - {"stream"}], axis=0)


def shortest_stretch(places, side, wrap):
    starts = range(side) if wrap else [min(places, default=0)]
    return min(max(((it - start) % side + 1 for it in places), default=0) for start in starts)


def row_of(a, b):
    differing = unlike(arrays_of(a), arrays_of(b))
    y, x = np.nonzero(differing)
    wrap = "wrap" in (a.edges, b.edges)
    spread = max(shortest_stretch(set(x), a.width, wrap), shortest_stretch(set(y), a.height, wrap))
    return [a.generation, differing.sum(), len(a.life.keys() ^ b.life.keys()), len(a.life), len(b.life), spread]


@each_system
@seeded
@given(rngs)
def test_an_unedited_fork_never_differs(system, rng):
    world, reference = any_twins(rng, system)
    world.step(2)
    change(rng, world, reference)
    world.seek(world.generation - rng.randint(0, 1))  # the edit may be in the future
    twin = world.fork()
    assert twin.explain(3, 3) == world.explain(3, 3)
    assert twin.counts == world.counts
    table = compare(world, twin, 10)
    assert len(table) == 11
    assert not table["differing"].any()
    assert twin.fingerprint == world.fingerprint


@each_system
@seeded
@given(rngs)
def test_the_counts_are_those_of_the_references(system, rng):
    world, a = any_twins(rng, system, **small(rng))
    twin, b = world.fork(), copy.deepcopy(a)
    change(rng, twin, b)
    for row in np.column_stack(list(compare(world, twin, 6).values())).tolist():
        assert row == row_of(a, b)
        a.step()
        b.step()


def plan_differs(link, plans):
    """Whether the references, too, decide a link's matter in two ways."""
    site = tuple(link.site)
    if hasattr(plans[0], "fates"):
        matter = {
            "steering": lambda it: it.new,
            "move": lambda it: it.end,
            "block": lambda it: (len(it.path), it.block and it.block.target),
            "death": lambda it: it.dies,
            "protection": lambda it: bool(it.path),
            "neighbour count": lambda it: it.count,
            "vote": lambda it: it.combined,
            "claim": lambda it: {there: (claim.round, bool(claim.rivals)) for there, claim in it.claims.items()},
            "birth": lambda it: it.parent and it.child,
        }[link.kind]
        first, second = (matter(plan.fates[site]) if site in plan.fates else None for plan in plans)
        return first != second

    def body(plan):
        return next(it for it in plan.bodies if site in it.members)

    matter = {
        "move": lambda plan: plan.ends.get(site),
        "vote": lambda plan: body(plan).direction,
        "block": lambda plan: (body(plan).feasible, body(plan).moves),
        "rival": lambda plan: site in plan.survivors and body(plan).feasible and body(plan).shift[site],
        "support": lambda plan: (site in plan.core, site in plan.survivors),
        "trim": lambda plan: site in plan.kept,
        "body": lambda plan: (site in plan.core, site in plan.survivors),
        "birth": lambda plan: site in plan.proposals,
        "draw": lambda plan: site in plan.births,
        "neighbour count": lambda plan: len(plan.self.neighbours(site, plan.frozen)),
        "return": lambda plan: [home for home, dead in plan.claims.items() if site in dead],
        "turn": lambda plan: plan.self.tick(plan.life[site]).compass != plan.life[site].compass,
    }[link.kind]
    return matter(plans[0]) != matter(plans[1])


def plan_of(reference):
    reference.coming = getattr(reference, "coming", None) or reference.plan()
    return reference.coming


def check_links(walk, site, references):
    """`references` has both sides at each generation."""
    assert walk.links[0].site == site
    assert all(later.generation >= earlier.generation for later, earlier in pairwise(walk.links))
    for link in walk.links[:-1]:
        a, b = references[link.generation]
        if link.kind in ("occupancy", "trait", "stream"):
            name = "heading" if link.array == "occupied" else link.array
            assert unlike(arrays_of(a), arrays_of(b), name)[link.site.y, link.site.x], link
            assert (link.kind == "occupancy") <= ((link.site in a.life) != (link.site in b.life))
        elif link.kind == "setting":
            assert getattr(a, link.array) != getattr(b, link.array)
        elif not link.text.startswith("In both"):
            assert plan_differs(link, (plan_of(a), plan_of(b))), link


def walks(rng, pair, a, b, steps):
    """Step a pair and its references, and yield checked walks from sites that differ in anything."""
    references = {a.generation: copy.deepcopy((a, b))}
    for _ in range(steps):
        for it in (*pair, a, b):
            it.step()
        a.last = b.last = None
        references[a.generation] = copy.deepcopy((a, b))
    sites = np.argwhere(unlike(pair.a.arrays, pair.b.arrays, *pair.a.arrays)).tolist()
    for y, x in rng.sample(sites, min(len(sites), 6)):
        walk = pair.why(x, y)
        check_links(walk, (x, y), references)
        yield walk


@each_system
@settings(seeded, max_examples=80)
@given(rngs)
def test_every_walk_ends_at_the_change_that_was_made(system, rng):
    world, a = any_twins(rng, system, **small(rng))
    world.step()
    a.step()
    a.last, began = None, world.generation
    pair, b, side = Pair(world, world.fork()), copy.deepcopy(a), rng.choice("AB")
    kind, what = change(rng, *((pair.a, a) if side == "A" else (pair.b, b)))
    for walk in walks(rng, pair, a, b, rng.choice([0, 1, 2, 4, 8])):
        origin = walk.origin
        assert (origin.kind, origin.generation, origin.side) == (kind, began, side)
        assert (origin.site if kind == "edit" else origin.array) == what
        assert kind == "edit" or walk.links[-2].kind == "setting" or "reset every clock" in origin.text


@each_system
@seeded
@given(rngs)
def test_a_walk_ends_at_the_starting_setting(system, rng):
    world, a = fresh_twins(rng, system, **small(rng))
    choices = {"heading_seed": 77, "field_seed": 77, "density": 0.25, "field": "ring", "edges": "bounded"}
    name, value = rng.choice([*choices.items(), *random_rules(rng, system, 8).items()])
    scenario = world.scenario.changed({name: value})
    for walk in walks(rng, Pair(world, World.from_scenario(scenario, history=0)), a, reference_of(scenario), 4):
        assert (walk.origin.kind, walk.origin.generation, walk.origin.array) == ("start", 0, name)


@each_system
@seeded
@given(rngs)
def test_with_many_changes_a_walk_ends_at_one_of_them(system, rng):
    world, a = fresh_twins(rng, system, **small(rng))
    pair, b = Pair(world, world.fork()), copy.deepcopy(a)
    made = {change(rng, *rng.choice([(pair.a, a), (pair.b, b)])) for _ in range(5)}
    for walk in walks(rng, pair, a, b, rng.randint(1, 4)):
        origin = walk.origin
        assert (origin.kind, origin.site if origin.kind == "edit" else origin.array) in made


@pytest.mark.parametrize("preset", ["foam", "archipelago"])
def test_a_difference_may_lie_in_a_stream_alone(preset):
    world = World.from_preset(preset, size=20, field="empty")
    twin = world.fork()
    twin.paint(6, 5)
    twin.erase(6, 5)
    assert not compare(world, twin, 30)["differing"].any()
    for it in (world, twin):
        it.paint(6, 5)
    walk = Pair(world, twin).why(6, 5)
    assert [(it.kind, it.generation) for it in walk.links] == [
        ("trait", 30),
        ("draw", 30),
        ("stream", 29),
        ("stream", 0),
        ("edit", 0),
    ]


@pytest.mark.parametrize(("trait", "kind"), [("entry", "trim"), ("home_x", "return")])
def test_a_difference_may_lie_in_seniority_or_a_far_home(trait, kind):
    """A block drifts east until it is over capacity. In B one member is a generation younger, or has another home."""
    pair = Pair(*(World.from_preset("archipelago", size=30, field="empty") for _ in "AB"))
    for world in pair:
        world.set_rules(birth_neighbors=9, support=0, capacity=4, turn_interval=0, home_rebirth=trait == "home_x")
        carried = {"heading": np.full(4, 2), "entry": np.full(4, 5), "home_x": np.zeros(4), "home_y": np.zeros(4)}
        carried[trait][0] -= (world is pair.b) * (1 if trait == "entry" else 9)
        world._edit(
            Paint(pack(np.array([3, 4, 3, 4]), np.array([3, 3, 4, 4])), {k: v.astype(int) for k, v in carried.items()})
        )
        world.step(6)
        world.set_rules(capacity=3)
    assert pair.compare(1)["occupancy"].tolist() == [0, 1 + (trait == "home_x")]
    for y, x in np.argwhere(pair.differing()):
        walk = pair.why(x, y)
        assert (walk.origin.kind, walk.origin.generation, walk.origin.site) == ("edit", 0, (3, 3))
        assert kind in [link.kind for link in walk.links]
        assert {link.array for link in walk.links[1:]} == {None, trait}


@pytest.mark.usefixtures("with_life")
def test_a_plain_system_is_explained_by_trial():
    world = World.from_preset("life-soup", size=32, field="empty")
    world.place([[0, 1, 0], [0, 0, 1], [1, 1, 1]], 2, 2)  # a glider
    world.place([[1, 1], [1, 1]], 20, 5)
    pair = Pair(world, world.fork())
    pair.b.erase(3, 2)
    pair.compare(20)
    for y, x in np.argwhere(pair.differing()):
        walk = pair.why(x, y)
        assert (walk.origin.kind, walk.origin.site) == ("edit", (3, 2))
        assert all(max(abs(np.subtract(one.site, other.site))) <= 1 for one, other in pairwise(walk.links))
    pair = Pair(world, world.fork())
    pair.b.set_rules(most=4, fewest=1)
    pair.compare(3)
    assert {pair.why(x, y).origin.kind for y, x in np.argwhere(pair.differing())} == {"rule"}


def test_trials_follow_moves_traits_and_draws(tmp_path):
    with installed(tmp_path, {"ants": "tests.systems.ants:Ants"}):
        world = World.from_preset("ant-hill", size=16, density=0.2, fertility=0.3)
        pair = Pair(world, world.fork())
        y, x = np.argwhere(world.arrays.occupied())[5]
        pair.b.erase(x, y)
        pair.compare(12)
        found = [pair.why(x, y) for y, x in np.argwhere(pair.differing())]
    assert {it.origin.site for it in found} == {(x, y)}
    assert {"influence", "draw", "stream"} <= {link.kind for it in found for link in it.links}


def test_a_fork_is_independent():
    world = World.from_preset("foam", size=20)
    world.step(5)
    before, twin = world.fingerprint, world.fork()
    twin.seek(2)
    twin.erase_sites([(x, 3) for x in range(20)])
    twin.step(9)
    assert (world.fingerprint, world.end, world.recipe.edits, world.can_undo) == (before, 5, (), False)


def test_what_cannot_be_compared_is_refused():
    world, later = World.from_preset("foam", size=20), World.from_preset("foam", size=20)
    later.step(3)
    for other, reason in [
        (World.from_preset("archipelago", size=20), "one system"),
        (World.from_preset("foam", size=21), "20x20 and 21x21"),
        (later, r"at 0 and 3.*seek\(3\)"),
        (world, "fork"),
        ("foam", "is a str"),
    ]:
        with pytest.raises(BadInput, match=reason):
            compare(world, other, 5)
    with pytest.raises(BadInput, match="the same at"):
        Pair(world, world.fork()).why(1, 1)
    assert world.generation == 0


def test_threads_may_compare_in_either_order():
    world = World.from_preset("foam", size=20)
    twin = world.fork()

    def work(a, b):
        for _ in range(200):
            compare(a, b, 1)

    threads = [threading.Thread(target=work, args=it, daemon=True) for it in ((world, twin), (twin, world))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(30)
    assert [thread.is_alive() for thread in threads] == [False, False]
    assert world.generation == twin.generation == 400


@pytest.mark.parametrize(("system", "preset"), [(BLOOM, "foam"), (CHAINS, "archipelago")])
def test_sensitivity_is_the_share_of_occupied_sites_that_differ(system, preset):
    world = World.from_preset(preset, size=21, edges="bounded")
    a = reference_of(world.scenario)
    assert "sensitivity" not in measure(world.fork(), 2).final
    measured = measure(world, 8, measure_from=3, sensitivity=True)
    for _ in range(3):
        a.step()
    b, shares = copy.deepcopy(a), []
    b.erase(*min(a.life, key=lambda it: ((it[0] - 10) ** 2 + (it[1] - 10) ** 2, it[1], it[0])))
    for _ in range(6):
        shares.append(unlike(arrays_of(a), arrays_of(b)).sum() / len(a.life.keys() | b.life.keys()))
        a.step()
        b.step()
    assert measured.final["sensitivity"] == pytest.approx(shares[-1])
    assert measured.mean["sensitivity"] == pytest.approx(np.mean(shares))
    assert (world.system.name, world.recipe.edits) == (system, ())
