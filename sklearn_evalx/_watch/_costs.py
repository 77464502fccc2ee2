"""Put the honest score beside each fault, within a bound on the work."""

import linecache
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from .._analysis._ranking import Best
from ._evaluations import contests, evaluation_of
from ._faults import CORRECTED, Fault, as_code
from ._replay import NoReplay, Replay, fetch_outputs, first_line, quietly
from ._scores import Results, Score

SECONDS = 60  # for all the replays of one script
_N_RESAMPLES, _N_SEEDS, _MOST_DRAWN, _MOST_MODELS = 100, 8, 5000, 100


def _is_beyond_noise(score: Score, honest: Results, *, either_way: bool) -> bool:
    """Whether the honest score is worse by over three standard errors of the difference, and by over 1% of itself."""
    measure, rng = score.measure, np.random.default_rng(0)
    assert measure is not None
    gap = measure.direction * (score.reported - (value := score.value_of(honest)))
    if not (abs(gap) if either_way else gap) > 0.01 * abs(value):
        return False
    fetch_outputs(score)
    sides = [(np.asarray(trial.y), trial.outputs) for trial in score.trials], honest
    gaps = []
    for seed in rng.integers(2**32, size=_N_RESAMPLES):
        # One seed draws the same rows on both sides, where they were tested on the same.
        first, second = (score.value_of(_resampled(side, np.random.default_rng(seed))) for side in sides)
        gaps.append(first - second)
    return bool(abs(gap) > 3 * np.nanstd(gaps))


def _resampled(results: Results, rng: np.random.Generator) -> Results:
    drawn = [(rng.integers(len(y), size=min(len(y), _MOST_DRAWN)), y, outputs) for y, outputs in results]
    return [(y[rows], {method: output[rows] for method, output in outputs.items()}) for rows, y, outputs in drawn]


class Costs:
    def __init__(self) -> None:
        self.seconds_left = float(SECONDS)
        self._results: dict[Any, Results] = {}

    def _run(self, replay: Replay, seed: int = 0) -> Results:
        key = replay.key, seed
        if key not in self._results:
            if replay.seconds > self.seconds_left:
                raise NoReplay(f"it would take about {replay.seconds:,.0f} s, and all replays together get {SECONDS} s")
            started = perf_counter()
            try:
                self._results[key] = replay.run(seed)
            finally:
                self.seconds_left -= perf_counter() - started
        return self._results[key]

    def measured(self, fault: Fault) -> Fault:
        """The fault with its honest score. A minor one becomes a leak if neither the rows nor the seeds explain its
        cost.
        """
        if (replay := fault.replay) is None:
            return fault
        try:
            with quietly():
                honest = fault.score.value_of(self._run(replay))
                either_way = fault.code == "refitted_on_test"
                is_real = fault.is_minor and _is_beyond_noise(fault.score, self._run(replay), either_way=either_way)
                if is_real and fault.score.value_of(self._run(replay, 1)) != honest:  # the script's own fit was a draw
                    values = [fault.score.value_of(self._run(replay, seed)) for seed in range(_N_SEEDS)]
                    honest = float(np.mean(values))
                    is_real = abs(fault.score.reported - honest) > 4 * np.std(values, ddof=1)
        except NoReplay as reason:
            return replace(fault, note=str(reason))
        except (ValueError, KeyError, StopIteration) as error:
            return replace(fault, note=f"the measure failed ({first_line(error)})")
        return replace(fault, honest=honest, is_minor=fault.is_minor and not is_real)


def _winner(models: list[Score]) -> Best | None:
    measure = models[0].measure
    assert measure is not None
    try:
        with quietly():
            result = evaluation_of(models, [model.trials for model in models])
            return result.best(partial(measure.function, **measure.options) if measure.options else measure.function)
    except (ValueError, TypeError):
        return None


def _are_averaged_runs(models: list[Score]) -> bool:
    """Whether the models differ only in their seeds, and the lines that follow take a mean."""
    recipes = {(m.kind, str({k: v for k, v in m.settings.items() if not k.endswith("random_state")})) for m in models}
    file, line, _ = models[0].site
    return len(recipes) == 1 and any("mean(" in text for text in linecache.getlines(file)[line - 1 : line + 5])


def with_contests(faults: Iterable[Fault], held_out: list[Score]) -> Iterator[Fault]:
    """The faults, and one for each test set that chose among models. Its winner's score is corrected for the choice."""
    faults = list(faults)
    for models in contests(held_out):
        tuned = [place for place, f in enumerate(faults) if f.honestly == CORRECTED and f.score in models]
        test, last = models[0].first.test, models[-1].first.position
        later = (
            trial.test for each in held_out if each not in models for trial in each.trials if trial.position > last
        )
        is_judged_elsewhere = any(rows.source is test.source and not rows.was_seen_by(test) for rows in later)
        if (is_judged_elsewhere and not tuned) or (measure := models[0].measure) is None:
            continue
        n_models = len(models)
        models = [models[i] for i in np.argsort([-measure.direction * each.reported for each in models])[:_MOST_MODELS]]
        if (best := _winner(models)) is None:
            continue
        winner = models[int(best.model)]
        honest = winner.reported + (best.estimate - best.naive)
        error = max(best.estimate - best.low, best.high - best.estimate) / 2  # a cost beyond this counts as real
        for place in tuned:
            faults[place] = replace(faults[place], honest=faults[place].score.reported + best.estimate - best.naive)
        tried = "thresholds" if all("cut" in each.settings for each in models) else "models"
        if not tuned and abs(best.naive - best.estimate) > error / 10:
            yield Fault(
                "winners_curse",
                winner.site,
                winner.name,
                f"{n_models} {tried} were tried on the same rows, so the best of them, {as_code(winner.template)}, is "
                "partly lucky.",
                "Report the corrected score, or test the winner on new rows.",
                winner,
                honestly=CORRECTED,
                is_minor=_are_averaged_runs(models) or not abs(best.naive - best.estimate) > error > 0,
                honest=honest,
            )
    yield from faults
