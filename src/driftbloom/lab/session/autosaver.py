"""Keeping a page's autosave, and its list of recent worlds, up to date."""

import hashlib
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from driftbloom import pictures
from driftbloom.lab.session import autosave
from driftbloom.lab.session.catalogue import preset_like
from driftbloom.lab.session.jobs import Job
from driftbloom.lab.session.slots import Listing, Slot
from driftbloom.lab.session.workspace import Workspace
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.explanation import counted

RECIPE_BYTES_A_SECOND = 20e6  # a long recipe is not sent again with every part of a stroke
CHECKPOINT_SECONDS = 15  # of work between checkpoints
PICTURE_SIDE = 160  # of a recent world


class Autosaver:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._sent = WeakKeyDictionary[Slot, int]()  # the revision of the recipe that the page has
        self._holders = WeakValueDictionary[str, Slot]()  # whose that is, since a twin may give way to another
        self._recipe_due = 0.0
        self._place: dict[str, Any] = {"moments": {}}
        self._listed: set[str] = set()  # the slots whose present worlds are among the recent ones
        self._checkpoint: tuple[str, Job] | None = None  # under way
        self._last_checkpointed = ""
        self._ready: dict[str, Any] = {}
        self._work = 0.0  # seconds since the last checkpoint

    def note_work(self, seconds: float) -> None:
        self._work += seconds

    def wait(self) -> float | None:
        """Seconds until `advance` has something to do."""
        if self._checkpoint:
            return 0.0
        return max(0.0, self._recipe_due - monotonic()) if self._recipe_due and self._unsent() else None

    def advance(self) -> bool:
        """Return whether there is now something to send."""
        if self._recipe_due and monotonic() >= self._recipe_due:
            self._recipe_due = 0.0
            return True
        if self._checkpoint and (reply := self._checkpoint[1].advance()):
            self._ready[f"checkpoint {self._checkpoint[0]}"], self._checkpoint = reply.get("result"), None
        return bool(self._ready)

    def changes(self) -> dict[str, Any]:
        workspace = self._workspace
        entries, self._ready, recent = self._ready, {}, {}
        if (unsent := self._unsent()) and monotonic() >= self._recipe_due:
            for name, slot in unsent.items():
                entries[f"recipe {name}"] = data = autosave.packed(slot.world.recipe)
                self._sent[slot], self._holders[name] = slot.history.revision, slot
                self._recipe_due = monotonic() + len(data) / RECIPE_BYTES_A_SECOND
                recent[name] = self._list(name, slot)
        # The state before the last Step, which an edit at the present generation leaves valid.
        if self._work > CHECKPOINT_SECONDS and not self._checkpoint:
            names = [name for name, slot in workspace.slots.items() if slot in workspace.on_show]
            name = next((it for it in names if it != self._last_checkpointed), names[0])  # a pair's sides take turns
            world, self._last_checkpointed = workspace.slots[name].world, name
            if earlier := world.previous_arrays:
                job = Job(None, partial(autosave.checkpointing, world.recipe, earlier))
                self._checkpoint, self._work = (name, job), 0.0
        # A place belongs to its recipes, so it waits for them.
        if not self._unsent() and (place := self._present_place()) != self._place:
            # A world that is no longer on show may have moved since the last frame too.
            moved = [name for name, moment in place["moments"].items() if self._place["moments"].get(name) != moment]
            recent = dict.fromkeys([*moved, workspace.shown]) | recent
            entries["place"] = self._place = place
        listed = self._listed & workspace.slots.keys()
        summaries = [self._summary(name, replaced) for name, replaced in recent.items() if name in listed]
        return {"autosave": {"entries": entries, "recent": summaries}} if entries else {}

    def _unsent(self) -> dict[str, Slot]:
        slots = self._workspace.slots.items()
        return {
            name: slot
            for name, slot in slots
            if self._holders.get(name) is not slot or self._sent[slot] != slot.history.revision
        }

    def _present_place(self) -> dict[str, Any]:
        workspace, player = self._workspace, self._workspace.player
        moments = {name: (saved.recipe.generation, saved.recipe.end) for name, saved in workspace.sleeping.items()}
        moments |= {name: (slot.world.generation, slot.world.end) for name, slot in workspace.slots.items()}
        playing = player.playing and not player.until
        return {"slot": workspace.shown, "rate": player.rate, "playing": playing, "moments": moments}

    def _list(self, name: str, slot: Slot) -> str | None:
        """Give a slot's world an entry among the recent ones, if it needs one. Return the id that this replaces.

        An entry gives way to the next edit of its timeline. Worlds without edits share one entry, so that trying
        many seeds pushes no real work off the list.
        """
        recipe, timeline, last = slot.world.recipe, slot.history.timeline, slot.listing
        if _is_preset(recipe):
            self._listed.discard(name)
            return None
        self._listed.add(name)
        digest = hashlib.sha256(autosave.packed(replace(recipe, generation=0, end=0))).hexdigest()[:16]
        if last and last.id == digest:
            slot.listing = replace(last, timeline=timeline)
            return None
        continues = last is not None and last.timeline is timeline
        slot.listing = Listing(digest, timeline, bool(recipe.edits), continues or not self._is_opened(slot))
        if last and any(it.listing and it.listing.id == last.id for it in self._workspace.all_slots()):
            return None  # it still stands for the other side of a fork
        return last.id if last and (not last.has_edits or (continues and last.made_here)) else None

    @staticmethod
    def _is_opened(slot: Slot) -> bool:
        """Whether its edits all came with it: the last thing to undo, if any, is on another timeline."""
        undo = slot.history.undo_stack
        return not undo or undo[-1].timeline is not slot.history.timeline

    def _summary(self, name: str, replaced: str | None) -> dict[str, Any]:
        slot = self._workspace.slots[name]
        assert slot.listing
        world, preset = slot.world, preset_like(slot.history.timeline.scenario)
        edits = counted(len(slot.history.timeline.log), "edit")
        summary: dict[str, Any] = {
            "title": f"{world.system.title}, from {preset}" if preset else world.system.title,
            "detail": f"{world.width}x{world.height}, generation {world.generation:,}, {edits}",
        }
        if not self._workspace.player.playing:
            every = -(-max(world.width, world.height) // PICTURE_SIDE)
            summary["picture"] = pictures.thumbnail(world.picture()[::every, ::every], world.system.look, PICTURE_SIDE)
        moment = world.generation, world.end
        return {"id": slot.listing.id, "replaces": replaced, "slot": name, "moment": moment, "summary": summary}


def _is_preset(recipe: Recipe) -> bool:
    preset = preset_like(recipe.scenario)
    return not recipe.edits and preset is not None and recipe.scenario == Scenario.from_preset(preset)
