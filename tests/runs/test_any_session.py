"""Whatever a user does, in whatever order, the world is what a straight replay of a plain model gives."""

import io
import random
from dataclasses import dataclass, replace

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run_machine

from driftbloom import World
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.scenario import Scenario
from tests.runs.cramped import cramp
from tests.systems.twins import SYSTEMS, random_rules, random_scenario, rngs


@dataclass(frozen=True)
class Model:
    """A timeline and a place on it. The log holds generations and functions of a world and a stroke's name."""

    scenario: Scenario
    cleared: bool = False
    log: tuple = ()
    generation: int = 0
    end: int = 0

    def at(self, generation):
        return replace(self, generation=generation, end=max(self.end, generation))

    def replayed(self):
        """A world that has only ever gone forward, with no checkpoints."""
        world = World.from_scenario(self.scenario, history=0)
        if self.cleared:
            world.clear()
        for generation, edit in self.log:
            if generation <= self.generation:
                world.step(generation - world.generation)
                edit(world, object())
        world.step(self.generation - world.generation)
        return world


def small_scenario(rng):
    return random_scenario(rng, rng.choice(SYSTEMS), width=rng.randint(8, 12), height=rng.randint(8, 12), density=0.3)


class Session(RuleBasedStateMachine):
    @initialize(rng=rngs, limit=st.sampled_from([2**20, 2**20, 12_000, 0]))
    def begin(self, rng, limit):
        self.model, self.budget = Model(small_scenario(rng)), Budget(limit)
        self.world = World.from_scenario(self.model.scenario, history=self.budget)
        self.undos, self.redos, self.stroke, self.visited = [], [], None, [self.model]
        self.evidence_cleared = False  # by an edit that changed nothing, and so is not in the log

    def go(self, model):
        self.evidence_cleared &= model.generation == self.model.generation
        self.model = model

    def branch(self, model):
        self.undos.append(self.model)
        self.visited.append(self.model)
        self.model, self.redos, self.stroke, self.evidence_cleared = model, [], None, False

    def edit(self, edit, stroke=None):
        model, twin = self.model, self.model.replayed()
        before = twin.fingerprint
        edit(twin, None)
        edit(self.world, stroke)
        if twin.fingerprint == before:
            self.evidence_cleared = True
            return
        log = [entry for entry in model.log if entry[0] <= model.generation]
        if stroke and stroke == self.stroke and model.log[-1][0] == model.generation == model.end:
            first = log.pop()[1]
            self.model = replace(model, log=(*log, (model.generation, lambda *both: (first(*both), edit(*both)))))
        else:
            self.branch(replace(model, log=(*log, (model.generation, edit)), end=model.generation))
            self.stroke = stroke

    def restart(self, model):
        if model != self.model:
            self.branch(model)

    def sites(self, rng, count):
        return [(rng.randrange(self.world.width), rng.randrange(self.world.height)) for _ in range(count)]

    @rule(steps=st.integers(0, 12))
    def step(self, steps):
        self.world.step(steps)
        self.go(self.model.at(self.model.generation + steps))

    @rule(rng=rngs)
    def seek(self, rng):
        marks = [generation for generation, _ in self.model.log]
        generation = rng.choice([rng.randint(0, self.model.end + 5), max(0, self.model.generation - 1), *marks[-1:]])
        self.world.seek(generation)
        self.go(self.model.at(generation))

    @rule(rng=rngs)
    def run_until(self, rng):
        self.world.run_until(rng.choice(["extinction", "cycle", *(stop.name for stop in self.world.system.stops)]), 8)
        self.go(self.model.at(self.world.generation))

    @rule(rng=rngs)
    def trace_a_life(self, rng):
        if alive := np.argwhere(self.world.arrays["heading"] >= 0).tolist():
            y, x = rng.choice(alive)
            assert self.world.life(x, y) == self.model.replayed().life(x, y)

    @rule(rng=rngs)
    def paint_erase_or_place(self, rng):
        (site,), heading = self.sites(rng, 1), rng.choice([None, 3])
        edits = [
            lambda world, _: world.paint(*site, heading),
            lambda world, _: world.erase(*site),
            lambda world, _: world.place(np.eye(4), 2, 3, heading),
        ]
        self.edit(rng.choice(edits))

    @rule(rng=rngs, erasing=st.booleans(), parts=st.integers(1, 3))
    def brush(self, rng, erasing, parts):
        for _ in range(parts):
            name, sites = "erase_sites" if erasing else "paint_sites", self.sites(rng, 6)
            self.edit(lambda world, it, name=name, sites=sites: getattr(world, name)(sites, stroke=it), name)

    @rule(rng=rngs)
    def configure(self, rng):
        choices = {**random_rules(rng, self.world.system.name, 8), "edges": rng.choice(["wrap", "bounded"])}
        changes = dict(rng.sample(sorted(choices.items()), 2))
        self.edit(lambda world, _: world.configure(**changes))

    @rule(rng=rngs)
    def start_anew(self, rng):
        present = self.model.replayed().scenario
        match rng.choice(["reset", "clear", "seed", "other", "adopt"]):
            case "reset":
                self.world.reset()
                self.restart(Model(present))
            case "clear":
                self.world.clear()
                self.restart(Model(present, cleared=True))
            case "seed":
                self.world.configure(field_seed=(seed := present.layout.field_seed ^ 1), width=12)
                self.restart(Model(present.changed({"field_seed": seed, "width": 12})))
            case "other":
                self.world.restart(scenario := small_scenario(rng))
                self.restart(Model(scenario))
            case "adopt":
                model = rng.choice(self.visited)
                other = model.replayed()
                self.world._history.adopt(other._history)
                other.step(2)
                past = tuple(entry for entry in model.log if entry[0] <= model.generation)
                self.branch(replace(model, log=past, end=model.generation))

    @precondition(lambda self: self.undos)
    @rule(times=st.integers(1, 3), redone=st.integers(0, 2))
    def undo(self, times, redone):
        for _ in range(times):
            self.go_back(self.world.undo, self.undos, self.redos)
        for _ in range(redone):
            self.redo()

    @rule()
    def redo(self):
        self.go_back(self.world.redo, self.redos, self.undos)

    def go_back(self, method, source, target):
        assert method() == bool(source)
        if source:
            target.append(self.model)
            self.model, self.stroke, self.evidence_cleared = source.pop(), None, False

    @rule(as_link=st.booleans())
    def save_and_load(self, as_link):
        if as_link:
            self.world = World.from_link(self.world.link(), history=self.budget)
            self.evidence_cleared = False
        else:
            self.world.save(file := io.BytesIO())
            self.world = World.load(io.BytesIO(file.getvalue()), history=self.budget)
        self.undos, self.redos, self.stroke = [], [], None

    @invariant()
    def agrees_with_a_straight_replay(self):
        world, twin = self.world, self.model.replayed()
        if self.evidence_cleared:
            twin.paint_sites([])
        assert (world.generation, world.end) == (self.model.generation, self.model.end)
        assert (world.scenario, world.fingerprint, world.counts) == (twin.scenario, twin.fingerprint, twin.counts)
        assert np.array_equal(world.picture(), twin.picture())
        site = self.sites(random.Random(world.fingerprint), 1)[0]
        assert world.explain(*site) == twin.explain(*site)
        assert [logged.generation for logged in world.recipe.edits] == [generation for generation, _ in self.model.log]
        assert (world.can_undo, world.can_redo) == (bool(self.undos), bool(self.redos))
        assert self.budget.used <= self.budget.limit


def test_any_session_agrees_with_a_straight_replay():
    with cramp():
        # Shrinking a session takes minutes, and its steps are printed without it.
        run_machine(Session, settings=settings(max_examples=35, stateful_step_count=40, phases=[Phase.generate]))
