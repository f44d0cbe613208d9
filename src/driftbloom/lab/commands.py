"""Every message that a page may send: its fields, which pydantic checks, and what it does."""

import secrets
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError

from driftbloom.errors import BadInput, unknown
from driftbloom.files import links
from driftbloom.lab import keepsake, transfers
from driftbloom.lab.bench import Bench, Cancelled
from driftbloom.lab.brush import LARGEST_BRUSH, stroke_sites
from driftbloom.lab.player import steady_stop
from driftbloom.lattice.settings import LAST_GENERATION, MAX_SEED
from driftbloom.progress import Progress
from driftbloom.runs.arguments import whole
from driftbloom.runs.scenario import Scenario

LONGEST_CLIP = 10_000  # Steps
FARTHEST_POINT = 2**17  # a stroke may leave the world, but not without end

Name = Annotated[str, Field(max_length=300)]
Pair = tuple[StrictInt, StrictInt]
Coordinate = Annotated[StrictInt, Field(ge=-FARTHEST_POINT, le=FARTHEST_POINT)]

TYPES: dict[str, type[Message]] = {}


class Message(BaseModel):
    """Its `type` is its class's name in lower case."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    id: Annotated[StrictInt, Field(ge=0, le=2**53)] | None = None  # comes back with the reply

    def __init_subclass__(cls, abstract: bool = False) -> None:
        if not abstract:
            TYPES[cls.__name__.lower()] = cls


def parse(fields: dict[str, Any]) -> Message:
    name = fields.pop("type", None)
    if not isinstance(name, str) or name not in TYPES:
        raise unknown("message", name, TYPES)
    try:
        return TYPES[name].model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"Bad '{name}' message: {'.'.join(map(str, first['loc']))[:80]}: {first['msg']}.") from None


# These two act at once, and have no reply.


class Seen(Message):
    frames: Annotated[int, Field(ge=1)] = 1


class Cancel(Message):
    pass


class Command(Message, abstract=True):
    """It waits its turn on the tab's thread. What `run` returns is the reply."""

    activity: ClassVar[str] = "Working"  # shown if it takes long

    def run(self, bench: Bench, progress: Progress) -> Any:
        raise NotImplementedError


class Hello(Command):
    activity = "Bringing back your world"
    tab: Name
    kept: dict[Name, Any] = Field(default_factory=dict)

    def run(self, bench: Bench, progress: Progress) -> Any:
        if not bench.system:
            try:
                bench.start(self.kept, progress)
            except Cancelled:
                bench.resume = False
        play, bench.resume = bench.resume, False
        return {"play": play}


# Time


class Play(Command):
    until: Name | None = None

    def run(self, bench: Bench, progress: Progress) -> None:
        bench.play(self.until)


class Pause(Command):
    def run(self, bench: Bench, progress: Progress) -> None:
        bench.player.pause()


class Speed(Command):
    rate: keepsake.Rate | None

    def run(self, bench: Bench, progress: Progress) -> None:
        bench.player.set_rate(self.rate)


class Step(Command):
    by: Literal[1, -1] = 1
    steady: bool = False

    def run(self, bench: Bench, progress: Progress) -> None:
        Seek(generation=max(0, bench.world.generation + self.by), steady=self.steady).run(bench, progress)


class Seek(Command):
    activity = "Replaying"
    generation: Any
    site: Pair | None = None  # to select there
    steady: bool = False  # whether it may go one Step farther, to avoid flicker

    def run(self, bench: Bench, progress: Progress) -> None:
        generation = whole("The generation", self.generation, 0, LAST_GENERATION)
        if self.steady:
            generation = steady_stop(bench.world, generation)
        if self.site:
            bench.selection.select(bench.world, self.site)
            bench.selection.let_go()
        bench.player.pause()
        bench.selection.seek(bench.world, generation, progress)


# Inspection


class Select(Command):
    site: Pair | None

    def run(self, bench: Bench, progress: Progress) -> None:
        following = bench.selection.followed
        bench.selection.select(bench.world, self.site)
        if self.site:
            bench.player.pause()
        else:
            bench.life = None
            _play_on(bench, following)


class Follow(Command):
    on: bool

    def run(self, bench: Bench, progress: Progress) -> None:
        following = bench.selection.followed
        if self.on:
            bench.selection.follow(bench.world)
        else:
            bench.selection.let_go()
        _play_on(bench, following)


def _play_on(bench: Bench, followed: object) -> None:
    """A lookout follows one organism from start to end, so play needs a new one when that changes."""
    if bench.player.playing and bench.selection.followed != followed:
        bench.play(None if bench.player.until == "death" else bench.player.until)


class Trace(Command):
    activity = "Replaying its past"
    on: bool

    def run(self, bench: Bench, progress: Progress) -> None:
        bench.life = bench.world.life(*bench.selection.organism(bench.world), progress) if self.on else None
        bench.player.pause()


# Edits


class Stroke(Command):
    stroke: Name  # the same in all parts of one stroke
    tool: Literal["paint", "erase"]
    points: Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=1, max_length=2000)]
    size: Annotated[int, Field(ge=1, le=LARGEST_BRUSH)] = 1
    heading: Annotated[int, Field(ge=0, le=7)] | None = None

    def run(self, bench: Bench, progress: Progress) -> None:
        sites = stroke_sites(self.points, self.size, bench.world.width, bench.world.height)
        if not len(sites):
            return
        with bench.editing(same_moment=True) as world:
            if self.tool == "paint":
                world.paint_sites(sites, self.heading, stroke=self.stroke)
            else:
                world.erase_sites(sites, stroke=self.stroke)


class Configure(Command):
    settings: dict[Name, bool | int | float | Name]

    def run(self, bench: Bench, progress: Progress) -> None:
        scenario = bench.world.scenario.changed(self.settings)
        bench.make_room(scenario)
        with bench.editing(same_moment=self.settings.keys() <= {"edges", *vars(scenario.rules)}) as world:
            world.configure(**self.settings)


class Reset(Command):
    def run(self, bench: Bench, progress: Progress) -> None:
        bench.restart(bench.world.scenario, progress)


class Clear(Command):
    def run(self, bench: Bench, progress: Progress) -> None:
        bench.restart(bench.world.scenario, progress, cleared=True)


class Randomize(Command):
    def run(self, bench: Bench, progress: Progress) -> None:
        seeds = {name: secrets.randbelow(MAX_SEED + 1) for name in ("field_seed", "heading_seed")}
        bench.restart(bench.world.scenario.changed(seeds), progress)


class Preset(Command):
    name: Name

    def run(self, bench: Bench, progress: Progress) -> None:
        bench.restart(Scenario.from_preset(self.name), progress)


class System(Command):
    activity = "Bringing back your world"
    name: Name

    def run(self, bench: Bench, progress: Progress) -> None:
        bench.switch(self.name, progress)


class Undo(Command):
    activity = "Replaying"

    def run(self, bench: Bench, progress: Progress) -> None:
        if bench.world.can_undo:
            bench.go_back(bench.world.undo, bench.world.redo, progress)


class Redo(Command):
    activity = "Replaying"

    def run(self, bench: Bench, progress: Progress) -> None:
        if bench.world.can_redo:
            bench.go_back(bench.world.redo, bench.world.undo, progress)


# Files and links


class Open(Command):
    activity = "Opening"
    name: Name
    data: Annotated[bytes, Field(strict=True)]
    enlarge: bool = False  # the world, if that is what a pattern needs

    def run(self, bench: Bench, progress: Progress) -> Any:
        return {"tooSmall": transfers.open_file(bench, self.name, self.data, self.enlarge, progress)}


class Place(Command):
    corner: Pair | None  # None puts the pattern away

    def run(self, bench: Bench, progress: Progress) -> None:
        if self.corner is None:
            bench.pattern = None
        elif bench.pattern is None:
            raise BadInput("There is no pattern to place. Open, drop or paste one first.")
        else:
            with bench.editing(same_moment=True) as world:
                world.place(bench.pattern.cells, *self.corner, bench.pattern.headings)


class Link(Command):
    activity = "Replaying the link"
    text: str

    def run(self, bench: Bench, progress: Progress) -> None:
        transfers.open_recipe(bench, links.decode(self.text), progress)


class Reopen(Command):
    """The world in another tab's keepsake."""

    activity = "Bringing back your world"
    kept: dict[Name, Any]

    def run(self, bench: Bench, progress: Progress) -> None:
        if (recipe := keepsake.recipe_in(self.kept, keepsake.place_in(self.kept).system)) is None:
            raise BadInput("This browser has kept no such world.")
        transfers.open_recipe(bench, recipe, progress, self.kept)


class Share(Command):
    def run(self, bench: Bench, progress: Progress) -> Any:
        try:
            return {"fragment": links.encode(bench.world.recipe), "generation": bench.world.generation}
        except BadInput as error:
            return {"tooBig": str(error)}


class Export(Command):
    activity = "Saving"
    format: Literal["dbw", "toml", "csv", "rle", "png", "gif", "webp", "mp4"]
    steps: Any = 0
    arrows: bool = False
    marks: bool = False
    plain: bool = False

    def run(self, bench: Bench, progress: Progress) -> Any:
        steps = whole("A clip's Steps", self.steps, 0, LONGEST_CLIP)
        style = {"arrows": self.arrows, "marks": self.marks, "plain": self.plain}
        return transfers.export(bench.world, self.format, steps, style, progress)
