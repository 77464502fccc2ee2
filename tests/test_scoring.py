import pickle

import numpy as np
import pytest
from sklearn import config_context
from sklearn import metrics as sk
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.feature_selection import RFE
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, TunedThresholdClassifierCV, cross_val_score, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sklearn_evalx import get_scorer, get_scorers, metrics
from sklearn_evalx.exceptions import UndefinedMeasureWarning
from tests.helpers import COMPARING, arguments_for, is_timed, two_classes

X, CODES = two_classes(150, shift=0.6, prevalence=0.4)
Y = np.array(["well", "ill"])[CODES]
WEIGHT = np.random.default_rng(0).uniform(0.1, 3, 150)
MODEL = LogisticRegression().fit(X, Y)
# The rest are tested with models of survival, and of intervals.
SCORED = [m for m in COMPARING if m.better and not is_timed(m) and m.needs not in ("intervals", "quantiles")]


@pytest.mark.parametrize("positive", ["ill", "well"])
@pytest.mark.parametrize("measure", SCORED, ids=lambda m: m.name)
def test_every_scorer_reads_the_right_column_and_survives_pickling(measure, positive, rng):
    model, y = (Ridge().fit(X, CODES + 2), CODES + 2) if measure.needs == "values" else (MODEL, Y)
    if "k" in measure.keywords and "pos_label" not in measure.keywords:  # the top two of three classes
        y = np.where(np.arange(len(Y)) % 5, Y, "unsure")
        model = clone(MODEL).fit(X, y)
    options = arguments_for(measure, rng)[2] | ({"pos_label": positive} if "pos_label" in measure.keywords else {})
    scorer = pickle.loads(pickle.dumps(get_scorer(measure.scorer_name, **options)))
    prediction = model.predict(X)
    if measure.needs in ("scores", "probabilities"):
        column = list(model.classes_).index(positive) if "pos_label" in options else slice(None)
        prediction = model.predict_proba(X)[:, column]
    sign = 1 if measure.better == "higher" else -1
    assert scorer(model, X, y) == pytest.approx(sign * measure.function(y, prediction, **options))


def test_scorers_with_different_positive_classes_do_not_spoil_each_other():
    scoring = {label: get_scorer("roc_auc", pos_label=label) for label in ("ill", "well")}
    scoring |= {
        "builtin": "roc_auc",
        "unnamed": get_scorer("roc_auc"),
        **get_scorers(["ppv", "npv", "mcc"], pos_label="ill"),
    }
    result = cross_validate(MODEL, X, Y, scoring=scoring)
    for name in ("ill", "well", "builtin", "unnamed"):
        np.testing.assert_allclose(result[f"test_{name}"], cross_val_score(MODEL, X, Y, scoring="roc_auc"))
    np.testing.assert_allclose(result["test_ppv"], cross_val_score(MODEL, X, CODES, scoring="precision"))


def test_a_list_of_scorers_takes_the_options_that_some_need():
    scorers = get_scorers(["net_benefit", "fbeta", "accuracy"], threshold=0.2, beta=2, pos_label="ill")
    assert scorers["fbeta"](MODEL, X, Y) == pytest.approx(sk.fbeta_score(Y, MODEL.predict(X), beta=2, pos_label="ill"))
    treated = MODEL.predict_proba(X)[:, 0] >= 0.2
    assert scorers["net_benefit"](MODEL, X, Y) == pytest.approx(np.mean(treated * np.where(Y == "ill", 1, -0.25)))


def test_a_class_missing_from_training_does_not_shift_columns():
    y = np.arange(200) % 4
    features = np.random.default_rng(0).normal(size=(200, 4)) + 2 * np.eye(4)[y]
    model, test = LogisticRegression().fit(features[y > 0], y[y > 0]), y < 3
    proba = model.predict_proba(features[test])
    expected = np.mean([0.5, *(sk.roc_auc_score(y[test] == c, proba[:, c - 1]) for c in (1, 2))])
    with pytest.warns(UndefinedMeasureWarning, match="class 3"):
        assert get_scorer("roc_auc")(model, features[test], y[test]) == pytest.approx(expected)


def test_a_fold_without_the_positive_class_is_nan():
    with pytest.warns(UndefinedMeasureWarning, match="no positive rows"):
        assert np.isnan(get_scorer("sensitivity", pos_label="ill")(MODEL, X[Y == "well"], Y[Y == "well"]))


@pytest.mark.parametrize(("ours", "theirs"), [("roc_auc", sk.roc_auc_score), ("f1", sk.f1_score)])
def test_weights_are_routed(ours, theirs):
    cv, method = KFold(3), "predict" if ours == "f1" else "predict_proba"
    with config_context(enable_metadata_routing=True):
        model = GaussianNB().set_fit_request(sample_weight=False)
        scoring = {"ours": get_scorer(ours), "theirs": sk.make_scorer(theirs, response_method=method)}
        outcomes = []
        for scorer in scoring.values():  # whether weights that nobody requested are refused depends on the release
            try:
                unasked = cross_validate(model, X, CODES, scoring=scorer, params={"sample_weight": WEIGHT})
                outcomes.append(unasked["test_score"].round(9).tolist())
            except (TypeError, ValueError) as error:
                outcomes.append("sample_weight" in str(error))
        assert outcomes[0] and outcomes[0] == outcomes[1]
        scoring = {name: scorer.set_score_request(sample_weight=True) for name, scorer in scoring.items()}
        result = cross_validate(model, X, CODES, cv=cv, scoring=scoring, params={"sample_weight": WEIGHT})
    np.testing.assert_allclose(result["test_ours"], result["test_theirs"])
    assert not np.allclose(result["test_ours"], cross_val_score(GaussianNB(), X, CODES, cv=cv, scoring=ours))


def test_searches_and_importances_take_unrouted_weights():
    scoring = {"ours": get_scorer("roc_auc"), "theirs": "roc_auc"}
    search = GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, scoring=scoring, refit="ours").fit(
        X, Y, sample_weight=WEIGHT
    )
    np.testing.assert_allclose(search.cv_results_["mean_test_ours"], search.cv_results_["mean_test_theirs"])
    importances = permutation_importance(MODEL, X, Y, scoring=scoring, sample_weight=WEIGHT, random_state=0)
    np.testing.assert_allclose(importances["ours"].importances, importances["theirs"].importances, atol=1e-12)


@pytest.mark.filterwarnings("ignore:::sklearn")
@pytest.mark.parametrize("positive", ["ill", "well"])
@pytest.mark.parametrize(("name", "theirs"), [("f1", sk.f1_score), ("ppv", sk.precision_score), ("mcc", None)])
def test_threshold_tuning_never_picks_an_undefined_value(name, theirs, positive):
    theirs = sk.make_scorer(theirs or (lambda y, p, pos_label: sk.matthews_corrcoef(y, p)), pos_label=positive)
    tuned = [
        TunedThresholdClassifierCV(MODEL, scoring=s, thresholds=15, cv=3).fit(X, Y)
        for s in (get_scorer(name, pos_label=positive), theirs)
    ]
    assert tuned[0].best_threshold_ == pytest.approx(tuned[1].best_threshold_)


def test_subject_to():
    features, y = two_classes(4000, shift=0.8)

    def tuned(**options):
        scorer = get_scorer("sensitivity", **options)
        predicted = (
            TunedThresholdClassifierCV(MODEL, scoring=scorer).fit(features[:2000], y[:2000]).predict(features[2000:])
        )
        return metrics.specificity(y[2000:], predicted), metrics.sensitivity(y[2000:], predicted)

    specificity, sensitivity = tuned(subject_to={"specificity": 0.95})
    assert tuned()[0] < 0.1 and 0.94 < specificity < 0.985 and sensitivity > 0.3
    limited = get_scorer("f1_macro", subject_to={"fpr": 0.0})
    assert limited(MODEL, X, Y) < 0 and "subject_to" in repr(limited)


@pytest.mark.parametrize("clusterer", [KMeans(n_init=3, random_state=0), AgglomerativeClustering()], ids=repr)
@pytest.mark.parametrize("several", [False, True])
def test_silhouette_finds_the_number_of_blobs_without_y(clusterer, several):
    blobs, _ = make_blobs(150, centers=[[0, 0], [9, 0], [0, 9], [9, 9]], random_state=0)
    scorer, model = get_scorer("silhouette"), make_pipeline(StandardScaler(), clusterer)
    grid = {f"{model.steps[-1][0]}__n_clusters": [2, 3, 4, 5, 6]}
    search = GridSearchCV(
        model, grid, scoring={"a": scorer, "b": scorer} if several else scorer, refit="a" if several else True, cv=3
    )
    assert list(search.fit(blobs).best_params_.values()) == [4]


def test_silhouette_is_scored_in_the_space_that_the_clusterer_saw():
    wine, _ = load_wine(return_X_y=True)
    model = make_pipeline(StandardScaler(), KMeans(3, random_state=0)).fit(wine)
    expected = sk.silhouette_score(model[0].transform(wine), model.predict(wine))
    assert get_scorer("silhouette")(model, wine) == pytest.approx(expected)


IRIS = load_iris(return_X_y=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: get_scorer("rmse"), "get_scorer\\('neg_rmse'\\)"),
        (lambda: get_scorer("sensitivty"), "Did you mean 'sensitivity'"),
        (lambda: get_scorer("neg_accuracy"), "no measure"),
        (lambda: get_scorer(3), "named by a string"),
        (lambda: get_scorer("calibration_slope"), "has no scorer"),
        (lambda: get_scorer("f1", avrage="macro"), "no option 'avrage'"),
        (lambda: get_scorer("f1", average="all"), "average must be"),
        (lambda: get_scorer("f1_macro", average="micro"), "contradicts"),
        (lambda: get_scorer("f1", sample_weight=[1]), "set_score_request"),
        (lambda: get_scorer("f1", subject_to=0.9), "dictionary"),
        (lambda: get_scorer("f1", subject_to={"roc_auc": 0.9}), "measure of labels"),
        (lambda: get_scorers(["f1"], max_fpr=0.1), "takes the option 'max_fpr'"),
        (lambda: get_scorers([]), "names is empty"),
        (lambda: get_scorer("f1")(MODEL, X, Y), "needs a positive class"),
        (lambda: get_scorer("average_precision")(MODEL, X, Y), "needs a positive class"),
        (lambda: get_scorer("f1")(MODEL, X), "y is None"),
        (lambda: get_scorer("rand_index")(MODEL, X, Y, sample_weight=WEIGHT), "takes no weights"),
        (lambda: get_scorer("silhouette")(StandardScaler(), X), "Pass a clusterer"),
        (lambda: get_scorer("neg_brier")(SVC().fit(X, Y), X, Y), "predict_proba"),
        (
            lambda: get_scorer("roc_auc")(RFE(SVC(kernel="linear", decision_function_shape="ovo")).fit(*IRIS), *IRIS),
            "one column per class",
        ),
        (
            lambda: TunedThresholdClassifierCV(MODEL, scoring=get_scorer("roc_auc")).fit(X, Y),
            "does not depend on a threshold",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_a_limit_is_never_ignored():
    with pytest.raises(ValueError, match="cannot limit selection_rate"):
        get_scorer("recall", subject_to={"selection_rate": 0.1})
    with pytest.raises(ValueError, match="limits one measure of labels by another"):
        get_scorer("roc_auc_ovr", subject_to={"specificity": 0.9})
    met, missed = (
        get_scorer("neg_expected_cost", costs=[[0, 1e8], [1e8, 0]], pos_label="ill", subject_to={"recall": limit})
        for limit in (0.1, 0.999)
    )
    assert missed(MODEL, X, Y) < met(MODEL, X, Y) < -1e6
