"""What a session works with: its worlds by slot, the one on show, the selection and the player."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

from driftbloom.files.pairs import Both
from driftbloom.files.sources import identify
from driftbloom.lab.session import autosave
from driftbloom.lab.session.colours import Colours
from driftbloom.lab.session.player import Player
from driftbloom.lab.session.selection import Selection
from driftbloom.lab.session.setup import Setup
from driftbloom.lab.session.slots import Slot, loading, scenario_of, sites_in
from driftbloom.patterns import Pattern
from driftbloom.progress import Task
from driftbloom.runs.history import History
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.protocol import System
from driftbloom.systems.registry import DEFAULT_SYSTEM
from driftbloom.world import World


class Crossing(NamedTuple):
    """An edit that also took the view to another slot, as opening a link to another system does."""

    origin: str
    target: str
    depth: int  # of the target's undo stack after that edit


class Workspace:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.slots: dict[str, Slot] = {}
        self.sleeping: dict[str, autosave.Autosaved] = {}  # slots whose worlds are made again when they are first shown
        self.shown = ""  # the slot on show, once a page has greeted
        self.player, self.selection = Player(), Selection()
        self.pattern: Pattern | None = None  # waiting to be placed
        self.notice: dict[str, Any] | None = None  # waiting to be told
        self.revision = 0  # goes up whenever the world on show may have a new timeline
        self.resume = False  # whether a page that connects should play
        self._crossings: list[Crossing] = []
        self._undone: list[tuple[Crossing, int]] = []  # each with the depth of its origin's undo stack

    @property
    def started(self) -> bool:
        return bool(self.shown)

    @property
    def slot(self) -> Slot:
        return self.slots[self.shown]

    @property
    def world(self) -> World:
        return self.slot.world

    def start(self, entries: Mapping[str, Any]) -> Task[None]:
        """Bring back the worlds of a page's autosave, or else open the host's first world."""
        setup = self.setup
        if entries and not setup.shared:
            place, self.sleeping, trouble = autosave.read(entries)
            if trouble:
                self.tell(f"A world of this tab could not be brought back. {trouble}")
            if place and place.slot in self.sleeping:
                self.player.set_rate(place.rate)
                yield from self.show(place.slot)
                self.resume = place.playing
                return
        if setup.opening:
            self.make_room(setup.opening.timeline.scenario, "")
            history = setup.opening if setup.shared else setup.opening.copy(setup.budget)
        else:
            source = identify(setup.exhibits[0].data) if setup.exhibits else _default(DEFAULT_SYSTEM)
            assert not isinstance(source, Pattern | Both)
            self.make_room(scenario_of(source), "")
            history = yield from loading(source, setup.budget)
        yield from self.show(self._add(history))
        self.resume = not setup.shared and (bool(setup.exhibits) or not (self.world.end or self.world.recipe.edits))

    def tell(self, text: str, of_this_moment: bool = False) -> None:
        """A notice of this moment is taken down when the world moves on."""
        self.notice = {"text": text, "generation": self.world.generation if of_this_moment else None}

    # Slots

    def show(self, name: str) -> Task[None]:
        """Go to a slot's world, as it was left."""
        moment = None
        if saved := self.sleeping.get(name):
            self.make_room(saved.recipe.scenario, name)
            self.slots[name], moment = Slot(saved.nearest(self.setup.budget)), saved.recipe.generation
            del self.sleeping[name]
        if name != self.shown:
            self.shown, self.selection = name, Selection()
            self.note_change(same_moment=False)
        if moment is not None:
            yield from self.slot.history.seeking(moment)

    def choose_system(self, system: System) -> Task[None]:
        """Each system gets a slot, so that looking at another loses nothing. A shared world has the only one."""
        if not self.setup.shared:
            if (name := self._slot_for(system)) is None:
                self.make_room(_default(system), "")
                name = self._add((yield from loading(_default(system), self.setup.budget)))
            yield from self.show(name)
        elif system is not self.world.system:
            yield from self.restart(_default(system))

    def make_room(self, scenario: Scenario, slot: str | None = None) -> None:
        """Refuse a world that there is no room for: in a slot, or else in the one that it would go to."""
        slot = self._slot_for(scenario.system) if slot is None else slot
        self.setup.claim(self.sites(but=slot) + sites_in(scenario))

    def sites(self, but: str | None = None) -> int:
        return sum(sites_in(slot.world.scenario) for name, slot in self.slots.items() if name != but)

    def _slot_for(self, system: System) -> str | None:
        if self.setup.shared:
            return self.shown
        systems = {name: slot.world.system for name, slot in self.slots.items()}
        systems |= {name: saved.recipe.scenario.system for name, saved in self.sleeping.items()}
        return next((name for name, its in systems.items() if its is system), None)

    def _add(self, history: History) -> str:
        name = next(name for name in map(str, count(1)) if name not in self.slots and name not in self.sleeping)
        self.slots[name] = Slot(history)
        return name

    def colours_behind(self) -> Colours | None:
        """Colours on show that have to catch up with their world. Play waits for them."""
        return self.slot.colours if self.started and self.slot.colours.is_behind else None

    # Play

    def play(self, until: str | None = None) -> None:
        if until == "death":
            self.selection.follow(self.world)
        self.player.play(self.world.lookout(until=until, follow=self.selection.followed))

    def advance(self) -> None:
        if halt := self.player.advance(self.slot, self.selection):
            self.tell(halt.text, of_this_moment=True)
            if halt.site:
                self.selection.select(self.world, halt.site)

    # Edits

    @contextmanager
    def editing(self, same_moment: bool = False) -> Iterator[World]:
        """Every edit pauses. One that is refused changes nothing, play included."""
        yield self.world
        self._undone.clear()
        self.note_change(same_moment)

    def restart(self, scenario: Scenario, cleared: bool = False) -> Task[None]:
        self.make_room(scenario)
        yield from self._replace(scenario.system, lambda: self.world.restart(scenario, cleared=cleared))

    def adopt(self, scenario: Scenario, making: Task[History]) -> Task[None]:
        """Take over another world as one edit. Until that is whole, the open one is untouched."""
        self.make_room(scenario)
        other = yield from making
        yield from self._replace(scenario.system, lambda: self.slot.history.adopt(other))

    def _replace(self, system: System, edit: Callable[[], None]) -> Task[None]:
        """Show the slot for a system, and make an edit that puts another world in it."""
        origin = self.shown
        if not self.setup.shared:
            yield from self.choose_system(system)
        depth = self.slot.depth
        with self.editing():
            edit()
            if origin != self.shown:
                if self.slot.depth == depth:  # it already was the world asked for, and Undo needs an edit to undo
                    self.slot.history.adopt(self.slot.history)
                self._crossings.append(Crossing(origin, self.shown, self.slot.depth))

    @property
    def can_redo(self) -> bool:
        return bool(self._crossing_to_redo()) or self.world.can_redo

    def undo(self) -> Task[None]:
        place = self.shown, self.slot.depth
        crossing = next((it for it in self._crossings if (it.target, it.depth) == place), None)
        if self.world.can_undo:
            history = self.slot.history
            try:
                yield from self._going_back(history.undo_stack[-1].timeline.scenario, history.undoing())
            finally:
                if crossing and self.slot.depth < crossing.depth:
                    self._crossings.remove(crossing)
            if crossing:
                yield from self.show(crossing.origin)
                self._undone.append((crossing, self.slot.depth))

    def redo(self) -> Task[None]:
        if crossing := self._crossing_to_redo():
            self._undone.pop()
            yield from self.show(crossing.target)
            self._crossings.append(crossing)
        if self.world.can_redo:
            history = self.slot.history
            yield from self._going_back(history.redo_stack[-1].timeline.scenario, history.redoing())

    def _crossing_to_redo(self) -> Crossing | None:
        if not self._undone:
            return None
        crossing, depth = self._undone[-1]
        as_left = (crossing.origin, depth) == (self.shown, self.slot.depth)
        return crossing if as_left and self.slots[crossing.target].depth == crossing.depth - 1 else None

    def _going_back(self, scenario: Scenario, going: Task[bool]) -> Task[None]:
        self.make_room(scenario, self.shown)
        try:
            yield from going
        finally:  # a cancelled replay has changed the timeline all the same
            self.note_change(same_moment=False)

    def note_change(self, same_moment: bool) -> None:
        self.player.pause()
        self.revision += 1
        self.pattern = None
        self.selection.check(self.world, same_moment)


def _default(system: System) -> Scenario:
    return Scenario.from_preset(system.default_preset)
