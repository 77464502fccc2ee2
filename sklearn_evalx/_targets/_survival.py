"""The time to an event, with censoring and perhaps competing events."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._inputs import Classes, check_number, read_classes, read_numbers, read_probabilities
from .._inputs._classes import BINARY
from .._models._structure import final_step, grids_of, parts
from .._samples._censoring import CENSORED, COMPETING, EVENT, CensoredSample, FollowedSample, Timeline, follow_up
from .._samples._samples import BINARY_SAMPLES, ClassSample, LabelSample, Sample
from .._samples._ties import at_least
from .._table import Advice
from .._utils._text import counted, duration, listing
from .._utils._typing import Array, Data, FloatArray, IntArray, Label
from ._classification import RISK_PICTURES, Classification
from ._merging import Merged
from ._needs import Need
from ._response import Outcome, Predictions, Query
from ._roles import BestConstant, Reading
from ._survival_input import (
    as_records,
    is_survival,
    is_survival_frame,
    packed,
    read_one_risk,
    single_cause_codes,
    unpacked,
)
from ._survival_responses import RiskByHorizon, RiskCurves, RiskScores
from ._target import Given, Hints, Target

_USUAL_THRESHOLD = 0.5
_CURVES = "predict_survival_function or, with competing events, predict_cumulative_incidence"


def require_horizon(horizon: float | None, name: str) -> float:
    if horizon is None:
        raise ValueError(f"{name} needs a horizon: the time by which the event counts. Pass horizon=.")
    return check_number(horizon, "horizon", 0)


def _binary(kind: Any, classes: Classes, cases: Array, prediction: Array) -> ClassSample:
    """A two-class sample of the type `kind`, where `cases` marks the rows that had the event by the horizon."""
    return kind(cases.astype(np.intp) if kind is LabelSample else cases, prediction, classes=classes)


@dataclass(frozen=True, eq=False)
class Survival(Target):
    """`values` has the fields `event` and `time`."""

    horizon: float | None = None
    cause: int | None = None
    times: tuple[float, ...] | None = None  # of the stored risk curves
    event_codes: tuple[int, ...] = (1,)  # with one cause, the values of `cause=` that name it
    outcome: str | None = None  # these two are only for a report, and are never saved
    time_unit: str | None = None

    kind, task, usual_need, rank = "survival", "survival", Need.RISKS, -1
    responses = (RiskScores(), RiskByHorizon(), RiskCurves())
    sources = {  # noqa: RUF012
        "risks": ("scores", "proba"),
        "scores": ("first_risks", "proba", "scores"),  # after `recalibrate`, the first risks still give the order
        "probabilities": ("proba",),
        "labels": ("predicted", "proba"),
        "curves": ("curves",),
    }
    is_censored = True
    wanting = dict.fromkeys(("probabilities", "labels", "curves"), _CURVES)
    no_skill = "giving everyone the {rows} rows' observed risk"
    pictures = ("survival", *RISK_PICTURES)

    @property
    def default_pictures(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("survival",) if self.horizon is None else ("survival", "roc", "calibration", "decision")

    @classmethod
    def claims(cls, y: Data, task: str | None) -> bool:
        return is_survival(y) and not (task == "regression" and is_survival_frame(y))

    @classmethod
    def read(cls, y: Data, hints: Hints) -> "Survival":
        hints.refuse(cls.task, "pos_label", "labels")
        y = as_records(y)
        times, events = unpacked(y, hints.name)
        if not (hints.one_fold or events.any()):
            raise ValueError(f"{hints.name} holds no events: every row is censored. Check the column of events.")
        if hints.horizon is not None and np.ndim(hints.horizon):
            raise ValueError(
                f"horizon must be one time here, and is {hints.horizon!r}. Only an Evaluation holds several, so make "
                "one call for each."
            )
        horizon = None if hints.horizon is None else check_number(hints.horizon, "horizon", 0)
        codes = single_cause_codes(y)
        several = codes is None and hints.one_fold and (hints.cause or 0) > 0  # this fold may lack the other causes
        target = cls(packed(times, events, several), horizon, hints.cause, hints.times, codes or (1,))
        if codes is not None or not hints.one_fold:
            target._check_cause()
        if not hints.one_fold:
            target.check_horizon(horizon)
        return target

    @property
    def causes(self) -> list[int]:
        """The codes of the kinds of event in y."""
        events = self.values["event"]
        return np.unique(events[events > 0]).tolist() if self.competing else list(self.event_codes[:1])

    def _check_cause(self) -> None:
        allowed = self.causes if self.competing else self.event_codes
        if self.cause is not None and allowed and self.cause not in allowed:
            raise ValueError(
                f"cause={self.cause!r} is not among the causes in y, {listing(self.causes)}. Pass one of them."
            )

    def check_horizon(self, horizon: float | None, name: str = "horizon") -> None:
        if horizon is not None and horizon > (last := float(self.values["time"].max())):
            raise ValueError(
                f"{name}={horizon:g} is beyond the follow-up. The latest usable time is {last:.10g}; check that both "
                "are in the same unit."
            )

    @property
    def competing(self) -> bool:
        """Whether there are competing events. With a single cause, the field `event` is boolean."""
        return self.values["event"].dtype != bool

    def _require_cause(self) -> None:
        if self.cause is None and self.competing:
            causes = self.causes
            raise ValueError(
                f"y holds the causes {listing(causes)}. Name the one of interest, as in cause={causes[0]}."
            )

    @property
    def code(self) -> int:
        """The code of the event of interest. Raises if there are competing events and none was named."""
        self._require_cause()
        return int(self.cause) if self.competing and self.cause is not None else self.event_codes[0]

    @cached_property
    def follow_up(self) -> Array:
        """Each row's `time` and `status`: CENSORED, EVENT for the cause of interest, or COMPETING."""
        event = self.values["event"]
        is_case = event == self.code if self.competing else event
        return follow_up(self.values["time"], np.select([event == 0, is_case], [CENSORED, EVENT], COMPETING))

    def read_predictions(self, given: Given) -> Predictions:
        self._require_cause()
        predictions: Predictions = {}
        if "y_score" in given:
            predictions["scores"] = read_one_risk(*given["y_score"][::-1]).copy()
        if "y_proba" in given:
            name, values = given["y_proba"]
            require_horizon(self.horizon, name)
            predictions["proba"] = read_probabilities(read_one_risk(values, name), name).copy()
        if "y_pred" in given:
            name, values = given["y_pred"]
            if not set(np.unique(read_numbers(values, name))) <= {0, 1}:
                raise ValueError(f"{name} must mark the rows at high risk with 1. Pass risks as y_score or y_proba.")
            predictions["predicted"] = read_classes({name: values}, labels=[0, 1])[0][0].copy()
        return self._with_labels(predictions)

    def _with_labels(self, predictions: Predictions) -> Predictions:
        """If there are risks and no labels, add labels that are positive from a risk of 0.5."""
        lacking = "proba" in predictions and "predicted" not in predictions
        return self.labelled(predictions, _USUAL_THRESHOLD) if lacking else predictions

    def predict(self, query: Query, names: Iterable[str] | None = None) -> Predictions:
        return self._with_labels(super().predict(query, names))

    def for_fitting(self) -> Array:
        return packed(self.values["time"], self.values["event"], self.competing, self.event_codes)

    def in_form_for(self, estimator: Any, y: Data) -> Data:
        model = final_step(estimator)
        if hasattr(model, "predict_cumulative_incidence"):  # hazardous wants whole numbers, and the name 'duration'
            return packed(y["time"], y["event"], True, self.event_codes)
        if type(model).__module__.startswith("xgboost"):  # a censored time is negative, so no time may be 0
            return np.where(y["event"], 1, -1) * np.maximum(y["time"], 1e-30)
        return y

    def will_lack(self, estimator: Any, needs: str) -> str | None:
        model = final_step(estimator)
        if type(model).__module__.startswith("xgboost") and not model.__sklearn_is_fitted__():
            is_tuned = any(grids_of(part) for part, _ in parts(estimator))
            if model.objective != "survival:cox" or is_tuned or self.competing:
                raise TypeError(
                    "XGBoost can be fitted to a survival target here only with objective='survival:cox', one cause, "
                    "and no search around it. Otherwise fit it yourself, on np.where(event, time, -time), and pass its "
                    "held-out predictions to Evaluation.from_predictions(y, y_score=...)."
                )
        return super().will_lack(estimator, needs)

    def for_splitting(self) -> Array:
        return self.values["event"].astype(int)

    def at_horizon(self, rows: IntArray) -> tuple[float, FloatArray, float] | None:
        if self.horizon is None:
            return None
        line = Timeline(self.follow_up[rows])
        return (
            self.horizon,
            self.values["time"][rows],
            line.uncensored(np.ones(len(rows)))[line.times.searchsorted(self.horizon)],
        )

    def strata(self, n_parts: int) -> tuple[Array, tuple[Label, ...]]:
        codes, strata = np.unique(self.values["event"].astype(int), return_inverse=True)
        event_names = {code: f"cause {code}" if self.competing else "event" for code in codes if code}
        return strata, tuple(event_names.get(code, "censored") for code in codes)

    def outcomes(self) -> list[Outcome]:
        if self.competing and self.cause is None:
            events = {f"event {cause}": self.values["event"] == cause for cause in self.causes}
        else:
            events = {"the event": self.follow_up["status"] == EVENT}
        return [
            *(
                Outcome(rows.astype(np.intp), ("no event", "event"), name, first_needed=1)
                for name, rows in events.items()
            ),
            Outcome(self.values["time"], (), "the follow-up time"),
        ]

    @property
    def horizon_in_time(self) -> float:
        return np.nan if self.horizon is None else self.horizon

    def in_words(self, outcome: str | None, time_unit: str | None) -> "Survival":
        return replace(self, outcome=outcome, time_unit=time_unit)

    def without_horizon(self) -> "Survival":
        return replace(self, horizon=None)

    def _event_name(self, horizon: float | None) -> str:
        name = self.outcome or (f"event {self.code}" if self.competing else "event")
        return name if horizon is None else f"{name} by {duration(horizon, self.time_unit)}"

    def facts(self, rows: IntArray) -> dict[str, Any]:
        truth = self.follow_up[rows]
        cases = (truth["status"] == EVENT) & (truth["time"] <= (self.horizon or np.inf))
        return {"n_events": int(cases.sum()), "pos_label": self._event_name(self.horizon)}

    def describe(self, rows: IntArray) -> list[str]:
        truth = self.follow_up[rows]
        n_censored, n_events, n_competing = np.bincount(truth["status"], minlength=3).tolist()
        events = counted(n_events, "event") + (f" of cause {self.code}" if self.competing else "")
        if self.horizon is not None:
            events += f" ({self.facts(rows)['n_events']:,} by the horizon, {self.horizon:g})"
        return [
            events,
            *([counted(n_competing, "competing event")] if self.competing else []),
            f"{n_censored:,} censored",
        ]

    def default_measures(self) -> list[str]:
        timed = ["uno_c", "time_auc", "time_brier", "scaled_brier", "observed_expected_ratio", "calibration_slope"]
        return ["harrell_c"] if self.horizon is None else ["harrell_c", *timed]

    def notes(self) -> list[str]:
        if self.horizon is None:
            return [
                Advice("Pass horizon= for Uno's C, the AUC, the Brier score, calibration and net benefit by that time.")
            ]
        return ["Censoring is allowed for by weights from the reverse Kaplan-Meier curve of the rows being scored."]

    def seen_by(self, reading: Reading) -> "Survival":
        return self if reading.horizon in (None, self.horizon) else replace(self, horizon=reading.horizon)

    def prepared_for(self, readings: Iterable[Reading]) -> "Survival":
        target = self
        for reading in readings:
            asked = {
                key: getattr(reading, key) for key in ("horizon", "cause", "times") if getattr(target, key) is None
            }
            target = replace(target, **asked)
        target._check_cause()
        target.check_horizon(target.horizon)
        target.check_horizon(max(target.times or [0]), "times")
        return target

    def serving(self, reading: Reading) -> tuple[str, ...]:
        """At another horizon than the stored one, the model's own score ranks the rows better than the stored risk."""
        other_time = reading.needs == "scores" and reading.horizon not in (None, self.horizon)
        return self.sources["risks" if other_time else reading.needs]

    def sample(self, reading: Reading, rows: Any, prediction: Array, weight: FloatArray | None) -> Sample:
        Hints(pos_label=reading.pos_label, labels=reading.labels).refuse(self.task, "pos_label", "labels")
        # The stored risks are for one cause, horizon and set of times, which a measure's options must not contradict.
        fixed: dict[str, Any] = {"cause": self.code, "times": self.times}
        if reading.needs in ("probabilities", "labels") and self.horizon is not None:
            fixed["horizon"] = self.horizon
        if not self.competing and reading.cause in self.event_codes:
            del fixed["cause"]
        for key, value in fixed.items():
            if getattr(reading, key) not in (None, value):
                raise ValueError(
                    f"{reading.name} has {key}={getattr(reading, key)!r}, and the predicted risks are for "
                    f"{key}={value!r}. Evaluate once for each, or with a list of horizons and then at_horizon."
                )
        if reading.raw:
            return Sample(self.values[rows], prediction, weight)
        if reading.horizon != self.horizon:
            self.check_horizon(reading.horizon)
        if reading.needs not in BINARY_SAMPLES and not reading.timed:
            return FollowedSample(self.follow_up[rows], prediction, weight)
        horizon = require_horizon(self.seen_by(reading).horizon, reading.name)
        if reading.needs not in BINARY_SAMPLES:
            return FollowedSample(self.follow_up[rows], prediction, weight, horizon=horizon)
        classes = Classes((f"clear at {horizon:g}", self._event_name(horizon)), 1, (0, 1), 2)
        binary = partial(_binary, BINARY_SAMPLES[reading.needs], classes)
        return CensoredSample(self.follow_up[rows], prediction, weight, horizon=horizon, binary=binary)

    def constant(self, reading: Reading, rows: Any, weight: FloatArray | None, best: BestConstant) -> Any:
        """The rows' cumulative incidence by the horizon, or by each of the measure's times; or its label."""
        line = Timeline(self.follow_up[rows])
        curve = np.append(0.0, line.incidence(np.ones(len(line.level)) if weight is None else weight))
        risk = curve[line.times.searchsorted(reading.times or reading.horizon or self.horizon or np.inf, "right")]
        if reading.needs != "labels":
            return risk
        return np.intp(risk > 0.5) if best is None else best(np.array([1 - risk, risk]), BINARY)

    def labelled(self, predictions: Predictions, threshold: float) -> Predictions:
        values = predictions["proba"] if "proba" in predictions else predictions["scores"]
        return {**predictions, "predicted": at_least(values, threshold).astype(np.intp)}

    def usual_labels(self, predictions: Predictions) -> str | None:
        usual = (
            "proba" in predictions and (predictions["predicted"] == (predictions["proba"] >= _USUAL_THRESHOLD)).all()
        )
        return f"positive at a risk of {_USUAL_THRESHOLD} or more" if usual else None

    def listing(self, rows: IntArray, predictions: Predictions) -> dict[str, Array]:
        risks = {
            column: predictions[key] for key, column in (("scores", "score"), ("proba", "risk")) if key in predictions
        }
        return {"time": self.values["time"][rows], "event": self.values["event"][rows], **risks}

    def errors(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        if "proba" not in predictions:
            raise ValueError(
                "An error for each row needs its risk by a horizon. Pass horizon=, and a model that gives it."
            )
        sample = self.sample(Reading(Need.PROBABILITIES), rows, predictions["proba"], None).with_known_outcomes()
        errors = np.where(sample.weights > 0, np.abs(sample.truth - sample.prediction), np.nan)
        return "the distance of the risk from the outcome at the horizon, where that is known", errors

    def known_outcome_weights(self) -> FloatArray:
        risks = np.zeros(len(self.values))
        return self.sample(Reading(Need.PROBABILITIES), slice(None), risks, None).with_known_outcomes().weights

    def merged_predictions(self, predictions: Predictions, merger: Any, how: str, cuts: Any) -> Merged:
        risks = {name: values for name, values in predictions.items() if name != "predicted"}
        merged = super().merged_predictions(risks, merger, how, cuts).predictions
        if "predicted" not in predictions or self.usual_labels(predictions):
            return Merged(self._with_labels(merged))
        # Labels that were given follow their own threshold, as a classifier's do.
        two_columns = {"predicted": predictions["predicted"]}
        if "scores" in risks:
            two_columns["scores"] = np.column_stack([-risks["scores"], risks["scores"]])
        if "proba" in risks:
            two_columns["proba"] = np.column_stack([1 - risks["proba"], risks["proba"]])
        labelled = Classification(None, BINARY).merged_predictions(two_columns, merger, how, cuts)
        return Merged({**merged, "predicted": labelled.predictions["predicted"]}, labelled.n_tied)

    def state(self) -> dict[str, Any]:
        return {"horizon": self.horizon, "cause": self.cause, "times": self.times, "event_codes": self.event_codes}

    def check_stored(self, predictions: Predictions) -> None:
        unpacked(self.values, "y")
