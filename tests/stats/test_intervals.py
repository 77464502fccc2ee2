import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from sklearn_evalx import metrics
from sklearn_evalx.exceptions import EvalxWarning, UndefinedMeasureWarning
from sklearn_evalx.stats import confidence_interval as interval
from tests.helpers import COMPARING, arguments_for, ignoring, predictions_for


def bounds(result):
    return result.low, result.high


def width(result):
    return result.high - result.low


def resampled_error(measure, y, prediction, options, errors={}):  # noqa: B006
    """By a plain loop. Each measure always gets the same rows, so it is worked out once."""
    if measure not in errors:
        draws = np.random.default_rng(1).integers(len(y), size=(60, len(y)))
        errors[measure] = np.nanstd([measure.function(y[rows], prediction[rows], **options) for rows in draws])
    return errors[measure]


@pytest.mark.parametrize("right", [0, 1, 13, 20])
@pytest.mark.parametrize(("method", "theirs"), [("wilson", "wilson"), ("clopper_pearson", "exact")])
def test_binomial_intervals_equal_scipy(right, method, theirs):
    y, predicted = np.repeat([1, 0], [20, 5]), np.arange(25) < right
    result = interval("sensitivity", y, predicted, method=method, level=0.9)
    assert bounds(result) == pytest.approx(stats.binomtest(right, 20).proportion_ci(0.9, theirs))
    assert result.method == method


@pytest.mark.parametrize("n", [5, 20, 60])
def test_exact_coverage_of_the_default_for_a_proportion(n):
    found = np.array([bounds(interval("accuracy", np.ones(n), np.arange(n) < k)) for k in range(n + 1)])
    coverage = [
        stats.binom.pmf(np.arange(n + 1), n, p) @ ((found[:, 0] <= p) & (p <= found[:, 1]))
        for p in np.linspace(0.005, 0.995, 199)
    ]
    assert min(coverage) > 0.91 and np.mean(coverage) > 0.945


def test_delong_by_brute_force(rng):
    y, s = predictions_for("scores", rng)
    wins = np.sign(s[y == 1][:, None] - s[y == 0]) / 2 + 0.5
    error = np.sqrt(wins.mean(axis=1).var(ddof=1) / 30 + wins.mean(axis=0).var(ddof=1) / 30)
    result = interval("roc_auc", y, s, method="delong")
    assert bounds(result) == pytest.approx(np.clip(stats.norm.interval(0.95, wins.mean(), error), 0, 1))
    assert interval("gini", y, s, method="delong").low == pytest.approx(2 * result.low - 1)
    with pytest.warns(UndefinedMeasureWarning, match="only one row"):
        assert np.isnan(interval("roc_auc", [0, 0, 1], [0.1, 0.5, 0.3], method="delong").low)


@pytest.mark.parametrize("n", [40, 1500])
@pytest.mark.parametrize("method", ["percentile", "bca"])
def test_bootstraps_equal_scipy(method, n, rng):
    errors = rng.lognormal(size=n)
    ours = interval("mae", errors, np.zeros(n), method=method, n_resamples=10_000, random_state=0)
    theirs = stats.bootstrap([errors], np.mean, method=method, n_resamples=10_000, random_state=0).confidence_interval
    assert bounds(ours) == pytest.approx(theirs, abs=0.05 * width(ours))


@ignoring("UndefinedMeasureWarning")
@pytest.mark.parametrize("method", ["auto", "percentile", "bca"])
@pytest.mark.parametrize("measure", COMPARING, ids=lambda m: m.name)
@pytest.mark.filterwarnings("ignore:top_k_accuracy. In some rows, tied")
def test_every_measure_has_an_interval_as_wide_as_its_values_vary(measure, method, rng):
    y, prediction, options = arguments_for(measure, rng, 120, k=4 if measure.name == "top_k_accuracy" else 2, skill=1)
    for groups in (None, np.arange(120) // 3):
        result = interval(
            measure.name, y, prediction, method=method, groups=groups, n_resamples=60, random_state=0, **options
        )
        assert result.estimate == measure.function(y, prediction, **options)
        least = (
            0.1 if method == "bca" and measure.structure.fold_size.name == "NONE_SUFFICES" else 0.5
        )  # resampling itself shifts those
        assert least < width(result) / (2 * 1.96 * resampled_error(measure, y, prediction, options)) < 2.5
        assert method != "auto" or result.low < result.estimate < result.high


@pytest.mark.parametrize(
    "name", ["f1_macro", "mcc", "cohen_kappa_linear", "roc_auc_ovo", "average_precision", "brier", "log_loss"]
)
def test_several_classes_agree_roughly_with_the_bootstrap(name, rng):
    y, proba = predictions_for("scores", rng, 600, k=3)
    prediction = proba.argmax(axis=1) if name[0] in "fmc" else proba
    ours, drawn = (
        interval(name, y, prediction, method=m, n_resamples=400, random_state=0) for m in ("auto", "percentile")
    )
    assert 0.85 < width(ours) / width(drawn) < 1.9 and drawn.low < ours.estimate < drawn.high


@pytest.mark.parametrize("name", ["accuracy", "f1", "mcc", "roc_auc", "average_precision", "brier"])
def test_a_perfect_score_on_20_rows_is_not_certain(name):
    y = np.arange(20) % 2
    assert 0.1 < width(interval(name, y, y.astype(float))) < 0.6


@pytest.mark.parametrize("name", ["accuracy", "ppv", "cohen_kappa", "roc_auc", "average_precision", "brier"])
@pytest.mark.parametrize("method", ["auto", "percentile"])
def test_copies_within_a_group_add_nothing(name, method, rng):
    y, p = predictions_for("scores", rng, 100)
    prediction = p if name[0] in "rb" or "precision" in name else p > 0.5
    single = interval(name, y, prediction, method=method, random_state=0)
    copied = interval(
        name, y.repeat(9), prediction.repeat(9), groups=np.arange(100).repeat(9), method=method, random_state=0
    )
    assert width(copied) == pytest.approx(width(single), rel=0.3)


@pytest.mark.parametrize("name", ["sensitivity", "mcc", "roc_auc", "brier"])
def test_weights_are_not_counts(name, rng):
    y, p = predictions_for("scores", rng, 100)
    prediction = p > 0.5 if name[0] in "sm" else p
    plain, heavy = (interval(name, y, prediction, sample_weight=w, random_state=0) for w in (None, np.full(100, 50)))
    assert bounds(heavy) == pytest.approx(bounds(plain), abs=0.015)


def test_undefined_resamples_are_counted():
    y, predicted = np.arange(20) % 2, np.arange(20) < 2
    with pytest.warns(UndefinedMeasureWarning, match="of 2,000 resamples"):
        result = interval("ppv", y, predicted, method="percentile", random_state=0)
    assert result.n_undefined == pytest.approx(2000 * 0.9**20, rel=0.15) and "left out" in repr(result)


@pytest.mark.parametrize("method", ["percentile", "bca", "delong"])
def test_a_textbook_interval_of_no_width_warns(method):
    y = np.arange(20) % 2
    with pytest.warns(EvalxWarning, match="no certainty"):
        assert bounds(interval("roc_auc", y, y + 0.5, method=method, random_state=0)) == (1, 1)


@pytest.mark.parametrize("method", ["auto", "wilson", "bca"])
def test_an_undefined_measure_has_no_interval(method):
    with pytest.warns(UndefinedMeasureWarning):
        assert np.isnan(bounds(interval("ppv", [0, 1], [0, 0], method=method))).all()


def test_a_stand_in_or_one_group_has_no_interval():
    assert np.isnan(interval("ppv", [0, 1], [0, 0], zero_division=0).low)
    with pytest.warns(EvalxWarning, match="one group"):
        assert np.isnan(interval("sensitivity", [1, 1, 0, 0], [1, 0, 0, 0], groups=[0, 0, 1, 2]).low)


def test_functions_signs_and_seeds(rng):
    y, p = predictions_for("values", rng)
    options = {"method": "percentile", "n_resamples": 50, "random_state": 1}
    expected = bounds(interval("mae", y, p, **options))
    for function in (metrics.mae, sk.mean_absolute_error, lambda a, b: abs(a - b).mean()):
        assert bounds(interval(function, y, p, **options)) == pytest.approx(expected)
    assert bounds(interval("neg_mae", y, p, **options)) == (-expected[1], -expected[0])
    assert bounds(interval("mae", y, p, **{**options, "random_state": np.random.default_rng(0)})) != expected


@pytest.mark.parametrize(
    ("measure", "options", "message"),
    [
        ("f1", {"method": "wilson"}, "count out of a count"),
        ("f1", {"method": "delong"}, "is for roc_auc"),
        ("accuracy", {"method": "wilson", "groups": [0, 0, 1, 1]}, "independent rows"),
        ("accuracy", {"level": 95}, "level.*pass 0.95"),
        ("accuracy", {"groups": [0] * 4}, "one group"),
        ("accuracy", {"n_resamples": 0}, "n_resamples"),
        ("accuracy", {"random_state": "a"}, "random_state"),
        ("f1", {"average": None}, "one number"),
        ("silhouette", {}, "does not compare"),
        ("rand_index", {"sample_weight": [1] * 4}, "takes no weights"),
        (lambda a, b: a - b, {}, "must return one number"),
    ],
)
def test_bad_input(measure, options, message):
    with pytest.raises(ValueError, match=message):
        interval(measure, [0, 1, 0, 1], [0, 1, 1, 1], **options)
