import numpy as np
import pytest
from scipy.stats import chi2

from sklearn_evalx import stats


def test_no_events_bound_the_ratio_as_a_poisson_count_does():
    result = stats.confidence_interval("observed_expected_ratio", np.zeros(40, int), np.full(40, 0.1))
    assert (result.low, result.high) == (0, pytest.approx(chi2.ppf(0.975, 1) / 2 / 4))


def test_rare_events_are_near_the_poisson_interval():
    y = np.arange(2000) < 8
    result = stats.confidence_interval("observed_expected_ratio", y, np.full(2000, 0.005), random_state=0)
    assert [result.low, result.high] == pytest.approx(chi2.ppf([0.025, 0.975], 17) / 2 / 10, rel=0.06)
