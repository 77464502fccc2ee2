"""The result of recalibrating a model."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

from .._analysis._recalibration import Update, update_methods
from .._inference._method import Explanation
from .._inputs import as_array, read_probabilities
from .._record._findings import notes_of_findings
from .._report._doubts import as_methods
from .._targets._survival_input import read_one_risk
from .._utils._typing import Data, FloatArray


@dataclass(frozen=True, repr=False, eq=False)
class Recalibration:
    """An update of a model's risks: logit(new risk) = intercept + slope × logit(old risk).

    Get one from :meth:`Evaluation.recalibrate <sklearn_evalx.Evaluation.recalibrate>`.

    Attributes
    ----------
    intercept : float
        The intercept to publish, from all the tested rows.
    slope : float
        The slope to publish. It is 1 for ``how='intercept'``.
    evaluation : Evaluation
        Of the updated risks, in which no row is scored by an update that saw it.

    Examples
    --------
    >>> from sklearn_evalx import Evaluation
    >>> y, risk = [0, 0, 0, 1] * 10 + [0, 1] * 20, [0.1] * 40 + [0.2] * 40
    >>> update = Evaluation.from_predictions(y, y_proba=risk).recalibrate()
    >>> round(update.intercept, 2), round(update.slope, 2)
    (1.88, 1.35)
    """

    intercept: float
    slope: float
    evaluation: Any
    _margin: float = field(default=0.0, kw_only=True)

    def transform(self, risks: Data) -> FloatArray:
        """Update the model's risks for new rows.

        Parameters
        ----------
        risks : array-like of shape (n,)
            The model's own probabilities of the event, by the same horizon if there is one.

        Returns
        -------
        ndarray of shape (n,)
            The updated risks.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 0, 1] * 10 + [0, 1] * 20, [0.1] * 40 + [0.2] * 40
        >>> Evaluation.from_predictions(y, y_proba=risk).recalibrate().transform([0.1, 0.2]).round(2)
        array([0.25, 0.5 ])
        """
        if not self.evaluation._record.target.is_censored and as_array(risks, "risks").shape[1:] not in ((), (1,)):
            raise ValueError(
                "risks has several columns, and must hold one risk for each row. Pass the column of the positive class."
            )
        values = read_probabilities(read_one_risk(risks, "risks"), "risks")
        return Update(self.intercept, self.slope, self._margin).apply(values)

    def explain(self) -> str:
        """Say how the update was made and judged, and whom to cite.

        Returns
        -------
        str
            A few sentences, and their references.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, risk = [0, 0, 0, 1] * 10 + [0, 1] * 20, [0.1] * 40 + [0.2] * 40
        >>> "log odds" in Evaluation.from_predictions(y, y_proba=risk).recalibrate().explain()
        True
        """
        doubts = as_methods(notes_of_findings(self.evaluation._doubts))
        return str(Explanation.of(*doubts, *update_methods(self.evaluation._record)))

    def __repr__(self) -> str:
        formula = f"logit(new risk) = {self.intercept:.4g} + {self.slope:.4g} × logit(old risk)"
        certain = f"Risks of exactly 0 or 1 are first moved inwards by {self._margin:.3g}." if self._margin else ""
        return "\n\n".join(filter(None, [formula, textwrap.fill(certain, 100), repr(self.evaluation)]))
