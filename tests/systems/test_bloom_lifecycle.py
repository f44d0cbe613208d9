"""Death and birth in Orbital Bloom, a drawing for each sentence of the rules."""

from functools import partial

from tests.systems.drawings import counts_of, play
from tests.systems.twins import BLOOM

dying = partial(play, BLOOM, death=True)
breeding = partial(play, BLOOM, birth=True)


def test_the_death_interval_is_strict_and_the_count_leaves_out_the_organism_itself():
    drawing = """
        ↓ . ↓ ↓ . ↓ ↓ ↓ | . . . . . . . .
        . . . . . . . . | ↓ . . . . . ↓ .
    """
    assert counts_of(dying(drawing, death_above=0, death_below=2)) == {"moved": 6, "deaths": 4}


def test_an_interval_may_match_nothing():
    dying("→ ← | → ←", death_above=1, death_below=1)


def test_death_and_birth_have_switches():
    assert counts_of(dying(". → . | . . →", death=False, birth=False)) == {"moved": 1}


def test_the_count_is_of_the_frozen_field():
    dying("→ . . ← | . → ← . | . . . .", death_above=0)


def test_one_microstep_protects():
    assert counts_of(dying("→ → . | . . →", protection=True)) == {"moved": 1, "blocked": 1, "protected": 1, "deaths": 1}


def test_a_stride_that_is_blocked_later_still_protects():
    assert counts_of(dying("→ . . ← | . → ← .", protection=True, stride=3))["protected"] == 2


def test_nobody_counts_as_protected_with_death_off():
    assert counts_of(dying("→ . | . →", death=False, protection=True)) == {"moved": 1}


def test_a_doomed_organism_still_blocks():
    dying("→ . → ← | . → . .", death_above=0, stride=2)


def test_those_that_die_count_as_moved_and_turned():
    assert counts_of(dying("→ → | . .", strength=1)) == {"moved": 2, "turned": 2, "deaths": 2}


def test_a_parent_has_one_child_behind_its_original_site_and_it_does_not_act_yet():
    world = breeding(". → . . | → . . →", stride=2)
    assert counts_of(world) == {"moved": 1, "births": 1}
    assert not world.arrays["stream"].any()


def test_a_child_acts_in_the_next_step():
    drawing = """
        . . . . . | . . . . . | . . → . .
        . . → . . | . → . → . | → . → . →
    """
    breeding(drawing)


def test_the_birth_interval_is_strict():
    drawing = """
        . . . . . . . | . . . . ↓ . ↓
        ↓ . . . ↓ ↓ ↓ | . . . . . . .
        . . . . . . . | ↓ . . . ↓ ↓ ↓
    """
    breeding(drawing, birth_above=0, birth_below=2)


def test_the_dying_have_no_children():
    breeding(". → . | . . .", death=True)


def test_a_protected_organism_is_a_parent():
    breeding(". → . | → . →", death=True, protection=True)


def test_neighbours_vote_and_each_parent_has_its_own_child_with_the_combined_heading():
    drawing = """
        . . . . | . ↑ . .
        . ↑ → . | . . . →
        . . . . | ↗ ↗ . .
    """
    breeding(drawing)


def test_a_vote_that_cancels_gives_the_parents_heading():
    drawing = """
        . . . . | . ↑ ↓ .
        . ↑ ↓ . | . . . .
        . . . . | . ↑ ↓ .
    """
    breeding(drawing)


def test_a_tied_vote_gives_the_parents_heading():
    drawing = """
        . . . . | . . ↗ .
        . ↗ . . | . . . .
        . . → . | ↗ → . →
    """
    breeding(drawing)


def test_the_vote_is_of_the_newly_steered_headings():
    drawing = """
        . . . . | . ↑ ↓ .
        . → → . | . . . .
        . . . . | . ↑ ↓ .
    """
    breeding(drawing, strength=1)


def test_doomed_neighbours_count_and_vote():
    drawing = """
        . . . . . | . . ↑ . .
        . → ↑ → . | . . . . .
        . . . . . | . ↗ . . .
    """
    breeding(drawing, birth_above=1, death=True, death_below=2)


def test_candidates_go_on_clockwise_past_a_site_that_was_occupied_though_it_is_left():
    drawing = """
        . . . . | . → . .
        . ← → . | ← . . →
        . . . . | . . ← .
    """
    breeding(drawing)


def test_counterclockwise_candidates_go_the_other_way():
    drawing = """
        . . . . | . . ← .
        . ← → . | ← . . →
        . . . . | . → . .
    """
    breeding(drawing, sense="counterclockwise")


def test_no_child_is_put_on_a_site_that_a_microstep_passed_through():
    drawing = """
        . . . . . . | . . → . . .
        . → . → . . | → . . → . →
    """
    breeding(drawing, stride=2)


def test_no_child_is_put_on_the_path_of_a_doomed_organism():
    drawing = """
        . . . . . | . . → . .
        ↓ → . → . | . . . . →
    """
    breeding(drawing, death=True, death_above=0)


def test_a_site_that_movers_contested_is_free_for_a_child():
    drawing = """
        . . . . . | ↘ . . . ↙
        . ↘ . ↙ . | . ↘ . ↙ .
        . . . . . | . . ↓ . .
        . . ↓ . . | . . . . .
        . . . . . | . . ↓ . .
    """
    breeding(drawing)


def test_candidates_outside_a_bounded_world_are_skipped():
    drawing = """
        . . | → .
        → . | . →
    """
    breeding(drawing, edges="bounded")


def test_a_parent_without_room_has_no_child():
    drawing = """
        ↑ ↑ ↑ | ↑ ↑ ↑
        ↑ ↑ ↑ | ↑ ↑ ↑
        ↑ ↑ ↑ | ↑ ↑ ↑
    """
    assert counts_of(breeding(drawing, birth_above=7, edges="bounded")) == {"blocked": 9}


def test_in_a_three_way_tie_nobody_wins_and_all_take_their_second_candidate():
    drawing = """
        . . . . . | . . ↑ . .
        . . ↑ . . | . . . . .
        . . . . . | . ↑ . ↘ .
        . ↙ . ↘ . | . . ↙ . .
        . . . . . | ↙ . . . ↘
    """
    assert counts_of(breeding(drawing)) == {"moved": 3, "births": 3}


def test_a_site_tied_in_one_round_can_be_won_by_another_parent_in_the_next():
    drawing = """
        . . . . . . | . ↖ . . . ↗
        . . ↖ . ↗ . | . . . ↗ . .
        . . . . . . | . . ↖ ↘ . .
        . ↙ . ↘ . . | . . ↙ . . .
        . . . . . . | ↙ . . . ↘ .
    """
    breeding(drawing)  # (2, 2) and (3, 2) are both tied in round 1


def test_a_site_won_in_an_earlier_round_is_skipped():
    drawing = """
        . . . . . . | . ↖ . . . ↗
        . . ↖ . ↗ . | . . . ↗ . .
        . . . . . . | . ↖ ↓ . . .
        . . ↓ . . . | . . . . . .
        . . . . . . | . . ↓ . . .
    """
    breeding(drawing)
