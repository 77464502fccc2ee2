"""Row predictions combined into one prediction for each group."""

from dataclasses import replace

import numpy as np

from .._inputs import check_choice
from .._record._record import Model, Record
from .._samples._summaries import sum_by
from .._text import sentence
from .._typing import Array, FloatArray, IntArray
from ._measures import default_measures


class _Cells:
    """The entries of one group in one split become one entry."""

    def __init__(self, record: Record, groups: IntArray, shares: FloatArray) -> None:
        n_groups = int(groups.max()) + 1
        keys, self.codes = np.unique(record.splits * n_groups + groups[record.rows], return_inverse=True)
        self.splits, self.groups = np.divmod(keys, n_groups)
        self.sizes = np.bincount(self.codes)
        self.shares = shares[record.rows]

    def mean(self, values: Array) -> FloatArray:
        return sum_by(self.codes, values.T * self.shares, len(self.sizes)).T

    def max(self, values: Array) -> Array:
        counted = np.where(self.shares > 0, values.T, -np.inf).T
        return np.maximum.reduceat(counted[np.argsort(self.codes)], self.sizes.cumsum() - self.sizes)


def _shares(groups: IntArray, weight: FloatArray | None) -> FloatArray:
    """Each row's share of its group. A group with no weight counts for nothing, but still gets a prediction."""
    weight = np.ones(len(groups)) if weight is None else weight + (np.bincount(groups, weight) == 0)[groups]
    return weight / np.bincount(groups, weight)[groups]


def _inferred_cut(scores: FloatArray, called: Array, usual: float) -> float | None:
    """The threshold on the second class's score that gave these labels: the usual one, or else one in the gap."""
    below, above = scores[~called].max(initial=-np.inf), scores[called].min(initial=np.inf)
    if below <= usual <= above:
        return usual
    if below >= above:
        return None
    return float((below + above) / 2 if np.isfinite(below + above) else -np.inf if np.isinf(below) else np.inf)


def _labels_from_mean(record: Record, model: Model, cells: _Cells, votes: FloatArray) -> IntArray:
    """Apply the model's own decision rule to the mean score. Where no threshold explains its labels, they vote."""
    labels = _vote(model, cells, votes)
    for kind, usual in (("scores", 0.0), ("proba", 0.5)):
        if (values := getattr(model, kind)) is None or model.predicted is None:
            continue
        means = cells.mean(values)
        for split, (start, stop) in enumerate(zip(record.bounds, record.bounds[1:], strict=False)):
            own, predicted, here = values[start:stop], model.predicted[start:stop], cells.splits == split
            if values.shape[1] > 2:
                if (own.argmax(axis=1) == predicted).all():
                    labels[here] = means[here].argmax(axis=1)
                continue
            if model.cuts and (known := model.cuts[split]):
                cut = known[1] if known[0] == kind else None
            else:
                cut = _inferred_cut(own[:, 1], predicted == 1, usual)
            if cut is not None:
                tied = np.isclose(means[here, 1], cut, rtol=1e-12, atol=0)
                labels[here] = np.where(tied, labels[here], means[here, 1] > cut)
    return labels


def _vote(model: Model, cells: _Cells, votes: FloatArray) -> IntArray:
    """A tie goes to the higher mean score, or else to the first class."""
    scores = model.response("scores")
    leading = votes >= votes.max(axis=1, keepdims=True) - 1e-9
    return np.where(leading, 0.0 if scores is None else cells.mean(scores), -np.inf).argmax(axis=1)


def _combine(record: Record, name: str, cells: _Cells, how: str) -> Model:
    model, classes = record.models[name], record.classes
    blank = replace(model, fixed={})
    if classes is None:
        assert model.predicted is not None
        return replace(blank, predicted=(cells.mean if how == "mean" else cells.max)(model.predicted))
    if model.predicted is None and how == "vote":
        raise ValueError(f"how='vote' needs predicted labels, and {name!r} has only scores. Use how='mean'.")
    votes = None if model.predicted is None else cells.mean(model.predicted[:, None] == np.arange(len(classes)))
    if how == "vote" and votes is not None:
        return replace(blank, predicted=_vote(model, cells, votes), scores=None, proba=votes)
    if how == "mean":
        scores, proba = (None if values is None else cells.mean(values) for values in (model.scores, model.proba))
        predicted = None if votes is None else _labels_from_mean(record, model, cells, votes)
        return replace(blank, predicted=predicted, scores=scores, proba=proba)
    positive = classes.require_positive("how='max'")
    sign = np.where(np.arange(2) == positive, 1, -1)  # the row with the highest risk has the lowest of the other class
    scores, proba = (
        None if values is None else sign * cells.max(sign * values) for values in (model.scores, model.proba)
    )
    predicted = None if votes is None else np.where(votes[:, positive] > 0, positive, 1 - positive)
    return replace(blank, predicted=predicted, scores=scores, proba=proba)


def per_group(record: Record, how: str) -> Record:
    check_choice(how, "how", ("mean", "max", "vote") if record.classes is not None else ("mean", "max"))
    if record.groups is None:
        raise ValueError("per_group needs groups, and this evaluation has none. Pass groups= when you evaluate.")
    if record.task == "clustering" or record.truth is None:
        raise ValueError("per_group is for classification and regression, and this evaluation is of clusterers.")
    if how == "max" and record.classes is not None and len(record.classes) > 2:
        raise ValueError("how='max' takes the highest risk of one of two classes. With more, use 'mean' or 'vote'.")
    groups, sizes = record.groups.codes, np.bincount(record.groups.codes)
    shares = _shares(groups, record.weight)
    cells = _Cells(record, groups, shares)
    if (cells.sizes != sizes[cells.groups]).any():
        raise ValueError(
            "per_group needs whole groups in each test fold, and the splitter divided some. "
            "Evaluate with cv=None or one of sklearn_evalx's splitters."
        )
    truth = np.empty(len(sizes), dtype=record.truth.dtype)
    truth[groups] = record.truth
    note = f"Each group's predictions are combined by their {'majority vote' if how == 'vote' else how}."
    if (mixed := truth[groups] != record.truth).any():
        if record.classes is not None:
            raise ValueError(
                f"per_group needs one true class per group, and group {record.groups.labels[groups[mixed][0]]!r} has "
                "several. Label each row with its group's outcome, or keep the results by row."
            )
        truth = np.bincount(groups, record.truth * shares)
        if how == "max":
            truth[:] = -np.inf
            np.maximum.at(truth, groups[shares > 0], record.truth[shares > 0])
        note += " So are its true values."
    shown = {name: quantity for name, quantity in record.shown.items() if quantity is not None}
    if dropped := [name for name in record.shown if name not in shown]:
        note += f" Left out, because they were scored by row during the run: {sentence(dropped)}."
    return replace(
        record,
        n_rows=len(sizes),
        truth=truth,
        groups=None,
        weight=None if record.weight is None else np.bincount(groups, record.weight) / sizes,
        rows=cells.groups,
        bounds=np.append(0, np.bincount(cells.splits).cumsum()),
        models={name: _combine(record, name, cells, how) for name in record.models},
        shown={**(shown or default_measures(record.task, record.classes))},
        notes=(*record.notes, note),
        unit="group",
        merged=record.groups,
    )
