"""A model that came fitted, and shows that it was fitted on the rows that now test it."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import chdtr
from sklearn.pipeline import Pipeline

from .._models._structure import estimators_in, wrapped_model
from .._record._findings import Finding
from .._targets._response import Outcome
from .._utils._compat import first_histogram_leaves
from .._utils._typing import Array, Data
from ._check import Case, Check
from ._columns import read_columns

_FEWEST_ROWS, _MOST_STORED, _MOST_MEMBERS = 20, 2000, 8
_LEAST_DISTINCT = 0.98  # of the rows; where more repeat, new rows also repeat the training rows
_LEAST_FOUND = 0.1
_BY_CHANCE = 1e-6  # that new rows come so close to solving a linear model's equations
_STORED_ROWS = ("support_vectors_", "X_fit_", "X_train_")


def _is_distinct(X: Array) -> bool:
    return X.shape[1] > 1 and len(np.unique(X, axis=0)) >= _LEAST_DISTINCT * len(X)


def _is_designed(X: Array) -> bool:
    """Whether each column repeats its levels equally often, as a replicate of an experiment would again."""
    counts = (np.unique(column, return_counts=True)[1] for column in X.T)
    return all(each.min() == each.max() > 1 for each in counts)


def _stores_the_rows(step: Any, X: Array) -> bool:
    """Whether a model that keeps training rows, as nearest neighbours and kernel methods do, has many of these."""
    stored = next((rows for name in _STORED_ROWS if isinstance(rows := getattr(step, name, None), np.ndarray)), None)
    if hasattr(step, "kneighbors"):
        distances = step.kneighbors(X[:_MOST_STORED], 2)[0]
        is_found = distances[:, 0] <= 1e-4 * np.median(distances[:, 1])
    elif stored is not None and stored.shape[1:] == X.shape[1:]:
        some, among = sorted((stored, X), key=len)
        known = {row.tobytes() for row in among.astype(np.float32)}
        is_found = np.array([row.tobytes() in known for row in some[:_MOST_STORED].astype(np.float32)])
    else:
        return False
    return is_found.sum() >= max(5, _LEAST_FOUND * len(is_found)) and _is_distinct(X)


def _has_the_means(step: Any, X: Array) -> bool:
    """Whether the columns' means that a scaler, PCA, LDA or naive Bayes has learnt are those of these rows."""
    means = getattr(step, "mean_", getattr(step, "xbar_", None))
    if hasattr(step, "theta_") and hasattr(step, "class_count_"):
        means = np.average(step.theta_, axis=0, weights=step.class_count_)
    if means is None or np.shape(means) != X.shape[1:]:
        return False
    actual, spread = np.nanmean(X, axis=0), np.nanstd(X, axis=0)
    # Rows that were centred beforehand, or laid out on a grid, have the same means as any others.
    is_telling = (np.abs(actual) > 1e-4 * spread) & (np.abs(actual - np.nanmedian(X, axis=0)) > 1e-4 * spread)
    if np.count_nonzero(is_telling) < 2:
        return False
    return bool((np.abs(means - actual) <= 1e-5 * spread + 1e-9).all())


def _fills_the_leaves(step: Any, X: Array, given: Data) -> bool:
    """Whether these rows fall into the leaves of the first tree in just the numbers that its training rows did."""
    if hasattr(step, "get_booster"):  # XGBoost, whose first tree gives every row the same cover
        tree = step.get_booster().get_dump(with_stats=True)[0]
        covers = {int(leaf): float(cover) for leaf, cover in re.findall(r"(\d+):leaf=.*cover=(\S+)", tree)}
        sizes = np.bincount(
            step.apply(given, iteration_range=(0, 1)).reshape(len(X), -1)[:, 0].astype(int), minlength=max(covers) + 1
        )
        shares = np.array(list(covers.values())) / sum(covers.values())
        return len(covers) > 4 and np.allclose(sizes[list(covers)], shares * len(X), rtol=0, atol=0.1)
    if (first := first_histogram_leaves(step)) is not None:
        stages = getattr(step, "staged_decision_function", step.staged_predict)(given)
        values, sizes = np.unique(next(stages).reshape(len(X), -1)[:, 0], return_counts=True)
        by_value = np.bincount(np.unique(first["value"], return_inverse=True)[1], first["count"])
        return len(values) > 2 and np.array_equal(sizes, by_value)
    if hasattr(step, "booster_") and hasattr(step.booster_, "trees_to_dataframe"):  # LightGBM
        nodes, counts = [step.booster_.dump_model(1)["tree_info"][0]["tree_structure"]], {}
        for node in nodes:
            nodes += [node[side] for side in ("left_child", "right_child") if side in node]
            counts[node.get("leaf_index")] = node.get("leaf_count")
        leaves = np.bincount(step.booster_.predict(X, pred_leaf=True, num_iteration=1).reshape(len(X), -1)[:, 0])
        return len(leaves) > 4 and all(counts[leaf] == count for leaf, count in enumerate(leaves.tolist()))
    members = getattr(step, "estimators_", [step])
    tree = members.flat[0] if isinstance(members, np.ndarray) else members[0]
    if not hasattr(tree, "tree_") or tree.tree_.n_leaves < 4 or hasattr(step, "estimators_features_"):
        return False
    rows = np.unique(step.estimators_samples_[0]) if hasattr(step, "estimators_samples_") else np.arange(len(X))
    if rows.max() >= len(X):
        return False
    is_leaf = tree.tree_.children_left < 0
    sizes = np.bincount(tree.apply(X[rows].astype(np.float32)), minlength=len(is_leaf))
    return bool((sizes == tree.tree_.n_node_samples)[is_leaf].all())


def _cuts_between_the_rows(step: Any, X: Array) -> bool:
    """Whether trees cut exactly halfway between values of these rows, in whatever order they now come."""
    members = getattr(step, "estimators_", ())
    trees = [each.tree_ for each in islice(getattr(members, "flat", members), 30) if hasattr(each, "tree_")]
    cuts = {
        cut
        for tree in trees
        for is_top in [(tree.children_left >= 0) & (8 * tree.n_node_samples > tree.n_node_samples[0])]
        for cut in zip(tree.feature[is_top], tree.threshold[is_top], strict=True)
    }
    halfway, by_chance = [], []
    values_of = cache(lambda column: np.unique(X[:, column].astype(np.float32)).astype(float))
    for column, cut in list(cuts)[:100]:
        values = values_of(column)
        near = values[max(values.searchsorted(cut) - 50, 0) :][:100]
        halfway.append(np.isin(2 * cut - near, near).any())
        # New rows share values that repeat. Rounded ones are halfway anywhere, also where a cut is moved by one gap.
        moved = 2 * cut + 2 * np.diff(near, prepend=near[0])[len(near) // 2]
        is_rounded = np.abs(np.add.outer(near, near) - moved).min() <= 4e-7 * np.abs(near).max()
        by_chance.append(is_rounded or len(values) < _LEAST_DISTINCT * len(X))
    is_telling = ~np.array(by_chance, dtype=bool)
    return is_telling.sum() >= max(_FEWEST_ROWS, len(halfway) / 2) and np.mean(np.array(halfway)[is_telling]) > 0.9


def _solves_the_equations(step: Any, X: Array, outcome: Outcome) -> bool:
    """Whether a linear model's residuals are uncorrelated with the columns, but for the pull of its penalty.

    That is what fitting achieves on the training rows, and what sampling noise spoils on any others.
    """
    coefficients = np.ravel(getattr(step, "coef_", ()))
    if len(coefficients) != X.shape[1] or (outcome.labels and not hasattr(step, "predict_proba")):
        return False
    fitted = step.predict_proba(X)[:, 1] if outcome.labels else np.ravel(step.predict(X))
    truth = np.array(outcome.labels)[outcome.values] == step.classes_[1] if outcome.labels else outcome.values
    used = np.flatnonzero(coefficients)[: min(len(X) // 4, 50)]
    terms = (truth - fitted)[:, None] * np.column_stack([np.ones(len(X)), X[:, used]])
    penalties = np.vstack([[0, 0], np.column_stack([coefficients[used], np.sign(coefficients[used])])])
    variances, axes = np.linalg.eigh(np.atleast_2d(terms.T @ terms))
    is_kept = variances > 1e-10 * variances.max()
    whiten = (axes[:, is_kept] / np.sqrt(variances[is_kept])).T
    gradient = whiten @ terms.sum(axis=0)
    pulls, _, rank, _ = np.linalg.lstsq(whiten @ penalties, gradient, rcond=None)
    df = len(gradient) - rank
    return df > 0 and bool(chdtr(df, np.square(gradient - whiten @ penalties @ pulls).sum()) < _BY_CHANCE)


def _steps(model: Any, X: Data) -> Iterator[tuple[Any, Data]]:
    """Each fitted step of the model, with X as that step is given it."""
    while (inner := wrapped_model(model)) is not None:
        if isinstance(model, Pipeline):
            for _, step in model.steps[:-1]:
                if hasattr(step, "transform"):
                    yield step, X
                    X = step.transform(X)
        elif hasattr(type(model), "_estimator_input"):
            X = model._estimator_input(X)
        model = inner
    yield model, X
    # Such as the members of a vote or a stack, or the model whose threshold was tuned or whose scores were calibrated.
    learnt = [value for name, value in vars(model).items() if name.endswith("_")]
    learnt += [each.estimator for each in getattr(model, "calibrated_classifiers_", ())]
    for member in islice(estimators_in(learnt), _MOST_MEMBERS):
        if getattr(member, "n_features_in_", None) == getattr(model, "n_features_in_", 0):
            yield from _steps(member, X)


def _evidence(model: Any, X: Data, outcomes: Sequence[Outcome]) -> str | None:
    """What shows that the model was fitted on these rows, in words, or None."""
    for step, given in _steps(model, X):
        columns = read_columns(given)
        if columns is None or issparse(columns.values) or (columns.kinds != "number").any():
            continue
        values, name = np.asarray(columns.values, dtype=float), type(step).__name__
        if _stores_the_rows(step, values):
            return f"its {name} holds copies of them"
        if _has_the_means(step, values):
            return f"its {name} has learnt exactly their means"
        if not _is_designed(values) and _fills_the_leaves(step, values, given):
            return f"they fill the leaves of its {name} exactly as its training rows did"
        if not hasattr(step, "estimators_features_") and _cuts_between_the_rows(step, values):
            return f"the trees of its {name} cut exactly halfway between their values"
        if len(outcomes) == 1 and _solves_the_equations(step, values, outcomes[0]):
            return f"the coefficients of its {name} are the best possible for them"
    return None


class TestedOnTrainingRows(Check):
    """Under ``cv="prefit"``, a model shows that it was fitted on the tested rows: by the rows or means that it keeps,
    its trees' leaves and cuts, or its coefficients. Other models show nothing."""

    code, needs, order = "row_overlap", ("prefit",), 10

    def find(self, case: Case) -> Iterator[Finding]:
        for name, model in case.prefit.items() if case.n_rows >= _FEWEST_ROWS else ():
            evidence = None
            # These are questions that the user's model was never meant to answer.
            with suppress(Exception), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                evidence = _evidence(model, case.X, case.outcomes)
            if evidence:
                yield self.finding(
                    f"{name} seems to have been fitted on the rows that test it: {evidence}.",
                    "Pass rows that it never saw, or leave cv out, so that it is fitted anew in each fold.",
                )
