"""Each kind of target answers the same questions, draws its pictures, and comes back from a file."""

import pickle
import re
from functools import cache

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import OneClassSVM
from sklearn.tree import DecisionTreeClassifier

import sklearn_evalx as ex
from sklearn_evalx._targets import TARGETS
from tests.helpers import Incidence, followed, several_labels, two_classes

X, Y = two_classes(90, prevalence=0.3)
SITES = np.arange(90) % 3
EVENT = ["roc", "pr", "lift", "gain", "cost", "calibration", "decision", "threshold", "risk", "confusion"]
# The models, the data, the measure that leads, the pictures, and a section that the report must have.
CASES = {
    "two classes": ((GaussianNB(), DummyClassifier()), (X, Y), "roc_auc", EVENT, "Net benefit"),
    "classes": (
        (GaussianNB(), DummyClassifier()),
        (X, np.digitize(X[:, 0] + X[::-1, 1], [0, 1])),
        "roc_auc",
        ["roc", "calibration", "confusion"],
        "Each class",
    ),
    "values": ((Ridge(), DummyRegressor()), (X[:, 1:], X[:, 0] + Y), "r2", ["predicted", "residuals"], "Calibration"),
    "outputs": ((Ridge(), DummyRegressor()), (X, X[:, :2] + X[::-1, 2:]), "r2", ["predicted"], "Each class"),
    "labels": (
        (DecisionTreeClassifier(max_depth=3), DummyClassifier()),
        several_labels(90)[:2],
        "roc_auc",
        ["roc", "pr", "calibration"],
        "Each class",
    ),
    "survival": ((Incidence(), Incidence(1)), followed(90, causes=2), "harrell_c", ["survival", *EVENT], "Net benefit"),
    "outliers": (
        (OneClassSVM(), OneClassSVM(kernel="linear")),
        (X * (1 + 3 * Y[:, None]), Y),
        "roc_auc",
        ["roc"],
        "Differences between groups",
    ),
    "clusters": (
        (KMeans(2, n_init=1), KMeans(6, n_init=1)),
        (X + 3 * Y[:, None], Y),
        "silhouette",
        ["silhouette"],
        "Results",
    ),
}
each_case = pytest.mark.parametrize("case", CASES)


@cache
def evaluated(case, design="sites"):
    options = {
        "sites": {"cv": LeaveOneGroupOut(), "groups": SITES},
        "repeats": {"cv": ex.RepeatedStratifiedCV(3, 2), "train_scores": True},
        "weights in time": {
            "cv": TimeSeriesSplit(2),
            "sample_weight": None if case == "clusters" else np.arange(90) % 4,
        },
    }[design]
    timing = {"horizon": 5, "cause": 1} if case == "survival" else {}
    return ex.evaluate(dict(zip("ab", CASES[case][0])), *CASES[case][1], random_state=0, **options, **timing)


def answers(result, measure):
    tables = [result.compare(measure), result.rank(measure), result.predictions("a"), result.timings()]
    return [repr(result), *(table.to_csv() for table in tables), [[*map(list, split)] for split in result.splits]]


def test_every_kind_has_a_case():
    tested_elsewhere = {"marks", "quantiles"}  # y alone does not make these
    assert {evaluated(case)._record.target.kind for case in CASES} == set(TARGETS) - tested_elsewhere


@pytest.mark.parametrize("design", ["sites", "repeats", "weights in time"])
@each_case
def test_one_estimate_serves_every_table_and_survives_saving(case, design, tmp_path):
    result, measure = evaluated(case, design), CASES[case][2]
    a, b = (result.estimate(measure, model) for model in "ab")
    assert a.low < a.estimate < a.high and result.best(measure).naive == max(a.estimate, b.estimate)
    assert result.compare(measure)["difference"] == pytest.approx([a.estimate - b.estimate])
    result.save(tmp_path / "saved")
    for copy in (ex.Evaluation.load(tmp_path / "saved"), pickle.loads(pickle.dumps(result))):
        assert answers(copy, measure) == answers(result, measure)


@each_case
def test_pictures_and_the_report(case, tmp_path):
    result, (*_, measure, kinds, section) = evaluated(case), CASES[case]
    kinds = [*kinds, "rank", *["forest"] * (case != "clusters")]
    axes = result.plot(*kinds).axes
    assert len(axes) >= len(kinds) and all(ax.has_data() for ax in axes)
    result.to_html(tmp_path / "page.html", by=np.arange(90) < 45)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    headings = " ".join(re.findall("<h2>(.*?)</h2>", page))
    assert all(title in headings for title in (section, "Comparisons", "Subgroups", "Methods"))
    assert f"{result.estimate(measure, 'a').estimate:.3f} [" in page and "<img" in page


def test_the_error_by_split_is_drawn_beside_the_last_value():
    result = evaluated("values", "weights in time")
    lines = {line.get_label(): line.get_ydata() for line in result.plot("splits", measure="mae").axes[0].lines}
    assert lines["a"] == pytest.approx(result.scores("mae", "a")) and "Last value" in lines


def test_the_report_states_a_chosen_threshold_and_ranks_many_models(tmp_path, rng):
    risks = {name: (Y + rng.random(90) * 3) / 4 for name in "abcdef"}
    one = ex.Evaluation.from_predictions(Y, y_proba=risks["a"]).at_threshold(0.2)
    many, benefit = ex.Evaluation.from_predictions(Y, y_proba=risks), ex.metrics.net_benefit(Y, risks["a"], 0.2)
    for result, words in ((one, ["Net benefit (threshold 0.2)", f"{benefit:.3f} ["]), (many, ["Could be best", "Hsu"])):
        result.to_html(tmp_path / "page.html")
        assert all(word in (tmp_path / "page.html").read_text(encoding="utf-8") for word in words)


def test_tables_by_group_and_by_row():
    _, y, proba = several_labels(60)
    groups, given = np.arange(60) // 2, ex.Evaluation.from_predictions
    y, means = y[::2], proba.reshape(30, 2, 3).mean(axis=1)
    merged = given(y[groups], y_proba=proba, groups=groups).per_group()
    assert merged.estimate("brier").estimate == pytest.approx(np.mean((y - means) ** 2))
    assert merged.estimate("hamming_loss").estimate == pytest.approx(np.mean(y != (means > 0.5)))
    assert merged.worst_rows(1)["row"] == [abs(y - means).mean(axis=1).argmax()]
    rows, called = given(y[groups], y_proba=proba, groups=groups), (proba > 0.5).reshape(30, 2, 3)
    assert rows.per_group("max").estimate("hamming_loss").estimate == pytest.approx(np.mean(y != called.any(axis=1)))
    assert rows.per_group("vote").estimate("brier").estimate == pytest.approx(np.mean((y - called.mean(axis=1)) ** 2))
    truth = X[:, :2] * [1, 100]
    assert given(truth, y_pred=truth + np.eye(90, 2) * [3, 30]).worst_rows(2)["row"] == [0, 1]


def test_many_rows_are_drawn_as_a_density(rng):
    y = rng.normal(size=20_000)
    ax = ex.Evaluation.from_predictions(y, y_pred=y + rng.normal(size=20_000)).plot("residuals").axes[0]
    assert ax.collections[0].get_array().sum() == 20_000 > 5 * len(ax.collections[0].get_array())


def test_what_a_kind_cannot_answer_is_said():
    for y, message in ((np.ones(90), "only the label 1"), (SITES, "outlier or not")):
        with pytest.raises(ValueError, match=message):
            ex.evaluate(OneClassSVM(), X, y)
    with pytest.raises(ValueError, match="contamination"):
        evaluated("outliers").at_threshold(0.2)
    with pytest.raises(ValueError, match="scored during the run"):
        evaluated("clusters").meta_analysis("silhouette", "a")
