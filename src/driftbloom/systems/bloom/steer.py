"""Phase 2. Crowded blocks are steered roughly, all at once; whoever that leaves in doubt is steered exactly."""

import numpy as np

from driftbloom.compiler import WEBASSEMBLY
from driftbloom.compiler.lanes import (
    Lanes,
    bits,
    convert,
    lane,
    loader,
    lowest_bit,
    maximum,
    minimum,
    popcount,
    store,
    where,
)
from driftbloom.compiler.policy import inline, kernel
from driftbloom.lattice.geometry import NO_HEADING, UNIT_X, UNIT_Y, Array
from driftbloom.lattice.votes import ROOT_HALF, nearest_direction
from driftbloom.systems.bloom.buffers import Plan, Scratch
from driftbloom.systems.bloom.orbit import DOUBTS, ENTRIES, OCTET, SLIDE, TAN_SIXTEENTH, WINDOW, Exact, Rough
from driftbloom.systems.bloom.planes import BLOCK, Grid, load

CROWD = 6  # from this many organisms in a block, the convolution costs less than looking each one up
N, NE, E, SE, S, SW, W, NW = (1 << heading for heading in range(8))
SLOPE, SLANT = round(65536 * TAN_SIXTEENTH), round(65536 * ROOT_HALF)
PART = BLOCK // 2 if WEBASSEMBLY else BLOCK  # convolved at once: a whole block's sums outgrow a browser's registers
_load_octet, _load_sums, _load_part = loader(OCTET), loader(4), loader(PART)


@kernel
def steer(grid: Grid, heading: Array, exact: Exact, rough: Rough, plan: Plan, scratch: Scratch, inhabited: int) -> None:
    doubts, convolved, slide = 0, 0, 0
    for index in range(inhabited):
        block = scratch.inhabited[index]
        steered = load(heading, block) & load(scratch.inside, block)
        unsure = bits(steered != 0)
        store(plan.steered, block, steered)
        if popcount(unsure) >= CROWD:
            # A block needs the columns from half a block before it to half a block after, and shares the first half.
            fresh = block != convolved + BLOCK or slide + BLOCK > SLIDE
            slide = 0 if fresh else slide + BLOCK
            for part in range(0 if fresh else BLOCK, WINDOW, PART):
                _sum_columns(grid, heading, rough, block - BLOCK // 2 + part, slide + part)
            convolved, in_doubt = block, 0
            for part in range(0, BLOCK, PART):
                old = _load_part(plan.steered, block + part)
                new, near_a_tie = _steer_roughly(rough, old, slide + BLOCK // 2 + part)
                store(plan.steered, block + part, new)
                in_doubt |= bits(near_a_tie) << part
            unsure &= in_doubt
        while unsure:
            exact.doubts[doubts] = block + lowest_bit(unsure)
            doubts += 1
            unsure &= unsure - 1
        if doubts >= DOUBTS or index == inhabited - 1:
            _steer_exactly(heading, exact, doubts, plan.steered)
            doubts = 0


@inline
def blend(strength: float, old: int, weight: float, x: float, y: float) -> tuple[float, float, float]:
    """The influence and the vector `v` of the rules, from the old heading, W and T."""
    influence, pull = strength * min(1.0, weight), strength / max(1.0, weight)
    return influence, (1 - influence) * UNIT_X[old] + pull * x, (1 - influence) * UNIT_Y[old] + pull * y


@kernel
def _steer_exactly(heading: Array, exact: Exact, doubts: int, steered: Array) -> None:
    for index in range(doubts):
        site = exact.doubts[index]
        sums = _load_sums(exact.table, 0)  # zeros: the entry for nobody
        for octet in range(len(exact.offsets)):
            occupancy = bits(_load_octet(heading, site + exact.offsets[octet]) != 0)
            sums += _load_sums(exact.table, 4 * (octet * ENTRIES + occupancy))
        old = lowest_bit(heading[site])
        _, x, y = blend(exact.strength, old, lane(sums, 0), lane(sums, 1), lane(sums, 2))
        new = nearest_direction(x, y)
        steered[site] = 1 << (old if new == NO_HEADING else new)


@inline
def _sum_columns(grid: Grid, heading: Array, rough: Rough, start: int, slide: int) -> None:
    """For each dx, what the column through each of a part's sites gives to an organism dx to its west.

    W and Ty are even in dy and Tx is odd, so rows at +dy and -dy are folded together first.
    """
    rows, taps = rough.rows, rough.taps
    middle = convert(minimum(_load_part(heading, start), 1), np.int16)
    for dy in range(1, len(rough.reach)):
        below = convert(minimum(_load_part(heading, start + dy * grid.pitch), 1), np.int16)
        above = convert(minimum(_load_part(heading, start - dy * grid.pitch), 1), np.int16)
        store(rows, 2 * dy * BLOCK, below + above)
        store(rows, (2 * dy + 1) * BLOCK, below - above)
    tap = 0
    for dx in range(len(rough.reach)):
        weight, x, y = middle * taps[tap], middle & 0, middle * taps[tap + 2]
        for dy in range(1, rough.reach[dx] + 1):
            tap += 3
            both = _load_part(rows, 2 * dy * BLOCK)
            weight += both * taps[tap]
            x += _load_part(rows, (2 * dy + 1) * BLOCK) * taps[tap + 1]
            y += both * taps[tap + 2]
        tap += 3
        # Each line's window slides into the part that the next line has finished with.
        line = 3 * dx * WINDOW + slide
        store(rough.columns, line, weight)
        store(rough.columns, line + WINDOW, x)
        store(rough.columns, line + 2 * WINDOW, y)


@inline
def _scaled(value: Lanes, factor: int) -> Lanes:
    """An unsigned 16-bit value times `factor` / 65536, rounded down."""
    return convert(convert(convert(value, np.uint16), np.uint32) * np.uint16(factor) >> 16, np.int16)


@inline
def _steer_roughly(rough: Rough, old: Lanes, at: int) -> tuple[Lanes, Lanes]:
    """New headings, and a mask of those too near a tie to trust."""
    columns = rough.columns
    weight, x, y = _load_part(columns, at), _load_part(columns, at + WINDOW), _load_part(columns, at + 2 * WINDOW)
    for dx in range(1, len(rough.reach)):  # W and Tx are even in dx, and Ty is odd
        east, west = at + 3 * dx * WINDOW + dx, at + 3 * dx * WINDOW - dx
        weight += _load_part(columns, east) + _load_part(columns, west)
        x += _load_part(columns, east + WINDOW) + _load_part(columns, west + WINDOW)
        y += _load_part(columns, east + 2 * WINDOW) - _load_part(columns, west + 2 * WINDOW)
    weight = convert(weight, np.uint16)

    # max(1, W) v = ((1 - strength) W + max(0, 1 - W)) h + strength T
    keep = (_scaled(weight, rough.inertia) + convert(maximum(weight, rough.one) - weight, np.int16)) << 1
    wide_old = convert(old, np.int16)
    along = where(wide_old & (NE | SE | SW | NW) == 0, keep, _scaled(keep, SLANT))
    x += where(wide_old & (NE | E | SE) == 0, 0, along) - where(wide_old & (SW | W | NW) == 0, 0, along)
    y += where(wide_old & (SE | S | SW) == 0, 0, along) - where(wide_old & (NW | N | NE) == 0, 0, along)

    # `lead` is the distance to the nearest boundary between headings, and positive on a diagonal's side.
    lead = minimum(abs(x), abs(y)) - _scaled(maximum(abs(x), abs(y)), SLOPE)
    error = where(weight < rough.lone_below, (lead & 0) + rough.lone_error, rough.error)
    new = nearest_heading(x, y, lead > 0)
    # With nobody or everyone around, T is exactly 0 and no heading changes.
    balanced = (weight == 0) | (weight == rough.everyone)
    return where(balanced | (old == 0), old, new), (abs(lead) <= error) & ~balanced


@inline
def nearest_heading(x: Lanes, y: Lanes, diagonal: Lanes) -> Lanes:
    """The one heading that agrees with the vector's signs and with whether it is nearest to a diagonal."""
    halves = where(x < 0, S | SW | W | NW | N, N | NE | E | SE | S) & where(
        y < 0, W | NW | N | NE | E, E | SE | S | SW | W
    )
    return halves & where(diagonal, NE | SE | SW | NW, where(abs(x) > abs(y), E | W, N | S))
