import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, issparse
from sklearn import config_context
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_diabetes
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier
from sklearn.feature_selection import SelectFromModel, SelectKBest, VarianceThreshold, f_classif, f_regression
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import has_fit_parameter

from sklearn_evalx import PipelineSafeSelector, survival_target
from tests.helpers import two_classes

X, Y = two_classes(60, columns=6)
FRAME = pd.DataFrame(X, columns=list("abcdef"))


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [
        PipelineSafeSelector(),
        PipelineSafeSelector(SelectKBest(k=1)),
        PipelineSafeSelector(estimator=LogisticRegression()),
        PipelineSafeSelector(estimator=Ridge(alpha=0.01)),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_both_forms_equal_a_bare_selector():
    expected = cross_val_score(make_pipeline(SelectKBest(k=2), LogisticRegression()), X, Y, scoring="neg_log_loss")
    for model in (
        make_pipeline(PipelineSafeSelector(SelectKBest(k=2)), LogisticRegression()),
        PipelineSafeSelector(SelectKBest(k=2), LogisticRegression()),
    ):
        np.testing.assert_allclose(cross_val_score(model, FRAME, Y, scoring="neg_log_loss"), expected)


def test_methods_and_tags_follow_the_estimator():
    assert not hasattr(PipelineSafeSelector(), "predict") and not hasattr(PipelineSafeSelector().fit(X, Y), "classes_")
    model = PipelineSafeSelector(estimator=SVC(kernel="precomputed"))
    assert is_classifier(model) and get_tags(model).input_tags.pairwise and not hasattr(model, "predict_proba")


def test_nested_parameters_are_searched():
    grid = {"selector__k": [1, 6], "estimator__C": [1.0]}
    assert (
        GridSearchCV(PipelineSafeSelector(SelectKBest(), LogisticRegression()), grid)
        .fit(X, Y)
        .best_estimator_.support_.sum()
        == 6
    )


@pytest.mark.parametrize("chosen", [[4, 1], {1, 4}, [1, -2], np.isin(range(6), [1, 4]), pd.Index(["e", "b"])])
def test_a_function_may_answer_in_any_form(chosen):
    selector = PipelineSafeSelector(lambda X, y: chosen).set_output(transform="pandas")
    assert list(selector.fit_transform(FRAME, Y)) == list(selector.get_feature_names_out()) == ["b", "e"]


def test_a_function_sees_only_the_training_rows_and_cannot_change_them():
    seen, original = [], X.copy()

    def destructive(X, y):
        seen.append(len(X))
        X[:] = 0
        return [0]

    cross_val_score(PipelineSafeSelector(destructive, LogisticRegression()), X, Y, cv=3)
    PipelineSafeSelector(destructive).fit(X, Y)
    assert seen == [40, 40, 40, 60] and (original == X).all()


def test_the_default_suits_a_whole_number_target():
    features, y = load_diabetes(return_X_y=True)
    np.testing.assert_allclose(PipelineSafeSelector().fit(features, y).selector_.scores_, f_regression(features, y)[0])
    overruled = PipelineSafeSelector(task="classification").fit(features, y)
    np.testing.assert_allclose(overruled.selector_.scores_, f_classif(features, y)[0])


def test_sparse_input_and_a_pipeline_of_selectors():
    assert issparse(PipelineSafeSelector(SelectKBest(k=2)).fit_transform(csr_array(X), Y))
    chain = make_pipeline(VarianceThreshold(), StandardScaler(), SelectKBest(k=2))
    np.testing.assert_equal(
        PipelineSafeSelector(chain).fit(FRAME, Y).get_support(), SelectKBest(k=2).fit(X, Y).get_support()
    )


def test_weights_reach_the_estimator():
    weight = np.arange(60.0)
    expected = LogisticRegression().fit(X, Y, sample_weight=weight)
    np.testing.assert_allclose(
        PipelineSafeSelector(estimator=LogisticRegression()).fit(X, Y, sample_weight=weight).estimator_.coef_,
        expected.coef_,
    )
    with config_context(enable_metadata_routing=True):
        inner = LogisticRegression().set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        model = PipelineSafeSelector(SelectKBest(k=6), inner).fit(X, Y, sample_weight=weight)
        assert model.score(X, Y, sample_weight=weight) == expected.score(X, Y, sample_weight=weight)


FITTED, MODEL = SelectKBest(k=2).fit(X, Y), LogisticRegression().fit(X, Y)


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (FrozenEstimator(FITTED), "FrozenEstimator.*leak"),
        (SelectFromModel(MODEL, prefit=True), "prefit=True.*leak"),
        (SelectFromModel(FrozenEstimator(MODEL)), "FrozenEstimator"),
        (make_pipeline(StandardScaler(), SelectFromModel(MODEL, prefit=True)), "prefit=True"),
        (FITTED.get_support, "method of an estimator"),
        (SelectKBest, "selector must be"),
        (PCA(2), "must choose among the columns"),
        (lambda X, y: [0, 1, 0, 0, 1, 0], "boolean mask"),
        (lambda X, y: [6], "boolean mask"),
        (lambda X, y: [], "at least one"),
        (lambda X, y: X[:, :2], "boolean mask"),
    ],
)
def test_refusals(selector, message):
    with pytest.raises((ValueError, TypeError), match=message):
        PipelineSafeSelector(selector).fit(X, Y)


@pytest.mark.parametrize(
    ("columns", "choose", "expected"),
    [
        ([2, 0, 1], lambda X, y: X.var().nlargest(1).index, [2]),
        ([10, 20, 30], lambda X, y: [30], [2]),
        ([10, 20, 30], lambda X, y: [2], [2]),
        (list("abc"), lambda X, y: X.var().sort_values(ascending=False) > 10, [2]),
        (list("abc"), lambda X, y: X.var() > 10, [2]),
        ([2, 0, 1], lambda X, y: [1], "names of columns or their positions"),
        ([0, 1, 2], lambda X, y: [0, 0, 1], "different column numbers"),
    ],
)
def test_pandas_labels_are_never_read_as_positions(columns, choose, expected):
    frame, selector = pd.DataFrame([[0, 0, 0], [1, 2, 9]], columns=columns), PipelineSafeSelector(choose)
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=expected):
            selector.fit(frame, [0, 1])
    else:
        assert selector.fit(frame, [0, 1]).get_support(indices=True).tolist() == expected


WEIGHT = np.random.default_rng(0).integers(4, size=60) * (1 + 3 * Y)


@pytest.mark.filterwarnings("error")
def test_weights_reach_it_through_scikit_learns_wrappers():
    safe, bare = PipelineSafeSelector(lambda X, y: [1, 4], LogisticRegression()), LogisticRegression()
    calibrated = CalibratedClassifierCV(safe, cv=2).fit(X, Y, sample_weight=WEIGHT)
    expected = CalibratedClassifierCV(bare, cv=2).fit(X[:, [1, 4]], Y, sample_weight=WEIGHT)
    np.testing.assert_allclose(calibrated.predict_proba(X), expected.predict_proba(X[:, [1, 4]]))
    searched = GridSearchCV(safe, {}, cv=2).fit(X, Y, sample_weight=WEIGHT)
    assert searched.best_score_ == GridSearchCV(bare, {}, cv=2).fit(X[:, [1, 4]], Y, sample_weight=WEIGHT).best_score_


def test_it_takes_weights_only_if_its_estimator_does():
    model = PipelineSafeSelector(estimator=KNeighborsClassifier())
    assert not has_fit_parameter(model, "sample_weight") and has_fit_parameter(PipelineSafeSelector(), "sample_weight")
    assert BaggingClassifier(model, 2).fit(X, Y).score(X, Y) > 0.7


def test_rows_without_weight_have_no_say_in_the_selection():
    seen = []
    PipelineSafeSelector(lambda X, y: seen.append(X) or [0], LogisticRegression()).fit(X, Y, sample_weight=WEIGHT)
    np.testing.assert_equal(seen, [X[WEIGHT > 0]])


@pytest.mark.parametrize("form", [np.asarray, csr_array, pd.DataFrame])
@pytest.mark.parametrize(("y", "score"), [(np.arange(60) % 3, f_classif), (X[:, 0] + X[:, 1], f_regression)])
def test_the_default_counts_a_weight_as_copies_of_the_row(form, y, score):
    selector = PipelineSafeSelector().fit(form(X), y, sample_weight=WEIGHT).selector_
    np.testing.assert_allclose((selector.scores_, selector.pvalues_), score(X.repeat(WEIGHT, 0), y.repeat(WEIGHT)))


TIMES, CAUSES = np.ceil(np.random.default_rng(1).exponential(5 * np.exp(-X[:, 2]))), np.arange(60) % 3


def cox_score_test(x, event):
    """Straight from the definition: at each event, its row against all those still at risk."""
    pairs = [(x[row], x[TIMES[row] <= TIMES]) for row in np.flatnonzero(event)]
    return sum(own - others.mean() for own, others in pairs) ** 2 / sum(others.var() for _, others in pairs)


@pytest.mark.parametrize("form", [np.asarray, csr_array, lambda X: pd.DataFrame(X + 1e6)])
@pytest.mark.parametrize("events", [CAUSES > 0, CAUSES], ids=["one cause", "competing"])
def test_the_default_for_survival_is_coxs_score_test(form, events, monkeypatch):
    monkeypatch.setattr("sklearn_evalx._selection._univariate._BLOCK_CELLS", 240)
    selector = PipelineSafeSelector().fit(form(np.c_[X, np.full(60, 0.1)]), survival_target(TIMES, events)).selector_
    expected = [max(cox_score_test(x, events == cause) for cause in set(events) - {0}) for x in X.T]
    np.testing.assert_allclose(selector.scores_, [*expected, 0], rtol=1e-6)


def test_weights_count_as_copies_for_survival_too():
    y = survival_target(TIMES, CAUSES > 0)
    weighted = PipelineSafeSelector().fit(X, y, sample_weight=WEIGHT).selector_.scores_
    np.testing.assert_allclose(
        weighted, PipelineSafeSelector().fit(X.repeat(WEIGHT, 0), y.repeat(WEIGHT)).selector_.scores_
    )
    with pytest.raises(ValueError, match="no events"):
        PipelineSafeSelector().fit(X[CAUSES == 0], y[CAUSES == 0])


@pytest.mark.parametrize(("y", "score"), [(X[:, :2] > 0, f_classif), (X[:, :2] + X[:, 2:4], f_regression)])
def test_the_default_for_several_targets_takes_each_columns_best(y, score):
    expected = np.maximum(*(score(X, column)[0] for column in y.T))
    np.testing.assert_allclose(PipelineSafeSelector().fit(X, y).selector_.scores_, expected)
