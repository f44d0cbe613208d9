"""Phases 3 and 4: groups, their trimming, and the bodies that are left."""

from driftbloom.compiler.lanes import loader, store, total
from driftbloom.compiler.policy import inline, kernel
from driftbloom.systems.chains.buffers import DEAD, EVERYONE, NOBODY, KernelRules, Organisms, Plan, Scratch
from driftbloom.systems.chains.groups import group_at, label_groups
from driftbloom.systems.chains.planes import WORDS, Grid, append, clear, flip, load, refresh_ghosts

load_votes = loader(8)


@inline
def _cast_vote(rules: KernelRules, life: Organisms, organism: int, body: int, plan: Plan) -> None:
    plan.votes[8 * body + (life.traits[organism] >> rules.voting_trait & 7)] += 1


@inline
def _clear_votes(plan: Plan, first: int, end: int) -> None:
    for index in range(8 * first, 8 * end):
        plan.votes[index] = 0


@kernel
def find_groups(grid: Grid, rules: KernelRules, life: Organisms, population: int, plan: Plan, scratch: Scratch) -> int:
    """Return the next free number. Votes are counted now, since most groups become bodies as they are."""
    groups = label_groups(grid, plan.core, DEAD + 1, scratch)
    _clear_votes(plan, 0, groups)
    for organism in range(population):
        plan.group[organism] = plan.body[organism] = group_at(scratch, plan.core, life.site[organism])
    for organism in range(population):
        _cast_vote(rules, life, organism, plan.group[organism], plan)
    for group in range(groups):
        plan.size[group] = total(load_votes(plan.votes, 8 * group))
    return groups


@kernel
def trim(
    grid: Grid, rules: KernelRules, life: Organisms, population: int, groups: int, plan: Plan, scratch: Scratch
) -> tuple[int, int, int]:
    """Take oversized groups out of `survivors`, and put those of them who are spared in `remnant`.

    Return the numbers of trimmed, spared and suspects.
    """
    oversized = 0
    for group in range(DEAD + 1, groups):
        scratch.excess[group] = plan.size[group] - rules.capacity
        plan.cutoff[group] = NOBODY
        if scratch.excess[group] > 0:
            plan.cutoff[group] = EVERYONE  # until the last one who must go is found
            _clear_votes(plan, group, group + 1)
            oversized += plan.size[group]
    plan.cutoff[DEAD], scratch.excess[DEAD] = EVERYONE, 0
    if oversized + plan.size[DEAD] == 0:
        return 0, 0, 0
    suspects = spared = 0
    for organism in range(population):
        suspects = append(scratch.suspects, suspects, organism, plan.cutoff[plan.group[organism]] == EVERYONE)
    for index in range(suspects):  # oldest first
        organism = scratch.suspects[index]
        group = plan.group[organism]
        scratch.excess[group] -= 1
        if scratch.excess[group] == 0:
            plan.cutoff[group] = life.entry[organism]
        flip(plan.survivors, life.site[organism], group != DEAD)
        spared = append(plan.spared, spared, organism, life.entry[organism] > plan.cutoff[group])
        plan.body[organism] = DEAD  # unless `find_bodies` finds it in one
    if spared:
        clear(plan.remnant)
        for index in range(spared):
            flip(plan.remnant, life.site[plan.spared[index]], 1)
        refresh_ghosts(grid, plan.remnant)
    return oversized - spared, spared, suspects


@kernel
def find_bodies(
    grid: Grid, rules: KernelRules, life: Organisms, spared: int, groups: int, plan: Plan, scratch: Scratch
) -> int:
    """Number the pieces of `remnant` after the groups, and add them to `survivors`. Return the next free number."""
    if spared == 0:
        return groups
    bodies = label_groups(grid, plan.remnant, groups, scratch)
    _clear_votes(plan, groups, bodies)
    for index in range(spared):
        organism = plan.spared[index]
        plan.body[organism] = body = group_at(scratch, plan.remnant, life.site[organism])
        _cast_vote(rules, life, organism, body, plan)
    for word in range(grid.first, grid.last, WORDS):
        store(plan.survivors, word, load(plan.survivors, word) | load(plan.remnant, word))
    return bodies


@kernel
def list_dead(suspects: int, plan: Plan, scratch: Scratch) -> int:
    deaths = 0
    for index in range(suspects):
        deaths = append(plan.dead, deaths, scratch.suspects[index], plan.body[scratch.suspects[index]] == DEAD)
    return deaths
