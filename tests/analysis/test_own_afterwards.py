"""A user's own measure, asked for after the run."""

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from tests.helpers import two_classes

X, Y = two_classes(120, shift=0.6, prevalence=0.4)
CV = KFold(3, shuffle=True, random_state=0)
MODELS = {"a": LogisticRegression(), "b": GaussianNB()}


def squared(y_true, y_proba):
    return np.mean((y_true - y_proba) ** 2)


def cost(y_true, y_pred, miss=1):
    return np.mean((y_true != y_pred) * np.where(y_true == "ill", miss, 1))


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "saved"
    ex.evaluate(MODELS, X, np.array(["well", "ill"])[Y], cv=CV, pos_label="ill", random_state=0).save(path)
    return ex.Evaluation.load(path)


@pytest.mark.parametrize(
    ("measure", "same"),
    [
        (squared, "brier"),
        (cost, "error_rate"),
        (sk.make_scorer(squared, response_method="predict_proba", greater_is_better=False), "neg_brier"),
        (sk.make_scorer(cost, greater_is_better=False), "neg_error_rate"),
        (sk.make_scorer(sk.precision_score, pos_label="well"), "npv"),
    ],
)
def test_it_answers_as_our_own_measure_does(loaded, measure, same):
    assert loaded.scores(measure, "a") == pytest.approx(loaded.scores(same, "a"))
    for ask, key in ((lambda m: loaded.summary([m]), "estimate"), (loaded.compare, "difference")):
        own, ours = ask(measure).to_dicts()[0], ask(same).to_dicts()[0]
        assert own["low"] < own[key] == pytest.approx(ours[key])
        assert 0.5 < (own["high"] - own["low"]) / (ours["high"] - ours["low"]) < 1.5


def test_options_subgroups_and_ranks(loaded):
    names, scorer = np.array(["well", "ill"])[Y], sk.make_scorer(cost, miss=5, greater_is_better=False)
    expected = cross_val_score(MODELS["a"], X, names, cv=CV, scoring=scorer)
    assert -loaded.scores(cost, "a", miss=5) == pytest.approx(expected) == loaded.scores(scorer, "a")
    by = X[:, 0] > 0
    assert loaded.summary([squared], by=by)["estimate"] == pytest.approx(loaded.summary("brier", by=by)["estimate"])
    assert loaded.rank(sk.make_scorer(cost, greater_is_better=False))["model"] == loaded.rank("accuracy")["model"]
    with pytest.raises(ValueError, match="greater_is_better"):
        loaded.rank(cost)
    with pytest.raises(TypeError, match="Name it in scoring="):
        loaded.estimate(lambda estimator, X, y: 0, "a")


def test_weights_are_never_dropped():
    weight = np.linspace(0.1, 3, 120)
    result = ex.evaluate(Ridge(), X[:, 1:], X[:, 0], cv=CV, sample_weight=weight)
    assert result.estimate(sk.mean_absolute_error).estimate == pytest.approx(result.estimate("mae").estimate)
    with pytest.raises(ValueError, match="weights"):
        result.estimate(lambda y, p: abs(y - p).mean())
