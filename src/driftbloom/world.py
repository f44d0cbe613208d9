"""`World`, the public face of the package."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from io import BytesIO
from os import PathLike
from pathlib import Path
from threading import RLock
from typing import Any, BinaryIO, Self

from numpy.typing import ArrayLike

from driftbloom import pictures
from driftbloom.disk.output import FilePath, atomic
from driftbloom.disk.reading import opened
from driftbloom.errors import BadInput, unknown
from driftbloom.extras import need
from driftbloom.files import exports, links, saved, sources
from driftbloom.files.verification import Verification, compare
from driftbloom.lattice.geometry import Array, Site, pack, site_in
from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.observers import counts as recording
from driftbloom.observers.objects.parts import Objects, objects_in
from driftbloom.observers.tracker import Tracker
from driftbloom.observers.tracks import Tracks, tracking
from driftbloom.patterns import Pattern, read_pattern
from driftbloom.pictures.painter import Painter
from driftbloom.progress import Bar, Progress, Task, finish, progress_bar
from driftbloom.runs import arguments
from driftbloom.runs.checkpoints import DEFAULT_BUDGET, Budget
from driftbloom.runs.edits import Configure, Edit, Erase
from driftbloom.runs.fingerprint import fingerprint
from driftbloom.runs.history import History
from driftbloom.runs.lives import Life, tracing
from driftbloom.runs.lookout import Halt, Lookout
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.runs.start import located
from driftbloom.runs.turns import taking_turns
from driftbloom.systems.engine import POPULATION, Rows, Snapshot
from driftbloom.systems.explanation import Explanation
from driftbloom.systems.protocol import System
from driftbloom.tables import Table

# The memory for checkpoints: bytes, or a `Budget` that worlds share. With 0, going back replays from the start.
Memory = int | Budget


@taking_turns
class World:
    """One run of one system, with its timeline. Threads may share it: their calls take turns.

    Bad input raises `BadInput`, a `ValueError`, and leaves the world as it was.
    """

    def __init__(self, history: History) -> None:
        self._history, self._tracker = history, Tracker(history)
        self._arrays: tuple[object, Snapshot] | None = None  # with the position that they are of
        self._last_lookout: tuple[int, Lookout | None] = 0, None  # with the timeline's revision when it was made

    @property
    def lock(self) -> RLock:
        """Every call holds this. Hold it yourself, in a `with`, to make several calls in one turn."""
        return self._history.lock

    @classmethod
    def from_preset(cls, name: str, *, history: Memory = DEFAULT_BUDGET, **settings: Any) -> Self:
        """A preset at generation 0, with any rules or world settings changed. `size` sets both sides."""
        return cls.from_scenario(Scenario.from_preset(name).changed(settings), history=history)

    @classmethod
    def from_scenario(cls, scenario: Mapping[str, Any] | Scenario, *, history: Memory = DEFAULT_BUDGET) -> Self:
        """A mapping in the form of a scenario file. The system's default preset gives what is left out."""
        start = scenario if isinstance(scenario, Scenario) else Scenario.from_mapping(scenario)
        return cls.from_recipe(Recipe(start), history=history)

    @classmethod
    def from_recipe(cls, recipe: Recipe, *, history: Memory = DEFAULT_BUDGET, progress: Progress | None = None) -> Self:
        """Replay a recipe up to its generation."""
        world = cls(History(recipe, _budget(history)))
        world.seek(recipe.generation, progress)
        return world

    @classmethod
    def _from_saved(cls, found: saved.Saved, memory: Memory) -> Self:
        return cls(History.at_state(found.recipe, found.arrays, found.previous, _budget(memory)))

    # Files and links

    @classmethod
    def open(
        cls,
        source: FilePath,
        settings: Mapping[str, Any] | None = None,
        *,
        pattern: FilePath | Pattern | None = None,
        at: int | None = None,
        history: Memory = DEFAULT_BUDGET,
        progress: Progress | None = None,
    ) -> Self:
        """A preset's name, a scenario file, a saved world or a link, at generation `at` if that is given.

        A preset or scenario starts with the settings, and with the pattern in place of its field unless they name
        one. A saved world or link takes both as edits, at the generation reached.
        """
        world, moment, amend = cls._opening(source, dict(settings or {}), pattern, at, history)
        world.seek(moment if at is None else at, progress)
        if amend:
            amend()
        return world

    @classmethod
    def _opening(
        cls, source: FilePath, settings: dict[str, Any], given: FilePath | Pattern | None, at: Any, history: Memory
    ) -> tuple[Self, int, Callable[[], None] | None]:
        """All of `open` that takes no Step: the world, the source's own generation, and any edits to make at `at`."""
        if at is not None:
            arguments.whole("The generation to go to", at, 0, LAST_GENERATION)
        pattern = given if given is None or isinstance(given, Pattern) else read_pattern(given)
        settings = located(settings, Path())
        if pattern is not None and settings.get("field") == "pattern" and "pattern" not in settings:
            settings, pattern = {**settings, "pattern": pattern}, None
        with sources.resolved(source) as found:
            if isinstance(found, Scenario):
                cleared = pattern is not None and not settings.keys() & {"field", "pattern"}
                world = cls.from_recipe(Recipe(found.changed(settings), cleared), history=history)
                world._amend({}, pattern)
                return world, 0, None
            if isinstance(found, saved.Saved):
                world, moment = cls._from_saved(found, history), found.recipe.generation
            else:
                world, moment = cls.from_recipe(replace(found, generation=0), history=history), found.generation
        layout = world.scenario.changed(settings).layout  # refuse the settings and the pattern before the replay
        if pattern is not None:
            pattern.centred_in(layout.width, layout.height)
        return world, moment, partial(world._amend, settings, pattern) if settings or pattern else None

    def _amend(self, settings: Mapping[str, Any], pattern: Pattern | None) -> None:
        if changes := self.scenario.changes_to(self.scenario.changed(settings)):
            self.configure(**changes)
        if pattern is not None and pattern.cells.size:
            self.place(pattern, *pattern.centred_in(self.width, self.height))

    @classmethod
    def load(cls, path: FilePath | BinaryIO, *, history: Memory = DEFAULT_BUDGET) -> Self:
        """A saved world, with its past, its future and the evidence of its last Step. It needs no replay."""
        with opened(path) as file:
            found = saved.read(file)
            return cls._from_saved(found, history)

    def save(self, path: FilePath | BinaryIO) -> None:
        """Write a saved world (`.dbw`). If that fails, a file already at the path is left as it was."""
        if isinstance(path, str | PathLike):
            exports.check_name_of_saved_world(path)
        with atomic(path) as file:
            _watched("Saving", exports.writing(file, ".dbw", self._history))

    def fork(self) -> Self:
        """A second world with the same timeline, moment and evidence, and nothing to undo. It is independent."""
        return type(self)(self._history.copy(self._history.checkpoints.budget))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a saved world, and so shares nothing with this one."""
        self.save(file := BytesIO())
        return partial(self.load, history=self._history.checkpoints.budget.limit), (file,)

    @classmethod
    def verify(cls, path: FilePath | BinaryIO, progress: Progress | None = None) -> Verification:
        """Replay a saved world's recipe from the start, and compare its state and evidence."""
        with opened(path) as file:
            found = saved.read(file)
            world = cls._from_saved(found, 0)
        state, evidence = world.arrays, world.previous_arrays
        del world  # a large world's engine makes room for the replay's
        world = cls.from_recipe(found.recipe, history=0, progress=progress)
        return compare(found.fingerprint, (state, evidence), (world.arrays, world.previous_arrays))

    @classmethod
    def from_link(cls, text: str, *, history: Memory = DEFAULT_BUDGET, progress: Progress | None = None) -> Self:
        """Replay a link up to its moment. To cancel, raise in `progress`."""
        return cls.from_recipe(links.decode(text), history=history, progress=progress)

    def link(self, base: str | None = None) -> str:
        """An address that holds the whole recipe. Any lab opens it. `base` defaults to DRIFTBLOOM_SITE, if set."""
        return links.link(self.recipe, base)

    def export(self, path: FilePath, progress: Progress | None = None) -> None:
        """Write what the extension says: `.dbw`, a pattern (`.rle`), the scenario (`.toml`) or the counts (`.csv`)."""
        suffix = exports.suffix_of(path)
        with atomic(path) as file:
            _watched("Saving", exports.writing(file, suffix, self._history), progress)

    # What the world is now

    @property
    def system(self) -> System:
        return self._history.timeline.scenario.system

    @property
    def scenario(self) -> Scenario:
        """The present settings, edits to rules and edges included: what a Reset starts from."""
        return self._history.timeline.scenario.as_edited(self._history.engine)

    @property
    def width(self) -> int:
        return self._history.engine.layout.width

    @property
    def height(self) -> int:
        return self._history.engine.layout.height

    @property
    def generation(self) -> int:
        return self._history.engine.generation

    @property
    def counts(self) -> dict[str, int]:
        """Of the last Step. After an edit all are 0 but `population`."""
        return dict(zip(self.system.counts, self._history.engine.ledger[POPULATION:].tolist(), strict=False))

    @property
    def arrays(self) -> Snapshot:
        """Read-only `[y, x]` arrays by name. Later Steps and edits leave them alone."""
        if self._arrays is None or self._arrays[0] != self._history.position:
            self._arrays = self._history.position, self._history.engine.snapshot()
        return self._arrays[1]

    @property
    def previous_arrays(self) -> Snapshot | None:
        """The arrays before the last Step, unless an edit has cleared the evidence."""
        engine = self._history.engine
        return engine.previous() if engine.has_evidence else None

    @property
    def fingerprint(self) -> str:
        """Twelve hex digits that name this state on any machine."""
        return fingerprint(self.arrays)

    def picture(self) -> Array:
        """A uint8 `[y, x]` array of codes into `system.look.swatches`."""
        return self._history.engine.picture()

    def pattern(self, x: int, y: int, width: int, height: int) -> Pattern:
        """A copy of a rectangle with its corner at (x, y), with every trait. It goes on round a torus."""
        return Pattern.cut(self.system, self.arrays, arguments.box_in(self._history.engine.layout, x, y, width, height))

    def survey(self) -> Rows:
        """One row for the present, like those of `batches`, with the survey that measures are made from."""
        return self._history.engine.survey()

    def explain(self, x: int, y: int) -> Explanation:
        """Why the next Step will do what it does at a site, and what the last one did."""
        return self._history.engine.explain(self._site(x, y))

    def life(self, x: int, y: int, progress: Progress | None = None) -> Life:
        """How the organism at a site got there."""
        return _watched("Tracing", tracing(self._history, self._organism(x, y)), progress)

    def objects(self, progress: Progress | None = None) -> Objects:
        """A list of the parts that live on their own. Its `remains` are the organisms that are in no object."""
        return _watched("Finding objects", objects_in(self.system, self.arrays), progress)

    def organisms(self, progress: Progress | None = None) -> Table:
        """A row for each: `id`, `x`, `y`, `born`, `parent`, `founder` and its traits. The first call is a replay."""
        _watched("Identifying", self._tracker.catching_up(), progress)
        return self._tracker.organisms()

    def track(self, steps: int, every: int = 1, progress: Progress | None = None) -> Tracks:
        """Take Steps, and return tables of where everyone was, in one generation of `every`, and of their lives."""
        return _watched("Tracking", tracking(self._tracker, steps, every), progress)

    def __repr__(self) -> str:
        size, population = f"{self.width}x{self.height}", self.counts["population"]
        return f"<World: {self.system.title}, {size}, generation {self.generation}, population {population}>"

    # Pictures. Each function takes the world first, and so serves as a method.

    image, render, record = pictures.image, pictures.render, recording.record
    _repr_png_, _repr_html_ = pictures.notebook_png, pictures.notebook_html

    def _painter(self, colour: str | None = None, trails: int = 0) -> Painter:
        return Painter(self._tracker, colour, trails)

    def lab(self, height: int = 640) -> Any:
        """The live laboratory on this very world, as a notebook cell's output. It needs the `notebook` extra."""
        need("anywidget", "notebook")
        from driftbloom.lab.hosts.notebook.widget import Lab

        return Lab(self._history, arguments.whole("height", height, 300, 10_000))

    # Time

    def step(self, steps: int = 1) -> None:
        """Take Steps. Edits that the timeline has logged on the way are made again."""
        done, bar = 0, Bar("Stepping")
        try:
            for rows in self.batches(steps):
                bar(done := done + len(rows), steps)
        finally:
            bar.close()

    def batches(self, steps: int) -> Iterator[Rows]:
        """Step, a few milliseconds at a time. Each batch has a row for each Step: `generation` and the counts."""
        self._arrays = None
        return self._history.batches(arguments.steps_from(self.generation, steps))

    def lookout(
        self, *, until: str | None = None, follow: tuple[int, int] | None = None, survey: bool = False
    ) -> Lookout:
        """A way to step that follows an organism, stops before an event, or surveys each Step for the outcome."""
        revision, last = self._last_lookout
        halt = last.halt if last and revision == self._history.revision else None
        lookout = Lookout(self._history, until, None if follow is None else self._organism(*follow), survey, halt)
        self._last_lookout = self._history.revision, lookout
        return lookout

    def run_until(self, event: str, limit: int = 100_000, *, follow: tuple[int, int] | None = None) -> Halt | None:
        """Stop just before the Step that brings an event, or return None after `limit` Steps."""
        lookout, first = self.lookout(until=event, follow=follow), self.generation
        with progress_bar("Running") as report:
            for _ in lookout.batches(limit):
                report(self.generation - first, limit)
        return lookout.halt

    def seek(self, generation: int, progress: Progress | None = None) -> None:
        """Go to the state after all edits at a generation. If `progress` raises, the world stays where it got."""
        generation = arguments.whole("generation", generation, 0, LAST_GENERATION)
        _watched("Replaying", self._history.seeking(generation), progress)

    @property
    def recipe(self) -> Recipe:
        return self._history.recipe

    @property
    def end(self) -> int:
        """The furthest generation on the timeline."""
        return self._history.timeline.end

    # Edits

    def paint(self, x: int, y: int, heading: int | None = None) -> None:
        """Give life to a site, unless it has some. The heading is 0 to 7, or else drawn from the site's stream."""
        self._edit(arguments.brush(self.system, pack(*self._site(x, y)), heading))

    def erase(self, x: int, y: int) -> None:
        """Empty a site."""
        self._edit(Erase(pack(*self._site(x, y))))

    def paint_sites(self, sites: ArrayLike, heading: int | None = None, *, stroke: Hashable = None) -> None:
        """Paint (x, y) pairs as one edit. Successive calls that name the same `stroke` are one edit too."""
        self._edit(
            arguments.brush(self.system, arguments.packed_sites(self._history.engine.layout, sites), heading), stroke
        )

    def erase_sites(self, sites: ArrayLike, *, stroke: Hashable = None) -> None:
        """Empty `[n, 2]` (x, y) pairs as one edit. `stroke` is as for `paint_sites`."""
        self._edit(Erase(arguments.packed_sites(self._history.engine.layout, sites)), stroke)

    def place(self, cells: Pattern | ArrayLike, x: int, y: int, headings: ArrayLike | None = None) -> None:
        """Paint a pattern with its traits, or a `[y, x]` array, with its corner at (x, y), as one edit.

        Occupied sites are left alone. A heading of -1 keeps the drawn one.
        """
        layout = self._history.engine.layout
        if isinstance(cells, Pattern):
            self._edit(arguments.pasting(self.system, layout, cells, x, y, headings))
        else:
            self._edit(arguments.placement(layout, cells, x, y, headings))

    def set_rules(self, **rules: Any) -> None:
        """Change rules from this generation on. The organisms stay."""
        for name in rules:
            if name not in self.system.rules.model_fields:
                raise unknown("rule", name, self.system.rules.model_fields)
        self.configure(**rules)

    def set_edges(self, edges: str) -> None:
        """Make the world "wrap" or "bounded". The organisms stay."""
        self.configure(edges=edges)

    def configure(self, /, **settings: Any) -> None:
        """Change any settings. Rules and edges keep the organisms; a new size, field, density or seed resets."""
        present, scenario = self.scenario, self.scenario.changed(settings)
        changes = present.changes_to(scenario)
        if all(name == "edges" or name in self.system.rules.model_fields for name in changes):
            self._edit(Configure(changes))
        else:
            self.restart(scenario)

    def reset(self) -> None:
        """Go to generation 0 and the starting field, under the present rules and edges."""
        self.restart(self.scenario)

    def clear(self) -> None:
        """Go to generation 0 with nothing alive."""
        self.restart(self.scenario, cleared=True)

    def restart(self, scenario: Scenario, *, cleared: bool = False) -> None:
        """Start a new timeline from any scenario. Like every edit, it can be undone."""
        timeline = self._history.timeline
        if timeline.end or timeline.log or (timeline.scenario, timeline.cleared) != (scenario, cleared):
            self._history.restart(Recipe(scenario, cleared))

    @property
    def can_undo(self) -> bool:
        return bool(self._history.undo_stack)

    @property
    def can_redo(self) -> bool:
        return bool(self._history.redo_stack)

    def undo(self, progress: Progress | None = None) -> bool:
        """Go back to the timeline and generation before the last edit. Returns whether there was one."""
        return _watched("Replaying", self._history.undoing(), progress)

    def redo(self, progress: Progress | None = None) -> bool:
        """Return to where the last undo was made. Returns whether there was one."""
        return _watched("Replaying", self._history.redoing(), progress)

    def _edit(self, edit: Edit, stroke: Hashable = None) -> None:
        self._history.edit(edit, stroke)

    def _site(self, x: int, y: int) -> Site:
        return site_in(self._history.engine.layout, x, y)

    def _organism(self, x: int, y: int) -> Site:
        site = self._site(x, y)
        if not self.system.look.swatches[self.picture()[site.y, site.x]].alive:
            raise BadInput(f"There is no organism at {site} in generation {self.generation}.")
        return site


def _budget(memory: Memory) -> Budget:
    return memory if isinstance(memory, Budget) else Budget(arguments.whole("history", memory, 0, 2**63 - 1))


def _watched[Result](label: str, task: Task[Result], progress: Progress | None = None) -> Result:
    with progress_bar(label, progress) as report:
        return finish(task, report)
