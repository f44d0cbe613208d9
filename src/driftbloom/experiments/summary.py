"""The CSV summary: a line for each point, with every mean and its 95% interval across the replicates."""

from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from driftbloom.experiments.tally import Tally

POINTS_AT_ONCE = 4096


def write_summary(tally: Tally, file: BinaryIO) -> None:
    design = tally.design
    done = tally.done.reshape(design.replicates, design.points)
    for first in range(0, design.points, POINTS_AT_ONCE):
        points = range(design.points)[first : first + POINTS_AT_ONCE]
        replicates, groups = np.nonzero(done[:, points.start : points.stop])
        runs, sizes = replicates * design.points + first + groups, np.bincount(groups, minlength=len(points))
        settings = [design.varied(point) for point in points]
        columns = {axis.name: pa.array([it[axis.name] for it in settings]) for axis in design.axes}
        columns |= {"point": pa.array(points), "runs": pa.array(sizes)}
        for name in tally.quantities:
            for suffix, values in zip(("", "_low", "_high"), tally.estimate(name, runs, groups, sizes), strict=True):
                columns[name + suffix] = pa.array(values, mask=np.isnan(values))
        pyarrow.csv.write_csv(pa.table(columns), file, pyarrow.csv.WriteOptions(include_header=first == 0))
