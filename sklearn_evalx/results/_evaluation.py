"""Evaluation: how one is made, saved and shown. Its other methods come from the base classes beside this file."""

import html
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from .._analysis._joining import pool_imputations
from .._analysis._measures import resolve
from .._analysis._saving import without_functions
from .._checks import findings_of, read_allowed
from .._inputs import check_level
from .._inputs._horizons import read_horizons
from .._record import _storage
from .._record._document import document_of, records_of
from .._record._findings import Finding, open_leaks, refuse_repeated_times, warn_of_leaks
from .._record._record import Record
from .._report._doubts import mark_figure
from .._report._evaluation_page import write_evaluation_page
from .._report._page import PageOptions
from .._report.pictures import _picture
from .._targets import Hints
from .._utils._optional import require
from .._utils._text import one_line
from .._utils._typing import Data, Label
from ._comparisons import Comparisons
from ._estimates import Estimates
from ._from_frame import record_of_frame, with_history
from ._from_predictions import (
    arguments_by_horizon,
    check_risks_rise,
    of_arrays,
    of_column_names,
    record_of_predictions,
    with_forecast_facts,
)
from ._listings import Listings
from ._subgroups import Subgroups
from ._transformations import Derived, records_by_horizon


class Evaluation(Estimates, Comparisons, Subgroups, Listings, Derived):
    """Held-out predictions, and every table, test and curve that follows from them. No question refits a model.

    Get one from :func:`~sklearn_evalx.evaluate`, :meth:`from_predictions`, :meth:`from_frame` or :meth:`load`. Printing
    it shows the :meth:`summary` and the :attr:`findings`.

    A ``measure`` is a name from ``scoring``, or any measure that the stored predictions allow, with its ``options``:
    ``result.estimate("f1", average="macro")``. It may be your own function ``(y_true, y_pred)``, or a ``make_scorer``
    object. ``model`` may be left out when there is only one. With several horizons, a table shows each of them, and a
    question with one answer takes ``horizon=`` among its options, or follows :meth:`at_horizon`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_evalx import evaluate
    >>> result = evaluate(GaussianNB(), *load_iris(return_X_y=True), cv=5)
    >>> f"{result.estimate('accuracy'):.2f}"
    '0.95'
    """

    def __init__(self, _records: Any) -> None:
        if isinstance(_records, dict):
            _records = records_of(_records)
        super().__init__([_records] if isinstance(_records, Record) else _records)

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluation, (document_of([without_functions(record) for record in self._records]),)

    @classmethod
    def _of_given(cls, records: list[Record], horizons: list[Any], season: int | None, allow: Any) -> "Evaluation":
        """The evaluation of predictions that were made elsewhere, from a record for each horizon."""
        check_risks_rise(records, horizons)
        records = [with_forecast_facts(record, season).allowing(read_allowed(allow)) for record in records]
        refuse_repeated_times(records[0].findings)
        warn_of_leaks(records[0].findings)
        return cls(records)

    @classmethod
    def from_predictions(
        cls,
        y_true: Data,
        *,
        y_pred: Data = None,
        y_score: Data = None,
        y_proba: Data = None,
        labels: Data = None,
        groups: Data = None,
        pos_label: Label = None,
        task: str = "auto",
        sample_weight: Data = None,
        horizon: float | Sequence[float] | None = None,
        cause: int | None = None,
        time: Data = None,
        series: Data = None,
        y_quantiles: Data = None,
        allow: str | Iterable[str] = (),
        strata: Data = None,
        origin: Data = None,
        season: int | None = None,
    ) -> "Evaluation":
        """Evaluate predictions on a test set, made by models of any framework.

        Parameters
        ----------
        y_true : array-like
            Any target that :func:`~sklearn_evalx.evaluate` takes.
        y_pred, y_score, y_proba : array-like, or a dict of them by model
            Labels or values; scores; probabilities. One column is about the positive class. Without ``y_pred``, the
            label is the most probable class. For survival, a score is higher for a higher risk, and a probability
            is that of the event by the horizon.
        labels : array-like, optional
            The classes, in the order of the columns. By default, sorted.
        groups : array-like of shape (n,), optional
            The patient or site of each row. Intervals and tests then count groups, not rows.
        pos_label : label, optional
            The positive class. Needed unless the labels are {0, 1}, {-1, 1} or booleans.
        task : {'auto', 'classification', 'regression'}, default='auto'
            Settles whether whole numbers are classes or quantities.
        sample_weight : array-like of shape (n,), optional
            The weight of each row.
        horizon : float or list of float, optional
            For a survival target, the time by which the risks are. With several, ``y_proba`` has a column for each.
        cause : int, optional
            Among competing events, the code of the one of interest.
        time : array-like of shape (n,), optional
            The time of each row. Intervals and tests then allow for the dependence between neighbouring times.
        series : array-like of shape (n,), optional
            The shop or city of each row of a panel.
        y_quantiles : dict, or a dict of them by model
            Predicted quantiles by their level, such as ``{0.05: low, 0.95: high}``.
        allow : str or list of str, default=()
            The codes of :ref:`findings <findings>` that you accept. The result says that you allowed them.

        strata : array-like of shape (n,), optional
            The stratum within which each row was drawn, such as cases and controls. Intervals then allow for that.
        origin : array-like of shape (n,), optional
            When each prediction was made, if its target was known only later, at ``time``.
        season : int, optional
            The steps in a season, for the last season's value.

        Returns
        -------
        Evaluation
            Of the models as they are: its intervals do not allow for refitting.

        See Also
        --------
        from_frame : The same from one table, also for folds and for several seeds.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.6, 0.4, 0.9] * 20
        >>> result = Evaluation.from_predictions(y, y_proba=risk)
        >>> result.estimate("roc_auc").estimate
        0.75
        """
        arguments = {"y_pred": y_pred, "y_score": y_score, "y_proba": y_proba, "y_quantiles": y_quantiles}
        by_row = {
            "groups": groups,
            "sample_weight": sample_weight,
            "time": time,
            "series": series,
            "strata": strata,
            "origin": origin,
        }
        hints, horizons = Hints("y_true", pos_label, labels, cause=cause), read_horizons(horizon)
        records = [
            record_of_predictions(y_true, given, replace(hints, horizon=each), task, by_row)
            for each, given in zip(horizons, arguments_by_horizon(arguments, horizons, of_arrays), strict=True)
        ]
        return cls._of_given(records, horizons, season, allow)

    @classmethod
    def from_frame(
        cls,
        frame: Data,
        *,
        y_true: Any = None,
        y_pred: Any = None,
        y_score: Any = None,
        y_proba: Any = None,
        item_score: Any = None,
        y_quantiles: Any = None,
        model: Any = None,
        row: Any = None,
        run: Any = None,
        fold: Any = None,
        groups: Any = None,
        time: Any = None,
        series: Any = None,
        sample_weight: Any = None,
        missing_score: float | None = None,
        labels: Data = None,
        pos_label: Label = None,
        task: str = "auto",
        horizon: float | Sequence[float] | None = None,
        cause: int | None = None,
        censored: Label = None,
        allow: str | Iterable[str] = (),
        item_loss: Any = None,
        strata: Any = None,
        origin: Any = None,
        season: int | None = None,
        history: Data = None,
    ) -> "Evaluation":
        """Evaluate a table of predictions, with a column for each model or a line for each.

        Parameters
        ----------
        frame : pandas, polars or pyarrow table
            The predictions. The arguments from ``y_true`` to ``sample_weight`` name its columns.
        y_true : str or list of str, optional
            The truth. A list gives several labels or outputs, or the time and the event of a survival target.
        y_pred, y_score, y_proba : str, list of str, or a dict of either by model
            Labels or values; scores; probabilities. A list has a column for each class, output or horizon.
        item_score : str, or a dict of them by model
            A pass or fail, or a judge's mark, that needs no truth. Its measure is ``'mean_score'``.
        y_quantiles : dict, or a dict of them by model
            The column of each quantile, such as ``{0.05: 'low', 0.95: 'high'}``.
        model : str, optional
            In a long table, the model of each line.
        row : str, optional
            The ID that pairs the lines of different models and runs. Without it, they are paired by their series, time
            and origin if those tell them apart, and otherwise by their order.
        run : str, optional
            The seed of each line. The estimate is then the mean over the runs, and tests are of the recipes.
        fold : str, optional
            The split in which the line was predicted, if the predictions came from cross-validation.
        groups : str or list of str, optional
            The patient, site or passage of each line. Two columns may be crossed or nested, as in ``evaluate``.
        time : str, optional
            The time of each line.
        series : str, optional
            The shop or city of each line of a panel.
        sample_weight : str, optional
            The weight of each line.
        missing_score : float, optional
            What a missing ``item_score`` counts as. Without it, a missing mark is an error.
        labels : array-like, optional
            The classes, in the order of the columns, unless their names say it.
        pos_label : label, optional
            The positive class.
        task : {'auto', 'classification', 'regression'}, default='auto'
            Settles whether whole numbers are classes or quantities.
        horizon : float or list of float, optional
            For a survival target, the time by which the risks are.
        cause : int, optional
            Among competing events, the code of the one of interest.
        censored : label, optional
            For a survival target, the value of the second column of ``y_true`` that marks a censored row, as in
            :func:`~sklearn_evalx.survival_target`. It is needed unless that is 0 or False.
        allow : str or list of str, default=()
            The codes of :ref:`findings <findings>` that you accept. The result says that you allowed them.

        item_loss : str, or a dict of them by model
            As ``item_score``, where lower is better, such as a latency. Its measure is ``'mean_loss'``.
        strata : str, optional
            The stratum within which each line was drawn.
        origin : str, optional
            When each prediction was made, if its target was known only later, at ``time``.
        season : int, optional
            The steps in a season, for the last season's value and the scale of MASE.
        history : pandas, polars or pyarrow table, optional
            Earlier rows, with the same ``y_true``, ``time`` and ``series``. The baselines and the scale of MASE use
            those that were known when each forecast was made.

        Returns
        -------
        Evaluation
            A later ``by`` or ``X`` has an entry for each line of the frame.

        See Also
        --------
        from_predictions : The same from arrays.

        Examples
        --------
        >>> import pandas as pd
        >>> from sklearn_evalx import Evaluation
        >>> frame = pd.DataFrame({"ill": [0, 0, 1, 1], "a": [0.1, 0.6, 0.4, 0.9], "b": [0.2, 0.3, 0.6, 0.8]})
        >>> Evaluation.from_frame(frame, y_true="ill", y_proba={"old": "a", "new": "b"}).summary("roc_auc")["estimate"]
        [0.75, 1.0]
        """
        predictions = {
            "y_pred": y_pred,
            "y_score": y_score,
            "y_proba": y_proba,
            "y_quantiles": y_quantiles,
            "item_score": item_score,
            "item_loss": item_loss,
        }
        keys = {"model": model, "run": run, "row": row, "fold": fold}
        facts = {
            "groups": groups,
            "sample_weight": sample_weight,
            "time": time,
            "series": series,
            "strata": strata,
            "origin": origin,
        }
        hints, horizons = Hints("y_true", pos_label, labels, cause=cause), read_horizons(horizon)
        records = [
            record_of_frame(
                frame, y_true, given, keys, facts, replace(hints, horizon=each), task, missing_score, censored
            )
            for each, given in zip(horizons, arguments_by_horizon(predictions, horizons, of_column_names), strict=True)
        ]
        if history is not None:
            records = [with_history(record, history, y_true, time, series) for record in records]
        return cls._of_given(records, horizons, season, allow)

    @classmethod
    def from_imputations(cls, results: Iterable["Evaluation"]) -> "Evaluation":
        """Pool the evaluations of several completed data sets by Rubin's rules.

        Impute without the outcome, and inside the folds if the model is to meet missing values in use.

        Parameters
        ----------
        results : list of Evaluation
            One for each completed data set, with the same rows, outcomes and models.

        Returns
        -------
        Evaluation
            It counts each row once, and its tables gain ``fraction_missing_information``.

        References
        ----------
        .. [1] Barnard J, Rubin DB (1999). Small-sample degrees of freedom with multiple imputation. Biometrika 86(4),
           948-955.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, imputed = [0, 0, 1, 1] * 20, [0.3, 0.5, 0.7]
        >>> results = [Evaluation.from_predictions(y, y_proba=[0.1, 0.4, p, 0.9] * 20) for p in imputed]
        >>> Evaluation.from_imputations(results).summary("brier")["n_rows"]
        [80]
        """
        results = list(results) if isinstance(results, Iterable) else [results]
        if len(results) < 2 or not all(isinstance(result, Evaluation) for result in results):
            raise ValueError("results must hold two or more evaluations: one of each completed data set.")
        return cls([pool_imputations(records) for records in records_by_horizon(results, "Use the same for each.")])

    @classmethod
    def load(cls, path: _storage.PathLike) -> "Evaluation":
        """Open a file that :meth:`save` wrote, in this release or an earlier one.

        Parameters
        ----------
        path : str or path
            The file. It holds no code, so opening it runs none.

        Returns
        -------
        Evaluation
            It answers every question but :meth:`fitted`.

        Examples
        --------
        >>> import tempfile
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.6, 0.4, 0.9] * 20
        >>> result = Evaluation.from_predictions(y, y_proba=risk)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.save(f"{folder}/study.evalx")
        ...     Evaluation.load(f"{folder}/study.evalx").models
        ['model']
        """
        return cls(_storage.load(path))

    def save(self, path: _storage.PathLike) -> None:
        """Write one file with the targets, groups, index and predictions, but neither X nor the models.

        Parameters
        ----------
        path : str or path
            The file, by custom with the ending ``.evalx``. An existing one is replaced only once the new one is whole.

        Examples
        --------
        >>> import tempfile
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.6, 0.4, 0.9] * 20
        >>> result = Evaluation.from_predictions(y, y_proba=risk)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.save(f"{folder}/study.evalx")
        """
        _storage.save([without_functions(record) for record in self._records], path)

    @property
    def models(self) -> list[str]:
        """The models' names."""
        return list(self._record.models)

    @property
    def splits(self) -> Any:
        """The (train, test) rows of each split. Pass it as ``cv=`` to evaluate a later model on the same folds."""
        if replicate := self._record.design.replicate:
            raise ValueError(
                f"Each {replicate} has splits of its own. Take them from the evaluation of one {replicate}."
            )
        if self._record.design.refits and not self._record.knows_training_rows:
            raise ValueError("This backtest was made elsewhere, so its training rows are not known. Pass the splitter.")
        if not self._record.design.refits:
            raise ValueError("A test set has no splits. Evaluate the new model with cv='prefit', or from_predictions.")
        if self._record.splits.trains is None:
            raise ValueError(
                "This file holds no training rows, and for these splits they were not simply the rest. Pass the "
                "same splitter and random_state again."
            )
        cures = tuple(finding for finding in self._record.findings if finding.status == "cured")
        return replace(self._record.splits, cures=cures) if cures and self._record.groups else self._record.splits

    @cached_property
    def _findings(self) -> list[Finding]:
        """The findings that all horizons share, and then the others, each with its horizon in the message."""
        by_horizon = [findings_of(whole.record, whole.held_out) for whole in self._wholes]
        shared = [finding for finding in by_horizon[0] if all(finding in findings for findings in by_horizon)]
        return shared + [
            replace(finding, message=f"At the horizon {horizon:g}: {finding.message}")
            for horizon, findings in zip(self._horizons, by_horizon, strict=True)
            for finding in findings
            if finding not in shared
        ]

    @property
    def findings(self) -> list[Finding]:
        """What the checks found, each with its ``code``, ``message`` and ``remedy``."""
        return list(self._findings)

    @property
    def leaks(self) -> list[Finding]:
        """The open leaks: findings that a model may have known its test rows, which were neither cured nor allowed.

        They mark every table, estimate, figure and export of this evaluation.
        """
        return open_leaks(self._record.findings)

    def plot(self, *kinds: str, measure: Any = None, by: Data = None) -> Any:
        """Draw a figure with a panel for each kind. Bands are pointwise 95% confidence bands.

        Parameters
        ----------
        *kinds : str
            For an event: ``'roc'``, ``'pr'``, ``'lift'``, ``'gain'``, ``'cost'``, ``'calibration'``, ``'decision'``,
            ``'threshold'``, ``'risk'``, ``'confusion'`` and ``'survival'``. For numbers: ``'predicted'``,
            ``'residuals'`` and ``'agreement'``, after Bland and Altman. With origins: ``'lead'``. For quantiles:
            ``'coverage'``. For clusters: ``'silhouette'``, of the first split. For any target: ``'rank'``, ``'forest'``
            and, under splits in time, ``'splits'``. By default, those that suit it.
        measure : str or callable, optional
            For ``'rank'``, ``'forest'`` and ``'splits'``.
        by : array-like of shape (n,) or (n, n_columns), optional
            The subgroup of each row, as in :meth:`summary`. Each gets a curve or a panel of its own.

        Returns
        -------
        matplotlib Figure
            With several horizons, it has the panels of each.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.6, 0.4, 0.9] * 20
        >>> result = Evaluation.from_predictions(y, y_proba=risk)
        >>> len(result.plot("roc", "calibration").axes)
        2
        """
        wanted = kinds or _picture.default_kinds(self._record, self._held_out)
        if not wanted:
            raise ValueError("There is nothing to draw from these predictions. Try plot('rank').")
        request = _picture.Request(None if measure is None else resolve(self._record, measure, {}), by=by)
        shown = []
        for horizon, whole in zip(self._horizons, self._wholes, strict=True):
            when = f"horizon {horizon:g}" if len(self._records) > 1 else ""
            for picture, (title, display) in _picture.panels(whole.held_out, wanted, request):
                shown.append((picture, (", ".join(filter(None, [title, when])), display)))
        figure = _picture.draw(require("matplotlib.pyplot", "Evaluation.plot").figure, shown)
        return mark_figure(figure, self._record.findings)

    def to_html(
        self,
        path: _storage.PathLike,
        *,
        title: str = "Model evaluation",
        by: Data = None,
        level: float = 0.95,
        method: Any = "auto",
        X: Data = None,
        outcome: str | None = None,
        time_unit: str | None = None,
        checklist: str | None = None,
    ) -> None:
        """Write a report for co-authors and reviewers: one page that opens offline, on a phone too, and prints on A4.

        It opens with a few plain sentences and the findings, and ends with the methods and their references.

        Parameters
        ----------
        path : str or path
            The file to write.
        title : str, default='Model evaluation'
            The page's heading.
        by : array-like of shape (n,) or (n, n_columns), optional
            The subgroup of each row, as in :meth:`summary`. It adds their values, gaps and calibration.
        level : float, default=0.95
            The confidence level.
        method : str or dict, default='auto'
            A published method for the intervals, as in :meth:`summary`.
        X : array-like of shape (n, p), optional
            What is known of each row. It adds a table of the participants, with their missing values.
        outcome : str, optional
            What is predicted, in words, such as ``'recurrence or death'``.
        time_unit : str, optional
            The unit of a survival target's times, such as ``'years'``.
        checklist : {'tripod+ai'}, optional
            Add the items of that guideline which concern the analysis, each with its place on the page or marked as
            the authors' to write.

        Notes
        -----
        More than 4 models are ranked, and get no sections on calibration, net benefit, sites or gaps. Groups are named
        only if ``by=`` holds them, and columns or categories that could identify a person are left out. The page shows
        at most 30 classes and 60 columns of ``X``, and draws calibration by subgroup for 2 to 12 subgroups. The
        bootstrap's corrected calibration curve uses as many resamples as fit in 20,000,000 risks, and at least 10 if
        there are so many.

        References
        ----------
        .. [1] Collins GS, Moons KGM, Dhiman P, et al. (2024). TRIPOD+AI statement: updated guidance for reporting
           clinical prediction models that use regression or machine learning methods. BMJ 385, e078378.

        Examples
        --------
        >>> import tempfile
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.6, 0.4, 0.9] * 20
        >>> result = Evaluation.from_predictions(y, y_proba=risk)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.to_html(f"{folder}/report.html", outcome="relapse")
        """
        options = PageOptions(title, check_level(level), X, outcome, time_unit, checklist)
        write_evaluation_page(path, self._wholes, self.findings, options, by, method)

    def __repr__(self) -> str:
        findings = [
            textwrap.fill(one_line(str(f)), 100, initial_indent="! ", subsequent_indent="  ") for f in self.findings
        ]
        return "\n\n".join([repr(self.summary()), *(["Findings\n" + "\n".join(findings)] if findings else [])])

    def _repr_html_(self) -> str:
        findings = "".join(f"<li>{html.escape(str(finding))}</li>" for finding in self.findings)
        listed = f'<ul class="tex2jax_ignore mathjax_ignore">{findings}</ul>' if findings else ""
        return self.summary()._repr_html_() + listed
