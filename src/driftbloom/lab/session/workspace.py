"""What a session works with: its worlds by slot, the one on show, the selection and the player.

A slot may have a twin, and then both are on show as a pair. Commands work on the side that is `shown`, and afterwards
the other is brought to the same generation.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from driftbloom.errors import BadInput
from driftbloom.files.pairs import Both
from driftbloom.files.sources import identify
from driftbloom.lab.session import autosave
from driftbloom.lab.session.colours import Colours
from driftbloom.lab.session.player import Player
from driftbloom.lab.session.selection import Selection
from driftbloom.lab.session.setup import Setup
from driftbloom.lab.session.slots import TWIN, Parting, Slot, loading, main_of, scenario_of, sites_in
from driftbloom.observers.differences import mismatch
from driftbloom.observers.walk import Walk
from driftbloom.patterns import Pattern
from driftbloom.progress import Task, finish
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
        self.walk: Walk | None = None  # on show, in a pair
        self.notice: dict[str, Any] | None = None  # waiting to be told
        self.revision = 0  # goes up whenever the world on show may have a new timeline
        self.resume = False  # whether a page that connects should play
        self.hunt: Any = None  # Discover's search
        self.listed: list[dict[str, Any]] = []  # the finds of the host's folder, as the page last listed them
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
            for name in [name for name in self.sleeping if main_of(name) not in self.sleeping]:
                self.sleeping[main_of(name)] = self.sleeping.pop(name)  # a twin that alone is whole
            if place and main_of(place.slot) in self.sleeping:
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
        if setup.twin:
            self.make_room(setup.twin.timeline.scenario, "")
            self._set_twin(Slot(setup.twin.copy(setup.budget)))
        self.resume = not (setup.shared or setup.twin) and (
            bool(setup.exhibits) or not (self.world.end or self.world.recipe.edits)
        )

    def tell(self, text: str, of_this_moment: bool = False) -> None:
        """A notice of this moment is taken down when the world moves on."""
        self.notice = {"text": text, "generation": self.world.generation if of_this_moment else None}

    # Slots

    def show(self, name: str) -> Task[None]:
        """Go to a slot's world, as it was left."""
        moment, main = None, main_of(name)
        if asleep := {it: self.sleeping[it] for it in (main, main + TWIN) if it in self.sleeping}:
            self.make_room(asleep[main].recipe.scenario, main, len(asleep))
            self.slots |= {it: Slot(saved.nearest(self.setup.budget)) for it, saved in asleep.items()}
            self.sleeping = {it: saved for it, saved in self.sleeping.items() if it not in asleep}
            moment = asleep[main].recipe.generation
        name = name if name in self.slots else main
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

    def make_room(self, scenario: Scenario, slot: str | None = None, worlds: int = 1) -> None:
        """Refuse a world that there is no room for: in a slot, or else in the one that it would go to."""
        slot = self._slot_for(scenario.system) if slot is None else slot
        self.setup.claim(self.sites(but=slot) + worlds * sites_in(scenario))

    def sites(self, but: str | None = None) -> int:
        return sum(sites_in(slot.world.scenario) for slot in self.all_slots() if slot is not self.slots.get(but or ""))

    def all_slots(self) -> list[Slot]:
        """With the twins that Undo or Redo would bring back."""
        partings = (parting for slot in self.slots.values() for parting in (slot.parted, slot.rejoined))
        return [*self.slots.values(), *(parting.twin for parting in partings if parting and parting.twin)]

    def _slot_for(self, system: System) -> str | None:
        if self.setup.shared or (self.started and self.world.system is system):
            return self.shown
        systems = {name: slot.world.system for name, slot in self.slots.items()}
        systems |= {name: saved.recipe.scenario.system for name, saved in self.sleeping.items()}
        return next((name for name, its in systems.items() if its is system and name == main_of(name)), None)

    def _add(self, history: History) -> str:
        name = next(name for name in map(str, count(1)) if name not in self.slots and name not in self.sleeping)
        self.slots[name] = Slot(history)
        return name

    def colours_behind(self) -> Colours | None:
        """Colours on show that have to catch up with their world. Play waits for them."""
        return next((slot.colours for slot in self.on_show if slot.colours.is_behind), None) if self.started else None

    # A pair

    @property
    def pair(self) -> tuple[Slot, Slot] | None:
        """A and B."""
        main = main_of(self.shown)
        return (self.slots[main], twin) if (twin := self.slots.get(main + TWIN)) else None

    @property
    def on_show(self) -> list[Slot]:
        """The slot that commands work on, and then the other side if there is one."""
        return [self.slot, *(slot for slot in self.pair or () if slot is not self.slot)]

    def needed_pair(self) -> tuple[Slot, Slot]:
        if not self.pair:
            raise BadInput("That needs a pair of worlds. Fork this one first.")
        return self.pair

    def check_fits_pair(self, scenario: Scenario) -> None:
        if self.pair and mismatch(scenario, self.world.scenario):
            raise BadInput("Both sides of a pair have one system and one size. Keep one of them first.")

    def fork(self) -> None:
        if self.pair:
            raise BadInput("This world is forked already. Keep one side first.")
        self.make_room(self.world.scenario, "")
        self._set_twin(Slot(self.slot.history.copy(self.setup.budget)))
        self.slot.parted = self.slot.rejoined = None
        self.player.pause()
        self.choose_side("B")

    def choose_side(self, side: str) -> None:
        """Play, the selected site, a held pattern and the walk all stay."""
        self.needed_pair()
        if (name := main_of(self.shown) + TWIN * (side == "B")) != self.shown:
            self.shown, self.selection.life = name, None
            self.revision += 1
            self.selection.let_go()
            if self.player.playing:
                self.play(None if self.player.until == "death" else self.player.until)

    def keep_side(self, side: str) -> None:
        """End a pair, in a way that can be undone. B is put into A's world, which a notebook may share."""
        a, b = self.needed_pair()
        if side == "B":
            a.history.adopt(b.history)
        self._part(None, edited=side == "B")
        self.note_change(same_moment=False)

    def _set_twin(self, twin: Slot | None) -> Slot | None:
        """Go to A and give it another twin, or none. Return the one that it had."""
        self.shown = main_of(self.shown)
        former, self.walk = self.slots.pop(self.shown + TWIN, None), None
        if twin:
            self.slots[self.shown + TWIN], painter = twin, self.slot.colours.painter
            with suppress(BadInput):  # it may be of another system, until an Undo has ended
                twin.colours.choose(painter.colour, painter.trails)
        return former

    def _part(self, twin: Slot | None, edited: bool) -> None:
        former, last = self._set_twin(twin), self.slot.parted
        earlier = last.earlier if last and last.twin else last
        self.slot.parted, self.slot.rejoined = Parting(former, self.slot.depth, edited, earlier), None

    @property
    def is_out_of_step(self) -> bool:
        if not (pair := self.pair):
            return False
        a, b = (slot.history for slot in pair)
        return a.engine.generation != b.engine.generation or bool(mismatch(a.timeline.scenario, b.timeline.scenario))

    def keeping_in_step(self) -> Task[None]:
        """Bring the other side to this one's generation. If that is cancelled or fails, they meet where it got."""
        leader, follower = self.on_show
        if mismatch(leader.world.scenario, follower.world.scenario):
            self._set_twin(None)
            self.note_change(same_moment=False)
            self.tell("The pair has ended, since A has another system or size now. Recent has B, if it was edited.")
            return
        position = leader.history.position
        try:
            yield from follower.history.seeking(leader.world.generation)
        except Exception:
            if leader.history is self.setup.opening and self.setup.shared:  # it stays where its notebook put it
                if leader.history.position == position:
                    self.keep_side("A")
                    self.tell("B has not caught up, so the pair has ended. Undo brings it back.")
            else:
                finish(leader.history.seeking(follower.world.generation))
                self.note_change(same_moment=False)
            raise

    def note_outside_change(self) -> None:
        """A notebook has moved or edited the world that it shares, so that one leads."""
        self.shown = main_of(self.shown)
        self.note_change(same_moment=False)

    # Play

    def play(self, until: str | None = None) -> None:
        if until == "death":
            self.selection.follow(self.world)
        self.player.play(self.world.lookout(until=until, follow=self.selection.followed))

    def advance(self) -> None:
        if halt := self.player.advance(self.on_show, self.selection):
            self.tell(halt.text, of_this_moment=True)
            if halt.site:
                self.selection.select(self.world, halt.site)

    # Edits

    @contextmanager
    def editing(self, same_moment: bool = False) -> Iterator[World]:
        """Every edit pauses. One that is refused changes nothing, play included."""
        yield self.world
        self._undone.clear()
        self.slots[main_of(self.shown)].rejoined = None
        self.note_change(same_moment)

    def restart(self, scenario: Scenario, cleared: bool = False, one_side: bool = False) -> Task[None]:
        """It ends a pair, unless it is for one side."""
        self.make_room(scenario)
        if one_side:
            with self.editing() as world:
                world.restart(scenario, cleared=cleared)
        else:
            yield from self._replace(scenario.system, lambda: self.world.restart(scenario, cleared=cleared))

    def adopt(self, scenario: Scenario, making: Task[History], twinning: Task[History] | None = None) -> Task[None]:
        """Take over another world, or a pair, as one edit. Until that is whole, the open one is untouched."""
        self.make_room(scenario, worlds=2 if twinning else 1)
        other = yield from making
        twin = Slot((yield from twinning)) if twinning else None
        yield from self._replace(scenario.system, lambda: self.slot.history.adopt(other), twin)

    def _replace(self, system: System, edit: Callable[[], None], twin: Slot | None = None) -> Task[None]:
        """Show the slot for a system, and make an edit that puts another world in it."""
        origin = self.shown
        if not self.setup.shared:
            yield from self.choose_system(system)
        self.shown = main_of(self.shown)
        depth = self.slot.depth
        with self.editing():
            edit()
            if main_of(origin) != self.shown:
                if self.slot.depth == depth:  # it already was the world asked for, and Undo needs an edit to undo
                    self.slot.history.adopt(self.slot.history)
                self._crossings.append(Crossing(origin, self.shown, self.slot.depth))
            if twin or self.pair:
                self._part(twin, edited=self.slot.depth > depth)

    @property
    def can_undo(self) -> bool:
        return bool(self._parting_to_undo()) or self.world.can_undo

    def _parting_to_undo(self) -> Parting | None:
        main = self.slots[main_of(self.shown)]
        is_last = main.parted and main.parted.depth == main.depth and (main is self.slot or not self.world.can_undo)
        return main.parted if is_last else None

    @property
    def can_redo(self) -> bool:
        return bool(self._crossing_to_redo()) or self.world.can_redo

    def undo(self) -> Task[None]:
        if parting := self._parting_to_undo():
            twin = self._set_twin(parting.twin)
            self.slot.parted = parting.earlier
            self.slot.rejoined = replace(parting, twin=twin) if parting.edited else None
            if not parting.edited:
                self.note_change(same_moment=False)
                return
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
            history, parting = self.slot.history, self.slot.rejoined
            if parting and parting.depth == self.slot.depth + 1:
                self.slot.parted, self.slot.rejoined = replace(parting, twin=self._set_twin(parting.twin)), None
            yield from self._going_back(history.redo_stack[-1].timeline.scenario, history.redoing())

    def _crossing_to_redo(self) -> Crossing | None:
        if not self._undone:
            return None
        crossing, depth = self._undone[-1]
        as_left = (crossing.origin, depth) == (self.shown, self.slot.depth)
        return crossing if as_left and self.slots[crossing.target].depth == crossing.depth - 1 else None

    def _going_back(self, scenario: Scenario, going: Task[bool]) -> Task[None]:
        if self.pair and mismatch(scenario, self.on_show[1].world.scenario):
            raise BadInput("That would give the two sides another system or size each. Keep one of them first.")
        self.make_room(scenario, self.shown)
        try:
            yield from going
        finally:  # a cancelled replay has changed the timeline all the same
            self.note_change(same_moment=False)

    def note_change(self, same_moment: bool) -> None:
        self.player.pause()
        self.revision += 1
        self.pattern = self.walk = None
        self.selection.check(self.world, same_moment)


def _default(system: System) -> Scenario:
    return Scenario.from_preset(system.default_preset)
