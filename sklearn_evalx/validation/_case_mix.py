"""How the rows of a validation differ from those on which a model was developed."""

import operator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csc_array, hstack
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from .._analysis._description import as_categories_if_binary, commonest_categories
from .._analysis._estimates import estimate
from .._inference._method import Method, cited
from .._inference._results import Estimate, after_methods
from .._inputs import check_level, column_names, suggestion
from .._inputs._features import Feature, read_features
from .._measures._measure import find_measure
from .._record._findings import LEAKS
from .._report.tables._case_mix import MOST_CATEGORIES, case_mix_table
from .._table import Table
from .._utils import _text
from .._utils._typing import Data, Seed
from ..splitters import RepeatedStratifiedCV
from ._evaluate import evaluate

_N_FOLDS = 5
_FREE_COLUMNS = 50  # `benchmarks/designs.py --part membership` shows that the AUC hardly depends on it
_MEMBERSHIP = Method(
    "membership_model",
    "design",
    "A logistic regression tells the validation rows from the development rows, as a membership model ({}). By our "
    "own choice it has a ridge penalty on the standardized columns and a marker for each missing value, it is given "
    "no outcome unless that is a column, and its AUC is cross-validated.",
    cited("debray_2015"),
)


@dataclass(frozen=True, repr=False, eq=False)
class CaseMix:
    """The validation data beside the development data.

    Get one from :func:`~sklearn_evalx.case_mix`.

    Attributes
    ----------
    table : Table
        One record for each column: ``feature``, ``category``, ``development_mean``, ``development_sd``,
        ``development_missing``, the same three of ``validation``, and ``standardized_difference``, which is validation
        minus development. For a column of categories, the record is of the ``category`` that differs most, and a mean
        is its share. Printing it shows every category.
    membership_auc : Estimate
        How well a logistic regression tells the two apart. Near 0.5, the validation repeats the development and tests
        reproducibility. Near 1, it tests whether the model can be carried to other people.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X = load_diabetes(as_frame=True).data
    >>> case_mix(X[X.age < 0], X[X.age >= 0]).membership_auc.low > 0.9
    True
    """

    table: Table
    membership_auc: Estimate

    def _sentence(self) -> str:
        auc = self.membership_auc
        return (
            f"A model tells the two apart with an AUC of {_text.with_interval(auc.estimate, auc.low, auc.high)}, "
            "where 0.5 is no better than chance."
        )

    def __repr__(self) -> str:
        return f"{self.table!r}\n{self._sentence()}"

    def _repr_html_(self) -> str:
        return f"{self.table._repr_html_()}<p>{self._sentence()}</p>"


def _kind(feature: Feature) -> str:
    if feature.unit:
        return "durations"
    if feature.is_date:
        return "dates"
    return "numbers" if feature.categories is None else "categories"


def _as_categories(feature: Feature) -> Feature:
    """The feature with each distinct value as a category."""
    if feature.categories is not None:
        return feature
    distinct = np.unique(feature.values[~feature.is_missing])
    codes = np.where(feature.is_missing, np.nan, distinct.searchsorted(feature.values))
    return replace(feature, values=codes, categories=distinct.tolist())


def _stacked(first: Feature, second: Feature) -> Feature:
    """One column with the rows of `first` and then of `second`, whose categories share one coding."""
    present = [feature for feature in (first, second) if not feature.is_missing.all()] or [first]
    if {_kind(feature) for feature in present} in ({"numbers"}, {"dates"}, {"durations"}):
        return as_categories_if_binary(replace(present[0], values=np.append(first.values, second.values)))
    sides = [_as_categories(first), _as_categories(second)]
    categories = list(dict.fromkeys(category for side in sides for category in side.categories or ()))
    if any(feature.is_date or feature.unit for feature in present) or (
        len({_kind(feature) for feature in present}) > 1 and any(isinstance(each, str) for each in categories)
    ):
        raise ValueError(
            f"The column {first.name!r} holds {_kind(first)} in X_development and {_kind(second)} in X_validation. "
            "Give it the same type in both, with missing values as NaN or None."
        )
    if len({isinstance(feature.categories[0], str) for feature in present if feature.categories}) > 1:
        raise ValueError(
            f"The categories of the column {first.name!r} are text in only one of X_development and X_validation, so "
            "none would match. Give them the same type in both."
        )
    place = {category: code for code, category in enumerate(categories)}
    recoded = [
        np.array([*(place[each] for each in side.categories or ()), np.nan])[
            np.nan_to_num(side.values, nan=-1).astype(int)
        ]
        for side in sides
    ]
    return Feature(first.name, np.concatenate(recoded), categories)


def _paired_columns(X_development: Data, X_validation: Data) -> tuple[list[Feature], int]:
    """The stacked columns, and the number of development rows, which come first."""
    first, second = read_features(X_development, "X_development"), read_features(X_validation, "X_validation")
    if min(len(first[0].values), len(second[0].values)) < _N_FOLDS:
        raise ValueError(f"X_development and X_validation each need {_N_FOLDS} or more rows. Pass all the rows.")
    if column_names(X_development) and column_names(X_validation):
        names, by_name = [feature.name for feature in first], {feature.name: feature for feature in second}
        if odd := [name for name in (*names, *by_name) if name not in names or name not in by_name]:
            raise ValueError(
                f"Only one of X_development and X_validation has the columns {_text.listing(odd)}."
                f"{suggestion(odd[0], odd[1:])} Pass the same columns of both, under the same names."
            )
        if len(by_name) < max(len(first), len(second)):
            raise ValueError("X_development or X_validation has two columns of the same name. Rename one.")
        second = [by_name[name] for name in names]
    elif len(first) != len(second):
        raise ValueError(
            f"X_development has {len(first):,} columns and X_validation has {len(second):,}. Pass the same columns."
        )
    return [_stacked(*pair) for pair in zip(first, second, strict=True)], len(first[0].values)


def _as_numbers(features: list[Feature]) -> Data:
    """The membership model's columns: centred numbers, the commonest categories, and a marker for missing values."""
    blocks = []
    for feature in features:
        is_known = np.isfinite(feature.values)
        if feature.categories is None:
            centred = np.where(is_known, feature.values - (feature.values[is_known].mean() if is_known.any() else 0), 0)
            blocks.append(csc_array(centred[:, None]))
        else:
            blocks.append(
                csc_array(feature.values[:, None] == commonest_categories(feature, MOST_CATEGORIES), dtype=float)
            )
        blocks += [] if is_known.all() else [csc_array(~is_known[:, None], dtype=float)]
    table = hstack(blocks, format="csr")
    return table.toarray() if table.nnz > table.shape[0] * table.shape[1] / 4 else table


def case_mix(X_development: Data, X_validation: Data, *, level: float = 0.95, random_state: Seed = 0) -> CaseMix:
    """Set the data of an external validation beside those on which the model was developed.

    Each row counts once and as independent, so pass one row for each patient.

    Parameters
    ----------
    X_development, X_validation : array-like of shape (n, p)
        The same columns of both: numbers, categories or dates, with or without missing values. The columns of data
        frames are paired by name. Add the outcome as a column to compare that too.
    level : float, default=0.95
        The confidence level of the AUC's interval.
    random_state : int, default=0
        The seed of the folds in which the membership model is judged.

    Returns
    -------
    CaseMix
        A ``table`` of the columns, and the ``membership_auc``. That is of a linear model, so it sees differences in the
        means, the shares and the missing values, but hardly those in spread alone.

    Notes
    -----
    Each sample needs 5 rows, and the rows count as independent. A column's 50 commonest categories are compared. The
    first 60 columns are printed, with 8 categories each. The membership model is linear, so it hardly sees a difference
    in spread alone. Rows that stand in both samples push its AUC below 0.5.

    References
    ----------
    .. [1] Debray TPA, Vergouwe Y, Koffijberg H, Nieboer D, Steyerberg EW, Moons KGM (2015). A new framework to enhance
       the interpretation of external validation studies of clinical prediction models. Journal of Clinical
       Epidemiology 68(3), 279-289.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X = load_diabetes(as_frame=True, scaled=False).data[["age", "bmi"]]
    >>> mix = case_mix(X[:300], X[300:])
    >>> [round(difference, 2) for difference in mix.table["standardized_difference"]]
    [0.09, 0.13]
    """
    level, (features, n_development) = check_level(level), _paired_columns(X_development, X_validation)
    is_validation = np.arange(len(features[0].values)) >= n_development
    X = _as_numbers(features)
    # The penalty grows with the columns, so that the prior spread of the linear predictor stays bounded.
    # Shrinking the columns does that under every release of scikit-learn, which renames the penalty in 1.10.
    shrunk = FunctionTransformer(partial(operator.mul, min(1, _FREE_COLUMNS / X.shape[1]) ** 0.5))
    model = make_pipeline(StandardScaler(with_mean=False), shrunk, LogisticRegression(max_iter=1000))
    cv = RepeatedStratifiedCV(_N_FOLDS, 4 if len(is_validation) < 20_000 and X.shape[1] < 1000 else 1)
    # A column that gives the sample away is what this model looks for, and no leak.
    options: Any = {"cv": cv, "scoring": "roc_auc", "random_state": random_state, "allow": LEAKS}
    held = evaluate(model, X, is_validation, **options)._of(None)
    auc = replace(
        after_methods((_MEMBERSHIP,), estimate(held, "roc_auc", find_measure("roc_auc"), level)),
        _label="membership AUC",
    )
    return CaseMix(case_mix_table(features, n_development), auc)
