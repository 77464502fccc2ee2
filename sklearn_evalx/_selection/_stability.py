"""Which columns are real, with a false discovery rate."""

import math
import warnings
from copy import deepcopy
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from .._inference._method import Explanation
from .._inputs import check_aligned, check_count, check_number, column_names, count_rows, draw_seed
from .._models._structure import is_estimator, parts
from .._record._declared import BY_ROW, Declared, read_by_row
from .._table import Table, Value
from .._utils._compat import safe_indexing
from .._utils._optional import require
from .._utils._text import counted, listing
from .._utils._typing import Array, BoolArray, Data, FloatArray, IntArray, Seed
from ..exceptions import EvalxWarning
from ..splitters import RepeatedStratifiedCV
from ._association import Association, target_columns
from ._chance import AGREEMENT, STABILITY_SELECTION, agreement, q_values, shuffles
from ._support import as_mask, refuse_unsafe, support_of

_FEWEST_CHOSEN = 5  # in each half, by the default selector
_FEWEST_UNITS = 4
_SHARING = 0.8  # the correlation from which two columns are said to share their votes
_FEWEST_LISTED, _MOST_LISTED = 10, 60
_MOST_CELLS = 2 * 10**9  # of the masks, one byte each


def refuse_two_factors(declared: Declared) -> None:
    if declared.crossed or (declared.series and declared.groups is None and len(declared.series.labels) > 1):
        raise ValueError(
            "StabilitySelector shuffles one kind of group, and these rows are related in two ways, by crossed groups "
            "or by series and times. The other would make noise look real. Average the rows over it, or use another "
            "selector."
        )


def _choices(selector: Any, X: Data, y: Data, donors: IntArray, halves: BoolArray, seed: int) -> BoolArray:
    """The selector's mask in each half, when each row takes the target of its donor."""
    masks, rng = [], np.random.default_rng(seed)
    for rows in map(np.flatnonzero, halves):
        part, target = safe_indexing(X, rows), safe_indexing(y, donors[rows])
        target = target.set_axis(part.index) if hasattr(target, "iloc") and hasattr(part, "iloc") else target
        if is_estimator(selector):
            fresh = clone(selector)
            for each, _ in parts(fresh):
                if vars(each).get("random_state", 0) is None:
                    each.random_state = int(rng.integers(2**31))
            masks.append(support_of(fresh.fit(part, target), X.shape[1]))
        else:
            names = np.array(column_names(X), dtype=object) if column_names(X) else None
            masks.append(as_mask(deepcopy(selector)(part, target), part, X.shape[1], names, may_be_empty=True))
    return np.array(masks)


class StabilitySelector(SelectorMixin, BaseEstimator):
    """Feature selector that keeps the columns which beat chance, at a given false discovery rate.

    Columns are selected in pairs of disjoint, stratified halves of the rows, and again on shuffled targets. The method
    is our own. It may keep no column, which is an answer: :class:`PipelineSafeSelector` then predicts without skill.

    Parameters
    ----------
    selector : estimator or callable, optional
        Anything that :class:`PipelineSafeSelector` takes. A column's evidence is then how often it is chosen. By
        default, it is the column's own association with the target on all the rows, and each half chooses as many
        columns as are kept, or five. That finds the most, and needs no guess at their number.
    fdr : float, default=0.1
        The expected share of the kept columns that have nothing to do with the target. A column that is correlated
        with a cause does have to do with it.
    n_pairs : int, default=15
        The number of pairs of halves.
    n_permutations : int, optional
        The number of shuffled targets: by default 199, or 19 with a ``selector``, which is fitted 2 × ``n_pairs``
        times for each. The smallest q-value of a lone column is 1 / (``n_permutations`` + 1), so the default rises if
        ``fdr`` is lower.
    task : {'auto', 'classification', 'regression'}, default='auto'
        Whether whole numbers in ``y`` are classes or amounts. ``'auto'`` follows the model in :func:`evaluate` and
        :class:`PipelineSafeSelector`, and otherwise the values.
    n_jobs : int, optional
        How many targets the ``selector`` is run on at once.
    random_state : int, optional
        Seeds the halves, the shuffles, and the ``selector`` if it has no seed.

    Attributes
    ----------
    support_ : ndarray of bool of shape (n_features,)
        The columns with a q-value of at most ``fdr``, and those that the selector keeps whatever the target.
    frequencies_ : ndarray of shape (n_features,)
        The share of the halves in which each column was chosen.
    qvalues_ : ndarray of shape (n_features,)
        The lowest false discovery rate at which each column is kept. It is 1 for a column that is forced in.
    stability_ : Estimate
        How much of a selection another study of half this size would find again, beyond chance: 0 for nothing, and 1
        for all. Columns that are forced in do not count.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if all were text.

    See Also
    --------
    PipelineSafeSelector : Join it to a model.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = np.random.default_rng(0).normal(size=(80, 500)), np.arange(80) % 2
    >>> X[:, :3] += 1.5 * y[:, None]
    >>> StabilitySelector(fdr=0.05, random_state=0).fit(X, y).get_support(indices=True).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        selector: Any = None,
        *,
        fdr: float = 0.1,
        n_pairs: int = 15,
        n_permutations: int | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.selector = selector
        self.fdr = fdr
        self.n_pairs = n_pairs
        self.n_permutations = n_permutations
        self.task = task
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _halves(self, y: Data, groups: IntArray | None, n_pairs: int, rng: np.random.Generator) -> BoolArray:
        """A mask of the rows of each half, the two of a pair following one another."""
        n_rows = count_rows(y, "y")
        if (n_units := n_rows if groups is None else len(np.unique(groups))) < _FEWEST_UNITS:
            unit = "sample" if groups is None else "group"
            raise ValueError(
                f"Two halves need at least {_FEWEST_UNITS} {unit}s, and there are {counted(n_units, unit)}."
            )
        halves = np.zeros((2 * n_pairs, n_rows), dtype=bool)
        with warnings.catch_warnings():  # that a half lacks a class of one row
            warnings.simplefilter("ignore", EvalxWarning)
            splitter = RepeatedStratifiedCV(2, n_pairs, task=self.task, random_state=int(rng.integers(2**31)))
            for half, (_, rows) in zip(halves, splitter.split(halves.T, y, groups), strict=True):
                half[rows] = True
        return halves

    def fit(self, X: Data, y: Data, groups: Data = None) -> "StabilitySelector":
        """Select the columns.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, n_features)
            The columns to choose from.
        y : array-like of shape (n,) or (n, n_columns)
            Classes, numbers, a table of either, or a :func:`survival_target`.
        groups : array-like of shape (n,), optional
            The patient of each row. Halves and shuffles keep groups whole. Only within up to eight groups of 20 rows or
            more, such as sites, are rows taken to be independent. Inside :func:`evaluate`, its groups are used or,
            under ``time=``, its times. Crossed groups, panels and a target that is autocorrelated in time are refused.

        Returns
        -------
        StabilitySelector
            The fitted selector.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> StabilitySelector(random_state=0).fit(*load_iris(return_X_y=True)).support_.tolist()
        [True, True, True, True]
        """
        refuse_unsafe(self.selector)
        n_pairs, groups = getattr(self.n_pairs, "pairs_and_groups", lambda given: (self.n_pairs, given))(groups)
        fdr, n_pairs = check_number(self.fdr, "fdr", 0, 1), check_count(n_pairs, "n_pairs")
        usual = max(199 if self.selector is None else 19, math.ceil(1 / fdr) - 1)
        n_shuffles = usual if self.n_permutations is None else check_count(self.n_permutations, "n_permutations")
        if y is None:
            raise ValueError("StabilitySelector requires y to be passed, but the target y is None.")
        given, finite = X, not get_tags(self).input_tags.allow_nan
        X = validate_data(self, X, accept_sparse="csr", dtype="numeric" if finite else None, ensure_all_finite=finite)
        y = y if hasattr(y, "shape") else np.asarray(y)
        check_aligned({"X": given if hasattr(given, "iloc") else X, "y": y, "groups": groups})
        n_in_halves = 1 + (min(n_shuffles, 19) if self.selector is None else n_shuffles)
        if n_in_halves * 2 * n_pairs * X.shape[1] > _MOST_CELLS:
            raise ValueError(
                f"Columns × halves × permutations exceed {_MOST_CELLS:,}. Lower n_pairs or n_permutations."
            )

        declared = read_by_row(dict.fromkeys(BY_ROW) | {"groups": groups})
        refuse_two_factors(declared)
        rng, codes = np.random.default_rng(draw_seed(self.random_state)), declared.group_codes
        halves, (target, self._target_names) = self._halves(y, codes, n_pairs, rng), target_columns(y, self.task)
        association = Association(_as_numbers(X), target)
        donors = np.vstack([np.arange(len(target)), shuffles(target, codes, n_shuffles, rng)])
        evidence = association.strength(donors)
        # The halves move with the targets, so that they stay stratified.
        if self.selector is None:
            n_kept = np.count_nonzero(q_values(evidence[0], evidence[1:]) <= fdr)
            k = min(max(int(n_kept), _FEWEST_CHOSEN), max(X.shape[1] // 2, 1))
            chosen = np.array(
                [_strongest(association.strength(each[None], halves[:, each]), k) for each in donors[:n_in_halves]]
            )
        else:
            rows = given if hasattr(given, "columns") else X
            tasks = (
                delayed(_choices)(self.selector, rows, y, each, halves[:, each], int(rng.integers(2**31)))
                for each in donors
            )
            chosen = np.array(Parallel(self.n_jobs)(tasks))
            evidence = chosen.sum(axis=1) + evidence / (2 * association.basis.shape[1])  # association only breaks ties

        self._is_forced: Any = chosen.all(axis=(0, 1)) & (self.selector is not None)
        is_free, frequencies = ~self._is_forced, chosen.mean(axis=1)
        self.frequencies_, self.qvalues_ = frequencies[0], np.ones(X.shape[1])
        self.qvalues_[is_free] = q_values(evidence[0, is_free], evidence[1:, is_free])
        if self.selector is not None:
            self.qvalues_[self.frequencies_ == 0] = 1
        self.support_ = (self.qvalues_ <= fdr) | self._is_forced
        self.stability_ = agreement(chosen[..., is_free].reshape(len(chosen), n_pairs, 2, int(is_free.sum())))
        self._by_chance = -np.sort(-frequencies[1:, is_free], axis=1)[:, :1000]
        self._correlations = association.correlations()
        self._listed = np.lexsort((-evidence[0], self.qvalues_, ~self.support_))[
            : max(self.support_.sum(), _FEWEST_LISTED)
        ]
        self._sharing = _correlated(association.X, self._listed[:_MOST_LISTED], np.flatnonzero(self.frequencies_))
        return self

    def _get_support_mask(self) -> BoolArray:
        check_is_fitted(self)
        return self.support_

    def summary(self) -> Table:
        """List the kept columns, and the next best if there are fewer than ten.

        Returns
        -------
        Table
            One record for each ``feature``, with whether it is ``selected``, its ``frequency``, its ``qvalue``, its
            ``direction`` (1 if it rises with what ``association`` names, and -1 if it falls), and the columns that it
            is ``correlated_with``.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> selector = StabilitySelector(random_state=0).fit(*load_diabetes(return_X_y=True, as_frame=True))
        >>> selector.summary()["feature"][:2]
        ['bmi', 's5']
        """
        return self._summary(getattr(self, "feature_names_in_", None))

    def _summary(self, names: Any) -> Table:
        check_is_fitted(self)
        names = [f"x{i}" for i in range(self.n_features_in_)] if names is None else list(names)
        records, layout = [], list[list[Any]]([["feature", "selected", "frequency", "q-value", "association"]])
        for column in self._listed.tolist():
            strongest = int(np.abs(self._correlations[:, column]).argmax())
            direction, others = int(np.sign(self._correlations[strongest, column])), self._sharing.get(column, [])
            row: dict[str, Any] = {"feature": names[column], "selected": bool(self.support_[column])}
            row |= {"frequency": float(self.frequencies_[column]), "qvalue": float(self.qvalues_[column])}
            row |= {"direction": direction, "association": self._target_names[strongest]}
            records.append(row | {"correlated_with": ", ".join(names[other] for other in others)})
            note = (
                f"It is correlated with {listing([names[other] for other in others], most=3)}, so they share their "
                "votes."
            )
            frequency = Value(row["frequency"], footnotes=(note,) if others else ())
            kept = "forced in" if self._is_forced[column] else "yes" if row["selected"] else "no"
            words = f"{'rises' if direction > 0 else 'falls'} with {row['association']}" if direction else ""
            layout.append([row["feature"], kept, frequency, row["qvalue"], words])
        n_found = np.count_nonzero(self.support_ & ~self._is_forced)
        notes = [f"Stability between disjoint halves: {str(self.stability_).removeprefix('stability = ')}"]
        if len(records) > _MOST_LISTED:
            notes.append(f"The first {_MOST_LISTED} of {len(records):,} are shown.")
        return Table(
            records,
            _caption=f"At a false discovery rate of {self.fdr:g}, {n_found:,} of {len(names):,} columns beat chance.",
            _notes=notes,
            _layout=layout[: _MOST_LISTED + 1],
            _explanation=Explanation.of(STABILITY_SELECTION, AGREEMENT),
        )

    def plot(self, ax: Any = None) -> Any:
        """Draw the highest frequencies, against those that shuffled targets give at the same rank.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.

        Examples
        --------
        >>> from sklearn.datasets import load_wine
        >>> StabilitySelector(random_state=0).fit(*load_wine(return_X_y=True)).plot().get_xlabel()
        'Rank of the column'
        """
        check_is_fitted(self)
        ax = ax or require("matplotlib.pyplot", "StabilitySelector.plot").subplots()[1]
        free = np.flatnonzero(~self._is_forced)
        top = free[np.argsort(-self.frequencies_[free], kind="stable")][: min(max(3 * self.support_.sum(), 30), 1000)]
        ranks, chance = np.arange(1, len(top) + 1), self._by_chance[:, : len(top)]
        ax.fill_between(ranks, chance.min(axis=0), chance.max(axis=0), color="0.85", label="Chance: shuffled targets")
        ax.plot(ranks, np.median(chance, axis=0), color="0.4", linestyle="--")
        for label, is_shown, face in (
            ("Selected", self.support_[top], "C0"),
            ("Not selected", ~self.support_[top], "white"),
        ):
            ax.plot(
                ranks[is_shown], self.frequencies_[top][is_shown], "o", color="C0", markerfacecolor=face, label=label
            )
        ax.set(xlabel="Rank of the column", ylabel="Share of the halves that chose it", ylim=(-0.03, 1.03))
        ax.legend()
        return ax

    def get_metadata_routing(self) -> Any:
        """Say that ``fit`` requests ``groups``.

        Returns
        -------
        MetadataRequest
            The request.

        Examples
        --------
        >>> StabilitySelector().get_metadata_routing().fit.requests
        {'groups': True}
        """
        request = MetadataRequest(owner=type(self).__name__)
        if self.n_pairs is not None:  # None while `evaluate` tries which other parts groups can reach
            request.fit.add_request(param="groups", alias=True)
        return request

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inner = get_tags(self.selector).input_tags if hasattr(self.selector, "__sklearn_tags__") else None
        tags.input_tags.sparse = inner.sparse if inner else True
        tags.input_tags.allow_nan = inner.allow_nan if inner else self.selector is not None
        tags.input_tags.positive_only = bool(inner and inner.positive_only)
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _numbers_or_codes(column: Array) -> FloatArray:
    try:
        return column.astype(float)
    except (TypeError, ValueError):
        return np.unique(column.astype(str), return_inverse=True)[1].astype(float)


def _as_numbers(X: Data) -> Data:
    """X for the associations. A given selector may take gaps, which count as the mean, and text, as its codes."""
    if issparse(X):
        return X
    X = np.column_stack(list(map(_numbers_or_codes, X.T))) if X.dtype.kind in "OU" else np.asarray(X, dtype=float)
    is_known = np.isfinite(X)
    return (
        X
        if is_known.all()
        else np.where(is_known, X, np.where(is_known, X, 0).sum(axis=0) / is_known.sum(axis=0).clip(1))
    )


def _strongest(strength: FloatArray, k: int) -> BoolArray:
    """A mask of the k highest values in each row, without those that are 0."""
    return (strength >= np.partition(strength, -k, axis=1)[:, [-k]]) & (strength > 0)


def _correlated(X: Data, columns: IntArray, others: IntArray) -> dict[int, list[int]]:
    """For each of the `columns`, those of the `others` that it is closely correlated with, from the closest."""
    first, second = (X[:, each].toarray() if issparse(X) else X[:, each] for each in (columns, others))
    first, second = (each - each.mean(axis=0) for each in (first, second))
    r = np.abs(first.T @ second) / np.outer(*(np.linalg.norm(each, axis=0).clip(1e-150) for each in (first, second)))
    r[columns[:, None] == others] = 0
    return {
        int(c): others[np.argsort(-row)[: np.count_nonzero(row >= _SHARING)]].tolist()
        for c, row in zip(columns, r, strict=True)
    }
