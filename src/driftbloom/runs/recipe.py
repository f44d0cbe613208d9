"""All that it takes to make a run again."""

from collections.abc import Sequence
from dataclasses import dataclass

from driftbloom.runs.edits import Edit
from driftbloom.runs.scenario import Scenario


@dataclass(frozen=True, eq=False, slots=True)
class Logged:
    generation: int
    edit: Edit


@dataclass(frozen=True, eq=False)
class Recipe:
    """Whoever builds one from outside data validates it: replay hands its edits straight to the kernels."""

    scenario: Scenario
    cleared: bool = False  # the timeline starts from Clear, not from the scenario's field
    edits: Sequence[Logged] = ()  # in order; those after `generation` are the future
    generation: int = 0
    end: int = 0  # the furthest generation that the timeline has reached
