"""The CSV summary: a line for each point, with every mean and its 95% interval across the replicates."""

from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from driftbloom.experiments.sweeps.run_table import RunTable

POINTS_AT_ONCE = 4096


def write_summary(run_table: RunTable, file: BinaryIO) -> None:
    design = run_table.design
    done = run_table.done.reshape(design.replicates, design.points)
    for first in range(0, design.points, POINTS_AT_ONCE):
        points = range(design.points)[first : first + POINTS_AT_ONCE]
        replicates, groups = np.nonzero(done[:, points.start : points.stop])
        runs, sizes = replicates * design.points + first + groups, np.bincount(groups, minlength=len(points))
        settings = [design.varied(point) for point in points]
        columns = {axis.name: pa.array([it[axis.name] for it in settings]) for axis in design.axes}
        columns |= {"point": pa.array(points), "runs": pa.array(sizes)}
        for name in run_table.quantities:
            for suffix, values in zip(
                ("", "_low", "_high"), run_table.estimate(name, runs, groups, sizes), strict=True
            ):
                columns[name + suffix] = pa.array(values, mask=np.isnan(values))
        pyarrow.csv.write_csv(pa.table(columns), file, pyarrow.csv.WriteOptions(include_header=first == 0))
