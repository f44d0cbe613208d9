"""Measure, and print one table. Figures appear on standard error as they come."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable

from benchmarks import against_c, browser, growth, library, pairs, site, sweeps
from benchmarks.table import Figure, markdown
from driftbloom import World

PARTS: dict[str, Callable[[int], Iterable[Figure]]] = {
    "headline": against_c.headline,
    "settings": against_c.settings,
    "calls": library.calls,
    "worst": growth.worst_cases,
    "memory": growth.memory,
    "page": browser.measure,
    "pairs": pairs.measure,
    "site": site.measure,
    "sweeps": lambda side: sweeps.figures().items() if side == sweeps.SIDE else (),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--sides", nargs="+", type=int, default=[80, 160, 1024, 4096])
    options = parser.parse_args()
    for preset in library.PRESETS.values():
        World.from_preset(preset).step()  # compile before any clock runs
    rows: dict[str, dict[int, float]] = defaultdict(dict)
    for part in options.parts:
        for side in options.sides:
            for name, figure in PARTS[part](side):
                rows[name][side] = figure
                print(f"{side:5} {figure:12,.2f}  {name}", file=sys.stderr, flush=True)
    print(markdown(rows, options.sides))


if __name__ == "__main__":
    main()
