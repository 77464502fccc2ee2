"""One class for each row, of two or of more."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from .._inputs import Classes, read_classes, refuse_too_many_classes
from .._samples._samples import UNDECIDED, LabelSample, RawSample, Sample, UndecidedSample
from .._samples._ties import ROUNDING, at_least
from .._utils._text import counted, listing
from .._utils._typing import Array, Data, FloatArray, IntArray, Label
from ._class_responses import Labels, Margins, Probabilities, Scores
from ._merging import Merged, Merger, choose, highest, leading_by_mean, vote
from ._needs import Need
from ._reading import read_columns, sample_of_scores
from ._response import Outcome, Predictions
from ._roles import BestConstant, Reading
from ._target import Given, Hints, Target

TWO_CLASS_MEASURES = ["accuracy", "balanced_accuracy", "sensitivity", "specificity", "ppv", "npv", "f1", "mcc"]
RISK_PICTURES: tuple[str, ...] = (
    "roc",
    "pr",
    "lift",
    "gain",
    "cost",
    "calibration",
    "decision",
    "threshold",
    "risk",
    "confusion",
)
_MOST_DRAWN_CLASSES = 1000


def most_probable(proba: FloatArray, positive: int | None) -> IntArray:
    """The code of each row's most probable class. Of two classes, the positive one needs more than half.

    Otherwise a tie goes to the higher mean probability over all rows, then to the positive class, or is UNDECIDED.
    """
    if proba.shape[1] == 2 and positive is not None:
        return np.where(proba[:, positive] > proba[:, 1 - positive], positive, 1 - positive)
    leading = proba == proba.max(axis=1, keepdims=True)
    return choose(highest(proba.mean(axis=0), leading), positive)


def _row_maxima(values: FloatArray) -> FloatArray:
    """`values.max(axis=1)`, with a quicker path for two columns."""
    return np.maximum(*values.T) if values.shape[1] == 2 else values.max(axis=1)


def _with_both_classes(classes: Classes) -> Classes:
    """If there is only one class, add its opposite, so that predictions can have two columns."""
    if len(classes) == 1:
        only = classes.labels[0]
        other = f"not {only}" if isinstance(only, str) else type(only)(not only)
        classes = replace(classes, labels=(only, other), scale=(1, 0), n_reported=2, value_order=())
    return classes


@dataclass(frozen=True, eq=False)
class Classification(Target):
    """`values` are codes into `classes`."""

    classes: Classes

    kind, task, splitter_task, usual_need = "classes", "classification", "classification", Need.LABELS
    responses = (Labels(), Scores(), Probabilities(), Margins())
    sources = {  # noqa: RUF012
        **dict.fromkeys(("labels", "values", "partition"), ("predicted",)),
        "scores": ("scores", "proba"),
        "probabilities": ("proba",),
    }
    wanting = {  # noqa: RUF012
        "scores": "predict_proba or a decision_function with one column per class (for an SVC, "
        "decision_function_shape='ovr')",
        "probabilities": "predict_proba",
    }
    no_skill = "always predicting the {rows} rows' commonest class or class shares, or else guessing"
    pictures, part_measures = RISK_PICTURES, ("sensitivity", "specificity", "ppv", "f1", "roc_auc")

    @property
    def default_pictures(self) -> tuple[str, ...]:  # type: ignore[override]
        confusion = ("confusion",) if len(self.classes) <= _MOST_DRAWN_CLASSES else ()
        return "roc", "pr", "calibration", "decision", *confusion

    @classmethod
    def read(cls, y: Data, hints: Hints) -> "Classification":
        hints.refuse(cls.task, "horizon", "cause")
        name, pos_label = hints.name, hints.pos_label
        (codes,), classes = read_classes(
            {name: y}, labels=hints.labels, pos_label=pos_label, known=hints.known, as_spelled=hints.one_fold
        )
        if hints.to_fit and codes.min() == codes.max():
            raise ValueError(
                f"y holds only the class {classes.labels[codes[0]]!r}. A classifier needs two to learn from."
            )
        if hints.to_fit:
            refuse_too_many_classes(codes, classes.labels[0])
        return cls(codes.copy(), classes)

    @classmethod
    def classes_of(cls, fitted: Any) -> list[Label]:
        return list(getattr(fitted, "classes_", ()))

    @classmethod
    def read_given(cls, y: Data, hints: Hints, given: Mapping[str, Given]) -> tuple[Target, dict[str, Predictions]]:
        hints.refuse(cls.task, "horizon", "cause")
        labelled = dict(arguments["y_pred"] for arguments in given.values() if "y_pred" in arguments)
        (truth, *codes), classes = read_classes(
            {hints.name: y, **labelled},
            labels=hints.labels,
            pos_label=hints.pos_label,
            if_continuous=' If they are a regression\'s values, pass task="regression".',
        )
        classes, coded, models = _with_both_classes(classes), dict(zip(labelled, codes, strict=True)), {}
        for model, arguments in given.items():
            predictions: Predictions = {
                response: read_columns(
                    needs, *arguments[argument], classes, truth, declared=hints.labels is not None
                ).copy()
                for argument, response, needs in (
                    ("y_score", "scores", "scores"),
                    ("y_proba", "proba", "probabilities"),
                )
                if argument in arguments
            }
            if "y_pred" in arguments:
                predictions["predicted"] = coded[arguments["y_pred"][0]].copy()
            elif "proba" in predictions:
                predictions["predicted"] = most_probable(predictions["proba"], classes.positive)
            models[model] = predictions
        if len(classes) == 2:
            classes.require_positive("The table's sensitivity")
        return cls(truth.copy(), classes), models

    def for_fitting(self) -> Array:
        return self.classes.decode(self.values)

    def strata(self, n_parts: int) -> tuple[Array, tuple[Label, ...]]:
        return self.values, self.classes.labels

    def outcomes(self) -> list[Outcome]:
        return [Outcome(self.values, self.classes.labels)]

    @property
    def two_classes(self) -> Classes | None:
        return self.classes if len(self.classes) == 2 else None

    @property
    def fitted_classes(self) -> Classes | None:
        return self.classes if self.seen_by_models else None

    def facts(self, rows: IntArray) -> dict[str, Any]:
        if (positive := self.classes.positive) is None:
            return super().facts(rows)
        return {"n_events": int((self.values[rows] == positive).sum()), "pos_label": self.classes.labels[positive]}

    def describe(self, rows: IntArray) -> list[str]:
        facts, words = self.facts(rows), []
        if facts["n_events"] is not None:
            words.append(f"{counted(facts['n_events'], 'event')} (positive class {facts['pos_label']!r})")
        if len(self.classes) > 2 or not words:
            n_true = np.count_nonzero(np.bincount(self.values))
            in_truth = f", of which the truth has {n_true:,}" if n_true < len(self.classes) else ""
            words.append(f"{len(self.classes):,} classes ({listing(self.classes.labels, most=5)}{in_truth})")
        return words

    def default_measures(self) -> list[str]:
        if len(self.classes) <= 2:
            return [*TWO_CLASS_MEASURES, "roc_auc", "average_precision", "brier"]
        overall = ["accuracy", "balanced_accuracy", "f1_macro", "mcc", "cohen_kappa"]
        if self.classes.positive is None:
            return [*overall, "roc_auc", "log_loss"]
        return [*overall, "roc_auc_ovr", "log_loss", "sensitivity", "specificity", "ppv"]

    @property
    def headline(self) -> str:
        return "roc_auc"

    def seen_by(self, reading: Reading) -> "Classification":
        return (
            self if reading.pos_label is None else replace(self, classes=self.classes.with_positive(reading.pos_label))
        )

    def serving(self, reading: Reading) -> tuple[str, ...]:
        return ("margins", *self.sources["scores"]) if reading.margins else self.sources[reading.needs]

    def _places(self, name: str) -> FloatArray:
        """Each class's number on its ordered scale, for the measure `name` that treats classes as values."""
        if self.classes.scale is None:
            raise ValueError(
                f"{name} needs numbers, and the classes {listing(self.classes.labels)} are plain text. If they are "
                "grades, make y an ordered Categorical, or number them."
            )
        return np.array(self.classes.scale, dtype=float)

    def _raw_sample(self, reading: Reading, truth: IntArray, prediction: Array, weight: FloatArray | None) -> Sample:
        """The sample for a user's own function: the original labels, and columns in scikit-learn's order.

        Scores of two classes become the positive class's column, with a truth of 0 and 1 unless the function takes
        `pos_label`.
        """
        classes = self.seen_by(reading).classes
        if prediction.ndim == 1:
            return RawSample(classes.decode(truth), classes.decode(prediction), weight, codes=truth)
        if len(classes) > 2:
            columns = classes.positions(classes.sorted_labels)
            return RawSample(classes.decode(truth), prediction[:, columns], weight, codes=truth)
        positive = classes.require_positive(reading.name)
        labels = classes.decode(truth) if reading.takes_pos_label else (truth == positive).astype(int)
        return RawSample(labels, prediction[:, positive], weight, codes=truth)

    def sample(self, reading: Reading, rows: Any, prediction: Array, weight: FloatArray | None) -> Sample:
        Hints(horizon=reading.horizon, cause=reading.cause).refuse(self.task, "horizon", "cause")
        truth, needs = self.values[rows], reading.needs
        if prediction.ndim == 1 and prediction.min(initial=0) == UNDECIDED:
            decided = self.sample(reading, rows, np.where(prediction == UNDECIDED, truth, prediction), weight)
            return UndecidedSample(truth, prediction, weight, decided=decided)
        if reading.raw:
            return self._raw_sample(reading, truth, prediction, weight)
        if needs == "values":
            return Sample(self._places(reading.name)[truth], self._places(reading.name)[prediction], weight)
        if needs == "partition":
            return Sample(truth, prediction, weight)
        classes = self.seen_by(reading).classes
        if reading.labels is not None:  # recode the truth and the predictions to the measure's own labels=
            positive = None if classes.positive is None else classes.labels[classes.positive]
            subset = needs == "labels" and reading.spans_classes
            listed = {"y": list(classes.labels)}
            (codes,), classes = read_classes(listed, labels=reading.labels, pos_label=positive, allow_subset=subset)
            if needs != "labels":
                columns = np.zeros((len(prediction), len(classes)))
                columns[:, codes] = prediction
            truth = codes[truth]
            prediction = codes[prediction] if needs == "labels" else columns
        if needs == "labels":
            return LabelSample(truth, prediction, weight, classes=classes)
        if reading.spans_classes and len(classes) > 2:
            classes = replace(classes, positive=None)
        return sample_of_scores(needs, truth, prediction, weight, classes, reading.name, reading.symmetric)

    def constant(self, reading: Reading, rows: Any, weight: FloatArray | None, best: BestConstant) -> Any:
        if reading.needs == "values":
            values = self._places(reading.name)[self.values[rows]]
            centre = np.average(values, weights=weight) if best is None else best(values, weight)
            return np.abs(self._places(reading.name) - centre).argmin()
        sizes = np.bincount(self.values[rows], weight, len(self.classes))
        if reading.needs == "labels":
            if best is not None:
                return best(sizes, self.classes)
            commonest = np.flatnonzero(sizes >= sizes.max() * (1 - ROUNDING)).tolist()
            return next((code for code in commonest if code != self.classes.positive), commonest[0])
        return sizes / sizes.sum()

    def labelled(self, predictions: Predictions, threshold: float) -> Predictions:
        values = predictions["proba"] if "proba" in predictions else predictions["scores"]
        positive = self.classes.require_positive("at_threshold")
        otherwise = most_probable(np.where(np.arange(len(self.classes)) == positive, -np.inf, values), None)
        return {**predictions, "predicted": np.where(at_least(values[:, positive], threshold), positive, otherwise)}

    def risks_in(self, proba: FloatArray) -> FloatArray:
        return proba[:, self.classes.positive]

    def with_risks(self, risks: FloatArray) -> FloatArray:
        return np.column_stack([1 - risks, risks] if self.classes.positive else [risks, 1 - risks])

    def notes_on(self, predictions: Predictions) -> list[str]:
        if (proba := predictions.get("proba")) is None or (
            predictions["predicted"] != most_probable(proba, self.classes.positive)
        ).any():
            return []
        n_tied = int(np.count_nonzero((proba == proba.max(axis=1, keepdims=True)).sum(axis=1) > 1))
        if not n_tied or len(self.classes) == 2:
            return []
        return [
            f"In {counted(n_tied, 'row')}, several classes are the most probable. The label is the one with the higher "
            "mean probability over all rows, then the positive class, and otherwise undefined."
        ]

    def usual_labels(self, predictions: Predictions) -> str | None:
        for response, rule, two in (
            ("proba", "the most probable class", "a probability above 0.5"),
            ("scores", "the class with the highest score", "a score above 0"),
        ):
            values, labels = predictions.get(response), predictions["predicted"]
            if (
                values is not None
                and ((values[np.arange(len(labels)), labels] == _row_maxima(values)) | (labels == UNDECIDED)).all()
            ):
                return f"{rule}, which is {two}" if len(self.classes) == 2 else rule
        return None

    def parts(self, predictions: Predictions) -> Iterator[tuple[Label, Target, Predictions]]:
        for code, label in enumerate(self.classes.labels):
            yield label, replace(self, classes=replace(self.classes, positive=code)), predictions

    def listing(self, rows: IntArray, predictions: Predictions) -> dict[str, Array]:
        columns = {"y_true": self.classes.decode(self.values[rows])}
        if "predicted" in predictions:
            labels, is_tied = self.classes.decode(predictions["predicted"]), predictions["predicted"] == UNDECIDED
            columns["y_pred"] = np.where(is_tied, np.array(None), labels) if is_tied.any() else labels
        for response, prefix in (("scores", "score"), ("proba", "proba")):
            if response in predictions:
                columns.update(
                    {f"{prefix}_{c}": predictions[response][:, i] for i, c in enumerate(self.classes.labels)}
                )
        return columns

    def errors(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        true_cells = np.arange(len(rows)), self.values[rows]
        if "proba" in predictions:
            return "the probability that went to other classes than the true one", 1 - predictions["proba"][true_cells]
        if "scores" in predictions:
            others = predictions["scores"].copy()
            others[true_cells] = -np.inf
            shortfall = others.max(axis=1) - predictions["scores"][true_cells]
            return "the best other class's score minus the true one's", shortfall
        return "1 for a wrong label", (predictions["predicted"] != self.values[rows]).astype(float)

    def losses(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        if "predicted" in predictions:
            return "the share of wrong labels", (predictions["predicted"] != self.values[rows]).astype(float)
        return self.errors(rows, predictions)

    def merged_predictions(self, predictions: Predictions, merger: Merger, how: str, cuts: Any) -> Merged:
        """'mean' applies the model's decision rule to the mean scores; votes decide where that leaves several classes.

        'vote' takes the commonest label, and its 'proba' are the shares of the votes. 'max' takes the highest risk.
        """
        labels = predictions.get("predicted")
        k, positive = len(self.classes), self.classes.positive
        numbers = {name: values for name, values in predictions.items() if name != "predicted"}
        votes = None if labels is None else merger.mean(labels[:, None] == np.arange(k))
        if how == "max":
            return Merged(self._highest_risks(numbers, votes, merger))
        means = {name: merger.mean(values) for name, values in numbers.items()}
        if votes is None:
            if how == "vote":
                raise ValueError("how='vote' needs predicted labels, and a model has only scores. Use how='mean'.")
            return Merged(means)
        allowed = True if how == "vote" else leading_by_mean(predictions, means, merger, cuts, k)
        kept = {"proba": votes} if how == "vote" else means
        n_tied = np.count_nonzero(highest(votes, allowed).sum(axis=1) > 1)
        return Merged({**kept, "predicted": vote(means, votes, positive, allowed)}, int(n_tied))

    def _highest_risks(self, numbers: Predictions, votes: FloatArray | None, merger: Merger) -> Predictions:
        """For how='max': each group's highest score and probability of the positive class.

        Its label is positive if any of its rows' is. `votes` has each group's share of rows with each label.
        """
        if len(self.classes) > 2:
            raise ValueError("how='max' takes the highest risk of one of two classes. With more, use 'mean' or 'vote'.")
        positive = self.classes.require_positive("how='max'")
        sign = np.where(np.arange(2) == positive, 1, -1)  # the highest risk is the lowest of the other class
        merged = {name: sign * merger.max(sign * values) for name, values in numbers.items()}
        if votes is not None:
            merged["predicted"] = np.where(votes[:, positive] > 0, positive, 1 - positive)
        return merged

    def state(self) -> dict[str, Any]:
        return {"classes": asdict(self.classes)}

    @classmethod
    def from_state(cls, values: Any, state: dict[str, Any]) -> "Classification":
        fields: Any = {key: tuple(v) if isinstance(v, list) else v for key, v in state["classes"].items()}
        return cls(values, Classes(**fields))

    def check_stored(self, predictions: Predictions) -> None:
        for lowest, codes in ((0, self.values), (UNDECIDED, predictions.get("predicted", self.values))):
            if not lowest <= codes.min() <= codes.max() < len(self.classes):
                raise ValueError("its arrays do not fit together")
