"""A vote must come out exact for a body of any size."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from driftbloom.lattice.votes import direction_of
from tests.reference.ground import NE, E, vote

NEAR_TIES = [
    (29, 70, NE),
    (70, 169, E),
    (2378, 5741, E),
    (5741, 13860, NE),
    (6625109, 15994428, NE),
    (15994428, 38613965, E),
]


@pytest.mark.parametrize(("north", "east", "direction"), NEAR_TIES)
@pytest.mark.parametrize("turn", range(8))
@pytest.mark.parametrize("mirror", [1, -1])
def test_near_ties_in_every_orientation(north, east, direction, turn, mirror):
    counts = [0] * 8
    counts[turn], counts[(turn + mirror * E) % 8] = north, east
    assert direction_of(counts) == (turn + mirror * direction) % 8 == vote(dict(enumerate(counts)))


@pytest.mark.parametrize("size", [1, 3, 2**25])
@pytest.mark.parametrize("heading", range(8))
@pytest.mark.parametrize("apart", [1, 3, 4])
def test_ties_and_cancellation_have_no_direction(size, heading, apart):
    counts = [0] * 8
    counts[heading] = counts[(heading + apart) % 8] = size
    assert direction_of(counts) is None
    counts[heading] += 1
    assert direction_of(counts) is not None


def test_every_vote_with_up_to_two_for_each_heading():
    for counts in product(range(3), repeat=8):
        assert direction_of(counts) == vote(dict(enumerate(counts))), counts


@given(st.lists(st.integers(0, 2**23), min_size=8, max_size=8))
def test_large_votes(counts):
    assert direction_of(counts) == vote(dict(enumerate(counts)))
