"""`Pair` and `compare`: two futures side by side."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from os import PathLike
from typing import Any, BinaryIO, Self

from driftbloom import pictures
from driftbloom.disk.output import FilePath, atomic
from driftbloom.errors import BadInput
from driftbloom.files import exports, links, saved, sources
from driftbloom.files.pairs import Both
from driftbloom.lattice.geometry import Array
from driftbloom.observers import differences
from driftbloom.observers.walk import Walk, walking
from driftbloom.pictures.pairs import SideBySide
from driftbloom.progress import Progress
from driftbloom.runs.checkpoints import DEFAULT_BUDGET
from driftbloom.systems.state import SAME
from driftbloom.tables import Table
from driftbloom.world import Memory, World, _budget, _watched


def compare(world: World, twin: World, steps: int = 0, progress: Progress | None = None) -> Table:
    """Step two worlds together, and return a row for each generation, the present one included.

    The columns are `generation`, `differing`, `occupancy`, `population_a`, `population_b` and `spread`. The worlds
    must be of one system and size, and at one generation.
    """
    return Pair(world, twin).compare(steps, progress)


class Pair:
    """Two worlds, `a` and `b`, of one system and size. They are not copied. Calls need them at one generation."""

    def __init__(self, a: World, b: World) -> None:
        for world in (a, b):
            if not isinstance(world, World):
                raise BadInput(f"Two worlds are needed, and one of these is a {type(world).__name__}.")
        if a._history is b._history:
            raise BadInput("These are one and the same world. Make a second with world.fork().")
        differences.check_comparable(a.scenario, b.scenario)
        self.a, self.b, self._histories = a, b, (a._history, b._history)

    @classmethod
    def open(cls, source: FilePath, *, history: Memory = DEFAULT_BUDGET, progress: Progress | None = None) -> Self:
        """A saved pair, or a pair's link."""
        if (pair := cls._found_in(source, history, progress)) is None:
            raise BadInput("This holds one world, not a pair. Open it with World.open, and fork it.")
        return pair

    @classmethod
    def _found_in(cls, source: FilePath, history: Memory, progress: Progress | None) -> Self | None:
        with sources.resolved_any(source) as found:
            if not isinstance(found, Both):
                return None
            budget = _budget(history)
            return cls(
                *(
                    World._from_saved(it, budget)
                    if isinstance(it, saved.Saved)
                    else World.from_recipe(it, history=budget, progress=progress)
                    for it in found
                )
            )

    def _abreast(self) -> AbstractContextManager[None]:
        return differences.abreast(*self._histories)

    def __iter__(self) -> Iterator[World]:
        return iter((self.a, self.b))

    def __repr__(self) -> str:
        return f"<Pair: A {self.a!r}, B {self.b!r}>"

    def compare(self, steps: int = 0, progress: Progress | None = None) -> Table:
        """The same as `compare(a, b, steps)`."""
        with self._abreast():
            return _watched("Comparing", differences.comparing(*self._histories, steps), progress)

    def differing(self) -> Array:
        """A `[y, x]` mask of the sites where any array but `stream` differs."""
        with self._abreast():
            return self.a._history.engine.contrasted(self.b._history.engine) > SAME

    def why(self, x: int, y: int, progress: Progress | None = None) -> Walk:
        """Why the two differ at a site: each cause in turn, back to the edit or the setting that began it."""
        with self._abreast():
            return _watched("Walking back", walking(*self._histories, self.a._site(x, y)), progress)

    def link(self, base: str | None = None) -> str:
        """An address that holds both recipes. Any lab opens it."""
        with self._abreast():
            return links.link(Both(self.a.recipe, self.b.recipe), base)

    def save(self, path: FilePath | BinaryIO) -> None:
        """Write both worlds as one `.dbw` file."""
        if isinstance(path, str | PathLike):
            exports.check_name_of_saved_world(path)
        with self._abreast(), atomic(path) as file:
            _watched("Saving", exports.writing_pair(file, *self._histories))

    def image(self, **style: Any) -> Any:
        """A, B and their difference, from left to right. It takes what `World.image` takes."""
        with self._abreast():
            return pictures.image(SideBySide(self.a._tracker, self.b._tracker), **style)

    def render(self, path: FilePath, steps: int = 0, **options: Any) -> None:
        """Step both, and write a picture or an animation like `image`. It takes what `World.render` takes."""
        with self._abreast():
            pictures.render(SideBySide(self.a._tracker, self.b._tracker), path, steps, **options)
