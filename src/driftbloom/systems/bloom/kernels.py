"""The kernels that the engine calls."""

import numpy as np

from driftbloom.compiler.lanes import bits, convert, popcount, popcounts, store, total, where
from driftbloom.compiler.policy import entry, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.streams import mixed, painted_traits
from driftbloom.systems.bloom.birth import was_won
from driftbloom.systems.bloom.buffers import KernelRules, Plan, Scratch
from driftbloom.systems.bloom.commit import commit_step
from driftbloom.systems.bloom.look import DEATH_CODE, NEWBORN_CODE, SURVIVOR_CODE
from driftbloom.systems.bloom.orbit import Exact, Rough
from driftbloom.systems.bloom.plan import find_reached, plan_step
from driftbloom.systems.bloom.planes import BLOCK, Grid, fill_halo, load, moore_count
from driftbloom.systems.engine import PRESENT
from driftbloom.systems.ledger import enter_step, enter_survey, heading_total, write_row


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
def paint(grid: Grid, seed: int, field: Array, stream: Array, sites: Array, headings: Array, painted: Array) -> int:
    count = 0
    for index in range(len(sites)):
        x, y = sites[index] & 0xFFFF, sites[index] >> 16
        site = grid.origin + y * grid.pitch + x
        painted[index] = field[site] == 0
        if painted[index]:
            heading, _ = painted_traits(seed, x, y, stream[y * grid.width + x], headings[index])
            stream[y * grid.width + x] += 1
            field[site] = 1 << heading
            count += 1
    return count


@entry
def picture(grid: Grid, stride: int, field: Array, plan: Plan, scratch: Scratch, evidence: bool, codes: Array) -> None:
    for block in range(grid.first, grid.last, BLOCK):
        headings = load(field, block)
        store(codes, block, where(headings == 0, 0, popcounts(headings - 1) + SURVIVOR_CODE))
    for index in range(find_reached(grid, stride, scratch) if evidence else 0):
        block = scratch.reached[index]
        code = load(codes, block) + where(was_won(load(plan.room, block)), NEWBORN_CODE - SURVIVOR_CODE, 0)
        store(codes, block, where((code == 0) & (load(plan.ended, block) != 0), DEATH_CODE, code))
