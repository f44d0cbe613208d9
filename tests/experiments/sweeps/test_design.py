import itertools
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from driftbloom import BadInput
from driftbloom.experiments.sweeps.design import Design


def design(preset="archipelago", **keys):
    return Design.from_mapping({"preset": preset, "steps": 10, **keys})


def values(name, given, **keys):
    return list(design(vary={name: given}, **keys).axes[0].values)


def test_ranges_include_both_ends_and_have_no_rounding_dust():
    assert values("support", {"from": 0, "to": 4}) == [0, 1, 2, 3, 4]
    assert values("density", {"from": 0.1, "to": 0.4, "count": 7}) == [0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4]
    assert values("density", {"from": 0, "to": 0.3, "step": 0.1}) == [0, 0.1, 0.2, 0.3]
    assert values("capacity", {"from": 10, "to": 40, "step": 10}) == [10, 20, 30, 40]
    assert values("capacity", {"from": 10, "to": 20, "count": 4}) == [10, 13, 17, 20]
    assert values("support", {"from": 2, "to": 2}) == [2]


def test_lists_take_any_setting_and_python_s_own_sequences():
    assert values("edges", ["wrap", "bounded"]) == ["wrap", "bounded"]
    assert values("home_rebirth", [True, False]) == [False, True]
    assert values("size", [40, "20x30"]) == ["40x40", "20x30"]
    assert values("support", range(3)) == [0, 1, 2]
    assert values("density", np.array([0.5, 0.25])) == [0.25, 0.5]


def test_a_grid_has_every_combination_for_each_replicate():
    grid = design(replicates=3, set={"size": 20}, vary={"capacity": [5, 9], "edges": ["wrap", "bounded"]})
    runs = [grid.scenario(run).settings for run in range(grid.runs)]
    assert [(it["capacity"], it["edges"]) for it in runs] == 3 * list(itertools.product([5, 9], ["wrap", "bounded"]))
    assert {(it["width"], it["height"], it["support"]) for it in runs} == {(20, 20, 1)}


def test_no_two_runs_share_a_seed_and_the_sweep_s_seed_changes_them_all():
    sweeps = [design(replicates=5, vary={"support": [1, 2]}, seed=seed) for seed in (0, 1)]
    for name in ("field_seed", "heading_seed"):
        assert len({it.scenario(run).settings[name] for it in sweeps for run in range(10)}) == 20


def test_a_given_seed_is_kept_and_the_other_tells_replicates_apart():
    layouts = [design(replicates=3, set={"field_seed": 7}).scenario(run).layout for run in range(3)]
    assert {it.field_seed for it in layouts} == {7}
    assert len({it.heading_seed for it in layouts}) == 3


@given(st.integers(1, 9), st.integers(1, 30), st.integers(0, 99))
def test_a_sample_of_the_whole_grid_has_each_point_once(supports, capacities, seed):
    vary = {"support": list(range(supports)), "capacity": {"from": 1, "to": capacities}}
    sample = design(vary=vary, sample=supports * capacities, seed=seed)
    assert len({tuple(sample.varied(point).values()) for point in range(sample.points)}) == supports * capacities


def test_a_sample_is_seeded_and_spreads_evenly():
    def draw(seed):
        sample = design(vary={"density": {"from": 0.2, "to": 0.6}, "support": [0, 1]}, sample=2000, seed=seed)
        return [(it["density"], it["support"]) for it in map(sample.varied, range(2000))]

    points = draw(1)
    assert points == draw(1)
    assert not set(points[:50]) & set(draw(2)[:50])
    counts, *_ = np.histogram2d(*zip(*points, strict=True), bins=(4, 2), range=((0.2, 0.6), (0, 1)))
    assert counts.sum() == 2000
    assert counts.min() > 200


def test_a_huge_sweep_is_never_listed():
    huge = design(vary={"capacity": {"from": 1, "to": 2**26}, "field_seed": {"from": 0, "to": 2**32 - 1}}, sample=10**7)
    assert 1 <= huge.scenario(10**7 - 1).rules.capacity <= 2**26


def test_only_the_settings_of_real_runs_have_to_fit():
    small = design("foam", set={"size": 8}, vary={"radius": [1, 3]})  # foam's own radius is 8
    assert small.scenario(1).rules.radius == 3


def test_a_design_reads_back_as_itself():
    vary = {"density": {"from": 0.1, "to": 0.7}, "size": [40, "20x30"], "capacity": {"from": 1, "to": 9, "count": 4}}
    first = design(vary=vary, sample=5, seed=3, replicates=2, measure_from=4, set={"support": 2})
    assert Design.from_mapping(json.loads(json.dumps(first.as_mapping()))) == first


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"replicate": 2}, "Did you mean 'replicates'?"),
        ({"system": "drifting-chains"}, 'preset = "archipelago" for drifting-chains'),
        ({"size": 80}, "belongs under [set] or [vary]"),
        ({"vary": {"rules": {"support": [1]}}}, "by their bare names"),
        ({"set": {"support": [1, 2]}}, "Several go under [vary]"),
        ({"steps": 0}, "steps must be a whole number from 1"),
        ({"replicates": 1.5}, "replicates must be a whole number"),
        ({"measure_from": 11}, "measure_from must be a whole number from 0 to 10, not 11"),
        ({"scenario": {}}, "either a preset"),
        ({"vary": [1]}, "[vary] must be a table"),
        ({"vary": {"replicates": 3}}, "move it out of [vary]"),
        ({"vary": {"suport": [1]}}, "Did you mean 'support'?"),
        ({"vary": {"radius": [1]}}, "rule of Orbital Bloom"),
        ({"vary": {"support": 1}}, "A single value goes under [set]"),
        ({"vary": {"support": []}}, "needs a list of values"),
        ({"vary": {"support": [1, 9, 2]}}, "support must be a whole number from 0 to 8, not 9"),
        ({"vary": {"support": [1, [2]]}}, "not [2]"),
        ({"vary": {"support": [1, 1]}}, "lists 1 twice"),
        ({"vary": {"support": {"from": 0, "to": 9}}}, "not 9"),
        ({"vary": {"support": {"from": 3, "to": 1}}}, "runs backward"),
        ({"vary": {"support": {"from": 0}}}, "needs `from` and `to`"),
        ({"vary": {"support": {"from": 0, "to": 2, "cuont": 2}}}, "Did you mean 'count'?"),
        ({"vary": {"support": {"from": 0, "to": 2, "count": 5}}}, "from 2 to 3, not 5"),
        ({"vary": {"support": {"from": 0, "to": 5, "step": 2}}}, "to 4, not to 5"),
        ({"vary": {"density": {"from": 0, "to": 1}}}, "needs a `count` or a `step`"),
        ({"vary": {"density": {"from": 0, "to": 1, "step": float("nan")}}}, "a number above 0"),
        ({"vary": {"density": [float("nan")]}}, "not nan"),
        ({"vary": {"edges": {"from": "wrap", "to": "bounded"}}}, "list its values"),
        ({"vary": {"support": [1]}, "set": {"support": 1}}, "both [set] and [vary]"),
        ({"vary": {"width": [20]}, "set": {"size": 30}}, "size sets both"),
        ({"vary": {"support": [1, 2]}, "sample": 3}, "at most 2"),
        ({"vary": {"capacity": {"from": 1, "to": 2**26}}}, "the limit is 10,000,000"),
        ({"set": {"field_seed": 1, "heading_seed": 1}, "replicates": 2}, "would be the same run"),
        ({"preset": "foam", "vary": {"size": [80, 20], "radius": {"from": 1, "to": 12}}}, "radius 12 is too big"),
    ],
)
def test_a_bad_sweep_is_refused_with_its_cause(keys, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        design(**keys)
