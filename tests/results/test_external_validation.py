import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier

import sklearn_evalx as ex

given = ex.Evaluation.from_predictions
RNG = np.random.default_rng(0)
ODDS = RNG.normal(size=500)
Y, RISK = (RNG.random(500) < expit(ODDS - 1)).astype(int), expit(2 * ODDS)
TIME, CENSORING = RNG.exponential(np.exp(-ODDS)), RNG.exponential(2, 500)
FOLLOWED = ex.survival_target(np.minimum(TIME, CENSORING), TIME < CENSORING)


def coefficients(y, risk, weight=None):
    model = LogisticRegression(C=1e12, tol=1e-12, max_iter=1000).fit(logit(risk)[:, None], y, sample_weight=weight)
    return model.intercept_[0], model.coef_[0, 0]


@pytest.mark.parametrize("weight", [None, RNG.random(500)])
def test_recalibration_agrees_with_scikit_learn(weight):
    update = given(Y, y_proba=RISK, sample_weight=weight).recalibrate()
    assert (update.intercept, update.slope) == pytest.approx(coefficients(Y, RISK, weight), abs=1e-5)
    assert update.transform([0.5, 0.2]) == pytest.approx(expit(update.intercept + update.slope * logit([0.5, 0.2])))


def test_the_intercept_alone_agrees_with_statsmodels():
    sm = pytest.importorskip("statsmodels.api")
    expected = sm.GLM(Y, np.ones(500), sm.families.Binomial(), offset=logit(RISK)).fit().params[0]
    update = given(np.array(["well", "ill"])[Y], y_proba=RISK, pos_label="ill").recalibrate("intercept")
    assert (update.intercept, update.slope) == pytest.approx((expected, 1))
    assert update.evaluation.estimate("observed_expected_ratio").estimate == pytest.approx(1, abs=0.02)


def test_a_censored_outcome_is_weighted_by_the_reverse_kaplan_meier_curve():
    time, event = FOLLOWED["time"], FOLLOWED["event"]
    uncensored = stats.ecdf(stats.CensoredData.right_censored(time, event)).sf
    weight = (event | (time > 1)) / uncensored.evaluate(np.minimum(time, 1))
    result = given(FOLLOWED, y_proba=RISK, horizon=1)
    update = result.recalibrate()
    assert (update.intercept, update.slope) == pytest.approx(coefficients(event & (time <= 1), RISK, weight), abs=1e-5)
    assert update.evaluation.estimate("time_auc") == result.estimate("time_auc")


def updated_risks(y, **options):
    table = given(y, y_proba=RISK, **options).recalibrate().evaluation.predictions()
    return pd.Series(table["proba_1"], table["row"])


def test_no_row_or_group_is_scored_by_an_update_that_saw_it():
    groups, weight = np.arange(500) // 5, np.where(np.arange(500) == 0, 50, 1)
    moved = updated_risks(Y, groups=groups, sample_weight=weight) != updated_risks(
        Y, groups=groups, sample_weight=np.ones(500)
    )
    assert not moved[:5].any() and moved.mean() == pytest.approx(0.9, abs=0.02)


def test_in_time_an_update_learns_from_earlier_rows_only():
    day = np.arange(500)[::-1]
    risks = updated_risks(Y, time=day)
    earlier, last = day < 500 - 83, day >= 500 - 83
    assert day[risks.index].min() > 0
    intercept, slope = coefficients(Y[earlier], RISK[earlier])
    assert risks[np.flatnonzero(last)].to_numpy() == pytest.approx(
        expit(intercept + slope * logit(RISK[last])), abs=1e-5
    )


def test_an_update_can_be_compared_with_its_original():
    result = given(Y, y_proba=RISK)
    (row,) = result.join(result.recalibrate().evaluation).compare("brier", reference="model")
    assert row["model_a"] == "model, recalibrated" and row["high"] < 0


def test_a_recalibrated_evaluation_is_saved_with_its_update(tmp_path):
    result = ex.evaluate(LogisticRegression(C=0.005), ODDS[:, None], Y, cv=5).at_threshold(0.3).recalibrate().evaluation
    result.save(tmp_path / "updated.evalx")
    loaded = ex.Evaluation.load(tmp_path / "updated.evalx")
    assert repr(loaded) == repr(result) and "0.3 or more" in repr(loaded)
    assert loaded.estimate("calibration_slope").estimate == pytest.approx(1, abs=0.15)
    with pytest.raises(ValueError, match="recalibrated already"):
        loaded.recalibrate()


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (given(ODDS, y_pred=ODDS), "risk of one event"),
        (given(FOLLOWED, y_score=ODDS), "horizon="),
        (given(Y, y_score=ODDS), "needs probabilities"),
        (given(Y, y_proba=0.2 + 0.6 * Y), "separates the classes"),
    ],
)
def test_what_cannot_be_recalibrated(result, message):
    with pytest.raises(ValueError, match=message):
        result.recalibrate()


def test_the_observed_and_expected_risks_stand_beside_their_ratio():
    (row,) = given(FOLLOWED, y_proba=RISK, horizon=1).summary("observed_expected_ratio")
    kaplan_meier = stats.ecdf(stats.CensoredData.right_censored(FOLLOWED["time"], ~FOLLOWED["event"])).cdf.evaluate(1)
    assert (row["observed_risk"], row["expected_risk"]) == pytest.approx((float(kaplan_meier), RISK.mean()))
    assert row["estimate"] == pytest.approx(kaplan_meier / RISK.mean())
    assert "observed_risk" not in given(Y, y_proba=RISK).summary().columns


def test_a_fitted_model_gets_the_columns_that_it_knows():
    frame = pd.DataFrame({"other": RNG.normal(size=500), "marker": ODDS, "age": RNG.normal(size=500)})
    columns = {"old": ["age"], "new": ["age", "marker"]}
    models = {name: LogisticRegression().fit(frame[names], Y) for name, names in columns.items()}
    result = ex.evaluate(models, frame, Y, cv="prefit")
    for name, names in columns.items():
        assert result.predictions(name)["proba_1"] == pytest.approx(models[name].predict_proba(frame[names])[:, 1])
    with pytest.raises(ex.exceptions.FitError, match="marker"):
        ex.evaluate(models, frame[["age"]], Y, cv="prefit")


@pytest.mark.parametrize("pos_label", [0, 1])
def test_a_marker_is_cut_at_its_own_value(pos_label):
    glucose, is_ill = np.round(120 + 20 * ODDS), pos_label == Y
    result = given(Y, y_score=glucose, pos_label=pos_label).at_threshold(126)
    assert result.summary()["measure"][2] == "sensitivity" and "a score of 126 or more" in repr(result)
    assert result.estimate("sensitivity").estimate == pytest.approx((glucose[is_ill] >= 126).mean())
    tp, fn, fp, tn = (np.sum((is_ill == truth) & ((glucose >= 126) == called)) for truth in (1, 0) for called in (1, 0))
    assert result.estimate("diagnostic_odds_ratio").estimate == pytest.approx(tp * tn / (fp * fn))


def test_no_skill_follows_each_models_threshold():
    result = given(Y, y_proba={"low": RISK, "high": RISK}).at_threshold({"low": 0.1, "high": 0.6})
    assert result.summary(["sensitivity", "accuracy"])["no_skill"] == pytest.approx([1, 0, Y.mean(), 1 - Y.mean()])
    fixed = FixedThresholdClassifier(LogisticRegression(), threshold=0.1)
    assert ex.evaluate(fixed, ODDS[:, None], Y, cv=3).summary("specificity")["no_skill"] == [0]


def test_an_indeterminate_result_is_counted_as_the_finding_says():
    truth = np.repeat(["ill", "well"], [30, 70])
    called = np.repeat(["ill", "Indeterminate", "well", "Indeterminate", "well"], [26, 3, 1, 5, 65])
    result = given(truth, y_pred=called, pos_label="ill")
    (finding,) = result.findings
    assert "3 false negatives and 5 true negatives" in finding.message and len(finding.rows) == 8
    assert result.summary(["sensitivity", "specificity", "accuracy"])["estimate"] == pytest.approx([26 / 30, 1, 0.91])


def cohort(n, shift, seed):
    rng = np.random.default_rng(seed)
    age = np.where(rng.random(n) < 0.1, np.nan, rng.normal(60 + 10 * shift, 10, n))
    stage = rng.choice(["I", "II", "III"], n, p=[0.5 - shift / 4, 0.3, 0.2 + shift / 4])
    return pd.DataFrame({"age": age, "stage": stage, "smokes": rng.random(n) < 0.3})


def test_the_case_mix_agrees_with_pandas():
    old, new = cohort(600, 0, 0), cohort(400, 1, 1)
    mix = ex.case_mix(old, new[["smokes", "stage", "age"]])
    age, stage, smokes = mix.table
    assert (age["validation_mean"], age["validation_missing"]) == pytest.approx((new.age.mean(), new.age.isna().mean()))
    assert age["standardized_difference"] == pytest.approx(
        (new.age.mean() - old.age.mean()) / np.sqrt((new.age.var() + old.age.var()) / 2)
    )
    for row, (p, q) in (
        (stage, ((c.stage == stage["category"]).mean() for c in (old, new))),
        (smokes, (old.smokes.mean(), new.smokes.mean())),
    ):
        assert row["standardized_difference"] == pytest.approx((q - p) / np.sqrt((p * (1 - p) + q * (1 - q)) / 2))
    assert stage["category"] != "II" and mix.membership_auc.low > 0.7 and "Debray" in mix.membership_auc.explain()


def test_two_samples_of_one_population_cannot_be_told_apart_even_with_many_columns():
    auc = ex.case_mix(*np.random.default_rng(0).normal(size=(2, 60, 100))).membership_auc
    assert auc.low < 0.5 < auc.high


def test_a_category_of_only_one_sample_and_a_column_that_one_lacks():
    old, new = cohort(100, 0, 0), cohort(100, 0, 1)
    table = ex.case_mix(old, new.assign(stage=new.stage.replace("III", "IV"), age=np.nan)).table
    assert table["validation_missing"][0] == 1 and np.isnan(table["standardized_difference"][0]) and "IV" in repr(table)
    with pytest.raises(ValueError, match="Only one of .* has the columns 'age' and 'Age'"):
        ex.case_mix(old, new.rename(columns={"age": "Age"}))
    with pytest.raises(ValueError, match="holds numbers in X_development and categories"):
        ex.case_mix(old, new.assign(age=new.age.astype(str)))


def test_an_update_in_time_joins_its_model_on_the_later_rows():
    result = given(Y, y_proba=RISK, time=np.arange(500))
    update = result.recalibrate().evaluation
    rows, joined = update.predictions()["row"], result.join(update)
    assert min(rows) > 0
    assert joined.estimate("brier", "model").estimate == pytest.approx(np.mean((Y - RISK)[rows] ** 2))
    assert joined.estimate("brier", "model, recalibrated") == update.estimate("brier")
    assert "earliest rows are left out" in repr(joined.summary("brier")) and joined.compare("brier")["pvalue"][0] < 0.05


def test_a_prefit_model_gets_its_columns_though_it_stores_their_names_otherwise():
    lightgbm = pytest.importorskip("lightgbm")
    frame = pd.DataFrame({"tumour size": ODDS, "age": RISK[::-1], "other": TIME})
    model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1).fit(frame.iloc[:, :2], Y)
    expected = ex.metrics.roc_auc(Y, model.predict_proba(frame.iloc[:, :2])[:, 1])
    for columns in (["age", "tumour size"], ["other", "age", "tumour size"]):
        assert ex.evaluate(model, frame[columns], Y, cv="prefit").estimate("roc_auc").estimate == expected
    with pytest.raises(ValueError, match="fitted on 'tumour_size', which X lacks"):
        ex.evaluate(model, frame[["age", "tumour size"]].rename(columns={"tumour size": "size"}), Y, cv="prefit")


def test_no_one_value_without_skill_is_claimed_for_models_at_different_thresholds():
    result = given(Y, y_proba={"a": RISK, "b": RISK})
    assert result.at_threshold(0.1).compare("sensitivity")["no_skill"] == [1]
    table = result.at_threshold({"a": 0.1, "b": 0.9}).compare("sensitivity")
    assert np.isnan(table["no_skill"][0]) and "Without skill" not in repr(table)


def test_categories_of_two_types_are_not_compared():
    grade = pd.DataFrame({"grade": np.arange(60) % 3})
    with pytest.raises(ValueError, match="text in only one"):
        ex.case_mix(grade.astype("category"), grade.astype(str))


def test_an_update_keeps_the_gap_and_the_threshold_of_a_backtest():
    time, model = np.arange(500) // 2, FixedThresholdClassifier(LogisticRegression(), threshold=0.2)
    result = ex.evaluate({"m": model}, ODDS[:, None], Y, time=time, cv=ex.RollingOriginCV(3, gap=10))
    update = result.recalibrate().evaluation
    assert {time[test].min() - time[train].max() for train, test in update.splits} == {11}
    assert "probability of 0.2" in result.join(update).estimate("sensitivity", "m").explain()
