"""Returns home, compasses and clocks in Drifting Chains, a drawing for each sentence of the rules."""

from functools import partial

import pytest

from tests.systems.drawings import counts_of, play, traits_at
from tests.systems.twins import CHAINS

chains = partial(play, CHAINS)
returning = partial(play, CHAINS, home_rebirth=True, support=1, generation=9)


def test_an_organism_that_dies_away_from_home_returns_as_it_was_born():
    memories = {(0, 0): {"home": (3, 0), "compass": 5, "sense": -1, "clock": 2, "entry": 4}}
    world = returning("↗ . . . | . . . ↗", memories=memories, turn_interval=3)
    assert counts_of(world) == {"pruned": 1, "returns": 1}
    assert traits_at(world, 3, 0, "compass", "sense", "clock", "entry", "home_x", "stream") == (1, -1, 0, -1, 3, 0)


def test_the_trimmed_and_the_cascaded_return_too():
    memories = {(0, 0): {"home": (3, 0), "entry": 1}, (1, 0): {"home": (5, 0), "entry": 2}}
    world = returning("↑ ↓ . . . . | . . . ↑ . ↓", memories=memories, capacity=1)
    assert counts_of(world) == {"trimmed": 1, "cascaded": 1, "returns": 2}


def test_a_death_at_home_is_final():
    returning("↗ . . . | . . . ↗ | . . . .", memories={(0, 0): {"home": (3, 0)}})


def test_home_rebirth_has_a_switch():
    returning("↗ . . . | . . . .", memories={(0, 0): {"home": (3, 0)}}, home_rebirth=False)


def test_a_survivor_that_stays_on_the_home_blocks_the_return():
    returning("↗ . → ← | . . → ←", memories={(0, 0): {"home": (3, 0)}})


def test_an_arrival_blocks_the_return_and_a_failed_return_does_not_queue():
    drawing = "↗ . → → . . . . | . . . → → . . . | . . . . → → . . | . . . . . → → . | . . . . . . → →"
    returning(drawing, memories={(0, 0): {"home": (4, 0)}})


def test_a_home_vacated_in_this_step_is_available():
    returning("↗ . → → . | . . ↗ → →", memories={(0, 0): {"home": (2, 0)}})


def test_the_dead_can_return_to_each_others_sites():
    returning("↑ . ↓ | ↓ . ↑", memories={(0, 0): {"home": (2, 0)}, (2, 0): {"home": (0, 0)}})


def test_competing_claims_all_fail():
    returning("↑ . . . ↓ | . . . . .", memories={(0, 0): {"home": (2, 0)}, (4, 0): {"home": (2, 0)}})


def test_one_that_dies_at_home_does_not_compete_for_it():
    returning("↑ . ↓ | . . ↑", memories={(0, 0): {"home": (2, 0)}})


def test_a_return_replaces_a_birth_which_then_draws_nothing():
    drawing = """
        → . . . . ↙ | . . . . . .
        . . . . . . | . ↙ . . . .
        . . ← . . . | . . . . . .
    """
    world = returning(drawing, memories={(5, 0): {"home": (1, 1)}}, birth_neighbors=2)
    assert counts_of(world) == {"pruned": 3, "returns": 1}
    assert not world.arrays["stream"].any()


def test_failed_claims_do_not_stop_a_birth():
    drawing = """
        → . . | . . .
        . . . | . * .
        . . ← | . . .
    """
    world = returning(drawing, memories={(0, 0): {"home": (1, 1)}, (2, 2): {"home": (1, 1)}}, birth_neighbors=2)
    assert counts_of(world) == {"pruned": 2, "births": 1}


def test_a_proposal_blocks_a_body_even_when_a_return_replaces_it():
    drawing = """
        → . . ↙ | → . . .
        → . . . | → ↙ . .
        → . . . | → . . .
    """
    world = returning(drawing, memories={(3, 0): {"home": (1, 1)}}, birth_neighbors=3, edges="bounded")
    assert world.counts["blocked"] == 3


def test_a_compass_turns_after_voting_when_its_clock_reaches_the_interval():
    drawing = """
        → . . | . → . | . . → | . . .
        . . . | . . . | . . . | . . →
    """
    assert traits_at(chains(drawing, turn_interval=2, turn_step=2), 2, 1, "compass", "clock") == (4, 1)


@pytest.mark.parametrize("sense", [1, -1])
@pytest.mark.parametrize("turn_step", range(1, 8))
def test_a_compass_turns_by_the_step_in_its_own_sense(sense, turn_step):
    world = chains("→ . | . →", memories={(0, 0): {"sense": sense}}, turn_interval=1, turn_step=turn_step)
    assert traits_at(world, 1, 0, "compass", "clock") == ((2 + sense * turn_step) % 8, 0)


def test_compasses_tick_in_straight_mode():
    world = chains("→ . . | . → . | . . →", turn_interval=1, movement="straight")
    assert traits_at(world, 2, 0, "compass") == (4,)


def test_compasses_tick_when_blocked_or_resting():
    world = chains("↑ . → ← | ↑ . → ←", turn_interval=1, edges="bounded")
    assert world.arrays["compass"][0, :4].tolist() == [1, -1, 3, 7]


def test_interval_0_holds_compass_and_clock():
    assert traits_at(chains("→ . . | . → . | . . →", turn_interval=0), 2, 0, "compass", "clock") == (2, 0)


def test_the_longest_interval():
    world = chains("→ . . | . → . | . . →", memories={(0, 0): {"clock": 253}}, turn_interval=255)
    assert traits_at(world, 2, 0, "compass", "clock") == (3, 0)


def test_only_a_changed_interval_resets_the_clocks():
    world = chains("→ . | . →", turn_interval=5)
    world.set_rules(turn_interval=5, movement="straight", home_rebirth=True, turn_step=3)
    assert traits_at(world, 1, 0, "clock", "entry", "home_x") == (1, 0, 0)
    world.set_rules(turn_interval=6)
    assert traits_at(world, 1, 0, "clock", "entry", "home_x") == (0, 0, 0)


def test_erasing_causes_no_rebirth():
    world = chains("→ . | . →", home_rebirth=True)
    world.erase(1, 0)
    world.step()
    assert world.counts["population"] == 0
