import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import datasets
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import sklearn_evalx as ex
from sklearn_evalx.exceptions import FitError
from tests.helpers import patients, two_classes

X, Y = two_classes(200, prevalence=0.25)
NOISE, COIN = two_classes(60, columns=1000, shift=0)
CV = KFold(5, shuffle=True, random_state=0)


def leaks(features, y, model=None, cv=CV, **options):
    model = model or (DummyRegressor() if np.asarray(y).dtype.kind == "f" else DummyClassifier())
    found = ex.evaluate(model, features, y, cv=cv, **options).findings
    assert all(any(map(str.isdigit, finding.message)) and finding.remedy for finding in found)
    return {finding.code for finding in found} - {
        "no_better_than_majority",
        "undefined_folds",
        "few_events",
        "pooled_auc_bias",
    }


def oversampled(y):
    rare = np.flatnonzero(y)
    return np.append(np.arange(len(y)), np.resize(rare, len(y) - 2 * len(rare)))


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
def test_real_data_raise_no_alarm(name):
    assert not leaks(*getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True))


@pytest.mark.parametrize(
    ("y", "score"), [(COIN, f_classif), (np.arange(60) % 3, f_classif), (np.linspace(0, 1, 60), f_regression)]
)
def test_preselection(y, score):
    chosen = SelectKBest(score, k=40).fit_transform(NOISE, y)
    assert leaks(chosen, y) == leaks(csr_array(chosen), y) == {"preselected_features"}
    assert not leaks(NOISE, y)


def test_preselection_beside_a_few_covariates():
    chosen = SelectKBest(k=60).fit_transform(NOISE, COIN)
    assert leaks(np.column_stack([chosen, NOISE[:, :4]]), COIN) == {"preselected_features"}


def test_a_good_feature_may_be_perfect_on_few_rows():
    values = np.random.default_rng(0).normal(size=(120, 3))
    y = (values[:, 0] > 0).astype(int)
    assert not leaks(values[:50], y[:50]) and leaks(values, y) == {"target_in_features"}
    assert leaks(values[:50] / 10 + y[:50, None], y[:50]) == {"target_in_features"}


@pytest.mark.parametrize("shared", [0, 1, 5])
def test_columns_that_all_carry_signal_are_not_preselected(shared, rng):
    features, y = two_classes(200, columns=50, shift=0.7)
    assert not leaks(features + shared * (rng.normal(size=200) + 0.7 * y)[:, None], y)


def test_duplicates(rng):
    rows = oversampled(Y)
    frame = (
        pd.DataFrame(X)
        .add_prefix("x")
        .assign(site=rng.choice(["a", "b"], 200), count=pd.array(rng.integers(9, size=200), dtype="Int64"))
    )
    documents = np.array([f"note {i} on a patient's visit" for i in range(200)])
    for features in (X[rows], csr_array(X[rows]), frame.iloc[rows], documents[rows].tolist()):
        assert leaks(features, Y[rows]) == {"duplicate_rows"}
    assert not leaks(X[rows], Y[rows], cv=None, groups=rows)
    for discrete in (rng.integers(3, size=(200, 4)), X[:, :1].round(1), np.eye(30)[rng.integers(30, size=200)]):
        assert not leaks(discrete, Y)


def test_overlaps_and_frozen_steps():
    features, y, groups = patients()
    assert leaks(features, y, groups=groups, allow="group_overlap") == {"group_overlap"}
    assert not leaks(features, y, groups=groups, cv=5)
    assert leaks(X, Y, cv=[(np.arange(150), np.arange(200) > 99)], allow="row_overlap") == {"row_overlap"}
    frozen = make_pipeline(FrozenEstimator(SelectKBest(k=2).fit(X, Y)), GaussianNB())
    assert leaks(X, Y, frozen) == {"prefitted_step"}
    with pytest.warns(ex.exceptions.LeakWarning, match="prefitted_step"):
        ex.bootstrap_validate(frozen, X, Y, scoring="accuracy", cv=2)


def test_target_in_features(rng):
    nearly = Y ^ (np.arange(200) < 2)
    for column in (
        Y,
        nearly,
        Y * rng.lognormal(size=200),
        np.where(Y, np.nan, X[:, 0]),
        np.where(Y, rng.choice(["a", "c"], 200), "b"),
    ):
        result = ex.evaluate(DummyClassifier(), pd.DataFrame(X).add_prefix("x").assign(spoiler=column), Y, cv=2)
        assert "Column 'spoiler' alone" in result.findings[0].message
    assert leaks(np.column_stack([X, np.exp(X[:, 0] + Y)]), X[:, 0] + Y) == {"target_in_features"}
    assert leaks(csr_array(np.column_stack([NOISE, NOISE, COIN, NOISE])), COIN) == {"target_in_features"}
    features, y, groups = patients(size=10)
    assert not leaks(np.column_stack([groups, features]), y, groups=groups, cv=5)


def test_accuracy_that_only_matches_the_majority():
    assert [f.code for f in ex.evaluate(DummyClassifier(), X, Y, cv=5, scoring="accuracy").findings] == [
        "no_better_than_majority"
    ]
    assert not ex.evaluate(GaussianNB(), X, Y, cv=5).findings


def test_r2_in_folds_that_are_unlike_the_whole():
    order = np.argsort(X[:, 0])
    found = leaks(X[order], X[order, 0] + 0.3 * X[order, 1] ** 2, Ridge(100), cv=KFold(10))
    assert found == {"unlike_folds", "sorted_rows"}


def scored(model, features, y, scoring="roc_auc"):
    return cross_val_score(model, features, y, cv=3, scoring=scoring).mean()


def encoded(codes, y):
    return (np.bincount(codes[:, 0], y) / np.bincount(codes[:, 0]))[codes]


SEARCH = GridSearchCV(ExtraTreeClassifier(), {"random_state": range(12)}, cv=2, scoring="roc_auc")


@pytest.mark.parametrize(
    ("features", "y", "wrong", "right"),
    [
        (
            NOISE,
            COIN,
            lambda X, y: scored(GaussianNB(), SelectKBest().fit_transform(X, y), y),
            lambda X, y: scored(make_pipeline(SelectKBest(), GaussianNB()), X, y),
        ),
        (
            X,
            Y,
            lambda X, y: scored(KNeighborsClassifier(1), X[oversampled(y)], y[oversampled(y)]),
            lambda X, y: scored(DecisionTreeClassifier(class_weight="balanced", random_state=0), X, y),
        ),
        (
            np.arange(200)[:, None] % 50,
            Y,
            lambda X, y: scored(GaussianNB(), encoded(X, y), y),
            lambda X, y: scored(GaussianNB(), X, y),
        ),
        (
            NOISE[:, :9],
            COIN,
            lambda X, y: SEARCH.fit(X, y).best_score_,
            lambda X, y: SEARCH.fit(X[::2], y[::2]).score(X[1::2], y[1::2]),
        ),
    ],
    ids=["selection", "oversampling", "target encoding", "best of a search"],
)
@pytest.mark.simulation
def test_the_audit_tells_wrong_from_right(features, y, wrong, right):
    caught, cleared = (ex.audit_leakage(p, features, y, scoring="roc_auc", random_state=0) for p in (wrong, right))
    assert caught.leaks and "leaks" in repr(caught) and not cleared.leaks and caught.chance == 0.5


@pytest.mark.parametrize(
    ("ours", "theirs", "model", "y"),
    [
        ("accuracy", "accuracy", DummyClassifier(), Y[:97]),
        ("f1", "f1", DummyClassifier(strategy="constant", constant=1), Y[:97]),
        ("average_precision", "average_precision", GaussianNB(), Y[:97]),
        ("neg_brier", "neg_brier_score", DummyClassifier(), Y[:97]),
        ("neg_rmse", "neg_root_mean_squared_error", DummyRegressor(), X[:97, 0]),
    ],
)
def test_chance_allows_for_balance_and_fold_size(ours, theirs, model, y):
    def honest(features, target):
        assert (target.index == features.index).all()
        return cross_val_score(model, features, target, cv=10, scoring=theirs).mean()

    audit = ex.audit_leakage(
        honest, pd.DataFrame(X[:97]), pd.Series(y), scoring=ours, n_permutations=10, random_state=0
    )
    assert not audit.leaks and audit.chance == pytest.approx(audit.null_distribution.mean(), abs=0.06)


def test_the_audit_catches_divided_groups():
    features, y, groups = patients()

    def by_row(X, y):
        return cross_val_score(
            KNeighborsClassifier(1), X, y, cv=StratifiedKFold(3, shuffle=True, random_state=0)
        ).mean()

    assert ex.audit_leakage(
        by_row, features, y, scoring="accuracy", groups=groups, n_permutations=5, random_state=0
    ).leaks


@pytest.mark.parametrize(
    ("procedure", "options", "message"),
    [
        (lambda X, y: -1.0, {"scoring": "rmse"}, "'neg_rmse'"),
        (lambda X, y: np.ones(3), {"scoring": "f1"}, "one number"),
        (lambda X, y: 1.0, {"scoring": "sensitivity"}, "Pass chance="),
        (lambda X, y: 1.0, {"scoring": "f1", "chance": 50}, "chance must be"),
        (lambda X, y: 1.0, {"scoring": "silhouette"}, "scoring must be"),
        (lambda X, y: 1 / 0, {"scoring": "f1", "chance": 0.5}, "ZeroDivisionError"),
        (GaussianNB(), {"scoring": "f1"}, "procedure must be"),
    ],
)
def test_bad_audits(procedure, options, message):
    with pytest.raises((ValueError, TypeError, FitError), match=message):
        ex.audit_leakage(procedure, X, Y, **options)
