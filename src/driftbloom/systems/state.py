"""A frozen state of any system, and reading one from the arrays that the rules name."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array, packed_numbers
from driftbloom.lattice.settings import Layout
from driftbloom.systems.traits import Setting, Trait

MANY_SITES = 2**22  # above this, a snapshot keeps only the last array that it built

# The codes of a contrast between two states. Their bits say: alive in A, alive in B, and unlike in some trait.
SAME, ONLY_A, ONLY_B, UNLIKE = 0b011, 0b101, 0b110, 0b111


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot(Setting, Mapping[str, Array]):
    """A compact, frozen state. It maps names to read-only `[y, x]` arrays, each built when first asked for."""

    traits: Sequence[Trait]
    stream: Array  # [y, x], narrowed

    @abstractmethod
    def spread(self, trait: Trait) -> Array:
        """The `[y, x]` array of one trait."""

    @property
    @abstractmethod
    def nbytes(self) -> int: ...

    def build(self, name: str) -> Array:
        """Make one array, without keeping it."""
        if name == "stream":
            return self.stream.astype(np.uint32)
        return self.spread(next(trait for trait in self.traits if trait.name == name))

    def occupied(self) -> Array:
        """A `[y, x]` mask of the living."""
        mask: Array = self.spread(self.traits[0]) != self.traits[0].blank
        return mask

    def organisms(self) -> dict[str, Array]:
        """`x` and `y` as int32, and each trait, with a row for each organism in reading order."""
        sites = np.flatnonzero(self.occupied())
        y, x = np.divmod(sites.astype(np.int32), self.layout.width)
        return {"x": x, "y": y} | {trait.name: self.spread(trait).take(sites) for trait in self.traits}

    def __getitem__(self, name: str) -> Array:
        if name not in self:
            raise KeyError(f"{name!r} is not among the arrays {', '.join(self)}")
        built: dict[str, Array] = vars(self).setdefault("_built", {})
        if (array := built.get(name)) is None:
            if self.layout.width * self.layout.height > MANY_SITES:
                built.clear()
            array = built[name] = self.build(name)
            array.flags.writeable = False
        return array

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __iter__(self) -> Iterator[str]:
        return iter([*(trait.name for trait in self.traits), "stream"])

    def __len__(self) -> int:
        return len(self.traits) + 1

    def __repr__(self) -> str:
        return f"<arrays at generation {self.generation}: {', '.join(self)}>"


def contrast_codes(in_a: Array, in_b: Array, unlike: Array) -> Array:
    codes: Array = in_a.view(np.uint8) + in_b.view(np.uint8) * np.uint8(2) + unlike.view(np.uint8) * np.uint8(4)
    return codes


def narrowed(stream: Array) -> Array:
    """A copy of the streams in the smallest type that holds them, which is usually a byte."""
    return stream.astype(np.min_scalar_type(stream.max()), order="C")


def parse(traits: Sequence[Trait], arrays: Mapping[str, Array], at: Setting) -> tuple[Array, dict[str, Array], Array]:
    """The packed sites of the living, their traits and the streams, or `BadInput` if no run could be in that state."""
    layout, columns = at.layout, {}
    for trait in traits:
        low, high = trait.stored_range(at)
        array = _checked(arrays, trait.name, layout, min(low, trait.blank), max(high, trait.blank))
        filled = array != trait.blank
        if trait is traits[0]:
            alive, living = filled, np.flatnonzero(filled)
        if (filled & ~alive if trait.may_be_blank else filled != alive).any():
            raise BadInput(f"The arrays '{trait.name}' and '{traits[0].name}' disagree about which sites are occupied.")
        columns[trait.name] = array.take(living).astype(trait.dtype)
    return packed_numbers(living, layout.width), columns, narrowed(_checked(arrays, "stream", layout, 0, 2**32 - 1))


def _checked(arrays: Mapping[str, Array], name: str, layout: Layout, low: int, high: int) -> Array:
    """One array from outside, with its shape and range verified, since kernels check neither."""
    if name not in arrays:
        raise BadInput(f"The array '{name}' is missing.")
    array = np.asarray(arrays[name])
    if array.shape != (layout.height, layout.width) or array.dtype.kind not in "iu":
        raise BadInput(
            f"The array '{name}' must hold whole numbers in shape {(layout.height, layout.width)}, "
            f"not {array.dtype} in shape {array.shape}."
        )
    if array.min() < low or array.max() > high:
        raise BadInput(f"The array '{name}' must hold {low} to {high}, not {array.min()} to {array.max()}.")
    return array
