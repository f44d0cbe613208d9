"""Discover: a search that runs in the time that the lab leaves, and the catalogue of a folder that the host has open.

The page lists finds by their *entries*, and asks for the *card*, with the link and the film, of those that it shows.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal

from driftbloom.errors import BadInput
from driftbloom.experiments import films
from driftbloom.files import links
from driftbloom.lab.session.messages import Errand, Number
from driftbloom.lab.session.workspace import Workspace
from driftbloom.observers.objects.codes import described
from driftbloom.progress import Task
from driftbloom.runs.arguments import whole
from driftbloom.runs.scenario import Scenario

if TYPE_CHECKING:
    from driftbloom.experiments.discovery.search import Row, Search

STINT = 0.25  # seconds of searching for one query, since other queries wait behind it
MOST_TRIES = 10**9
UNLISTED = ("link", "film", "field_seed", "heading_seed", "variety")  # columns that nobody sorts or filters by


@dataclass
class Hunt:
    """A session's search, and how far it has got."""

    search: Search
    work: Task[None]
    tries: int = 0
    listed: int = 0  # finds that the page has been told of


class Discover(Errand):
    """Begin a search, in place of any other."""

    sought: Literal["behaviours", "objects"]
    near: bool = False  # the world on show
    like: str | None = None  # or else near the world of this link
    seed: Number

    def run(self, workspace: Workspace) -> None:
        from driftbloom.experiments.discovery.kinds import SEARCHES

        if not workspace.started:
            raise BadInput("This page has no world yet.")
        start = links.decode(self.like).scenario if self.like else workspace.world.scenario
        if not (near := self.near or bool(self.like)):
            start = Scenario.from_preset(start.system.default_preset)
        search = SEARCHES[self.sought](start, near, self.seed)
        workspace.hunt = Hunt(search, search.run(MOST_TRIES))


class SearchOn(Errand):
    """Search a little further. The entries come only when there are new ones."""

    def run(self, workspace: Workspace) -> Task[dict[str, Any]]:
        hunt, end = _hunt(workspace), monotonic() + STINT
        for hunt.tries, total in hunt.work:  # noqa: B020 (it is the count of tries that the loop sets)
            yield hunt.tries, total
            if monotonic() > end:
                break
        search, reply = hunt.search, {"words": f"{hunt.tries:,} tries have found {hunt.search.summary()}."}
        if hunt.listed == len(search.finds):
            return reply
        hunt.listed = len(search.finds)
        return reply | {"entries": [_entry(number, search.finds[number]) for number in search.showcase()]}


class Finds(Errand):
    """The entries of the folder, as it is now."""

    def run(self, workspace: Workspace) -> Task[dict[str, Any]]:
        folder, entries = _folder(workspace), []
        for number, find in enumerate(finds := folder.read()):
            entries.append(_entry(number, find))
            yield number, len(finds)
        workspace.listed = finds
        return {"words": f"{folder.name} has {len(finds):,} finds.", "entries": entries}


class Card(Errand):
    source: Literal["search", "folder"]
    number: int

    def run(self, workspace: Workspace) -> Task[dict[str, Any]]:
        search = _hunt(workspace).search if self.source == "search" else None
        finds = search.finds if search else workspace.listed
        if not finds:
            raise BadInput("There are no finds to show.")
        find = finds[whole("The find's number", self.number, 0, len(finds) - 1)]
        recipe = search.recipe(find) if search else links.decode(find["link"])
        film = find.get("film") or films.packed(
            list((yield from films.of_object(recipe.scenario, find["code"], find["period"])))
        )
        colours = [it.colour for it in recipe.scenario.system.look.swatches]
        return {"link": links.encode(recipe), "film": film, "colours": colours}


def _hunt(workspace: Workspace) -> Hunt:
    if workspace.hunt is None:
        raise BadInput("The search has been lost, as when the lab is restarted. Start another.")
    hunt: Hunt = workspace.hunt
    return hunt


def _folder(workspace: Workspace) -> Any:
    if workspace.setup.finds is None:
        raise BadInput("No census or search is open. Start the lab with its folder: driftbloom lab DIR")
    return workspace.setup.finds


def _entry(number: int, find: Row) -> dict[str, Any]:
    facts = {name: round(it, 4) if isinstance(it, float) else it for name, it in find.items() if name not in UNLISTED}
    if "code" in find:
        title = described(find["period"], (find["shift_x"], find["shift_y"]))
        return {"number": number, "sought": "objects", "title": title, "facts": facts}
    return {"number": number, "sought": "behaviours", "title": _in_words(find), "facts": facts}


def _in_words(looks: Mapping[str, float]) -> str:
    """A rough title, from the measures alone."""
    crowd = "Sparse" if looks["occupancy"] < 0.12 else "Dense" if looks["occupancy"] > 0.6 else ""
    if looks["grain"] < 0.15:
        form = "stripes" if looks["anisotropy"] > 0.5 else "weave"
    else:
        form = "bands" if looks["anisotropy"] > 0.6 else "masses" if looks["scale"] > 4.5 else "patches"
    pace = "flowing" if looks["mobility"] > 0.6 else "churning" if looks["change"] > 0.3 else "creeping"
    return f"{crowd} {pace} {form}".strip().capitalize()
