"""Features that must work together, or be refused with a reason."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from sklearn_evalx.exceptions import FitError
from tests.helpers import two_classes

X, Y = two_classes(200, columns=8)
given, TOP = ex.Evaluation.from_predictions, partial(ex.metrics.recall_at_k, k=30)


def test_a_rank_correlation_in_a_backtest_with_a_trend(rng):
    time = np.arange(40).repeat(12)
    y, guess = time + rng.normal(size=(2, 480))
    result = ex.evaluate(Ridge(), guess[:, None], y, time=time, cv=ex.RollingOriginCV(20, test_size=1))
    of_ranks, of_values = (result.estimate(name) for name in ("spearman_r", "pearson_r"))
    assert of_ranks.standard_error == pytest.approx(of_values.standard_error, rel=0.5)


@pytest.mark.parametrize(
    "call",
    [
        lambda: ex.evaluate(GaussianNB(), X, Y, cv=ex.BootstrapOOB(10)).estimate(TOP),
        lambda: ex.evaluate(GaussianNB(), X, Y, cv=ShuffleSplit(10, test_size=0.3)).estimate(TOP),
        lambda: ex.bootstrap_validate(GaussianNB(), X, Y, scoring=TOP, cv=5),
        lambda: ex.evaluate(GaussianNB(), X, Y, cv=2, scoring=TOP, train_scores=True),
        lambda: given(Y, y_score=X[:, 0]).confounding(TOP, by=np.arange(200) // 100),
    ],
)
def test_a_count_of_top_rows_is_refused_where_the_sets_differ_in_size(call):
    with pytest.raises(ValueError, match="Give k as a share"):
        call()


def test_a_signature_in_time(rng):
    model, walks = ex.PipelineSafeSelector(ex.StabilitySelector(), Ridge()), rng.normal(size=(200, 40)).cumsum(axis=0)
    with pytest.raises(FitError, match="autocorrelation"):
        ex.evaluate(model, walks[:, 1:], walks[:, 0], time=np.arange(200), cv=2)
    result = ex.evaluate(model, walks, rng.normal(size=200), time=np.arange(200), cv=2, refit=True, random_state=0)
    assert not result.final_model().selector_.support_.any()


@pytest.mark.parametrize("scoring", ["roc_auc", "accuracy", "neg_mean_squared_error", ex.get_scorer("roc_auc")])
def test_pls_da_is_tuned_by_any_measure(scoring):
    search = GridSearchCV(PLSRegression(), {"n_components": [1, 2]}, scoring=scoring, cv=2, error_score="raise")
    final = ex.evaluate(search, X, Y, task="classification", cv=2, refit=True).final_model()
    assert final.best_params_["n_components"] in (1, 2) and (final.best_score_ > 0.6) == ("neg" not in str(scoring))


@pytest.mark.parametrize("measure", ["accuracy", "mcc"])
def test_strata_do_not_widen_an_interval_of_few_errors(measure):
    predicted = Y ^ (np.arange(200) == 0)
    with_strata, plain = (given(Y, y_pred=predicted, strata=strata).estimate(measure) for strata in (Y, None))
    assert with_strata.low >= plain.low - 0.01


def test_evaluations_that_mean_different_things_are_not_joined():
    a, b = (given(Y, y_proba={name: 1 / (1 + np.exp(-X[:, 0]))}, groups=np.arange(200) // 20) for name in "ab")
    with pytest.raises(ValueError, match="measures behind their marks"):
        a.score_groups("roc_auc").join(b.score_groups("accuracy"))
    frame = pd.DataFrame({"y": X[:, 0], "p": X[:, 1], "t": np.arange(200)})
    a, b = (ex.Evaluation.from_frame(frame, y_true="y", y_pred={str(n): "p"}, time="t", season=n) for n in (4, 12))
    with pytest.raises(ValueError, match="seasons or histories"):
        a.join(b)


def test_the_final_model_of_a_sliding_window():
    cv, time = ex.RollingOriginCV(3, max_train_size=30), np.arange(200)
    result = ex.evaluate(DummyRegressor(), X, time + 0.5, time=time, cv=cv, refit=True)
    assert result.final_model().constant_.item() == pytest.approx(time[-30:].mean() + 0.5)
