import numpy as np
import pytest

from driftbloom.lab.session.previews import codes_of
from tests.patterns.worlds import PRESETS, emptied, grown, whole


@pytest.mark.parametrize("source", PRESETS)
@pytest.mark.parametrize("target", PRESETS)
def test_a_preview_is_the_picture_after_the_paste_or_claims_none(source, target):
    pattern, world = whole(grown(source)), emptied(grown(target), size=200)
    codes = codes_of(pattern, world.scenario)
    world.place(pattern, 150, 90)
    if source == "life-soup" != target:
        assert codes is None
    else:
        assert np.array_equal(codes, world.picture()[90:115, 150:181])
