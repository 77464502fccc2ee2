"""An Evaluation's lists of what the fits predicted and chose."""

from typing import Any

from .._record._findings import warn_of_leaks
from .._report._doubts import marked
from .._report.pictures._curves import confusion_of, roc_average
from .._report.tables._listings import chosen_table, predictions_table, selected_table, timings_table, worst_table
from .._table import Table
from .._utils._typing import Data
from ..curves import AverageRoc
from ..metrics import ConfusionMatrix
from ._stored import Stored


class Listings(Stored):
    def confusion_matrix(self, model: str | None = None) -> ConfusionMatrix:
        """Count the held-out labels against the true classes.

        Parameters
        ----------
        model : str, optional
            The model's name, if there are several.

        Returns
        -------
        ConfusionMatrix
            A row of the data counts once in all, so repeats give fractional counts.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.6, 0.4, 0.9] * 20
        >>> result = Evaluation.from_predictions(y, y_proba=risk)
        >>> result.confusion_matrix().counts.tolist()
        [[20, 20], [20, 20]]
        """
        return marked(confusion_of(self._of(model)), self._record.findings)

    def roc(
        self, model: str | None = None, method: str = "vertical", *, at: Data = None, level: float = 0.95
    ) -> AverageRoc:
        """Combine the folds' ROC curves.

        Parameters
        ----------
        model : str, optional
            The model's name, if there are several.
        method : str, default='vertical'
            How to combine them, as in :func:`~sklearn_evalx.curves.average_roc`.
        at : array-like, optional
            The false-positive rates or the thresholds at which to average.
        level : float, default=0.95
            The level of the band.

        Returns
        -------
        AverageRoc
            Its band is the spread between the folds. The band of :meth:`plot` is a confidence band.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.6, 0.4, 0.9] * 20
        >>> result = Evaluation.from_predictions(y, y_proba=risk)
        >>> result.roc().auc
        0.75
        """
        return marked(roc_average(self._of(model), method, at, level), self._doubts)

    def predictions(self, model: str | None = None) -> Table:
        """List every held-out prediction.

        Parameters
        ----------
        model : str, optional
            The model's name, if there are several.

        Returns
        -------
        Table
            One record for each test of a row: its ``split``, ``repeat``, the position of the ``row`` in the data, the
            truth and the predictions; and its ``horizon``, ``group``, ``series``, ``time``, ``id``, ``run`` or
            ``imputation``, where there is one. For a survival target, ``time`` is the follow-up, and the time that was
            declared is ``declared_time``. Splits and runs are numbered from 0, whatever a table called them: each
            model's runs in the order of their labels.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.6, 0.4, 0.9] * 20
        >>> result = Evaluation.from_predictions(y, y_proba=risk)
        >>> result.predictions().columns
        ['split', 'repeat', 'row', 'y_true', 'y_pred', 'proba_0', 'proba_1']
        """
        name = self._record.model_name(model)
        return self._table(lambda whole: predictions_table(whole.held_out[name]))

    def worst_rows(self, n: int = 10, model: str | None = None) -> Table:
        """List the rows with the largest mean error over their tests.

        For a value, the error is the absolute one. For a class, it is the probability that went to the other classes,
        or else the lead of the best other class's score, or else 1 for a wrong label. The table's note says which was
        used. The prediction that is shown is that of the test whose error is nearest to the row's mean.

        Parameters
        ----------
        n : int, default=10
            How many rows to list.
        model : str, optional
            The model's name, if there are several.

        Returns
        -------
        Table
            For each row, its ``index`` in the data frame and its position ``row``, the truth and a typical prediction,
            the mean ``error``, the ``least_error`` and ``n_tests``.

        See Also
        --------
        weak_slices : Rules that describe the rows with higher errors.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from sklearn_evalx import evaluate
        >>> result = evaluate(GaussianNB(), *load_iris(return_X_y=True), cv=5)
        >>> result.worst_rows(2)["row"]
        [106, 119]
        """
        name = self._record.model_name(model)
        return self._table(lambda whole: worst_table(whole.held_out[name], n))

    def fitted(self, model: str | None = None) -> list[Any]:
        """Give each split's fitted model. It needs ``keep_models=True``, and a file never holds them.

        Parameters
        ----------
        model : str, optional
            The model's name, if there are several.

        Returns
        -------
        list
            A model for each split, or None where the fit failed.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from sklearn_evalx import evaluate
        >>> evaluate(GaussianNB(), *load_iris(return_X_y=True), cv=2, keep_models=True).fitted()
        [GaussianNB(), GaussianNB()]
        """
        if (fitted := self._record.models[self._record.model_name(model)].fitted) is None:
            raise ValueError(
                "The fitted models were not kept. Pass keep_models=True to evaluate; a file never holds them."
            )
        return list(fitted)

    def final_model(self, model: str | None = None) -> Any:
        """Give the model that was fitted on all the rows, which the intervals are about. It needs ``refit=True``.

        Parameters
        ----------
        model : str, optional
            The model's name, if there are several.

        Returns
        -------
        estimator
            A fitted estimator, to predict with or to pickle. A saved or pickled evaluation never holds it.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from sklearn_evalx import evaluate
        >>> X, y = load_iris(return_X_y=True)
        >>> evaluate(GaussianNB(), X, y, cv=5, refit=True).final_model().predict(X[:2]).tolist()
        [0, 0]
        """
        kept = self._record.models[self._record.model_name(model)]
        if kept.final is None:
            raise ValueError(
                "There is no final model. Pass refit=True to evaluate. A saved or pickled evaluation holds none, and "
                "nor do pooled imputations."
            )
        if kept.threshold is not None or kept.update:
            raise ValueError(
                "The final model knows nothing of this threshold or recalibration. Take it from the first evaluation, "
                "and wrap it in FixedThresholdClassifier, or pass its risks to Recalibration.transform."
            )
        warn_of_leaks(self._record.findings)
        return kept.final

    def timings(self) -> Table:
        """List the seconds that each split's fit and predictions took.

        Returns
        -------
        Table
            One record for each ``model`` and ``split``, with its ``fit_time`` and ``predict_time``.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from sklearn_evalx import evaluate
        >>> result = evaluate(GaussianNB(), *load_iris(return_X_y=True), cv=5)
        >>> result.timings()["split"]
        [0, 1, 2, 3, 4]
        """
        return timings_table(self._record)

    def chosen_params(self, model: str | None = None) -> Table:
        """List the parameters and thresholds that a search chose in each split.

        Parameters
        ----------
        model : str, optional
            The model's name, if there are several.

        Returns
        -------
        Table
            One record for each ``split``, with a column for each parameter.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.linear_model import RidgeCV
        >>> from sklearn_evalx import evaluate
        >>> evaluate(RidgeCV([0.1, 10]), *load_diabetes(return_X_y=True), cv=3).chosen_params()["alpha"]
        [0.1, 0.1, 0.1]
        """
        return marked(chosen_table(self._record, self._record.model_name(model)), self._record.findings)

    def selected_features(self, model: str | None = None) -> Table:
        """Count how often each feature was selected, by its original name.

        Parameters
        ----------
        model : str, optional
            The model's name, if there are several.

        Returns
        -------
        Table
            One record for each ``feature`` that was ever selected, with its ``count`` and ``frequency``. Training
            sets overlap, so even on pure noise some features are chosen by nearly every fit.

        See Also
        --------
        sklearn_evalx.StabilitySelector : Which columns are real, and would be found again.
        sklearn_evalx.feature_importance : How much the model relies on each column.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.feature_selection import SelectKBest
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from sklearn.pipeline import make_pipeline
        >>> from sklearn_evalx import evaluate
        >>> model = make_pipeline(SelectKBest(k=2), GaussianNB())
        >>> evaluate(model, *load_iris(return_X_y=True), cv=5).selected_features()["feature"]
        ['x2', 'x3']
        """
        return marked(selected_table(self._record, self._record.model_name(model)), self._record.findings)
