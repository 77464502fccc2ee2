"""The methods of an Evaluation that make a new evaluation from it."""

from collections.abc import Callable
from typing import Any, TypeVar

from .._analysis._joining import join
from .._analysis._per_group import per_group, score_groups
from .._analysis._recalibration import recalibrate
from .._analysis._thresholds import at_threshold
from .._inputs import check_choice, check_number
from .._record._record import Record
from .._utils._typing import Data
from ._recalibration import Recalibration
from ._stored import Stored

_Self = TypeVar("_Self", bound="Derived")


def records_by_horizon(results: list[Any], remedy: str) -> list[list[Record]]:
    """For each horizon of the first result, every result's record. `remedy` ends the error if horizons differ."""
    first = results[0]
    if all(len(result._records) == 1 for result in results):
        return [[result._record for result in results]]
    if any(sorted(result._horizons) != sorted(first._horizons) for result in results):
        raise ValueError(f"The evaluations have different horizons. {remedy}")
    return [[result._records[result._horizons.index(horizon)] for result in results] for horizon in first._horizons]


class Derived(Stored):
    def __init__(self, _records: Any) -> None:
        self._records = _records

    def _changed(self: _Self, change: Callable[[Record], Record]) -> _Self:
        """A new evaluation, with `change` applied to the record of each horizon."""
        return type(self)([change(record) for record in self._records])

    def at_horizon(self: _Self, horizon: float) -> _Self:
        """Pick one horizon of a survival evaluation.

        Parameters
        ----------
        horizon : float
            One of those that it was evaluated at.

        Returns
        -------
        Evaluation
            The same as a run at that horizon alone.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation, survival_target
        >>> y = survival_target([1, 2, 4, 6] * 10, [1, 0, 1, 0] * 10)
        >>> risks = [[0.5, 0.7], [0.2, 0.5], [0.2, 0.6], [0.1, 0.3]] * 10
        >>> result = Evaluation.from_predictions(y, y_proba=risks, horizon=[3, 5])
        >>> round(result.at_horizon(3).estimate("observed_expected_ratio").estimate, 2)
        1.0
        """
        if not self._record.target.has_horizon:
            raise ValueError(
                "at_horizon picks among a survival evaluation's horizons. Pass horizon= when you evaluate."
            )
        return type(self)([self._at(check_number(horizon, "horizon", 0)).record])

    def at_threshold(self: _Self, threshold: float | dict[str, float]) -> _Self:
        """Make the labels positive where the probability is at least a threshold.

        Choose the threshold from the harms at stake. To choose it from the data, evaluate a
        ``TunedThresholdClassifierCV``: one that is picked on these predictions is flattered by them.

        Parameters
        ----------
        threshold : float, or a dict of them by model
            A probability. For a model without probabilities, such as a laboratory marker, it is a score.

        Returns
        -------
        Evaluation
            The same evaluation with the new labels, and with no-skill values for that threshold.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> diabetes, glucose = [0, 0, 1, 1] * 20, [95, 130, 126, 180] * 20
        >>> result = Evaluation.from_predictions(diabetes, y_score=glucose).at_threshold(126)
        >>> result.summary(["sensitivity", "specificity"])["estimate"]
        [1.0, 0.5]
        """
        return self._changed(lambda record: at_threshold(record, threshold))

    def join(self: _Self, *others: _Self) -> _Self:
        """Put the models of several evaluations in one, so that they can be compared.

        Parameters
        ----------
        *others : Evaluation
            They must share this one's rows and :attr:`splits`, and have other names for their models. A recalibrated
            model that meets its original gets ``', recalibrated'`` after its name.

        Returns
        -------
        Evaluation
            With all the models.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from sklearn_evalx import evaluate
        >>> result = evaluate(GaussianNB(), *load_iris(return_X_y=True), cv=5)
        >>> smooth = {"smooth": GaussianNB(var_smoothing=0.1)}
        >>> result.join(evaluate(smooth, *load_iris(return_X_y=True), cv=result.splits)).models
        ['GaussianNB', 'smooth']
        """
        if strange := [other for other in others if not isinstance(other, Derived)]:
            raise TypeError(
                f"join takes evaluations, and got a {type(strange[0]).__name__}. Open a file with Evaluation.load."
            )
        by_horizon = records_by_horizon([self, *others], "Pick one that they share with at_horizon, and join those.")
        return type(self)([join(records) for records in by_horizon])

    def per_group(self: _Self, how: str = "mean", by: Data = None) -> _Self:
        """Combine each group's predictions into one, so that a patient with forty images counts once.

        Parameters
        ----------
        how : {'mean', 'max', 'vote'}, default='mean'
            The mean score, cut at the model's own threshold; the highest risk, so that any positive row makes the
            group positive; or the majority label, with the shares of the votes as probabilities.

        by : str or array-like of shape (n,), optional
            The column of ``groups`` to combine by, such as the patient within a site: its name, or its values.

        Returns
        -------
        Evaluation
            With a row for each group.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, risk, patient = [0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9], ["a", "a", "b", "b"]
        >>> Evaluation.from_predictions(y, y_proba=risk, groups=patient).per_group().predictions()["y_pred"]
        [0, 1]
        """
        return self._changed(lambda record: per_group(record, how, by))

    def score_groups(self: _Self, measure: Any, *, by: Data = None, **options: Any) -> _Self:
        """Score each user, query or image by itself, and count each once.

        A pooled AUC rewards a model for telling the users apart, and a pooled Dice favours the large masks. The mean
        over groups does neither. A group in which the measure is undefined for any model is left out, and a note counts
        them. If that would clearly move another model's mean, as for the Dice of empty masks, it asks for
        ``zero_division``.

        Parameters
        ----------
        measure : str or callable
            Any measure. Whether higher is better carries over.
        by : str or array-like of shape (n,), optional
            As in :meth:`per_group`.
        **options
            The measure's options.

        Returns
        -------
        Evaluation
            With one mark for each group. Its measure is ``'mean_score'``.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, score, user = [0, 1, 0, 1], [0.1, 0.2, 0.9, 0.8], ["a", "a", "b", "b"]
        >>> by_user = Evaluation.from_predictions(y, y_score=score, groups=user).score_groups("roc_auc")
        >>> by_user.predictions()["item_score"]
        [1.0, 0.0]
        """
        whole, name, resolved = self._for_measure(measure, options)
        return type(self)([score_groups(whole.record, name, resolved, by)])

    def recalibrate(self, how: str = "logistic", model: str | None = None) -> Recalibration:
        """Update a model's risks to these rows, on the logit scale.

        It serves two classes and, with the censoring weights at the horizon, a survival target. The update is judged
        by 10-fold cross-validation that keeps groups whole. In time, each period is scored by an update from the
        earlier ones, and the first is left out.

        Parameters
        ----------
        how : {'logistic', 'intercept'}, default='logistic'
            Fit the intercept and the slope, or only the intercept. The second suits a sample with few events.
        model : str, optional
            The model's name, if there are several.

        Returns
        -------
        Recalibration
            The ``intercept`` and ``slope`` to publish, ``transform`` for new risks, and an ``evaluation`` in which no
            row is scored by an update that saw it.

        Notes
        -----
        It updates the risk of one event, for one model at one horizon. A fixed threshold is kept, and one that was
        tuned in each split gives way to 0.5. Evaluations that are recalibrated already cannot be pooled as imputations.

        References
        ----------
        .. [1] Steyerberg EW, Borsboom GJJM, van Houwelingen HC, Eijkemans MJC, Habbema JDF (2004). Validation and
           updating of predictive logistic regression models: a study on sample size and shrinkage. Statistics in
           Medicine 23(16), 2567-2586.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> result = Evaluation.from_predictions([0, 0, 0, 1] * 20, y_proba=[0.5] * 80)
        >>> round(result.recalibrate("intercept").intercept, 2)
        -1.1
        """
        check_choice(how, "how", ("logistic", "intercept"))
        update, record = recalibrate(self._of(model), how)
        return Recalibration(update.intercept, update.slope, type(self)([record]), _margin=update.margin)
