"""An object's code, such as `t7-3x3-c98-07057`, which is the same in every phase, place and turn.

It has the kind's initial and the period, the size of the least phase, that phase's sites as bits in reading order, and
then each trait of its organisms. All but the period and the size are hexadecimal.
"""

import re
from typing import Literal

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.observers.objects.cells import Cells
from driftbloom.observers.objects.plane import Cycle, Shift, repeating
from driftbloom.patterns.pattern import Pattern
from driftbloom.systems import traits as carrying
from driftbloom.systems.protocol import System
from driftbloom.systems.traits import Trait

type Kind = Literal["still", "oscillator", "traveller"]


def kind_of(period: int, shift: Shift) -> Kind:
    return "traveller" if any(shift) else "oscillator" if period > 1 else "still"


def described(period: int, shift: Shift) -> str:
    if not any(shift):
        return f"Oscillator of period {period}" if period > 1 else "Still object"
    return f"Traveller of period {period}, shift ({shift[0]:+}, {shift[1]:+})".replace("+0", "0")


def encode(system: System, cycle: Cycle) -> tuple[str, Shift]:
    """The code, and the shift of the pattern that it decodes to."""
    traits, sizes = repeating(system), [_bulk(phase) for phase in cycle.phases]
    least = min(sizes)
    phases = np.stack([phase for phase, size in zip(cycle.phases, sizes, strict=True) if size == least])
    x, y, (dx, dy) = phases[..., 0], phases[..., 1], cycle.shift
    carried, views = {it.name: phases[..., 2 + column] for column, it in enumerate(traits)}, []
    for view in range(4 if system.handed else 8):
        if view == 4:
            x, dx, carried = -x, -dx, carrying.mirrored(traits, carried)
        x, y, dx, dy, carried = -y, x, -dy, dx, carrying.turned(traits, carried)
        views.append((_least(x, y, list(carried.values())), (dx, dy)))
    rows, shift = min(views)
    y, x, *columns = np.array(rows, np.int64).reshape(2 + len(traits), -1)
    cells = np.zeros((y.max() + 1, x.max() + 1), bool)
    cells[y, x] = True
    fields = [
        f"{kind_of(cycle.period, cycle.shift)[0]}{cycle.period}",
        f"{cells.shape[1]}x{cells.shape[0]}",
        np.packbits(cells).tobytes().hex()[: -(-cells.size // 4)],
        *(_digits(it, column) for it, column in zip(traits, columns, strict=True)),
    ]
    return "-".join(fields), shift


def decode(system: System, code: str) -> Pattern:
    """The least phase of the object with this code."""
    wrong = BadInput(f"{code[:60]!r} is not the code of an object of {system.title}.")
    traits = repeating(system)
    if not (found := re.fullmatch(r"[sot]\d{1,4}-(\d{1,4})x(\d{1,4})-([0-9a-f]+)((?:-[0-9a-f]+)*)", code.strip())):
        raise wrong
    width, height, bits, fields = int(found[1]), int(found[2]), found[3], found[4].split("-")[1:]
    if len(bits) != -(-width * height // 4) or len(fields) != len(traits):
        raise wrong
    cells = np.unpackbits(np.frombuffer(bytes.fromhex(bits + "0" * (len(bits) % 2)), np.uint8), count=width * height)
    y, x = np.nonzero(cells.reshape(height, width))
    carried = {}
    for trait, field in zip(traits, fields, strict=True):
        if len(field) != len(x) * (step := _width(trait)):
            raise wrong
        values = [int(field[at : at + step], 16) for at in range(0, len(field), step)]
        carried[trait.name] = np.array(values, np.int64) + trait.low
    return Pattern.of(system, x, y, carrying.check_carried(traits, carried))


def _bulk(cells: Cells) -> tuple[int, int]:
    width, height = (cells[:, :2].max(axis=0) - cells[:, :2].min(axis=0) + 1).tolist()
    return len(cells), width * height


def _least(x: Array, y: Array, traits: list[Array]) -> list[int]:
    """Of phases as `[phase, organism]`: the first, when each is a list of its y, x and traits in reading order."""
    x, y = x - x.min(axis=1, keepdims=True), y - y.min(axis=1, keepdims=True)
    order = np.argsort(y << 16 | x, axis=1)
    rows = np.take_along_axis(np.stack([y, x, *traits], axis=1), order[:, None], axis=2)
    least: list[int] = min(rows.reshape(len(x), -1).tolist())
    return least


def _width(trait: Trait) -> int:
    return len(f"{trait.high - trait.low:x}")


def _digits(trait: Trait, values: Array) -> str:
    return "".join(map(f"{{:0{_width(trait)}x}}".format, (values - trait.low).tolist()))
