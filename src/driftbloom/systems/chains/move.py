"""Phases 5 and 6: bodies vote, and shift where nothing is in the way."""

from driftbloom.compiler.lanes import Lanes, store, total
from driftbloom.compiler.policy import inline, kernel
from driftbloom.lattice.geometry import NO_HEADING, Array
from driftbloom.lattice.votes import voted_direction
from driftbloom.systems.chains.buffers import DEAD, Move, Organisms, Plan, Scratch
from driftbloom.systems.chains.planes import (
    WORDS,
    Grid,
    append,
    bit,
    claim,
    clear,
    east_of,
    flip,
    fold,
    load,
    west_of,
    withdraw,
)
from driftbloom.systems.chains.trim import load_votes


@kernel
def vote(grid: Grid, bodies: int, plan: Plan) -> None:
    plan.direction[DEAD], plan.shift[DEAD], plan.move[DEAD] = NO_HEADING, 0, Move.RESTS.value
    for body in range(DEAD + 1, bodies):
        direction = voted_direction(plan.votes, 8 * body)
        plan.members[body], plan.direction[body] = total(load_votes(plan.votes, 8 * body)), direction
        plan.shift[body] = grid.offsets[direction & 7] * (direction != NO_HEADING)
        plan.move[body] = Move.RESTS.value * (direction == NO_HEADING)


@inline
def move(
    grid: Grid, life: Organisms, population: int, bodies: int, plan: Plan, scratch: Scratch
) -> tuple[int, int, int, int]:
    """Find each survivor's destination, and return the counts `bodies`, `moved` and `blocked`, and the largest size."""
    _mark_hazards(grid, plan, scratch.marked)
    at_risk = _find_at_risk(life, population, plan, scratch)
    feasible = _obstruct(grid, life, at_risk, plan, scratch)
    _contest(feasible, plan, scratch)
    counts = _settle(bodies, plan)
    _shift(life, population, feasible, plan, scratch)
    return counts


@inline
def _between_clumps(grid: Grid, plane: Array, word: int) -> Lanes:
    """The sites whose neighbours fall in two or more separate clumps.

    Going round the eight, a clump begins after each empty side neighbour that an occupied site follows.
    """
    above, below = word - grid.row, word + grid.row
    n, e, s, w = load(plane, above), east_of(plane, word), load(plane, below), west_of(plane, word)
    after_n, after_e = ~n & (east_of(plane, above) | e), ~e & (east_of(plane, below) | s)
    after_s, after_w = ~s & (west_of(plane, below) | w), ~w & (west_of(plane, above) | n)
    return after_n & after_e | after_s & after_w | (after_n | after_e) & (after_s | after_w)


@kernel
def _mark_hazards(grid: Grid, plan: Plan, hazards: Array) -> None:
    """Mark the few sites where a shift can fail: birth proposals, the margin, and gaps where two bodies can meet."""
    for word in range(0, grid.first, WORDS):
        store(hazards, word, ~load(grid.inside, word))
    for word in range(grid.first, grid.last + grid.row, WORDS):
        gaps = _between_clumps(grid, plan.survivors, word) & ~load(plan.survivors, word)
        store(hazards, word, gaps | load(plan.proposed, word) | ~load(grid.inside, word))


@kernel
def _find_at_risk(life: Organisms, population: int, plan: Plan, scratch: Scratch) -> int:
    at_risk = 0
    for organism in range(population):
        target = life.site[organism] + plan.shift[plan.body[organism]]
        at_risk = append(scratch.picked, at_risk, organism, bit(scratch.marked, target))
    return at_risk


@kernel
def _obstruct(grid: Grid, life: Organisms, at_risk: int, plan: Plan, scratch: Scratch) -> int:
    """Stop the infeasible bodies. Keep the others' members in `picked`, with their targets in `paired`."""
    for index in range(at_risk):
        organism = scratch.picked[index]
        body = plan.body[organism]
        scratch.paired[index] = target = fold(grid, life.site[organism] + plan.shift[body])
        stopped = bit(plan.proposed, target) | 1 - bit(grid.inside, target)
        plan.move[body * stopped] = Move.OBSTRUCTED.value  # a miss lands on the dead, who go nowhere
    plan.move[DEAD], feasible = Move.RESTS.value, 0
    for index in range(at_risk):
        organism = scratch.picked[index]
        scratch.paired[feasible] = scratch.paired[index]
        feasible = append(scratch.picked, feasible, organism, plan.move[plan.body[organism]] == Move.MOVES.value)
    return feasible


@kernel
def _contest(feasible: int, plan: Plan, scratch: Scratch) -> None:
    """Stop the feasible bodies that share a destination."""
    targets = scratch.paired
    for index in range(feasible):
        claim(scratch.once, scratch.twice, targets[index])
    for index in range(feasible):
        if bit(scratch.twice, targets[index]):
            plan.move[plan.body[scratch.picked[index]]] = Move.CONTESTED.value
    for index in range(feasible):
        withdraw(scratch.once, scratch.twice, targets[index])


@kernel
def _settle(bodies: int, plan: Plan) -> tuple[int, int, int, int]:
    """Cancel the shifts that failed, and count."""
    real = moved = blocked = largest = 0
    for body in range(DEAD + 1, bodies):
        members, moves = plan.members[body], plan.move[body] == Move.MOVES.value
        plan.shift[body] *= moves
        real += members > 0
        moved += members * moves
        blocked += members * (plan.move[body] >= Move.OBSTRUCTED.value)
        largest = max(largest, members)
    return real, moved, blocked, largest


@kernel
def _shift(life: Organisms, population: int, feasible: int, plan: Plan, scratch: Scratch) -> None:
    """Fill `destination` and `occupied`. The few who cross the edge of a torus are put right afterwards."""
    clear(plan.occupied)
    for organism in range(population):
        body = plan.body[organism]
        plan.destination[organism] = destination = life.site[organism] + plan.shift[body]
        flip(plan.occupied, destination, body != DEAD)
    for index in range(feasible):
        organism, target = scratch.picked[index], scratch.paired[index]
        if (plan.shift[plan.body[organism]] != 0) & (plan.destination[organism] != target):
            flip(plan.occupied, plan.destination[organism], 1)
            flip(plan.occupied, target, 1)
            plan.destination[organism] = target
