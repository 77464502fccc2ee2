"""`scoring` becomes measures of the stored predictions, and scorers that must run beside the model."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sklearn.metrics

from .._analysis._held_out import check_task, classes_for
from .._analysis._measures import default_measures
from .._compat import is_sklearn_scorer, scorer_takes_weights, with_pos_label
from .._estimators import parts
from .._inputs import Classes, read_classes
from .._measures._own import name_of, own_quantity, takes
from .._measures._quantity import Quantity, find_quantity, parse_name, registered
from .._responses import will_lack
from .._scorer import Scorer
from .._typing import FloatArray
from ._study import Study

_ESTIMATOR_NAMES = ("estimator", "est", "model", "clf", "classifier", "regressor", "pipeline")


@dataclass(frozen=True, eq=False)
class BesideModel:
    """A scorer `(estimator, X, y)`. Its values are as the scorer gives them, so greater is better."""

    scorer: Callable[..., float]
    range: tuple[float, float] = (-np.inf, np.inf)
    needs: str | None = None


@dataclass(frozen=True, eq=False)
class OwnFunction:
    """A user's function `(y_true, prediction)`."""

    quantity: Quantity
    needs: str
    told: bool = False  # whether it takes pos_label, and so the labels as they were written
    positive: int | None = None  # of two classes, the one whose column it gets


Item = Quantity | BesideModel | OwnFunction


@dataclass(frozen=True, eq=False)
class Plan:
    items: dict[str, Item] = field(default_factory=dict)
    asked: bool = True  # a default that one model cannot give is a gap in the table, not an error

    @property
    def scorers(self) -> dict[str, Callable[..., float]]:
        return {name: item.scorer for name, item in self.items.items() if isinstance(item, BesideModel)}

    @property
    def needs(self) -> frozenset[str]:
        return frozenset(filter(None, map(needs_of, self.items.values())))


def needs_of(item: Item) -> str | None:
    return item.measure.needs if isinstance(item, Quantity) else item.needs


def _of_quantity(quantity: Quantity, study: Study) -> Item:
    check_task(quantity, study.task)
    if quantity.measure.needs != "clusters":
        quantity.check_single_number()
        return quantity
    if quantity.direction == 0:
        raise ValueError(f"{quantity.name} has a value for each cluster, so it is no score. Use 'silhouette'.")
    return BesideModel(Scorer(quantity), quantity.measure.range, None if quantity.options else "clusters")


def _of_callable(function: Callable[..., Any], study: Study, name: str) -> Item:
    parameters = [p for p in inspect.signature(function).parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    required = [p for p in parameters if p.default is p.empty]
    if is_sklearn_scorer(function) or len(required) > 2 or (parameters and parameters[0].name in _ESTIMATOR_NAMES):
        if study.weight is not None and not scorer_takes_weights(function):
            raise ValueError(f"sample_weight is given, and the scorer {name} does not take it. Add that parameter.")
        classes = study.classes
        if is_sklearn_scorer(function) and classes and len(classes) == 2 and classes.positive is not None:
            function = with_pos_label(function, classes.labels[classes.positive])
        return BesideModel(function)
    if len(parameters) < 2 or study.truth is None:
        raise TypeError(
            f"scoring holds {name}, which is no scorer (estimator, X, y), nor a function (y_true, y_pred) with a y."
        )
    if study.weight is not None and not takes(function, "sample_weight"):
        raise ValueError(f"sample_weight is given, and the function {name} does not take it. Add that parameter.")
    needs = {"classification": "labels", "regression": "values", "clustering": "partition"}[study.task]
    if needs == "labels":
        second = parameters[1].name.lower()
        needs = (
            "probabilities" if "prob" in second else "scores" if "score" in second or "decision" in second else needs
        )
    classes, told = study.classes, takes(function, "pos_label")
    if classes is None or (len(classes) > 2 and needs != "labels"):
        return OwnFunction(own_quantity(function, {}, name), needs)
    if (bound := getattr(function, "keywords", {}).get("pos_label")) is not None:
        classes = classes.with_positive(bound)
    if needs != "labels":
        classes.require_positive(name)
    options = {"pos_label": classes.labels[classes.positive]} if told and classes.positive is not None else {}
    return OwnFunction(own_quantity(function, options, name), needs, told, classes.positive)


def _read_item(given: Any, study: Study, name: str | None) -> tuple[str, Item]:
    if isinstance(given, str) and parse_name(given) is None and given in sklearn.metrics.get_scorer_names():
        return name or given, _of_callable(sklearn.metrics.get_scorer(given), study, given)
    if isinstance(given, Scorer):
        if given._limits:
            raise ValueError(
                f"scoring holds {given!r}, whose value is a penalty wherever the limit is missed, so its mean is no "
                "estimate. Give it to the search or TunedThresholdClassifierCV, and name the plain measures here."
            )
        return name or given._quantity.name, _of_quantity(given._quantity, study)
    if callable(given) and not registered(given):
        name = name or name_of(getattr(given, "_score_func", given))
        return name, _of_callable(given, study, name)
    if not (isinstance(given, str) or callable(given)):
        raise TypeError(f"scoring must hold names of measures, functions or scorers, and holds {given!r}.")
    quantity = find_quantity(given)
    return name or (given if isinstance(given, str) else quantity.name), _of_quantity(quantity, study)


def read_scoring(scoring: Any, study: Study, models: Mapping[str, Any], prefit: bool = False) -> Plan:
    n_classes, asked = len(study.classes or ()), scoring is not None
    if study.classes and not prefit:
        for name, model in models.items():
            _check_inner_scorers(name, model, study.classes)
    if not asked:
        defaults = default_measures(study.task, study.classes, study.truth is not None)
        scoring = [
            name
            for name, q in defaults.items()
            if not all(will_lack(m, q.measure.needs, n_classes) for m in models.values())
        ]
        scoring, models = (scoring, {}) if scoring else (list(defaults), models)
    if isinstance(scoring, Mapping):
        pairs = [_read_item(given, study, str(name)) for name, given in scoring.items()]
    else:
        several = isinstance(scoring, Iterable) and not isinstance(scoring, str)
        listed = sorted(scoring, key=str) if isinstance(scoring, set) else scoring if several else [scoring]
        pairs = [_read_item(given, study, None) for given in listed]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise ValueError("scoring must hold one or more measures with different names. A dictionary can name them.")
    for name, item in pairs:
        for model_name, model in models.items():
            if missing := will_lack(model, needs_of(item) or "", n_classes):
                raise ValueError(
                    f"{name} needs {missing}, which the model {model_name!r} lacks. Change scoring or the model."
                )
        if isinstance(item, Quantity):
            _rehearse(item, study)
    return Plan(dict(pairs), asked)


def _check_inner_scorers(name: str, model: Any, classes: Classes) -> None:
    """A model is evaluated as it would be fitted alone, so its own scorers must know the positive class themselves."""
    usual = read_classes({"y": list(classes.labels)})[1].positive
    if classes.positive in (None, usual):
        return
    for part, _ in parts(model):
        scoring = vars(part).get("scoring")
        for scorer in scoring.values() if isinstance(scoring, Mapping) else [scoring]:
            if isinstance(scorer, Scorer) and scorer._lacks_positive_class:
                raise ValueError(
                    f"The model {name!r} tunes on {scorer!r}, which does not see this call's pos_label. "
                    f"Pass pos_label={classes.labels[classes.require_positive('')]!r} to that scorer too."
                )


def _rehearse(quantity: Quantity, study: Study) -> None:
    """Score made-up predictions of these classes, so that a missing pos_label or average fails before the first fit."""
    if study.truth is None:
        raise ValueError(f"{quantity.name} compares clusters with the true classes, and y is None. Pass y.")
    classes = classes_for(quantity, study.classes)[0]
    if classes is not None:
        truth = np.arange(2)
        prediction: FloatArray | Any = truth if quantity.measure.needs == "labels" else np.full((2, len(classes)), 0.5)
        quantity.quietly(quantity.sample(truth, prediction, None, classes).summary)


def read_one(scoring: Any, study: Study, models: Mapping[str, Any], *, directed: bool) -> tuple[str, Item, int]:
    """One measure, with 1 if higher is better, -1 if lower is, and 0 if that is not known."""
    if scoring is None or isinstance(scoring, list | tuple | set | Mapping):
        raise ValueError(f"scoring must be one measure, such as 'roc_auc' or 'rmse', and is {scoring!r}.")
    ((name, item),) = read_scoring(scoring, study, models).items.items()
    direction = item.direction if isinstance(item, Quantity) else int(isinstance(item, BesideModel))
    if directed and not direction:
        raise ValueError(
            f"scoring must say whether higher is better, and {name} does not. Choose another, or wrap a function "
            "in sklearn.metrics.make_scorer(function, greater_is_better=...)."
        )
    return name, item, direction
