import pickle
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array
from sklearn import metrics as sk
from sklearn import model_selection as ms
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_iris, make_blobs
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import sklearn_evalx as ex
from sklearn_evalx.exceptions import UndefinedMeasureWarning
from tests.helpers import Scripted, fits_in, ignoring, numbered, patients, two_classes

X, Y = two_classes(100, shift=0.7, prevalence=0.4)
NAMES = np.array(["well", "ill"])[Y]
CV = ms.StratifiedKFold(4, shuffle=True, random_state=0)


def codes(result):
    return {finding.code for finding in result.findings}


@pytest.mark.parametrize(
    ("model", "data", "pairs"),
    [
        (
            LogisticRegression(),
            (X, Y),
            {"f1": "f1", "roc_auc": "roc_auc", "neg_brier": "neg_brier_score", "mcc": "matthews_corrcoef"},
        ),
        (SVC(), (X, Y), {"average_precision": "average_precision", "recall": "recall"}),
        (
            GaussianNB(),
            load_iris(return_X_y=True),
            {"f1_macro": "f1_macro", "roc_auc_ovo": "roc_auc_ovo", "neg_log_loss": "neg_log_loss"},
        ),
        (Ridge(), load_diabetes(return_X_y=True), {"r2": "r2", "neg_rmse": "neg_root_mean_squared_error"}),
    ],
)
@pytest.mark.parametrize("cv", [3, ex.BootstrapOOB(4, random_state=0)], ids=repr)
def test_fold_scores_equal_cross_validate(model, data, pairs, cv):
    result, expected = ex.evaluate(model, *data, cv=cv), ms.cross_validate(model, *data, cv=cv, scoring=pairs)
    for name in pairs:
        np.testing.assert_allclose(result.scores(name), expected[f"test_{name}"])
        estimate = result.estimate(name)
        assert estimate.low < expected[f"test_{name}"].mean() < estimate.high


def test_the_estimate_is_the_mean_of_the_folds_or_else_of_the_pooled_predictions():
    model, cv = LogisticRegression(), ms.StratifiedKFold(4)
    result = ex.evaluate(model, X, Y, cv=cv)
    for name in ("roc_auc", "recall"):
        assert result.estimate(name).estimate == pytest.approx(
            ms.cross_val_score(model, X, Y, cv=cv, scoring=name).mean()
        )
    pooled = f1_score(Y, ms.cross_val_predict(model, X, Y, cv=cv))  # these folds are too small for F1
    assert result.estimate("f1").estimate == pytest.approx(pooled)
    assert result.scores("f1").mean() != pytest.approx(pooled)


@pytest.mark.parametrize(
    ("cv", "design", "test"),
    [
        (None, "10 repeats of 5-fold", "repeated_influence"),
        (ms.KFold(4), "4-fold", "repeated_influence"),
        (ex.FiveByTwoCV(), "5×2", "repeated_influence"),
        (ms.ShuffleSplit(1, test_size=0.5), "One hold-out", "delong"),
        (ms.ShuffleSplit(6, test_size=0.3), "6 sub-sampling", "repeated_influence"),
        (ex.BootstrapOOB(6), "6 bootstrap", "repeated_influence"),
        (ms.TimeSeriesSplit(3), "3 time-series", "cosine_t"),
        (ms.LeaveOneOut(), "Leave-one-out", "repeated_influence"),
    ],
    ids=repr,
)
def test_every_design_is_recognised_and_tested_to_suit(cv, design, test):
    result = ex.evaluate(
        {"a": GaussianNB(), "same": GaussianNB(), "dummy": DummyClassifier(strategy="uniform")},
        X,
        Y,
        cv=cv,
        random_state=0,
    )
    assert design in repr(result)
    same, worse, _ = result.compare("roc_auc")
    assert (same["test"], same["pvalue"], same["difference"]) == (test, 1, 0)
    assert worse["low"] < worse["difference"] < worse["high"] and worse["pvalue_holm"] == pytest.approx(
        min(3 * worse["pvalue"], 1)
    )
    assert worse["difference"] == pytest.approx(
        result.estimate("roc_auc", "a").estimate - result.estimate("roc_auc", "dummy").estimate
    )


def test_repeats_are_never_new_rows():
    def width(cv):
        estimate = ex.evaluate(GaussianNB(), X, Y, cv=cv, random_state=0).estimate("accuracy")
        return estimate.high - estimate.low

    fixed = ex.stats.confidence_interval("accuracy", Y, ms.cross_val_predict(GaussianNB(), X, Y))
    assert width(ex.RepeatedStratifiedCV(5, 40)) > 0.9 * (fixed.high - fixed.low)
    assert width(list(CV.split(X, Y)) * 10) == pytest.approx(width(CV), rel=0.1)
    assert ex.evaluate(GaussianNB(), X, Y).confusion_matrix().sum(axis=1) == pytest.approx([60, 40])


def test_leave_one_out_is_pooled():
    result = ex.evaluate({"nb": GaussianNB(), "prior": DummyClassifier()}, X, Y, cv=ms.LeaveOneOut())
    pooled = ms.cross_val_predict(GaussianNB(), X, Y, cv=ms.LeaveOneOut())
    estimate = result.estimate("f1", "nb")
    assert (estimate.estimate, estimate.n_undefined) == (pytest.approx(sk.f1_score(Y, pooled)), 100)
    with pytest.warns(UndefinedMeasureWarning, match="100 of 100 folds"):
        assert np.isnan(result.scores("roc_auc", "nb")).all()
    for measure in ("roc_auc", "average_precision"):
        with pytest.warns(UndefinedMeasureWarning, match="each fold holds one class"):
            assert np.isnan(result.estimate(measure, "prior").estimate)
    with pytest.raises(ValueError, match="folds of one class"):
        result.roc("prior")
    assert {"pooled_auc_bias", "undefined_folds"} <= codes(result)
    assert result.roc("nb").auc == pytest.approx(result.estimate("roc_auc", "nb").estimate)
    target = X[:, 0] + Y
    rmse = sk.root_mean_squared_error(target, ms.cross_val_predict(Ridge(), X, target, cv=ms.LeaveOneOut()))
    assert ex.evaluate(Ridge(), X, target, cv=ms.LeaveOneOut()).estimate("rmse").estimate == pytest.approx(rmse)


def test_folds_of_one_class_never_count_as_zero():
    features, y, groups = patients(10, 20)
    cv, guesser = ms.LeaveOneGroupOut(), DummyClassifier(strategy="uniform", random_state=0)
    result = ex.evaluate(guesser, features, y, groups=groups, cv=cv, scoring=["f1", sk.f1_score])
    expected = sk.f1_score(y, ms.cross_val_predict(guesser, features, y, groups=groups, cv=cv))
    assert result.summary()["estimate"] == pytest.approx([expected] * 2) and "one-group-out" in repr(result)
    assert not np.isnan(result.summary()["low"]).any()


def test_a_rare_class_is_ranked_within_the_folds_that_hold_it():
    features, y = two_classes(60, prevalence=0.05)
    with pytest.warns(ex.exceptions.InputWarning, match="only 3 rows"):
        result = ex.evaluate(GaussianNB(), features, y, cv=ex.RepeatedStratifiedCV(5, 3))
    frame = result.predictions().to_pandas()
    folds = [part for _, part in frame.groupby("split") if part.y_true.any()]
    expected = np.mean([sk.roc_auc_score(part.y_true, part.proba_1) for part in folds])
    assert result.estimate("roc_auc").estimate == pytest.approx(expected)
    assert "undefined in 6 of 15 folds" in repr(result.summary()) and "few_events" in codes(result)


def test_a_class_missing_from_training_keeps_its_column():
    features, y = load_iris(return_X_y=True)
    frame = ex.evaluate(GaussianNB(), features, y, cv=ms.KFold(3)).predictions().to_pandas()
    assert all((frame[f"proba_{c}"][frame.y_true == c] == 0).all() for c in range(3))


def test_weights_score_and_params_fit():
    weight = np.random.default_rng(0).uniform(0.1, 5, 100)
    for fit_weight, score_weight in [(weight, None), (None, weight)]:
        result = ex.evaluate(
            GaussianNB(),
            X,
            Y,
            cv=CV,
            sample_weight=score_weight,
            params={} if fit_weight is None else {"sample_weight": list(weight)},
            scoring=["brier", "neg_brier_score"],
        )
        expected = []
        for train, test in CV.split(X, Y):
            model = GaussianNB().fit(X[train], Y[train], sample_weight=None if fit_weight is None else weight[train])
            expected.append(
                sk.brier_score_loss(
                    Y[test],
                    model.predict_proba(X[test])[:, 1],
                    sample_weight=None if score_weight is None else weight[test],
                )
            )
        np.testing.assert_allclose([result.scores("brier"), -result.scores("neg_brier_score")], [expected] * 2)
        assert result.estimate("brier").low < np.mean(expected) < result.estimate("brier").high


def test_own_functions_and_scorers():
    scoring = {
        "labels": sk.f1_score,
        "scores": sk.average_precision_score,
        "proba": lambda y_true, y_proba: np.mean((y_true - y_proba) ** 2),
        "scorer": lambda estimator, X, y: estimator.score(X, y),
        "ours": partial(ex.metrics.f1, pos_label="well"),
        "our scorer": ex.get_scorer("ppv", pos_label="well"),
    }
    result = ex.evaluate(
        {"a": LogisticRegression(), "b": GaussianNB()}, X, NAMES, cv=CV, scoring=scoring, pos_label="ill"
    )
    for name, same in {
        "labels": "f1",
        "scores": "average_precision",
        "proba": "brier",
        "scorer": "accuracy",
        "our scorer": "npv",
    }.items():
        np.testing.assert_allclose(result.scores(name, "a"), result.scores(same, "a"))
        own, ours = (result.compare(measure).to_dicts()[0] for measure in (name, same))
        assert own["difference"] == pytest.approx(ours["difference"])
        assert 0.5 < (own["high"] - own["low"]) / (ours["high"] - ours["low"]) < 2.5
    np.testing.assert_allclose(result.scores("ours", "a"), result.scores("f1", "a", pos_label="well"))
    assert "ours (positive class 'well')" in repr(result) and result.estimate("scorer", "a").method == "corrected_t"


def test_options_after_the_run():
    features, y = load_iris(return_X_y=True)
    grades = np.array(["low", "mid", "high"])
    named, coded = (
        ex.evaluate(GaussianNB(), features[:, :2], labels, cv=list(CV.split(features, y))) for labels in (grades[y], y)
    )
    np.testing.assert_allclose(
        named.scores("cohen_kappa_quadratic", labels=grades), coded.scores("cohen_kappa", weights="quadratic")
    )
    np.testing.assert_allclose(named.scores("log_loss", labels=grades), coded.scores("log_loss"))
    np.testing.assert_allclose(
        named.scores(ex.get_scorer("roc_auc", pos_label="mid")), coded.scores("roc_auc", pos_label=1)
    )


def test_x_is_whatever_the_model_takes(rng):
    expected = ex.evaluate(SVC(kernel="linear"), X, Y, cv=CV).scores("roc_auc")
    for model, features in [
        (SVC(kernel="precomputed"), X @ X.T),
        (SVC(kernel="linear"), coo_array(X)),
        (SVC(kernel="linear"), X.tolist()),
        (SVC(kernel="linear"), pytest.importorskip("polars").DataFrame(X)),
    ]:
        np.testing.assert_allclose(ex.evaluate(model, features, Y, cv=CV).scores("roc_auc"), expected)
    documents = [f"{'cough' if x > 0.3 else 'fine'} w{rng.integers(9)}" for x in X[:, 0]]
    frame = pd.DataFrame(
        {"x": X[:, 0], "site": rng.choice(["a", "b", None], 100), "day": pd.date_range("2020", periods=100)}
    )
    encoder = make_column_transformer((OneHotEncoder(), ["site"]), ("passthrough", ["x"]))
    for model, features in [
        (make_pipeline(CountVectorizer(), LogisticRegression()), documents),
        (make_pipeline(encoder, LogisticRegression()), frame),
        (HistGradientBoostingClassifier(max_iter=3), np.where(rng.random(X.shape) < 0.1, np.nan, X)),
    ]:
        result = ex.evaluate(model, features, Y, cv=CV)
        np.testing.assert_allclose(result.scores("accuracy"), ms.cross_val_score(model, features, Y, cv=CV))
        assert not codes(result) & {"duplicate_rows", "target_in_features"}


@pytest.mark.parametrize("cv", [ms.KFold(3, shuffle=True), "prefit"], ids=repr)
def test_nothing_of_the_caller_is_changed_or_kept(cv):
    features, y = X.copy(), Y.copy()
    model = make_pipeline(StandardScaler(copy=False), LogisticRegression()).fit(X.copy(), Y)
    before = joblib.hash((model, features, y, cv))
    result = ex.evaluate(model, features, y, cv=cv, random_state=0)
    assert joblib.hash((model, features, y, cv)) == before
    y[:] = 0
    careful = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, Y)
    assert result.summary().to_csv() == ex.evaluate(careful, X, Y, cv=cv, random_state=0).summary().to_csv()
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_prefit_equals_from_predictions():
    model = LogisticRegression().fit(*two_classes(seed=1))
    given = ex.Evaluation.from_predictions(Y, y_pred=model.predict(X), y_proba=model.predict_proba(X))
    result = ex.evaluate({"model": model}, X, Y, cv="prefit", random_state=0)
    assert result.summary().to_csv() == given.summary().to_csv() and not result.findings


def test_a_default_that_one_model_lacks_is_a_gap():
    result = ex.evaluate({"svc": SVC(), "nb": GaussianNB()}, X, Y, cv=CV)
    assert result.summary("brier")["method"] == ["not available", "corrected_gamma"]
    with pytest.raises(ValueError, match="brier is not available for 'svc'"):
        result.estimate("brier", "svc")


@ignoring("UndefinedMeasureWarning")
def test_clusterers():
    blobs, truth = make_blobs(120, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    models = {"k3": KMeans(3), "k2": AgglomerativeClustering(2), "mixture": GaussianMixture(3), "one": DBSCAN(eps=99)}
    result = ex.evaluate(models, blobs, truth, cv=3, random_state=0)
    assert result.estimate("adjusted_rand_index", "k3").estimate == 1 > result.estimate("pair_dice", "k2").estimate
    assert result.compare("silhouette")["difference"][0] > 0.1 and "cannot be pooled" in repr(result)
    alone = ex.evaluate(KMeans(3, random_state=0), blobs, cv=3)
    np.testing.assert_allclose(
        alone.scores("silhouette"),
        ms.cross_val_score(KMeans(3, random_state=0), blobs, cv=3, scoring=ex.get_scorer("silhouette")),
    )
    assert alone.plot().axes[0].get_xlabel() == "Silhouette" and len(alone.predictions()) == 120


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": NAMES}, "pos_label='ill' or pos_label='well'"),
        ({"y": np.arange(100) % 3, "scoring": "f1"}, "f1_macro"),
        ({"y": None}, "y is None"),
        ({"y": Y * 0}, "only the class 0"),
        ({"y": X[:, 0]}, "continuous"),
        ({"y": Y[:9]}, r"\(100, 5\).*\(9,\)"),
        ({"scoring": "harrell_c"}, "no measure for classification"),
        ({"y": NAMES, "pos_label": "ill", "scoring": "rmse"}, "needs numbers"),
        ({"scoring": "acuracy"}, "Did you mean 'accuracy'"),
        ({"scoring": []}, "one or more measures"),
        ({"scoring": [3]}, "scoring must hold"),
        ({"scoring": lambda a: 0}, "no scorer"),
        ({"scoring": lambda a, b: 0, "sample_weight": Y + 1}, "does not take it"),
        ({"scoring": lambda a, b, c: 0, "sample_weight": Y + 1}, "does not take it"),
        ({"cv": "loo"}, "cv must be"),
        ({"cv": 1}, "cv must be"),
        ({"cv": iter([])}, "no splits"),
        ({"cv": [([0], [])]}, "no test rows"),
        ({"cv": [([0], [100])]}, "from 0 to 99"),
        ({"cv": [1, 2]}, "no pair"),
        ({"cv": "prefit"}, "not fitted"),
        ({"cv": "prefit", "params": {"a": 1}}, "fits nothing"),
        ({"params": {"sample_weight": [1, 2]}}, "params\\['sample_weight'\\]"),
        ({"params": [1]}, "params must be"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"progress": "yes"}, "progress"),
        ({"timeout": -1}, "timeout"),
        ({"memory": 3}, "memory"),
        ({"error_score": 0}, "error_score"),
        ({"models": {}}, "one or more models"),
        ({"models": GaussianNB}, "GaussianNB\\(\\)"),
        ({"models": StandardScaler()}, "no method predict"),
        ({"models": {"a": GaussianNB(), "b": Ridge()}}, "one task"),
        ({"models": Ridge(), "pos_label": 1}, "pos_label is for classifiers"),
        ({"models": SVC(), "scoring": "brier"}, "needs predict_proba"),
        ({"models": KNeighborsClassifier(metric="precomputed")}, "square"),
        ({"models": KMeans(), "scoring": "cohesion"}, "each cluster"),
        ({"models": KMeans(), "scoring": "rand_index", "y": None}, "y is None"),
        ({"models": KMeans(), "sample_weight": Y}, "no weights"),
    ],
)
def test_bad_arguments_fail_before_the_first_fit(options, message, tmp_path):
    with pytest.raises((ValueError, TypeError), match=message):
        ex.evaluate(**{"models": Scripted(folder=tmp_path), "X": numbered(X), "y": Y, **options})
    assert fits_in(tmp_path) == 0
