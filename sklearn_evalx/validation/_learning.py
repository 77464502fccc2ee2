"""Learning curves: would more rows help?"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from .._analysis._breakdown import Part
from .._analysis._learning import gain
from .._analysis._measures import headline_of, resolve, resolve_all
from .._analysis._saving import without_functions
from .._checks._custom import CustomCheck
from .._designs._reading import read_design
from .._engine._assembly import assemble
from .._engine._fit import Fit, Job, make_recipe
from .._engine._runner import require_success
from .._engine._scoring import read_scoring
from .._engine._setup import Setup, scheme
from .._engine._study import Study
from .._inference._results import Estimate
from .._inputs import check_count, check_level, check_number
from .._measures._measure import Measure
from .._record._document import document_of, records_of
from .._record._findings import Finding, open_leaks
from .._record._held_out import HeldOut
from .._record._record import Record
from .._record._splits import Splits
from .._report._doubts import mark_figure, marked, marked_table
from .._report.pictures._learning import draw_learning_curve
from .._report.tables._summary import summary_table
from .._table import Table
from .._utils._optional import require
from .._utils._typing import Data, FloatArray, IntArray, Label, Seed
from ..exceptions import UndefinedMeasureWarning, _warn
from ..splitters import RepeatedStratifiedCV

_N_STRATA = 5  # a numeric target is cut so that a stratum has about so many rows
_FIRST_OF_A_CLASS = 2  # units, which even the smallest subset holds


def row_strata(study: Study) -> tuple[IntArray, bool]:
    """Each row's stratum, numbered from the rarest up, and whether the strata are classes that a model must see."""
    strata, names = study.target.strata(_N_STRATA)
    _, codes, sizes = np.unique(strata, axis=0, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(sizes, kind="stable"))[codes.ravel()], names is not None and strata.ndim == 1


def stratified_turns(units: IntArray, strata: IntArray, are_classes: bool, rng: np.random.Generator) -> FloatArray:
    """A random sort key for each row, such that the rows up to any key have about the strata's overall shares.

    Rows of one unit (a group, or a single row) share a key. If the strata `are_classes`, two units of each come first.
    """
    _, unit_of = np.unique(units, return_inverse=True)
    stratum = np.full(unit_of.max() + 1, strata.max())
    np.minimum.at(stratum, unit_of, strata)  # a group counts under its rarest class
    sizes, order = np.bincount(stratum), np.lexsort((rng.random(len(stratum)), stratum))
    rank = np.argsort(order) - (sizes.cumsum() - sizes)[stratum]
    turns = (rank + rng.random(len(sizes))[stratum]) / sizes[stratum]
    return np.where(are_classes & (rank < _FIRST_OF_A_CLASS), -1.0, turns)[unit_of]


def nested_subsets(train: IntArray, turns: FloatArray, sizes: Sequence[int]) -> list[IntArray]:
    """For each size, the rows of `train` with the lowest sort keys, `turns`. Rows with equal keys stay together."""
    last_turns = np.sort(turns)[np.clip(sizes, 1, len(train)) - 1]
    return [train[turns <= last] for last in last_turns]


_DEFAULT_SHARES = (0.25, 0.4, 0.6, 0.8, 1.0)


def _check_comparable(named: Iterable[tuple[str, Any]]) -> None:
    """Raise for a measure that is scaled by the training rows, such as MASE. `named` holds (name, measure) pairs."""
    for name, measure in named:
        if isinstance(measure, Measure) and measure.reading.season is not None:
            raise ValueError(
                f"{name} is scaled by the training rows, so it would differ between the sizes of a learning curve even "
                "for the same predictions. Choose another measure, such as 'mae' or 'wape'."
            )


class LearningCurve:
    """The held-out performance of models that were fitted on more and more rows.

    Get one from :func:`~sklearn_evalx.learning_curve`. Printing it shows the :meth:`summary`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> curve = learning_curve(GaussianNB(), *load_iris(return_X_y=True), scoring="accuracy", cv=5)
    >>> curve.summary()["n_train"]
    [30, 48, 72, 96, 120]
    """

    def __init__(self, _records: Mapping[int, Any]) -> None:
        records = {size: each if isinstance(each, Record) else records_of(each)[0] for size, each in _records.items()}
        self._parts = [
            Part(size, record, {name: HeldOut(record, name) for name in record.models})
            for size, record in records.items()
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return LearningCurve, ({part.label: document_of([without_functions(part.record)]) for part in self._parts},)

    @property
    def _record(self) -> Record:
        return self._parts[-1].record

    @property
    def findings(self) -> list[Finding]:
        """What the checks of the data, the splits and the fits found."""
        return list(self._record.findings)

    @property
    def leaks(self) -> list[Finding]:
        """The findings that a model may have known its test rows, unless they were cured or allowed."""
        return open_leaks(self.findings)

    def summary(self, measures: Any = None, *, level: float = 0.95) -> Table:
        """Tabulate each measure at each size, with intervals.

        Parameters
        ----------
        measures : str, callable, list or dict, optional
            By default, those of ``scoring``.
        level : float, default=0.95
            The confidence level.

        Returns
        -------
        Table
            The columns of :meth:`Evaluation.summary <sklearn_evalx.Evaluation.summary>`, and ``n_train``: the mean
            number of training rows.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> curve = learning_curve(GaussianNB(), *load_iris(return_X_y=True), sizes=[0.5, 1.0], cv=5)
        >>> curve.summary("accuracy")["n_train"]
        [60, 120]
        """
        named = resolve_all(self._record, list(self._record.shown) if measures is None else measures)
        _check_comparable(named)
        table = summary_table(self._record, self._parts, named, check_level(level), "n_train")
        return marked_table(table, self.findings)

    def gain(
        self, measure: Any, model: str | None = None, *, factor: float = 2, level: float = 0.95, **options: Any
    ) -> Estimate:
        """Forecast what the model would gain from more rows of the same kind.

        The forecast extends the curve a − b / √n. Its interval is wider than the rows alone would make it, because the
        true curve may have another shape. The further the forecast reaches, the less it can be trusted.

        Parameters
        ----------
        measure : str or callable
            A measure that says whether higher is better.
        model : str, optional
            The model's name, if there are several.
        factor : float, default=2
            The gain is from all n rows of the data to ``factor`` × n.
        level : float, default=0.95
            The confidence level.
        **options
            The measure's options.

        Returns
        -------
        Estimate
            Positive where more rows help, so for an error it is the fall.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.linear_model import Ridge
        >>> curve = learning_curve(Ridge(), *load_diabetes(return_X_y=True), random_state=0)
        >>> curve.gain("rmse").low > 0
        True
        """
        model, named = self._record.model_name(model), resolve(self._record, measure, options)
        _check_comparable([named])
        by_size = {part.label: part.held_out[model] for part in self._parts}
        if len(by_size) < 2:
            raise ValueError("gain needs a curve of two or more sizes. Pass more sizes to learning_curve.")
        result = gain(by_size, *named, check_number(factor, "factor", 1), check_level(level))
        if math.isnan(result.estimate):
            _warn(result.note, UndefinedMeasureWarning)
        return marked(result, self.findings)

    def plot(self, measure: Any = None, *, level: float = 0.95, ax: Any = None) -> Any:
        """Draw one measure against the number of training rows.

        Parameters
        ----------
        measure : str or callable, optional
            By default, the usual one for the target.
        level : float, default=0.95
            The confidence level.
        ax : matplotlib Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        matplotlib Figure
            The figure that holds the curves.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> figure = learning_curve(GaussianNB(), *load_iris(return_X_y=True), cv=5).plot("accuracy")
        """
        record = self._record
        named = headline_of(record, self._parts[-1].held_out) if measure is None else resolve(record, measure, {})
        _check_comparable([named])
        table = summary_table(record, self._parts, [named], check_level(level), "n_train")
        if ax is None:
            _, ax = require("matplotlib.pyplot", "LearningCurve.plot").subplots(
                figsize=(5.6, 4.4), layout="constrained"
            )
        draw_learning_curve(ax, table, record.label(*named))
        return mark_figure(ax.figure, self.findings)

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def _read_sizes(sizes: Any, n_train: int, n_fewest: int) -> list[int]:
    """`sizes` as sorted numbers of rows, for a training set of `n_train`.

    A size that is given as a number may not exceed `n_fewest`, the size of the smallest training set.
    """
    given = _DEFAULT_SHARES if sizes is None else sizes
    if np.ndim(given) != 1 or not len(given):
        raise ValueError(f"sizes must be a list of shares or of numbers of rows, and is {sizes!r}.")
    if all(isinstance(size, Integral) for size in given):
        return sorted(check_count(size, "Each number of training rows in sizes", 2, n_fewest) for size in given)
    return sorted(round(check_number(size, "Each share in sizes", 0, 1, ends="(]") * n_train) for size in given)


def _subsets_by_size(study: Study, splits: Splits, sizes: Any, seed: int) -> dict[int, list[IntArray]]:
    """For each size of the curve, every split's training rows. The key is their mean number of rows."""
    n_fewest = min(len(train) for train, _ in splits)
    strata, are_classes = row_strata(study)
    in_time = study.time is not None or read_design(splits, study).in_time
    by_split = []
    for split, (train, _) in enumerate(splits):
        if in_time:  # the latest rows join first
            turns = -(train if study.time is None else study.time.codes[train]).astype(float)
        else:
            units = train if study.groups is None else study.groups.codes[train]
            turns = stratified_turns(units, strata[train], are_classes, np.random.default_rng([seed, 3, split]))
        by_split.append(nested_subsets(train, turns, _read_sizes(sizes, len(train), n_fewest)))
    return {round(np.mean([len(rows) for rows in trains])): list(trains) for trains in zip(*by_split, strict=True)}


@scheme
def learning_curve(
    models: Any,
    X: Data,
    y: Data,
    *,
    sizes: Any = None,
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
) -> LearningCurve:
    """Fit models on more and more of each training set, to see whether more rows would help.

    The subsets are nested, stratified, and made of whole groups. In time, they are the latest rows. All sizes are
    scored on the same test rows.

    Parameters
    ----------
    models : estimator, or a dict of them by name
        The models, with all of their preprocessing and tuning.
    sizes : list of float or list of int, optional
        Shares of each training set, or numbers of rows. By default, 0.25, 0.4, 0.6, 0.8 and 1.0. A subset is larger
        where that takes whole groups or times, or two rows of each class.
    scoring : str, callable, list or dict, optional
        The measures to show, as in :func:`evaluate`.
    cv : splitter, int or list of (train, test), optional
        As in :func:`evaluate`. By default, 4 repeats of 5 stratified folds.

    Returns
    -------
    LearningCurve
        With a ``summary``, a ``plot``, and the ``gain`` to expect from more rows.

    See Also
    --------
    complexity_curve : The error against a parameter of the model.
    sklearn_evalx.stats.validation_size : The test rows that an interval of a given width needs.

    Notes
    -----
    It takes one horizon, no clusterer, and no MASE, whose scale would change with the size. ``gain`` needs two sizes,
    and its forecast is for more rows of the same kind.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> curve = learning_curve(KNeighborsClassifier(), X, y, scoring="roc_auc", cv=5, random_state=0)
    >>> abs(curve.gain("roc_auc").estimate) < 0.02
    True
    """
    setup = Setup.read(locals())
    named, seed, study = setup.models, setup.seed, setup.study
    if not study.target.supervised:
        raise ValueError("learning_curve is for models that predict a target. For a clusterer, use complexity_curve.")
    plan, study = read_scoring(scoring, study, named)
    _check_comparable(plan.items.items())
    setup = setup.split(study, RepeatedStratifiedCV(5, 4))
    study, splits = setup.study, setup.splits
    subsets = _subsets_by_size(study, splits, sizes, seed)
    recipes = [make_recipe(name, model, plan, study.target, keep_all=True) for name, model in named.items()]
    design, records, statuses = setup.design, {}, {name: list[Fit]() for name in named}
    with setup.running(len(subsets) * len(named) * len(splits)) as runner:
        for size, trains in subsets.items():
            pairs, fits = list(zip(trains, splits.tests, strict=True)), {}
            for recipe in recipes:
                title = f"{recipe.name} on {size:,} rows"
                of_size = replace(recipe, name=title)
                done = runner.run([Job(of_size, i, train, test, test, seed) for i, (train, test) in enumerate(pairs)])
                require_success(title, done)
                statuses[recipe.name] += [fit.status for fit in done]
                fits[recipe.name] = done
            records[size] = assemble(study, Splits.of(pairs, study.n_rows), design, fits, plan, seed)
    findings = setup.findings_after(statuses)
    return LearningCurve({size: replace(record, findings=findings) for size, record in records.items()})
