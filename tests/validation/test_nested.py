from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import StackingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TunedThresholdClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import sklearn_evalx as ex
from tests.helpers import patients, two_classes

FEATURES, Y, GROUPS = patients(40, 3)
X = np.column_stack([GROUPS, FEATURES])


class Spy(GaussianNB):
    """Notes whether it is ever asked about a unit (column 0) that it was trained on."""

    overlaps: ClassVar[list] = []

    def fit(self, X, y):
        self.seen_ = set(X[:, 0])
        return super().fit(X, y)

    def _joint_log_likelihood(self, X):
        self.overlaps.append(bool(self.seen_ & set(X[:, 0])))
        return super()._joint_log_likelihood(X)


def search(model=None, cv=3):
    return GridSearchCV(model or Spy(), {}, cv=cv)


NESTED = {
    "search": search(),
    "in a pipeline": make_pipeline(FunctionTransformer(), search(cv=None)),
    "group splitter": search(cv=GroupKFold(3)),
    "our splitter": search(cv=ex.FiveByTwoCV()),
    "calibration": CalibratedClassifierCV(Spy(), cv=3),
    "threshold": TunedThresholdClassifierCV(Spy(), thresholds=5),
    "threshold on a share": TunedThresholdClassifierCV(Spy(), thresholds=5, cv=0.3),
    "search in calibration": CalibratedClassifierCV(search(), cv=2),
    "search in threshold": TunedThresholdClassifierCV(search(), thresholds=5, cv=2),
    "calibration in search": search(make_pipeline(FunctionTransformer(), CalibratedClassifierCV(Spy(), cv=2))),
}


@pytest.mark.parametrize("grouped", [True, False], ids=["groups", "bootstrap copies"])
@pytest.mark.parametrize("model", NESTED.values(), ids=NESTED)
def test_units_stay_together_in_inner_splits(model, grouped):
    Spy.overlaps.clear()
    options = (
        {"X": X, "groups": GROUPS, "cv": 2}
        if grouped
        else {"X": np.column_stack([np.arange(120), FEATURES]), "cv": ex.BootstrapOOB(2)}
    )
    result = ex.evaluate(model, y=Y, random_state=0, **options)
    assert len(Spy.overlaps) > 4 and not any(Spy.overlaps) and not result.findings
    assert not sklearn.get_config()["enable_metadata_routing"]


def test_another_inner_splitter_keeps_copies_together_but_is_obeyed_on_groups():
    Spy.overlaps.clear()
    model = search(cv=KFold(3, shuffle=True))
    assert not ex.evaluate(model, np.column_stack([np.arange(120), FEATURES]), Y, cv=ex.BootstrapOOB(2)).findings
    assert not any(Spy.overlaps)
    (finding,) = ex.evaluate(model, X, Y, groups=GROUPS, cv=2).findings
    assert finding.code == "group_overlap" and "GridSearchCV(cv=KFold)" in finding.message and any(Spy.overlaps)


def test_with_fewer_groups_than_inner_folds_each_group_is_a_fold():
    Spy.overlaps.clear()
    sites = np.arange(120) % 4
    result = ex.evaluate(search(cv=5), np.column_stack([sites, FEATURES]), Y, groups=sites, cv=4, scoring="accuracy")
    assert Spy.overlaps and not any(Spy.overlaps) and "group_overlap" not in repr(result)


@pytest.mark.parametrize("routing", [False, True])
def test_groups_that_the_user_sends_inside_are_obeyed(routing):
    Spy.overlaps.clear()
    with sklearn.config_context(enable_metadata_routing=routing):
        result = ex.evaluate(search(cv=GroupKFold(3)), X, Y, groups=GROUPS, cv=2, params={"groups": GROUPS})
    assert Spy.overlaps and not any(Spy.overlaps) and not result.findings


@pytest.mark.filterwarnings(r"ignore:\[hidden_groups")  # the patients are left undeclared on purpose
def test_what_cannot_be_done_is_said():
    (finding,) = ex.evaluate(
        search(cv=ex.RepeatedStratifiedCV(25, 1)), X, Y, groups=GROUPS, cv=2, random_state=0
    ).findings
    assert "25 folds need at least 25 groups" in finding.message
    Spy.overlaps.clear()
    stack = StackingClassifier([("spy", Spy()), ("search", search(GaussianNB()))], cv=2)
    findings = ex.evaluate(stack, X, Y, groups=GROUPS, cv=2).findings
    assert not any(Spy.overlaps) and all("GridSearchCV" in finding.message for finding in findings)
    fixed = search(GaussianNB(), [(np.arange(60), np.arange(60, 120))])
    assert "copies_in_inner_splits" in [f.code for f in ex.evaluate(fixed, X, Y, cv=ex.BootstrapOOB(2)).findings]
    with pytest.warns(ex.exceptions.EvalxWarning, match="could not be kept together"):
        ex.bootstrap_validate(fixed, X, Y, scoring="accuracy", cv=2)


@pytest.mark.simulation
def test_nested_scores_on_noise_are_at_chance():
    model, nested, inner = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3, 7, 15]}, cv=2), [], []
    for seed in range(50):
        noise, y = two_classes(60, shift=0, seed=seed)
        nested.append(ex.evaluate(model, noise, y, cv=2).estimate("accuracy").estimate)
        inner.append(model.fit(noise, y).best_score_)
    assert np.mean(nested) == pytest.approx(0.5, abs=0.03) and np.mean(inner) > np.mean(nested) + 0.02


def test_a_tuned_threshold_is_honoured_and_shown():
    scorer = ex.get_scorer("sensitivity", subject_to={"specificity": 0.95})
    model = TunedThresholdClassifierCV(GridSearchCV(LogisticRegression(), {"C": [1.0]}, cv=2), scoring=scorer, cv=2)
    result = ex.evaluate(model, *two_classes(600, shift=0.5), cv=3)
    chosen, frame = result.chosen_params(), result.predictions().to_pandas()
    assert chosen.columns == ["split", "threshold", "C"] and result.estimate("specificity").estimate > 0.9
    assert (frame.y_pred == (frame.proba_1 >= np.array(chosen["threshold"])[frame.split])).all()
    assert ex.evaluate(make_pipeline(RidgeCV([0.5])), X, X[:, 1], cv=2).chosen_params()["ridgecv__alpha"] == [0.5] * 2


FRAME = pd.DataFrame(two_classes(120, columns=6, shift=0)[0], columns=["a", "b__c", "d", "e", "f", "g"])
FRAME[["b__c", "f"]] += 2 * Y[:, None]


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), FunctionTransformer(), SelectKBest(k=2), PCA(), GaussianNB()),
        make_pipeline(SelectKBest(k=4), StandardScaler(), ex.PipelineSafeSelector(SelectKBest(k=2), GaussianNB())),
        make_pipeline(
            make_column_transformer((StandardScaler(), ["f", "g"]), remainder="passthrough"),
            SelectKBest(k=2),
            GaussianNB(),
        ),
        make_pipeline(make_column_transformer((SelectKBest(k=1), ["f", "g"]), ("passthrough", ["b__c"])), GaussianNB()),
        make_pipeline(FunctionTransformer(lambda x: x[x.columns[::-1]]), SelectKBest(k=2), GaussianNB()),
        make_pipeline(StandardScaler(), FunctionTransformer(lambda x: np.arcsinh(x)), SelectKBest(k=2), GaussianNB()),
        GridSearchCV(make_pipeline(SelectKBest(), GaussianNB()), {"selectkbest__k": [2]}, cv=2),
        CalibratedClassifierCV(make_pipeline(SelectKBest(k=2), GaussianNB()), ensemble=False, cv=2),
    ],
)
def test_selected_features_keep_their_names(model):
    table = ex.evaluate(model, FRAME, Y, cv=3).selected_features()
    assert dict(zip(table["feature"], table["frequency"])) == {"b__c": 1, "f": 1}


def test_a_long_table_of_selected_features_is_cut():
    def at_random(X, y):
        return np.random.default_rng(int(abs(X.sum()) * 1e6)).choice(100, 40, replace=False)

    model = ex.PipelineSafeSelector(at_random, GaussianNB())
    result = ex.evaluate(model, *two_classes(columns=100, shift=0), random_state=0)
    assert "commonest 60 of 100" in repr(result.selected_features())
    with pytest.raises(ValueError, match="tuned nothing"):
        result.chosen_params()


def test_columns_that_a_function_moves_keep_their_names():
    def chosen(*steps):
        model = make_pipeline(*steps, SelectKBest(k=2), GaussianNB())
        return sorted(ex.evaluate(model, X, Y, cv=2).selected_features()["feature"])

    for function in (lambda x: x[:, ::-1], lambda x: np.roll(x, 1, axis=1)):
        assert chosen(FunctionTransformer(function)) == chosen()
