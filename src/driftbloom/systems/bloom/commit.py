"""The commit of a Step: it writes the next field from the plan, and decides nothing."""

from driftbloom.lattice.compile import inline, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.lanes import bits, store, where
from driftbloom.systems.bloom.buffers import Law, Plan, Scratch
from driftbloom.systems.bloom.planes import BLOCK, Grid, fill_halo, gather, load, offset, wipe


@inline
def commit_step(
    grid: Grid, law: Law, plan: Plan, scratch: Scratch, inhabited: int, reached: int, births: int, after: Array
) -> None:
    _place_stayers(grid, plan, scratch, after)
    for distance in range(1, law.stride + 1):
        _place_movers(grid, distance, plan, scratch, inhabited, reached, after)
    if births:
        _place_children(grid, plan, scratch, reached, after)


@kernel
def _place_stayers(grid: Grid, plan: Plan, scratch: Scratch, after: Array) -> None:
    for block in range(grid.first, grid.last, BLOCK):
        if scratch.was_inhabited[block // BLOCK]:
            store(after, block, where(load(plan.microsteps, block) == 0, load(plan.survivor, block), 0))
        elif bits(load(after, block) != 0):
            wipe(after, block)


@kernel
def _place_movers(
    grid: Grid, distance: int, plan: Plan, scratch: Scratch, inhabited: int, reached: int, after: Array
) -> None:
    for index in range(inhabited):
        block = scratch.inhabited[index]
        store(scratch.moving, block, where(load(plan.microsteps, block) == distance, load(plan.survivor, block), 0))
    fill_halo(grid, scratch.moving, distance)
    for index in range(reached):
        block = scratch.reached[index]
        store(after, block, load(after, block) | gather(grid, scratch.moving, block, -distance))


@kernel
def _place_children(grid: Grid, plan: Plan, scratch: Scratch, reached: int, after: Array) -> None:
    fill_halo(grid, plan.child, 1)
    fill_halo(grid, plan.combined, 1)
    for index in range(reached):
        block = scratch.reached[index]
        if bits(load(plan.room, block) - 1 < 8):  # some site was won in one of the eight rounds
            headings = load(after, block)
            for direction in range(8):
                parent = block - offset(grid, direction)
                headings |= where(load(plan.child, parent) == 1 << direction, load(plan.combined, parent), 0)
            store(after, block, headings)
