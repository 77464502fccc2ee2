"""Watching changes nothing that a script can see, and leaves nothing behind."""

import inspect
import pickle
import random
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import config_context, metrics
from sklearn import model_selection as ms
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import sklearn_evalx as ex
from tests.helpers import two_classes

X, Y = two_classes(80, columns=12)


class Warns(GaussianNB):
    def fit(self, X, y):
        warnings.warn("about the caller", stacklevel=2)
        return super().fit(X, y)


def script():
    np.random.seed(0), random.seed(0)  # noqa: NPY002
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        chosen = SelectKBest(k=4).fit_transform(X, Y)
        forest = ExtraTreesClassifier(5)
        seen = [ms.cross_val_score(forest, chosen, Y, cv=ms.ShuffleSplit(3)).tolist()]
        seen += [ms.cross_val_score(forest, chosen, Y, cv=iter(ms.KFold(2).split(X))).tolist()]
        seen += [sorted(ms.cross_validate(forest, chosen, Y)), ms.cross_val_predict(forest, chosen, Y).tolist()]
        seen += [part.tolist() for part in ms.train_test_split(chosen, Y, stratify=Y)]
        model = make_pipeline(SelectKBest(), LogisticRegression(max_iter=1)).fit(X, Y)
        seen += [pickle.dumps(model), pickle.dumps(model.predict), inspect.signature(model.fit), model.fit.__doc__]
        seen += [pickle.dumps(stats.ttest_ind), stats.ttest_ind(X[:40], X[40:]).pvalue.tolist()]
        seen += [inspect.ismethod(model.score), hasattr(SVC(), "predict_proba"), hasattr(SVC(), "coef_")]
        seen += [
            str(inspect.signature(ms.cross_validate)),
            metrics.precision_score(Y, 0 * Y),
            Warns().fit(X, Y).score(X, Y),
        ]
        with config_context(enable_metadata_routing=True):
            seen += [
                ms.cross_val_score(forest, X, Y, cv=ms.GroupKFold(2), params={"groups": np.arange(80) // 4}).tolist()
            ]
    return seen, [(str(each.message), each.filename, each.lineno) for each in caught]


def test_results_streams_warnings_signatures_and_pickles():
    plain, streams = script(), (np.random.random(), random.random())  # noqa: NPY002
    with ex.watch() as watched:
        assert script() == plain
    assert len(watched.leaks) and len(watched.evaluations) and "could not be followed" not in repr(watched)
    assert (np.random.random(), random.random()) == streams  # noqa: NPY002


def test_other_processes():
    with ex.watch() as watched:
        scores = ms.cross_val_score(GaussianNB(), X, Y, n_jobs=2)
    assert scores.tolist() == ms.cross_val_score(GaussianNB(), X, Y).tolist()
    assert watched.evaluations[0].estimate("accuracy").estimate == pytest.approx(scores.mean())


def state():
    cells = [
        cell.cell_contents for function in (ms.train_test_split, metrics.f1_score) for cell in function.__closure__
    ]
    return dict(vars(BaseEstimator)), pd.DataFrame.corr, stats.ttest_ind, cells


def test_all_is_restored_after_an_error_and_after_nesting():
    before = state()
    with pytest.raises(ValueError, match="inconsistent"), ex.watch():
        with ex.watch():
            assert state() != before
        GaussianNB().fit(X, Y[:5])
    assert state() == before


def test_importing_patches_nothing():
    code = "import sklearn_evalx as ex, sklearn.base as b; ex.watch; print('__getattribute__' in vars(b.BaseEstimator))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n"


def test_data_that_change_in_place_are_replayed_as_they_were():
    data = X.copy()
    with ex.watch() as watched:
        ms.cross_val_score(GaussianNB(), SelectKBest(k=2).fit_transform(data, Y), Y)
        data[:] = 0
    honest = ms.cross_val_score(make_pipeline(SelectKBest(k=2), GaussianNB()), X, Y).mean()
    assert watched.leaks["honest"] == pytest.approx([honest])


def test_a_long_loop_is_cut_short_and_says_so(monkeypatch):
    monkeypatch.setattr("sklearn_evalx._watch._hooks.MOST_CALLS", 4)
    with ex.watch() as watched:
        for seed in range(9):
            ms.cross_val_score(GaussianNB(), X, Y, cv=ms.KFold(2, shuffle=True, random_state=seed))
    assert len(watched.evaluations) == 4 and "only the first 4 calls" in " ".join(repr(watched).split())
