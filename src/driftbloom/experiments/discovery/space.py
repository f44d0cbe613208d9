"""Drawing settings at random, and varying them, from nothing but their declarations."""

import math
from collections.abc import Mapping
from functools import cache
from random import Random
from typing import Any

from driftbloom.lattice.settings import MAX_SEED, Settings

type Values = dict[str, Any]

WIDE = 32  # a whole number with more values than this is drawn by its logarithm
HIGHEST = 4096  # beyond which a count of sites means nothing in a small world
AT_AN_END = 0.2  # how often a number is drawn at an end of its range, which tends to switch something off
NOTCHES = 50  # in the range of a fraction
DENSITIES = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6)


@cache
def _schemas(settings: type[Settings]) -> dict[str, dict[str, Any]]:
    return dict(settings.model_json_schema().get("properties", {}))


def drawn(settings: type[Settings], random: Random) -> Values:
    return {name: _drawn(schema, random) for name, schema in _schemas(settings).items()}


def varied(settings: type[Settings], values: Mapping[str, Any], random: Random) -> Values:
    """One setting or a few are changed, most often by a little."""
    schemas = _schemas(settings)
    changed = {name: values[name] for name in schemas}
    for name in random.sample(list(schemas), min(len(schemas), random.choice((1, 1, 2, 2, 3)))):
        schema = schemas[name]
        nudge = "minimum" in schema and random.random() < 0.75
        changed[name] = _nudged(schema, changed[name], random) if nudge else _drawn(schema, random)
    return changed


def soup(random: Random) -> Values:
    seeds = {name: random.randint(0, MAX_SEED) for name in ("field_seed", "heading_seed")}
    return {"density": random.choice(DENSITIES), **seeds}


def _drawn(schema: Mapping[str, Any], random: Random) -> Any:
    if "minimum" not in schema:
        return random.choice(schema.get("enum", (False, True)))
    low, high = schema["minimum"], schema["maximum"]
    if schema["type"] != "integer":
        return _notched(schema, random.uniform(low, high))
    high = min(high, low + HIGHEST)
    if random.random() < AT_AN_END:
        return random.choice((low, low, high))
    if high - low > WIDE:
        return low - 1 + round(math.exp(random.uniform(0, math.log(high - low + 1))))
    return random.randint(low, high)


def _nudged(schema: Mapping[str, Any], value: float, random: Random) -> float:
    low, high = schema["minimum"], schema["maximum"]
    if schema["type"] != "integer":
        return _notched(schema, value + random.gauss(0, (high - low) / 10))
    step = max(1, round(abs(value) * random.random() / 2)) if high - low > WIDE else 1
    return int(min(high, max(low, value + random.choice((-step, step)))))


def _notched(schema: Mapping[str, Any], value: float) -> float:
    low, high = schema["minimum"], schema["maximum"]
    notch = min(NOTCHES, max(0, round((value - low) / (high - low) * NOTCHES)))
    return float(round(low + notch * (high - low) / NOTCHES, 10))
