"""What a pair's link and its saved form share. docs/files.md has the formats."""

from typing import NamedTuple

from driftbloom.errors import BadInput
from driftbloom.observers.differences import check_comparable
from driftbloom.runs.recipe import Recipe

VERSION = 3  # of links and saved worlds that hold a pair. Those of one world keep their own.
ONE_NEEDED = (
    "This holds a pair of worlds, and one world is needed here. Open it with `driftbloom compare`, "
    "`driftbloom lab` or Pair.open. In the last two, either side can be saved by itself."
)


class Both[Side](NamedTuple):
    a: Side
    b: Side


def check_abreast(a: Recipe, b: Recipe) -> None:
    check_comparable(a.scenario, b.scenario)
    if a.generation != b.generation:
        raise BadInput(f"The two worlds of this pair are at different generations, {a.generation} and {b.generation}.")
