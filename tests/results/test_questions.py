"""What can be asked of stored predictions."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, KFold, TunedThresholdClassifierCV

from sklearn_evalx import Evaluation, evaluate, get_scorer, stats
from sklearn_evalx.exceptions import UndefinedMeasureWarning
from tests.helpers import patients, predictions_for, two_classes

Y, P = predictions_for("probabilities", np.random.default_rng(0), 200)
OTHER = np.clip(P + np.random.default_rng(1).normal(scale=0.3, size=200), 0, 1)
NAMES = np.array(["well", "ill"])[Y]
GIVEN = Evaluation.from_predictions(NAMES, y_proba={"a": P, "b": OTHER}, pos_label="ill")


def test_a_test_set_equals_the_functions_of_stats():
    assert GIVEN.estimate("roc_auc", "a", level=0.9) == stats.confidence_interval("roc_auc", Y, P, level=0.9)
    assert GIVEN.compare("roc_auc")["pvalue"] == pytest.approx([stats.delong_test(Y, P, OTHER).pvalue])
    mcnemar = stats.mcnemar_test(Y, P > 0.5, OTHER > 0.5)
    assert GIVEN.compare("accuracy")["pvalue"] == [mcnemar.pvalue]
    assert GIVEN.compare("neg_error_rate")["low"] == pytest.approx([mcnemar.low])
    assert GIVEN.compare("brier")["pvalue"] == pytest.approx(
        [stats.paired_bootstrap_test("brier", Y, P, OTHER, random_state=0).pvalue]
    )


def test_every_table_states_its_counts_and_baseline():
    y = Y * (np.arange(200) < 100)
    result = Evaluation.from_predictions(y, y_proba={"a": P, "b": OTHER}, groups=np.arange(200) // 2)
    share = y.mean()
    expected = {
        "accuracy": 1 - share,
        "ppv": share,
        "roc_auc": 0.5,
        "average_precision": share,
        "brier": share * (1 - share),
    }
    assert {row["measure"]: row["no_skill"] for row in result.summary(list(expected))} == pytest.approx(expected)
    for table in (result.summary(), result.compare("f1")):
        for text in (repr(table), table.to_markdown(), table.to_latex(), table._repr_html_()):
            assert f"200 rows, {y.sum()} events (positive class 1), 100 groups" in " ".join(text.split())
        assert table["n_groups"][0] == 100
    values = Evaluation.from_predictions(P, y_pred=OTHER).summary(["rmse", "mae", "sse"])
    assert values["no_skill"] == pytest.approx([P.std(), abs(P - np.median(P)).mean(), 200 * P.var()])


def test_subgroups():
    site = np.where(np.arange(200) < 4, "tiny", np.where((np.arange(200) > 150) & (Y == 0), "healthy", "main"))
    rows = {
        (r["subgroup"], r["measure"]): r
        for r in GIVEN.summary(["roc_auc", "specificity"], by=site)
        if r["model"] == "a"
    }
    alone = stats.confidence_interval("roc_auc", Y[site == "main"], P[site == "main"])
    assert (rows["main", "roc_auc"]["low"], rows["main", "roc_auc"]["n_events"]) == (alone.low, Y[site == "main"].sum())
    assert {key for key, r in rows.items() if r["method"] == "not estimable"} == {
        ("tiny", "roc_auc"),
        ("tiny", "specificity"),
        ("healthy", "roc_auc"),
    }
    assert "tiny (4 rows" in repr(GIVEN.summary(by=site))


def test_subgroups_under_cross_validation_pool_each_repeat():
    X, y, groups = patients(60)
    result = evaluate(LogisticRegression(), X, y, groups=groups, random_state=0, scoring=["f1", sk.f1_score])
    frame = result.predictions().to_pandas().query("group < 30")
    expected = np.mean([sk.f1_score(part.y_true, part.y_pred) for _, part in frame.groupby("repeat")])
    table = result.summary(by=groups >= 30)
    assert table["estimate"][0] == pytest.approx(expected) and table["method"][1] == "not available"


@pytest.mark.parametrize("positive", ["ill", "well"])
@pytest.mark.parametrize("how", ["mean", "max", "vote"])
def test_per_group_equals_pandas(how, positive):
    X, codes, groups = patients(40, 5, shift=0.4)
    y = np.array(["well", "ill"])[codes]
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.5, response_method="predict_proba")
    result = evaluate(model, X, y, groups=groups, pos_label=positive, cv=4, random_state=0)
    rows = result.predictions().to_pandas().assign(called=lambda f: f.y_pred == positive).groupby("group")
    risk = rows.called.mean() if how == "vote" else rows[f"proba_{positive}"].agg(how)
    combined = result.per_group(how)
    found = combined.predictions().to_pandas().sort_values("row")
    np.testing.assert_allclose(found[f"proba_{positive}"], risk)
    assert list(found.y_pred == positive) == list(risk > 0.5) and "40 groups, 20 events" in repr(combined)


def test_per_group_keeps_the_models_own_threshold():
    groups, proba = np.arange(4).repeat(2), np.array([0.1, 0.1, 0.1, 0.7, 0.3, 0.3, 0.6, 0.9])
    result = Evaluation.from_predictions([0, 0, 1, 1, 1, 1, 1, 1], y_proba=proba, y_pred=proba > 0.2, groups=groups)
    assert result.per_group().predictions()["y_pred"] == [0, 1, 1, 1]


def test_per_group_for_several_classes_and_for_values():
    y, proba = predictions_for("probabilities", np.random.default_rng(0), 30, k=3)
    order = np.argsort(y)
    result = Evaluation.from_predictions(y[order], y_proba=proba[order], groups=np.arange(30) // 5)
    assert (
        result.per_group().predictions()["y_pred"] == proba[order].reshape(6, 5, 3).mean(axis=1).argmax(axis=1).tolist()
    )
    with pytest.raises(ValueError, match="two classes"):
        result.per_group("max")
    values = Evaluation.from_predictions(P, y_pred=OTHER, groups=np.arange(200) // 4)
    for how in ("mean", "max"):
        truth, predicted = (getattr(v.reshape(50, 4), how)(axis=1) for v in (P, OTHER))
        assert values.per_group(how).estimate("mae").estimate == pytest.approx(sk.mean_absolute_error(truth, predicted))


def test_one_class_gives_nan_with_its_cause():
    result = Evaluation.from_predictions(["ill"] * 9, y_score=P[:9], pos_label="ill")
    with pytest.warns(UndefinedMeasureWarning, match="no negative rows"):
        assert np.isnan(result.estimate("roc_auc").estimate)
    assert "no negative rows" in repr(result)


def test_the_confusion_matrix_of_one_class_has_a_column_for_the_other():
    matrix = Evaluation.from_predictions([1, 1, 1], y_proba=[0.2, 0.7, 0.9]).confusion_matrix()
    assert tuple(matrix.labels) == (1, 0) and (matrix == [[2, 1], [0, 0]]).all()


def test_a_notebook_shows_the_table_and_findings():
    page = Evaluation.from_predictions(Y[:9], y_pred={"<b>": Y[:9]})._repr_html_()
    assert "<th>&lt;b&gt;</th>" in page and "few_events" in page


X, CLASSES, GROUPS = patients()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GIVEN.scores("f1"), "several models"),
        (lambda: GIVEN.scores("f1", "c"), "not among 'a' and 'b'"),
        (lambda: GIVEN.summary("rmse"), "plain text.*ordered Categorical"),
        (lambda: GIVEN.summary("harrell_c"), "no measure for classification"),
        (lambda: GIVEN.summary([]), "no measures"),
        (lambda: GIVEN.summary(by=[1, 2]), "200 rows"),
        (lambda: GIVEN.per_group(), "needs groups"),
        (lambda: GIVEN.plot("rock"), "Did you mean 'roc'"),
        (lambda: GIVEN.plot("silhouette"), "needs a clusterer"),
        (lambda: Evaluation.from_predictions(Y, y_pred=Y).compare("f1"), "two or more models"),
        (lambda: Evaluation.from_predictions(Y, y_pred=Y).roc(), "needs scores"),
        (lambda: Evaluation.from_predictions(Y, y_pred=Y, groups=np.arange(200) // 9).per_group(), "one true class"),
        (
            lambda: Evaluation.from_predictions(Y, y_score=P, groups=np.arange(200)).per_group("vote"),
            "predicted labels",
        ),
        (lambda: Evaluation.from_predictions(Y), "no predictions"),
        (lambda: Evaluation.from_predictions(Y, y_pred=P), "continuous"),
        (lambda: Evaluation.from_predictions(NAMES, y_pred=NAMES), "positive class"),
        (lambda: Evaluation.from_predictions(Y, y_pred=Y, y_score={"a": P}), "dictionaries"),
        (lambda: Evaluation.from_predictions(Y, y_score={"a": P[:3]}), r"y_score\['a'\] has shape"),
        (lambda: Evaluation.from_predictions(np.arange(200) % 3, y_score=P), "one for each"),
        (lambda: Evaluation.from_predictions(Y, y_score=P, task="regression"), "y_pred only"),
        (lambda: evaluate(Ridge(), X, X[:, 0], cv=2).plot("roc"), "another kind of model"),
        (
            lambda: evaluate(
                Ridge(), X, CLASSES, groups=GROUPS, cv=KFold(2, shuffle=True), allow="group_overlap"
            ).per_group(),
            "whole groups",
        ),
    ],
)
def test_bad_questions(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("tuned", [False, True])
def test_per_group_cuts_the_mean_at_the_wrappers_threshold(method, positive, tuned):
    X, y, groups = patients(100, 2, shift=0.3)
    X = X + np.random.default_rng(1).normal(size=X.shape)
    if tuned:
        scorer = get_scorer("f1", pos_label=positive)
        model = TunedThresholdClassifierCV(LogisticRegression(), scoring=scorer, response_method=method, cv=2)
    else:
        model = FixedThresholdClassifier(
            LogisticRegression(), threshold=0.45, pos_label=positive, response_method=method
        )
    result = evaluate(model, X, y, groups=groups, cv=25 - 20 * tuned, random_state=0)
    table = result.per_group().predictions().to_pandas()
    cut = np.array(result.chosen_params()["threshold"])[table.split] if tuned else 0.45
    mean = table[f"{'proba' if method == 'predict_proba' else 'score'}_{positive}"]
    assert ((table.y_pred == positive) == (mean >= cut)).all()


@pytest.mark.parametrize("how", ["mean", "max", "vote"])
def test_per_group_reads_weights_as_repeats(how):
    groups, truth = np.arange(120) // 3, np.arange(120) // 60
    weight = np.tile([2, 0, 1], 40)
    rows = np.arange(120).repeat(weight)
    weighted = Evaluation.from_predictions(truth, y_proba=P[:120], groups=groups, sample_weight=weight)
    repeated = Evaluation.from_predictions(truth[rows], y_proba=P[rows], groups=groups[rows])
    assert weighted.per_group(how).summary()["estimate"] == pytest.approx(repeated.per_group(how).summary()["estimate"])


def test_no_skill_of_an_average_ignores_a_class_that_the_truth_lacks():
    truth, predicted = np.repeat([0, 1], [30, 10]), np.repeat([0, 1, 2], [25, 10, 5])
    result = Evaluation.from_predictions(truth, y_pred=predicted)
    assert result.summary("f1_macro")["no_skill"] == pytest.approx([sk.f1_score(truth, 0 * truth, average="macro")])


def test_sums_by_subgroup_add_up_to_the_whole():
    X, _, _ = patients()
    result = evaluate(Ridge(), X[:, 1:], X[:, 0], cv=KFold(4), scoring="sse")
    table = result.summary(by=np.arange(120) < 30)
    assert sum(table["estimate"]) == pytest.approx(result.estimate("sse").estimate)


def test_compare_skips_a_model_that_lacks_the_measure_and_names_its_positive_class():
    result = Evaluation.from_predictions(Y, y_proba={1: P, 2: OTHER}, y_pred={3: P > 0.5})
    table = result.compare("roc_auc")
    assert table["test"] == ["not available", "not available", "delong"]
    assert table["pvalue_holm"][2] == pytest.approx(stats.delong_test(Y, P, OTHER).pvalue)
    assert "positive class 0" in repr(result.compare("ppv", pos_label=0))
    assert result.estimate("roc_auc", 1) == result.estimate("roc_auc", "1")


def test_rows_of_one_measure_show_their_options():
    table = GIVEN.summary([get_scorer("partial_auc", max_fpr=0.1), get_scorer("partial_auc", max_fpr=0.2)])
    assert table["measure"][::2] == ["partial_auc(max_fpr=0.1)", "partial_auc(max_fpr=0.2)"]


def test_subgroups_after_per_group_follow_the_patients():
    number = np.arange(40).repeat(2)
    truth, frame = number % 2, pd.DataFrame({"id": [f"P{i}" for i in number], "site": np.where(number < 20, "A", "B")})
    result = Evaluation.from_predictions(truth, y_pred=truth ^ (number >= 20), groups=frame.id).per_group()
    for by in (frame.site, frame.groupby("id").site.first()[::-1]):
        assert result.summary("accuracy", by=by)["estimate"] == [1, 0]
    assert result.predictions()["group"][:3] == ["P0", "P1", "P10"]
    with pytest.raises(ValueError, match="index holds the groups"):
        result.summary(by=frame.drop_duplicates("id").site)
    with pytest.raises(ValueError, match="varies in 'P0'"):
        result.summary(by=np.arange(80) % 2)


def test_subgroups_keep_the_order_of_their_categories():
    ages = pd.cut(np.arange(200), 3, labels=["young", "middle", "old"])
    assert GIVEN.summary("accuracy", by=ages)["subgroup"][::2] == ["young", "middle", "old"]


@pytest.mark.parametrize(
    ("truth", "positive", "headings"),
    [(Y, 1, ["1", "0"]), (Y, 1, ["proba_1", "proba_0"]), (NAMES, "well", ["Well", ".pred_ill"])],
)
def test_headings_name_their_classes(truth, positive, headings):
    risk = P if positive == 1 else 1 - P
    frame = pd.DataFrame(np.column_stack([risk, 1 - risk]), columns=headings)
    result = Evaluation.from_predictions(truth, y_proba=frame, pos_label=positive)
    assert result.estimate("roc_auc").estimate == pytest.approx(sk.roc_auc_score(Y, P))
    with pytest.raises(ValueError, match="do not name the classes"):
        Evaluation.from_predictions(truth, y_score=frame.set_axis(["crp", "pct"], axis=1), pos_label=positive)


def test_a_slope_that_small_folds_would_bias_is_pooled():
    X, y = two_classes(150, shift=0.5)
    result = evaluate(LogisticRegression(), X, y, random_state=0)
    repeats = result.predictions().to_pandas().groupby("repeat")
    slopes = [
        LogisticRegression(C=1e9, tol=1e-9).fit(logit(part[["proba_1"]]), part.y_true).coef_ for _, part in repeats
    ]
    slope = result.estimate("calibration_slope")
    assert slope.estimate == pytest.approx(np.mean(slopes), rel=1e-4) and "pooled" in slope.note
    assert not result.estimate("log_loss").note


@pytest.mark.parametrize(("measure", "swap"), [("sensitivity_macro", False), ("ppv_macro", True)])
def test_a_class_left_out_of_the_estimate_is_left_out_of_its_interval(measure, swap):
    columns = np.repeat([0, 1], 5000), np.repeat([0, 1, 2], [5000, 4500, 500])
    with pytest.warns(UndefinedMeasureWarning):
        result = stats.confidence_interval(measure, *columns[:: -1 if swap else 1], random_state=0)
    assert (result.low, result.high) == pytest.approx((0.946, 0.954), abs=0.001)


def test_the_constant_without_skill_is_the_weighted_mean():
    truth, weight = np.arange(20.0), np.arange(20.0) ** 2
    table = Evaluation.from_predictions(truth, y_pred=truth + 1, sample_weight=weight).summary("mse")
    assert table["no_skill"] == pytest.approx([float(np.cov(truth, aweights=weight, ddof=0))])
