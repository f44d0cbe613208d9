"""A few small pictures of a find, one after another, for contact sheets and moving thumbnails."""

import zlib
from collections.abc import Sequence

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.observers.objects import codes
from driftbloom.observers.objects.cells import extent
from driftbloom.observers.objects.plane import Plane
from driftbloom.progress import Task
from driftbloom.runs.scenario import Scenario

MOST_SIDE, MOST_FRAMES = 128, 64

type Film = Array  # uint8 [frame, y, x] of codes into a system's swatches


def packed(pictures: Sequence[Array]) -> bytes:
    """The middle of each, as a square."""
    height, width = pictures[0].shape
    side = min(height, width, MOST_SIDE)
    top, left = (height - side) // 2, (width - side) // 2
    return bytes([side]) + zlib.compress(np.stack(pictures)[:, top : top + side, left : left + side].tobytes(), 1)


def unpacked(data: bytes) -> Film:
    try:
        frames = zlib.decompressobj().decompress(data[1:], MOST_FRAMES * MOST_SIDE**2)
        return np.frombuffer(frames, np.uint8).reshape(-1, data[0], data[0])
    except zlib.error, ValueError, IndexError:
        raise BadInput("The pictures of a find are damaged.") from None


def of_object(scenario: Scenario, code: str, period: int, most_frames: int = MOST_FRAMES) -> Task[Film]:
    """Whole periods where they fit. A traveller is followed, so that it stays in view."""
    plane = Plane(scenario.system, scenario.rules)
    cells = plane.cells_of(codes.decode(scenario.system, code))
    side = plane.side_for(2 * extent(cells) + 32)
    engine, pictures = plane.holding(cells, side), []
    for frame in range(min(period, most_frames)):
        engine.run(1)
        middle = plane.held(engine)[:, :2].mean(axis=0).round().astype(int)
        pictures.append((engine.picture(), middle))
        yield frame, period
    middles = np.array([middle for _, middle in pictures])
    # One view serves for all frames, unless the object strays from it.
    strays = abs(middles - middles[0]).max() > max(2, extent(cells) // 3)
    film = np.stack([np.roll(it, (side // 2 - (at if strays else middles[0]))[::-1], (0, 1)) for it, at in pictures])
    _, y, x = np.nonzero(film)
    half = min(max(5, int(abs(np.append(x, y) - side // 2).max()) + 2), side // 2, MOST_SIDE // 2)
    return film[:, side // 2 - half : side // 2 + half, side // 2 - half : side // 2 + half]
