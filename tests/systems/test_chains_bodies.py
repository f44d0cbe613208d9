"""Birth, pruning, capacity and movement in Drifting Chains, a drawing for each sentence of the rules."""

from functools import partial

from tests.systems.drawings import counts_of, play, traits_at
from tests.systems.twins import CHAINS

chains = partial(play, CHAINS)


def entries(*rows):
    """Memories that give each site its chain entry, from rows of digits."""
    return {(x, y): {"entry": int(it)} for y, row in enumerate(rows) for x, it in enumerate(row.split()) if it != "."}


def test_an_empty_site_with_at_least_x_neighbours_gets_new_life():
    drawing = """
        . . . . | . * * .
        ↑ ↓ ↑ ↓ | ↑ ↓ ↑ ↓
        . . . . | . * * .
    """
    world = chains(drawing, birth_neighbors=3)
    assert counts_of(world) == {"births": 4, "bodies": 1}
    assert traits_at(world, 2, 0, "home_x", "home_y", "entry", "clock", "stream") == (2, 0, -1, 0, 1)


def test_9_neighbours_means_never():
    drawing = """
        ↘ ↓ ↙ | ↘ ↓ ↙
        → . ← | → . ←
        ↗ ↑ ↖ | ↗ ↑ ↖
    """
    chains(drawing, birth_neighbors=9)
    assert chains(drawing.replace("| → . ←", "| → * ←"), birth_neighbors=8).counts["births"] == 1


def test_those_about_to_die_count_for_a_birth_and_the_newborn_faces_no_pruning_yet():
    drawing = """
        → . . | . . .
        . . . | . * .
        . . ← | . . .
    """
    assert counts_of(chains(drawing, birth_neighbors=2, support=1)) == {"births": 1, "pruned": 2}


def test_pruning_unravels_a_whole_tail_in_one_step():
    drawing = """
        ↑ ↓ . . . . . | ↑ ↓ . . . . .
        ↓ ↑ . . . . . | ↓ ↑ . . . . .
        . . → → → → → | . . . . . . .
    """
    assert counts_of(chains(drawing, support=2)) == {"pruned": 5, "bodies": 1}


def test_a_line_round_a_torus_has_no_end_to_unravel_from():
    chains("↑ ↓ ↑ ↓ ↑ ↓ ↑ ↓ | ↑ ↓ ↑ ↓ ↑ ↓ ↑ ↓", support=2, width=8)
    chains("↑ ↓ ↑ ↓ ↑ ↓ ↑ ↓ | . . . . . . . .", support=2, width=8, edges="bounded")


def test_chain_entry_is_the_generation_at_the_start_of_the_first_step_in_the_core():
    world = chains("→ → . . | . → → . | . . → →", support=1, generation=7, memories=entries("3 ."))
    assert world.arrays["entry"][0, 2:4].tolist() == [3, 7]


def test_a_group_of_exactly_y_loses_nobody():
    chains("→ → → . | . → → →", capacity=3)


def test_an_oversized_opening_dies_whole():
    assert counts_of(chains("→ → → → | . . . .", capacity=3)) == {"trimmed": 4}


def test_the_oldest_cohort_dies_whole_even_when_that_is_more_than_the_excess():
    world = chains("→ → → → → . | . . . . → →", capacity=4, generation=9, memories=entries("1 1 1 2 3"))
    assert counts_of(world) == {"trimmed": 3, "bodies": 1, "moved": 2}


def test_cohorts_die_until_the_rest_fits():
    chains("→ → → → → . | . . . . → →", capacity=2, generation=9, memories=entries("1 2 3 4 4"))


def test_the_group_is_not_split_anew_between_cohorts():
    chains("→ → → → → . | . → . . . →", capacity=2, generation=9, memories=entries("3 2 1 2 3"))


def test_each_group_has_its_own_capacity_and_diagonals_connect():
    drawing = """
        → . → . . → → . | . . . . . . → →
        . → . . . . . . | . . . . . . . .
    """
    chains(drawing, capacity=2)


def test_capacity_counts_the_group_after_pruning():
    drawing = """
        ↑ ↓ . . | ↑ ↓ . .
        ↓ ↑ . . | ↓ ↑ . .
        . . → → | . . . .
    """
    chains(drawing, support=2, capacity=4)


def test_bodies_that_meet_merge_in_the_next_step_and_the_elder_side_dies():
    drawing = "→ → . . ← ← | . → → ← ← . | . . ← ← . ."
    chains(drawing, capacity=3, generation=9, memories=entries("1 1 . . 2 2"))


def test_a_trim_can_take_away_the_support_of_others():
    world = chains("→ → → → . | . . . → →", capacity=3, support=1, generation=9, memories=entries("2 1 2 2"))
    assert counts_of(world) == {"trimmed": 1, "cascaded": 1, "bodies": 1, "moved": 2}


def test_the_parts_of_a_trimmed_group_move_as_bodies_of_their_own():
    world = chains(". ← ↑ → . | ← . . . →", capacity=2, generation=9, memories=entries(". 2 1 2"))
    assert world.counts["bodies"] == 2


def test_a_body_shifts_rigidly_in_the_nearest_direction_of_its_vote():
    drawing = """
        → ↓ . | . . .
        . . . | . → ↓
    """
    assert counts_of(chains(drawing)) == {"bodies": 1, "moved": 2}


def test_diagonal_votes_have_length_1():
    drawing = "→ → → → → ↘ ↘ ↘ ↘ . | . → → → → → ↘ ↘ ↘ ↘"
    chains(drawing)  # with diagonals of length √2 it would go south-east


def test_a_body_whose_vote_cancels_or_ties_rests_and_is_not_blocked():
    assert counts_of(chains("→ ← . → ↗ | → ← . → ↗")) == {"bodies": 2}


def test_compasses_vote_in_compass_mode_and_original_headings_in_straight_mode():
    memories = {(1, 0): {"compass": 6}}
    chains(". → . | → . .", memories=memories, movement="compass")
    chains(". → . | . . →", memories=memories, movement="straight")


def test_a_body_carries_everything_but_the_stream():
    memories = {(0, 0): {"compass": 2, "sense": -1, "clock": 1, "entry": 4, "home": (7, 9)}}
    world = chains("↑ . | . ↑", memories=memories, generation=9, turn_interval=5)
    assert traits_at(world, 1, 0, "compass", "sense", "clock", "entry", "home_x", "home_y") == (2, -1, 2, 4, 7, 9)


def test_a_body_crosses_the_wrap():
    chains("← ← . . . . . . | ← . . . . . . ←", width=8)


def test_one_member_at_a_bounded_edge_blocks_the_whole_body():
    assert counts_of(chains("← ← ← | ← ← ←", edges="bounded")) == {"bodies": 1, "blocked": 3}


def test_a_birth_proposal_blocks():
    drawing = """
        → . | → .
        → . | → *
        → . | → .
    """
    assert counts_of(chains(drawing, birth_neighbors=3, edges="bounded")) == {"births": 1, "bodies": 1, "blocked": 3}


def test_bodies_that_want_one_site_all_fail():
    assert counts_of(chains("→ → . ← | → → . ←")) == {"bodies": 2, "blocked": 3}


def test_an_infeasible_shift_competes_with_nobody():
    drawing = """
        ↗ . . . | ↗ . . .
        ↗ . . . | ↗ . . .
        ↗ . . . | ↗ ↖ . .
        ↗ . ↖ . | ↗ . . .
    """
    assert counts_of(chains(drawing, edges="bounded")) == {"bodies": 2, "moved": 1, "blocked": 4}


def test_a_shift_that_fails_in_one_contest_still_spoils_another():
    drawing = """
        → . ← | → . ←
        . . ← | . . ←
        → . ← | → . ←
    """
    assert counts_of(chains(drawing)) == {"bodies": 3, "blocked": 5}


def test_a_site_just_emptied_by_death_is_available():
    chains("→ ↑ | . →", capacity=1, generation=9, memories=entries("2 1"))
