"""The same data, in every container and for every kind of target, give the same result."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.covariance import EllipticEnvelope
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import sklearn_evalx as ex

RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(60, 3)), RNG.normal(size=(60, 3))
GROUPS, WEIGHT = np.array([f"patient {row // 2}" for row in range(60)]), RNG.integers(1, 4, size=60)
SIGNAL = X + NOISE
ILL, KINDS = np.array(["well", "ill"])[(SIGNAL[:, 0] > 0).astype(int)], np.array(list("abc"))[SIGNAL.argmax(axis=1)]
TIMES, DIED = np.exp(-SIGNAL[:, 0]), NOISE[:, 1] > -0.7


def by_name(values):
    return {f"x{index}": column for index, column in enumerate(values.T)}


def in_pandas(values):
    return pd.Series(values) if values.ndim == 1 else pd.DataFrame(by_name(values))


def in_polars(values):
    return pl.Series(values.tolist()) if values.ndim == 1 else pl.DataFrame(by_name(values))


def in_arrow(values):
    return pa.chunked_array([values[:7], values[7:]]) if values.ndim == 1 else pa.table(by_name(values))


def coded(container, encode):
    return lambda values: encode(container(values)) if values.dtype.kind == "U" else container(values)


CONTAINERS = {
    "list": np.ndarray.tolist,
    "objects": lambda values: values.astype(object),
    "pandas": in_pandas,
    "pandas nullable": lambda values: in_pandas(values).convert_dtypes(),
    "pandas arrow": lambda values: in_pandas(values).convert_dtypes(dtype_backend="pyarrow"),
    "pandas category": coded(in_pandas, lambda column: column.astype("category")),
    "pandas frame": lambda values: pd.DataFrame(in_pandas(values)),
    "polars": in_polars,
    "polars category": coded(in_polars, lambda column: column.cast(pl.Categorical)),
    "polars frame": lambda values: pl.DataFrame(in_polars(values)),
    "arrow": in_arrow,
    "arrow dictionary": coded(in_arrow, lambda column: column.dictionary_encode()),
    "arrow table": lambda values: in_arrow(values.reshape(len(values), -1)),
}


class ShorterLife(BaseEstimator):
    def fit(self, X, y):
        self.ridge_ = Ridge().fit(X, -np.log(y["time"]))
        return self

    def predict(self, X):
        return self.ridge_.predict(X)


# The target, a model, options, and predictions that were made elsewhere.
TARGETS = {
    "two classes": (ILL, GaussianNB(), {"pos_label": "ill"}, {"y_proba": expit(X[:, 0])}),
    "booleans": (ILL == "ill", GaussianNB(), {}, {"y_score": X[:, 0], "y_pred": X[:, 0] > 0}),
    "several classes": (KINDS, GaussianNB(), {}, {"y_pred": np.array(list("abc"))[X.argmax(axis=1)]}),
    "values": (SIGNAL[:, 0], Ridge(), {}, {"y_pred": X[:, 0]}),
    "clusters": (KINDS, KMeans(3, n_init=1), {"sample_weight": None}, None),
    "outliers": (ILL, EllipticEnvelope(support_fraction=1), {"pos_label": "ill"}, None),
    "survival": (None, ShorterLife(), {"horizon": 1}, {"y_score": X[:, 0]}),
    "several labels": ((SIGNAL > 0).astype(int), KNeighborsClassifier(), {}, {"y_proba": expit(X)}),
    "several outputs": (SIGNAL, Ridge(), {}, {"y_pred": X}),
}


def numbers_in(hold, y, model, options, predictions):
    y = ex.survival_target(hold(TIMES), hold(DIED)) if y is None else hold(y)
    options = {"groups": hold(GROUPS), "sample_weight": hold(WEIGHT), **options}
    results = [ex.evaluate(model, hold(X), y, cv=2, random_state=0, **options)]
    if predictions:
        given = {argument: hold(values) for argument, values in predictions.items()}
        results.append(ex.Evaluation.from_predictions(y, **given, **options))
    measures = [list(result._record.shown) for result in results]
    scores = [result.scores(measure) for result, own in zip(results, measures) for measure in own]
    return measures, [finding.code for finding in results[0].findings], np.concatenate(scores)


@pytest.mark.parametrize("case", TARGETS.values(), ids=TARGETS)
def test_every_container_gives_what_numpy_gives(case):
    *names, scores = numbers_in(np.asarray, *case)
    assert np.isfinite(scores).all()
    for container, hold in CONTAINERS.items():
        *other_names, other_scores = numbers_in(hold, *case)
        assert other_names == names, container
        np.testing.assert_allclose(other_scores, scores, rtol=1e-9, err_msg=container)
