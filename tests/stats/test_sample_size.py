import numpy as np
import pytest
from scipy.special import expit, logit, ndtri

from sklearn_evalx import metrics, stats


@pytest.mark.parametrize(
    ("plan", "n"),
    [  # from R's pmsampsize
        ({"n_parameters": 24, "r2": 0.288, "prevalence": 0.174}, 662),
        ({"n_parameters": 10, "r2": 0.05, "prevalence": 0.08}, 1750),
        ({"n_parameters": 3, "r2": 0.3, "prevalence": 0.45}, 381),
        ({"n_parameters": 30, "r2": 0.051, "rate": 0.065, "horizon": 2, "follow_up": 2.07}, 5143),
        ({"n_parameters": 8, "r2": 0.25, "rate": 0.1, "horizon": 5, "follow_up": 4}, 246),
        ({"n_parameters": 25, "r2": 0.2, "mean": 1.9, "sd": 0.6}, 918),
    ],
)
def test_development_sizes(plan, n):
    size = stats.development_size(**plan)
    assert size.n == n == max(size.criteria.values())
    assert f"At least {n:,} rows" in repr(size)


def test_an_imprecise_overall_risk_is_said():
    size = stats.development_size(8, r2=0.25, rate=0.1, horizon=5, follow_up=4)
    assert "within 0.057. Within 0.05 takes" in size.note
    assert size.n_events == 99


def test_a_noisy_outcome_needs_rows_for_its_mean():
    assert stats.development_size(2, r2=0.5, mean=1, sd=5).n == pytest.approx(1.96**2 * 25 * 0.5 / 0.1**2, rel=0.002)


@pytest.mark.parametrize("measure", ["roc_auc", "observed_expected_ratio", "calibration_slope"])
def test_validation_sizes_give_the_wanted_width(measure):
    widths = {"auc_width": 0.15, "ratio_width": 0.4, "slope_width": 0.5}
    size = stats.validation_size(prevalence=0.3, auc=0.75, **widths)
    n, gap, rng, values = size.criteria[measure], 2**0.5 * ndtri(0.75), np.random.default_rng(0), []
    for _ in range(500):
        y = rng.random(n) < 0.3
        values.append(getattr(metrics, measure)(y, expit(logit(0.3) + gap * rng.normal(size=n) + (y - 0.5) * gap**2)))
    wanted = dict(zip(size.criteria, widths.values(), strict=True))[measure]
    # The formula for the ratio takes the expected events as fixed, which is cautious.
    assert 2 * 1.96 * np.std(values) == pytest.approx(wanted, rel=0.15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"r2": 0.5, "prevalence": 0.02}, "Nagelkerke's, multiply it by 0.178"),
        ({"r2": 0.1}, "described by nothing"),
        ({"r2": 0.1, "prevalence": 0.1, "sd": 1}, "described by prevalence and sd"),
        ({"r2": 0.1, "prevalence": 20}, "For 20%, pass 0.2"),
        ({"r2": 0.1, "rate": 0.1, "horizon": 5, "follow_up": 365}, "same unit of time"),
        ({"r2": 0.1, "mean": 0, "sd": 1}, "mean is 0"),
    ],
)
def test_bad_plans(options, message):
    with pytest.raises(ValueError, match=message):
        stats.development_size(10, **options)
