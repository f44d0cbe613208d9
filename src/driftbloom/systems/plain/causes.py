"""Why a Step of a plain system ended differently in two worlds. Its `step` keeps no plan, so this is found by trial.

A is changed into B, a site at a time and the nearest first, and the Step is taken again. The change that tips the
result is a real dependency, whatever the step does and however far it reaches.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from driftbloom.lattice.geometry import Array, Site
from driftbloom.systems.causes import OCCUPIED, STREAM, Aspect, Causes, Decision, Suspects, by_distance

if TYPE_CHECKING:
    from driftbloom.systems.plain.engine import PlainEngine, PlainSnapshot


def causes(spare: PlainEngine, a: PlainSnapshot, b: PlainSnapshot, aspect: Aspect) -> Causes:
    """`a` and `b` are the states before the Step, and `spare` is an engine for the trials."""

    def result(state: PlainSnapshot) -> int:
        spare.rules = state.rules  # first, or a new period would reset the clocks
        spare.restore(state)
        spare.run(1)
        return aspect.of(spare.snapshot())

    site, own = aspect.site, result(a)
    if result(trial := replace(b, layout=a.layout, rules=a.rules)) == own:
        return _setting(site, trial, b, lambda state: result(state) != own)

    unlike = np.logical_or.reduce([a.stream != b.stream, *(a.arrays[name] != b.arrays[name] for name in a.arrays)])
    x, y = by_distance(a.layout, site, unlike)

    def tips(count: int) -> bool:
        return result(_mixed(a, b, x[:count], y[:count])) != own

    enough = 1  # the cause is usually near, so the search widens from there
    while enough < len(x) and not tips(enough):
        enough *= 2
    count = bisect_left(range(min(enough, len(x))), True, enough // 2 + 1, key=tips)
    cause, trial = Site(int(x[count - 1]), int(y[count - 1])), _mixed(a, b, x[: count - 1], y[: count - 1])
    alike = Aspect(cause).of(a) == Aspect(cause).of(b)
    for names in ([STREAM], *([[name] for name in a.arrays] if alike else [list(a.arrays)])):
        trial = _mixed(trial, b, x[count - 1 : count], y[count - 1 : count], names)
        if result(trial) != own:
            break
    name = names[0] if alike or names == [STREAM] else OCCUPIED
    if (cause, name) != aspect:
        what = {OCCUPIED: f"whether {cause} is occupied", STREAM: f"the stream of {cause}"}
        text = f"Taken again, the Step shows that {site} depends on {what.get(name, f'the {name} at {cause}')}."
        yield Decision("draw" if name == STREAM else "influence", cause, text)
    return Aspect(cause, name)


def _mixed(a: PlainSnapshot, b: PlainSnapshot, x: Array, y: Array, names: list[str] | None = None) -> PlainSnapshot:
    """A, with B's values at some sites: in the named arrays, or in all."""
    arrays = {name: array.copy() for name, array in a.arrays.items()} | {STREAM: a.stream.astype(np.uint32)}
    for name in names or arrays:
        arrays[name][y, x] = (b.stream if name == STREAM else b.arrays[name])[y, x]
    return replace(a, stream=arrays.pop(STREAM), arrays=arrays)


def _setting(site: Site, trial: PlainSnapshot, b: PlainSnapshot, tips: Callable[[PlainSnapshot], bool]) -> Suspects:
    for table in ("rules", "layout"):
        for name, value in vars(getattr(b, table)).items():
            if value != getattr(getattr(trial, table), name):
                trial = replace(trial, **{table: getattr(trial, table).model_copy(update={name: value})})
                if tips(trial):
                    return Suspects(site, (name,))
    raise AssertionError("A step must depend on nothing but its arguments.")
