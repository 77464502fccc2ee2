"""Faults in how the columns were made: steps that saw the test rows, and columns that were picked with their help."""

import dis
import inspect
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, PolynomialFeatures
from sklearn.utils import get_tags

from .._engine._seeding import seeded_globals
from .._models._structure import learns_from_labels, leaves
from .._utils._text import counted
from ._faults import Fault, as_code, then_tests
from ._fingerprints import fingerprint
from ._log import Log
from ._rankings import Ranking, ranking_behind, unseen_ranking
from ._replay import NoReplay, Replay, as_given, tables_of
from ._scores import Score
from ._traces import Picked, Resampled, Step, Trace, estimators_of

_TRIALS_READ = 3  # the folds of one score are alike


def _is_sklearns(estimator: Any) -> bool:
    return type(estimator).__module__.startswith("sklearn.")


def _changes_with_labels(step: Step) -> bool:
    """Try a step that we do not know, since it may take labels and ignore them."""
    assert step.fit is not None and step.fit.y is not None
    is_real = step.fit.rows.rows >= 0
    try:
        rows = step.fit.rows.take(is_real)
        X, y, _ = tables_of(rows, rows, step.fit.y[is_real], {})
        outputs = []
        for labels in (y, np.random.default_rng(0).permutation(y)):
            with seeded_globals(0, 0):
                fitted = clone(step.template).fit(*(given := as_given(copy(X), labels, step.fit.form)))
                outputs.append(fingerprint(fitted.transform(given[0])).digest)
    except Exception:  # then it counts if its `fit` ever reads the labels
        codes = (inspect.unwrap(type(leaf).fit).__code__ for leaf in leaves(step.template) if not _is_sklearns(leaf))
        return any(
            op.argval == code.co_varnames[2]
            for code in codes
            if code.co_argcount > 2
            for op in dis.get_instructions(code)
        )
    return outputs[0] != outputs[1]


def _label_learner(step: Step) -> Any:
    """The part of a step that learnt from labels, or None."""
    if step.fit is None or step.fit.y is None:
        return None
    for leaf in filter(_is_sklearns, inner := leaves(step.template)):
        if learns_from_labels(leaf):
            return leaf
    others = [leaf for leaf in inner if not _is_sklearns(leaf)]
    return others[0] if others and _changes_with_labels(step) else None


def _learns_anything(step: Step) -> bool:
    harmless = OneHotEncoder | OrdinalEncoder | PolynomialFeatures
    others = (leaf for leaf in leaves(step.template) if not isinstance(leaf, harmless))
    return any(not _is_sklearns(leaf) or get_tags(leaf).requires_fit for leaf in others)


class InSteps:
    def __init__(self, log: Log) -> None:
        self.log, self._learner, self.rankings = log, cache(_label_learner), cache(self._rankings)

    def replay(self, score: Score, **changes: Any) -> Replay:
        """Folds of oversampled rows are drawn anew, since one of them may hold all the real rows of a class."""
        is_resampled = len(score.trials) > 1 and any(
            isinstance(step, Resampled) and step.n_added for step in score.first.test.steps
        )
        return replace(Replay(score, self.rankings(score), own_folds=is_resampled), **changes)

    def _rankings(self, score: Score) -> dict[Step, Ranking]:
        """For each hand-made choice of columns that the test rows took part in, the ranking that made it."""
        found: dict[Step, Ranking] = {}
        for trial in score.trials[:_TRIALS_READ]:
            for pick in (step for step in trial.fit.rows.steps if isinstance(step, Picked) and step not in found):
                if ranking := ranking_behind(pick, trial, self.log.rankings):
                    found |= {pick: ranking} if trial.test.was_seen_by(ranking.fit.rows) else {}
                elif trial is score.first and all(pick in each.fit.rows.steps for each in score.trials):
                    found |= self._unseen_ranking(pick, score)
        return found

    def _unseen_ranking(self, pick: Picked, score: Score) -> dict[Step, Ranking]:
        steps, source = list(score.first.fit.rows.steps), score.first.fit.rows.source
        if source.labels is None or source.labels.ndim > 1 or score.first.test.source is not source:
            return {}
        calls = [(site, n_rows) for position, site, n_rows in self.log.correlations if position < score.first.position]
        called = calls[-1][0] if calls and calls[-1][1] == len(source.keys) else None
        whole = Trace.of(source)
        whole = replace(whole, steps=dict.fromkeys(steps[: steps.index(pick)], whole.is_sure))
        try:
            X = tables_of(whole, whole, source.labels, {})[0]
            ranking = unseen_ranking(pick, score, X, source.labels, called, self.log.tested)
        except (NoReplay, ValueError, TypeError):  # such as text in an array
            return {}
        return {pick: replace(ranking, fit=replace(ranking.fit, rows=whole, seconds=0.0))} if ranking else {}

    def faults(self, score: Score) -> Iterator[Fault]:
        replay = self.replay(score)
        inside = "inside each fold" if len(score.trials) > 1 else "on the training rows alone"
        for pick, ranking in replay.rankings.items():
            assert isinstance(pick, Picked)
            columns, rows = counted(len(pick.columns), "column"), then_tests(ranking.fit, score, ranking.site)
            message = f"The model's {columns} came from {ranking.name} on {rows}"
            remedy = "Choose them inside the model, with SelectKBest, SelectFromModel or PipelineSafeSelector."
            honestly = f"with {'a similar' if ranking.is_inferred else 'the'} selection {inside}"
            yield Fault("preselected_features", ranking.site, ranking.name, message, remedy, score, replay, honestly)
        for trial in score.trials[:_TRIALS_READ]:
            trained, tested = dict(estimators_of(trial.fit.rows)), dict(estimators_of(trial.test))
            chain = ", ".join(map(as_code, [*(step.template for step in trained), score.template]))
            library = "imblearn.pipeline." * any(isinstance(step, Resampled) for step in trained)
            for step in (*trained, *score.frozen):
                if tested[step] if step in tested else trial.test.was_seen_by(step):
                    replayed = None if step in score.frozen else replay
                    yield from self._of_step(step, score, replayed, f"{library}make_pipeline({chain})", inside)
            for step in (step for step in tested if tested[step] and step not in trained):
                if step.fit and len(step.fit.rows) == len(trial.test) and not isinstance(step, Resampled):
                    yield from self._of_refit(step, score, replay)

    def _of_step(self, step: Step, score: Score, replay: Replay | None, pipeline: str, inside: str) -> Iterator[Fault]:
        assert step.fit is not None
        name, is_minor = step.name, False
        if isinstance(step, Resampled):
            if not step.n_added and name == "RandomUnderSampler":
                return
            did = f"made {counted(step.n_added, 'row')} from" if step.n_added else "chose by their labels among"
            code, what = "synthetic_rows", "the resampling"
        elif (learner := self._learner(step)) is not None:
            name, code, did, what = type(learner).__name__, "prefitted_step", "learnt from the labels of", "it fitted"
            if hasattr(learner, "get_support") or hasattr(learner, "k_features"):
                code, did, what = "preselected_features", "chose its columns on", "the selection"
            elif name.endswith("Encoder"):
                code = "encoded_target"
        elif _learns_anything(step):
            code, did, what, is_minor = "preprocessed_before_split", "was fitted on", "it fitted", True
        else:
            return
        message, remedy = f"{name} {did} {then_tests(step.fit, score)}", f"Put it in the model: {pipeline}."
        if type(step.template).__module__.startswith("sklearn.cross_decomposition"):  # which fails in a Pipeline
            remedy = "Fit it on the training rows of each split, and call only transform on the test rows."
        yield Fault(code, step.fit.site, name, message, remedy, score, replay, f"with {what} {inside}", is_minor)

    def _of_refit(self, step: Step, score: Score, replay: Replay) -> Iterator[Fault]:
        assert step.fit is not None
        if _learns_anything(step):
            is_minor = self._learner(step) is None
            yield Fault(
                "refitted_on_test" if is_minor else "prefitted_step",
                step.fit.site,
                step.name,
                f"{step.name} was fitted anew on the test rows, so they are not prepared as the training rows were.",
                "Fit it on the training rows, and call only transform on the test rows.",
                score,
                replay,
                "with the training rows' fit",
                is_minor,
            )
