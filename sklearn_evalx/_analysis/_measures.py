"""Which measures an evaluation shows, and what a name asked of it means."""

from collections.abc import Mapping
from typing import Any

from .._inputs import Classes
from .._measures._quantity import Quantity, find_quantity
from .._record._record import Record
from .._scorer import Scorer

_TWO_CLASSES = "accuracy balanced_accuracy sensitivity specificity ppv npv f1 mcc roc_auc average_precision brier"
_SEVERAL_CLASSES = "accuracy balanced_accuracy f1_macro mcc cohen_kappa roc_auc_ovr log_loss"


def default_measures(task: str, classes: Classes | None, has_truth: bool = True) -> dict[str, Quantity]:
    if task == "regression":
        names = "rmse mae r2"
    elif task == "clustering":
        names = "silhouette" + " adjusted_rand_index normalized_mutual_info" * has_truth
    elif classes is not None and len(classes) > 2:
        names = _SEVERAL_CLASSES + " sensitivity specificity ppv" * (classes.positive is not None)
        names = names if classes.positive is not None else names.replace("_ovr", "")
    else:
        names = _TWO_CLASSES
    return {name: find_quantity(name) for name in names.split()}


def resolve(record: Record, measure: Any, options: Mapping[str, Any]) -> tuple[str, Quantity | None]:
    """The name to show and its measure; None for one whose scores were fixed during the run."""
    if isinstance(measure, Scorer) and not measure._limits:
        measure, options = measure._quantity.base_name, {**measure._quantity.options, **options}
    elif isinstance(measure, str) and measure in record.shown:
        name, shown = measure, record.shown[measure]
        if not options:
            return name, shown
        if shown is None:
            raise ValueError(f"{name} was scored during the run, so it takes no options now. Leave them out.")
        measure, options = shown.base_name, {**shown.options, **options}
    quantity = find_quantity(measure, **options)
    quantity.check_single_number()
    return quantity.name, quantity


def told_apart(measures: list[tuple[str, Quantity | None]]) -> list[tuple[str, Quantity | None]]:
    """Rows that would share a name show their options."""
    names = [name for name, _ in measures]

    def title(name: str, quantity: Quantity | None) -> str:
        options = {} if quantity is None or names.count(name) == 1 else quantity.options
        return f"{name}({', '.join(f'{key}={value!r}' for key, value in options.items())})" if options else name

    return [(title(name, quantity), quantity) for name, quantity in measures]
