"""Keep groups, and a bootstrap's copies of a row, on one side of the splits that a model makes inside itself.

A part that is sure to see the training rows, whole and in order, gets its splits as a list. A deeper one, such as a
search inside a calibration, sees subsets: scikit-learn's metadata routing is switched on, for that fit alone, to
carry the groups there. Whether it can is asked of the routers before the fit.
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.metadata_routing import get_routing_for_object, process_routing

from .._designs._dependence import dependence_of
from .._early_stopping import WithValidationSet
from .._models._obstacles import DividingSplitter, Obstacle
from .._models._structure import grids_of, is_estimator, learns_from_labels, leaves, parts
from .._record._declared import Declared
from .._selection._association import refuse_serial_target
from .._selection._stability import StabilitySelector, refuse_two_factors
from .._utils._compat import ENCODER_TAKES_SPLITS, routing_enabled
from .._utils._typing import Data, IntArray
from ..selection import PipelineSafeSelector
from ._inner_splitters import HalvesOfGroups, InOrderOfTime, InOwnFolds, Together, needs_every_row_tested, takes_groups
from ._seeding import EncoderFolds, seeded_copy

_PASS_ALL_ROWS = frozenset(
    "Pipeline ColumnTransformer FeatureUnion TransformedTargetRegressor VotingClassifier VotingRegressor "  # noqa: SIM905
    "OneVsRestClassifier FixedThresholdClassifier SelectFromModel RFE PipelineSafeSelector RegressorOnClasses".split()
)
_OVERSAMPLERS = ("imblearn.over_sampling", "imblearn.combine")
Parents = tuple[Any, ...]


def _cv_name(part: Any) -> str:
    """The parameter that says how a part splits its training rows."""
    return "size" if isinstance(part, WithValidationSet) else "n_pairs" if isinstance(part, StabilitySelector) else "cv"


def _cv_of(part: Any) -> Any:
    return getattr(part, _cv_name(part))


def _set_cv(part: Any, cv: Any) -> None:
    setattr(part, _cv_name(part), cv)


def splitting_parts(estimator: Any) -> list[tuple[Any, Parents]]:
    """Each estimator in the model that splits its training rows, with the estimators around it, outermost first."""
    return [
        (p, parents) for p, parents in parts(estimator) if _cv_name(p) in vars(p) and not isinstance(_cv_of(p), str)
    ]


def groups_by_hand(estimator: Any, params: Mapping[str, Any]) -> bool:
    """Whether the user has sent groups to the inner splitters already."""
    sent = any(key.rpartition("__")[2] == "groups" for key in params)
    return sent and all(_cv_name(part) != "cv" or takes_groups(part.cv) for part, _ in splitting_parts(estimator))


def _earlier_steps(part: Any, parents: Parents) -> Iterator[Any]:
    for parent, child in pairwise((*parents, part)):
        steps = [step for _, step in getattr(parent, "steps", ())]
        yield from steps[: steps.index(child)] if child in steps else ()


def _after_sampler(part: Any, parents: Parents) -> bool:
    """Whether an earlier step, such as imbalanced-learn's, adds or drops rows. Their groups do not follow."""
    return any(hasattr(step, "fit_resample") for step in _earlier_steps(part, parents))


def _sees_all_rows(part: Any, parents: Parents) -> bool:
    """Whether the part is sure to be fitted on all the model's training rows, in their order."""
    return all(type(parent).__name__ in _PASS_ALL_ROWS for parent in parents) and not _after_sampler(part, parents)


def _is_out_of_reach(part: Any, parents: Parents) -> bool:
    """Whether routing groups to the part would make the fit fail, even if the routers accept them.

    That is so after a sampler, where a search replaces the part, and in a stack, which passes them to its final
    estimator unasked.
    """
    in_stack = any("final_estimator" in vars(parent) for parent in parents)
    return in_stack or _after_sampler(part, parents) or _is_searched(part, parents)


def _fails_with_routing(part: Any, parents: Parents, reached: list[Any]) -> bool:
    """Whether switching on metadata routing would break this part, if only those in `reached` get groups."""
    if isinstance(part, TargetEncoder):  # scikit-learn 1.9's must then be sent groups
        return ENCODER_TAKES_SPLITS and part not in reached
    # A bagging hands a calibration weights, which the model inside has not asked for.
    return type(part).__name__ == "CalibratedClassifierCV" and any(hasattr(p, "bootstrap_features") for p in parents)


def _is_searched(part: Any, parents: Parents) -> bool:
    """Whether a search puts something else in the place of the part, of a model around it, or of its `cv`."""
    for search in parents:
        for key in (key for grid in grids_of(search) for key in grid):
            params, (owner, _, name) = search.estimator.get_params(), key.rpartition("__")
            if name == _cv_name(part) and params.get(owner, search.estimator) is part:
                return True
            if any(
                params.get(key) is link or params.get(key) is getattr(link, "steps", ()) for link in (part, *parents)
            ):
                return True
    return False


def _routable(model: Any, wanted: list[Any], together: Together, params: Mapping[str, Any]) -> list[Any]:
    """Those of the `wanted` parts whose splitter metadata routing would carry groups to.

    Each is tried in turn as the only part that requests groups. The model's `cv` parameters are restored afterwards.
    """
    splitting, reached = [part for part, _ in splitting_parts(model)], []
    given = list(map(_cv_of, splitting))
    for candidate in wanted:
        for part in splitting:
            _set_cv(part, together if part is candidate else None)
        try:
            with config_context(enable_metadata_routing=True):
                if get_routing_for_object(model).consumes("fit", ["groups"]):
                    process_routing(model, "fit", **{"groups": np.zeros(0), **params})
                    reached.append(candidate)
        except (TypeError, ValueError, AttributeError, NotImplementedError):
            pass  # a router refuses the user's own params, or the model has a fault that its fit will report
    for part, cv in zip(splitting, given, strict=True):
        _set_cv(part, cv)
    return reached


def _parts_to_route(model: Any, together: Together, params: Mapping[str, Any]) -> list[Any]:
    """The parts that are to get their groups by metadata routing. Empty if routing would break another part."""
    splitting = [(p, up) for p, up in splitting_parts(model) if _fixed(p) is None and not _is_out_of_reach(p, up)]
    deep = [part for part, parents in splitting if not _sees_all_rows(part, parents)]
    encoders = [part for part, _ in splitting if isinstance(part, TargetEncoder) and part not in deep]
    reached = _routable(model, deep, together, params)
    if reached or routing_enabled():
        reached += _routable(model, encoders, together, params)
    if reached and any(_fails_with_routing(part, parents, reached) for part, parents in parts(model)):
        return []
    return reached


def _why_unreached(part: Any, parents: Parents, params: Mapping[str, Any]) -> Obstacle:
    """Why groups cannot reach a part that sees only some of the rows."""
    if _after_sampler(part, parents):
        return Obstacle.SAMPLER
    if _is_searched(part, parents):
        return Obstacle.SEARCHED
    for parent, child in pairwise((*parents, part)):
        if hasattr(parent, "steps") and hasattr(child, "get_support") and not isinstance(child, PipelineSafeSelector):
            return Obstacle.SELECTOR
    return Obstacle.PARAMS if params else Obstacle.NESTED


def _fixed(part: Any) -> Obstacle | None:
    """Why the part's splits cannot be replaced, or None if they can."""
    if isinstance(part, TargetEncoder) and not ENCODER_TAKES_SPLITS:
        return Obstacle.OLD_ENCODER
    return None if isinstance(_cv_of(part), Real | None) or hasattr(_cv_of(part), "split") else Obstacle.LISTED


def keep_together(
    model: Any, y: Data, params: Mapping[str, Any], units: IntArray, splitter_of: Callable[[Any, Any], Together]
) -> tuple[bool, list[DividingSplitter]]:
    """Replace each inner `cv` of the model, in place, by `splitter_of(part, cv)` or by the splits that it draws.

    `units` has a code for each training row; rows with the same code belong on one side. Returns whether `fit` must be
    given them as routed groups, and the inner splitters that may still divide a unit.
    """
    routed, dividing = _parts_to_route(model, splitter_of(model, None), params), []
    for part, parents in splitting_parts(model):
        name, cv = type(part).__name__, _cv_of(part)
        if isinstance(part, WithValidationSet):
            cv = part._splitter()
        together = splitter_of(part, cv.n_splits if isinstance(cv, EncoderFolds) else cv)
        ignoring = DividingSplitter(f"{name}(cv={type(together.cv).__name__})", together.if_ignored)
        if obstacle := _fixed(part):
            dividing.append(DividingSplitter(name, obstacle))
        elif part in routed:
            _set_cv(part, together)
            if together.will_divide(y, units):
                dividing.append(ignoring)
        elif not _sees_all_rows(part, parents):
            dividing.append(DividingSplitter(name, _why_unreached(part, parents, params)))
        else:
            try:
                _set_cv(part, together.of_units(y, units))
            except ValueError as error:
                if together.needs_groups:
                    raise
                dividing.append(DividingSplitter(name, Obstacle.TOO_FEW, str(error).rstrip(".")))
            else:
                if together.divides(_cv_of(part), units):
                    dividing.append(ignoring)
    return bool(routed), list(dict.fromkeys(dividing))


def _refuse_false_signature(model: Any, dividing: list[DividingSplitter], *, has_groups: bool) -> None:
    """Raise if a `StabilitySelector` would take related rows as independent, and so find noise to be real."""
    for part, parents in (each for each in parts(model) if isinstance(each[0], StabilitySelector)):
        steps = list(_earlier_steps(part, parents))
        if any(type(step).__module__.startswith(_OVERSAMPLERS) for step in steps):
            raise ValueError(
                "StabilitySelector follows an oversampler, whose copies make noise look real. Select first."
            )
        earlier = [leaf for step in steps for leaf in leaves(step)]
        earlier += [
            outer
            for outer, inner in pairwise((*parents, part))
            if isinstance(outer, PipelineSafeSelector) and inner is outer.estimator
        ]
        for step in filter(learns_from_labels, earlier):
            if not isinstance(step, TargetEncoder):  # which is cross-fitted
                raise ValueError(
                    f"StabilitySelector follows {type(step).__name__}, which learns from the same labels, and so makes "
                    "noise look real. Give it all the columns, with any other selector inside: "
                    "StabilitySelector(selector)."
                )
    values = (value for part, _ in parts(model) for grid in grids_of(part) for value in grid.values())
    candidates = (each for value in values if isinstance(value, list | tuple) for each in value if is_estimator(each))
    is_candidate = any(isinstance(part, StabilitySelector) for each in candidates for part, _ in parts(each))
    if has_groups and (is_candidate or any(each.name == "StabilitySelector" for each in dividing)):
        raise ValueError(
            "The groups cannot reach this StabilitySelector, so replicates would make noise look real. Put it in a "
            "Pipeline before the stack or the search, and not among a grid's candidates."
        )


def fit_copy(
    estimator: Any,
    X: Data,
    y: Data,
    params: Mapping[str, Any],
    *,
    rows: IntArray,
    declared: Declared,
    task: str,
    seed: int,
    split: int,
    splits_inside: bool,
) -> tuple[Any, list[DividingSplitter]]:
    """The fitted copy, and those of its inner splitters that put a group, or the copies of a row, on both sides.

    `X`, `y` and `params` are already cut to the training `rows`; `declared` is about all the rows of the data.
    """
    groups, time = declared.group_codes, declared.time
    has_own_folds = (
        groups is not None and dependence_of(declared).test_sets(rows, 2, np.random.default_rng(0)) is not None
    )

    def splitter_of(part: Any, cv: Any) -> Together:
        if isinstance(part, StabilitySelector):
            refuse_two_factors(declared)
            if time is not None and groups is None:
                refuse_serial_target(y, part.task, time.codes[rows])
                return HalvesOfGroups(cv, time.codes)
            return HalvesOfGroups(cv, groups if time is not None or has_own_folds else None)
        if time is not None:
            return InOrderOfTime(cv, task, seed, declared, needs_every_row_tested(part))
        return InOwnFolds(cv, task, seed, declared) if has_own_folds else Together(cv, task, groups is not None, seed)

    model, routed, dividing = seeded_copy(estimator, seed, split, task), False, list[DividingSplitter]()
    units = rows if groups is None or time is not None or has_own_folds else groups[rows]
    has_units = groups is not None or time is not None or np.bincount(rows).max() > 1
    as_given = [(part, _cv_of(part)) for part, _ in splitting_parts(model)] if has_units else []
    if as_given and not groups_by_hand(model, params):
        routed, dividing = keep_together(model, y, params, units, splitter_of)
    if splits_inside:
        _refuse_false_signature(model, dividing, has_groups=groups is not None)
    if routed:
        with config_context(enable_metadata_routing=True):
            model.fit(X, y, **{"groups": units, **params})
    else:
        model.fit(X, y, **params)
    for part, cv in as_given:  # so that the model can be cloned and fitted on other rows
        _set_cv(part, cv)
    return model, dividing
