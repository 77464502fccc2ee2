"""Each finding goes when its remedy is followed. A scenario yields the faulty run, and then the mended one."""

from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneOut,
    TimeSeriesSplit,
    TunedThresholdClassifierCV,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder

import sklearn_evalx as ex
from sklearn_evalx._checks import CHECKS
from sklearn_evalx.exceptions import FitError
from tests.helpers import Scripted, followed, numbered, patients, two_classes

pytestmark = pytest.mark.filterwarnings("ignore")

X, Y = two_classes(300, columns=6, shift=0.5, prevalence=0.25)
SHUFFLED = KFold(3, shuffle=True, random_state=0)
given = ex.Evaluation.from_predictions
run = partial(ex.evaluate, cv=SHUFFLED, random_state=0)
SCENARIOS = []


def remedy(code, wording):
    """The scenario is sent the finding, whose remedy must hold this wording."""

    def register(scenario):
        SCENARIOS.append(pytest.param(code, wording, scenario, id=scenario.__name__))
        return scenario

    return register


def generator():
    return np.random.default_rng(0)


@remedy("reversed_risks", "1 − the probability")
def probabilities_of_the_other_class():
    yield given(Y, y_proba=expit(-X.sum(axis=1)))
    yield given(Y, y_proba=1 - expit(-X.sum(axis=1)))


@remedy("reversed_risks", "minus the predicted time")
def predicted_times():
    features, y = followed()
    yield given(y, y_score=np.exp(-features[:, 0]))
    yield given(y, y_score=-np.exp(-features[:, 0]))


@remedy("row_overlap", "share no row")
def rows_on_both_sides():
    yield run(GaussianNB(), X, Y, cv=[(np.arange(200), np.arange(150, 300))], allow="row_overlap")
    yield run(GaussianNB(), X, Y, cv=[(np.arange(200), np.arange(200, 300))])


@remedy("group_overlap", "cv=None")
def groups_on_both_sides():
    features, y, groups = patients()
    yield run(GaussianNB(), features, y, groups=groups, allow="group_overlap")
    yield run(GaussianNB(), features, y, groups=groups, cv=None)


@remedy("prefitted_step", "unfitted")
def a_frozen_selector():
    yield run(make_pipeline(FrozenEstimator(SelectKBest(k=2).fit(X, Y)), GaussianNB()), X, Y)
    yield run(make_pipeline(SelectKBest(k=2), GaussianNB()), X, Y)


@remedy("early_stopping_leak", "WithValidationSet(model)")
def stopping_on_the_test_rows():
    model = pytest.importorskip("xgboost").XGBClassifier(n_estimators=10, early_stopping_rounds=2, n_jobs=1)
    yield run(model, X, Y, params={"eval_set": [(X, Y)]})
    yield run(ex.WithValidationSet(model), X, Y)


@remedy("synthetic_rows", "make_pipeline(SMOTE(), model)")
def smote_before_the_split():
    smote = pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0)
    yield run(GaussianNB(), *smote.fit_resample(X, Y))
    yield run(pytest.importorskip("imblearn.pipeline").make_pipeline(smote, GaussianNB()), X, Y)


@remedy("duplicate_rows", "groups=finding.groups")
def copies():
    rows = np.arange(400) % 300
    finding = yield run(GaussianNB(), X[rows], Y[rows])
    yield run(GaussianNB(), X[rows], Y[rows], cv=None, groups=finding.groups)


@remedy("hidden_groups", "as groups=")
def undeclared_patients():
    rng, patient = generator(), np.arange(300) // 3
    visits = np.column_stack([rng.normal(size=(100, 2))[patient], rng.normal(size=(300, 3))])
    y = rng.integers(2, size=100)[patient]
    finding = yield run(GaussianNB(), visits, y, cv=None)
    yield run(GaussianNB(), visits, y, cv=None, groups=finding.groups)


@remedy("time_order", "time=, with cv=None")
def a_shuffled_series():
    walks = generator().normal(size=(400, 4)).cumsum(axis=0)
    yield run(Ridge(), walks[:, 1:], walks[:, 0])
    yield run(Ridge(), walks[:, 1:], walks[:, 0], cv=None, time=np.arange(400))


@remedy("trains_on_future", "cv=None")
def shuffled_folds_of_declared_times():
    yield run(GaussianNB(), X, Y, time=np.arange(300), allow="trains_on_future")
    yield run(GaussianNB(), X, Y, time=np.arange(300), cv=None)


@remedy("trains_on_future", "time=, with cv=None")
def a_panel_stacked_by_shop():
    table = pd.DataFrame(X, index=np.tile(pd.date_range("2024-01-01", periods=100), 3))
    yield run(GaussianNB(), table, Y, cv=TimeSeriesSplit(3))
    yield run(GaussianNB(), table, Y, cv=None, time=table.index, series=np.arange(300) // 100)


@remedy("serial_errors", "pass time=")
def errors_that_persist_in_time():
    forecast = X[:, 0] + generator().normal(size=300).cumsum() / 5
    yield given(X[:, 0], y_pred=forecast)
    yield given(X[:, 0], y_pred=forecast, time=np.arange(300))


@remedy("serial_errors", "pass groups=")
def errors_that_a_patient_shares():
    patient = np.arange(300) // 5
    predicted = X[:, 0] + generator().normal(size=60)[patient]
    yield given(X[:, 0], y_pred=predicted)
    yield given(X[:, 0], y_pred=predicted, groups=patient)


@remedy("narrow_intervals", "Widen them by the errors on rows that the model did not learn from")
def overconfident_quantiles():
    errors_elsewhere, y = X[:, 1], X[:, 0] + X[:, 2]
    yield given(y, y_quantiles={0.05: X[:, 0] - 0.5, 0.95: X[:, 0] + 0.5})
    yield given(y, y_quantiles={level: X[:, 0] + np.quantile(errors_elsewhere, level) for level in (0.05, 0.95)})


@remedy("unknown_label", "evaluate once with them as positive")
def an_inconclusive_result():
    truth, called = np.where(X[:, 0] > 0, "ill", "well"), np.where(X[:, 0] > 0.1, "ill", "well")
    for inconclusive in ("Indeterminate", "ill"):
        yield given(truth, y_pred=np.where(np.abs(X[:, 0]) < 0.2, inconclusive, called), pos_label="ill")


@remedy("identifier_column", "Drop it")
def a_row_number():
    table = pd.DataFrame(X).add_prefix("x").assign(n=np.argsort(np.argsort(Y)))
    finding = yield run(GaussianNB(), table, Y)
    yield run(GaussianNB(), table.drop(columns=finding.columns), Y)


@remedy("preselected_features", "PipelineSafeSelector")
def selection_before_the_split():
    noise, y = two_classes(60, columns=1000, shift=0)
    yield run(GaussianNB(), SelectKBest(k=30).fit_transform(noise, y), y)
    yield run(ex.PipelineSafeSelector(SelectKBest(k=30), GaussianNB()), noise, y)


@remedy("target_in_features", "drop it")
def a_column_made_from_the_target():
    table = pd.DataFrame(X).add_prefix("x").assign(bill=Y * np.exp(X[:, 0]))
    finding = yield run(GaussianNB(), table, Y)
    yield run(GaussianNB(), table.drop(columns=finding.columns), Y)


@remedy("encoded_target", "TargetEncoder()")
def means_of_the_target():
    table = pd.DataFrame(X).add_prefix("x")
    town = generator().integers(40, size=300)
    yield run(GaussianNB(), table.assign(rate=pd.Series(Y).groupby(town).transform("mean")), Y)
    encoder = make_column_transformer((TargetEncoder(), ["town"]), remainder="passthrough")
    yield run(make_pipeline(encoder, GaussianNB()), table.assign(town=town), Y)


@remedy("failed_tuning", "pos_label")
def a_search_without_a_positive_class():
    y = np.where(Y, "ill", "well")
    yield run(GridSearchCV(GaussianNB(), {}, scoring="f1", cv=2), X, y, pos_label="ill")
    scorer = make_scorer(f1_score, pos_label="ill")
    yield run(GridSearchCV(GaussianNB(), {}, scoring=scorer, cv=2), X, y, pos_label="ill")


@remedy("copies_in_inner_splits", "as a number")
def listed_inner_splits():
    listed = [(np.arange(150), np.arange(150, 300))]
    yield run(GridSearchCV(GaussianNB(), {}, cv=listed), X, Y, cv=ex.BootstrapOOB(2))
    yield run(GridSearchCV(GaussianNB(), {}, cv=2), X, Y, cv=ex.BootstrapOOB(2))


@remedy("failed_fits", "Mend the cause")
def a_failing_fold():
    yield run(Scripted("fail"), numbered(X), Y, error_score=np.nan)
    yield run(Scripted(), numbered(X), Y, error_score=np.nan)


@remedy("sorted_rows", "cv=None")
def sorted_rows():
    y = X[:, 0] + generator().normal(size=300)
    yield run(Ridge(), X[np.argsort(y)], np.sort(y), cv=5)
    yield run(Ridge(), X[np.argsort(y)], np.sort(y), cv=None)


@remedy("undefined_folds", "Fewer, stratified folds")
def folds_without_a_class():
    features, y = two_classes(60, prevalence=0.1)
    yield run(GaussianNB(), features, y, cv=KFold(12), scoring="roc_auc")
    yield run(GaussianNB(), features, y, cv=3, scoring="roc_auc")


@remedy("undefined_folds", "Use another measure")
def mape_with_true_zeros():
    y = np.where(np.arange(300) % 20, X[:, 0] + X[:, 1] ** 2, 0)
    yield run(Ridge(), X, y, scoring="mape")
    yield run(Ridge(), X, y, scoring="mae")


@remedy("undefined_folds", "Test longer periods")
def short_periods_of_a_backtest():
    y = (np.arange(300) % 25 == 0).astype(int)
    yield run(GaussianNB(), X, y, cv=TimeSeriesSplit(10, test_size=10), scoring="roc_auc")
    yield run(GaussianNB(), X, y, cv=TimeSeriesSplit(3), scoring="roc_auc")


@remedy("pooled_auc_bias", "RepeatedStratifiedCV")
def leave_one_out():
    yield run(GaussianNB(), X[:40], Y[:40], cv=LeaveOneOut())
    yield run(GaussianNB(), X[:40], Y[:40], cv=ex.RepeatedStratifiedCV(5, 2))


@remedy("unlike_folds", "rmse")
def sites_with_their_own_level():
    site = np.arange(300) // 50
    features, y = X + 3 * site[:, None], 3 * site + generator().normal(size=300)
    yield run(Ridge(), features, y, groups=site, cv=6)
    yield run(Ridge(), features, y, groups=site, cv=6, scoring="rmse")


@remedy("few_events", "100 more rows would give 10")
def five_events():
    y, scores = np.arange(200) % 20 == 0, X[:200, 0]
    yield given(y[:100], y_score=scores[:100])
    yield given(y, y_score=scores)


@remedy("few_at_risk", "horizon=")
def a_late_horizon():
    features, y = followed()
    finding = yield given(y, y_score=features[:, 0], horizon=np.sort(y["time"])[-4])
    yield given(y, y_score=features[:, 0], horizon=float(finding.remedy.partition("horizon=")[2].rstrip(".")))


@remedy("no_better_than_majority", "tuning its threshold")
def a_threshold_that_is_never_reached():
    features, y = two_classes(300, prevalence=0.2)
    yield run(LogisticRegression(C=1e-4), features, y)
    yield run(TunedThresholdClassifierCV(LogisticRegression(C=1e-4), scoring="accuracy", cv=2), features, y)


@remedy("no_better_than_majority", "Judge it by")
def accuracy_on_rare_events():
    features, y = two_classes(300, prevalence=0.2)
    yield run(LogisticRegression(C=1e-4), features, y)
    yield run(LogisticRegression(C=1e-4), features, y, scoring="roc_auc")


@remedy("miscalibrated", "CalibratedClassifierCV")
def class_weights():
    data, model = two_classes(400, shift=0.4, prevalence=0.1), LogisticRegression(class_weight="balanced")
    yield run(model, *data)
    yield run(CalibratedClassifierCV(model, cv=2), *data)


@remedy("miscalibrated", "CalibratedClassifierCV")
def a_sampler_in_a_pipeline():
    sampler = pytest.importorskip("imblearn.under_sampling").RandomUnderSampler()
    model = pytest.importorskip("imblearn.pipeline").make_pipeline(sampler, LogisticRegression())
    data = two_classes(400, shift=0.4, prevalence=0.1)
    yield run(model, *data)
    yield run(CalibratedClassifierCV(model, cv=2), *data)


@remedy("miscalibrated", "by this horizon")
def risks_for_another_horizon():
    features, y = followed(400)
    yield given(y, y_proba=1 - np.exp(-2.0 * np.exp(features[:, 0])), horizon=3)
    yield given(y, y_proba=1 - np.exp(-0.3 * np.exp(features[:, 0])), horizon=3)


@remedy("winners_curse", "report the corrected value")
def the_best_of_many():
    """The finding stays with the contest. What its remedy reports is near the winner's score on new rows."""
    rng = generator()
    result = given(Y[:100], y_score=dict(enumerate(rng.normal(size=(50, 100)))))
    yield result
    winner = result.best("roc_auc")
    assert winner.low < 0.5 < winner.estimate + 0.05 < winner.naive
    yield given(Y[100:], y_score={winner.model: rng.normal(size=200)})


@remedy("repeated_times", "Name the origin")
def two_leads_for_each_time():
    time, values = np.arange(40).repeat(2), generator().normal(size=80)
    options = {"y_pred": values / 2, "time": time, "series": np.zeros(80, dtype=int)}
    yield given(values, **options, allow=["repeated_times"])
    yield given(values, **options, origin=time - [1, 2] * 40)


@remedy("failed_check", "report this")
def a_broken_check():
    with patch.object(type(next(check for check in CHECKS if check.code == "synthetic_rows")), "find", None):
        broken = run(GaussianNB(), X, Y)
    yield broken
    yield run(GaussianNB(), X, Y)


@pytest.mark.parametrize(("code", "wording", "scenario"), SCENARIOS)
def test_the_remedy_works(code, wording, scenario):
    runs = scenario()
    findings = {finding.code: finding for finding in next(runs).findings}
    assert wording in findings[code].remedy
    assert code not in [finding.code for finding in runs.send(findings[code]).findings]


def test_every_finding_has_a_scenario():
    assert {scenario.values[0] for scenario in SCENARIOS} == {check.code for check in CHECKS}


def test_every_label_is_checked():
    y = (generator().random((300, 25)) < 0.4).astype(int)
    (finding,) = ex.check_leakage(np.column_stack([X, y[:, 24]]), y)
    assert (finding.code, finding.columns) == ("target_in_features", [6])


def test_every_competing_cause_is_checked():
    features, y = followed(300, causes=2)
    assert not ex.check_leakage(features, y)
    assert ex.check_leakage(np.column_stack([features, y["event"] == 2]), y)[0].columns == [3]


def test_two_groups_can_be_checked():
    assert ex.check_leakage(np.column_stack([X, Y]), Y, groups=np.arange(300) % 2)[0].code == "target_in_features"


def test_error_score_is_advised_only_where_other_folds_work():
    with pytest.raises(FitError, match=r"error_score=np\.nan"):
        run(Scripted("fail"), numbered(X), Y)
    for model, cv in [(Scripted("fail", row=-1), SHUFFLED), (GaussianNB().fit(X, Y), "prefit")]:
        with pytest.raises((FitError, ValueError)) as caught:
            run(model, numbered(X), Y, cv=cv)
        assert "error_score" not in str(caught.value)


@pytest.mark.parametrize("argument", ["y_pred", "y_score", "y_proba"])
def test_missing_predictions_are_not_to_be_dropped(argument):
    with pytest.raises(ValueError, match="would flatter the model"):
        given([0, 1, 1], **{argument: [0, 1, np.nan]})


def test_c_index_suggests_a_concordance_index():
    with pytest.raises(ValueError, match="Did you mean 'harrell_c' or 'uno_c'"):
        ex.get_scorer("c_index")
