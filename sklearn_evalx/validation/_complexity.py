"""Training and test error against a parameter."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from .._analysis._estimates import estimate
from .._analysis._scorers import error_between_folds
from .._checks._custom import CustomCheck
from .._designs._backtest import Backtest
from .._designs._resampling import Resampling
from .._designs._scheme import pooled
from .._engine._assembly import point_of
from .._engine._fit import Fit, Job, make_recipe
from .._engine._runner import require_success
from .._engine._scoring import Plan, read_one
from .._engine._setup import Setup, scheme
from .._engine._study import for_task
from .._inputs import count_rows, suggestion
from .._record._findings import WithFindings
from .._record._held_out import HeldOut
from .._record._splits import Splits
from .._report._doubts import mark_figure, marked_table
from .._table import Table
from .._utils._typing import Data, FloatArray, Label, Seed
from ..plot import ComplexityDisplay
from ..splitters import RepeatedStratifiedCV


@dataclass(frozen=True, eq=False, repr=False)
class ComplexityCurve(WithFindings):
    """The outcome of :func:`complexity_curve`.

    Attributes
    ----------
    measure : str
        The name of the measure.
    param_name : str
        The parameter that was varied.
    param_range : tuple
        Its values.
    train, test : ndarray
        For each value, the mean score on the training rows and on the test rows.
    standard_error : ndarray
        For each value, the standard error of the test score.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> tree = DecisionTreeClassifier()
    >>> curve = complexity_curve(tree, X, y, param_name="max_depth", param_range=[1, 2], cv=3, random_state=0)
    >>> curve.measure, curve.train.round(1).tolist()
    ('error_rate', [0.3, 0.0])
    """

    measure: str
    param_name: str
    param_range: tuple[Any, ...]
    train: FloatArray
    test: FloatArray
    standard_error: FloatArray
    _best_index: int = field(kw_only=True)
    _simpler_index: int = field(kw_only=True)
    _rises: bool = field(kw_only=True)  # whether the model grows more complex along `param_range`

    @property
    def best(self) -> Any:
        """The value with the best test score, which is optimistic because it was selected."""
        return self.param_range[self._best_index]

    @property
    def one_standard_error(self) -> Any:
        """The simplest value whose test score is within one standard error of the best.

        Simpler means towards the end of the range that fits the training rows worse.
        """
        return self.param_range[self._simpler_index]

    def plot(self, ax: Any = None) -> ComplexityDisplay:
        """Draw both curves, and mark the choices and the sides that under- and overfit.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        ComplexityDisplay
            The display, with the attributes ``ax_`` and ``figure_``.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.tree import DecisionTreeClassifier
        >>> X, y = load_iris(return_X_y=True)
        >>> tree = DecisionTreeClassifier()
        >>> curve = complexity_curve(tree, X, y, param_name="max_depth", param_range=[1, 2], cv=3, random_state=0)
        >>> curve.plot().ax_.get_xlabel()
        'max_depth'
        """
        display = ComplexityDisplay(self).plot(ax)
        mark_figure(display.ax_.figure, self._findings)
        return display

    def __repr__(self) -> str:
        rows = zip(map(str, self.param_range), self.train, self.test, self.standard_error, strict=True)
        layout = [[self.param_name, f"train {self.measure}", f"test {self.measure}", "standard error"], *rows]
        notes = [f"Best: {self.best}. One standard error: {self.one_standard_error}."]
        return repr(marked_table(Table([], _layout=layout, _notes=notes), self._findings))


def _part(fit: Fit, rows: slice, probe: int) -> Fit:
    """The fit with only these rows' predictions, and only the scorers' values for this probe."""
    predictions = {name: values[rows] for name, values in fit.predictions.items()}
    return replace(fit, predictions=predictions, scored={name: [values[probe]] for name, values in fit.scored.items()})


def _standard_error(held: HeldOut, name: str, plan: Plan, fits: list[Fit]) -> float:
    """The standard error between the folds or, where the folds give none, that of the estimate."""
    if (measure := plan.measures.get(name)) is None:
        return error_between_folds(held, np.array([fits[split].scored[name][0] for split in held.used]))
    error = (
        error_between_folds(held, pooled(held, measure).scores) if pooled(held, measure).is_mean_of_folds else np.nan
    )
    return estimate(held, name, measure, 0.95).standard_error if np.isnan(error) else error


def _choose(values: tuple[Any, ...], train: Any, test: Any, error: Any) -> dict[str, Any]:
    """The best value's index, the one-standard-error rule's, and `_rises`, as fields of `ComplexityCurve`.

    `train`, `test` and `error` have an entry for each value, signed so that higher scores are better. The model is
    taken to grow more complex in the direction in which the training score rises.
    """
    if np.isnan(test).all():
        raise ValueError("The measure is undefined for every value of param_range. Choose another with scoring=.")
    numeric = all(isinstance(value, int | float) for value in values)
    place = np.argsort(np.argsort(values)) if numeric else np.arange(len(values))
    known = ~np.isnan(train)
    upward = not known.any() or bool((place[known] - place[known].mean()) @ train[known] >= -1e-12)
    simplest_first = np.argsort(place if upward else -place)
    best = int(simplest_first[np.nanargmax(test[simplest_first])])
    close = test[simplest_first] >= test[best] - np.nan_to_num(error[best])
    return {
        "_best_index": best,
        "_simpler_index": int(simplest_first[close][0]),
        "_rises": upward == (place[-1] >= place[0]),
    }


@scheme
def complexity_curve(
    estimator: Any,
    X: Data,
    y: Data = None,
    *,
    param_name: str,
    param_range: Data,
    scoring: Any = None,
    cv: Any = None,
    groups: Data = None,
    pos_label: Label = None,
    sample_weight: Data = None,
    params: dict[str, Any] | None = None,
    n_jobs: int | None = None,
    random_state: Seed = None,
    progress: bool | str = "auto",
    memory: Any = None,
    timeout: float | None = None,
    error_score: float | str = "raise",
    horizon: float | None = None,
    cause: int | None = None,
    time: Data = None,
    series: Data = None,
    quantiles: Data = None,
    checks: Iterable[CustomCheck] = (),
    allow: str | Iterable[str] = (),
    strata: Data = None,
    origin: Data = None,
    season: int | None = None,
    task: str = "auto",
) -> ComplexityCurve:
    """Compute the training and test error for each value of one parameter, on shared splits.

    Parameters
    ----------
    estimator : estimator
        The unfitted model, with all of its preprocessing and tuning.
    param_name : str
        As in ``set_params``, such as ``'max_depth'`` or ``'svc__C'``.
    param_range : array-like
        The values to try. Unless they are all numbers, give them in order of complexity.
    scoring : str or callable, optional
        One measure. By default, ``'error_rate'``, ``'rmse'`` or ``'silhouette'``.
    cv : splitter, int or list of (train, test), optional
        The splits, which all values share. The default is that of :func:`evaluate`.

    Returns
    -------
    ComplexityCurve
        Both scores for each value, with the best value and the simplest that is about as good.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> tree = DecisionTreeClassifier()
    >>> curve = complexity_curve(tree, X, y, param_name="max_depth", param_range=[1, 2], cv=3, random_state=0)
    >>> curve.best
    2
    """
    setup = Setup.read(locals())
    models, seed, study = setup.models, setup.seed, setup.study
    if param_name not in (known := estimator.get_params()) and not param_name.endswith("selector__k"):
        raise ValueError(f"param_name={param_name!r} is no parameter of the estimator.{suggestion(param_name, known)}")
    count_rows(param_range, "param_range")
    values = tuple(value.item() if isinstance(value, np.generic) else value for value in param_range)
    plan, study, name, direction = read_one(study.target.usual_error if scoring is None else scoring, study, models)
    plan.refuse_counts_on_training_rows()
    setup = setup.split(study, RepeatedStratifiedCV(5, 10))
    study, splits, design = setup.study, setup.splits, setup.design
    trains = Splits.of(((train_rows, train_rows) for train_rows, _ in splits), study.n_rows)
    # A backtest's training rows are pooled as its tested rows are, and keep the history that MASE is scaled by.
    kind = Backtest if design.in_time and time is not None else Resampling
    on_training = kind((0,) * len(splits), design.n_different, 0.0, 1.0)
    results, statuses = [], list[Fit]()
    with setup.running(len(values) * len(splits)) as runner:
        for value in values:
            (variant,) = for_task({"": clone(estimator).set_params(**{param_name: value})}, task, prefit=False).values()
            recipe = make_recipe(f"{param_name}={value!r}", variant, plan, study.target)
            # Each fit predicts its test rows and then its training rows, and scorers are run on both.
            jobs = [
                Job(
                    recipe,
                    i,
                    train_rows,
                    test_rows,
                    np.append(test_rows, train_rows),
                    seed,
                    [(test_rows, test_rows), (train_rows, train_rows)],
                )
                for i, (train_rows, test_rows) in enumerate(splits)
            ]
            fits = runner.run(jobs)
            require_success(recipe.name, fits)
            statuses += [fit.status for fit in fits]
            sizes = np.diff(splits.bounds)
            tested = [_part(fit, slice(size), 0) for fit, size in zip(fits, sizes, strict=True)]
            trained = [_part(fit, slice(size, None), 1) for fit, size in zip(fits, sizes, strict=True)]
            score, held = point_of(study, splits, design, tested, plan, seed, warn=True)
            training = point_of(study, trains, on_training, trained, plan, seed, warn=False)[0]
            results.append((training, score, _standard_error(held, name, plan, tested)))
    train, test, errors = np.array(results).T
    (title,), choices = models, _choose(values, direction * train, direction * test, errors)
    findings = setup.findings_after({title: statuses})
    return ComplexityCurve(name, param_name, values, train, test, errors, **choices, _findings=findings)
