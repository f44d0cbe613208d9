"""A short name for a state, the same on every machine."""

import hashlib
import json

from driftbloom.progress import Task, finish
from driftbloom.systems.engine import Snapshot

ROWS_AT_ONCE = 256


def fingerprint(snapshot: Snapshot) -> str:
    """12 hex digits of the SHA-256 of the generation, all that decides the future, and the arrays.

    Saved worlds and sweep results hold fingerprints, so this must never change.
    """
    return finish(fingerprinting(snapshot))


def fingerprinting(snapshot: Snapshot) -> Task[str]:
    layout = snapshot.layout
    facts = [snapshot.generation, layout.width, layout.height, layout.edges, layout.heading_seed, vars(snapshot.rules)]
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for done, name in enumerate(sorted(snapshot)):
        array = snapshot.build(name)
        for y in range(0, layout.height, ROWS_AT_ONCE):
            digest.update(array[y : y + ROWS_AT_ONCE].astype("<i4", order="C").data)
            yield done, len(snapshot)
    return digest.hexdigest()[:12]
