"""Users' own scorers, functions and models get from evaluate what scikit-learn would give them."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import dok_matrix
from sklearn import metrics as sk
from sklearn import model_selection as ms
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.datasets import make_blobs
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import StackingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

import sklearn_evalx as ex
from sklearn_evalx.exceptions import EvalxWarning, FitError
from tests.helpers import patients, two_classes

X, Y = two_classes(100, shift=0.7, prevalence=0.4)
NAMES = np.array(["well", "ill"])[Y]
CV = ms.StratifiedKFold(4, shuffle=True, random_state=0)
POINTS, BLOBS = make_blobs(90, random_state=1)


def test_a_series_keeps_its_index():
    frame = pd.DataFrame(X, index=np.arange(100)[::-1] + 500)

    def best(X, y):
        assert X.index.equals(y.index)
        return X.corrwith(y).abs().nlargest(1).index

    arguments = ex.PipelineSafeSelector(best, GaussianNB()), frame, pd.Series(Y, frame.index)
    assert ex.evaluate(*arguments, cv=CV).scores("accuracy") == pytest.approx(ms.cross_val_score(*arguments, cv=CV))
    plain = ex.PipelineSafeSelector(SelectKBest(k=1), GaussianNB()), X, Y
    nulls = [ex.permutation_test(*a, scoring="accuracy", n_permutations=3, random_state=0) for a in (arguments, plain)]
    assert nulls[0].null_distribution == pytest.approx(nulls[1].null_distribution)


def test_an_inner_search_sees_the_order_of_the_categories():
    order = ["low", "mid", "high"]
    y = pd.Series(pd.Categorical.from_codes(BLOBS, order, ordered=True))
    search = ms.GridSearchCV(GaussianNB(), {}, scoring=ex.get_scorer("cohen_kappa_linear"), error_score="raise")
    assert ex.evaluate(search, POINTS, y, cv=2).estimate("cohen_kappa_linear").estimate > 0.9


@pytest.mark.parametrize(("y", "positive"), [(NAMES, "ill"), (NAMES, "well"), (Y, 0)])
def test_pos_label_reaches_every_kind_of_scoring(y, positive):
    scorer = sk.make_scorer(sk.recall_score)
    scoring = {
        "recall": scorer,
        "ap": sk.make_scorer(sk.average_precision_score, response_method="predict_proba"),
        "own": sk.average_precision_score,
        "bound": partial(sk.average_precision_score, pos_label=positive),
        "loss": "neg_brier_score",
    }
    result = ex.evaluate(GaussianNB(), X, y, cv=CV, scoring=scoring, pos_label=positive)
    for name, ours in zip(scoring, ["sensitivity", *["average_precision"] * 3, "neg_brier"]):
        assert result.scores(name) == pytest.approx(result.scores(ours))
    assert "pos_label" not in repr(scorer)


def test_a_functions_own_pos_label_wins():
    result = ex.evaluate(GaussianNB(), X, Y, cv=CV, scoring={"ap": partial(sk.average_precision_score, pos_label=0)})
    assert result.scores("ap") == pytest.approx(result.scores("average_precision", pos_label=0))


def test_a_tuning_goal_is_no_estimate():
    with pytest.raises(ValueError, match="penalty"):
        ex.evaluate(GaussianNB(), X, Y, scoring=ex.get_scorer("sensitivity", subject_to={"specificity": 0.95}))


def test_scorers_on_tiny_folds_are_pooled_or_flagged():
    arguments, loo = (Ridge(), X[:30, 1:], X[:30, 0]), ms.LeaveOneOut()

    def worst(estimator, X, y):
        return -sk.max_error(y, estimator.predict(X))

    result = ex.evaluate(*arguments, cv=loo, scoring=["neg_root_mean_squared_error", worst])
    pooled = sk.root_mean_squared_error(X[:30, 0], ms.cross_val_predict(*arguments, cv=loo))
    assert result.estimate("neg_root_mean_squared_error").estimate == pytest.approx(-pooled)
    assert "30 of 30 folds hold under 25 rows" in result.estimate("worst").note
    with pytest.warns(EvalxWarning, match="cannot be pooled"):
        ex.permutation_test(*arguments, cv=loo, scoring=worst, n_permutations=1)


def test_a_median_is_not_weighted_without_weights():
    arguments = Ridge(), X[:, 1:], X[:, 0]
    expected = -ms.cross_val_score(*arguments, cv=5, scoring="neg_median_absolute_error")
    result = ex.evaluate(*arguments, cv=5, scoring=sk.median_absolute_error)
    assert result.scores("median_absolute_error") == pytest.approx(expected)


def test_own_functions_are_compared_on_a_test_set():
    models = {"a": GaussianNB().fit(X, Y), "b": KNeighborsClassifier(1).fit(X[:10], Y[:10])}
    result = ex.evaluate({**models, "c": models["a"]}, *two_classes(150, seed=1), cv="prefit", scoring=sk.f1_score)
    own, ours = result.compare("f1_score"), result.compare("f1")
    assert own["test"][0] == "paired_bootstrap" and own["pvalue"][1] == 1
    assert own["difference"] == pytest.approx(ours["difference"])
    assert own["high"][0] - own["low"][0] == pytest.approx(ours["high"][0] - ours["low"][0], rel=0.15)


def test_an_interval_of_unknown_range_says_what_it_cannot_know():
    def share_right(y_true, y_pred):
        return np.mean(y_true == y_pred)

    def estimate(shift, function=share_right):
        result = ex.evaluate(GaussianNB(), *two_classes(shift=shift), cv=CV, scoring=function)
        return result.estimate(function.__name__)

    assert np.isnan(estimate(9).low) and "same value" in estimate(9).note
    assert estimate(1.8).high > 1 and "range" in estimate(1.8).note and "range" not in estimate(0.3).note
    assert estimate(1.8, sk.accuracy_score).high == 1
    with pytest.warns(EvalxWarning, match="same value"):
        assert np.isnan(ex.stats.confidence_interval(sk.accuracy_score, Y, Y, n_resamples=5).low)


def test_per_group_says_which_functions_it_leaves_out():
    features, y, groups = patients()
    text = repr(ex.evaluate(GaussianNB(), features, y, groups=groups, cv=2, scoring=sk.f1_score).per_group())
    assert "roc_auc" in text and "f1_score" in text


def test_methods_that_only_a_fit_reveals():
    stack = StackingClassifier([("bayes", GaussianNB())], cv=2)
    search = ms.GridSearchCV(Pipeline([("model", LinearSVC())]), {"model": [GaussianNB()]}, cv=2)
    result = ex.evaluate({"stack": stack, "search": search}, X, Y, cv=CV, scoring="neg_brier")
    for name, model in {"stack": stack, "search": GaussianNB()}.items():
        expected = ms.cross_val_score(model, X, Y, cv=CV, scoring="neg_brier_score")
        assert result.scores("neg_brier", name) == pytest.approx(expected)
    search = ms.GridSearchCV(Pipeline([("model", GaussianNB())]), {"model": [LinearSVC()]}, cv=2)
    with pytest.raises(FitError, match="needs predict_proba"):
        ex.bootstrap_validate(search, X, Y, scoring="brier", cv=2)


def test_every_sparse_format():
    assert ex.evaluate(LogisticRegression(), dok_matrix(X), Y, cv=CV).scores("accuracy") == pytest.approx(
        ms.cross_val_score(LogisticRegression(), X, Y, cv=CV)
    )


@pytest.mark.parametrize("model", [DBSCAN(1.2, min_samples=3), AgglomerativeClustering(3, linkage="average")])
def test_precomputed_distances_cluster_as_their_points_do(model):
    options = {"y": BLOBS, "cv": 2}
    plain = ex.evaluate(model, POINTS, **options).summary()
    model = ex.evaluate(
        type(model)(**{**model.get_params(), "metric": "precomputed"}), sk.pairwise_distances(POINTS), **options
    )
    assert model.summary()["estimate"] == pytest.approx(plain["estimate"])


def test_similarities_and_the_wrong_block_get_no_silhouette():
    model, similarities = SpectralClustering(3, affinity="precomputed"), sk.pairwise.rbf_kernel(POINTS, gamma=0.1)
    assert "silhouette" not in ex.evaluate(model, similarities, BLOBS, cv=2).summary()["measure"]
    with pytest.raises(ValueError, match="in place of similarities"):
        ex.evaluate(model, similarities)
    with pytest.raises(ValueError, match="in place of similarities"):
        ex.get_scorer("silhouette")(model, similarities)
    with pytest.raises(ValueError, match="among the test rows"):
        ex.get_scorer("silhouette")(DBSCAN(metric="precomputed"), sk.pairwise_distances(POINTS[:45], POINTS[45:]))


@pytest.mark.filterwarnings("ignore:The scoring")
def test_fitting_weights_do_not_spoil_a_clustering_scorer():
    search = ms.GridSearchCV(KMeans(random_state=0), {"n_clusters": [3]}, scoring=ex.get_scorer("silhouette"))
    assert search.fit(POINTS, sample_weight=np.ones(90)).best_score_ > 0.5


@pytest.mark.filterwarnings("ignore:::sklearn")
def test_an_inner_scorer_needs_its_own_positive_class():
    def evaluate(scoring, y, positive):
        return ex.evaluate(ms.GridSearchCV(GaussianNB(), {}, scoring=scoring, cv=2), X, y, cv=2, pos_label=positive)

    for y, positive in ((Y, 0), (NAMES, "ill")):
        with pytest.raises(ValueError, match=f"Pass pos_label={positive!r} to that scorer"):
            evaluate(ex.get_scorer("f1"), y, positive)
        for scorer in (ex.get_scorer("f1", pos_label=positive), ex.get_scorer("roc_auc"), ex.get_scorer("accuracy")):
            assert not evaluate(scorer, y, positive).findings
    with pytest.warns(UserWarning, match="Scoring failed|non-finite"):
        assert evaluate("f1", NAMES, "ill").findings[0].code == "failed_tuning"


def test_folds_that_agree_by_luck_do_not_narrow_an_interval():
    def share_right(y_true, y_pred):
        return np.mean(y_true == y_pred)

    def n_right(y_true, y_pred):
        return np.sum(y_true == y_pred)

    y = np.tile([0, 0, 1], 40)
    result = ex.evaluate(DummyClassifier(), np.zeros((120, 1)), y, cv=4, scoring=[share_right, n_right])
    assert result.estimate("share_right").standard_error > (2 / 9 / 120) ** 0.5
    count, share = result.estimate("n_right"), result.estimate("share_right")
    assert (count.estimate, count.standard_error) == pytest.approx((20, 30 * share.standard_error))


def test_clusters_in_folds_of_one_class_are_undefined():
    order = np.argsort(BLOBS)
    result = ex.evaluate(AgglomerativeClustering(3), POINTS[order], BLOBS[order], cv=3)
    assert np.isnan(result.summary("adjusted_rand_index")["estimate"]).all() and "Shuffle" in repr(result)
