"""The class that users subclass, and the `System` that is made from it."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from driftbloom.lattice.geometry import Array
from driftbloom.systems.fates import Fate
from driftbloom.systems.plain.lattice import Lattice
from driftbloom.systems.plain.look import look_of
from driftbloom.systems.protocol import Rules, System
from driftbloom.systems.traits import Trait

FATES = (Fate("stayed"), Fate("moved"), Fate("died", dies=True))

type Arrays = Mapping[str, Array]


@dataclass(frozen=True)
class SystemWithStep(System):
    step: Callable[[Arrays, Any, Lattice], Arrays] = field(kw_only=True)


class PlainSystem(ABC):
    """The page shows a subclass's docstring as what to look for, and that of its `step` as the rules.

    Its presets are the scenario files in a folder `presets` beside its module.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    default_preset: ClassVar[str]
    traits: ClassVar[tuple[Trait, ...]] = (Trait("alive"),)  # a site is occupied where the first is not blank
    rules: ClassVar[type[Rules]] = Rules
    moves: ClassVar[bool] = False  # whether `step` gives an `origin`
    parents: ClassVar[bool] = False  # whether it gives a `parent`
    handed: ClassVar[bool] = True  # False promises that a mirror image has the mirrored future

    @abstractmethod
    def step(self, arrays: Arrays, rules: Any, lattice: Lattice) -> Arrays:
        """Each trait's next `[y, x]` array, from the present ones, which are read-only. It must depend on nothing else.

        Two more arrays may hold numbers from `lattice.sites`, or -1 for none: `origin`, where each organism began the
        Step, and `parent`, where each newborn's parent did. Without `origin`, a site that stays occupied keeps its
        organism.
        """

    @classmethod
    def declared(cls) -> System:
        moves = ("moved",) if cls.moves else ()
        explore, words = (" ".join((it.__doc__ or "").split()) for it in (cls, cls.step))
        return SystemWithStep(
            name=cls.name,
            title=cls.title,
            rules=cls.rules,
            traits=tuple(cls.traits),
            fates=FATES,
            handed=cls.handed,
            has_bodies=False,
            has_parents=cls.parents,
            presets=Path(inspect.getfile(cls)).with_name("presets"),
            default_preset=cls.default_preset,
            counts={name: name for name in ("population", "births", "deaths", *moves)},
            births=("births",),
            deaths=("deaths",),
            moves=moves,
            stops=(),
            measures=(),
            look=look_of(cls.traits[0], explore, words),
            engine="driftbloom.systems.plain.engine:PlainEngine",
            step=cls().step,
        )
