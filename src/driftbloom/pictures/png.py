"""Writing PNG, with nothing that a browser's Python lacks."""

import struct
import zlib
from typing import BinaryIO

import numpy as np

from driftbloom.lattice.geometry import Array

TRUE_COLOUR, INDEXED = 2, 3
BAND_BYTES = 2**22  # compressed at a time, so that a large picture is never copied whole


def write_png(file: BinaryIO, pixels: Array, palette: Array | None = None) -> None:
    """Pixels are uint8: `[y, x, 3]`, or `[y, x]` into a `[colour, 3]` palette."""
    height, width = pixels.shape[:2]
    header = struct.pack(">IIBB3x", width, height, 8, TRUE_COLOUR if palette is None else INDEXED)
    file.write(b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header))
    if palette is not None:
        file.write(_chunk(b"PLTE", palette.tobytes()))
    rows, compressor = pixels.reshape(height, -1), zlib.compressobj()
    band = max(1, BAND_BYTES // rows.shape[1])
    for top in range(0, height, band):
        unfiltered = np.pad(rows[top : top + band], ((0, 0), (1, 0)))  # a 0 before each row says so
        file.write(_chunk(b"IDAT", compressor.compress(unfiltered.data)))
    file.write(_chunk(b"IDAT", compressor.flush()) + _chunk(b"IEND", b""))


def _chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
