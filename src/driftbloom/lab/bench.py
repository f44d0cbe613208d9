"""What one tab works with: a world of each system that it has visited, the selection, and the player."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from driftbloom.errors import BadInput
from driftbloom.files.patterns import Pattern
from driftbloom.lab import keepsake
from driftbloom.lab.player import Player
from driftbloom.lab.selection import Selection
from driftbloom.progress import Progress
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.lives import Life
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.registry import DEFAULT_SYSTEM, system_named
from driftbloom.world import World


class Cancelled(Exception):
    """Raised through `progress` to stop long work."""


class Bench:
    """Only its tab's thread touches a bench."""

    def __init__(self, budget: Budget, claim: Callable[[int], None], opening: World | None) -> None:
        """`claim` is told how many sites this bench wants in all, and raises `BadInput` if there is no room."""
        self.budget, self._claim, self._opening = budget, claim, opening
        self.worlds: dict[str, World] = {}
        self.system = ""  # until the tab has greeted
        self.kept: Mapping[str, Any] = {}  # the keepsake that the tab came with
        self.player, self.selection = Player(), Selection()
        self.life: Life | None = None
        self.pattern: Pattern | None = None  # waiting to be placed
        self.notice: str | None = None  # waiting to be told
        self.revision = 0  # goes up whenever the world in use may have a new timeline
        self.resume = False  # whether a page that connects should play

    @property
    def world(self) -> World:
        return self.worlds[self.system]

    def start(self, kept: Mapping[str, Any], progress: Progress) -> None:
        """Bring back the world that a page remembers, or else the one that the server opened with."""
        self.kept = kept
        if kept:
            try:
                place = keepsake.place_in(kept)
                keepsake.recipe_in(kept, system_named(place.system).name)
            except BadInput as error:
                self.kept, self.notice = {}, f"This tab's last world could not be brought back. {error}"
            else:
                self.player.set_rate(place.rate)
                self.switch(place.system, progress)
                self.resume = place.playing
                return
        if self._opening:
            self.make_room(self._opening.scenario)
            self.worlds[self._opening.system.name] = copy_of(self._opening, self.budget)
        self.switch(self._opening.system.name if self._opening else DEFAULT_SYSTEM.name, progress)
        self.resume = self.world.end == 0 and not self.world.recipe.edits

    def place(self) -> dict[str, Any]:
        """For the keepsake. A world that has not been brought back yet keeps the moment that it had."""
        moments = {name: (world.generation, world.end) for name, world in self.worlds.items()}
        earlier = self.kept["place"]["moments"] if self.kept else {}
        playing = self.player.playing and not self.player.until
        edited = self.world.can_undo or bool(self.kept and self.kept["place"].get("edited"))
        return {
            "system": self.system,
            "rate": self.player.rate,
            "playing": playing,
            "edited": edited,
            "moments": earlier | moments,
        }

    def switch(self, name: str, progress: Progress) -> None:
        """Go to a system's world, as it was left."""
        system, moment = system_named(name), None
        if name not in self.worlds:
            recipe = keepsake.recipe_in(self.kept, name)
            scenario = recipe.scenario if recipe else Scenario.from_preset(system.default_preset)
            self.make_room(scenario)
            if recipe:
                self.worlds[name], moment = keepsake.world_before(recipe, self.kept, self.budget), recipe.generation
            else:
                self.worlds[name] = World.from_scenario(scenario, history=self.budget)
        if name != self.system:
            self.system, self.selection = name, Selection()
            self._changed(same_moment=False)
        if moment is not None:
            self.world.seek(moment, progress)

    def play(self, until: str | None = None) -> None:
        if until == "death":
            self.selection.follow(self.world)
        self.player.play(self.world.lookout(until=until, follow=self.selection.followed))

    def advance(self) -> None:
        followed, until = self.selection.followed, self.player.until
        if halt := self.player.advance(self.world, self.selection):
            self.notice = halt.text
            if halt.site:
                self.selection.select(self.world, halt.site)
        elif followed and not self.selection.followed and not until:
            self.notice = "The followed organism is gone."

    @contextmanager
    def editing(self, same_moment: bool = False) -> Iterator[World]:
        """Every edit pauses. One that is refused changes nothing, play included."""
        try:
            yield self.world
        except Cancelled:
            self._changed(same_moment=False)
            raise
        self._changed(same_moment)

    def restart(self, scenario: Scenario, progress: Progress, cleared: bool = False) -> None:
        self.switch(scenario.system.name, progress)
        self.make_room(scenario)
        with self.editing() as world:
            world.restart(scenario, cleared=cleared)

    def adopt(self, scenario: Scenario, make: Callable[[], World], progress: Progress) -> None:
        """Take over another world as one edit. Until that is whole, the open one is untouched."""
        self.make_room(scenario)
        other = make()
        self.switch(scenario.system.name, progress)
        with self.editing() as world:
            world._history.adopt(other._history)

    def go_back(self, move: Callable[[Progress], bool], reverse: Callable[[], bool], progress: Progress) -> None:
        """Undo or redo, unless that leads to a world for which the server no longer has room."""
        with self.editing() as world:
            move(progress)
            try:
                self.make_room(world.scenario)
            except BadInput:
                reverse()
                self._changed(same_moment=False)
                raise

    def make_room(self, scenario: Scenario) -> None:
        self._claim(self.sites(but=scenario.system.name) + scenario.layout.width * scenario.layout.height)

    def sites(self, but: str = "") -> int:
        return sum(world.width * world.height for name, world in self.worlds.items() if name != but)

    def _changed(self, same_moment: bool) -> None:
        self.player.pause()
        self.revision += 1
        self.life = self.pattern = None
        self.selection.check(self.world, same_moment)


def copy_of(world: World, history: Budget | int) -> World:
    return World(world._history.copy(history if isinstance(history, Budget) else Budget(history)))
