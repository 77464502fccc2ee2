"""One model's held-out predictions, as samples that measures can score."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from .._measures._measure import Measure
from .._samples._samples import Sample
from .._samples._undefined import Causes
from .._utils._typing import BoolArray, FloatArray
from ..metrics._forecasts import with_scale
from ._entries import Entries
from ._history import naive_errors
from ._record import Record
from ._replicates import split_ranges, unstack

_Answer = TypeVar("_Answer")


class HeldOut(Entries):
    """The entries as samples that measures score, with the answers that were computed from them."""

    @cached_property
    def _answers(self) -> dict[tuple[Any, ...], Any]:
        return {}

    def within(self, member: BoolArray, record: Record | None = None) -> "HeldOut":
        """These predictions, cut to a subgroup. `member` is a mask of the data's rows."""
        keep = member[self.record.rows] & (True if self.keep is None else self.keep)
        return HeldOut(record or self.record, self.name, keep, subgroup=True)

    @cached_property
    def replicates(self) -> list["HeldOut"]:
        """A HeldOut for each run or imputation that has some of these entries."""
        parts, bounds = [], self.record.splits.bounds
        for record, splits in zip(unstack(self.record), split_ranges(self.record), strict=True):
            keep = None if self.keep is None else self.keep[bounds[splits.start] : bounds[splits.stop]]
            if keep is None or keep.any():
                parts.append(HeldOut(record, self.name, keep, subgroup=self.subgroup))
        return parts

    def cached(self, question: str, measure: Measure, make: Callable[[], _Answer], *, shared: bool = False) -> _Answer:
        """The result of `make()`, computed once for each `question` (a key) and measure.

        A `shared` result serves all the measures that read the predictions alike.
        """
        key = question, measure.reading_for(self.record.target), None if shared else measure.identity
        if key not in self._answers:
            self._answers[key] = make()
        return self._answers[key]

    def share_answers(self, other: "HeldOut") -> None:
        """Use the cache of `other`, which must hold the same predictions."""
        self._answers = other._answers

    def undefined_by_fits(self, measure: Measure) -> str | None:
        """Why a fit could not give the prediction that the measure needs, if that is why it is missing; else None."""
        target, reasons = self.record.target, self.model.unavailable
        reading = measure.reading_for(target)
        if measure.is_stored or not reasons or target.pick(reading, self.model.predictions) is not None:
            return None
        return next((reasons[name] for name in target.serving(reading) if name in reasons), None)

    def lacks(self, measure: Measure) -> str | None:
        """What the measure needs and these predictions lack, in words."""
        if measure.is_stored:
            when = "the run, on all rows" if measure.name in self.model.fixed else "another run"
            is_kept = measure.name in self.model.fixed and not self.subgroup
            return None if is_kept else f"its function, since it was scored during {when}; pass that now"
        target = self.record.target
        reading = measure.reading_for(target)
        if target.values is None and not reading.needs.includes_features:
            return "the true classes; pass y"
        if target.pick(reading, self.model.predictions) is None:
            return self.undefined_by_fits(measure) or reading.needs.in_words
        if self.weight is not None and not measure.takes_weights:
            return "weights, which it does not take"
        return None

    def require(self, measure: Measure) -> None:
        if missing := self.lacks(measure):
            raise ValueError(f"{measure.name} is not available for {self.name!r}: it needs {missing}.")

    def sample(self, measure: Measure) -> Sample:
        """The truth, predictions and weights of all the entries, in the form that the measure reads."""

        def make() -> Sample:
            target = self.record.target
            prediction: Any = measure.is_stored or target.pick(measure.reading_for(target), self.predictions)
            sample = measure.sample(target, self.rows, prediction, self.weight)
            if measure.reading.season is None or sample.truth.ndim > 1:
                return sample
            return with_scale(sample, naive_errors(self.record, measure.reading.season)[:, self.entries])

        self.require(measure)
        if len(self.rows) > len(self.tested_rows) * (len(self.repeat_bounds) - 1) and not measure.is_stored:
            measure.refuse_count_of_rows("these splits test each row an uneven number of times")
        return self.cached("sample", measure, make, shared=True)

    def sample_by_row(self, measure: Measure) -> Sample:
        """All the entries, weighted so that each row counts once."""
        sample, shares = self.sample(measure), self.entry_shares
        if shares is None:
            return sample
        return self.cached("by row", measure, lambda: sample.weighted(shares * sample.weights), shared=True)

    def values_by(self, part: str, measure: Measure, *, strict: bool) -> tuple[FloatArray, Causes]:
        """The measure in each 'fold' or each 'repeat', as `part` says, and the causes of any undefined values."""
        sample = self.sample(measure)
        bounds = self.bounds if part == "fold" else self.repeat_bounds

        def summarize() -> list[Any]:
            return [sample.summary] if len(bounds) == 2 else list(sample.summaries(bounds))

        summaries = self.cached(part, measure, summarize, shared=True)
        with Causes(strict=strict, fill=measure.fill) as causes:
            return np.concatenate([np.atleast_1d(measure.apply_formula(summary)) for summary in summaries]), causes
