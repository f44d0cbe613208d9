import numpy as np
import pytest

from driftbloom.experiments.sweeps.intervals import means, shares, student_t


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 30, 1000])
def test_t_leaves_95_percent_of_its_distribution_inside(freedom):
    # With t = sqrt(freedom) * tan(angle), Student's density is proportional to cos(angle) ** (freedom - 1).
    def mass(limit):
        angles = np.linspace(0, limit, 20_001)
        return np.trapezoid(np.cos(angles) ** (freedom - 1), angles)

    limit = np.arctan(student_t(np.array([freedom]))[0] / np.sqrt(freedom))
    assert mass(limit) / mass(np.pi / 2) == pytest.approx(0.95, abs=2e-6)


def test_a_mean_needs_one_run_and_an_interval_two():
    mean, low, high = means(np.array([0, 0, 0, 1]), np.array([1.0, 2.0, 3.0, 7.0]), np.array([3, 1, 0]))
    half = 4.302653 / np.sqrt(3)
    np.testing.assert_allclose(
        [mean, low, high], [[2, 7, np.nan], [2 - half, np.nan, np.nan], [2 + half, np.nan, np.nan]]
    )


def test_shares_have_wilson_s_interval():
    share, low, high = shares(np.array([0, 5, 10, 0]), np.array([10, 10, 10, 0]))
    expected = [[0, 0.5, 1, np.nan], [0, 0.2366, 0.7225, np.nan], [0.2775, 0.7634, 1, np.nan]]
    np.testing.assert_allclose([share, low, high], expected, atol=1e-4)
