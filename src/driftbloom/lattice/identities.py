"""Kernels that carry a list of organisms, and of their bodies, through the fates of a Step.

Rows count from 1. Row 0 stands for nobody, so that following a link needs no test.
"""

from typing import Any, NamedTuple

from driftbloom.compiler.policy import entry, inline, kernel
from driftbloom.lattice.geometry import DX, DY, NOWHERE, Array
from driftbloom.lattice.streams import mixed

# What `totals` holds.
ORGANISMS, NEXT_ID, DEATHS, BODIES, NEXT_BODY, TRANSFERS = range(6)


class Living(NamedTuple):
    """In order of id, so that ancestors come first."""

    id: Array  # int64
    parent: Array
    founder: Array
    born: Array
    x: Array  # int32
    y: Array
    unwrapped_x: Array
    unwrapped_y: Array
    elder: Array  # the row of its nearest living ancestor
    body: Array  # the row of its body


class Bodies(NamedTuple):
    """In order of their oldest members. All are int64."""

    body: Array
    size: Array
    source: Array
    merges: Array
    splits: Array


class Transfers(NamedTuple):
    """Members who passed from one body to another. All are int64."""

    source: Array
    body: Array
    members: Array


class Scratch(NamedTuple):
    """All are int32."""

    fate_at: Array  # by site: its row among the fates
    row: Array  # by that: its row among the living
    fate: Array  # by that: its row among the fates,
    end: Array  # its destination,
    heir: Array  # and its new row or, if it dies, that of its nearest surviving ancestor
    dead: Array  # rows,
    cause: Array  # and their fates


class Shares(NamedTuple):
    """A *share* is the members that one new body has from one old body, or from none. All are int32."""

    latest: Array  # by the engine's number of a body: the share that it last added to; 0 between uses
    slots: Array  # a hash table of shares, a power of 2 long; 0 between uses
    slot: Array  # by share
    number: Array
    old: Array
    new: Array
    members: Array
    largest_given: Array  # by old body: its largest share,
    given: Array  # and how many it gives
    largest_taken: Array  # by new body


@entry
def carry_organisms(
    size: tuple[int, int],
    wrap: bool,
    generation: int,
    fates: Any,
    before: Living,
    after: Living,
    scratch: Scratch,
    totals: Array,
) -> None:
    """`generation` is the new one. Until `carry_bodies` has run, `after.body` holds each survivor's old row."""
    survivors = _sort_out(size[0], fates, before, after, scratch, totals[ORGANISMS])
    _follow(before.id, after.id, after.body, survivors)
    _follow(before.parent, after.parent, after.body, survivors)
    _follow(before.founder, after.founder, after.body, survivors)
    _follow(before.born, after.born, after.body, survivors)
    _move(size, wrap, fates, before, after, scratch, survivors)
    _add_births(size[0], generation, fates, before, after, scratch, survivors, totals[NEXT_ID])
    totals[DEATHS] = totals[ORGANISMS] - survivors
    totals[ORGANISMS] = survivors + len(fates.newborn)
    totals[NEXT_ID] += len(fates.newborn)


@kernel
def _sort_out(width: int, fates: Any, before: Living, after: Living, scratch: Scratch, organisms: int) -> int:
    """List the rows of the survivors and of the dead, and return the number of survivors."""
    for fate in range(len(fates.origin)):
        scratch.fate_at[_number(width, fates.origin[fate])] = fate
    for row in range(1, organisms + 1):
        # The limit keeps memory safe even if a user's system replays differently.
        fate = min(scratch.fate_at[before.y[row] * width + before.x[row]], len(fates.origin) - 1)
        scratch.fate[row], scratch.row[fate], scratch.end[row] = fate, row, fates.destination[fate]
    survivors = deaths = 0
    for row in range(1, organisms + 1):  # Writing to both lists spares an unpredictable branch.
        lives = (scratch.end[row] >> 31) + 1  # of all sites only NOWHERE is negative as an int32
        after.body[survivors + 1] = scratch.dead[deaths] = row
        survivors, deaths = survivors + lives, deaths + 1 - lives
        scratch.heir[row] = survivors
    for death in range(deaths):  # ancestors first
        row = scratch.dead[death]
        scratch.heir[row], scratch.cause[death] = scratch.heir[before.elder[row]], fates.fate[scratch.fate[row]]
    return survivors


@kernel
def _follow(before: Array, after: Array, rows: Array, survivors: int) -> None:
    for new in range(1, survivors + 1):
        after[new] = before[rows[new]]


@kernel
def _move(
    size: tuple[int, int], wrap: bool, fates: Any, before: Living, after: Living, scratch: Scratch, survivors: int
) -> None:
    width, height = size
    for new in range(1, survivors + 1):
        row = after.body[new]
        x, y = scratch.end[row] & 0xFFFF, scratch.end[row] >> 16
        dx, dy = x - before.x[row], y - before.y[row]
        if wrap and (2 * abs(dx) >= width) | (2 * abs(dy) >= height):
            course = fates.course[scratch.fate[row]] if len(fates.course) else 3  # south-east: a tie goes forward
            dx, dy = _shortest(dx, width, DX[course]), _shortest(dy, height, DY[course])
        after.x[new], after.y[new] = x, y
        after.unwrapped_x[new], after.unwrapped_y[new] = before.unwrapped_x[row] + dx, before.unwrapped_y[row] + dy
    for new in range(1, survivors + 1):
        after.elder[new] = scratch.heir[before.elder[after.body[new]]]


@kernel
def _add_births(
    width: int, generation: int, fates: Any, before: Living, after: Living, scratch: Scratch, survivors: int, first: int
) -> None:
    for birth in range(len(fates.newborn)):
        new, site, origin = survivors + 1 + birth, fates.newborn[birth], fates.parent[birth]
        parent = 0 if origin == NOWHERE else scratch.row[scratch.fate_at[_number(width, origin)]]
        after.id[new], after.born[new] = first + birth, generation
        after.parent[new] = before.id[parent] if parent else -1
        after.founder[new] = before.founder[parent] if parent else first + birth
        after.elder[new], after.body[new] = scratch.heir[parent], 0
        after.x[new] = after.unwrapped_x[new] = site & 0xFFFF
        after.y[new] = after.unwrapped_y[new] = site >> 16


@inline
def _number(width: int, site: int) -> int:
    return (site >> 16) * width + (site & 0xFFFF)


@inline
def _shortest(offset: int, side: int, sign: int) -> int:
    """Round a torus. Exactly half way round, `sign` decides."""
    offset %= side
    return offset - side if 2 * offset + (sign < 0) > side else offset


@entry
def carry_bodies(
    numbers: Array,
    fates: Array,
    before: Living,
    after: Living,
    old: Bodies,
    new: Bodies,
    transfers: Transfers,
    shares: Shares,
    totals: Array,
) -> None:
    """A body goes on in the one that takes most of its members, if no other gives that one more."""
    count = _share_out(numbers, fates, before, after, shares, totals[ORGANISMS])
    for body in range(totals[BODIES] + 1):
        shares.largest_given[body] = shares.given[body] = 0
    bodies = moves = 0
    for share in range(1, count + 1):
        source, body, members = shares.old[share], shares.new[share], shares.members[share]
        shares.latest[shares.number[share]] = shares.slots[shares.slot[share]] = 0
        if body > bodies:
            bodies, new.size[body], new.merges[body], shares.largest_taken[body] = body, 0, 0, 0
        new.size[body] += members
        if source:  # of equal shares the first wins, which has the oldest member
            shares.given[source] += 1
            new.merges[body] += shares.largest_taken[body] != 0
            if members > shares.members[shares.largest_given[source]]:
                shares.largest_given[source] = share
            if members > shares.members[shares.largest_taken[body]]:
                shares.largest_taken[body] = share
    for body in range(1, bodies + 1):
        share = shares.largest_taken[body]
        source = shares.old[share]
        new.source[body] = old.body[source]
        if share != 0 and shares.largest_given[source] == share:
            new.body[body], new.splits[body] = old.body[source], shares.given[source] - 1
        else:
            new.body[body], new.splits[body] = totals[NEXT_BODY], 0
            totals[NEXT_BODY] += 1
    for share in range(1, count + 1):
        source, body = old.body[shares.old[share]], new.body[shares.new[share]]
        transfers.source[moves], transfers.body[moves], transfers.members[moves] = source, body, shares.members[share]
        moves += (source >= 0) & (source != body)
    totals[BODIES], totals[TRANSFERS] = bodies, moves


@kernel
def _share_out(numbers: Array, fates: Array, before: Living, after: Living, shares: Shares, organisms: int) -> int:
    """Give everyone the row of its new body, and return the number of shares."""
    count = bodies = 0
    for new in range(1, organisms + 1):
        row = after.body[new]
        if row == 0:  # the newborn come last, and have none
            break
        number, old = numbers[fates[row]], before.body[row]
        share = latest = shares.latest[number]
        if number != 0 and (latest == 0 or shares.old[latest] != old):
            slot = _slot(shares, number, old)
            if shares.slots[slot] == 0:
                count, bodies = count + 1, bodies + (latest == 0)
                shares.slots[slot], shares.slot[count], shares.members[count] = count, slot, 0
                shares.number[count], shares.old[count] = number, old
                shares.new[count] = shares.new[latest] if latest else bodies
            share = shares.latest[number] = shares.slots[slot]
        shares.members[share] += 1
        after.body[new] = shares.new[share]
    shares.members[0] = 0
    return count


@inline
def _slot(shares: Shares, number: int, old: int) -> int:
    """Where the hash table has a share, or has room for it."""
    mask = len(shares.slots) - 1
    slot: int = mixed(number << 32, old) & mask
    while shares.slots[slot] != 0:
        if shares.number[shares.slots[slot]] == number and shares.old[shares.slots[slot]] == old:
            break
        slot = slot + 1 & mask
    return slot
