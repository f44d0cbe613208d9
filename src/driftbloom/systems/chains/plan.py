"""The plan of a Step: the phases of the rules, in their order. It changes no organism and no stream."""

from driftbloom.lattice.compile import inline, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.lanes import store
from driftbloom.systems.chains.buffers import Claim, Law, Organisms, Plan, Scratch
from driftbloom.systems.chains.move import move, vote
from driftbloom.systems.chains.planes import WORDS, Grid, at_least, bit, claim, copy, load, refresh_ghosts, withdraw
from driftbloom.systems.chains.prune import prune
from driftbloom.systems.chains.trim import find_bodies, find_groups, trim


@inline
def plan_step(
    grid: Grid, law: Law, life: Organisms, population: int, alive: Array, plan: Plan, scratch: Scratch
) -> tuple[int, int, int, int, int, int, int]:
    """Return the counts from `pruned` to `blocked`, then the size of the largest body."""
    refresh_ghosts(grid, alive)
    propose(grid, law, alive, plan)
    copy(alive, plan.core)
    pruned = prune(grid, law.support, plan.core, scratch)
    groups = find_groups(grid, law, life, population, plan, scratch)
    trimmed, spared, suspects = trim(grid, law, life, population, groups, plan, scratch)
    cascaded = prune(grid, law.support, plan.remnant, scratch) if spared else 0
    numbers = find_bodies(grid, law, life, suspects, spared - cascaded, groups, plan, scratch)
    if trimmed:
        refresh_ghosts(grid, plan.core)
    deaths = pruned + trimmed + cascaded
    vote(grid, numbers, plan)
    bodies, moved, blocked, largest = move(grid, life, population, deaths, numbers, plan, scratch)
    claim_homes(law, life, deaths, plan, scratch)
    return pruned, trimmed, cascaded, bodies, moved, blocked, largest


@kernel
def propose(grid: Grid, law: Law, alive: Array, plan: Plan) -> None:
    for word in range(grid.first, grid.last, WORDS):
        empty = load(grid.inside, word) & ~load(alive, word)
        store(plan.proposed, word, empty & at_least(grid, alive, word, law.birth_neighbors))


@kernel
def claim_homes(law: Law, life: Organisms, deaths: int, plan: Plan, scratch: Scratch) -> None:
    if not law.home_rebirth:
        for index in range(deaths):
            plan.claim[index] = Claim.SWITCHED_OFF.value
        return
    homes = scratch.picked
    for index in range(deaths):
        organism = plan.dead[index]
        homes[index] = home = life.home[organism]
        away = home != life.site[organism]
        plan.claim[index] = Claim.RETURNS.value if away else Claim.AT_HOME.value
        claim(scratch.once, scratch.twice, home, away)
    for index in range(deaths):
        home, attempt = homes[index], plan.claim[index]
        taken, contested = bit(plan.occupied, home), bit(scratch.twice, home)
        result = Claim.HOME_TAKEN.value if taken else Claim.HOME_CONTESTED.value * contested
        plan.claim[index] = result if attempt == Claim.RETURNS.value else attempt
    for index in range(deaths):
        withdraw(scratch.once, scratch.twice, homes[index])
