"""The plan of a Step: the phases of the rules, in their order. It changes no organism and no stream."""

from driftbloom.compiler.lanes import bits, lowest_bit, store, where
from driftbloom.compiler.policy import inline, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.systems.bloom.birth import give_birth, matches
from driftbloom.systems.bloom.buffers import KernelRules, Obstacle, Plan, Scratch
from driftbloom.systems.bloom.move import move
from driftbloom.systems.bloom.orbit import Exact, Rough
from driftbloom.systems.bloom.planes import BLOCK, BLOCK_BITS, Grid, fill_halo, how_many, load, moore_count, wipe
from driftbloom.systems.bloom.steer import steer

Counts = tuple[int, int, int, int, int, int, int]  # in the order of `rules.COUNTS`


@inline
def plan_step(
    grid: Grid, rules: KernelRules, heading: Array, exact: Exact, rough: Rough, plan: Plan, scratch: Scratch
) -> tuple[Counts, int, int]:
    """Return the counts, and the lengths of the lists `inhabited` and `reached`."""
    fill_halo(grid, heading, max(rules.radius, rules.stride))
    inhabited, reached = find_life(grid, rules, heading, plan, scratch)
    count(grid, heading, plan, scratch, inhabited)
    steer(grid, heading, exact, rough, plan, scratch, inhabited)
    move(grid, rules, plan, scratch, inhabited, reached)
    survivors, moved, turned, blocked, protected, deaths = die(rules, heading, plan, scratch, inhabited)
    births = give_birth(grid, rules, plan, scratch, inhabited, reached)
    return (survivors + births, moved, turned, blocked, protected, deaths, births), inhabited, reached


@kernel
def find_life(grid: Grid, rules: KernelRules, heading: Array, plan: Plan, scratch: Scratch) -> tuple[int, int]:
    """List the blocks that the phases must visit, so that empty space costs next to nothing."""
    inhabited, halo = 0, (rules.stride * grid.pitch // BLOCK + 1) * BLOCK
    for block in range(grid.first - halo, grid.last + halo, BLOCK):
        number, headings = block >> BLOCK_BITS, load(heading, block)
        scratch.has_life[number] = bits(headings != 0) != 0  # the halo's organisms too: they reach across the edge
        inside = load(scratch.inside, block * scratch.has_life[number])  # an empty block need not fetch its own
        lives = bits(headings & inside != 0) != 0
        if scratch.is_inhabited[number] > lives:
            for plane in (plan.steered, plan.child, scratch.moving):  # neighbours gather from these
                wipe(plane, block)
        scratch.is_inhabited[number] = lives
        scratch.inhabited[inhabited] = block
        inhabited += lives
    return inhabited, find_reached(grid, rules.stride, scratch)


@kernel
def find_reached(grid: Grid, stride: int, scratch: Scratch) -> int:
    """List the blocks that have life within `stride` rows and columns, 64 of them at a time."""
    reached, end = 0, grid.last >> BLOCK_BITS
    for first in range(grid.first >> BLOCK_BITS, end, BLOCK):
        near = load(scratch.has_life, first)
        for dy in range(-stride, stride + 1):
            west, east = dy * grid.pitch - stride, dy * grid.pitch + BLOCK - 1 + stride
            for shift in range(west >> BLOCK_BITS, (east >> BLOCK_BITS) + 1):
                near |= load(scratch.has_life, first + shift)
        found = bits(near != 0)
        while found and first + lowest_bit(found) < end:
            scratch.reached[reached] = first + lowest_bit(found) << BLOCK_BITS
            reached, found = reached + 1, found & found - 1
    return reached


@kernel
def count(grid: Grid, heading: Array, plan: Plan, scratch: Scratch, inhabited: int) -> None:
    for index in range(inhabited):
        block = scratch.inhabited[index]
        store(plan.moore, block, moore_count(grid, heading, block))


@kernel
def die(
    rules: KernelRules, heading: Array, plan: Plan, scratch: Scratch, inhabited: int
) -> tuple[int, int, int, int, int, int]:
    """Mark the survivors, and count what became of the original organisms."""
    survivors = moved = turned = blocked = protected = deaths = 0
    protecting = 0xFF if rules.protection else 0
    for index in range(inhabited):
        block = scratch.inhabited[index]
        steered = load(plan.steered, block) & load(scratch.inside, block)
        microsteps = load(plan.microsteps, block)
        doomed = where(matches(rules.deadly, load(plan.moore, block)), steered, 0)
        dying = where(microsteps & protecting == 0, doomed, 0)
        store(plan.survivor, block, steered ^ dying)
        survivors += how_many(steered != dying)
        moved += how_many(microsteps != 0)
        turned += how_many(steered & ~load(heading, block) != 0)
        blocked += how_many(load(plan.obstacle, block) != Obstacle.NOTHING.value)
        protected += how_many(doomed != dying)
        deaths += how_many(dying != 0)
    return survivors, moved, turned, blocked, protected, deaths
