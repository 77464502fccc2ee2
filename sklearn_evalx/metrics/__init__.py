"""Every measure as a function. :func:`sklearn_evalx.list_measures` gives the overview."""

from . import _quantity  # noqa: F401
from ._agreement import cohen_kappa, fleiss_kappa
from ._clusters import cohesion, separation, silhouette, silhouette_samples
from ._confusion_matrix import ConfusionMatrix, confusion_matrix
from ._diagnostic import geometric_mean, negative_likelihood_ratio, positive_likelihood_ratio, youden_index
from ._operating import h_measure, sensitivity_at_specificity, specificity_at_sensitivity
from ._overall import accuracy, balanced_accuracy, error_rate, mcc
from ._overlap import dice, f1, f1_of_averages, jaccard
from ._partitions import adjusted_rand_index, mutual_info, normalized_mutual_info, pair_dice, pair_jaccard, rand_index
from ._probability import brier, calibration_intercept, calibration_slope, log_loss, observed_expected_ratio
from ._ranking import average_precision, gini, partial_auc, pr_auc, roc_auc
from ._rates import false_negative_rate, false_positive_rate, npv, ppv, sensitivity, specificity
from ._regression import mae, mse, r2, rmse, sae, sse

recall = tpr = sensitivity
tnr = specificity
precision = ppv
fpr = false_positive_rate
fnr = false_negative_rate

__all__ = [
    "ConfusionMatrix",
    "accuracy",
    "adjusted_rand_index",
    "average_precision",
    "balanced_accuracy",
    "brier",
    "calibration_intercept",
    "calibration_slope",
    "cohen_kappa",
    "cohesion",
    "confusion_matrix",
    "dice",
    "error_rate",
    "f1",
    "f1_of_averages",
    "false_negative_rate",
    "false_positive_rate",
    "fleiss_kappa",
    "fnr",
    "fpr",
    "geometric_mean",
    "gini",
    "h_measure",
    "jaccard",
    "log_loss",
    "mae",
    "mcc",
    "mse",
    "mutual_info",
    "negative_likelihood_ratio",
    "normalized_mutual_info",
    "npv",
    "observed_expected_ratio",
    "pair_dice",
    "pair_jaccard",
    "partial_auc",
    "positive_likelihood_ratio",
    "ppv",
    "pr_auc",
    "precision",
    "r2",
    "rand_index",
    "recall",
    "rmse",
    "roc_auc",
    "sae",
    "sensitivity",
    "sensitivity_at_specificity",
    "separation",
    "silhouette",
    "silhouette_samples",
    "specificity",
    "specificity_at_sensitivity",
    "sse",
    "tnr",
    "tpr",
    "youden_index",
]
