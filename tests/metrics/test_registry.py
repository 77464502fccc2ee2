"""What must hold for every measure."""

import inspect
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sklearn_evalx as ex
from sklearn_evalx._measures._definition import ALIASES, MEASURES
from sklearn_evalx._measures._measure import find_measure
from sklearn_evalx._measures._no_skill import no_information
from sklearn_evalx._samples._summaries import sum_by
from sklearn_evalx.exceptions import UndefinedMeasureWarning
from tests.helpers import COMPARING, arguments_for, ignoring, is_timed

NO_MEASURES = {"confusion_matrix", "silhouette_samples"}


def cases():
    for measure in COMPARING:
        yield pytest.param(measure, 2, {}, id=measure.name)
        if measure.needs != "values" and measure.inputs.several_classes and not is_timed(measure):
            averages = ["macro", "micro", "weighted"] if "average" in measure.keywords else [None]
            for average in averages:
                yield pytest.param(measure, 4, {"average": average} if average else {}, id=f"{measure.name}-{average}")
    yield pytest.param(MEASURES["roc_auc"], 4, {"multi_class": "ovo"}, id="ovo")
    yield pytest.param(MEASURES["cohen_kappa"], 20, {"weights": "linear"}, id="many classes")


each_case = pytest.mark.parametrize(("measure", "k", "options"), list(cases()))


@ignoring("UndefinedMeasureWarning")
@each_case
def test_range_direction_row_order_and_weights(measure, k, options, rng):
    values = {}
    for skill in (-0.29, 0, 0.3, 2):
        truth, prediction, needed = arguments_for(measure, rng, 300, k, skill)
        options = {**needed, **options}
        value = values[skill] = measure.function(truth, prediction, **options)
        unclipped = replace(find_measure(measure.name, **options), definition=replace(measure, range=(-np.inf, np.inf)))
        raw = unclipped.value(unclipped.read(truth, prediction).summary)
        assert measure.range[0] - 1e-12 <= raw <= measure.range[1] + 1e-12
        order = rng.permutation(300)
        assert measure.function(truth[order], prediction[order], **options) == pytest.approx(value)
        if "sample_weight" in measure.keywords and measure.name != "rpd":  # whose n − 1 counts rows, not weights
            weight = rng.integers(4, size=300)
            repeated = measure.function(truth.repeat(weight), prediction.repeat(weight, axis=0), **options)
            assert measure.function(truth, prediction, sample_weight=weight, **options) == pytest.approx(repeated)
    if measure.better:
        assert (values[2] > values[0]) == (measure.better == "higher")


@pytest.mark.parametrize("name", [name for name, measure in MEASURES.items() if measure not in COMPARING])
def test_measures_without_truth_keep_their_range_under_any_row_order(name, rng):
    measure, order, labels = MEASURES[name], rng.permutation(30), rng.integers(3, size=30)
    arguments = [rng.integers(3, size=(30, 4))] + [labels] * (measure.needs == "clusters")
    value = measure.function(*arguments)
    assert np.all((measure.range[0] <= value) & (value <= measure.range[1]))
    np.testing.assert_allclose(measure.function(*(a[order] for a in arguments)), value)


@ignoring("UndefinedMeasureWarning")
@each_case
def test_the_batched_paths_equal_the_plain_one(measure, k, options, rng):
    truth, prediction, needed = arguments_for(measure, rng, 240, k, 1)
    resolved = find_measure(measure.name, **needed, **options)
    sample, weights = resolved.read(truth, prediction), rng.integers(4, size=(3, 240))
    cells, n_cells = sample.cells
    batched = resolved.value(sample.summarize(sum_by(cells, weights.astype(float), n_cells)))
    plain = [resolved.score(sample.take(np.arange(240).repeat(w))) for w in weights]
    np.testing.assert_allclose(batched, plain, rtol=3e-3 if measure.name == "rpd" else 1e-7)
    bounds = np.array([0, 70, 150, 240])
    by_fold = np.concatenate([resolved.value(summary) for summary in sample.summaries(bounds)])
    np.testing.assert_allclose(by_fold, [resolved.score(sample.take(slice(*bounds[i : i + 2]))) for i in range(3)])


@ignoring("UndefinedMeasureWarning")
@pytest.mark.parametrize(
    "measure", [m for m in COMPARING if m.needs.is_about_classes and not is_timed(m)], ids=lambda m: m.name
)
@settings(max_examples=15)
@given(seed=st.integers(0, 999), names=st.permutations(["a", "b", "c"]))
def test_renaming_labels_changes_nothing(measure, seed, names):
    truth, prediction, needed = arguments_for(measure, np.random.default_rng(seed), 20)
    names, function = np.array(names[: max(truth.max() + 1, 2)]), partial(measure.function, **needed)
    options = {"pos_label": names[1]} if "pos_label" in measure.keywords else {"labels": names}
    options = {key: value for key, value in options.items() if key in measure.keywords}
    renamed = function(names[truth], names[prediction] if measure.needs == "labels" else prediction, **options)
    np.testing.assert_allclose(renamed, function(truth, prediction), atol=1e-12)
    if measure.inputs.symmetric and len(names) == 2:
        order = {"labels": [1, 0]} if "costs" in needed else {}
        np.testing.assert_allclose(function(1 - truth, 1 - prediction, **order), renamed, atol=1e-7)


@pytest.mark.parametrize("measure", [m for m in COMPARING if m.needs != "partition"], ids=lambda m: m.name)
def test_no_information_equals_all_pairs(measure, rng):
    truth, prediction, options = arguments_for(measure, rng, 60)
    resolved, weight = find_measure(measure.name, **options), rng.uniform(0.5, 2, 60)
    first, second = np.divmod(np.arange(60 * 60), 60)
    shares = weight[first] * weight[second] / weight.sum()
    pairs = measure.function(truth[first], prediction[second], sample_weight=shares, **options)
    tolerance = 0.01 if measure.name == "time_brier" else 1e-8  # its risks are dealt from the rows of known outcome
    assert no_information(resolved, resolved.read(truth, prediction, weight)) == pytest.approx(pairs, abs=tolerance)
    if measure.no_skill.chance is not None and not measure.no_skill.skill and measure.name != "explained_variance":
        assert pairs == pytest.approx(measure.no_skill.chance, abs=1e-8)


def test_no_information_on_many_rows_weighs_the_predictions_too(rng):
    truth = rng.uniform(1, 2, 400)
    prediction, weight, measure = truth + 0.1, truth**6, find_measure("mape")
    pairs = np.average(abs(1 - prediction / truth[:, None]), weights=np.outer(weight, weight))
    assert no_information(measure, measure.read(truth, prediction, weight)) == pytest.approx(pairs, rel=0.03)


@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize(
    "name",
    [
        m.name
        for m in COMPARING
        if m.needs == "scores" and not (m.structure.row_mean or is_timed(m) or "k" in m.keywords)
    ]
    + ["mcc", "balanced_accuracy", "youden_index", "calibration_slope", "scaled_brier", "d2_log_loss"],
)
def test_one_class_gives_nan_and_one_warning(name, label):
    prediction = [0, 1, 1] if MEASURES[name].needs == "labels" else [0.2, 0.5, 0.7]
    with pytest.warns(UndefinedMeasureWarning, match="y_true holds") as seen:
        assert np.isnan(MEASURES[name].function([label] * 3, prediction))
    assert len(seen) == 1


def test_zero_division_replaces_nan_and_the_warning():
    assert ex.metrics.ppv([0, 1], [0, 0], zero_division=1) == 1
    assert np.isnan(ex.metrics.ppv([0, 1], [0, 0], zero_division=np.nan))
    assert ex.metrics.ppv([0, 1], [0, 0], average="macro", zero_division=0) == 0.25


@pytest.mark.parametrize("measure", MEASURES.values(), ids=lambda m: m.name)
def test_exported_and_documented(measure):
    assert measure.name in ex.metrics.__all__ and getattr(ex.metrics, measure.name) is measure.function
    assert all(word in measure.function.__doc__ for word in ("range", "undefined", "Parameters", ">>>"))


def test_the_list_holds_every_public_measure_with_its_facts():
    public = {f.__name__ for name in ex.metrics.__all__ if inspect.isfunction(f := getattr(ex.metrics, name))}
    rows = {row["name"]: row for row in ex.list_measures()}
    assert public - rows.keys() == NO_MEASURES and rows.keys() <= public
    facts = ("needs", "low", "high", "ideal", "scorer")
    assert [rows["rmse"][key] for key in facts] == ["values", 0, np.inf, 0, "neg_rmse"]
    assert [rows["mcc"][key] for key in facts] == ["labels", -1, 1, 1, "mcc"]
    assert [rows["calibration_slope"][key] for key in facts] == ["probabilities", -np.inf, np.inf, 1, None]


def test_the_registry_is_filled():
    assert len(COMPARING) > 70


def test_aliases():
    assert (ex.metrics.recall, ex.metrics.precision, ex.metrics.tnr) == (
        ex.metrics.sensitivity,
        ex.metrics.ppv,
        ex.metrics.specificity,
    )
    assert all(getattr(ex.metrics, alias) is getattr(ex.metrics, name) for alias, name in ALIASES.items())


@ignoring("UndefinedMeasureWarning")
@pytest.mark.parametrize("n_rows", [12, 200])
@pytest.mark.parametrize("name", ["calibration_slope", "calibration_intercept"])
def test_calibration_of_many_resamples_at_once(name, n_rows, rng):
    truth, risks, _ = arguments_for(MEASURES[name], rng, n_rows)
    measure, weights = find_measure(name), rng.poisson(1, size=(60, n_rows))
    together = measure.value(measure.read(truth, risks).summarize_rows(weights.astype(float)))
    alone = [MEASURES[name].function(truth, risks, sample_weight=each) for each in weights]
    np.testing.assert_allclose(together, alone, rtol=1e-6, atol=1e-9)
