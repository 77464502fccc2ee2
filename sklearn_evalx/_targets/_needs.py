"""The kinds of prediction that a measure can need. Code outside this folder should use their properties."""

from enum import Enum


class Need(str, Enum):
    LABELS = "labels"
    SCORES = "scores"
    PROBABILITIES = "probabilities"
    VALUES = "values"
    INTERVALS = "intervals"  # a lower and an upper quantile
    QUANTILES = "quantiles"  # a column for each level
    RISKS = "risks"  # a survival model's scores
    CURVES = "curves"  # risks at several times
    PARTITION = "partition"  # clusters, to compare with classes
    CLUSTERS = "clusters"  # clusters, with the points that they group
    RATINGS = "ratings"
    MARKS = "marks"  # a judge's score of each item
    UNKNOWN = "unknown"  # whatever was passed to a custom function

    def __str__(self) -> str:
        return str(self.value)

    @property
    def depends_on_threshold(self) -> bool:
        return self is Need.LABELS

    @property
    def is_by_class(self) -> bool:
        """Whether there is a number for each class."""
        return self in (Need.SCORES, Need.PROBABILITIES)

    @property
    def is_about_classes(self) -> bool:
        return self is Need.LABELS or self.is_by_class

    @property
    def is_in_target_units(self) -> bool:
        return self in (Need.VALUES, Need.INTERVALS, Need.QUANTILES)

    @property
    def is_an_order(self) -> bool:
        """Whether only the order of the rows' predictions means anything."""
        return self in (Need.SCORES, Need.RISKS)

    @property
    def is_about_follow_up(self) -> bool:
        return self in (Need.RISKS, Need.CURVES)

    @property
    def has_arbitrary_labels(self) -> bool:
        """Whether the predicted labels only group the rows, and so cannot be matched with the true ones by name."""
        return self is Need.PARTITION

    @property
    def includes_features(self) -> bool:
        """Whether the measure also needs X."""
        return self is Need.CLUSTERS

    @property
    def model_methods(self) -> tuple[str, ...]:
        """The estimator's methods that give this prediction, best first. Empty where `predict` gives it."""
        by_need = {Need.SCORES: ("decision_function", "predict_proba"), Need.PROBABILITIES: ("predict_proba",)}
        return by_need.get(self, ())

    @property
    def argument(self) -> str:
        """The argument by which users pass this prediction, such as 'y_score'."""
        if self.is_an_order:
            return "y_score"
        return {Need.PROBABILITIES: "y_proba", Need.INTERVALS: "y_interval", Need.QUANTILES: "y_quantiles"}.get(
            self, "y_pred"
        )

    @property
    def in_words(self) -> str:
        """This prediction as a phrase, for the message that an evaluation lacks it."""
        return {
            Need.SCORES: "scores or probabilities",
            Need.PROBABILITIES: "probabilities (predict_proba or y_proba) or, for survival, risks by a horizon",
            Need.INTERVALS: "predicted quantiles (y_quantiles or quantiles=)",
            Need.QUANTILES: "predicted quantiles (y_quantiles or quantiles=)",
            Need.CURVES: "risks at its times; name it in scoring=",
            Need.CLUSTERS: "X, which is not kept; name it in scoring=",
        }.get(self, "predicted labels or values")
