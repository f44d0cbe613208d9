"""The plan of a Step: the phases of the rules, in their order. It changes no organism and no stream."""

from driftbloom.compiler.lanes import store
from driftbloom.compiler.policy import inline, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.systems.chains.buffers import Claim, Counts, KernelRules, Organisms, Plan, Scratch
from driftbloom.systems.chains.move import move, vote
from driftbloom.systems.chains.planes import (
    WORDS,
    Grid,
    append,
    at_least,
    bit,
    claim,
    copy,
    load,
    refresh_ghosts,
    withdraw,
)
from driftbloom.systems.chains.prune import prune
from driftbloom.systems.chains.trim import find_bodies, find_groups, list_dead, trim


@inline
def plan_step(
    grid: Grid, rules: KernelRules, life: Organisms, population: int, alive: Array, plan: Plan, scratch: Scratch
) -> Counts:
    refresh_ghosts(grid, alive)
    propose(grid, rules, alive, plan)
    copy(alive, plan.core)
    pruned = prune(grid, rules.support, plan.core, scratch)
    groups = find_groups(grid, rules, life, population, plan, scratch)
    copy(plan.core, plan.survivors)
    trimmed, spared, suspects = trim(grid, rules, life, population, groups, plan, scratch)
    cascaded = prune(grid, rules.support, plan.remnant, scratch) if spared else 0
    numbers = find_bodies(grid, rules, life, spared, groups, plan, scratch)
    if trimmed:
        refresh_ghosts(grid, plan.survivors)
    deaths = list_dead(suspects, plan, scratch)
    vote(grid, numbers, plan)
    bodies, moved, blocked, largest = move(grid, life, population, numbers, plan, scratch)
    returns = claim_homes(rules, life, deaths, plan, scratch)
    return Counts(returns, pruned, trimmed, cascaded, bodies, moved, blocked, largest)


@kernel
def propose(grid: Grid, rules: KernelRules, alive: Array, plan: Plan) -> None:
    for word in range(grid.first, grid.last, WORDS):
        empty = load(grid.inside, word) & ~load(alive, word)
        store(plan.proposed, word, empty & at_least(grid, alive, word, rules.birth_neighbors))


@kernel
def claim_homes(rules: KernelRules, life: Organisms, deaths: int, plan: Plan, scratch: Scratch) -> int:
    """Return the number of returns."""
    claimants, homes, claims, returns = scratch.picked, scratch.paired, 0, 0
    for death in range(deaths):
        organism = plan.dead[death]
        plan.claim[death] = Claim.AT_HOME.value if rules.home_rebirth else Claim.SWITCHED_OFF.value
        homes[claims] = life.home[organism]
        claims = append(claimants, claims, death, rules.home_rebirth & (life.home[organism] != life.site[organism]))
    for index in range(claims):
        claim(scratch.once, scratch.twice, homes[index])
    for index in range(claims):
        death, taken, contested = claimants[index], bit(plan.occupied, homes[index]), bit(scratch.twice, homes[index])
        plan.claim[death] = Claim.HOME_TAKEN.value if taken else Claim.HOME_CONTESTED.value * contested
        returns = append(plan.returning, returns, plan.dead[death], 1 - (taken | contested))
    for index in range(claims):
        withdraw(scratch.once, scratch.twice, homes[index])
    return returns
