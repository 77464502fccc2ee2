"""The methods of an Evaluation that estimate a model's performance."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from .._analysis._breakdown import Part, class_parts, subgroup_parts
from .._analysis._estimates import estimate
from .._analysis._measures import read_methods, resolve_all
from .._analysis._named_methods import check_lags
from .._analysis._trend import trend
from .._designs._scheme import pooled, scheme_of
from .._inference._results import Estimate, after_methods, notes_of, replicate_share, with_notes
from .._inputs import check_level
from .._record._findings import open_leaks
from .._report._doubts import marked
from .._report._trackers import flat_metrics
from .._report.tables._captions import context_methods
from .._report.tables._summary import summary_table
from .._table import Table
from .._utils._typing import Data, FloatArray
from ..exceptions import UndefinedMeasureWarning, _warn
from ._stored import Stored


class Estimates(Stored):
    def scores(self, measure: Any, model: str | None = None, **options: Any) -> FloatArray:
        """Give the measure's value in each split.

        Their spread is no standard error, because the splits share their training rows. :meth:`estimate` gives one.

        Parameters
        ----------
        measure : str or callable
            The name of a measure, or a function.
        model : str, optional
            The model's name, if there are several.
        **options
            The measure's options, such as ``average='macro'``.

        Returns
        -------
        ndarray of shape (n_splits,)
            In the splitter's order. NaN where the measure is undefined or the fit failed.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from sklearn_evalx import evaluate
        >>> result = evaluate(GaussianNB(), *load_iris(return_X_y=True), cv=5)
        >>> result.scores("accuracy").round(2)
        array([0.93, 0.97, 0.93, 0.93, 1.  ])
        """
        held, name, resolved = self._held_for(measure, model, options)
        if reason := held.undefined_by_fits(resolved):
            _warn(f"{name} needs {reason}. The scores are NaN.", UndefinedMeasureWarning)
            return np.full(self._record.design.n_splits, np.nan)
        point = pooled(held, resolved)
        if point.n_undefined and point.note:
            _warn(point.note, UndefinedMeasureWarning)
        return resolved.sign * held.by_split(point.scores)

    def estimate(
        self,
        measure: Any,
        model: str | None = None,
        *,
        level: float = 0.95,
        method: str = "auto",
        lags: int | None = None,
        **options: Any,
    ) -> Estimate:
        """Estimate one measure, with an interval for the true performance of the model fitted on all rows.

        The estimate is the mean of the :meth:`scores` if the folds are equal, unweighted, and large enough for the
        measure. Otherwise its ``note`` says how the folds were combined.

        Parameters
        ----------
        measure : str or callable
            The name of a measure, or a function.
        model : str, optional
            The model's name, if there are several.
        level : float, default=0.95
            The confidence level.
        method : str, default='auto'
            A published method in place of ours, such as ``'wilson'``, ``'delong'``, ``'bca'``, ``'nadeau_bengio'``,
            ``'influence'`` or ``'newey_west'``. One that does not fit is refused, with a list of those that do.
        lags : int, optional
            For ``'newey_west'``. By default, 4 (T / 100) ** (2 / 9) for T times, rounded down.
        **options
            The measure's options, such as ``average='macro'``.

        Returns
        -------
        Estimate
            The ``estimate`` with its ``low`` and ``high`` bounds. Its ``explain()`` says how they were made.

        See Also
        --------
        summary : All the measures and models in one table.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.6, 0.4, 0.9] * 20
        >>> result = Evaluation.from_predictions(y, y_proba=risk)
        >>> result.estimate("sensitivity", method="wilson")
        sensitivity = 0.500 [0.352, 0.648] (95%, wilson)
        """
        check_lags(lags, method)
        held, name, resolved = self._held_for(measure, model, options)
        result = estimate(held, name, resolved, check_level(level), method, lags)
        if math.isnan(result.estimate):
            _warn(result.note, UndefinedMeasureWarning)
        else:
            result = after_methods(context_methods(held.record, [resolved], held.name), result)
        if not math.isnan(share := replicate_share(result)):
            result = with_notes(result, *notes_of(result), f"{scheme_of(self._record).share[2]} is {share:.2f}.")
        return marked(result, self._doubts)

    def summary(self, measures: Any = None, *, by: Data = None, level: float = 0.95, method: Any = "auto") -> Table:
        """Tabulate the measures by model, with intervals, counts and a no-skill baseline.

        Parameters
        ----------
        measures : str, callable, list or dict, optional
            By default, those of ``scoring``. Give options with ``functools.partial``.
        by : array-like of shape (n,) or (n, n_columns), optional
            A subgroup, such as site or sex, for each row in the order of the data. Missing values make one of their
            own. After :meth:`per_group`, it may also be a Series whose index holds the groups.
        level : float, default=0.95
            The confidence level.
        method : str or dict, default='auto'
            A method of :meth:`estimate` for all the measures, or a dictionary of them by measure.

        Returns
        -------
        Table
            One record for each measure and model: ``measure``, ``model``, ``estimate``, ``low``, ``high``,
            ``standard_error``, ``no_skill``, ``level``, ``method``, ``n_undefined``, ``note``, ``n_rows``,
            ``n_events``, ``n_groups`` and ``pos_label``. Where they apply, it also has ``horizon``, ``subgroup``,
            ``training``, ``last_value``, ``variance_from_runs``, ``fraction_missing_information`` and, beside the
            observed/expected ratio, ``observed_risk`` and ``expected_risk``.

        See Also
        --------
        gaps : Test whether subgroups differ.
        compare : Test whether models differ.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.6, 0.4, 0.9] * 20
        >>> result = Evaluation.from_predictions(y, y_proba=risk)
        >>> result.summary(["sensitivity", "roc_auc"])["estimate"]
        [0.5, 0.75]
        """

        def table(whole: Part) -> Table:
            record = whole.record
            named = resolve_all(record, list(record.shown) if measures is None else measures)
            methods = read_methods(record, method, named)
            if by is None:
                return summary_table(record, [whole], named, check_level(level), None, methods)
            parts = subgroup_parts(record, whole.held_out, by)
            return summary_table(record, parts, named, check_level(level), "subgroup", methods)

        return self._table(table)

    def per_class(self, measures: Any = None, *, level: float = 0.95) -> Table:
        """Tabulate the measures of each class against the rest, or of each label or output.

        Parameters
        ----------
        measures : str, callable, list or dict, optional
            By default, sensitivity, specificity, PPV, F1 and AUC; for outputs, RMSE, MAE and R².
        level : float, default=0.95
            The confidence level.

        Returns
        -------
        Table
            The columns of :meth:`summary`, and the class, label or output in ``label``.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from sklearn_evalx import evaluate
        >>> result = evaluate(GaussianNB(), *load_iris(return_X_y=True), cv=5)
        >>> result.per_class("sensitivity")["label"]
        [0, 1, 2]
        """
        record, parts = self._record, list(class_parts(self._record))
        named = resolve_all(parts[0].record, record.target.part_measures if measures is None else measures)
        for name, measure in named:
            if measure.reading.raw and record.target.fitted_classes:
                raise ValueError(
                    f"per_class cannot tell your function {name} which class is positive. "
                    "Call estimate(function, pos_label=...) for each class."
                )
        return marked(summary_table(record, parts, named, check_level(level), "label"), self._doubts)

    def trend(self, measure: Any, model: str | None = None, *, level: float = 0.95, **options: Any) -> Estimate:
        """Estimate by how much a measure changes from the first tested time to the last.

        Parameters
        ----------
        measure : str or callable
            The name of a measure, or a function.
        model : str, optional
            The model's name, if there are several.
        level : float, default=0.95
            The confidence level.
        **options
            The measure's options, such as ``average='macro'``.

        Returns
        -------
        Estimate
            The least-squares slope on time, multiplied by the tested span. For an error, a positive one is decay.

        Examples
        --------
        >>> import numpy as np
        >>> from sklearn_evalx import Evaluation
        >>> day = np.arange(101)
        >>> result = Evaluation.from_predictions(np.sqrt(day), y_pred=np.sqrt(day) + day / 50, time=day)
        >>> round(result.trend("mae").estimate, 2)
        2.0
        """
        held, name, resolved = self._held_for(measure, model, options)
        if resolved.is_stored:
            raise ValueError(f"{name} was scored by split during the run, so it has no value by time. Name another.")
        result = trend(held, name, resolved, check_level(level))
        return marked(replace(result, _label=f"change in {self._record.label(name, resolved)}"), self._doubts)

    def to_metrics(self) -> dict[str, float]:
        """Give the summary as a flat dictionary, for an experiment tracker such as MLflow.

        Returns
        -------
        dict
            Finite numbers under the keys ``'model/measure'``, ``'model/measure_low'`` and ``'model/measure_high'``.
            If there are open leaks, ``'leaks'`` holds their number.
            With several horizons, the measure is followed by one, as in ``'cox/time_auc_at_5'``.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.6, 0.4, 0.9] * 20
        >>> result = Evaluation.from_predictions(y, y_proba=risk)
        >>> result.to_metrics()["model/roc_auc"]
        0.75
        """
        return flat_metrics(self.summary(), len(open_leaks(self._record.findings)))
