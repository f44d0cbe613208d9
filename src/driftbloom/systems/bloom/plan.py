"""The plan of a Step: the phases of the rules, in their order. It changes no organism and no stream."""

from driftbloom.lattice.compile import inline, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.lanes import bits, store, where
from driftbloom.systems.bloom.birth import give_birth, matches
from driftbloom.systems.bloom.buffers import Block, Law, Plan, Scratch
from driftbloom.systems.bloom.move import move
from driftbloom.systems.bloom.orbit import Exact, Rough
from driftbloom.systems.bloom.planes import BLOCK, Grid, fill_halo, how_many, load, moore_count, wipe
from driftbloom.systems.bloom.steer import steer

Counts = tuple[int, int, int, int, int, int, int]  # in the order of `rules.COUNTS`


@inline
def plan_step(
    grid: Grid, law: Law, heading: Array, exact: Exact, rough: Rough, plan: Plan, scratch: Scratch
) -> tuple[Counts, int, int]:
    """Return the counts, and the lengths of the lists `inhabited` and `reached`."""
    fill_halo(grid, heading, max(law.radius, law.stride))
    inhabited, reached = find_life(grid, law, heading, plan, scratch)
    count(grid, heading, plan, scratch, inhabited)
    steer(grid, heading, exact, rough, plan, scratch, inhabited)
    move(grid, law, heading, plan, scratch, inhabited, reached)
    survivors, moved, turned, blocked, protected, deaths = die(law, heading, plan, scratch, inhabited)
    births = give_birth(grid, law, plan, scratch, inhabited, reached)
    return (survivors + births, moved, turned, blocked, protected, deaths, births), inhabited, reached


@kernel
def find_life(grid: Grid, law: Law, heading: Array, plan: Plan, scratch: Scratch) -> tuple[int, int]:
    """List the blocks that the phases must visit, so that empty space costs next to nothing."""
    stride, pitch, is_reached = law.stride, grid.pitch, scratch.is_reached
    for number in range(len(is_reached)):
        is_reached[number] = 0
    inhabited, halo = 0, (stride * pitch // BLOCK + 1) * BLOCK
    for block in range(grid.first - halo, grid.last + halo, BLOCK):
        headings, lives = load(heading, block), False
        if bits(headings != 0):  # the halo's organisms count too: they reach across the edge
            for dy in range(-stride, stride + 1):
                row = block + dy * pitch
                is_reached[(row - stride) // BLOCK] = 1
                is_reached[(row + BLOCK // 2) // BLOCK] = 1
                is_reached[(row + BLOCK - 1 + stride) // BLOCK] = 1
            lives = bits(headings & load(scratch.inside, block) != 0) != 0
        if scratch.was_inhabited[block // BLOCK] and not lives:
            for plane in (plan.steered, plan.child, scratch.moving):  # neighbours gather from these
                wipe(plane, block)
        scratch.was_inhabited[block // BLOCK] = lives
        scratch.inhabited[inhabited] = block
        inhabited += lives
    reached = 0
    for block in range(grid.first, grid.last, BLOCK):
        scratch.reached[reached] = block
        reached += is_reached[block // BLOCK]
    return inhabited, reached


@kernel
def count(grid: Grid, heading: Array, plan: Plan, scratch: Scratch, inhabited: int) -> None:
    for index in range(inhabited):
        block = scratch.inhabited[index]
        store(plan.count, block, moore_count(grid, heading, block))


@kernel
def die(law: Law, heading: Array, plan: Plan, scratch: Scratch, inhabited: int) -> tuple[int, int, int, int, int, int]:
    """Mark the survivors, and count what became of the original organisms."""
    survivors = moved = turned = blocked = protected = deaths = 0
    for index in range(inhabited):
        block = scratch.inhabited[index]
        steered = load(plan.steered, block) & load(scratch.inside, block)
        alive, has_moved = steered != 0, load(plan.microsteps, block) != 0
        doomed = alive & matches(law.deadly, load(plan.count, block))
        dies = doomed & ~has_moved if law.protection else doomed
        store(plan.survivor, block, where(dies, 0, steered))
        survivors += how_many(alive & ~dies)
        moved += how_many(has_moved)
        turned += how_many(alive & (steered != load(heading, block)))
        blocked += how_many(load(plan.block, block) != Block.NOTHING.value)
        protected += how_many(doomed & ~dies)
        deaths += how_many(dies)
    return survivors, moved, turned, blocked, protected, deaths
