"""What the measures are called in a paper."""

from numbers import Real

from ._definition import MEASURES, UNLISTED
from ._measure import Measure, parse_name

# Any other measure goes by its name, with spaces for the underscores.
_NAMES = {
    "sae": "sum of absolute errors",
    "sse": "sum of squared errors",
    "mae": "mean absolute error",
    "mse": "mean squared error",
    "rmse": "root mean squared error",
    "r2": "R²",
    "cohen_kappa": "Cohen's kappa",
    "fleiss_kappa": "Fleiss' kappa",
    "observed_expected_ratio": "observed/expected ratio",
    "calibration_error": "integrated calibration index",
    "false_negative_rate": "false-negative rate",
    "false_positive_rate": "false-positive rate",
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "youden_index": "Youden's index",
    "wape": "weighted absolute percentage error",
    "smape": "symmetric mean absolute percentage error",
    "mase": "mean absolute scaled error",
    "mape": "mean absolute percentage error",
    "median_ae": "median absolute error",
    "max_error": "largest error",
    "msle": "mean squared logarithmic error",
    "rmsle": "root mean squared logarithmic error",
    "poisson_deviance": "Poisson deviance",
    "d2_absolute_error": "D² of the absolute error",
    "d2_pinball": "D² of the pinball loss",
    "d2_log_loss": "D² of the log loss",
    "h_measure": "H-measure",
    "mcc": "Matthews correlation",
    "hamming_loss": "Hamming loss",
    "f1": "F1 score",
    "f1_of_averages": "F1 score of the averages",
    "fbeta": "F-beta score",
    "dice": "Dice coefficient",
    "jaccard": "Jaccard index",
    "mutual_info": "mutual information",
    "normalized_mutual_info": "normalized mutual information",
    "adjusted_mutual_info": "adjusted mutual information",
    "rand_index": "Rand index",
    "adjusted_rand_index": "adjusted Rand index",
    "pair_jaccard": "Jaccard index of pairs",
    "pair_dice": "Dice coefficient of pairs",
    "v_measure": "V-measure",
    "fowlkes_mallows": "Fowlkes-Mallows index",
    "brier": "Brier score",
    "time_brier": "Brier score",
    "scaled_brier": "scaled Brier score",
    "integrated_brier": "integrated Brier score",
    "roc_auc": "AUC",
    "time_auc": "time-dependent AUC",
    "partial_auc": "partial AUC",
    "pr_auc": "area under the precision-recall curve",
    "gini": "Gini coefficient",
    "top_k_accuracy": "top-k accuracy",
    "harrell_c": "Harrell's C",
    "uno_c": "Uno's C",
}
_OPTIONS = {
    "average": "{} average",
    "weights": "{} weights",
    "alpha": "quantile {}",
    "max_fpr": "false-positive rate up to {}",
    "zero_division": "{} where undefined",
}
_VALUES = {"ovr": "each class against the rest", "ovo": "each pair of classes", "samples": "row"}


def _option(key: str, value: object) -> str:
    """An option in words, such as 'macro average' or 'quantile 0.9'."""
    text = f"{value:g}" if isinstance(value, Real) and not isinstance(value, bool) else str(value)
    template = "{}" if key == "multi_class" else _OPTIONS.get(key, key.replace("_", " ") + " {}")
    return template.format(_VALUES.get(text, text))


def usual_name(measure: Measure, given: str) -> str:
    """The measure's name in prose, with its options. `given` is its name in the table; a user's own is kept."""
    definition, parsed = measure.definition, parse_name(given.partition("(")[0])
    definition = definition.as_sampled or definition
    if MEASURES.get(definition.name) is not definition or parsed is None or parsed[0] is not definition:
        return given.replace("_", " ") if given in UNLISTED else measure.label(given)
    name = _NAMES.get(definition.name, definition.name.replace("_", " "))
    options = [
        _option(key, value)
        for key, value in measure.options.items()
        if key != "pos_label" and isinstance(value, Real | str)
    ]
    return ("negated " if measure.sign < 0 else "") + name + (f" ({', '.join(options)})" if options else "")


def usual_name_of_word(word: str) -> str | None:
    """The name in prose for a word of a message that names a measure in code, such as 'roc_auc'. Otherwise None."""
    if ("_" not in word and word not in _NAMES) or (parsed := parse_name(word)) is None:
        return None
    return usual_name(Measure(*parsed), word)
