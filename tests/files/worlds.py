"""Worlds with a history, and ways to compare and to tamper with them."""

import base64
import io
import json
import zlib

import numpy as np

from driftbloom import World
from driftbloom.files import saved

PRESETS = ["foam", "archipelago"]


def eventful(preset):
    """Every kind of edit, with two of them still in the future."""
    world = World.from_preset(preset, size="28x24", field_seed=3)
    world.paint_sites([(x, 2) for x in range(20)], heading=3)
    world.step(4)
    world.erase_sites([(x, y) for x in range(6) for y in range(6)])
    world.set_edges("bounded")
    world.step(3)
    world.place(np.eye(4), 1, 1)
    world.set_rules(**({"stride": 2, "strength": 0.3} if preset == "foam" else {"capacity": 20, "turn_interval": 3}))
    world.step(6)
    world.paint_sites([(x, 20) for x in range(28)])
    world.set_edges("wrap")
    world.step(2)
    world.seek(10)
    return world


def assert_same_run(one, other):
    """The present with its explanations, then the past, the logged future and beyond."""
    assert (one.generation, one.end, one.scenario) == (other.generation, other.end, other.scenario)
    for x, y in [(x, (7 * x) % one.height) for x in range(one.width)]:
        assert one.explain(x, y).as_dict() == other.explain(x, y).as_dict()
    for generation in (one.generation, 0, 5, one.end + 3):
        one.seek(generation)
        other.seek(generation)
        assert (one.fingerprint, one.counts) == (other.fingerprint, other.counts)


def saved_bytes(world):
    file = io.BytesIO()
    world.save(file)
    return file.getvalue()


def rewritten(data, change, *, reseal):
    """A saved world after `change(meta, arrays)`. Resealing mends the checksums, as another writer's bug would."""
    arrays = dict(np.load(io.BytesIO(data)))
    meta = json.loads(arrays.pop("meta").item())
    change(meta, arrays)
    if reseal:
        meta["checksums"] = {name: zlib.crc32(array.tobytes()) for name, array in arrays.items()}
        meta["checksum"] = saved.checksum_of(meta)
    file = io.BytesIO()
    np.savez(file, meta=json.dumps(meta), **arrays)
    return io.BytesIO(file.getvalue())


def link_of(payload):
    """Any bytes in a sound envelope, made as docs/files.md says."""
    packed = zlib.compress(payload)
    body = base64.urlsafe_b64encode(zlib.crc32(packed).to_bytes(4, "big") + packed).decode().rstrip("=")
    return f"#dbw1.{body}.end"


def payload_of(link):
    return zlib.decompress(base64.urlsafe_b64decode(link.split(".")[-2] + "==")[4:])
