"""The simplest candidate of a search that is as good as the best."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from .._inputs import check_choice
from .._utils._text import listing


@dataclass(frozen=True)
class _OneStandardError:
    param: str
    simpler: str

    def _size(self, value: Any) -> float:
        """None and 'all' stand for no limit, and the layers of a network add up."""
        if value is None or (isinstance(value, str) and value == "all"):
            return math.inf
        if not all(isinstance(each, Real) for each in np.ravel(value).tolist()):
            raise ValueError(f"{self.param} has the candidate {value!r}, whose size is unknown. Tune it over numbers.")
        return float(np.sum(value))

    def __call__(self, results: Mapping[str, Any]) -> int:
        if (key := f"param_{self.param}") not in results:
            tuned = [name.removeprefix("param_") for name in results if name.startswith("param_")]
            raise ValueError(f"param={self.param!r} is not among the tuned parameters, {listing(tuned)}.")
        measures = [name.removeprefix("mean_") for name in results if name.startswith("mean_test_")]
        if len(measures) > 1:
            raise ValueError(
                "one_standard_error needs one measure, and the search has several. Give it one as scoring=."
            )
        folds = np.array([values for name, values in results.items() if re.fullmatch(rf"split\d+_{measures[0]}", name)])
        if np.isnan(folds).any(axis=0).all():
            raise ValueError("Every candidate scored NaN, so none can be chosen. Check the search's scoring.")
        means = np.nan_to_num(folds.mean(axis=0), nan=-np.inf)
        error = folds[:, means.argmax()].std(ddof=1) / math.sqrt(len(folds)) if len(folds) > 1 else 0.0
        sizes = np.array(list(map(self._size, results[key].tolist())))  # one that lacks the parameter comes last
        sizes = np.where(
            [self.param in each for each in results["params"]], sizes * (1 if self.simpler == "smaller" else -1), np.inf
        )
        return int(np.lexsort((-means, sizes, ~(means >= means.max() - error)))[0])

    def __repr__(self) -> str:
        return f"one_standard_error({self.param!r}, simpler={self.simpler!r})"


def one_standard_error(param: str, *, simpler: str = "smaller") -> Callable[[Mapping[str, Any]], int]:
    """Make the rule that refits the simplest candidate within one standard error of the best.

    The standard error is that of the best candidate's mean over the splits. Give the search a single repeat of folds,
    since the rule cannot tell repeats from folds, and they would make it too strict.

    Parameters
    ----------
    param : str
        The tuned parameter that sets the complexity, as it stands in the grid.
    simpler : {'smaller', 'larger'}, default='smaller'
        Which values are simpler: smaller for a number of columns, and larger for a penalty.

    Returns
    -------
    callable
        For ``refit=`` of ``GridSearchCV`` or ``RandomizedSearchCV``.

    See Also
    --------
    complexity_curve : The same rule, with a picture, and without nesting.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_evalx import PipelineSafeSelector
    >>> model, grid = PipelineSafeSelector(estimator=GaussianNB()), {"selector__k": [1, 2, 3, 4]}
    >>> GridSearchCV(model, grid, refit=one_standard_error("selector__k")).fit(*load_iris(return_X_y=True)).best_params_
    {'selector__k': 1}
    """
    check_choice(simpler, "simpler", ("smaller", "larger"))
    if not isinstance(param, str):
        raise TypeError(f"param must be the name of a tuned parameter, and is {param!r}.")
    return _OneStandardError(param, simpler)
