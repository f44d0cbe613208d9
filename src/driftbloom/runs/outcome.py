"""How a run ends up: extinct, frozen, in a cycle, or still changing."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.systems.engine import Rows

LONGEST_PERIOD = 100_000  # only this many generations are remembered, which keeps a long run's memory flat
SHORTEST_PROOF = 16  # occupancy alone counts as repeating after two full periods and this many Steps


@dataclass(frozen=True)
class Outcome:
    """`occupancy repeats` is an observation, not a proof: the unseen part of the state may yet break it."""

    kind: Literal["extinct", "frozen", "cycle", "occupancy repeats", "still changing"]
    period: int | None = None
    first: int | None = None  # the first generation of the extinction or the repeat

    @property
    def settled(self) -> bool:
        """Whether the whole future is known."""
        return self.kind in ("extinct", "frozen", "cycle")

    def __str__(self) -> str:
        return {
            "extinct": f"extinct from generation {self.first}",
            "frozen": f"frozen from generation {self.first}",
            "cycle": f"a cycle of period {self.period} from generation {self.first}",
            "occupancy repeats": f"only the occupancy repeats, with period {self.period} from generation {self.first}",
            "still changing": "still changing",
        }[self.kind]


class Watch:
    """Reads surveyed rows of consecutive generations, with no edit between them."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.settled: Outcome | None = None
        self._keys = np.empty((2, 0), np.int64)  # of the state and of the occupancy, by generation
        self._length = 0
        self._first = 0  # the generation of the first key
        self._earlier: Outcome | None = None  # a repeat of occupancy that began before the first key

    def __bool__(self) -> bool:
        return self._length > 0

    def add(self, rows: Rows) -> None:
        if self.settled:
            return
        self._append(rows)
        states = self._keys[0, : self._length]
        if rows["population"][-1] == 0:
            self.settled = Outcome("extinct", first=int(rows["generation"][np.argmin(rows["population"])]))
        elif len(seen := np.flatnonzero(states[:-1] == states[-1])):
            period = len(states) - 1 - int(seen[-1])
            self.settled = Outcome("frozen" if period == 1 else "cycle", period, self._first + _onset(states, period))

    @property
    def outcome(self) -> Outcome:
        return self.settled or self._occupancy_repeat() or Outcome("still changing")

    def _append(self, rows: Rows) -> None:
        if not self:
            self._first = int(rows["generation"][0])
        if self._length + len(rows) > self._keys.shape[1]:
            kept = min(self._length, LONGEST_PERIOD + len(rows))
            if kept < self._length:
                self._earlier = self._occupancy_repeat()
            keys = np.empty((2, 2 * (kept + len(rows))), np.int64)
            keys[:, :kept] = self._keys[:, self._length - kept : self._length]
            self._keys, self._first, self._length = keys, self._first + self._length - kept, kept
        self._keys[:, self._length : self._length + len(rows)] = rows["state_key"], rows["occupancy_key"]
        self._length += len(rows)

    def _occupancy_repeat(self) -> Outcome | None:
        """The period that explains the longest stretch up to the present; of equals, the shortest."""
        keys = self._keys[1, : self._length]
        periods = np.flatnonzero(keys[-2::-1] == keys[-1:]) + 1
        best = None
        for period in map(int, periods[periods < len(keys) // 2 + 1]):
            if best and period % best[0] == 0 and period <= len(keys) - best[1]:
                continue  # a multiple that fits in the same stretch breaks at the same place
            onset = _onset(keys, period)
            if len(keys) - 1 - onset >= max(2 * period, SHORTEST_PROOF) and (best is None or onset < best[1]):
                best = period, onset
        if best is None:
            return None
        if best[1] == 0 and self._earlier and self._earlier.period == best[0]:
            return self._earlier
        return Outcome("occupancy repeats", best[0], self._first + best[1])


def _onset(keys: Array, period: int) -> int:
    """The index from which `keys` repeat with that period up to the end."""
    end, reach = len(keys) - period, 64
    while end > 0:  # backward in growing strides, so that a false period is given up early
        first = max(0, end - reach)
        if len(breaks := np.flatnonzero(keys[first:end] != keys[first + period : end + period])):
            return first + int(breaks[-1]) + 1
        end, reach = first, 4 * reach
    return 0
