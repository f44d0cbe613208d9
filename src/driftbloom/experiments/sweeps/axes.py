"""The values that a sweep gives to one setting."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import floor, isfinite
from typing import Any

import numpy as np

from driftbloom.errors import BadInput, unknown
from driftbloom.runs.arguments import whole
from driftbloom.runs.scenario import Scenario

FINEST = 1_000_001  # the values that a random sample draws from, in a range of fractions with no `count` or `step`
MOST_VALUES = 2**32


@dataclass(frozen=True)
class Span:
    """Evenly spaced numbers. They are worked out on demand, and exactly, so that 0.1 + 0.05 is 0.15."""

    first: Fraction
    step: Fraction
    count: int
    integral: bool

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> int | float:
        value = self.first + self.step * range(self.count)[index]
        return floor(value + Fraction(1, 2)) if self.integral else float(value)


@dataclass(frozen=True)
class Axis:
    name: str
    values: Span | tuple[Any, ...]  # distinct, and rising if they are numbers

    def __len__(self) -> int:
        return len(self.values)

    @property
    def numeric(self) -> bool:
        return not isinstance(self.values[0], bool | str)

    @property
    def extremes(self) -> tuple[Any, ...]:
        """The values that stand for all when it comes to fitting together with other settings."""
        ends = (0, len(self) - 1) if self.numeric else range(len(self))
        return tuple(dict.fromkeys(self.values[index] for index in ends))

    def as_written(self) -> list[Any] | dict[str, Any]:
        """The form in a sweep file that reads back as exactly this axis."""
        if not isinstance(self.values, Span):
            return list(self.values)
        return {"from": self.values[0], "to": self.values[-1], "count": len(self)}


def read_axis(name: str, given: Any, scenario: Scenario, sampled: bool) -> Axis:
    """One line of `[vary]`, with each value valid for the scenario's system."""
    if isinstance(given, Mapping):
        return Axis(name, _span(name, given, scenario, sampled))
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if not isinstance(given, list | tuple | range) or not len(given):
        raise BadInput(
            f"{name} needs a list of values or a range such as {{ from = 1, to = 4 }}, not {reprlib.repr(given)}. "
            "A single value goes under [set]."
        )
    return Axis(name, _listed(name, given, scenario))


def setting(name: str, value: Any, scenario: Scenario) -> Any:
    """A value in its setting's own type. Whether it fits with the other settings is not asked."""
    if name in type(scenario.rules).model_fields:
        return getattr(scenario.rules.changed({name: value}), name)
    layout = scenario.layout_with({name: value})
    if name != "size":
        return getattr(layout, name)
    return layout.width if layout.width == layout.height else f"{layout.width}x{layout.height}"


def _listed(name: str, given: Iterable[Any], scenario: Scenario) -> tuple[Any, ...]:
    values: dict[Any, None] = {}
    for raw in given:
        if (value := setting(name, raw, scenario)) in values:
            raise BadInput(f"{name} lists {value!r} twice. For more runs of each setting, use replicates.")
        values[value] = None
    if any(isinstance(value, str) for value in values):
        return tuple(f"{value}x{value}" if isinstance(value, int) else value for value in values)
    return tuple(sorted(values))


def _span(name: str, given: Mapping[str, Any], scenario: Scenario, sampled: bool) -> Span:
    for key in given:
        if key not in ("from", "to", "count", "step"):
            raise unknown(f"key in the range of {name}:", key, ("from", "to", "count", "step"))
    if "from" not in given or "to" not in given or ("count" in given and "step" in given):
        raise BadInput(f"The range of {name} needs `from` and `to`, and may have either `count` or `step`.")
    ends = [setting(name, given[key], scenario) for key in ("from", "to")]
    if any(isinstance(end, bool | str) for end in ends):
        raise BadInput(f"{name} has no range from {ends[0]!r} to {ends[1]!r}: list its values, as in [a, b].")
    integral = isinstance(ends[0], int)
    first, last = (Fraction(str(end)) for end in ends)
    if first > last:
        raise BadInput(f"The range of {name} runs backward, from {ends[0]} to {ends[1]}.")
    if "count" in given:
        most = 1 if first == last else int(last - first) + 1 if integral else MOST_VALUES
        count = whole(f"The count of {name}, from {ends[0]} to {ends[1]},", given["count"], min(2, most), most)
    elif "step" in given:
        count = _steps_between(name, first, last, given["step"], integral) + 1
    elif integral or first == last:
        count = int(last - first) + 1
    elif sampled:
        count = FINEST
    else:
        raise BadInput(f"{name} takes fractions, so its range needs a `count` or a `step`.")
    return Span(first, (last - first) / max(count - 1, 1), count, integral)


def _steps_between(name: str, first: Fraction, last: Fraction, step: Any, integral: bool) -> int:
    if integral:
        whole(f"The step of {name}", step, 1, MOST_VALUES)
    elif isinstance(step, bool) or not isinstance(step, int | float) or not isfinite(step) or step < 1 / MOST_VALUES:
        raise BadInput(f"The step of {name} must be a number above 0, not {reprlib.repr(step)}.")
    steps, left = divmod(last - first, Fraction(str(step)))
    if left:
        raise BadInput(
            f"A range includes both ends, but steps of {step} take {name} from {float(first):g} "
            f"to {float(last - left):g}, not to {float(last):g}."
        )
    return steps


def label(value: object, digits: int = 6) -> str:
    """A setting's value, as a sweep file writes it but shorter."""
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value).lower()


def labels(spans: Sequence[tuple[Any, Any]]) -> list[str]:
    """For spans of values, each as its first and last, with digits enough to tell the ends and the spans apart."""

    def ends_with(digits: int) -> list[list[str]]:
        return [
            [label(first, max(digits, 6))] if first == last else [label(first, digits), label(last, digits)]
            for first, last in spans
        ]

    def clear(ends: list[list[str]]) -> bool:
        return len({it[0] for it in ends}) == len(ends) and all(len(set(it)) == len(it) for it in ends)

    ends = next(filter(clear, map(ends_with, range(3, 17))), None) or ends_with(17)
    return ["\N{EN DASH}".join(it) for it in ends]
