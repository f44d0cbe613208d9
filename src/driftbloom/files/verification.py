"""Whether a replay arrives at the state that was saved."""

from dataclasses import dataclass

import numpy as np

from driftbloom.systems.engine import Snapshot


@dataclass(frozen=True)
class Verification:
    """True if nothing differs."""

    generation: int
    fingerprint: str  # as the file states it
    replayed: str
    differences: list[str]

    def __bool__(self) -> bool:
        return not self.differences

    def __str__(self) -> str:
        if self:
            return f"Verified. The recipe gives the saved generation {self.generation}, fingerprint {self.replayed}."
        head = f"Mismatch. The recipe does not give the saved generation {self.generation}:"
        return "\n  ".join([head, *self.differences])


def differences(saved: Snapshot, replayed: Snapshot) -> list[str]:
    found = []
    for name in saved:
        differs = saved.build(name) != replayed.build(name)
        if count := np.count_nonzero(differs):
            y, x = divmod(int(differs.argmax()), saved.layout.width)
            found.append(f"'{name}' differs at {count:,} of the sites, first at ({x}, {y})")
    return found
