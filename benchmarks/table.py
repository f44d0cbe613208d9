"""Timing, and the table that all figures go into."""

import time
from collections.abc import Callable, Mapping, Sequence

Figure = tuple[str, float]
WARM_UP_STEPS = 60  # the first Steps from a random field are not typical


def once(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def seconds(action: Callable[[], object], prepare: Callable[[], object] = lambda: None) -> float:
    """The best of as many tries as fit in a third of a second."""
    tries: list[float] = []
    end = time.perf_counter() + 1 / 3
    while not tries or time.perf_counter() < end:
        prepare()
        tries.append(once(action))
    return min(tries)


def markdown(rows: Mapping[str, Mapping[int, float]], sides: Sequence[int]) -> str:
    lines = [["", *(f"{side}²" for side in sides)], ["---", *["---:"] * len(sides)]]
    lines += [[name, *(_short(row[side]) if side in row else "" for side in sides)] for name, row in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _short(figure: float) -> str:
    return f"{figure:,.0f}" if abs(figure) >= 100 else f"{figure:.1f}" if abs(figure) >= 1 else f"{figure:.2f}"
