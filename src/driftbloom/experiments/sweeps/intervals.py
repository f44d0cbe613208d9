"""Means of groups of runs, with their 95% confidence intervals."""

from typing import NamedTuple

import numpy as np

from driftbloom.lattice.geometry import Array

Z = 1.959963984540054
# Student's t at 97.5%, by degrees of freedom. With none there is no interval.
SMALL_T = np.array([np.nan, 12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912, 2.364624, 2.306004, 2.262157])


class Estimates(NamedTuple):
    """An array of each, by group. NaN where there are too few runs to say."""

    mean: Array
    low: Array
    high: Array

    def within(self, lowest: float | Array, highest: float | Array) -> Estimates:
        """Cut to the values that the quantity can take. The true mean is among them, so the confidence is the same."""
        mean = self.mean.clip(lowest, highest)  # rounding may have put it just outside
        return Estimates(mean, self.low.clip(lowest, mean), self.high.clip(mean, highest))


def student_t(freedom: Array) -> Array:
    """Past the table, the series in Abramowitz and Stegun 26.7.5 is right to five digits."""
    terms = [
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (Z**3 + Z) / 4,
        Z,
    ]
    series = np.polyval(terms, 1 / freedom.clip(1))
    return np.where(freedom < len(SMALL_T), SMALL_T[freedom.clip(0, len(SMALL_T) - 1)], series)


def means(groups: Array, values: Array, runs: Array) -> Estimates:
    """Student's interval. `groups` gives each value's group, and `runs` the size of each group."""
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.bincount(groups, values, len(runs)) / runs
        squares = np.bincount(groups, (values - mean[groups]) ** 2, len(runs))
        half = student_t(runs - 1) * np.sqrt(squares / (runs - 1) / runs)
    return Estimates(mean, mean - half, mean + half)


def shares(hits: Array, runs: Array) -> Estimates:
    """Wilson's interval, which stays within 0 and 1 and does not shrink to nothing when all runs agree."""
    with np.errstate(invalid="ignore", divide="ignore"):
        centre = (hits + Z**2 / 2) / (runs + Z**2)
        half = Z * np.sqrt(hits * (runs - hits) / runs + Z**2 / 4) / (runs + Z**2)
        share = hits / runs
    return Estimates(share, (centre - half).clip(0, share), (centre + half).clip(share, 1))
