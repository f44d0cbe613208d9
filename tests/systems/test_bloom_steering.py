"""Orbital Bloom's steering and movement, a drawing for each sentence of the rules."""

from functools import partial

import pytest

from tests.systems.drawings import counts_of, play
from tests.systems.twins import BLOOM

bloom = partial(play, BLOOM)


def test_an_organism_moves_one_site_along_its_heading():
    drawing = """
        . . . . . . . | ↖ . . ↑ . . ↗
        . ↖ . ↑ . ↗ . | . . . . . . .
        . . . . . . . | . . . . . . .
        . ← . . . → . | ← . . . . . →
        . . . . . . . | . . . . . . .
        . ↙ . ↓ . ↘ . | . . . . . . .
        . . . . . . . | ↙ . . ↓ . . ↘
    """
    assert counts_of(bloom(drawing)) == {"moved": 8}


def test_clockwise_neighbours_circle_each_other():
    drawing = """
        . . | ↑ .
        → → | . .
        . . | . ↓
    """
    assert counts_of(bloom(drawing, strength=1)) == {"moved": 2, "turned": 2}


def test_counterclockwise_negates_the_tangent():
    drawing = """
        . . | . ↑
        → → | . .
        . . | ↓ .
    """
    bloom(drawing, strength=1, sense="counterclockwise")


def test_strength_0_leaves_headings_alone():
    drawing = """
        ↓ ↓ | . .
        . . | ↓ ↓
    """
    assert counts_of(bloom(drawing, strength=0, radius=3)) == {"moved": 2}


def test_strength_scales_the_pull():
    drawing = """
        . . . . | . ↗ . .
        → → . . | . . . .
        . . . . | . . ↘ .
    """
    bloom(drawing, strength=0.5)


def test_the_radius_is_euclidean_so_a_diagonal_neighbour_is_outside_radius_1():
    drawing = """
        → . . | . → .
        . → . | . . →
    """
    bloom(drawing, strength=1, radius=1)


def test_an_organism_at_exactly_the_radius_pulls_with_weight_1_over_the_radius():
    drawing = """
        . . . . . | . ↗ . . .
        → . . → . | . . . . .
        . . . . . | . . . . ↘
    """
    bloom(drawing, strength=1, radius=3)  # 2/3 east and 1/3 north is 27 degrees


def test_a_pull_too_weak_for_the_next_heading_is_not_remembered():
    drawing = "→ . . . → . . . | . → . . . → . . | . . → . . . → . | . . . → . . . →"
    bloom(drawing, strength=1, radius=4)  # 3/4 east and 1/4 north is 18 degrees


def test_nearer_organisms_weigh_more():
    drawing = """
        . . . . . . | . . . . . .
        . . . . . . | ↑ . . . . .
        ↑ ↓ . . ↓ . | . . . . . .
        . . . . . . | . ↓ . . ↓ .
    """
    bloom(drawing, strength=1, radius=5)  # the middle one is pulled south with 4/5 and north with 2/5


def test_influence_is_capped_at_the_strength_however_many_pull():
    drawing = """
        . . . . | . . . .
        . . . . | ↑ ↑ ↑ ↑
        ↑ ↑ ↑ ↑ | . . . .
    """
    bloom(drawing, strength=0.4, radius=5)  # uncapped, the last would be turned about by a weight of 9/5


def test_pulls_that_cancel_leave_the_old_heading():
    drawing = """
        . . . | ↑ . ↗
        → ↗ → | . . .
        . . . | . . ↓
    """
    bloom(drawing, strength=1)


def test_a_blend_halfway_between_two_headings_leaves_the_old_one():
    drawing = """
        . . . . | . . . ↗
        . ↙ ↗ . | . . . .
        . . . . | ↙ . . .
    """
    assert counts_of(bloom(drawing, strength=0.5)) == {"moved": 2}  # SW and N blend to between W and NW


def test_steering_reaches_the_short_way_round_a_torus():
    drawing = """
        . . . . . . . . | . . . . . . . ↑
        → . . . . . . ← | . . . . . . . .
        . . . . . . . . | ↓ . . . . . . .
    """
    bloom(drawing, strength=1, width=8)


def test_steering_does_not_reach_across_a_bounded_edge():
    bloom("→ . . . . . . ← | . → . . . . ← .", strength=1, width=8, edges="bounded")


@pytest.mark.parametrize("stride", [1, 2, 3, 4])
def test_the_stride_is_the_number_of_microsteps(stride):
    bloom("→ | " + ". " * stride + "→", stride=stride)


def test_an_occupied_site_blocks_even_when_its_occupant_leaves():
    assert counts_of(bloom("→ → . | → . →")) == {"moved": 1, "blocked": 1}


def test_organisms_cannot_swap():
    assert counts_of(bloom("→ ← | → ←")) == {"blocked": 2}


def test_all_who_aim_at_one_empty_site_are_blocked():
    drawing = """
        → . ← | → . ←
        . ↑ . | . ↑ .
    """
    assert counts_of(bloom(drawing)) == {"blocked": 3}


def test_a_block_lasts_for_the_rest_of_the_step():
    bloom("→ → . . . | → . . . →", stride=3)


def test_a_blocked_organism_contends_no_more():
    drawing = """
        . ↓ . | . . .
        . . . | . . .
        → . ← | → ↓ ←
    """
    bloom(drawing, stride=2)


def test_a_site_left_in_one_microstep_is_free_in_the_next():
    bloom("→ . → . . | . . → . →", stride=2)


def test_a_stride_can_be_cut_short():
    assert counts_of(bloom("→ . . . ← | . → . ← .", stride=4)) == {"moved": 2, "blocked": 2}


def test_diagonal_paths_may_cross():
    drawing = """
        ↘ ↙ | . .
        . . | ↙ ↘
    """
    bloom(drawing)


def test_a_torus_joins_opposite_edges():
    bloom("← . . . . . . . | . . . . . . . ←", width=8)


def test_a_bounded_edge_blocks():
    assert counts_of(bloom(". ← | ← .", edges="bounded", stride=2)) == {"moved": 1, "blocked": 1}


def test_a_blocked_organism_still_turns():
    drawing = """
        → → | ↑ .
        . . | . ↓
    """
    assert counts_of(bloom(drawing, strength=1, edges="bounded")) == {"moved": 1, "turned": 2, "blocked": 1}
