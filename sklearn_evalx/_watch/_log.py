"""Write down what a script predicts and scores. Nothing is judged here."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._inputs import column_names
from .._utils._typing import Array, Data, Split
from ._estimators import Call, Estimators, Input
from ._fingerprints import is_array, is_flat, vector_of
from ._metrics import Metric, match
from ._scores import N_PICKED, Score, Trial
from ._traces import Fit, Site, Trace

_MOST_ROWS = 12_000_000  # in all the trials that are kept
_MOST_COLUMNS = 200  # at each end of a frame, among which its labels are sought


def _labels_of_source(fit: Fit, call: Call) -> Array | None:
    """The labels of all the source's rows, known by their agreeing with those that the fit was given."""
    assert fit.y is not None
    source, is_real = fit.rows.source, (fit.rows.rows >= 0) & fit.rows.is_sure

    def candidates() -> Iterator[Array | None]:
        yield from source.vectors
        yield from (vector_of(values, len(source.keys)) for values in call.variables() if is_flat(values))
        frames = (v for v in (source.data, *call.variables()) if is_array(v) and hasattr(v, "columns"))
        for frame in (frame for frame in frames if len(frame) == len(source.keys)):
            names = column_names(frame)
            yield from (
                np.asarray(frame[name]) for name in dict.fromkeys(names[-_MOST_COLUMNS:][::-1] + names[:_MOST_COLUMNS])
            )

    rows, y = fit.rows.rows[is_real], fit.y[is_real]
    return next((each for each in candidates() if len(y) and each is not None and np.array_equal(each[rows], y)), None)


class Log(Estimators):
    def __init__(self) -> None:
        super().__init__()
        self.scores: list[Score] = []
        self.cuts: list[tuple[Score, Score]] = []  # a score, and the same with labels that were made by hand
        self._latest: deque[tuple[Score, Trial]] = deque(maxlen=50)
        self._by_place: dict[Any, dict[str, Score]] = {}  # and by the number of picked columns
        self._n_rows = 0

    @property
    def held_out(self) -> list[Score]:
        return [score for score in self.scores if score.is_held_out and score.may_have_labels]

    def _has_room(self, n_rows: int, site: Site) -> bool:
        if self._n_rows + n_rows > _MOST_ROWS:
            self.lose(site, f"no more than {_MOST_ROWS:,} trained or tested rows are kept")
            return False
        self._n_rows += n_rows
        return True

    def predicted(self, model: Any, test: Trace, outputs: Mapping[str, Any], call: Call) -> tuple[Score, Trial] | None:
        if (fit := self.fit_of(model)) is None or fit.y is None:
            return None
        kept = next((each for each in reversed(self._latest) if each[1].fit is fit and each[1].test is test), None)
        # To go back to an earlier model, as to the best of a loop, is to report it anew.
        if kept and (kept is self._latest[-1] or not outputs.keys() & kept[1].outputs.keys()):
            self._latest.remove(kept)
        elif self._has_room(len(fit.rows) + len(test), call.site):
            trial = Trial(fit, test, position=next(self.clock))
            score = Score.of(model, fit, call.site, frozen=self._frozen_in(model))
            self._find_labels(trial, score, call)
            kept = self._filed(trial, score), trial
        else:
            return None
        kept[1].outputs |= {method: np.array(output) for method, output in outputs.items()}
        self._latest.append(kept)
        return kept

    def _find_labels(self, trial: Trial, score: Score, call: Call) -> None:
        """A script may compute its score by hand, so the test rows' labels are sought now."""
        source, rows = trial.test.source, trial.test.rows
        if source is trial.fit.rows.source:
            source.labels = _labels_of_source(trial.fit, call)
        elif score.classes is not None:
            source.labels = next((each for each in source.vectors if np.isin(each, score.classes).all()), None)
        if source.labels is not None and (rows >= 0).all():
            trial.y = source.labels[rows]
        score.may_have_labels = trial.y is not None or any(is_flat(v) and len(v) == len(rows) for v in call.variables())

    def _filed(self, trial: Trial, new: Score) -> Score:
        """The score that the trial is a further fold of, or else the new one."""
        settings = str({**new.settings, N_PICKED: None})
        steps = tuple(step.fit and step.fit.site for step in trial.fit.rows.steps)
        place = new.site, trial.fit.site, new.kind, settings, steps, trial.test.source, trial.is_held_out
        alike = self._by_place.setdefault(place, {})
        score = alike.get(new.settings[N_PICKED]) or next(reversed(alike.values()), None)  # folds may pick their own
        ends = (score.first, score.trials[-1]) if score else ()
        # One fit that is scored on other rows, as on validation and then test rows, gives two scores.
        last = score.trials[-1] if score and score.is_scored else None
        is_next_set = last and last.fit is trial.fit and not trial.test.among(last.test).any()
        if score is None or is_next_set or any(np.array_equal(each.test.rows, trial.test.rows) for each in ends):
            score = alike[new.settings[N_PICKED]] = new
            self.scores.append(new)
        score.trials.append(trial)
        return score

    def scored(self, score: Score, trial: Trial, y: Data, metric: Metric | None, value: Any) -> None:
        score.is_scored = score.may_have_labels = True
        trial.y = trial.y if y is None else vector_of(y, len(trial.test))
        score.metric = score.metric or metric
        if metric and metric == score.metric and trial.value is None:
            trial.value = float(value)

    def measured(
        self, function: Any, sides: Sequence[Array], options: Mapping[str, Any], value: Any, call: Call
    ) -> None:
        """A measure was taken: of the trial whose output it was given, or else of the latest with as many rows."""
        recent = [each for each in reversed(self._latest) if len(each[1].test) == len(sides[0])]
        function = function if isinstance(value, float | np.floating) else None  # not a table or a curve
        for y, given in (sides, sides[::-1]):  # people swap them
            for score, trial in recent:
                if found := match(given, trial.outputs):
                    return self.scored(score, trial, y, function and Metric(function, *found, options), value)
        for score in self.scores[::-1][:10]:
            is_of_all = len(score.trials) > 1 and sum(len(trial.test) for trial in score.trials) == len(sides[0])
            if is_of_all and self._measured_together(score, function, sides[1], options):
                return None
        if not recent:
            return self.lose(call.site, "the predictions came from no model that was followed")
        score, trial = recent[0]  # such as probabilities that were cut at a threshold
        is_labels = score.classes is not None and np.isin(sides[0], score.classes).all()
        if is_labels and function and trial.is_held_out and np.isin(sides[1], np.asarray(score.classes)).all():
            self._cut(score, trial, sides, Metric(function, options=options), float(value), call)
        return self.scored(score, trial, sides[0] if is_labels else None, None, None)

    def _cut(
        self, score: Score, trial: Trial, sides: Sequence[Array], metric: Metric, value: float, call: Call
    ) -> None:
        """Each threshold that is tried on the test rows is one more model in their contest."""
        if len(score.trials) == 1 and self._has_room(len(trial.test), call.site):
            labels = sides[1].astype(sides[0].dtype)
            own = replace(trial, y=sides[0].copy(), outputs={"predict": labels}, value=value, position=next(self.clock))
            settings = {**score.settings, "cut": hash(np.searchsorted(np.asarray(score.classes), labels).tobytes())}
            self.cuts.append(
                (score, replace(score, site=call.site, trials=[own], metric=metric, settings=settings, is_scored=True))
            )

    def absorb(self, inner: "Log") -> None:
        """Take over what a watch inside this one has seen."""
        for name in ("scores", "cuts", "searches", "rankings", "correlations"):
            getattr(self, name).extend(getattr(inner, name))
        for name in ("tested", "lost", "n_calls"):
            getattr(self, name).update(getattr(inner, name))

    def _measured_together(self, score: Score, function: Any, given: Array, options: Mapping[str, Any]) -> bool:
        """Whether these are the predictions of all the folds, in any order."""
        methods = [method for method in score.first.outputs if all(method in trial.outputs for trial in score.trials)]
        pooled = {m: np.sort(np.concatenate([trial.outputs[m] for trial in score.trials]), axis=0) for m in methods}
        if (found := match(np.sort(given, axis=0), pooled)) and not score.metric:
            score.metric = function and Metric(function, *found, options)
            score.is_pooled = score.is_scored = True
        return bool(found)

    def cross_validated(
        self,
        model: Any,
        given: Input,
        arguments: Mapping[str, Any],
        splits: Sequence[Split],
        call: Call,
        seconds: float,
    ) -> Score | None:
        """A score whose trials still lack their outputs and values."""
        whole, options = (
            self._new_fit(given, arguments.get("y"), call, seconds / len(splits)),
            arguments.get("params") or {},
        )
        if whole.y is None:
            return None
        score = Score.of(model, whole, call.site, frozen=self._frozen_in(model), came_from=self.fit_of(model))
        groups = vector_of(arguments.get("groups", options.get("groups")), len(whole.y))
        given.trace.source.labels = _labels_of_source(whole, call)
        if any(
            value
            for name, value in (score.settings | options).items()
            if "early_stopping" in name or "callbacks" in name
        ):
            whole.stopped_on = self._stopping_rows(options, call)
        by_row = {name: vector for name, v in options.items() if (vector := vector_of(v, len(whole.y))) is not None}
        for train, test in splits:
            if not self._has_room(len(train) + len(test), call.site):
                score.is_whole = False
                break
            own = {**options, **{name: vector[train] for name, vector in by_row.items()}}
            fit = replace(whole, rows=given.trace.take(train), y=whole.y[train], options=own)
            trial = Trial(fit, given.trace.take(test), whole.y[test], position=next(self.clock))
            trial.groups = None if groups is None else groups[test]
            score.trials.append(trial)
        self.scores += [score] * bool(score.trials)
        return score if score.trials else None
