"""Tell whether columns that were taken by hand were chosen with the labels of the test rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from scipy.stats import rankdata
from sklearn.base import OneToOneFeatureMixin, clone
from sklearn.feature_selection import f_classif, f_regression

from .._utils._compat import safe_indexing
from .._utils._typing import Array, Data, FloatArray, IntArray
from ._fingerprints import bits_of
from ._scores import Score, Trial
from ._traces import Fit, Form, Picked, Site

RANKING_ATTRIBUTES = ("feature_importances_", "coef_", "scores_", "pvalues_", "ranking_", "support_", "k_feature_idx_")
RANKING_METHODS = ("get_support", "get_feature_names_out")
_FEWEST_COLUMNS = 8  # among fewer, the best ones are too easily chosen for other reasons


def unordered_keys(X: Data) -> Array:
    """A hash of each column's values that ignores their order, so that the hashes of its parts add up to it."""
    bits = bits_of(X).astype(np.uint64)
    return (bits * bits * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(9) ^ bits).sum(axis=0)


class Tested(NamedTuple):
    """A column that went through one of SciPy's tests."""

    pvalue: float
    name: str
    site: Site


def strengths_of(value: Any, name: str, fitted: Any) -> FloatArray:
    """A number for each column, higher for a better one, from what the script read of a fitted estimator."""
    if name in RANKING_METHODS:
        return fitted.get_support().astype(float)
    if name == "k_feature_idx_":
        return np.isin(np.arange(fitted.n_features), value).astype(float)
    table = np.abs(np.atleast_2d(value.toarray() if issparse(value) else np.asarray(value, dtype=float)))
    return np.nan_to_num(table.sum(axis=0) * (-1 if name in ("pvalues_", "ranking_") else 1), nan=-np.inf)


def refitted_strengths(template: Any, name: str, fit: Fit, X: Data, y: Array) -> FloatArray:
    for step in (step for step in fit.rows.steps if isinstance(step.template, OneToOneFeatureMixin)):
        X = clone(step.template).fit_transform(X, y) if hasattr(step.template, "transform") else X
    fitted = clone(template).fit(X, y)
    return strengths_of(getattr(fitted, name), name, fitted)


def function_strengths(output: Any) -> FloatArray:
    """From what a scoring function such as f_classif, or permutation_importance, returned."""
    if hasattr(output, "importances_mean"):
        return output.importances_mean
    return strengths_of(output[0] if isinstance(output, tuple) else output, "scores_", None)


@dataclass(frozen=True, eq=False)
class Ranking:
    """An order of the columns that the script learnt from labels."""

    name: str
    fit: Fit
    site: Site
    strengths: FloatArray
    rank: Callable[[Data, Array], FloatArray] | None  # does the same on other rows
    position: int = 0
    is_inferred: bool = False  # `rank` is an F test of values or ranks, which stands in for the script's own

    def places_of(self, pick: Picked) -> IntArray | None:
        """The positions in the wide table of the columns that were ranked."""
        assert pick.wide is not None
        known = {name: place for place, name in enumerate(pick.wide.names)}
        earlier = [step.fit.form.names for step in self.fit.rows.steps if step.fit]  # a scaler drops the names
        names = next((each for each in (self.fit.form.names, *earlier) if len(each) == len(self.strengths)), [])
        if names and known.keys() >= set(names):
            places = np.array([known[name] for name in names])
        else:
            places = np.arange(len(pick.wide.columns))
        return places if len(places) == len(self.strengths) else None

    def n_missed(self, pick: Picked) -> float:
        """How many of the picked columns are not among as many best ones. inf if this ranking cannot explain them."""
        if (places := self.places_of(pick)) is None:
            return np.inf
        is_picked = np.isin(places, pick.columns)
        if not 0 < (k := int(is_picked.sum())) < len(places) or k < len(pick.columns) / 2:
            return np.inf
        best = np.sort(self.strengths)[::-1]
        is_best = self.strengths > best[k] if best[k - 1] == best[-1] else self.strengths >= best[k - 1]
        return float(np.sum(is_picked & ~is_best)) if is_best.sum() <= 2 * k else np.inf

    def chosen(self, pick: Picked, X: Data, y: Array) -> IntArray:
        """As many columns, chosen in the same way on these rows. Those that were not ranked stay."""
        places = self.places_of(pick)
        assert places is not None and self.rank is not None
        best = np.argsort(-self.rank(safe_indexing(X, places, axis=1), y), kind="stable")
        return np.union1d(places[best[: np.isin(places, pick.columns).sum()]], np.setdiff1d(pick.columns, places))


def ranking_behind(pick: Picked, trial: Trial, rankings: Sequence[Ranking]) -> Ranking | None:
    """The ranking that explains the pick best. Of equally good ones, it is the last before the trial."""
    earlier = [ranking for ranking in rankings if ranking.position < trial.position][::-1]
    best = min(earlier, key=lambda ranking: ranking.n_missed(pick), default=None)
    k = len(pick.columns)
    return best if best and best.n_missed(pick) <= min(k, len(best.strengths) - k) // 5 else None


def _association(X: Data, y: Array, *, has_classes: bool, of_ranks: bool) -> FloatArray:
    """The F statistic, which orders columns as t tests and correlations do or, of ranks, as rank tests do."""
    if not issparse(X):
        X = np.asarray(X, dtype=float)
        X = np.where(np.isnan(X), np.nanmean(X, axis=0), X)
    if of_ranks:
        X, y = rankdata(X, axis=0), y if has_classes else rankdata(y)
    return np.nan_to_num((f_classif if has_classes else f_regression)(X, y)[0], nan=-np.inf)


def _by_association(X: Data, y: Array, fit: Fit, has_classes: bool, site: Site) -> Iterator[Ranking]:
    """The rankings that a script could have computed by itself."""
    for of_ranks in (False, True)[: 1 if issparse(X) else 2]:
        rank = partial(_association, has_classes=has_classes, of_ranks=of_ranks)
        yield Ranking("a ranking by association with the target", fit, site, rank(X, y), rank, is_inferred=True)


def _by_tests(X: Data, fit: Fit, has_classes: bool, tested: Mapping[int, Tested]) -> Ranking | None:
    """The ranking by the p-values of the columns that were tested on all the rows."""
    tests = [tested.get(key) for key in unordered_keys(X).tolist()] if tested and not issparse(X) else []
    if (some := next(filter(None, tests), None)) is None:
        return None
    strengths = np.nan_to_num([-test.pvalue if test else -2.0 for test in tests], nan=-2.0)
    of_ranks = some.name not in ("ttest_ind", "f_oneway", "pearsonr", "pointbiserialr")

    def rank(X: Data, y: Array) -> FloatArray:
        return np.where(strengths > -2, _association(X, y, has_classes=has_classes, of_ranks=of_ranks), -np.inf)

    return Ranking(some.name, fit, some.site, strengths, rank, is_inferred=True)


def _of_one_sign(ranking: Ranking, sign: int, X: Data, y: Array) -> Ranking:
    """The same among the columns that rise with the target, or among those that fall, as `r > 0.3` keeps them."""

    def masked(strengths: FloatArray, X: Data, y: Array) -> FloatArray:
        values, target = np.asarray(X, dtype=float), rankdata(y)
        return np.where(sign * np.nansum(values * (target - target.mean())[:, None], axis=0) > 0, strengths, -np.inf)

    rank = ranking.rank
    assert rank is not None
    return replace(ranking, strengths=masked(ranking.strengths, X, y), rank=lambda X, y: masked(rank(X, y), X, y))


def unseen_ranking(
    pick: Picked, score: Score, X: Data, y: Array, called: Site | None, tested: Mapping[int, Tested]
) -> Ranking | None:
    """A ranking on all the rows of the source, `X`, that explains the pick although no estimator made it.

    The best columns may have been chosen for other reasons, so the training rows alone must choose differently: in
    one column if a test or a correlation was seen to be `called` on all the rows, and otherwise in two.
    """
    assert pick.wide is not None
    k, has_classes = len(pick.columns), score.classes is not None
    columns = {name: np.asarray(X[name]) for name in pick.wide.names}
    names = [name for name, values in columns.items() if values.dtype.kind in "biuf" and not np.array_equal(values, y)]
    numbers, fit = X[names] if names else X, replace(score.first.fit, form=Form(issparse(X), names))
    by_tests = _by_tests(numbers, fit, has_classes, tested)
    rankings = list(filter(None, (by_tests, *_by_association(numbers, y, fit, has_classes, called or fit.site))))
    signs = (1, -1) if (called or by_tests) and not issparse(X) and y.dtype.kind in "biuf" else ()
    for ranking in chain(rankings, (_of_one_sign(each, sign, numbers, y) for each in rankings for sign in signs)):
        if len(ranking.strengths) < _FEWEST_COLUMNS or k < 2 or (n_missed := ranking.n_missed(pick)) > k // 10:
            continue
        for rows in (trial.fit.rows.rows[trial.fit.rows.rows >= 0] for trial in score.trials[:20]):
            n_changed = len(np.setdiff1d(pick.columns, ranking.chosen(pick, safe_indexing(X, rows), y[rows])))
            if n_changed >= n_missed + (1 if called or (by_tests and ranking.name == by_tests.name) else 2):
                return ranking
    return None
