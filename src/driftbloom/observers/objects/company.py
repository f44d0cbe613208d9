"""What organisms do in the world where they are: whom they touch, and whether they do as they would alone."""

from collections.abc import Iterator, Sequence

import numpy as np

from driftbloom.lattice.geometry import DX, DY, Array, unpack
from driftbloom.observers.objects.cells import Cells, Size, joined, near_pairs
from driftbloom.observers.objects.plane import Plane
from driftbloom.progress import Task
from driftbloom.systems.fates import NOWHERE
from driftbloom.systems.state import Snapshot

NOBODY = -1


class Company:
    """A state, and an engine of its own on which to run it ahead."""

    def __init__(self, plane: Plane, state: Snapshot) -> None:
        layout = state.layout
        self.plane, self.state, self.cells = plane, state, plane.cells(state)
        self.size: Size | None = (layout.width, layout.height) if layout.wrap else None
        self._engine = plane.system.new_engine(layout, state.rules)

    def touching(self, steps: int) -> Task[Array]:
        """A label for each organism, shared by those who touch within some Steps, or whose offspring do."""
        labels = np.arange(len(self.cells))
        for step, lines in zip(range(steps), self._lines(), strict=False):
            labels = lines[0]
            yield step, steps
        return labels

    def holds_together(self, steps: int) -> Task[bool]:
        """Whether, within some Steps, all who are alive come from ones that have touched. Then no part is separate."""
        for step, (labels, line) in zip(range(steps), self._lines(), strict=False):
            if (labels[line] == labels[line[0]]).all():
                return True
            yield step, steps
        return False

    def _lines(self) -> Iterator[tuple[Array, Array]]:
        """In each generation: the labels so far, and for each of the living one of the first that it comes from."""
        engine, cells = self._engine, self.cells
        engine.restore(self.state)
        labels = line = np.arange(len(cells))
        while True:
            these, those = near_pairs(cells, 1, self.size)
            labels = joined(labels, line[these], line[those])
            yield labels, line
            before, after = self._chart(cells, line), self._chart(cells[:0], line[:0])
            engine.run(1)
            fates = engine.fates()
            for sites, sources in ((fates.destination, fates.origin), (fates.newborn, fates.parent)):
                known = (sites != NOWHERE) & (sources != NOWHERE)
                after[unpack(sites[known])[::-1]] = before[unpack(sources[known])[::-1]]
            # One who has no parent comes from all who were round its site.
            x, y = unpack(fates.newborn[fates.parent == NOWHERE])
            around = self._around(before, x, y)
            after[y, x] = around.max(axis=0)
            known = around != NOBODY
            labels = joined(labels, around[known], np.broadcast_to(after[y, x], around.shape)[known])
            y, x = np.nonzero(after != NOBODY)
            if not len(x):
                return
            cells, line = np.stack([x, y], axis=1), after[y, x]

    def undisturbed(self, futures: Sequence[Sequence[Cells]]) -> Task[Array]:
        """Which of some groups go through their futures, a table for each Step, with nobody else touching them.

        A table with only x and y asks nothing of the traits.
        """
        self._engine.restore(self.state)
        layout, kept, longest = self.state.layout, np.ones(len(futures), bool), max(map(len, futures), default=0)
        watched = list(range(len(futures)))
        for step in range(longest):
            if not (watched := [it for it in watched if kept[it] and step < len(futures[it])]):
                break
            self._engine.run(1)
            real = self.plane.cells(self._engine.snapshot())
            if not len(real):
                kept[watched] = False
                break
            rows, tables = self._chart(real, np.arange(len(real))), [futures[it][step] for it in watched]
            for columns in {table.shape[1] for table in tables}:
                chosen = [(it, table) for it, table in zip(watched, tables, strict=True) if table.shape[1] == columns]
                owner = np.repeat([it for it, _ in chosen], [len(table) for _, table in chosen])
                due = np.concatenate([table for _, table in chosen])
                x, y = due[:, 0] % layout.width, due[:, 1] % layout.height
                found = rows[y, x]
                wrong = (found == NOBODY) | (real[found, 2:columns] != due[:, 2:]).any(axis=1)
                if not layout.wrap:
                    wrong |= (x != due[:, 0]) | (y != due[:, 1])
                owners = np.full(len(real) + 1, NOBODY)
                owners[found] = owner
                around = self._around(rows, x, y)
                kept[owner[wrong | ((around != NOBODY) & (owners[around] != owner)).any(axis=0)]] = False
            yield step, longest
        return kept

    def _chart(self, cells: Cells, values: Array) -> Array:
        """A `[y, x]` array with a value at each organism's site."""
        chart = np.full((self.state.layout.height, self.state.layout.width), NOBODY, np.int32)
        chart[cells[:, 1], cells[:, 0]] = values
        return chart

    def _around(self, chart: Array, x: Array, y: Array) -> Array:
        """A chart's values at the neighbours of some sites, as `[heading, site]`."""
        (height, width), x, y = chart.shape, x + DX[:, None], y + DY[:, None]
        values: Array = chart[y % height, x % width]
        if not self.size:
            values[(x < 0) | (x >= width) | (y < 0) | (y >= height)] = NOBODY
        return values
