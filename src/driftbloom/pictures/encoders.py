"""Writers of each format. All take one palette image at a time and keep none, so memory does not grow with length.

Pillow's own animation writers hold every frame until the end, so for GIF and WebP it only compresses single frames.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from io import BytesIO
from itertools import chain, count, pairwise
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageColor

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.systems.look import STAGE

if TYPE_CHECKING:
    from av.container import OutputContainer

Frames = Iterator[Image.Image]
Encoder = Callable[[BinaryIO, Frames, float], None]  # given the frames a second

LARGEST_WEBP = 2**32 - 2  # bytes

# Y, U and V from sRGB in 0 to 1: the BT.601 matrix, in video's limited range. Chromium's decoder gets blue
# wrong by up to 7 levels with BT.709's.
_LUMA = np.array([0.299, 0.587, 0.114])
TO_YUV = np.array([219 * _LUMA, 224 * ((0, 0, 1) - _LUMA) / 1.772, 224 * ((1, 0, 0) - _LUMA) / 1.402])
YUV_BLACK = (16, 128, 128)
# A player guesses the colours of a file without these tags, and often guesses wrong.
X264 = "colormatrix=smpte170m:colorprim=bt709:transfer=iec61966-2-1:fullrange=off"


def write_png(file: BinaryIO, frames: Frames, fps: float) -> None:
    next(frames).save(file, "PNG")


def write_gif(file: BinaryIO, frames: Frames, fps: float) -> None:
    first = next(frames)
    file.writelines(GifImagePlugin.getheader(first.copy(), info={"loop": 0})[0])
    for frame, hundredths in zip(chain([first], frames), _durations(fps, 100), strict=False):
        parts = GifImagePlugin.getdata(frame, duration=10 * hundredths)
        file.writelines(parts)
        parts.clear()  # Pillow hangs the list on a class, which only the cycle collector would free
    file.write(b";")


def write_webp(file: BinaryIO, frames: Frames, fps: float) -> None:
    first = next(frames)
    size = _uint24(first.width - 1) + _uint24(first.height - 1)
    animated, for_ever = b"\2\0\0\0", b"\0\0"
    file.write(b"RIFF\0\0\0\0WEBP" + _chunk(b"VP8X", animated + size))
    file.write(_chunk(b"ANIM", bytes(ImageColor.getrgb(STAGE)[::-1]) + b"\xff" + for_ever))
    for frame, milliseconds in zip(chain([first], frames), _durations(fps, 1000), strict=False):
        still = BytesIO()
        frame.save(still, "WEBP", lossless=True, method=0, quality=0)
        corner, unblended, after_riff_header = bytes(6), b"\2", still.getvalue()[12:]
        file.write(_chunk(b"ANMF", corner + size + _uint24(milliseconds) + unblended + after_riff_header))
        if file.tell() > LARGEST_WEBP:
            raise BadInput("A WebP file cannot pass 4 GB. Use MP4, fewer frames or a smaller cell.")
    length = file.tell() - 8
    file.seek(4)
    file.write(struct.pack("<I", length))


def write_mp4(file: BinaryIO, frames: Frames, fps: float) -> None:
    """H.264 in 4:2:0, the one kind that every browser plays."""
    import av

    first = next(frames)
    palette = np.array(first.getpalette()).reshape(-1, 3)
    tables = np.zeros((3, 256), int)
    tables[:, : len(palette)] = (palette / 255 @ TO_YUV.T + YUV_BLACK).round().T
    with _mp4_container(file) as container:
        # Slower presets search for smooth motion, which a lattice has little of.
        options = {"preset": "ultrafast", "crf": "19", "x264-params": X264}
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options=options)
        stream.codec_context.width, stream.codec_context.height = (side + side % 2 for side in first.size)
        for frame in chain([first], frames):
            planes = _yuv420(frame, tables.tolist())
            container.mux(stream.encode(av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")))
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


def _yuv420(frame: Image.Image, tables: list[list[int]]) -> Array:
    """The three planes, end to end. 4:2:0 needs even sides, so an odd one repeats its last line."""
    indices = Image.fromarray(np.pad(np.asarray(frame), ((0, frame.height % 2), (0, frame.width % 2)), "edge"))
    y, u, v = (indices.point(table) for table in tables)
    planes = b"".join(plane.tobytes() for plane in (y, u.reduce(2), v.reduce(2)))
    return np.frombuffer(planes, np.uint8).reshape(-1, indices.width)


def _durations(fps: float, ticks_a_second: int) -> Iterator[int]:
    """Whole ticks for each frame, rounded so that the errors do not add up."""
    return (end - start for start, end in pairwise(round(frame * ticks_a_second / fps) for frame in count()))


def _chunk(name: bytes, data: bytes) -> bytes:
    return name + struct.pack("<I", len(data)) + data


def _uint24(number: int) -> bytes:
    return number.to_bytes(3, "little")
