"""Work that is no sweep: each job gives its number's divisors, and a prime gives no row."""

import shutil
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from driftbloom import BadInput
from driftbloom.experiments.running.folder import Kind, claimed
from driftbloom.experiments.running.parts import JobSet
from tests.experiments.sweeping import do_here

KIND = Kind("census", "finds", "soup", types={"divisor": pa.int64()})


def divisors(number, progress=None):
    return [{"divisor": it} for it in range(number - 1, 1, -1) if number % it == 0]


def test_a_job_may_give_many_rows_or_none_and_is_done_once(tmp_path):
    with claimed(tmp_path, KIND, {"seed": 1}) as writer:
        for numbers in (range(12, 20), range(4), range(6, 10)):
            do_here(divisors, numbers, writer)
    shutil.copy(tmp_path / "finds/00000012.parquet", tmp_path / "finds/00000004.parquet")
    with claimed(tmp_path, KIND, {"seed": 1}) as writer:
        assert writer.missing(range(25)) == [range(4, 6), range(10, 12), range(20, 25)]
        do_here(divisors, range(25), writer)
    expected = [{"soup": number} | row for number in range(25) for row in divisors(number)]
    assert writer.parts.table().to_pylist() == expected
    assert writer.parts.table(["divisor"], range(8, 13))["divisor"].to_pylist() == [4, 2, 3, 5, 2, 6, 4, 3, 2]
    assert pq.read_table(tmp_path / "finds").column_names == ["soup", "divisor"]


def test_other_settings_are_refused_once_there_is_something_to_lose(tmp_path):
    with claimed(tmp_path, KIND, {"seed": 1}):
        pass
    with claimed(tmp_path, KIND, {"seed": 2}) as writer:
        do_here(divisors, range(1), writer)
    with (
        pytest.raises(BadInput, match="holds a different census: seed is 2 there"),
        claimed(tmp_path, KIND, {"seed": 1}),
    ):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="a locked folder cannot be removed there")
def test_a_writer_leaves_a_replaced_folder_alone(tmp_path):
    with claimed(out := tmp_path / "out", KIND, {"seed": 1}) as writer:
        shutil.rmtree(out)
        (out / "finds").mkdir(parents=True)
        with pytest.raises(BadInput, match="removed or replaced while"):
            do_here(divisors, range(9), writer)
    assert not any((out / "finds").iterdir())


@given(st.sets(st.integers(0, 30), min_size=1), st.integers(0, 60), st.integers(0, 60))
def test_the_missing_stretches_are_all_that_a_set_lacks(held, start, length):
    jobs, numbers = JobSet(), range(start, start + length)
    jobs.add(np.array(list(held)))
    missing = jobs.missing(numbers)
    assert all(missing)
    assert [number for stretch in missing for number in stretch] == [it for it in numbers if it not in held]
