import os

import numpy as np
import pytest
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from sklearn_evalx.exceptions import FitError
from tests.helpers import two_classes

X, Y = two_classes(80)


def test_a_killed_worker_costs_its_own_fold():
    class DiesWithoutARow(GaussianNB):
        def fit(self, X, y, row=X[45]):
            if not (row == X).all(axis=1).any():
                os._exit(9)
            return super().fit(X, y)

    options = {"cv": KFold(4), "scoring": "accuracy", "n_jobs": 2}
    with pytest.raises(FitError, match="fold 2: its worker was killed"):
        ex.evaluate(DiesWithoutARow(), X, Y, **options)
    scores = ex.evaluate(DiesWithoutARow(), X, Y, error_score=np.nan, **options).scores("accuracy")
    expected = np.where(np.arange(4) == 2, np.nan, cross_val_score(GaussianNB(), X, Y, cv=KFold(4)))
    np.testing.assert_allclose(scores, expected)


def test_memory_keeps_the_fits_of_an_annotated_class(tmp_path):
    class Annotated(GaussianNB):
        note: str = ""

        def fit(self, X: np.ndarray, y: np.ndarray) -> "Annotated":
            return super().fit(X, y)

    first, again = (ex.evaluate(Annotated(), X, Y, cv=2, memory=tmp_path).timings() for _ in range(2))
    assert first["fit_time"] == again["fit_time"] and any(tmp_path.rglob("*"))
