"""A script's held-out predictions, as evaluations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..results import Evaluation
from ..results._from_frame import NamedArrays
from ._scores import Score, Trial

_ARGUMENTS = {"predict": "y_pred", "predict_proba": "y_proba", "decision_function": "y_score"}


def is_complete(score: Score) -> bool:
    return score.is_whole and all(trial.y is not None and trial.outputs for trial in score.trials)


def evaluation_of(scores: Sequence[Score], trials: Sequence[Sequence[Trial]]) -> Evaluation:
    """One evaluation of models that were tested on the same rows. `trials` are those of each."""
    first, is_alone = trials[0], len(scores) == 1
    table = NamedArrays(y=np.concatenate([np.asarray(trial.y) for trial in first]))
    arguments: dict[str, Any] = defaultdict(dict)
    for place, (score, own) in enumerate(zip(scores, trials, strict=True)):
        for method in (method for method in own[0].outputs if all(method in trial.outputs for trial in own)):
            output = np.concatenate([trial.outputs[method] for trial in own])
            table[f"{place} {method}"] = output[:, 0] if output.shape[1:] == (1,) else output
            arguments[_ARGUMENTS[method]][score.name if is_alone else str(place)] = f"{place} {method}"
    if len(first) > 1:
        rows = np.concatenate([trial.test.rows for trial in first])
        table["row"] = np.where(rows < 0, -1 - np.arange(len(rows)), rows)
        table["fold"] = np.repeat(np.arange(len(first)), [len(trial.test) for trial in first])
        arguments |= {"row": "row", "fold": "fold"}
    if first[0].groups is not None:
        table["groups"], arguments["groups"] = np.concatenate([np.asarray(trial.groups) for trial in first]), "groups"
    if table["y"].ndim == 1 and not table["y"].dtype.names:
        classes = scores[0].classes
        arguments |= {"task": "regression"} if classes is None else {"task": "classification", "labels": classes}
        arguments |= {"pos_label": classes[1]} if classes is not None and len(classes) == 2 else {}
    elif table["y"].dtype.names:  # a survival model predicts a risk
        arguments["y_score"] = arguments.pop("y_pred")
    return Evaluation.from_frame(table, y_true="y", **arguments)


def evaluations_of(score: Score) -> Iterator[Evaluation]:
    """One evaluation of the folds, or one of each trial if they are no folds of one table."""
    try:
        yield evaluation_of([score], [score.trials])
    except ValueError:
        yield from (evaluation_of([score], [[trial]]) for trial in score.trials)


def contests(scores: Sequence[Score]) -> list[list[Score]]:
    """The sets of different models that were scored on the same rows by the same measure."""
    sets: dict[Any, dict[Any, Score]] = defaultdict(dict)
    for score in filter(is_complete, scores):
        rows = tuple(hash(trial.test.source.keys[trial.test.rows].tobytes()) for trial in score.trials)
        sets[rows, score.measure and score.measure.name].setdefault((score.kind, str(score.settings)), score)
    return [list(models.values()) for models in sets.values() if len(models) > 2]
