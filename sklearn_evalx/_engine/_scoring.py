"""`scoring` becomes measures of the stored predictions, and scorers that must run beside the model."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import sklearn.metrics
from sklearn.utils.metadata_routing import get_routing_for_object

from .._analysis._measures import default_measures
from .._inputs import check_aligned, read_classes
from .._measures._custom import bound_to, is_scorer_function, name_of, positional
from .._measures._declared import DeclaredMeasure
from .._measures._measure import Measure, measure_for, parse_name, registered
from .._measures._no_skill import best_constant
from .._models._fingerprint import definition_of
from .._models._structure import parts
from .._scorer import Scorer, cluster_score
from .._targets import Target
from .._targets._needs import Need
from .._utils._compat import is_sklearn_scorer, routing_enabled, scorer_takes_weights, with_pos_label
from ._study import Study


@dataclass(frozen=True, eq=False)
class EstimatorScorer:
    """A scorer `(estimator, X, y)`. Its values are as the scorer gives them, so greater is better."""

    scorer: Callable[..., Any]
    range: tuple[float, float] = (-np.inf, np.inf)
    gives_silhouettes: bool = False  # it is one of our measures of clusters, with the usual distances
    requests: Mapping[str, str] = field(default_factory=dict)  # its arguments that come from `params`, by their key
    twin: Measure | None = None  # its function as a measure of stored predictions; used if both give the same values


Item = Measure | EstimatorScorer


@dataclass(frozen=True, eq=False)
class Plan:
    """What `scoring` asks for, by name: measures of the stored predictions, and scorers that need the model."""

    items: dict[str, Item] = field(default_factory=dict)
    asked: bool = True  # False for the default measures, which a model may lack without an error
    definitions: dict[str, str] = field(default_factory=dict)  # of the custom measures, for `join`

    @property
    def scorers(self) -> dict[str, EstimatorScorer]:
        return {name: item for name, item in self.items.items() if isinstance(item, EstimatorScorer)}

    @property
    def measures(self) -> dict[str, Measure]:
        return {name: item for name, item in self.items.items() if isinstance(item, Measure)}

    def refuse_counts_on_training_rows(self) -> None:
        for measure in self.measures.values():
            measure.refuse_count_of_rows("the training rows are more than the tested ones")


def _requests(scorer: Any, study: Study) -> dict[str, str]:
    """Under metadata routing, the scorer's arguments that `params` can fill, each with its key in `params`."""
    if not (routing_enabled() and hasattr(scorer, "get_metadata_routing")):
        return {}
    wanted = getattr(getattr(get_routing_for_object(scorer), "score", None), "requests", {})
    keys = {argument: argument if alias is True else alias for argument, alias in wanted.items() if alias}
    return {argument: key for argument, key in keys.items() if key in study.params}


def _of_measure(measure: Measure, study: Study) -> Item:
    """The measure itself or, if it needs X as the silhouette does, a scorer that runs beside the model."""
    if not measure.reading_for(study.target).needs.includes_features:
        measure.check_single_number()
        return measure
    if measure.direction == 0:
        raise ValueError(f"{measure.name} has a value for each cluster, so it is no score. Use 'silhouette'.")
    return EstimatorScorer(
        partial(cluster_score, measure), measure.definition.range, gives_silhouettes=not measure.options
    )


def _of_callable(function: Callable[..., Any], study: Study, name: str) -> Item:
    """A scorer `(estimator, X, y)` as an EstimatorScorer, or a function `(y_true, y_pred)` as a Measure."""
    target = study.target
    if is_sklearn_scorer(function) or is_scorer_function(function):
        if study.weight is not None and not scorer_takes_weights(function):
            raise ValueError(f"sample_weight is given, and the scorer {name} does not take it. Add that parameter.")
        requests, plain = _requests(function, study), is_sklearn_scorer(function) and not isinstance(function, Scorer)
        if plain and (classes := target.two_classes) and classes.positive is not None:
            function = with_pos_label(function, classes.labels[classes.positive])
        twin = bound_to(target, function, name) if plain and not requests and target.values is not None else None
        # The scorer itself would be handed every quantile's column, or an option's values for all the rows.
        if twin and (Need.INTERVALS in target.sources or twin.options_by_row(study.n_rows)):
            return twin
        return EstimatorScorer(function, requests=requests, twin=twin)
    if len(positional(function)) < 2 or target.values is None:
        raise TypeError(
            f"scoring holds {name}, which is no scorer (estimator, X, y), nor a function (y_true, y_pred) with a y."
        )
    return bound_to(target, function, name)


def _read_item(given: Any, study: Study, name: str | None) -> tuple[str, Item]:
    """One entry of `scoring` as (its name, its measure or scorer). `name` is its key if `scoring` is a dictionary."""
    if isinstance(given, str) and parse_name(given) is None and given in sklearn.metrics.get_scorer_names():
        return name or given, _of_callable(sklearn.metrics.get_scorer(given), study, given)
    if isinstance(given, Measure):
        return name or given.name, _of_measure(given, study)
    if isinstance(given, DeclaredMeasure):
        return name or given.__name__, _of_measure(given._bind(study.target), study)
    if isinstance(given, Scorer):
        if given._limits:
            raise ValueError(
                f"scoring holds {given!r}, whose value is a penalty wherever the limit is missed, so its mean is no "
                "estimate. Give it to the search or TunedThresholdClassifierCV, and name the plain measures here."
            )
        name = name or given._quantity.name
        if requests := _requests(given, study):
            return name, EstimatorScorer(given, given._quantity.range, requests=requests)
        return name, _of_measure(given._quantity, study)
    if callable(given) and not registered(given):
        name = name or name_of(given)
        return name, _of_callable(given, study, name)
    if not (isinstance(given, str) or callable(given)):
        raise TypeError(f"scoring must hold names of measures, functions or scorers, and holds {given!r}.")
    measure = measure_for(study.target, given)
    return name or (given if isinstance(given, str) else measure.name), _of_measure(measure, study)


def _read_items(scoring: Any, study: Study) -> dict[str, Item]:
    if isinstance(scoring, Mapping):
        pairs = [_read_item(given, study, str(name)) for name, given in scoring.items()]
    else:
        if isinstance(scoring, set):
            listed = sorted(scoring, key=str)
        elif isinstance(scoring, Iterable) and not isinstance(scoring, str):
            listed = list(scoring)
        else:
            listed = [scoring]
        pairs = [_read_item(given, study, None) for given in listed]
        names = [name for name, _ in pairs]
        pairs = [(item.title if names.count(n) > 1 and isinstance(item, Measure) else n, item) for n, item in pairs]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise ValueError("scoring must hold one or more measures with different names. A dictionary can name them.")
    return dict(pairs)


def _definitions(items: dict[str, Item]) -> dict[str, str]:
    """A fingerprint of the code of each scorer and custom function, to tell whether two runs used the same one."""
    definitions = {}
    for name, item in items.items():
        if isinstance(item, EstimatorScorer):
            definitions[name] = definition_of(item.scorer)
        elif not item.is_declared:
            definitions[name] = definition_of((item.definition.function, item.needs, item.options))
    return definitions


def read_scoring(scoring: Any, study: Study, models: Mapping[str, Any], prefit: bool = False) -> tuple[Plan, Study]:
    """Read `scoring`, and check before any fit that the models and the target can serve it.

    Returns the plan, and the study with any horizon, cause or times that only the measures gave.
    """
    target, asked = study.target, scoring is not None
    for name, model in {} if prefit else models.items():
        _check_inner_scorers(name, model, target)
    if not asked:
        defaults = default_measures(target)
        scoring = {
            name: m
            for name, m in defaults.items()
            if not all(target.will_lack(model, m.needs) for model in models.values())
        }
        if scoring:
            models = {}  # a default that only some models can give is no error, so none is checked below
        else:
            scoring = defaults  # the check below then says what the models lack
    items = _read_items(scoring, study)
    plan = Plan(items, asked, _definitions(items))
    study = replace(study, target=target.prepared_for(measure.reading for measure in plan.measures.values()))
    for name, item in plan.items.items():
        need = item.reading_for(target).needs if isinstance(item, Measure) else Need.CLUSTERS
        for model_name, model in models.items() if isinstance(item, Measure) or item.gives_silhouettes else ():
            if missing := target.will_lack(model, need):
                raise ValueError(
                    f"{name} needs {missing}, which the model {model_name!r} lacks. Change scoring or the model."
                )
        if isinstance(item, Measure):
            _rehearse(name, item, study)
    return plan, study


def _check_inner_scorers(name: str, model: Any, target: Target) -> None:
    """Raise if the model tunes on one of our scorers that needs this call's `pos_label` and has none of its own.

    A model is evaluated as it would be fitted alone, so `pos_label` is not passed into it.
    """
    classes = target.fitted_classes
    if not classes or classes.positive in (
        None,
        read_classes({"y": list(classes.labels)}, as_spelled=True)[1].positive,
    ):
        return
    for part, _ in parts(model):
        scoring = vars(part).get("scoring")
        for scorer in scoring.values() if isinstance(scoring, Mapping) else [scoring]:
            if isinstance(scorer, Scorer) and scorer._lacks_positive_class:
                raise ValueError(
                    f"The model {name!r} tunes on {scorer!r}, which does not see this call's pos_label. "
                    f"Pass pos_label={classes.labels[classes.require_positive('')]!r} to that scorer too."
                )


def _rehearse(name: str, measure: Measure, study: Study) -> None:
    """Score a constant on a few rows, so that a missing pos_label, average or horizon fails before the first fit."""
    target, rows = study.target, np.arange(min(study.n_rows, 2))
    check_aligned({"X": study.X, "y": study.pandas_y, **measure.options_by_row(study.n_rows)})
    if target.values is None:
        raise ValueError(f"{name} compares clusters with the true classes, and y is None. Pass y.")
    if study.weight is not None and not measure.takes_weights:
        raise ValueError(f"sample_weight is given, and the function {name} does not take it. Add that parameter.")
    if target.supervised and not measure.needs.has_arbitrary_labels:
        constant = best_constant(measure, target, rows, None)
        sample = measure.sample(target, rows, np.broadcast_to(constant, (len(rows), *constant.shape)), None)
        if not measure.reading.raw:
            measure.value_and_causes(sample.summary)


def read_one(scoring: Any, study: Study, models: Mapping[str, Any]) -> tuple[Plan, Study, str, int]:
    """`read_scoring` for exactly one measure: (plan, study, its name, 1 if higher is better or -1 if lower is)."""
    if scoring is None or isinstance(scoring, list | tuple | set | Mapping):
        raise ValueError(f"scoring must be one measure, such as 'roc_auc' or 'rmse', and is {scoring!r}.")
    plan, study = read_scoring(scoring, study, models)
    ((name, item),) = plan.items.items()
    if not (direction := direction_of(item)):
        raise ValueError(
            f"scoring must say whether higher is better, and {name} does not. Choose another, or wrap a function "
            "in sklearn.metrics.make_scorer(function, greater_is_better=...)."
        )
    return plan, study, name, direction


def direction_of(item: Item) -> int:
    """1 if higher is better, as for every scorer; -1 if lower is; 0 if neither is known to be."""
    return item.direction if isinstance(item, Measure) else 1
