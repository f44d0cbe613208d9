"""Whether a replay arrives at the state that was saved."""

from dataclasses import dataclass

import numpy as np

from driftbloom.runs.fingerprint import fingerprint
from driftbloom.systems.engine import Snapshot

Moment = tuple[Snapshot, Snapshot | None]  # a state, and the one before the last Step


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


def compare(stated: str, saved: Moment, replayed: Moment) -> Verification:
    """`stated` is the fingerprint in the file."""
    (state, evidence), (reached, before) = saved, replayed
    wrong, actual = _differences(state, reached), fingerprint(reached)
    # A file may rightly lack evidence that the replay has: an edit that changes nothing clears it, unlogged.
    if evidence is not None:
        lost = _differences(evidence, before) if before else ["there is no evidence to keep"]
        wrong += [f"in the last Step, {text}" for text in lost]
    if stated != actual:
        wrong.append(f"the fingerprint is {actual}, not {stated}")
    return Verification(state.generation, stated, actual, wrong)


def _differences(saved: Snapshot, replayed: Snapshot) -> list[str]:
    found = []
    for name in saved:
        differs = saved.build(name) != replayed.build(name)
        if count := np.count_nonzero(differs):
            y, x = divmod(int(differs.argmax()), saved.layout.width)
            found.append(f"'{name}' differs at {count:,} of the sites, first at ({x}, {y})")
    return found
