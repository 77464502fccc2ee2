"""Predicted labels that are no class of the truth."""

from collections.abc import Iterator

import numpy as np

from .._record._findings import Finding
from .._utils import _text
from ._check import Case, Check


class UnknownLabel(Check):
    """A model predicts a label that the truth never has, such as 'Indeterminate' or a misspelt class."""

    code, needs, order = "unknown_label", ("predictions",), 60

    def find(self, case: Case) -> Iterator[Finding]:
        target = case.record.target
        if (classes := target.fitted_classes) is None:
            return
        is_true = np.bincount(target.values, minlength=len(classes)) > 0
        for name, held in case.predictions.items() if is_true.sum() > 1 and not is_true.all() else ():
            # With a column of its own, it is a class that a small test set happens to lack.
            if (predicted := held.predictions.get("predicted")) is None or len(held.predictions) > 1:
                continue
            is_unknown = (predicted >= 0) & ~is_true[predicted]
            if not len(rows := np.unique(held.rows[is_unknown])):
                continue
            labels = [classes.labels[code] for code in np.unique(predicted[is_unknown])]
            counted = (
                "It is counted as a class of its own, so it is always wrong for accuracy, balanced accuracy, MCC and "
                "kappa"
            )
            if classes.positive is not None:
                n_events = target.facts(rows)["n_events"]
                counted += (
                    f". For sensitivity, specificity and the predictive values it is counted as a negative result: as "
                    f"{_text.counted(n_events, 'false negative')} and "
                    f"{_text.counted(len(rows) - n_events, 'true negative')}"
                )
            yield self.finding(
                f"{name} predicts {_text.listing(labels, 'or')} for {_text.counted(len(rows), 'row')}, and the truth "
                f"never has that label. {counted}.",
                "If it is a misspelt class, mend it. If it is an inconclusive result, report how many there were, and "
                "evaluate once with them as positive and once as negative. Leaving them out flatters the test.",
                rows=rows,
            )
