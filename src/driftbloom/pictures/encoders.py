"""Writers of each format. All take one frame at a time and keep none, so memory does not grow with length.

PNG and GIF need only NumPy, and so work in a browser. Pillow's own WebP writer holds every frame until the end, so it
only compresses single frames.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from fractions import Fraction
from io import BytesIO
from itertools import count, pairwise
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.pictures.png import write_png
from driftbloom.pictures.stills import Size
from driftbloom.pictures.tiles import rgb
from driftbloom.systems.look import STAGE

if TYPE_CHECKING:
    from av.container import OutputContainer


class Film(NamedTuple):
    """What all frames of a file share."""

    size: Size  # in the file. Only MP4 takes larger frames, and shrinks them.
    palette: Array  # uint8 [colour, 3]
    fps: float


type AddFrame = Callable[[Array], object]  # takes uint8 [y, x] pixels, into the palette
type Encoder = Callable[[BinaryIO, Film], AbstractContextManager[AddFrame]]

GIF_BLOCK = 255  # bytes
LARGEST_WEBP = 2**32 - 2  # bytes

# Y, U and V from sRGB in 0 to 1: the BT.601 matrix, in video's limited range. Chromium's decoder gets blue
# wrong by up to 7 levels with BT.709's.
_LUMA = np.array([0.299, 0.587, 0.114])
TO_YUV = np.array([219 * _LUMA, 224 * ((0, 0, 1) - _LUMA) / 1.772, 224 * ((1, 0, 0) - _LUMA) / 1.402])
YUV_BLACK = (16, 128, 128)
# A player guesses the colours of a file without these tags, and often guesses wrong.
X264 = "colormatrix=smpte170m:colorprim=bt709:transfer=iec61966-2-1:fullrange=off"


@contextmanager
def png(file: BinaryIO, film: Film) -> Iterator[AddFrame]:
    yield lambda frame: write_png(file, frame, film.palette)


@contextmanager
def gif(file: BinaryIO, film: Film) -> Iterator[AddFrame]:
    from driftbloom.pictures.lzw import compressed

    depth, hundredths = max(2, (len(film.palette) - 1).bit_length()), _durations(film.fps, 100)
    has_palette, for_ever = 0xF0, b"!\xff\x0bNETSCAPE2.0\3\1\0\0\0"
    file.write(b"GIF89a" + struct.pack("<HHB2x", *film.size, has_palette | depth - 1))
    file.write(film.palette.tobytes().ljust(3 << depth, b"\0") + for_ever)

    def add(frame: Array) -> None:
        file.write(b"!\xf9\4" + struct.pack("<xH2x", next(hundredths)))
        file.write(b"," + struct.pack("<4xHHxB", *film.size, depth))
        data = compressed(frame, depth)
        blocks = (data[start : start + GIF_BLOCK] for start in range(0, len(data), GIF_BLOCK))
        file.write(b"".join(len(block).to_bytes() + block for block in blocks) + b"\0")

    yield add
    file.write(b";")


@contextmanager
def webp(file: BinaryIO, film: Film) -> Iterator[AddFrame]:
    from PIL import Image

    size, milliseconds = b"".join(_uint24(side - 1) for side in film.size), _durations(film.fps, 1000)
    animated, for_ever = b"\2\0\0\0", b"\0\0"
    file.write(b"RIFF\0\0\0\0WEBP" + _chunk(b"VP8X", animated + size))
    file.write(_chunk(b"ANIM", rgb(STAGE)[::-1].tobytes() + b"\xff" + for_ever))

    def add(frame: Array) -> None:
        picture, still = Image.fromarray(frame), BytesIO()
        picture.putpalette(film.palette.tobytes())
        picture.save(still, "WEBP", lossless=True, method=0, quality=0)
        corner, unblended, after_riff_header = bytes(6), b"\2", still.getvalue()[12:]
        file.write(_chunk(b"ANMF", corner + size + _uint24(next(milliseconds)) + unblended + after_riff_header))
        if file.tell() > LARGEST_WEBP:
            raise BadInput("A WebP file cannot pass 4 GB. Use MP4, fewer frames or a smaller cell.")

    yield add
    length = file.tell() - 8
    file.seek(4)
    file.write(struct.pack("<I", length))


@contextmanager
def mp4(file: BinaryIO, film: Film) -> Iterator[AddFrame]:
    """H.264 in 4:2:0, the one kind that every browser plays."""
    import av

    tables = np.zeros((3, 256), np.uint8)
    tables[:, : len(film.palette)] = (film.palette / 255 @ TO_YUV.T + YUV_BLACK).round().T
    with _mp4_container(file) as container:
        # Slower presets search for smooth motion, which a lattice has little of.
        options = {"preset": "ultrafast", "crf": "19", "x264-params": X264}
        stream = container.add_stream("libx264", Fraction(film.fps).limit_denominator(1001), options=options)
        stream.codec_context.width, stream.codec_context.height = (side + side % 2 for side in film.size)

        def add(frame: Array) -> None:
            planes = _yuv420(frame, tables.tolist(), film.size)
            container.mux(stream.encode(av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")))

        yield add
        container.mux(stream.encode())


@contextmanager
def _mp4_container(file: BinaryIO) -> Iterator[OutputContainer]:
    import av

    container = av.open(file, "w", "mp4")
    try:
        yield container
    except BaseException:
        with suppress(av.FFmpegError, OSError):  # on a full disk this fails too, and would hide the cause
            container.close()
        raise
    container.close()


def _yuv420(frame: Array, tables: list[list[int]], size: Size) -> Array:
    """The three planes, end to end. 4:2:0 needs even sides, so an odd one repeats its last line."""
    from PIL import Image

    width, height = (side + side % 2 for side in size)
    indices = Image.fromarray(np.pad(frame, [(0, side % 2) for side in frame.shape], "edge"))
    y, u, v = (indices.point(table) for table in tables)
    if indices.size != (width, height):
        y, u, v = (plane.resize((width, height), Image.Resampling.BOX) for plane in (y, u, v))
    planes = b"".join(plane.tobytes() for plane in (y, u.reduce(2), v.reduce(2)))
    return np.frombuffer(planes, np.uint8).reshape(-1, width)


def _durations(fps: float, ticks_a_second: int) -> Iterator[int]:
    """Whole ticks for each frame, rounded so that the errors do not add up."""
    return (end - start for start, end in pairwise(round(frame * ticks_a_second / fps) for frame in count()))


def _chunk(name: bytes, data: bytes) -> bytes:
    return name + struct.pack("<I", len(data)) + data


def _uint24(number: int) -> bytes:
    return number.to_bytes(3, "little")
