"""The compression of GIF frames."""

import numpy as np

from driftbloom.compiler.policy import entry, inline
from driftbloom.lattice.geometry import Array

CODE_BITS = 12
CODES = 2**CODE_BITS


def compressed(pixels: Array, depth: int) -> bytes:
    """Of uint8 pixels that are all below `2**depth`."""
    output = np.empty(2 * pixels.size + 8, np.uint8)  # at worst, 12 bits a pixel and some clear codes
    longer, used = np.zeros(CODES << depth, np.uint16), np.empty(CODES, np.uint32)
    return output[: _compress(np.ascontiguousarray(pixels).ravel(), depth, longer, used, output)].tobytes()


@entry
def _compress(pixels: Array, depth: int, longer: Array, used: Array, output: Array) -> int:
    """`longer[pixel << CODE_BITS | code]` is the code of that string with one more pixel, or 0 if it has none yet.

    `used` has each code's place in `longer`, so that a full table is emptied without a pass over all of it.
    """
    clear = 1 << depth
    end, first_free = clear + 1, clear + 2
    free, width = first_free, depth + 1
    output[0] = 0
    position, code = _put(output, 0, clear, width), pixels[0]
    for index in range(1, len(pixels)):
        place = pixels[index] << CODE_BITS | code
        if longer[place]:
            code = longer[place]
            continue
        position, code = _put(output, position, code, width), pixels[index]
        if free < CODES:
            longer[place], used[free] = free, place
            width += free >> width
            free += 1
        else:
            position = _put(output, position, clear, width)
            for old in range(first_free, CODES):
                longer[used[old]] = 0
            free, width = first_free, depth + 1
    position = _put(output, position, code, width)
    position = _put(output, position, end, min(CODE_BITS, width + (free >> width)))
    return (position + 7) >> 3


@inline
def _put(output: Array, position: int, code: int, width: int) -> int:
    """Write a code at a position in bits, and return the next position. The bits after it become 0."""
    byte = position >> 3
    joined = output[byte] | code << (position & 7)
    output[byte], output[byte + 1], output[byte + 2] = joined, joined >> 8, joined >> 16
    return position + width
