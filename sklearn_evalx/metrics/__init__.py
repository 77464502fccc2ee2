"""Every measure as a function. :func:`sklearn_evalx.list_measures` gives the overview."""

from . import _marks  # noqa: F401
from ._agreement import cohen_kappa, fleiss_kappa
from ._calibration import calibration_error, calibration_intercept, calibration_slope, observed_expected_ratio
from ._clusters import cohesion, separation, silhouette, silhouette_samples
from ._confusion_matrix import ConfusionMatrix, confusion_matrix
from ._correlation import pearson_r, rpd, spearman_r
from ._decisions import expected_cost, net_benefit, standardized_net_benefit
from ._diagnostic import (
    diagnostic_odds_ratio,
    geometric_mean,
    negative_likelihood_ratio,
    positive_likelihood_ratio,
    youden_index,
)
from ._forecasts import (
    interval_coverage,
    interval_score,
    interval_width,
    mase,
    mean_error,
    rmsse,
    smape,
    wape,
    weighted_interval_score,
)
from ._losses import (
    d2_absolute_error,
    d2_pinball,
    gamma_deviance,
    mape,
    max_error,
    median_ae,
    msle,
    pinball_loss,
    poisson_deviance,
    rmsle,
)
from ._operating import h_measure, sensitivity_at_specificity, specificity_at_sensitivity
from ._overall import accuracy, balanced_accuracy, error_rate, hamming_loss, mcc
from ._overlap import dice, f1, f1_of_averages, fbeta, jaccard
from ._partitions import (
    adjusted_mutual_info,
    adjusted_rand_index,
    completeness,
    fowlkes_mallows,
    homogeneity,
    mutual_info,
    normalized_mutual_info,
    pair_dice,
    pair_jaccard,
    rand_index,
    v_measure,
)
from ._probability import brier, d2_log_loss, log_loss, scaled_brier
from ._ranking import average_precision, gini, partial_auc, pr_auc, roc_auc, top_k_accuracy
from ._rates import false_negative_rate, false_positive_rate, npv, ppv, selection_rate, sensitivity, specificity
from ._regression import concordance_correlation, explained_variance, mae, mse, r2, rmse, sae, sse
from ._survival import harrell_c, integrated_brier, time_auc, time_brier, uno_c
from ._top_rows import lift_at_k, precision_at_k, recall_at_k

recall = tpr = sensitivity
tnr = specificity
precision = ppv
fpr = false_positive_rate
fnr = false_negative_rate
subset_accuracy = accuracy
mean_absolute_error = mae
mean_squared_error = mse
root_mean_squared_error = rmse
mean_absolute_percentage_error = mape
median_absolute_error = median_ae
mean_squared_log_error = msle
root_mean_squared_log_error = rmsle
mean_pinball_loss = pinball_loss
mean_poisson_deviance = poisson_deviance
mean_gamma_deviance = gamma_deviance


__all__ = [
    "ConfusionMatrix",
    "accuracy",
    "adjusted_mutual_info",
    "adjusted_rand_index",
    "average_precision",
    "balanced_accuracy",
    "brier",
    "calibration_error",
    "calibration_intercept",
    "calibration_slope",
    "cohen_kappa",
    "cohesion",
    "completeness",
    "concordance_correlation",
    "confusion_matrix",
    "d2_absolute_error",
    "d2_log_loss",
    "d2_pinball",
    "diagnostic_odds_ratio",
    "dice",
    "error_rate",
    "expected_cost",
    "explained_variance",
    "f1",
    "f1_of_averages",
    "false_negative_rate",
    "false_positive_rate",
    "fbeta",
    "fleiss_kappa",
    "fnr",
    "fowlkes_mallows",
    "fpr",
    "gamma_deviance",
    "geometric_mean",
    "gini",
    "h_measure",
    "hamming_loss",
    "harrell_c",
    "homogeneity",
    "integrated_brier",
    "interval_coverage",
    "interval_score",
    "interval_width",
    "jaccard",
    "lift_at_k",
    "log_loss",
    "mae",
    "mape",
    "mase",
    "max_error",
    "mcc",
    "mean_absolute_error",
    "mean_absolute_percentage_error",
    "mean_error",
    "mean_gamma_deviance",
    "mean_pinball_loss",
    "mean_poisson_deviance",
    "mean_squared_error",
    "mean_squared_log_error",
    "median_absolute_error",
    "median_ae",
    "mse",
    "msle",
    "mutual_info",
    "negative_likelihood_ratio",
    "net_benefit",
    "normalized_mutual_info",
    "npv",
    "observed_expected_ratio",
    "pair_dice",
    "pair_jaccard",
    "partial_auc",
    "pearson_r",
    "pinball_loss",
    "poisson_deviance",
    "positive_likelihood_ratio",
    "ppv",
    "pr_auc",
    "precision",
    "precision_at_k",
    "r2",
    "rand_index",
    "recall",
    "recall_at_k",
    "rmse",
    "rmsle",
    "rmsse",
    "roc_auc",
    "root_mean_squared_error",
    "root_mean_squared_log_error",
    "rpd",
    "sae",
    "scaled_brier",
    "selection_rate",
    "sensitivity",
    "sensitivity_at_specificity",
    "separation",
    "silhouette",
    "silhouette_samples",
    "smape",
    "spearman_r",
    "specificity",
    "specificity_at_sensitivity",
    "sse",
    "standardized_net_benefit",
    "subset_accuracy",
    "time_auc",
    "time_brier",
    "tnr",
    "top_k_accuracy",
    "tpr",
    "uno_c",
    "v_measure",
    "wape",
    "weighted_interval_score",
    "youden_index",
]
