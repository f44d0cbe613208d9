"""What `run` reports, as JSON or as lines to read."""

from collections.abc import Iterator
from typing import Any

from driftbloom.runs.lookout import Lookout
from driftbloom.world import World


def result_of(
    world: World, lookout: Lookout, steps: int, interrupted: bool, waiting: bool, following: bool
) -> dict[str, Any]:
    result = {
        "system": world.system.name,
        "generation": world.generation,
        "steps": steps,
        "population": world.counts["population"],
        "fingerprint": world.fingerprint,
        "outcome": vars(lookout.outcome),
        "counts": world.counts,
        "settings": world.scenario.settings,
        "interrupted": interrupted,
    }
    if waiting:
        result["halt"] = lookout.halt and vars(lookout.halt)
    if following:
        result["followed"] = lookout.followed
    return result


def _lines(world: World, lookout: Lookout, result: dict[str, Any], until: str | None) -> Iterator[tuple[str, object]]:
    yield "system", f"{world.system.title}, {world.width}x{world.height}"
    yield "generation", world.generation
    yield from world.counts.items()
    yield "outcome", lookout.outcome
    if "halt" in result:
        yield "until", lookout.halt or f"No {until} in {result['steps']:,} Steps."
    if "followed" in result:
        yield "followed", f"now at {lookout.followed}" if lookout.followed else "gone"
    yield "fingerprint", result["fingerprint"]
    if "link" in result:
        yield "link", result["link"]


def summary(world: World, lookout: Lookout, result: dict[str, Any], until: str | None) -> str:
    return "\n".join(f"{label:<12} {text}" for label, text in _lines(world, lookout, result, until))
