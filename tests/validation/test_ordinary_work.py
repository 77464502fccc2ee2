"""What people do with cross_validate, done with evaluate."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn import metrics as sk
from sklearn import model_selection as ms
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import sklearn_evalx as ex
from sklearn_evalx._engine._splits import draw_splits
from sklearn_evalx._engine._study import read_study
from sklearn_evalx._targets import Hints
from sklearn_evalx.exceptions import EvalxWarning
from tests.helpers import Scripted, fits_in, numbered, several_labels, two_classes

X, Y = two_classes(100, shift=0.7, prevalence=0.4)
CV = ms.StratifiedKFold(4, shuffle=True, random_state=0)
WEIGHT = np.random.default_rng(0).uniform(0.1, 5, 100)


def codes(result):
    return {finding.code for finding in result.findings}


@pytest.mark.parametrize("for_fit", [False, True])
def test_a_scorer_gets_the_metadata_that_it_requests(for_fit):
    with config_context(enable_metadata_routing=True):
        model = GaussianNB().set_fit_request(sample_weight=for_fit)
        scoring = {"theirs": sk.make_scorer(sk.accuracy_score), "ours": ex.get_scorer("roc_auc")}
        scoring = {name: scorer.set_score_request(sample_weight=True) for name, scorer in scoring.items()}
        options = {"cv": CV, "scoring": scoring, "params": {"sample_weight": WEIGHT}}
        expected, result = ms.cross_validate(model, X, Y, **options), ex.evaluate(model, X, Y, **options)
    for name in scoring:
        assert result.scores(name) == pytest.approx(expected[f"test_{name}"])


def test_a_bare_function_gets_what_it_needs_or_the_table_says_what_it_got():
    def mystery(a, b):
        return np.corrcoef(a, b)[0, 1]

    scoring = {"bare": sk.roc_auc_score, "wrapped": lambda y, p: sk.roc_auc_score(y, p)}
    result = ex.evaluate(GaussianNB(), X, Y, cv=CV, scoring={**scoring, "mystery": mystery})
    for name in scoring:
        assert result.scores(name) == pytest.approx(ms.cross_val_score(GaussianNB(), X, Y, cv=CV, scoring="roc_auc"))
    assert "given the predicted labels" in result.estimate("mystery").note and not result.estimate("bare").note


def test_a_scorer_that_returns_a_dictionary():
    def counts(model, X, y):
        return dict(zip(("tn", "fp", "fn", "tp"), sk.confusion_matrix(y, model.predict(X)).ravel()))

    result, expected = (run(GaussianNB(), X, Y, cv=CV, scoring=counts) for run in (ex.evaluate, ms.cross_validate))
    assert result.summary()["measure"] == ["tn", "fp", "fn", "tp"]
    assert result.scores("fp") == pytest.approx(expected["test_fp"])


def test_mae_of_ordered_grades():
    grades = np.digitize(X[:, 0] + Y, [0, 1.5])
    expected = -ms.cross_val_score(GaussianNB(), X, 2 * grades, cv=ms.KFold(4), scoring="neg_mean_absolute_error")
    named = pd.Series(pd.Categorical.from_codes(grades, ["low", "mid", "high"], ordered=True))
    for y, step in ((2 * grades, 2), (named, 1)):
        assert ex.evaluate(GaussianNB(), X, y, cv=ms.KFold(4), scoring="mae").scores("mae") == pytest.approx(
            expected * step / 2
        )


@pytest.mark.parametrize(("labels", "positive"), [([0, 1], None), ([1, -1], None), (["fine", "fraud"], "fraud")])
def test_a_good_detector_of_outliers_has_a_high_auc(labels, positive):
    features, odd = two_classes(120, shift=4, prevalence=0.1)
    model, y, cv = (
        IsolationForest(n_estimators=10, random_state=0),
        np.array(labels)[odd],
        list(CV.split(features, odd)),
    )
    result = ex.evaluate(model, features, y, cv=cv, pos_label=positive)
    expected = [sk.roc_auc_score(odd[b], -model.fit(features[a]).score_samples(features[b])) for a, b in cv]
    assert result.scores("roc_auc") == pytest.approx(expected) and min(expected) > 0.9
    assert result.estimate("sensitivity").estimate > 0.8 and f"12 outliers (class {labels[1]!r}" in repr(result)
    scorer = ex.get_scorer("roc_auc", pos_label=positive)
    assert ms.cross_val_score(model, features, y, cv=cv, scoring=scorer) == pytest.approx(expected)


def test_training_scores_fitted_models_and_timings():
    model, names = DecisionTreeClassifier(max_depth=2, random_state=0), ["accuracy", "roc_auc", "neg_brier_score"]
    expected = ms.cross_validate(model, X, Y, cv=CV, scoring=names, return_train_score=True, return_estimator=True)
    scoring = {**dict(zip(names, names)), "own": sk.accuracy_score, "scorer": sk.make_scorer(sk.accuracy_score)}
    result = ex.evaluate(model, X, Y, cv=CV, scoring=scoring, train_scores=True, keep_models=True)
    training = [expected[f"train_{name}"].mean() for name in [*names, "accuracy", "accuracy"]]
    assert result.summary()["training"] == pytest.approx(training) and "training" in repr(result)
    for ours, theirs in zip(result.fitted(), expected["estimator"], strict=True):
        np.testing.assert_array_equal(ours.predict_proba(X), theirs.predict_proba(X))
    assert result.timings()["split"] == [0, 1, 2, 3] and min(result.timings()["fit_time"]) > 0
    with pytest.raises(ValueError, match="keep_models=True"):
        ex.evaluate(model, X, Y, cv=2).fitted()
    with pytest.raises(ValueError, match="no timings"):
        ex.Evaluation.from_predictions(Y, y_pred=Y).timings()


def test_a_failed_fit_keeps_its_place_among_the_fitted():
    result = ex.evaluate(
        Scripted("fail"), numbered(X), Y, cv=CV, error_score=np.nan, keep_models=True, train_scores=True
    )
    assert [model is None for model in result.fitted()] == [0 in test for _, test in CV.split(X, Y)]
    assert np.isfinite(result.summary()["training"]).all() and "nan" not in repr(result.timings()).lower()


def test_one_model_gets_weights_and_lightgbm_its_categories(rng):
    booster = pytest.importorskip("lightgbm").LGBMClassifier(
        n_estimators=5, min_child_samples=3, min_data_per_group=3, n_jobs=1, verbose=-1, random_state=0
    )
    frame = pd.DataFrame(
        {"x": X[:, 0], "ward": pd.Categorical(np.array(list("abcd"))[2 * Y ^ rng.integers(3, size=100)])}
    )
    params = {"sample_weight": WEIGHT, "categorical_feature": ["ward"]}
    result = ex.evaluate({"weighted": booster, "plain": booster}, frame, Y, cv=CV, model_params={"weighted": params})
    for name, own in (("weighted", params), ("plain", None)):
        expected = ms.cross_val_score(booster, frame, Y, cv=CV, params=own, scoring="neg_log_loss")
        assert result.scores("neg_log_loss", name) == pytest.approx(expected)
    assert result.compare("log_loss")["difference"] != [0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model_params": {"Scriptd": {}}}, "Did you mean 'Scripted'"),
        ({"model_params": {"Scripted": {"sample_weight": [1, 2]}}}, r"model_params\['Scripted'\]"),
        ({"model_params": [1]}, "dictionary by model"),
        ({"keep_models": "yes"}, "keep_models must be"),
        ({"train_scores": True, "cv": "prefit"}, "Leave train_scores out"),
        ({"cv": ms.LeavePOut(5)}, "75,287,520 splits"),
    ],
)
def test_bad_arguments_fail_before_the_first_fit(options, message, tmp_path):
    with pytest.raises((ValueError, TypeError), match=message):
        ex.evaluate(Scripted(folder=tmp_path), numbered(X), Y, **options)
    assert fits_in(tmp_path) == 0


def test_leave_one_out_does_not_hold_all_its_training_rows():
    n = 1500
    study = read_study({"ridge": Ridge()}, np.zeros((n, 1)), np.arange(n) / 7, Hints(), {})
    tracemalloc.start()
    splits = draw_splits(ms.LeaveOneOut(), study)
    held = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert held < 8 * n * n / 10 and splits[7][0].tolist() == [row for row in range(n) if row != 7]


@pytest.mark.parametrize("grouped", [False, True])
def test_a_rare_label_reaches_every_fold(grouped):
    features, y, _ = several_labels(200)
    y = np.column_stack([y, np.arange(200) % 40 == 0, np.arange(200) % 20 == 7])
    groups = np.arange(200) // 2 if grouped else None
    tests = [test for _, test in ex.RepeatedStratifiedCV(5, 4, random_state=0).split(features, y, groups)]
    counts = np.array([y[test].sum(axis=0) for test in tests])
    assert counts.min() >= 1 and sorted(np.concatenate(tests[:5])) == list(range(200))
    assert grouped or (np.ptp(counts[:, 2:], axis=0).max() <= 1 and {len(test) for test in tests} == {40})


def test_sorted_rows_are_found_and_shuffled_ones_spared():
    y = X[:, 0] + np.random.default_rng(0).normal(size=100)
    order = np.argsort(y)
    assert "sorted_rows" in codes(ex.evaluate(Ridge(), X[order], y[order], cv=5))
    assert "sorted_rows" not in codes(ex.evaluate(Ridge(), X, y, cv=5))


def test_balanced_class_weights_are_called_miscalibrated():
    data = two_classes(400, shift=0.4, prevalence=0.1)
    assert "miscalibrated" in codes(ex.evaluate(LogisticRegression(class_weight="balanced"), *data, cv=3))
    assert "miscalibrated" not in codes(ex.evaluate(LogisticRegression(), *data, cv=3))


def test_a_tuned_threshold_is_not_advised_to_be_tuned():
    data, plain = two_classes(200, shift=0.1, prevalence=0.15), LogisticRegression()
    models = {"tuned": ms.TunedThresholdClassifierCV(plain, cv=2, thresholds=10), "plain": plain}
    findings = [f for f in ex.evaluate(models, *data, cv=2).findings if f.code == "no_better_than_majority"]
    assert ["tuning its threshold" in finding.remedy for finding in findings] == [False, True]


def test_the_correction_for_optimism_is_withheld_where_it_fails(tmp_path):
    noise = two_classes(100, shift=0)
    with pytest.warns(EvalxWarning, match="no optimism-corrected roc_auc.*out-of-bag"):
        result = ex.bootstrap_validate(KNeighborsClassifier(1), *noise, scoring=["roc_auc"], cv=10, random_state=0)
    assert np.isnan([result["roc_auc"].optimism_corrected, *result.summary()["low"]]).all()
    result.to_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Corrected for optimism" not in page and f"was {result['roc_auc'].out_of_bag:.3f}" in page
    assert not ex.bootstrap_validate(GaussianNB(), X, Y, scoring="roc_auc", cv=20, random_state=0).note
