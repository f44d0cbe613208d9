"""The kernels that the engine calls."""

import numpy as np

from driftbloom.compiler.lanes import bits, convert, lane, popcount, popcounts, total, where
from driftbloom.compiler.policy import entry, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.streams import mix, mixed, painted_traits
from driftbloom.systems.chains.buffers import DEAD, Claim, KernelRules, Organisms, Plan, Scratch
from driftbloom.systems.chains.commit import STRETCH, commit_step, load_stretch, put_new_life
from driftbloom.systems.chains.plan import plan_step
from driftbloom.systems.chains.planes import (
    WORDS,
    Grid,
    bit,
    east_of,
    flip,
    load,
    packed,
    refresh_ghosts,
    site_at,
    west_of,
)
from driftbloom.systems.chains.rules import BLOCKED, CASCADED, PRUNED, TRIMMED
from driftbloom.systems.engine import GENERATION, POPULATION, PRESENT
from driftbloom.systems.fates import NOWHERE, Fates
from driftbloom.systems.ledger import enter_step, enter_survey, heading_total, write_row
from driftbloom.systems.state import ONLY_A, ONLY_B, SAME, UNLIKE


@entry
def run(
    grid: Grid,
    rules: KernelRules,
    lists: tuple[Organisms, Organisms],
    alive: Array,
    stream: Array,
    draws: Array,
    plan: Plan,
    scratch: Scratch,
    ledger: Array,
    flags: Array,
    table: Array,
    surveyed: bool,
) -> None:
    """Take a Step for each row of the table. With no rows, only survey the present."""
    for row in range(0, max(1, len(table)), len(ledger)):
        if len(table):
            life, after = lists[flags[PRESENT]], lists[1 - flags[PRESENT]]
            population, generation = ledger[POPULATION], ledger[GENERATION] + 1
            counts = plan_step(grid, rules, life, population, alive, plan, scratch)
            population, births = commit_step(
                grid, rules, life, population, counts, generation, plan, scratch, after, alive, stream
            )
            draws[0] += births
            enter_step(ledger, flags, (population, births) + counts[:])  # noqa: RUF005 (Numba cannot unpack it)
        if surveyed:
            contacts, occupancy_key = _survey_plane(grid, alive)
            state_key = _survey_organisms(rules, lists[flags[PRESENT]], scratch.picked, ledger)
            enter_survey(ledger, contacts, occupancy_key, mixed(state_key, draws[0]))
        write_row(ledger, table, row)


@kernel
def _survey_plane(grid: Grid, alive: Array) -> tuple[int, int]:
    refresh_ghosts(grid, alive)
    pairs, key = load(alive, 0) & 0, load(alive, 0) & 0
    for word in range(grid.first, grid.last, WORDS):
        here, below = load(alive, word) & load(grid.inside, word), word + grid.row
        for there in (east_of(alive, word), west_of(alive, below), load(alive, below), east_of(alive, below)):
            pairs += popcounts(here & there)
        key = mix(key ^ here)
    occupancy_key = 0
    for index in range(WORDS):
        occupancy_key = mixed(occupancy_key, lane(key, index))
    return 2 * total(pairs), occupancy_key


@kernel
def _survey_organisms(rules: KernelRules, life: Organisms, ranks: Array, ledger: Array) -> int:
    """Total the votes, and hash the organisms in any order. Of `entry`, only the order of cohorts matters."""
    population, rank, cohort = ledger[POPULATION], 0, life.entry[0]
    for organism in range(population):
        rank += life.entry[organism] != cohort
        ranks[organism], cohort = rank, life.entry[organism]
    for heading in range(8):
        ledger[heading_total(ledger, heading)] = 0
    key = convert(load_stretch(ranks, 0) & 0, np.uint64)
    for organism in range(population, population + STRETCH):
        life.site[organism] = 0  # marks the end
    for first in range(0, population, STRETCH):
        site, traits = load_stretch(life.site, first), load_stretch(life.traits, first)
        votes = where(site == 0, 8, traits >> rules.voting_trait & 7)
        for heading in range(8):
            ledger[heading_total(ledger, heading)] += popcount(bits(votes == heading))
        places = convert(site, np.uint64) << 32 | convert(load_stretch(life.home, first), np.uint64)
        nature = convert(load_stretch(ranks, first), np.uint64) << 16 | convert(traits, np.uint64)
        key += where(site == 0, 0, mix(mix(places) ^ nature))
    return total(key)  # type: ignore[no-any-return]


@entry
def paint(
    grid: Grid,
    seed: int,
    generation: int,
    life: Organisms,
    length: int,
    alive: Array,
    stream: Array,
    sites: Array,
    headings: Array,
    painted: Array,
) -> int:
    count = 0
    for index in range(len(sites)):
        x, y = sites[index] & 0xFFFF, sites[index] >> 16
        site = site_at(grid, x, y)
        painted[index] = 1 - bit(alive, site)
        if painted[index]:
            heading, counterclockwise = painted_traits(seed, x, y, stream[site], headings[index])
            put_new_life(life, length + count, site, generation, heading, counterclockwise)
            stream[site] += 1
            flip(alive, site, 1)
            count += 1
    return count


@entry
def list_fates(grid: Grid, life: Organisms, after: Array, deaths: int, plan: Plan, fates: Fates) -> None:
    """`after` lists the sites after the Step, up to the last of the newborn."""
    for organism in range(len(fates.origin)):
        fates.origin[organism] = packed(grid, life.site[organism])
        fates.destination[organism] = packed(grid, plan.destination[organism])
        fates.body[organism] = body = plan.body[organism]
        fates.fate[organism] = min(plan.move[body], BLOCKED)  # `Move` begins as the fates do, then has two blocks
    for death in range(deaths):
        organism = plan.dead[death]
        group, returns = plan.group[organism], plan.claim[death] == Claim.RETURNS.value
        trimmed = life.entry[organism] <= plan.cutoff[group]
        fates.fate[organism] = PRUNED if group == DEAD else TRIMMED if trimmed else CASCADED
        fates.destination[organism] = packed(grid, life.home[organism]) if returns else NOWHERE
    first = len(after) - len(fates.newborn)
    for birth in range(len(fates.newborn)):
        fates.newborn[birth], fates.parent[birth] = packed(grid, after[first + birth]), NOWHERE


@entry
def flip_sites(sites: Array, alive: Array) -> None:
    for index in range(len(sites)):
        flip(alive, sites[index], 1)


@entry
def squeeze(life: Organisms, length: int, alive: Array, erased: Array) -> None:
    """Drop erased organisms from the list. Of several listed at one site, only the last can be alive."""
    for organism in range(length - 1, -1, -1):
        site = life.site[organism]
        erased[organism] = 1 - bit(alive, site)
        flip(alive, site, bit(alive, site))
    kept = 0
    for organism in range(length):
        if not erased[organism]:
            life.site[kept], life.home[kept] = life.site[organism], life.home[organism]
            life.entry[kept], life.traits[kept] = life.entry[organism], life.traits[organism]
            flip(alive, life.site[kept], 1)
            kept += 1


@entry
def contrast(a: Organisms, b: Organisms, index_in_a: Array, codes: Array) -> None:
    """Mark how two lists of one generation differ, in codes by site that start as 0."""
    for ours in range(len(a.site)):
        index_in_a[a.site[ours]], codes[a.site[ours]] = ours, ONLY_A
    for theirs in range(len(b.site)):
        site, code = b.site[theirs], ONLY_B
        if codes[site]:
            ours = index_in_a[site]
            unlike = a.home[ours] ^ b.home[theirs] | a.entry[ours] ^ b.entry[theirs] | a.traits[ours] ^ b.traits[theirs]
            code = UNLIKE if unlike else SAME
        codes[site] = code
