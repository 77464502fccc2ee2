"""The methods that are named are those that ran. Spies on the functions that compute them tell which did."""

import html
import re
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import sklearn_evalx as ex
from sklearn_evalx._analysis import _differences
from sklearn_evalx._inference import (
    _paired,
    _pooling,
    _published,
    _random_effects,
    _resampling,
    _site_posterior,
    _tests,
)
from sklearn_evalx._inference.intervals import _auc, _binomial, _dirichlet, _gamma, _student
from sklearn_evalx._inference.variance import _deviations, _folds, _refitting, _test_set, _variance
from sklearn_evalx._measures import _influence
from sklearn_evalx._report.sections._section import Report
from tests import answers
from tests.helpers import ignoring

pytestmark = ignoring("EvalxWarning", "UndefinedMeasureWarning")

# The words that name a method, and the functions that compute it.
VARIANCES = {
    "influence on the measure": [(_influence, "influence")],
    "bootstrap resamples": [(_resampling.Resampler, "bootstrap"), (_deviations, "_by_bootstrap")],
    "variance is DeLong's": [(_test_set, "delong_variance")],
    "refitting by a method of our own": [(_refitting.Refitted, "_variance")],
    "variance is Nadeau|own variant of the correction": [(_folds.BetweenFolds, "_variance"), (_folds, "nadeau_bengio")],
    "spread of the sites' own values": [(_refitting, "site_deviations")],
    "we take the larger": [(_variance, "larger_of")],
}
METHODS = {
    **VARIANCES,
    "pooled across the splits": [(_pooling, "pool_predictions")],
    "differences in scale": [(_pooling, "_rescaled")],
    "Bayle|LeDell": [(_published, "cross_validated_influence")],
    "Wilson": [(_binomial, "modified_wilson")],
    "Newcombe": [(_auc, "newcombe")],
    "Dirichlet": [(_dirichlet, "_posterior")],
    "gamma distribution with the mean loss": [(_gamma.Gamma, "bounds")],
    "Jeffreys' for a Poisson": [(_gamma.Poisson, "bounds")],
    "perfectly calibrated": [(_student.Distance, "bounds")],
    "DeLong's, for paired": [(_tests, "delong")],
    "McNemar": [(_tests, "mcnemar")],
    "5×2 paired t": [(_tests, "paired_t_5x2")],
    "combined 5×2 F": [(_tests, "combined_f_5x2")],
    "Hartung-Knapp": [(_random_effects, "hartung_knapp")],
    "binomial model": [(_site_posterior, "pool_proportions")],
    "random-effects model of our own": [(_site_posterior, "pool_by_size")],
}


@pytest.fixture
def ran(monkeypatch):
    """The set of the methods that have run. What a test of two models computes and then sets aside does not count."""
    names, before_test = set(), set()
    modules = [module for name, module in sys.modules.items() if name.startswith("sklearn_evalx.")]

    def spy(owner, attribute, before=lambda: None, name=None):
        original = getattr(owner, attribute)

        def wrapper(*args, **kwargs):
            before()
            result = original(*args, **kwargs)
            if name and result is not None:
                names.add(name)
            return result

        for holder in [owner, *modules]:
            if vars(holder).get(attribute) is original:
                monkeypatch.setattr(holder, attribute, wrapper)

    def remember():
        before_test.clear()
        before_test.update(names)

    for name, functions in METHODS.items():
        for function in functions:
            spy(*function, name=name)
    spy(_differences, "difference", remember)
    spy(_paired, "default_test", lambda: names.difference_update(VARIANCES.keys() - before_test))
    spy(_differences, "published_test", lambda: names.intersection_update(before_test))
    return names


def named(text):
    return {name for name in METHODS if re.search(name, text.partition("\nReferences")[0])}


@cache
def evaluations():
    return {name: (result, measures) for name, result, measures in answers.evaluations()}


def afresh(name):
    """With nothing computed yet, and no findings, whose checks compute estimates of their own."""
    result = ex.Evaluation(replace(evaluations()[name][0]._record))
    result._record.cache.clear()
    vars(result)["_findings"] = []
    return result


@pytest.fixture
def report(monkeypatch, tmp_path):
    """The methods paragraph of a page without pictures."""
    monkeypatch.setattr(Report, "figures", lambda *args, **kwargs: ())

    def paragraph(result, **options):
        result.to_html(tmp_path / "report.html", **options)
        page = (tmp_path / "report.html").read_text(encoding="utf-8")
        return html.unescape(re.search('id="methods">(.*?)</p>', page)[1])

    return paragraph


def test_every_design_and_kind_of_measure(ran):
    wrong, seen = [], set()
    for name, (_, measures) in evaluations().items():
        # What was scored during the run came before any spy, so a function is passed anew.
        for measure in [answers.worst_error] if name == "custom" else [m for m in measures if m != "silhouette"]:
            for ask in (lambda r, m=measure: r.estimate(m, "a"), lambda r, m=measure: r.compare(m)):
                ran.clear()
                said = named(ask(afresh(name)).explain())
                seen |= ran
                if said != ran:
                    wrong.append(f"{name}, {measure}: named in vain {said - ran}; not named {ran - said}")
    assert not wrong, "\n".join(wrong)
    assert seen >= VARIANCES.keys() and "Bayle|LeDell" not in seen


@pytest.mark.parametrize("method", ["nadeau_bengio", "influence", "paired_t_5x2", "combined_f_5x2"])
def test_a_named_test(method, ran):
    result = afresh("classes, 5x2")
    ran.clear()
    assert named(result.compare("roc_auc", method=method).explain()) == ran


@pytest.mark.parametrize(
    ("name", "method", "absent"),
    [
        ("test set, plain", "auto", "Nadeau|refitting"),
        ("censored", "auto", "DeLong"),
        ("classes, repeated", "auto", "DeLong|Bayle|Nadeau"),
        ("classes, repeated", {"roc_auc": "influence"}, "DeLong|Bayle"),
        ("classes, hold-out", "auto", "Bayle|mean of the splits"),
        ("classes, sites", "auto", "DeLong's, for paired|Bayle"),
        ("numbers, in time", "auto", "Bayle|paired bootstrap"),
        ("numbers, sub-sampling", "auto", "Bayle|Nadeau"),
        ("three classes", "auto", "Bayle|DeLong"),
    ],
)
def test_the_report(name, method, absent, ran, report):
    result = afresh(name)
    ran.clear()
    text = report(result, method=method)
    assert named(text) == ran
    assert not re.search(f"{absent}|Fay|Tsamardinos", text)


def test_the_report_on_calibration_and_the_threshold(report):
    text = report(afresh("classes, repeated").at_threshold(0.3))
    assert "positive at a probability of 0.3 or more" in text
    assert "the integrated calibration index (Austin and Steyerberg" in text
    assert re.search(r"calibration slope[^.]*, the estimate is from the held-out predictions pooled", text)
    assert not re.search(r"For [^.]*calibration slope[^.]*, the estimate is the mean", text)


def test_a_frozen_selection_is_not_said_to_be_repeated(report):
    X, y = answers.X, answers.TWO
    for selector, is_repeated in ((SelectKBest(k=2), True), (FrozenEstimator(SelectKBest(k=2).fit(X, y)), False)):
        result = ex.evaluate(make_pipeline(selector, GaussianNB()), X, y, cv=3, scoring="accuracy")
        assert ("repeated inside each training set" in report(result)) == is_repeated


def test_the_correction_for_selection_is_called_ours(report, rng):
    text = report(ex.Evaluation.from_predictions(answers.NUMBER, y_pred={n: rng.normal(size=120) for n in "abcde"}))
    assert "corrected for its selection by a method of our own" in text and "Tsamardinos" not in text


def test_the_truncated_interval_of_sites_is_not_cited_as_the_plain_one():
    assert "modified Hartung-Knapp" in afresh("numbers, sites").meta_analysis("mae", "a").explain()


def test_a_shortcut_in_a_published_method_is_stated(rng):
    for n in (1000, 1001):
        found = ex.stats.confidence_interval("mae", rng.normal(size=n), np.zeros(n), method="bca", n_resamples=50)
        assert ("random blocks" in found.explain()) == (n > 1000)


@pytest.mark.parametrize(
    "ask",
    [lambda r: r.compare("calibration_error"), lambda r: r.estimate("calibration_error", "a", method="nadeau_bengio")],
)
def test_the_calibration_error_is_always_named(ask):
    assert "integrated calibration index" in ask(afresh("classes, k-fold")).explain()


def test_a_design_effect_that_is_only_bounded_is_not_said_to_be_shrunk():
    assert "drawn towards" not in afresh("test set, plain").estimate("roc_auc", "a").explain()


def test_the_variance_of_an_interaction_is_named():
    table = afresh("classes, k-fold").compare("accuracy", by=np.arange(120) // 60, method="nadeau_bengio")
    assert "refitting by a method of our own" in table.explain()
