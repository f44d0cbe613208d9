"""The places in which a session keeps its worlds, and how a world comes to be in one."""

from dataclasses import dataclass, field, replace

from driftbloom.files.saved import Saved
from driftbloom.lab.session.colours import Colours
from driftbloom.progress import Task
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.history import History
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.world import World

type Source = Scenario | Recipe | Saved

TWIN = " twin"  # a slot's name and this name the slot that holds side B of its pair


@dataclass(frozen=True)
class Listing:
    """The entry that a slot's world last had among the recent ones."""

    id: str
    timeline: object
    has_edits: bool
    made_here: bool  # and not opened as it is, in which case another tab may have it too


@dataclass(frozen=True)
class Parting:
    """A way back to the twin that a slot had, or to its having none."""

    twin: Slot | None
    depth: int  # of the slot's undo stack after the parting
    edited: bool  # whether the same command put another world in the slot
    earlier: Parting | None  # the last one before it that holds no twin, and so takes no memory


@dataclass(eq=False)
class Slot:
    history: History
    listing: Listing | None = None
    parted: Parting | None = None  # for Undo
    rejoined: Parting | None = None  # for Redo
    world: World = field(init=False)
    colours: Colours = field(init=False)

    def __post_init__(self) -> None:
        self.world = World(self.history)
        self.colours = Colours(self.world._tracker)

    @property
    def depth(self) -> int:
        """The number of edits that can be undone."""
        return len(self.history.undo_stack)


def main_of(name: str) -> str:
    return name.removesuffix(TWIN)


def scenario_of(source: Source) -> Scenario:
    if isinstance(source, Scenario):
        return source
    return (source.recipe if isinstance(source, Saved) else source).scenario


def sites_in(scenario: Scenario) -> int:
    return scenario.layout.width * scenario.layout.height


def loading(source: Source, budget: Budget) -> Task[History]:
    if isinstance(source, Saved):
        return History.at_state(source.recipe, source.arrays, source.previous, budget)
    recipe = Recipe(source) if isinstance(source, Scenario) else source
    history = History(replace(recipe, generation=0), budget)
    yield from history.seeking(recipe.generation)
    return history
