"""The commit of a Step: it writes the next list of organisms from the plan, and decides nothing."""

from typing import Any

import numpy as np

from driftbloom.compiler.lanes import Lanes, convert, loader, store, where
from driftbloom.compiler.policy import inline, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.streams import fresh_traits
from driftbloom.systems.chains.buffers import (
    CLOCK,
    COMPASS,
    COUNTERCLOCKWISE,
    HEADING,
    Counts,
    KernelRules,
    Organisms,
    Plan,
    Scratch,
)
from driftbloom.systems.chains.planes import WORDS, Grid, copy, flip, lane_coordinates, list_sites, load

STRETCH = 16  # organisms copied at once
load_stretch = loader(STRETCH)


@inline
def commit_step(
    grid: Grid,
    rules: KernelRules,
    life: Organisms,
    population: int,
    counts: Counts,
    generation: int,
    plan: Plan,
    scratch: Scratch,
    after: Organisms,
    alive: Array,
    stream: Array,
) -> tuple[int, int]:
    """`generation` is the new one. Return the counts `population` and `births`."""
    deaths, returns = counts.pruned + counts.trimmed + counts.cascaded, counts.returns
    survivors = population - deaths
    _keep_survivors(rules, life, population, deaths, plan, after)
    copy(plan.occupied, alive)
    _add_returns(life, returns, generation, plan, after, survivors, alive)
    births = _add_births(grid, rules, generation, plan, scratch, after, survivors + returns, alive, stream)
    return survivors + returns + births, births


@inline
def _new_traits(heading: Any, counterclockwise: Any) -> Any:
    return heading << HEADING | heading << COMPASS | counterclockwise << COUNTERCLOCKWISE


@inline
def put_new_life(life: Organisms, index: int, site: int, generation: int, heading: int, counterclockwise: int) -> None:
    life.site[index] = life.home[index] = site
    life.entry[index] = generation
    life.traits[index] = _new_traits(heading, counterclockwise)


@inline
def _tick(rules: KernelRules, traits: Lanes) -> Lanes:
    ticked, turn = traits + (1 << CLOCK), rules.turn_step << COMPASS
    compass = where(traits & 1 << COUNTERCLOCKWISE == 0, traits + turn, traits - turn) & 7 << COMPASS
    turned = traits & (7 << HEADING | 1 << COUNTERCLOCKWISE) | compass
    return where(ticked < rules.turn_interval << CLOCK, ticked, turned) if rules.turn_interval else traits


@kernel
def _keep_survivors(
    rules: KernelRules, life: Organisms, population: int, deaths: int, plan: Plan, after: Organisms
) -> None:
    """Copy whole stretches. One that holds a death is overwritten from there on by the next."""
    source = passed = 0
    while source < population:
        target = source - passed
        store(after.site, target, load_stretch(plan.destination, source))
        store(after.home, target, load_stretch(life.home, source))
        store(after.entry, target, load_stretch(life.entry, source))
        store(after.traits, target, _tick(rules, load_stretch(life.traits, source)))
        source += STRETCH
        if passed < deaths and plan.dead[passed] < source:
            source = plan.dead[passed]
            while passed < deaths and plan.dead[passed] == source:
                source, passed = source + 1, passed + 1


@kernel
def _add_returns(
    life: Organisms, returns: int, generation: int, plan: Plan, after: Organisms, count: int, alive: Array
) -> None:
    for index in range(returns):
        home, traits = life.home[plan.returning[index]], life.traits[plan.returning[index]]
        put_new_life(after, count + index, home, generation, traits >> HEADING & 7, traits >> COUNTERCLOCKWISE & 1)
        flip(alive, home, 1)


@kernel
def _add_births(
    grid: Grid,
    rules: KernelRules,
    generation: int,
    plan: Plan,
    scratch: Scratch,
    after: Organisms,
    count: int,
    alive: Array,
    stream: Array,
) -> int:
    born, sites, counters = scratch.marked, scratch.picked, scratch.paired
    for word in range(grid.first, grid.last + grid.row, WORDS):
        store(born, word, load(plan.proposed, word) & ~load(alive, word))
        store(alive, word, load(plan.proposed, word) | load(alive, word))
    births = list_sites(grid, born, scratch.busy, sites)
    for index in range(births):  # A short loop of its own lets the cache misses overlap.
        counters[index] = stream[sites[index]]
        stream[sites[index]] += 1
    for index in range(0, births, STRETCH):
        site, counter = load_stretch(sites, index), convert(load_stretch(counters, index), np.uint64)
        x, y = lane_coordinates(grid, site)
        heading, counterclockwise = fresh_traits(rules.heading_seed, x, y, counter)
        store(after.site, count + index, site)
        store(after.home, count + index, site)
        store(after.entry, count + index, convert(site & 0, np.int32) + generation)
        store(after.traits, count + index, convert(_new_traits(heading, counterclockwise), np.uint16))
    return births
