"""Populations with a known truth, and light learners, for the coverage study."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

N_FEATURES = 5
SIGNALS = {"none": 0.0, "moderate": 1.2, "strong": 2.6}  # the distance between the classes; best AUC 0.5, 0.80, 0.97


@dataclass(frozen=True)
class World:
    rows: int
    prevalence: float | None  # None for regression
    signal: str = "moderate"
    shape: str = "normal"
    group_size: int = 1
    learner: str = ""
    design: str = "test set"

    def __str__(self):
        words = [f"n={self.rows}", f"{self.prevalence:.0%}" if self.prevalence else "", self.signal, self.shape]
        words += [f"groups of {self.group_size}" * (self.group_size > 1), self.learner]
        return ", ".join(filter(None, [*words, self.design * (self.design not in ("test set", "10x5"))]))

    def _units(self, rng, rows):
        """Groups of unequal size. A population is drawn as single rows, which have the same distribution."""
        if rows or self.group_size == 1:
            return np.arange(rows or self.rows), None
        n_groups = self.rows // self.group_size
        groups = np.append(np.arange(n_groups), rng.integers(n_groups, size=self.rows - n_groups))
        return groups, groups

    def _noise(self, rng, units, columns, wide=False):
        """Unit variance, half of it shared within a group."""
        noise = rng.standard_normal((len(units), columns))
        if self.group_size > 1:
            noise = (noise + rng.standard_normal((units.max() + 1, columns))[units]) / np.sqrt(2)
        if self.shape == "skewed":  # log-normal, with a skewness of 1.75
            return (np.exp(noise / 2) - np.exp(1 / 8)) / np.sqrt(np.exp(1 / 2) - np.exp(1 / 4))
        return noise * np.where(wide, 2.0, 1.0).reshape(-1, 1) if self.shape == "unequal" else noise

    def draw(self, rng, columns, rows=None, strengths=(1.0,)):
        """`columns` features for each of `strengths`, independent given the target; the target; the groups."""
        units, groups = self._units(rng, rows)
        shift = SIGNALS[self.signal] * np.repeat(strengths, columns) / np.sqrt(columns)
        if self.prevalence is None:
            y = rng.standard_normal(units.max() + 1)[units]
            if self.learner:  # a learner's errors take the target's shape
                y = self._noise(rng, units, 1, rng.random(len(units)) < 0.3)[:, 0]
            return y[:, None] * shift + self._noise(rng, units, len(shift), y > 0.5), y, groups
        ill = rng.random(units.max() + 1) < self.prevalence
        while self.learner and ill.sum() < 2:  # nobody cross-validates on one event
            ill = rng.random(len(ill)) < self.prevalence
        y = ill.astype(int)[units]
        return y[:, None] * shift + self._noise(rng, units, len(shift), y == 1), y, groups

    def fixed_model(self, score):
        """The predictions of a fixed model that sees one column."""
        distance = SIGNALS[self.signal]
        if self.prevalence is None:
            return {"y_pred": score / distance}
        proba = expit(logit(self.prevalence) + max(distance, 0.5) * (score - distance / 2))
        return {"y_pred": (score > max(distance / 2, 0.5)).astype(int), "y_proba": proba}


class _Learner(BaseEstimator):
    """scikit-learn's own models spend most of a small fit checking their input, and the study makes millions."""

    def __init__(self, block=0):
        self.block = block

    def _columns(self, X):
        return X[:, self.block * N_FEATURES : (self.block + 1) * N_FEATURES]


class _Classifier(ClassifierMixin, _Learner):
    classes_ = np.array([0, 1])

    def predict_proba(self, X):
        risk = self._risk(self._columns(X))
        return np.column_stack([1 - risk, risk])

    def predict(self, X):
        return (self._risk(self._columns(X)) > 0.5).astype(int)


class LinearDiscriminant(_Classifier):
    def fit(self, X, y):
        X, share = self._columns(X), y.mean()
        self.coef_, self.intercept_ = np.zeros(N_FEATURES), 40 * share - 20
        if 0 < share < 1:
            means = np.array([(1 - y) @ X / (len(y) - y.sum()), y @ X / y.sum()])
            residuals = X - means[y]
            self.coef_ = np.linalg.solve(residuals.T @ residuals / (len(y) - 2), means[1] - means[0])
            self.intercept_ = logit(share) - means.mean(axis=0) @ self.coef_
        return self

    def _risk(self, X):
        return expit(X @ self.coef_ + self.intercept_)


class _Nearest:
    def fit(self, X, y):
        X = self._columns(X)
        self.points_, self.y_ = np.vstack([-2 * X.T, (X**2).sum(axis=1)]).astype(np.float32), y
        return self

    def _risk(self, X):
        X = np.column_stack([X, np.ones(len(X))]).astype(np.float32)
        nearest = [(X[start : start + 128] @ self.points_).argmin(axis=1) for start in range(0, len(X), 128)]
        return self.y_[np.concatenate(nearest)].astype(float)


class NearestClassifier(_Nearest, _Classifier):
    pass


class NearestRegressor(_Nearest, RegressorMixin, _Learner):
    def predict(self, X):
        return self._risk(self._columns(X))


class LeastSquares(RegressorMixin, _Learner):
    def fit(self, X, y):
        X = np.column_stack([self._columns(X), np.ones(len(X))])
        self.coef_ = np.linalg.solve(X.T @ X, X.T @ y)
        return self

    def predict(self, X):
        return self._columns(X) @ self.coef_[:-1] + self.coef_[-1]


def learner(world, block=0):
    if world.prevalence is None:
        return {"linear": LeastSquares, "1-NN": NearestRegressor}[world.learner](block)
    return {"linear": LinearDiscriminant, "1-NN": NearestClassifier}[world.learner](block)
