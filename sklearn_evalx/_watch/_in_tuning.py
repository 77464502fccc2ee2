"""Faults in how the model was made: settings that were chosen on the test rows, or no test rows at all."""

import ast
import linecache
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from ._estimators import Search
from ._faults import CORRECTED, Fault, then_tests
from ._in_steps import InSteps
from ._replay import Replay
from ._scores import Score, settings_of
from ._traces import Site, Trace

_FEWEST_CANDIDATES, _FEWEST_RESAMPLES = 3, 10
_FEWEST_SPLITS = 20  # among fewer, a script too often comes back to the best by chance


def _tuned(site: Site, step: str, message: str, score: Score, replay: Replay | None) -> Fault:
    remedy = "Tune on the training rows alone, or cross-validate the search itself: cross_val_score(search, X, y)."
    honestly = "with the search on the training rows alone" if replay else CORRECTED
    return Fault("tuned_on_test", site, step, message, remedy, score, replay, honestly)


def _is_averaged_by_hand(site: Site) -> bool:
    """Whether the source shows that a line's predictions are compared with something, inside a mean or a sum."""
    try:
        nodes = list(ast.walk(ast.parse("".join(linecache.getlines(site.file)))))
    except SyntaxError:
        return False
    assigned = (node for node in nodes if isinstance(node, ast.Assign) and node.lineno == site.line)
    names = {target.id for node in assigned for target in node.targets if isinstance(target, ast.Name)}

    def is_prediction(node: ast.AST) -> bool:
        is_call = isinstance(node, ast.Attribute) and node.attr == "predict" and node.end_lineno == site.line
        return is_call or (isinstance(node, ast.Name) and node.id in names)

    calls = (node for node in nodes if isinstance(node, ast.Call))
    means = (call for call in calls if getattr(call.func, "attr", getattr(call.func, "id", "")) in ("mean", "sum"))
    inner = (node for call in means for node in ast.walk(call))
    errors = (node for node in inner if isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ast.Sub))
    return any(is_prediction(node) for error in errors for node in ast.walk(error))


def _gave_settings(search: Search, score: Score) -> bool:
    """Whether the model has the settings that the search chose, and does not merely have them from the start."""
    by_end = {name.rpartition("__")[2]: value for name, value in score.settings.items() if value is not None}
    if "cv" in by_end or "param_grid" in by_end or search.kind.__name__ not in (score.name, f"{score.name}CV"):
        return False
    pairs = [
        (score.settings.get(name, by_end.get(name.rpartition("__")[2])), value) for name, value in search.chosen.items()
    ]
    if not all(has == chosen or str(chosen).startswith(f"{has}(") for has, chosen in pairs):
        return False
    before = settings_of(getattr(search.template, "estimator", None))
    return score.came_from is search.fit or any(before.get(name, ...) != v for name, v in search.chosen.items())


class InTuning:
    def __init__(self, steps: InSteps, held_out: Sequence[Score]) -> None:
        self.steps, self.searches, self.held_out = steps, steps.log.searches, held_out
        self.repeated = [s for s in held_out if len(s.trials) >= _FEWEST_SPLITS and s.first.test.is_test_side]

    def _is_tested_apart(self, kind: type, after: int, seen: Sequence[Trace]) -> bool:
        """Whether such a model is later tested on rows that took no part in the choice. That is then its score."""
        alike = (s for s in self.held_out if s.kind is kind or any(step.name == kind.__name__ for step in s.frozen))
        later = (other.first for other in alike if other.first.position > after)
        return any(not any(map(trial.test.was_seen_by, (*seen, *trial.fit.stopped_on))) for trial in later)

    def of_stopping(self, score: Score) -> Iterator[Fault]:
        trial, fit = score.first, score.first.fit
        if any(map(trial.test.was_seen_by, fit.stopped_on)):
            same_fit = (other.first for other in self.held_out if other.first.fit is fit)
            after = min(trial.position, *(each.position for each in same_fit)) - 1
            if not self._is_tested_apart(score.kind, after, (*fit.stopped_on, fit.rows)):
                message = (
                    f"{score.name} chose when to stop on the rows that {score.site.seen_from(fit.site)} then tests on."
                )
                remedy = "Stop on a part of the training rows, as WithValidationSet does."
                replay, honestly = self.steps.replay(score), "when it stops on a fifth of the training rows"
                yield Fault("early_stopping_leak", fit.site, score.name, message, remedy, score, replay, honestly)

    def of_searches(self, score: Score) -> Iterator[Fault]:
        earlier = (search for search in reversed(self.searches) if search.position < score.first.position)
        search = next((each for each in earlier if _gave_settings(each, score)), None)
        if search is None or not any(trial.test.was_seen_by(search.fit.rows) for trial in score.trials[:3]):
            return
        if not self._is_tested_apart(score.kind, search.position, [search.fit.rows]):
            name, tuned = type(search.template).__name__, getattr(search.template, "estimator", score.template)
            fault = _tuned(
                search.fit.site,
                name,
                f"{name} chose the settings on {then_tests(search.fit, score)}",
                score,
                self.steps.replay(score, search=search),
            )
            yield fault if type(tuned) is type(score.template) else replace(fault, replay=None)

    def of_best_score(self, search: Search) -> Iterator[Fault]:
        score, fit = search.best_score, search.fit
        if score is None or any(other.kind is score.kind for other in self.held_out):
            return
        has_groups = fit.options.get("groups") is not None and len(fit.rows) == len(fit.rows.source.keys)
        replay = self.steps.replay(
            score, own_folds=True, groups=np.asarray(fit.options["groups"]) if has_groups else None
        )
        yield from (replace(fault, replay=replay) for fault in self.steps.faults(score) if not fault.is_minor)
        name = type(search.template).__name__
        message = f"{name}.best_score_ is the best of many tries on the same rows, and no other rows test the winner."
        yield _tuned(score.site, name, message, score, replay)

    def of_loop(self, score: Score) -> Iterator[Fault]:
        """The script tried settings in a loop, and now tests the winner on the rows that chose it."""
        start = score.first.position
        earlier = [each for each in self.held_out if each.kind is score.kind and each.first.position < start]
        tried = [each for each in earlier if each.site == earlier[-1].site != score.site]
        if len(tried) < _FEWEST_CANDIDATES or (measure := tried[0].measure) is None:
            return
        if any(each.site == tried[0].site and each.first.position > start for each in self.held_out):
            return  # the loop goes on, so it has no winner yet
        if sum(each.site == score.site for each in self.held_out) >= len(tried):
            return  # a second loop over them all
        varied = [name for name in score.settings if len({each.settings.get(name) for each in tried}) > 1]
        values = measure.direction * np.array([each.reported for each in tried])
        for winner in (tried[place] for place in np.flatnonzero(values >= values.max() - 1e-12)):
            if not varied or any(winner.settings.get(name) != score.settings[name] for name in varied):
                continue
            seen = [trial.test for trial in winner.trials if trial.position < start]
            is_seen = np.any([score.first.test.among(rows) for rows in seen], axis=0).mean() > 0.5
            if is_seen and not self._is_tested_apart(score.kind, winner.first.position, [*seen, winner.first.fit.rows]):
                line = score.site.seen_from(winner.site)
                message = (
                    f"The best of {len(tried)} settings of {score.name} was chosen on the rows that {line} then tests "
                    "on."
                )
                yield _tuned(winner.site, score.name, message, winner, None)
            return

    def of_lucky_split(self, score: Score) -> Iterator[Fault]:
        """The script tried many random splits, and now tests on the one that scored best."""
        for tried in (each for each in self.repeated if each.kind is score.kind):
            trials, test = [each for each in tried.trials if each.value is not None], score.first.test
            if len(score.trials) > 1 or not (trials and tried.metric) or trials[-1].position > score.first.position:
                continue
            values = tried.metric.direction * np.array([trial.value for trial in trials], dtype=float)
            best = [trial for trial, value in zip(trials, values, strict=True) if value == values.max()]
            # The first and the last split are also those that a script comes back to by habit.
            is_chosen = len(best) * _FEWEST_RESAMPLES <= len(trials) and any(
                trial.test.source is test.source and np.array_equal(trial.test.rows, test.rows)
                for trial in best
                if trial not in (trials[0], trials[-1])
            )
            if is_chosen:
                line = score.site.seen_from(tried.site)
                message = f"{len(trials)} splits were tried, and {line} then tests on the one that scored best."
                remedy = "Report the mean over all the splits, or cross-validate."
                honest = tried.reported if tried.metric == score.metric else np.nan
                yield Fault(
                    "tuned_on_test",
                    tried.site,
                    "the split",
                    message,
                    remedy,
                    score,
                    None,
                    "over all the splits",
                    honest=honest,
                    note="the other splits had another measure",
                )

    def _only_describes(self, score: Score) -> bool:
        """Whether a regression has another target than the tested models, as for a variance inflation factor."""
        own = np.asarray(score.first.fit.y)
        shared = (np.isin(np.asarray(other.first.fit.y), own).any() for other in self.held_out)
        return bool(self.held_out) and score.classes is None and not any(shared)

    def _has_optimism_bootstrap(self, kind: type) -> bool:
        """Whether many fits of this kind, each on a resample, were scored twice."""
        trials = (trial for each in self.steps.log.scores if each.kind is kind for trial in each.trials)
        twice = (fit.rows.rows for fit, n_tests in Counter(trial.fit for trial in trials).items() if n_tests > 1)
        return sum(len(np.unique(rows)) < len(rows) for rows in twice) >= _FEWEST_RESAMPLES

    def _needs_no_test(self, score: Score) -> bool:
        return (
            bool(score.settings.get("oob_score"))
            or self._only_describes(score)
            or self._has_optimism_bootstrap(score.kind)
        )

    def of_training_rows(self, score: Score) -> Iterator[Fault]:
        test, fit = score.first.test, score.first.fit
        if score.is_held_out or score.kind in (DummyClassifier, DummyRegressor):
            return
        if not (score.is_scored or _is_averaged_by_hand(score.site)):
            return
        others = (*self.held_out, *(search.best_score for search in self.searches if search.best_score))
        if test.is_test_side and len(test) < len(fit.rows):
            what, honestly, replay = "on the test rows too", "when it is fitted without them", self.steps.replay(score)
        elif not (any(other.kind is score.kind for other in others) or self._needs_no_test(score)):
            what, honestly = "and is only ever scored on its own training rows", "in 5-fold cross-validation"
            replay = self.steps.replay(score, own_folds=True)
        else:
            return
        message = f"{score.name} was fitted in {fit.site.seen_from(score.site)}, {what}."
        remedy = "Test it on rows that it never saw, as cross_val_score(model, X, y) does."
        yield Fault("row_overlap", score.site, score.name, message, remedy, score, replay, honestly)

    def faults(self) -> Iterator[Fault]:
        for score in self.held_out:
            for rule in (self.of_stopping, self.of_searches, self.of_loop, self.of_lucky_split):
                yield from rule(score)
        for score in self.steps.log.scores:
            yield from self.of_training_rows(score)
        for search in self.searches:
            yield from self.of_best_score(search)
