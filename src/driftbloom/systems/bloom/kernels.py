"""The kernels that the engine calls."""

import numpy as np

from driftbloom.compiler.lanes import bits, convert, lane, lowest_bit, popcount, popcounts, store, total, where
from driftbloom.compiler.policy import entry, inline, kernel
from driftbloom.lattice.geometry import DX, DY, Array
from driftbloom.lattice.streams import mixed, painted_traits
from driftbloom.systems.bloom.birth import was_won
from driftbloom.systems.bloom.buffers import KernelRules, Obstacle, Plan, Scratch
from driftbloom.systems.bloom.commit import commit_step
from driftbloom.systems.bloom.look import DEATH_CODE, NEWBORN_CODE, SURVIVOR_CODE
from driftbloom.systems.bloom.orbit import Exact, Rough
from driftbloom.systems.bloom.plan import find_reached, plan_step
from driftbloom.systems.bloom.planes import BLOCK, Grid, fill_halo, gather, load, moore_count
from driftbloom.systems.bloom.rules import BLOCKED, DIED, MOVED
from driftbloom.systems.engine import PRESENT
from driftbloom.systems.fates import NOWHERE, Fates
from driftbloom.systems.ledger import enter_step, enter_survey, heading_total, write_row

LONGEST_STRIDE = 4
PACKED_MOVES = DY * 2**16 + DX


@entry
def run(
    grid: Grid,
    rules: KernelRules,
    fields: tuple[Array, Array],
    exact: Exact,
    rough: Rough,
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
            heading, after = fields[flags[PRESENT]], fields[1 - flags[PRESENT]]
            counts, inhabited, reached = plan_step(grid, rules, heading, exact, rough, plan, scratch)
            commit_step(grid, rules, plan, scratch, inhabited, reached, counts, after)
            enter_step(ledger, flags, counts)
        if surveyed:
            survey(grid, fields[flags[PRESENT]], scratch.inside, ledger)
        write_row(ledger, table, row)


@kernel
def survey(grid: Grid, heading: Array, inside: Array, ledger: Array) -> None:
    fill_halo(grid, heading, 1)
    for k in range(8):
        ledger[heading_total(ledger, k)] = 0
    contacts = occupancy_key = state_key = 0
    for block in range(grid.first, grid.last, BLOCK):
        if bits(load(heading, block) != 0) == 0:
            continue
        headings = load(heading, block) & load(inside, block)
        occupancy = bits(headings != 0)
        if occupancy:
            for k in range(8):
                ledger[heading_total(ledger, k)] += popcount(bits(headings == 1 << k))
            contacts += total(convert(where(headings == 0, 0, moore_count(grid, heading, block)), np.uint64))
            key = mixed(mixed(0, block), occupancy)
            occupancy_key += key
            for digit in (0xAA, 0xCC, 0xF0):  # the three binary digits of a heading
                key = mixed(key, bits(headings & digit != 0))
            state_key += key
    enter_survey(ledger, contacts, occupancy_key, state_key)


@entry
def paint(grid: Grid, seed: int, field: Array, stream: Array, sites: Array, headings: Array, painted: Array) -> None:
    for index in range(len(sites)):
        x, y = sites[index] & 0xFFFF, sites[index] >> 16
        site = grid.origin + y * grid.pitch + x
        painted[index] = field[site] == 0
        if painted[index]:
            heading, _ = painted_traits(seed, x, y, stream[y * grid.width + x], headings[index])
            stream[y * grid.width + x] += 1
            field[site] = 1 << heading


@inline
def _packed(grid: Grid, x: int, y: int, heading: int, distance: int) -> int:
    """The site some way along a heading, round the torus."""
    if LONGEST_STRIDE <= x < grid.width - LONGEST_STRIDE and LONGEST_STRIDE <= y < grid.height - LONGEST_STRIDE:
        return int((y << 16 | x) + distance * PACKED_MOVES[heading])
    x, y = x + distance * DX[heading], y + distance * DY[heading]
    x += grid.width * ((x < 0) - (x >= grid.width))
    y += grid.height * ((y < 0) - (y >= grid.height))
    return int(y << 16 | x)


@entry
def list_fates(grid: Grid, before: Array, after: Array, plan: Plan, fates: Fates) -> None:
    organism = birth = 0
    for y in range(grid.height):
        for left in range(0, grid.width, BLOCK):
            block = grid.origin + y * grid.pitch + left
            inside = -1 if grid.width - left >= BLOCK else (1 << grid.width - left) - 1
            found = bits(load(before, block) != 0) & inside
            while found:
                x, site = left + lowest_bit(found), block + lowest_bit(found)
                fates.course[organism] = heading = lowest_bit(plan.steered[site])
                end = _packed(grid, x, y, heading, plan.microsteps[site])
                dies, blocked = plan.survivor[site] == 0, plan.obstacle[site] != Obstacle.NOTHING.value
                fates.origin[organism], fates.destination[organism] = y << 16 | x, end | NOWHERE * dies
                fates.fate[organism] = max(MOVED, BLOCKED * blocked, DIED * dies)
                organism, found = organism + 1, found & found - 1
            found = bits(load(after, block) != 0) & inside
            if found:
                found &= bits(was_won(load(plan.room, block)))
            if found:
                directions = gather(grid, plan.child, block, -1)
                while found:
                    x, direction = left + lowest_bit(found), lowest_bit(lane(directions, lowest_bit(found)))
                    fates.newborn[birth], fates.parent[birth] = y << 16 | x, _packed(grid, x, y, direction, -1)
                    birth, found = birth + 1, found & found - 1


@entry
def picture(grid: Grid, stride: int, field: Array, plan: Plan, scratch: Scratch, evidence: bool, codes: Array) -> None:
    for block in range(grid.first, grid.last, BLOCK):
        headings = load(field, block)
        store(codes, block, where(headings == 0, 0, popcounts(headings - 1) + SURVIVOR_CODE))
    for index in range(find_reached(grid, stride, scratch) if evidence else 0):
        block = scratch.reached[index]
        code = load(codes, block) + where(was_won(load(plan.room, block)), NEWBORN_CODE - SURVIVOR_CODE, 0)
        store(codes, block, where((code == 0) & (load(plan.ended, block) != 0), DEATH_CODE, code))
