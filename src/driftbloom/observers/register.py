"""Who is alive at one moment of a run, and how Steps and edits change that.

Ids count up from 0: the starting field and each Step's newborn in reading order, and the painted as they were painted.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice import identities
from driftbloom.lattice.geometry import Array, unpack
from driftbloom.lattice.identities import BODIES, DEATHS, NEXT_ID, ORGANISMS, TRANSFERS, Bodies, Living
from driftbloom.lattice.settings import Layout
from driftbloom.runs.edits import Configure, Edit, Erase
from driftbloom.systems.fates import Fates

LINEAGE, PLACE = Living._fields[:4], Living._fields[4:8]


class Blocks(NamedTuple):
    """`Living` and `Bodies` as `[column, row]` arrays, so that one call of NumPy handles many columns."""

    lineage: Array
    place: Array  # then `elder` and `body`
    bodies: Array

    @classmethod
    def blank(cls, rows: int, has_bodies: bool) -> Blocks:
        lineage, place = np.zeros((4, rows), np.int64), np.zeros((6, rows), np.int32)
        bodies = np.zeros((len(Bodies._fields), rows if has_bodies else 1), np.int64)
        bodies[0, 0] = -1
        return cls(lineage, place, bodies)

    def named(self) -> tuple[Living, Bodies]:
        return Living(*self.lineage, *self.place), Bodies(*self.bodies)


@dataclass(frozen=True, eq=False)
class Entries:
    """A frozen register."""

    generation: int
    blocks: Blocks
    totals: Array

    @property
    def nbytes(self) -> int:
        return sum(block.nbytes for block in self.blocks)


class Register:
    """It starts empty. Its rows count from 1, as its kernels' do."""

    def __init__(self, layout: Layout, has_bodies: bool) -> None:
        self.generation, self.totals = 0, np.zeros(6, np.int64)
        self._size, self._has_bodies = (layout.width, layout.height), has_bodies
        self._fate_at = np.zeros(layout.width * layout.height, np.int32)
        self._latest_share = np.zeros(2 * len(self._fate_at) * has_bodies, np.int32)
        self._allocate(1)

    def _allocate(self, organisms: int) -> None:
        self._room = rows = organisms + organisms // 2 + 2
        self.blocks, self._spare = (Blocks.blank(rows, self._has_bodies) for _ in range(2))
        self._named, self._spare_named = self.blocks.named(), self._spare.named()
        self._scratch = identities.Scratch(self._fate_at, *np.zeros((6, rows), np.int32))
        rows = rows if self._has_bodies else 0
        self._transfers = np.zeros((3, rows), np.int64)
        slots = np.zeros(2 << rows.bit_length(), np.int32)
        shares = identities.Shares(self._latest_share, slots, *np.zeros((8, rows), np.int32))
        self._for_bodies = identities.Transfers(*self._transfers), shares, self.totals

    def __len__(self) -> int:
        return int(self.totals.item(ORGANISMS))

    @property
    def nbytes(self) -> int:
        return sum(block.nbytes for block in self.blocks)

    @property
    def living(self) -> Living:
        """Views, which the next change spoils. Their rows count from 0, so a link to a row is one too many."""
        return Living(*(column[1 : len(self) + 1] for column in self._named[0]))

    @property
    def bodies(self) -> Array:
        return self.blocks.bodies[:, 1 : self.totals.item(BODIES) + 1]

    def freeze(self) -> Entries:
        ends = len(self) + 1, len(self) + 1, self.totals.item(BODIES) + 1
        blocks = Blocks(*(block[:, :end].copy() for block, end in zip(self.blocks, ends, strict=True)))
        return Entries(self.generation, blocks, self.totals.copy())

    def restore(self, entries: Entries, room: int = 0) -> None:
        self.generation, self.totals[:] = entries.generation, entries.totals
        if (needed := max(room, len(self), self.totals.item(BODIES))) + 2 > self._room:
            self._allocate(needed)
        for block, kept in zip(self.blocks, entries.blocks, strict=True):
            block[:, : kept.shape[1]] = kept

    def _make_room(self, organisms: int) -> None:
        if organisms + 2 > self._room:
            self.restore(self.freeze(), organisms)

    def expect(self, population: int) -> None:
        if population != len(self):
            raise BadInput("A replay gave another run. A system's step must depend on its arguments alone.")

    def step(self, fates: Fates, wrap: bool) -> None:
        self.expect(len(fates.origin))
        self._make_room(len(fates.origin) + len(fates.newborn))
        (before, old), (after, new) = self._named, self._spare_named
        self.generation += 1
        identities.carry_organisms(self._size, wrap, self.generation, fates, before, after, self._scratch, self.totals)
        if self._has_bodies:
            identities.carry_bodies(fates.body, self._scratch.fate, before, after, old, new, *self._for_bodies)
        else:
            after.body[: len(self) + 1] = 0
        self.blocks, self._spare = self._spare, self.blocks
        self._named, self._spare_named = self._spare_named, self._named

    def deaths(self) -> tuple[Array, Array]:
        """Straight after a Step: the lineage of those whose lives it ended, and their fates."""
        count = self.totals.item(DEATHS)
        return self._spare.lineage.take(self._scratch.dead[:count], axis=1), self._scratch.cause[:count].copy()

    def transfers(self) -> Array:
        """Straight after a Step."""
        return self._transfers[:, : self.totals.item(TRANSFERS)].copy()

    def edit(self, edits: Iterable[Edit]) -> Array:
        """Take in some edits of the present generation, and return the lineage of the erased."""
        living, (width, height), count = self.living, self._size, len(self)
        row_at = np.zeros((height, width), np.int32)
        row_at[living.y, living.x] = np.arange(1, count + 1)
        painted, erased = [np.empty(0, np.uint32)], [np.empty(0, np.int32)]
        for edit in edits:
            if isinstance(edit, Configure):
                continue
            sites = edit.sites[np.sort(np.unique(edit.sites, return_index=True)[1])]
            x, y = unpack(sites)
            rows = row_at[y, x]
            if isinstance(edit, Erase):
                erased.append(rows[rows != 0])
                row_at[y, x] = 0
            else:
                painted.append(new := sites[rows == 0])
                row_at[y[rows == 0], x[rows == 0]] = np.arange(count + 1, count + 1 + len(new))
                count += len(new)
        self.found(*unpack(np.concatenate(painted)))
        return self._remove(np.concatenate(erased))

    def found(self, x: Array, y: Array) -> None:
        """Enter new organisms that have no parent."""
        self._make_room(len(self) + len(x))
        new = Living(*(column[len(self) + 1 :][: len(x)] for column in self._named[0]))
        new.id[:] = new.founder[:] = self.totals[NEXT_ID] + np.arange(len(x), dtype=np.int64)
        new.parent[:], new.born[:], new.elder[:], new.body[:] = -1, self.generation, 0, 0
        new.x[:], new.y[:], new.unwrapped_x[:], new.unwrapped_y[:] = x, y, x, y
        self.totals[[ORGANISMS, NEXT_ID]] += len(x)

    def _remove(self, rows: Array) -> Array:
        lineage: Array = self.blocks.lineage.take(rows, axis=1)
        if len(rows):
            stays = np.ones(len(self) + 1, bool)
            stays[rows] = False
            elder = self._named[0].elder[: len(stays)]
            while len(orphans := np.flatnonzero(~stays[elder])):
                elder[orphans] = elder[elder[orphans]]
            elder[:] = (stays.cumsum() - 1)[elder]
            self.totals[ORGANISMS] -= len(rows)
            for block in (self.blocks.lineage, self.blocks.place):
                block[:, : len(self) + 1] = block[:, : len(stays)].compress(stays, axis=1)
        return lineage
