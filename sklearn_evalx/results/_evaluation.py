"""Evaluation: a thin front over the record."""

import html
import math
import textwrap
from dataclasses import replace
from typing import Any

from .._analysis import _comparison, _listings, _per_group, _summary
from .._analysis._fixed import fixed_estimate
from .._analysis._held_out import HeldOut
from .._analysis._measures import resolve, told_apart
from .._checks import findings_of
from .._inputs import check_level
from .._optional import require
from .._record import _storage
from .._record._record import Finding, Record
from .._report import _page, _pictures
from .._table import Table
from .._text import one_line
from .._typing import Data, FloatArray, Label
from ..curves import AverageRoc
from ..exceptions import UndefinedMeasureWarning, _warn
from ..metrics import ConfusionMatrix
from ..stats import Estimate
from . import _given


class Evaluation:
    """Held-out predictions, and every table, test and curve that follows from them. No question refits a model.

    Get one from :func:`~sklearn_evalx.evaluate`, :meth:`from_predictions` or :meth:`load`. Printing it shows the
    :meth:`summary` and the :attr:`findings`.

    A ``measure`` is a name from ``scoring``, or any measure that the stored predictions allow, with its ``options``:
    ``result.estimate("f1", average="macro")``. ``model`` may be left out when there is only one.
    """

    def __init__(self, _record: Record) -> None:
        self._record = _record
        self._held_out = {name: HeldOut(_record, name) for name in _record.models}

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluation, (self._record,)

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
    ) -> "Evaluation":
        """Evaluate predictions on a test set, made by models of any framework.

        Parameters
        ----------
        y_true : array-like of shape (n,)
        y_pred, y_score, y_proba : array-like, or a dict of them by model
            Labels or values; scores; probabilities. One column is about the positive class. Without ``y_pred``, the
            label is the most probable class.
        labels : array-like, optional
            The classes, in the order of the columns. By default, sorted.
        groups, pos_label, sample_weight
            As in :func:`~sklearn_evalx.evaluate`.
        task : {'auto', 'classification', 'regression'}
        """
        arguments = {"y_pred": y_pred, "y_score": y_score, "y_proba": y_proba}
        return cls(_given.record_of_predictions(y_true, arguments, labels, groups, pos_label, task, sample_weight))

    @classmethod
    def load(cls, path: _storage.PathLike) -> "Evaluation":
        """Open a file that :meth:`save` wrote. It holds no code, so opening it runs none."""
        return cls(_storage.load(path))

    def save(self, path: _storage.PathLike) -> None:
        """Write one file with the labels, groups and predictions, but neither X nor the models."""
        _storage.save(self._record, path)

    def _of(self, model: str | None) -> HeldOut:
        return self._held_out[self._record.model_name(model)]

    @property
    def models(self) -> list[str]:
        """The models' names."""
        return list(self._record.models)

    @property
    def findings(self) -> list[Finding]:
        """Reasons to doubt this evaluation, each with its ``code``, ``message`` and ``remedy``."""
        return findings_of(self._record, self._held_out)

    def scores(self, measure: Any, model: str | None = None, **options: Any) -> FloatArray:
        """One value for each split, in the splitter's order. NaN where it is undefined or the fit failed."""
        held, (name, quantity) = self._of(model), resolve(self._record, measure, options)
        if quantity is None:
            return held.model.fixed[name].scores.copy()
        point = held.point(quantity)
        if point.n_undefined:
            _warn(point.note, UndefinedMeasureWarning)
        return quantity.sign * held.by_split(point.scores)

    def estimate(self, measure: Any, model: str | None = None, *, level: float = 0.95, **options: Any) -> Estimate:
        """The mean of the :meth:`scores`, with an interval for the true performance of the model fitted on all rows.

        If the measure is undefined in any fold, the estimate is from each repeat's pooled predictions, and its
        ``note`` says so.
        """
        held, (name, quantity), level = self._of(model), resolve(self._record, measure, options), check_level(level)
        if quantity is None:
            result = fixed_estimate(name, held.model.fixed[name], held.model, level)
        else:
            result = replace(held.estimate(quantity, level), measure=name)
        if math.isnan(result.estimate):
            _warn(result.note, UndefinedMeasureWarning)
        return result

    def summary(self, measures: Any = None, *, by: Data = None, level: float = 0.95) -> Table:
        """The measures by model, with intervals, counts and a no-skill baseline.

        Parameters
        ----------
        measures : str or list, optional
            By default, those of ``scoring``.
        by : array-like of shape (n,), optional
            A subgroup, such as site or sex, for each row in the order of the data. After :meth:`per_group`, it may
            also be a Series whose index holds the groups.
        level : float
        """
        record = self._record
        wanted = record.shown if measures is None else measures
        wanted = [wanted] if isinstance(wanted, str) or callable(wanted) else wanted
        resolved = told_apart([resolve(record, measure, {}) for measure in wanted])
        if not resolved:
            raise ValueError("There are no measures to show. Pass measures=, such as ['accuracy'].")
        return _summary.summary_table(record, self._held_out, resolved, by, check_level(level))

    def compare(self, measure: Any, *, level: float = 0.95, **options: Any) -> Table:
        """For each pair of models: the difference, its interval, the p-value, and Holm's adjustment of it.

        The test fits the design: a cautious form of the corrected t test for resampling, with the combined F test for
        5×2; and DeLong's test, McNemar's test or a paired bootstrap for one test set or for pooled predictions.
        """
        name, quantity = resolve(self._record, measure, options)
        return _comparison.comparison_table(self._record, name, quantity, check_level(level), self.models)

    def per_group(self, how: str = "mean") -> "Evaluation":
        """The same evaluation with one prediction for each group, so that a patient with forty images counts once.

        Parameters
        ----------
        how : {'mean', 'max', 'vote'}
            The mean score, cut at the model's own threshold; the highest risk, so that any positive row makes the
            group positive; or the majority label, with the shares of the votes as probabilities.
        """
        return Evaluation(_per_group.per_group(self._record, how))

    def confusion_matrix(self, model: str | None = None) -> ConfusionMatrix:
        """The held-out confusion matrix. A row counts once in all, so repeats give fractional counts."""
        return _pictures.confusion_of(self._of(model))

    def roc(
        self, model: str | None = None, method: str = "vertical", *, at: Data = None, level: float = 0.95
    ) -> AverageRoc:
        """The folds' ROC curves, combined as in :func:`~sklearn_evalx.curves.average_roc`."""
        return _pictures.roc_average(self._of(model), method, at, level)

    def predictions(self, model: str | None = None) -> Table:
        """Every held-out prediction, with its split and the position of its row in the data."""
        return _listings.predictions_table(self._of(model))

    def chosen_params(self, model: str | None = None) -> Table:
        """The parameters and thresholds that a search chose in each split."""
        return _listings.chosen_table(self._record, self._record.model_name(model))

    def selected_features(self, model: str | None = None) -> Table:
        """How often each feature was selected, by its original name, with Nogueira's stability index."""
        return _listings.selected_table(self._record, self._record.model_name(model))

    def plot(self, *kinds: str) -> Any:
        """Draw a figure with a panel for each kind, and return it.

        Parameters
        ----------
        *kinds : str
            ``'roc'``, ``'pr'``, ``'lift'``, ``'gain'``, ``'cost'``, ``'calibration'``, ``'decision'``, ``'risk'``,
            ``'confusion'`` or ``'silhouette'``. The last three have a panel for each model. The ROC curve is the
            folds' vertical average, the silhouette is that of the first split, and the rest pool the predictions.
        """
        wanted = kinds or _pictures.default_kinds(self._record, self._held_out)
        if not wanted:
            raise ValueError("There is nothing to draw: the pictures are of classifiers and clusterers.")
        shown = _pictures.panels(self._held_out, wanted)
        return _pictures.draw(require("matplotlib.pyplot", "Evaluation.plot").figure, shown)

    def to_html(self, path: _storage.PathLike, *, title: str = "Model evaluation", level: float = 0.95) -> None:
        """Write one page that opens offline: tables, findings, comparisons, curves and a methods paragraph."""
        page = _page.render(self._record, self._held_out, self.summary(level=level), self.findings, title, level)
        with _storage.replacing(path) as file:
            file.write(page.encode())

    def __repr__(self) -> str:
        findings = [
            textwrap.fill(one_line(str(f)), 100, initial_indent="! ", subsequent_indent="  ") for f in self.findings
        ]
        return "\n\n".join([repr(self.summary()), *(["Findings\n" + "\n".join(findings)] if findings else [])])

    def _repr_html_(self) -> str:
        findings = "".join(f"<li>{html.escape(str(finding))}</li>" for finding in self.findings)
        listed = f'<ul class="tex2jax_ignore mathjax_ignore">{findings}</ul>' if findings else ""
        return self.summary()._repr_html_() + listed
