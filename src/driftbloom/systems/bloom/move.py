"""Phase 3. Organisms stay listed at their original sites: in microstep m they aim m sites from there."""

from driftbloom.compiler.lanes import Lanes, store, where
from driftbloom.compiler.policy import inline, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.systems.bloom.buffers import KernelRules, Obstacle, Plan, Room, Scratch
from driftbloom.systems.bloom.planes import Grid, fill_halo, gather, load, offset, several


@kernel
def move(grid: Grid, rules: KernelRules, plan: Plan, scratch: Scratch, inhabited: int, reached: int) -> None:
    for microstep in range(1, rules.stride + 1):
        moving = plan.steered if microstep == 1 else scratch.moving
        fill_halo(grid, moving, microstep)
        _judge_sites(grid, moving, microstep, plan, scratch, reached)
        fill_halo(grid, scratch.verdict, microstep)
        _advance(grid, moving, microstep, plan, scratch, inhabited)
    if rules.stride > 1:
        fill_halo(grid, scratch.moving, rules.stride)
    for index in range(reached):
        block = scratch.reached[index]
        store(plan.ended, block, _vacate(grid, rules.stride, plan, scratch, block) & load(scratch.inside, block))


@inline
def _vacate(grid: Grid, microstep: int, plan: Plan, scratch: Scratch, block: int) -> Lanes:
    """Who is where after a microstep: those who made it have left the sites that they made it from."""
    leavers = load(scratch.moving, block) if microstep == 1 else gather(grid, scratch.moving, block, 1 - microstep)
    return load(plan.ended, block) & ~leavers


@kernel
def _judge_sites(grid: Grid, moving: Array, microstep: int, plan: Plan, scratch: Scratch, reached: int) -> None:
    """Give each site its verdict on those who aim at it, and let a lone one in."""
    for index in range(reached):
        block = scratch.reached[index]
        outside = load(scratch.inside, block) == 0
        if microstep == 1:
            occupied = load(plan.steered, block)
            room = where(outside, Room.OUTSIDE.value, where(occupied == 0, Room.FREE.value, Room.OCCUPIED.value))
        else:
            occupied = _vacate(grid, microstep - 1, plan, scratch, block)
            room = load(plan.room, block)
        aims = gather(grid, moving, block, -microstep)
        entering = where(several(aims), 0, aims)
        verdict = where(occupied == 0, where(several(aims), Obstacle.RIVALS.value, 0), Obstacle.OCCUPANT.value)
        store(scratch.verdict, block, where(outside, Obstacle.EDGE.value, verdict))
        store(plan.ended, block, where(occupied == 0, entering, occupied))
        store(plan.room, block, where((entering != 0) & (room == Room.FREE.value), Room.ENTERED.value, room))


@kernel
def _advance(grid: Grid, moving: Array, microstep: int, plan: Plan, scratch: Scratch, inhabited: int) -> None:
    """Let each organism that still moves read the verdict of the site that it aims at."""
    for index in range(inhabited):
        block = scratch.inhabited[index]
        mine = load(moving, block) & load(scratch.inside, block)
        verdict = mine & 0
        for heading in range(8):
            there = load(scratch.verdict, block + microstep * offset(grid, heading))
            verdict |= where(mine == 1 << heading, there, 0)
        mine = where(verdict == Obstacle.NOTHING.value, mine, 0)
        made = where(mine == 0, 0, 1)
        if microstep > 1:
            made, verdict = made + load(plan.microsteps, block), verdict | load(plan.obstacle, block)
        store(scratch.moving, block, mine)
        store(plan.microsteps, block, made)
        store(plan.obstacle, block, verdict)
