"""Messages as bytes, the same in both directions.

A message is the length of its JSON as four little-endian bytes, that JSON, and a tail. Inside the JSON,
`{"$bytes": [start, stop]}` stands for that part of the tail. A text message is JSON alone.
"""

import json
from typing import Any

import numpy as np

from driftbloom.disk.reading import MB
from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array

LARGEST_FILE = 256 * MB
LARGEST_MESSAGE = LARGEST_FILE + MB
LARGEST_JSON = MB


def pack(message: dict[str, Any]) -> bytes:
    parts: list[bytes] = []

    def in_tail(value: bytes) -> dict[str, list[int]]:
        start = sum(map(len, parts))
        parts.append(value)
        return {"$bytes": [start, start + len(value)]}

    text = json.dumps(message, default=in_tail, separators=(",", ":")).encode()
    return b"".join([len(text).to_bytes(4, "little"), text, *parts])


def unpack(data: bytes | str, largest_json: int = LARGEST_JSON) -> dict[str, Any]:
    length = len(data) if isinstance(data, str) else int.from_bytes(data[:4], "little")
    if length > largest_json:
        raise BadInput(f"A message may have at most {largest_json // MB} MB of JSON.")
    text, tail = (
        (data, memoryview(b"")) if isinstance(data, str) else (data[4 : 4 + length], memoryview(data)[4 + length :])
    )
    used = 0

    def from_tail(value: dict[str, Any]) -> Any:
        nonlocal used
        match value:
            # Parts follow one another, so that a small message cannot ask for many copies of its tail.
            case {"$bytes": [int(start), int(stop)]} if used == start <= stop <= len(tail):
                used = stop
                return bytes(tail[start:stop])
        return value

    try:
        message = json.loads(text, object_hook=from_tail)
    except ValueError, RecursionError:
        message = None
    if not isinstance(message, dict):
        raise BadInput("A message must be a JSON object.")
    return message


def sparse(codes: Array) -> dict[str, Any]:
    """A picture as one bit for each site, and the codes that are not 0. The page gets it as a plain array."""
    flat = codes.ravel()
    shown = flat != 0
    return {"$sparse": flat.size, "bits": np.packbits(shown).tobytes(), "values": np.compress(shown, flat).tobytes()}


def site_set(mask: Array) -> dict[str, Any]:
    """A boolean `[y, x]` array as one bit for each site of the rows that have any."""
    rows = np.flatnonzero(mask.any(axis=1))
    bits = np.packbits(mask[rows], axis=1)
    return {"rows": rows.tolist(), "stride": bits.shape[1], "bits": bits.tobytes()}
