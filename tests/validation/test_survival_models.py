"""Models of the time to an event, in every scheme."""

from functools import partial

import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sklearn_evalx as ex
from sklearn_evalx import metrics as m
from tests.helpers import Incidence, followed

linear, ensemble, svm = (pytest.importorskip(f"sksurv.{name}") for name in ("linear_model", "ensemble", "svm"))
Cox = linear.CoxPHSurvivalAnalysis
X, Y = followed(120)
SPLITS = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, Y["event"]))
HORIZON = 5


def codes(result):
    return {finding.code for finding in result.findings}


class CurvesOnly(BaseEstimator):
    def fit(self, X, y):
        self.cox_ = Cox().fit(X, y)
        return self

    def predict_survival_function(self, X):
        return self.cox_.predict_survival_function(X)


@pytest.mark.parametrize(
    "model",
    [
        Cox(),
        ensemble.RandomSurvivalForest(5, min_samples_leaf=8, random_state=0),
        ensemble.GradientBoostingSurvivalAnalysis(n_estimators=5, random_state=0),
        make_pipeline(StandardScaler(), Cox(alpha=9)),
    ],
    ids=lambda model: type(model).__name__,
)
def test_fold_scores_equal_a_plain_loop_and_the_scorers(model):
    times, expected = [2, HORIZON, 8], []
    for train, test in SPLITS:
        fitted, y = clone(model).fit(X[train], Y[train]), Y[test]
        risks = 1 - np.array([curve(times) for curve in fitted.predict_survival_function(X[test])])
        timed = [f(y, r, horizon=HORIZON) for f, r in [(m.time_auc, risks[:, 1]), (m.time_brier, risks[:, 1])]]
        uno = m.uno_c(y, fitted.predict(X[test]), horizon=HORIZON)
        expected.append([fitted.score(X[test], y), uno, *timed, m.integrated_brier(y, risks, times)])
    names = ["harrell_c", "uno_c", "time_auc", "time_brier", "integrated_brier"]
    scoring = [*names[:-1], partial(m.integrated_brier, times=times)]
    result = ex.evaluate(model, X, Y, cv=SPLITS, horizon=HORIZON, scoring=scoring)
    np.testing.assert_allclose([result.scores(name) for name in names], np.transpose(expected))
    assert all(row["low"] < row["estimate"] < row["high"] for row in result.summary())
    scorers = [
        ex.get_scorer("harrell_c"),
        *ex.get_scorers(["uno_c", "time_auc", "neg_time_brier"], horizon=HORIZON).values(),
        ex.get_scorer("neg_integrated_brier", times=times),
    ]
    np.testing.assert_allclose([abs(scorer(fitted, X[test], y)) for scorer in scorers], expected[-1])


def test_a_search_tunes_on_our_scorer_and_is_evaluated():
    scorer = ex.get_scorer("neg_time_brier", horizon=HORIZON)
    search = GridSearchCV(Cox(), {"alpha": [1e5, 0.1]}, scoring=scorer, cv=ex.RepeatedStratifiedCV(2, 1))
    result = ex.evaluate({"search": search, "plain": Cox(alpha=0.1)}, X, Y, cv=SPLITS, horizon=HORIZON, random_state=0)
    assert result.chosen_params("search")["alpha"] == [0.1] * 3
    assert result.scores("time_brier", "search") == pytest.approx(result.scores("time_brier", "plain"))


def test_a_model_that_only_ranks_gets_the_measures_of_ranking():
    model = svm.FastSurvivalSVM(max_iter=50, random_state=0)
    result = ex.evaluate(model, X, Y, cv=SPLITS, horizon=HORIZON)
    assert result.summary()["measure"] == ["harrell_c", "uno_c", "time_auc"]
    assert result.scores("harrell_c") == pytest.approx(cross_val_score(model, X, Y, cv=SPLITS))
    with pytest.raises(ValueError, match="needs predict_survival_function"):
        ex.evaluate(model, X, Y, horizon=HORIZON, scoring="time_brier")
    with pytest.raises(TypeError, match="predict_survival_function"):
        ex.get_scorer("neg_time_brier", horizon=HORIZON)(model.fit(X, Y), X, Y)


def test_a_model_with_only_curves_is_ranked_by_them():
    result = ex.evaluate({"curves": CurvesOnly(), "cox": Cox()}, X, Y, cv=SPLITS, horizon=HORIZON)
    assert result.scores("harrell_c", "curves") == pytest.approx(result.scores("harrell_c", "cox"))


def test_without_a_horizon_the_table_says_what_one_would_add():
    result = ex.evaluate(Cox(), X, Y, cv=3)
    assert result.summary()["measure"] == ["harrell_c"] and "Pass horizon=" in repr(result)
    with pytest.raises(ValueError, match="needs a horizon"):
        ex.evaluate(Cox(), X, Y, scoring="time_brier")
    with pytest.raises(ValueError, match="needs a horizon"):
        ex.get_scorer("neg_time_brier")(Cox().fit(X, Y), X, Y)


@pytest.mark.parametrize("cause", [1, 2])
def test_competing_events_reach_the_model_and_one_cause_is_scored(cause):
    features, y = followed(150, causes=2)
    options, cv, expected = {"horizon": HORIZON, "cause": cause}, KFold(3), []
    for train, test in cv.split(features):
        fitted = Incidence().fit(features[train], y[train])
        risk = fitted.predict_cumulative_incidence(features[test], [HORIZON])[:, cause, 0]
        expected.append([m.time_brier(y[test], risk, **options), m.uno_c(y[test], risk, **options)])
    result = ex.evaluate(Incidence(), features, y, cv=cv, **options)
    np.testing.assert_allclose([result.scores("time_brier"), result.scores("uno_c")], np.transpose(expected))
    scores = cross_val_score(Incidence(), features, y, cv=cv, scoring=ex.get_scorer("neg_time_brier", **options))
    assert -scores == pytest.approx(result.scores("time_brier")) and "competing events" in repr(result)


def test_bootstrap_validation_by_a_plain_loop():
    resamples = list(ex.BootstrapOOB(6, random_state=0).split(X, Y))
    fits = [(Cox().fit(X[train], Y[train]), train) for train, _ in resamples]
    optimism = np.mean([fit.score(X[train], Y[train]) - fit.score(X, Y) for fit, train in fits])
    scoring = ["harrell_c", "time_brier", "calibration_slope"]
    result = ex.bootstrap_validate(Cox(), X, Y, scoring=scoring, cv=resamples, horizon=HORIZON)
    assert result["harrell_c"].optimism_corrected == pytest.approx(Cox().fit(X, Y).score(X, Y) - optimism)
    assert result["harrell_c"].no_information == pytest.approx(0.5, abs=0.01)
    assert all(row["low"] < row["corrected"] < row["high"] for row in result.summary())


def test_permutation_and_complexity():
    test = ex.permutation_test(Cox(), X, Y, scoring="harrell_c", cv=2, n_permutations=9, random_state=0)
    assert test.pvalue == 0.1 and np.mean(test.null_distribution) == pytest.approx(0.5, abs=0.06)
    curve = ex.complexity_curve(
        Cox(), X, Y, param_name="alpha", param_range=[0.1, 1e5], cv=SPLITS, scoring="time_brier", horizon=HORIZON
    )
    assert curve.best == 0.1


def test_the_selector_finds_the_column_that_matters(rng):
    wide, model = np.column_stack([rng.normal(size=(120, 60)), X[:, 0]]), ex.PipelineSafeSelector(estimator=Cox())
    result = ex.evaluate(model, wide, Y, cv=SPLITS, horizon=HORIZON, keep_models=True)
    assert all(fitted.support_[-1] for fitted in result.fitted())
    (train, test), kept = SPLITS[0], wide[:, result.fitted()[0].support_]
    alone = ex.get_scorer("neg_time_brier", horizon=HORIZON)(Cox().fit(kept[train], Y[train]), kept[test], Y[test])
    assert result.scores("time_brier")[0] == pytest.approx(-alone)


@pytest.mark.parametrize(
    "cv", [ex.RepeatedStratifiedCV(4, 2, random_state=0), ex.FiveByTwoCV(random_state=0)], ids=repr
)
def test_splitters_stratify_by_cause(cv):
    features, y = followed(120, causes=2)
    counts = [np.bincount(y["event"][test]) for _, test in cv.split(features, y)]
    assert np.ptp(counts, axis=0).max() <= 1


def test_findings():
    given, risk = ex.Evaluation.from_predictions, expit(X[:, 0] - 0.4)
    assert not codes(given(Y, y_proba=risk, horizon=HORIZON)) and not codes(ex.evaluate(Cox(), X, Y, cv=SPLITS))
    for reversed_ in (given(Y, y_proba=1 - risk, horizon=HORIZON), given(Y, y_score=np.exp(-X[:, 0]))):
        assert "reversed_risks" in codes(reversed_) and reversed_.estimate("harrell_c").estimate < 0.4
    assert "few_at_risk" in codes(given(Y, y_score=risk, horizon=np.sort(Y["time"])[-5]))
    leaky = np.column_stack([X, Y["time"] / 365])
    for findings in (ex.evaluate(Cox(alpha=1), leaky, Y, cv=SPLITS).findings, ex.check_leakage(leaky, Y)):
        assert [(f.code, f.columns) for f in findings if "follow-up time" in f.message] == [("target_in_features", [3])]
