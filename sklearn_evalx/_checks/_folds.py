"""Folds that failed, or that cannot show what a measure asks of them."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc
from scipy.stats import rankdata

from .._designs._resampling import CrossValidation
from .._designs._scheme import pooled
from .._inference._pooling import POOLED, Pooled, is_ranking
from .._measures._measure import Measure
from .._record._findings import Finding
from .._record._held_out import HeldOut
from .._utils import _text
from ._check import Case, Check

_UNLIKE = 0.2  # of R², between the mean over folds and the pooled value
_SORTED_SHARE = 0.2  # of the variance of the target's ranks that lies between the folds
_SORTED_P = 1e-4  # of the Kruskal-Wallis test between the folds

_TOO_LITTLE_FOLLOW_UP = (
    "Each fold needs events by the horizon, and follow-up beyond it. Use fewer folds, or another horizon."
)


def _points(case: Case) -> Iterator[tuple[str, Measure, HeldOut, Pooled]]:
    """Yield (name, measure, predictions, pooled estimate) for each shown measure and each model with several folds."""
    for name, measure in case.record.computable.items():
        for held in case.predictions.values():
            if len(held.used) > 1 and not held.lacks(measure):
                yield name, measure, held, pooled(held, measure)


class FailedFits(Check):
    """With ``error_score=np.nan``, some fits failed and their folds are left out."""

    code, needs, order = "failed_fits", ("predictions",), 60

    def find(self, case: Case) -> Iterator[Finding]:
        for name, model in case.record.models.items():
            if model.failures:
                split, cause = min(model.failures.items())
                yield self.finding(
                    f"{name} failed in {len(model.failures):,} of {case.record.design.n_splits:,} folds, which "
                    f"are left out. The first was fold {split}: {cause.rstrip('.')}.",
                    "Mend the cause and rerun: the folds that fail are often the hard ones.",
                )


class SortedRows(Check):
    """The folds are unshuffled stretches of rows, as ``cv=5`` makes them, and the rows are sorted by the target."""

    code, needs, order, travels = "sorted_rows", ("predictions",), 61, True

    def find(self, case: Case) -> Iterator[Finding]:
        record = case.record
        splits, n_folds = record.splits, len(record.splits)
        if (
            type(record.design) is not CrossValidation
            or any(record.design.repeats)
            or record.groups
            or not (np.diff(splits.rows) == 1).all()
        ):
            return
        for outcome in record.target.outcomes():
            places = rankdata(outcome.values) - (record.n_rows + 1) / 2
            between = np.square(np.bincount(splits.split_of, places)) @ (1 / np.diff(splits.bounds))
            share = between / (places @ places or 1)
            if share > _SORTED_SHARE and chdtrc(n_folds - 1, share * (record.n_rows - 1)) < _SORTED_P:  # Kruskal-Wallis
                yield self.finding(
                    f"The {n_folds:,} folds are not shuffled, and the order of the rows follows {outcome.name}: the "
                    f"folds account for {share:.0%} of the variance of its ranks. So each model is tested on values "
                    "unlike those that it learnt from.",
                    "Use cv=None, which shuffles. If the rows are in order of time, pass time= too.",
                )
                return


def _remedy_for_undefined(name: str, measure: Measure, held: HeldOut, point: Pooled) -> str:
    design = held.record.design
    if not held.record.target.supervised:
        return "Shuffle the folds: try cv=None."
    if np.isnan(point.value):
        return f"{name} is undefined on all the rows together too, so no other splits will help. Use another measure."
    if design.in_time:
        return "Test longer periods, in fewer splits, or accept the estimate."
    if held.record.target.is_censored:
        return _TOO_LITTLE_FOLLOW_UP
    if held.sample(measure).sizes(held.bounds).all():
        return "Fewer folds, which are larger, have a score more often."
    return "Fewer, stratified folds would each have a score."


class UndefinedFolds(Check):
    """A measure has no value in many folds, or in folds that lack a class."""

    code, needs, order = "undefined_folds", ("predictions",), 62

    def find(self, case: Case) -> Iterator[Finding]:
        undefined: dict[str, int] = {}
        remedies: dict[str, None] = {}
        for name, measure, held, point in _points(case):
            # A few undefined folds, as with no positive prediction, are reported only if some fold lacks a class.
            if point.n_undefined and (
                point.n_undefined > len(held.used) / 4 or not held.sample(measure).sizes(held.bounds).all()
            ):
                undefined[name] = max(undefined.get(name, 0), point.n_undefined)
                remedies[_remedy_for_undefined(name, measure, held, point)] = None
        if undefined:
            listed = _text.sentence([f"{name} in {count:,}" for name, count in undefined.items()])
            yield self.finding(
                f"Measures are undefined in some of the {case.record.design.n_splits:,} folds: {listed}.",
                " ".join([*remedies, "The table says where each estimate comes from."]),
            )


class PooledAucBias(Check):
    """Too few folds hold both classes, so scores of different fits were pooled, which makes an AUC too low."""

    code, needs, order = "pooled_auc_bias", ("predictions",), 63

    def find(self, case: Case) -> Iterator[Finding]:
        names = [
            name
            for name, measure, _, point in _points(case)
            if is_ranking(measure) and point.method is POOLED and not np.isnan(point.value)
        ]
        if names and case.record.target.is_censored:
            yield self.finding(
                f"Too few folds have a score, so the risks of different fits were pooled, which makes "
                f"{_text.sentence(list(dict.fromkeys(names)))} too low.",
                _TOO_LITTLE_FOLLOW_UP,
            )
        elif names:
            yield self.finding(
                f"Pooling the scores of different fits makes {_text.sentence(list(dict.fromkeys(names)))} too low: "
                "leaving a positive out lowers the scores of the fit that tests it. Under leave-one-out, a model that "
                "predicts the training prevalence has an AUC of 0, not 0.5.",
                "Test longer periods, which each hold both classes."
                if case.record.design.in_time
                else "Use repeated stratified folds that each hold both classes, such as RepeatedStratifiedCV.",
            )


class UnlikeFolds(Check):
    """R² by fold is far from R² of the pooled predictions, because the target's level differs between folds."""

    code, needs, order = "unlike_folds", ("predictions",), 64

    def find(self, case: Case) -> Iterator[Finding]:
        unlike = []
        for name, measure, held, point in _points(case):
            if (
                measure.definition.no_skill.skill
                and measure.needs.is_in_target_units
                and not case.record.design.in_time
            ):
                by_fold, overall = point.scores.mean(), float(measure.value(held.sample_by_row(measure).summary))
                if abs(overall - by_fold) > _UNLIKE and np.diff(held.bounds).min() >= 10:
                    unlike.append(f"{name} of {held.name} is {by_fold:.3f} by fold and {overall:.3f} pooled")
        if unlike:
            yield self.finding(
                f"{_text.sentence(unlike)}, because the target varies much less within some folds than overall.",
                "The pooled value credits a model for telling the folds apart. Judge it by rmse instead.",
            )
