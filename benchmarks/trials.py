"""One simulated study each: the intervals of every method with the truth, or the p-values of `compare`."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy import stats
from sklearn.model_selection import LeaveOneOut, ShuffleSplit
from worlds import N_FEATURES, learner

import sklearn_evalx as ex
from sklearn_evalx._designs._dependence import units_of
from sklearn_evalx._inference._published import ON_A_TEST_SET
from sklearn_evalx._inference._resampling import Resampler, bca, percentile
from sklearn_evalx._measures._measure import find_measure

OF_CLASSES = ("accuracy", "sensitivity", "ppv", "f1", "cohen_kappa", "roc_auc", "average_precision", "brier")
PROPORTIONS = OF_CLASSES[:3]
N_RESAMPLES = 400  # for the rival bootstraps
DESIGNS = {
    "leave-one-out": LeaveOneOut(),
    "hold-out": ShuffleSplit(1, test_size=0.3),
    "sub-sampling": ShuffleSplit(25, test_size=0.2),
}


def measures_of(world):
    return ("rmse", "r2") if world.prevalence is None else OF_CLASSES


def _true_values(world, y, predictions):
    argument = {"roc_auc": "y_proba", "average_precision": "y_proba", "brier": "y_proba"}
    return {m: getattr(ex.metrics, m)(y, predictions[argument.get(m, "y_pred")]) for m in measures_of(world)}


@cache
def _truth_of_fixed_model(world):
    X, y, _ = world.draw(np.random.default_rng(1), 1, rows=4_000_000)
    return _true_values(world, y, world.fixed_model(X[:, 0]))


def _bootstraps(held, estimates, seed):
    """Percentile and BCa intervals. The package's parts are called, so that like measures share their resamples."""
    intervals, measures = {}, [find_measure(measure) for measure in estimates]
    for needs in {resolved.definition.needs for resolved in measures}:
        alike = [resolved for resolved in measures if resolved.definition.needs == needs]

        def statistic(summary, alike=alike):
            return np.column_stack([resolved.value(summary) for resolved in alike])

        resampler = Resampler([held.sample(alike[0])], units_of(held, alike[0]).codes, stratify=False)
        draws = resampler.bootstrap(statistic, N_RESAMPLES, seed)
        # Beyond 200 units BCa is all but the percentile interval, at several times the cost.
        left_out = resampler.jackknife(statistic, seed) if resampler.n_units <= 200 else None
        for i, resolved in enumerate(alike):
            defined = draws[~np.isnan(draws[:, i]), i]
            intervals[resolved.name] = {"percentile": percentile(defined, 0.95)}
            if left_out is not None:
                intervals[resolved.name]["bca"] = bca(estimates[resolved.name].estimate, defined, left_out[:, i], 0.95)
    return intervals


def _formulas(held, measure, estimate):
    """The textbook intervals, which take every row as independent. The usual one is Wald's, or DeLong's."""
    rows, intervals = replace(units_of(held, find_measure(measure)), grouped=False), {}
    for method in (
        ["delong"] if measure == "roc_auc" else ["wilson", "clopper_pearson"] if measure in PROPORTIONS else []
    ):
        bounds = ON_A_TEST_SET[method].bounds(estimate, rows, 0.95)
        intervals[method], error = (bounds.low, bounds.high), bounds.standard_error
        intervals["usual"] = max(estimate - 1.96 * error, 0), min(estimate + 1.96 * error, 1)
    return intervals


def on_test_set(world, seed):
    X, y, groups = world.draw(np.random.default_rng(seed), 1)
    result = ex.Evaluation.from_predictions(y, **world.fixed_model(X[:, 0]), groups=groups)
    truth, held = _truth_of_fixed_model(replace(world, rows=0, group_size=1)), result._of(None)
    ours = {measure: e for measure in measures_of(world) if not np.isnan((e := result.estimate(measure)).low)}
    for measure, rivals in _bootstraps(held, ours, seed[-1]).items():
        rivals = {"usual": rivals["percentile"], **rivals, **_formulas(held, measure, ours[measure].estimate)}
        yield measure, truth[measure], {"ours": (ours[measure].low, ours[measure].high), **rivals}


def _fold_rivals(result, measure, estimate):
    """The usual mean ± t·sd/√folds, and Nadeau and Bengio's plain correction of it."""
    scores = result.scores(measure)
    scores = scores[~np.isnan(scores)]
    if len(scores) < 2:
        return {}
    spread = stats.t.ppf(0.975, len(scores) - 1) * scores.std(ddof=1) * np.array([-1, 1])
    limits = find_measure(measure).range
    factors = {"usual": 1 / len(scores), "corrected t": 1 / len(scores) + result._record.design.test_to_train}
    return {name: np.clip(estimate + spread * np.sqrt(factor), *limits) for name, factor in factors.items()}


def _evaluate(world, models, X, y, groups, seed):
    return ex.evaluate(models, X, y, groups=groups, cv=DESIGNS[world.design], random_state=seed[-1], progress=False)


def under_resampling(world, seed):
    rng = np.random.default_rng(seed)
    X, y, groups = world.draw(rng, N_FEATURES)
    result = _evaluate(world, learner(world), X, y, groups, seed)
    final, (X_new, y_new, _) = learner(world).fit(X, y), world.draw(rng, N_FEATURES, rows=max(10_000, 20 * world.rows))
    predictions = {"y_pred": final.predict(X_new)}
    if world.prevalence is not None:
        predictions["y_proba"] = final.predict_proba(X_new)[:, 1]
    for measure, truth in _true_values(world, y_new, predictions).items():
        ours = result.estimate(measure)
        if not np.isnan(ours.low) and not np.isnan(truth):
            yield measure, truth, {"ours": (ours.low, ours.high), **_fold_rivals(result, measure, ours.estimate)}


def comparison(world, seed):
    """Models a and b see different columns that are equally good. Model c's have half the signal."""
    strengths = (1.0, 1.0, 0.5)[: 2 if world.signal == "none" else 3]
    X, y, groups = world.draw(np.random.default_rng(seed), N_FEATURES if world.learner else 1, strengths=strengths)
    names = "abc"[: len(strengths)]
    if world.learner:
        result = _evaluate(world, {name: learner(world, i) for i, name in enumerate(names)}, X, y, groups, seed)
    else:
        made = {name: world.fixed_model(X[:, i]) for i, name in enumerate(names)}
        by_kind = {kind: {name: made[name][kind] for name in names} for kind in made["a"]}
        result = ex.Evaluation.from_predictions(y, **by_kind, groups=groups)
    for measure in ("rmse",) if world.prevalence is None else ("accuracy", "f1", "roc_auc", "brier"):
        pvalues = result.compare(measure)["pvalue"]
        if not np.isnan(pvalues[0]):
            yield measure, pvalues[0], pvalues[1] if len(pvalues) > 1 else np.nan
