"""What must not matter: the order of the models, the names of the groups, a split that is listed twice."""

import itertools
import re
import textwrap

import numpy as np
import pandas as pd
import pytest
from scipy.fft import dct
from scipy.special import expit
from sklearn import model_selection as ms
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from sklearn_evalx._designs import Dependence
from sklearn_evalx._inference.variance._time import cosine_covariance
from sklearn_evalx.validation._resamples import point632_plus
from tests.helpers import ROOT, ignoring, two_classes

pytestmark = ignoring("UndefinedMeasureWarning", "InputWarning")
given = ex.Evaluation.from_predictions
RNG = np.random.default_rng(0)
X, Y = two_classes(120)
ROW = np.arange(120)
TABLE = pd.DataFrame(
    {"y": Y, "id": ROW, "group": ROW // 4, "day": ROW // 3, "other": ROW % 7, "w": RNG.uniform(1, 3, 120)}
)
DEPENDENCE = [
    {},
    {"groups": "group"},
    {"time": "day"},
    {"time": "day", "groups": "group"},
    {"groups": ["group", "other"]},
    {"strata": "y", "sample_weight": "w"},
]
MEASURES = ["ppv", "npv", "f1", "roc_auc", "brier", "average_precision", "accuracy"]


def risks(seed):
    noise = np.random.default_rng(seed).normal(size=(2, 120))
    return {"a": expit(X[:, 0] + noise[0] / 2 - 2), "b": expit(X[:, 1] + noise[1] / 2)}


def evaluation(options, replicates, order="ab", table=TABLE):
    columns = {"y_true": "y", "y_proba": {name: name for name in order}, "row": "id", **options}
    tables = [table.assign(**risks(seed), seed=seed) for seed in range(3)]
    if replicates == "imputations":
        return ex.Evaluation.from_imputations([ex.Evaluation.from_frame(each, **columns) for each in tables])
    if replicates == "runs":
        return ex.Evaluation.from_frame(pd.concat(tables), run="seed", **columns)
    return ex.Evaluation.from_frame(tables[0], **columns)


def assert_mirrored(first, second, measure):
    (a,), (b,) = first.compare(measure), second.compare(measure)
    assert [a["difference"], a["low"], a["pvalue"]] == pytest.approx([-b["difference"], -b["high"], b["pvalue"]])
    assert a["low"] < a["high"]


@pytest.mark.parametrize(("options", "replicates"), list(itertools.product(DEPENDENCE, ["", "runs", "imputations"])))
def test_models_swapped_and_groups_renamed(options, replicates, tmp_path):
    result, swapped = evaluation(options, replicates), evaluation(options, replicates, "ba")
    result.save(tmp_path / "saved")
    renamed = evaluation(options, replicates, table=TABLE.assign(group=100 - TABLE.group))
    for measure in MEASURES:
        assert_mirrored(result, swapped, measure)
    assert ex.Evaluation.load(tmp_path / "saved").summary().to_csv() == result.summary().to_csv()
    assert len(result.compare("brier", by=np.resize(ROW % 2, len(result._record.frame_rows)))) == 2
    assert renamed.summary(MEASURES)["low"] == pytest.approx(result.summary(MEASURES)["low"])


@pytest.mark.parametrize(
    "cv", [None, 5, ms.ShuffleSplit(1, random_state=0), ex.BootstrapOOB(10), ms.TimeSeriesSplit(3)]
)
def test_models_swapped_under_refitting(cv):
    models = {"a": GaussianNB(priors=[0.9, 0.1]), "b": LinearDiscriminantAnalysis()}
    first, second = (ex.evaluate(m, X, Y, cv=cv, random_state=0) for m in (models, dict(reversed(models.items()))))
    for measure in MEASURES:
        assert_mirrored(first, second, measure)


def test_a_split_listed_twice_counts_once():
    folds = list(ms.StratifiedKFold(4).split(X, Y))
    once, *twice = (
        ex.evaluate(GaussianNB(), X, Y, cv=cv, random_state=0) for cv in (folds, folds * 2, folds + folds[:1])
    )
    assert [each.summary().to_csv() for each in twice] == [once.summary().to_csv()] * 2


@pytest.mark.parametrize("n_sites", [5, 6])
def test_few_sites_are_fitted_and_counted_once(n_sites):
    fitted = []

    class Counting(GaussianNB):
        def fit(self, X, y):
            fitted.append(X.tobytes())
            return super().fit(X, y)

    result = ex.evaluate(Counting(), X, Y, groups=ROW % n_sites, random_state=0)
    assert len(fitted) == len(set(fitted))
    if n_sites == 5:
        by_site = ex.evaluate(GaussianNB(), X, Y, groups=ROW % 5, cv=ms.LeaveOneGroupOut(), random_state=0)
        assert result.estimate("roc_auc").low == pytest.approx(by_site.estimate("roc_auc").low)


def test_the_cosine_terms_of_uneven_times_by_matrices():
    sizes = np.array([400.0, 1, 1, 30, 2, 9, 1])
    terms = (dct(np.eye(7), axis=0)[1:] / 2**0.5) @ (np.eye(7) - np.outer(sizes, np.ones(7)) / sizes.sum())
    assert cosine_covariance(sizes, 6) == pytest.approx(terms @ np.diag(sizes) @ terms.T / sizes.sum())


@pytest.mark.parametrize("measure", ["f1", "balanced_accuracy", "roc_auc"])
def test_agreement_on_twelve_events_passes_no_gate(measure):
    y, score = ROW < 12, X[:, 0] + 3 * (ROW < 12)
    (row,) = given(y, y_score={"new": score, "old": score}).at_threshold(2).compare(measure, margin=0.02)
    assert row["verdict"] == "inconclusive" and row["low"] <= -1.96 / 12 + 1e-3


def test_verdicts_follow_holm():
    rng, between = np.random.default_rng(1), 0
    for _ in range(20):
        for row in given(Y, y_score={m: Y + rng.normal(size=120) for m in "abcd"}).compare("roc_auc", margin=0.01):
            assert (row["verdict"] in ("better", "worse")) == (row["pvalue_holm"] < 0.05)
            between += row["pvalue"] < 0.05 <= row["pvalue_holm"]
    assert between


def test_the_winner_s_interval_reaches_above_its_corrected_value():
    wrong = np.random.default_rng(2).random((5, 120)) < 0.02
    best = given(Y, y_pred={"perfect": Y, **{str(i): Y ^ each for i, each in enumerate(wrong)}}).best("accuracy")
    assert best.estimate < best.high == 1


def test_the_default_has_ten_folds_where_rows_are_few_for_the_columns():
    wide = RNG.normal(size=(120, 30))
    assert "5 repeats of 10-fold" in repr(ex.evaluate(Ridge(), wide, X[:, 0]))
    assert "10 repeats of 5-fold" in repr(ex.evaluate(Ridge(), wide[:, :4], X[:, 0]))
    assert "on 50% of the rows" in " ".join(repr(ex.evaluate(Ridge(), wide, X[:, 0], cv=ex.FiveByTwoCV())).split())


def test_two_cohorts_are_no_time_series():
    order = np.concatenate([ROW[:40], *(rows[np.argsort(Y[rows])] for rows in (ROW[40:80], ROW[80:]))])
    cv = [(ROW[:40], ROW[40:80]), (ROW[:40], ROW[80:])]
    by_class, mixed = (ex.evaluate(GaussianNB(), X[rows], Y[rows], cv=cv).estimate("ppv") for rows in (order, ROW))
    assert (by_class.low, by_class.high) == pytest.approx((mixed.low, mixed.high)) and "cosine" not in by_class.method


def test_the_cap_of_632_plus():
    # Efron and Tibshirani's (32): the weight is that of complete overfitting, and the excess stops at no information.
    assert point632_plus(0.0, 0.6, 0.5, -1) == pytest.approx(0.632 * 0.6 + 0.5 * 0.368)
    assert point632_plus(1.0, 0.4, 0.5, 1) == pytest.approx(1 - 0.632 * 0.6 - 0.5 * 0.368)


def test_tau_squared_is_in_the_measure_s_own_units():
    result, sites = given(Y, y_score=X[:, 0] * (ROW % 4 > 0) + X[:, 1] / 9), ROW % 4
    of_auc, of_gini = (result.meta_analysis(measure, by=sites) for measure in ("roc_auc", "gini"))
    assert of_gini.tau2 == pytest.approx(4 * of_auc.tau2) and of_auc.tau2 > 0


def test_the_new_kind_of_dependence_on_the_contributing_page(monkeypatch):
    page = (ROOT / "doc" / "contributing.rst").read_text(encoding="utf-8").partition("Adding a kind of dependence")[2]
    monkeypatch.setattr(Dependence, "KINDS", list(Dependence.KINDS))
    exec(textwrap.dedent(re.search(r"python\n\n((?:   .*\n|\n)+)", page)[1]), {})
    pairs = np.array(list(itertools.combinations(range(20), 2)))
    features = RNG.normal(size=(20, 2))[pairs].sum(axis=1)
    result = ex.evaluate(Ridge(), features, features[:, 0] + RNG.normal(size=190), groups=pairs, random_state=0)
    assert not any(np.isin(pairs[train], pairs[test]).any() for train, test in result.splits)
    assert result.estimate("rmse").low < 1 < result.estimate("rmse").high


def test_a_perfect_auc_in_uneven_folds_stays_in_its_range():
    by = np.random.default_rng(3).integers(3, size=120)
    table = ex.evaluate(GaussianNB(), X + 9 * Y[:, None], Y, random_state=0).summary("roc_auc", by=by)
    assert max(table["estimate"]) == max(table["high"]) == 1


def test_the_winner_does_not_depend_on_the_order_of_the_models():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    models = {name: y ^ (rng.permutation(60) < wrong) for name, wrong in zip("abcd", (12, 14, 12, 20))}
    first, second = (
        ex.Evaluation.from_predictions(y, y_pred=dict(items)).best("accuracy")
        for items in (models.items(), reversed(models.items()))
    )
    assert first == second and first.estimate < first.naive


@pytest.mark.parametrize("argument", ["groups", "strata"])
def test_renamed_units_are_joined(argument):
    y, units = np.arange(60) % 2, np.arange(60) // 6
    first, second = (
        ex.Evaluation.from_predictions(y, y_pred={name: y}, **{argument: codes})
        for name, codes in (("a", units), ("b", (19 - units).astype(str)))
    )
    assert first.join(second).models == ["a", "b"]
