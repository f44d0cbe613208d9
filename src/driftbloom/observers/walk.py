"""Why two worlds differ at a site: a walk back, Step by Step, to the edit or the setting that began it."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import HEADINGS, Site, pack
from driftbloom.progress import Task
from driftbloom.runs.edits import Configure, Erase, Paint
from driftbloom.runs.history import History
from driftbloom.runs.rewinding import Rewinder
from driftbloom.systems.causes import OCCUPIED, SIDES, STREAM, Aspect, Suspects, in_each
from driftbloom.systems.explanation import counted, joined, plain
from driftbloom.systems.state import Snapshot
from driftbloom.systems.traits import Clock, Heading

FIELD_SETTINGS = ("field", "pattern", "density", "field_seed")


@dataclass(frozen=True)
class Link:
    """Something that differs, at a generation or in the Step from it. It is a cause of the link before it."""

    kind: str
    generation: int
    site: Site
    text: str
    array: str | None = None  # for a state: "occupied", "stream" or a trait. For a setting: its name.
    side: str | None = None  # "A" or "B", for the edit that began it all

    def __str__(self) -> str:
        return f"Generation {self.generation}, {self.kind}: {self.text}"


@dataclass(frozen=True, repr=False)
class Walk:
    """From the site asked about back to the `origin`, whose kind is "edit", "rule" or "start"."""

    links: Sequence[Link]

    @property
    def origin(self) -> Link:
        return self.links[-1]

    @property
    def summary(self) -> str:
        first, last = self.links[0], self.origin
        steps = first.generation - last.generation
        when = f"{counted(steps, 'Step')} earlier" if steps else "in this generation"
        return f"The difference at {first.site} began {when}. {last.text}"

    def __str__(self) -> str:
        return "\n".join([self.summary, *(f"  {link}" for link in self.links)])

    def __repr__(self) -> str:
        return f"<Walk of {counted(len(self.links), 'link')}: {self.summary}>"

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(str(link))}</li>" for link in self.links)
        return f"<p><b>{escape(self.summary)}</b></p><ol>{items}</ol>"

    def as_dict(self) -> dict[str, Any]:
        """Ready for JSON. A site is `[x, y]`."""
        return {"summary": self.summary, "links": plain(self.links)}


def first_difference(site: Site, states: Sequence[Snapshot]) -> Aspect | None:
    """What a walk from a site sets out to explain: its occupancy, or else a trait, or else its stream."""
    aspects = (Aspect(site, name) for name in (OCCUPIED, *states[0]))
    return next((it for it in aspects if _differs(it, states)), None)


def walking(a: History, b: History, site: Site) -> Task[Walk]:
    """For two worlds at one generation. Neither moves."""
    return _Walker(a, b).walking(site)


class _Walker:
    def __init__(self, a: History, b: History) -> None:
        self.timelines, self.rewinders = (a.timeline, b.timeline), (Rewinder(a), Rewinder(b))
        self.states = [a.engine.snapshot(), b.engine.snapshot()]  # after all edits at `generation`
        self.last = self.generation = a.engine.generation
        self.links: list[Link] = []

    def walking(self, site: Site) -> Task[Walk]:
        cause: Aspect | Suspects | Link | None = first_difference(site, self.states)
        if cause is None:
            raise BadInput(f"The two worlds are the same at {site} in generation {self.generation}.")
        while isinstance(cause, Aspect):
            self._note(cause)
            cause = self._edit(cause) or (yield from self._step_back(cause))
        origin = self._setting(cause) if isinstance(cause, Suspects) else cause
        return Walk([*self.links, origin])

    def _note(self, aspect: Aspect) -> None:
        """Add a link for a state. One that only lingers gets a link at each end of that time."""
        site, name = aspect
        values = [aspect.of(state) for state in self.states]
        assert values[0] != values[1], f"{aspect} is no cause"
        if name == OCCUPIED:
            kind, text = "occupancy", f"{site} is {in_each(values, lambda it: 'occupied' if it else 'empty')}."
        elif name == STREAM:
            kind, text = "stream", f"The stream of {site} has had {in_each(values, lambda it: counted(it, 'draw'))}."
        else:
            is_heading = any(it.name == name and isinstance(it, Heading) for it in self.states[0].traits)
            words = in_each(values, lambda it: HEADINGS[it] if is_heading else it)
            kind, text = "trait", f"The organism at {site} has {name} {words}."
        lingering = [(it.site, it.array) == aspect for it in self.links[-2:]]
        if lingering == [True, True]:
            self.links.pop()
        if any(lingering[-1:]):
            text += f" It is still different at generation {self.links[-1].generation}."
        self.links.append(Link(kind, self.generation, site, text, name))

    def _edit(self, aspect: Aspect) -> Link | None:
        """An edit at this generation that did something to the aspect in only one world."""
        deeds = [self._deeds(side, aspect) for side in (0, 1)]
        if deeds[0] == deeds[1]:
            return None
        side = int(len(deeds[1]) >= len(deeds[0]))
        kind, text, detail = deeds[side][-1]
        other = " in another way" if len(deeds[0]) == len(deeds[1]) and deeds[1 - side][-1][1] == text else ""
        text = f"In {SIDES[side]}, an edit at generation {self.generation} {text}{other}."
        return Link(kind, self.generation, aspect.site, text, str(detail) if kind == "rule" else None, SIDES[side])

    def _deeds(self, side: int, aspect: Aspect) -> list[tuple[str, str, object]]:
        """The kind, the words and the traits or rule of each edit at this generation that bears on an aspect."""
        traits, packed = self.states[side].traits, pack(*aspect.site)
        period = next((it.period for it in traits if it.name == aspect.name and isinstance(it, Clock)), "")
        deeds: list[tuple[str, str, object]] = []
        for logged in self.timelines[side].edits_at(self.generation):
            match edit := logged.edit:
                case Configure() if period in edit.settings:
                    deeds.append(("rule", f"set {period} to {edit.settings[period]}, which reset every clock", period))
                case Erase() if aspect.name != STREAM and packed[0] in edit.sites:
                    deeds.append(("edit", f"erased {aspect.site}", None))
                case Paint() if packed[0] in edit.sites:
                    row = (edit.sites == packed).argmax()
                    deeds.append(("edit", f"painted {aspect.site}", [edit.column(it)[row] for it in traits]))
        return deeds

    def _step_back(self, aspect: Aspect) -> Task[Aspect | Suspects | Link]:
        """Go behind the edits that both worlds share at this generation, and then behind the Step that led to it."""
        generation, earlier = self.generation, []
        for rewinder in self.rewinders:
            for _ in rewinder.going_to(generation):
                yield self.last - generation, self.last
            earlier.append(rewinder.before)
        a, b = (it.engine for it in self.rewinders)
        if any(self._deeds(0, aspect)) and aspect.name != STREAM:
            unedited, site = [a.snapshot(), b.snapshot()], aspect.site
            if not _differs(aspect := Aspect(site, STREAM), unedited):
                return Suspects(site, ("heading_seed", "edges", *vars(a.rules)))
            self.links.append(
                Link("draw", generation, site, f"In both, paint at {site} draws from that site's stream.")
            )
        elif not _differs(aspect, [a.snapshot(), b.snapshot()]):
            raise BadInput(
                f"At generation {generation}, a world is not what its recipe makes. Try `driftbloom verify`."
            )
        if generation == 0:
            return self._start(aspect)
        self.generation, self.states = generation - 1, earlier
        causes = a.causes(b, aspect)
        while True:
            try:
                kind, site, text = next(causes)
            except StopIteration as end:
                cause: Aspect | Suspects = end.value
                return cause
            self.links.append(Link(kind, self.generation, site, text))

    def _setting(self, suspects: Suspects) -> Link:
        """The last edit of a setting that differs, or else its value at the start."""
        settings = [vars(state.layout) | vars(state.rules) for state in self.states]
        name = next(name for name in suspects.names if settings[0][name] != settings[1][name])
        values = in_each(settings, lambda it: str(it[name]).lower())
        self.links.append(
            Link("setting", self.generation, suspects.site, f"Here it matters that {name} is {values}.", name)
        )
        edits = [
            (logged.generation, index, side)
            for side, timeline in enumerate(self.timelines)
            for index, logged in enumerate(timeline.log[: timeline.edits_through(self.generation)])
            if isinstance(logged.edit, Configure) and name in logged.edit.settings
        ]
        if not edits:
            return Link("start", 0, suspects.site, f"From the start, {name} is {values}.", name)
        generation, _, side = max(edits)
        text = (
            f"In {SIDES[side]}, an edit at generation {generation} set {name} to {str(settings[side][name]).lower()}."
        )
        return Link("rule", generation, suspects.site, text, name, SIDES[side])

    def _start(self, aspect: Aspect) -> Link:
        a, b = self.timelines
        if a.cleared != b.cleared:
            return Link("start", 0, aspect.site, f"Only {SIDES[b.cleared]} starts from a cleared world.")
        changes = a.scenario.changes_to(b.scenario)
        of_field = aspect.name in (OCCUPIED, STREAM)
        names = [it for it in (FIELD_SETTINGS if of_field else ("heading_seed", "pattern")) if it in changes]
        names = names or list(changes)  # a pattern's clocks and homes land by the rules and edges
        words = [
            "the pattern is another" if name == "pattern" else f"{name} is {in_each((a, b), _value_of(name))}"
            for name in names
        ]
        return Link("start", 0, aspect.site, f"From the start, {joined(words)}.", names[0])


def _value_of(name: str) -> Any:
    return lambda timeline: str(timeline.scenario.settings[name]).lower()


def _differs(aspect: Aspect, states: Sequence[Snapshot]) -> bool:
    return aspect.of(states[0]) != aspect.of(states[1])
