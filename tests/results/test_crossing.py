"""The new designs and questions, crossed with the old: each pair gives the right number, or is refused."""

import html
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.covariance import EllipticEnvelope
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, KFold
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from sklearn_evalx import Evaluation
from sklearn_evalx._inference._method import Explanation, Method, Use
from tests.helpers import followed

pytestmark = pytest.mark.filterwarnings("ignore::sklearn_evalx.exceptions.EvalxWarning")

N = 240
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(N, 2)), columns=["age", "dose"])
Z = (1.5 * X["age"] + X["dose"]).to_numpy()
Y = (RNG.random(N) < expit(Z)).astype(int)
RISKS = expit(1.5 * Z + RNG.normal(size=(3, N)) / 2)  # of three runs or imputations
ROW, WEIGHT = np.arange(N), RNG.uniform(0.3, 3, N)
GROUP = TIME = ROW // 3
SEX = np.where(GROUP % 3 == 0, "F", "M")
SURVIVAL_X, SURVIVAL = followed(N)
BY_HORIZON = 1 - np.exp(-np.outer(np.exp(SURVIVAL_X[:, 0]) / 10, [3, 6]))


class Fussy(GaussianNB):
    """It fails on few rows, unless they hold the first."""

    def fit(self, X, y):
        if len(y) < 200 and 0 not in X.index:
            raise RuntimeError("too few rows")
        return super().fit(X, y)


def long_frame():
    by_row = {"id": ROW, "y": Y, "groups": GROUP, "sample_weight": WEIGHT, "time": TIME, "fold": GROUP % 4, "sex": SEX}
    runs = [pd.DataFrame({**by_row, "seed": seed, "p": risks}) for seed, risks in enumerate(RISKS)]
    return pd.concat(runs, ignore_index=True)


def designed(design, **facts):
    """An evaluation, and the risks of each of its runs or imputations."""
    if design == "imputations":
        parts = [Evaluation.from_predictions(Y, y_proba=risks, **facts) for risks in RISKS]
        return Evaluation.from_imputations(parts), RISKS
    if design == "time":
        return Evaluation.from_predictions(Y, y_proba=RISKS[0], time=TIME, **facts), RISKS[:1]
    frame, keys = (long_frame(), {"run": "seed"}) if design == "runs" else (long_frame()[:N], {"fold": "fold"})
    result = Evaluation.from_frame(frame, y_true="y", y_proba="p", row="id", **keys, **{name: name for name in facts})
    return result, RISKS[: len(frame) // N]


def page_of(result, tmp_path, **options):
    """The text that a reviewer reads, without what is set as code."""
    result.to_html(tmp_path / "page.html", **options)
    body = (tmp_path / "page.html").read_text(encoding="utf-8").split("<body>")[1]
    return " ".join(html.unescape(re.sub(r"<code>.*?</code>|<[^>]+>", " ", body)).split())


@pytest.mark.parametrize("design", ["time", "runs", "folds", "imputations"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_each_design_with_each_question(design, is_weighted, tmp_path):
    result, risks = designed(design, **({"sample_weight": WEIGHT} if is_weighted else {"groups": GROUP}))
    weight = WEIGHT if is_weighted else np.ones(N)

    def mean(values, rows):
        return np.average(values.mean(axis=0)[rows], weights=weight[rows])

    losses, is_female = (risks - Y) ** 2, SEX == "F"
    (gap,) = result.gaps("brier", by=SEX)
    assert gap["difference"] == pytest.approx(mean(losses, is_female) - mean(losses, ~is_female), abs=2e-3)
    assert result.confounding("brier", by=SEX).within.estimate == pytest.approx(mean(losses, ROW), abs=2e-3)
    cut = result.at_threshold(0.2)
    (gap,) = cut.gaps("selection_rate", by=SEX, ratio=True)
    assert gap["ratio"] == pytest.approx(mean(risks >= 0.2, is_female) / mean(risks >= 0.2, ~is_female), abs=0.01)
    if design != "time" or is_weighted:
        update = result.recalibrate()
        fit = LogisticRegression(C=1e9, tol=1e-9)
        fit.fit(logit(risks).reshape(-1, 1), np.tile(Y, len(risks)), np.tile(weight, len(risks)))
        assert (update.intercept, update.slope) == pytest.approx((fit.intercept_[0], fit.coef_[0, 0]), abs=1e-4)
    cut.save(tmp_path / "file")
    for copy in (Evaluation.load(tmp_path / "file"), pickle.loads(pickle.dumps(cut))):
        assert copy.summary("sensitivity", by=SEX).to_json() == cut.summary("sensitivity", by=SEX).to_json()


def test_a_named_horizon_is_that_horizon_or_is_refused():
    result = Evaluation.from_predictions(SURVIVAL, y_proba=BY_HORIZON, horizon=[3, 6], sample_weight=WEIGHT)
    alone = Evaluation.from_predictions(SURVIVAL, y_proba=BY_HORIZON[:, 1], horizon=6, sample_weight=WEIGHT)
    for ask in (
        lambda each, **options: each.gaps("time_auc", by=SEX, **options)["difference"],
        lambda each, **options: each.confounding("brier", by=SEX, **options).by_alone.estimate,
        lambda each, **options: each.estimate("uno_c", **options).estimate,
    ):
        assert ask(result, horizon=6) == ask(alone)
        with pytest.raises(ValueError, match="horizon=4 is not among this evaluation's, 3 and 6"):
            ask(result, horizon=4)
    with pytest.raises(ValueError, match="horizon must be one time here"):
        ex.learning_curve(Ridge(), SURVIVAL_X, SURVIVAL, horizon=[3, 6])


def test_the_batch_alone_is_cut_at_the_models_threshold():
    result = Evaluation.from_predictions(Y, y_proba=RISKS[0]).at_threshold(0.1)
    assert result.confounding("sensitivity", by=ROW % 4).by_alone.estimate == 1  # every batch's risk is near 0.5


def test_batches_that_are_periods():
    result = ex.evaluate(Ridge(), X, Z + WEIGHT, time=TIME, cv=4)
    note = result.confounding("r2", by=ROW // 40).within.note
    assert "Left out" not in note  # the first period is never tested
    day, errors = np.arange(600), np.random.default_rng(0).normal(size=(20, 600))
    results = (Evaluation.from_predictions(each, y_pred=0 * each, time=day) for each in errors)
    found = [result.confounding("mae", by=day // 30).within.standard_error for result in results]
    assert np.mean(found) == pytest.approx(np.sqrt((1 - 2 / np.pi) / 600), rel=0.1)


@pytest.mark.parametrize(
    ("y", "options"),
    [
        (Y, {"y_proba": RISKS[0], "sample_weight": WEIGHT}),
        (SURVIVAL, {"y_proba": BY_HORIZON[:, 1]}),
        (np.column_stack([Z, WEIGHT]), {"y_pred": RISKS[:2].T}),
    ],
)
def test_the_batch_alone_does_not_depend_on_the_order_of_timed_rows(y, options):
    def by_alone(rows):
        given = {name: values[rows] for name, values in options.items()}
        result = Evaluation.from_predictions(y[rows], time=TIME[rows], horizon=6 if y is SURVIVAL else None, **given)
        return result.confounding("brier" if "y_proba" in options else "mae", by=ROW[rows] % 4).by_alone.estimate

    assert by_alone(np.random.default_rng(1).permutation(N)) == pytest.approx(by_alone(ROW), rel=1e-12)


def test_a_gap_names_another_positive_class():
    result = Evaluation.from_predictions(Y, y_proba=RISKS[0])
    assert "sensitivity (positive class 0)" in repr(result.gaps("sensitivity", by=SEX, pos_label=0))


@pytest.mark.parametrize(("positive", "threshold"), [(1, 0.2), (0, 0.8)])
def test_recalibration_keeps_the_models_own_threshold(positive, threshold):
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.2)
    updated = ex.evaluate(model, X, Y, cv=3, pos_label=positive).recalibrate().evaluation
    assert updated.estimate("sensitivity") == updated.at_threshold(threshold).estimate("sensitivity")


def test_what_recalibration_refuses():
    updates = [Evaluation.from_predictions(Y, y_proba=risks).recalibrate() for risks in RISKS[:2]]
    with pytest.raises(ValueError, match="recalibrate after pooling"):
        Evaluation.from_imputations([update.evaluation for update in updates])
    with pytest.raises(ValueError, match="column of the positive class"):
        updates[0].transform(np.column_stack([1 - RISKS[0], RISKS[0]]))
    with pytest.raises(ValueError, match="series= in place of groups="):
        Evaluation.from_predictions(Y, y_proba=RISKS[0], time=TIME, groups=ROW % 3).recalibrate()
    with pytest.raises(ValueError, match="outlier detection gives none"):
        ex.evaluate(EllipticEnvelope(), X, np.where(abs(Z) > 3, -1, 1), cv=2).recalibrate()


def test_slices_of_a_long_frame_count_each_row_once():
    frame = long_frame().assign(dose=np.tile(X["dose"], 3))
    frame["p"] = np.where(frame["dose"] > 0.5, 1 - frame["y"], frame["y"])
    result = Evaluation.from_frame(frame, y_true="y", y_proba="p", row="id", run="seed")
    found = result.weak_slices(frame[["dose"]]).to_dicts()[0]
    assert found["n_rows"] == frame["id"].iloc[found["rows"]].nunique() == len(found["rows"]) / 3
    with pytest.raises(ValueError, match="varies in 'seed'"):
        result.weak_slices(frame[["dose", "seed"]])
    with pytest.raises(ValueError, match="720 frame lines"):
        result.weak_slices(X)


def test_durations_are_days_whatever_their_resolution():
    stay = pd.DataFrame({"stay": pd.to_timedelta(ROW % 10, unit="D")})
    mix = ex.case_mix(stay.astype("timedelta64[s]"), stay.astype("timedelta64[ns]"))
    assert mix.table["standardized_difference"] == [0] and "4.5 days" in repr(mix)
    slices = Evaluation.from_predictions(Y, y_pred=np.where(ROW % 10 > 6, 1 - Y, Y)).weak_slices(stay)
    assert slices["rule"] == ["stay > 6 days"]


def test_importance_is_weighted_and_follows_the_positive_class():
    model, text = LogisticRegression().fit(X, Y), np.array(["no", "yes"])[Y]
    weight = np.where(abs(X["age"]) > 1, 10.0, 1.0)
    table = ex.feature_importance(
        model, X, Y, cv="prefit", features="age", sample_weight=weight, n_repeats=40, random_state=0
    )
    rng = np.random.default_rng(0)
    copies = [X, *(X.assign(age=rng.permutation(X["age"])) for _ in range(40))]
    intact, *permuted = (roc_auc_score(Y, model.decision_function(copy), sample_weight=weight) for copy in copies)
    assert table["importance"][0] == pytest.approx(intact - np.mean(permuted), abs=0.03)
    options = {"cv": KFold(3), "random_state": 0}
    of_no = ex.feature_importance(GaussianNB(), X, text, scoring="sensitivity", pos_label="no", **options)
    of_yes = ex.feature_importance(GaussianNB(), X, text, scoring="specificity", pos_label="yes", **options)
    assert of_no["importance"] == pytest.approx(of_yes["importance"])


def test_failed_fits_are_named_in_every_new_result(tmp_path):
    options = {"scoring": "brier", "error_score": np.nan, "random_state": 0}
    assert "1 of 4 fits failed" in repr(ex.feature_importance(Fussy(), X, Y, cv=KFold(4), **options))
    result = ex.evaluate(Fussy(), X, Y, cv=KFold(4), **options)
    assert "1 of 4 fits failed" in repr(result.weak_slices(X))
    assert "1 of 4 fits failed" in result.confounding("brier", by=SEX).within.note
    curve = ex.learning_curve(Fussy(), X, Y, sizes=[0.8, 1.0], cv=KFold(8), **options)
    assert re.search(r"On 168 training rows, Fussy: \d of 8 fits failed", repr(curve))
    assert repr(pickle.loads(pickle.dumps(curve))) == repr(curve)
    resamples = [(np.append(ROW[start:150], ROW[1:5]), ROW[150:]) for start in (0, 0, 0, 1)]
    page = page_of(ex.bootstrap_validate(Fussy(), X, Y, cv=resamples, **options), tmp_path)
    assert "by 3 bootstrap resamples" in page and "1 of 4 fits of Fussy failed" in page


def test_a_learning_curve_refuses_a_scale_that_changes_with_the_size():
    with pytest.raises(ValueError, match="mase is scaled by the training rows"):
        ex.learning_curve(DummyRegressor(), X, Z, time=TIME, scoring="mase")
    curve = ex.learning_curve(DummyRegressor(), X, Z, time=TIME, sizes=[0.5, 1.0], cv=3)
    for ask in (curve.summary, curve.gain, curve.plot):
        with pytest.raises(ValueError, match="mase is scaled by the training rows"):
            ask("mase")


def test_a_label_that_is_only_predicted_is_no_rare_class():
    labels = np.array(["neg", "Indeterminate", "pos"])
    result = Evaluation.from_predictions(
        labels[2 * Y], y_pred=labels[np.digitize(RISKS[0], [0.4, 0.6])], pos_label="pos"
    )
    assert [finding.code for finding in result.findings] == ["unknown_label"]


def test_a_page_of_unlike_models_has_one_note_and_no_python(tmp_path):
    result = Evaluation.from_predictions(Y, y_proba={"risk": RISKS[0] / 3}, y_score={"marker": Z}, sample_weight=WEIGHT)
    page = page_of(result, tmp_path, X=X)
    assert page.count("Not available:") == 1 and "whatever its weight" in page
    assert not re.search(r"\w_\w|\w\(\)|NaN", page.split("References")[0])


def test_a_page_says_which_model_was_recalibrated(tmp_path):
    old, new = (Evaluation.from_predictions(Y, y_proba={name: RISKS[0]}) for name in ("old", "new"))
    assert "The results of new are those of the" in page_of(old.join(new.recalibrate().evaluation), tmp_path)


def test_a_page_in_time_at_a_horizon(tmp_path):
    result = Evaluation.from_predictions(SURVIVAL, y_proba=BY_HORIZON[:, 1], horizon=6, time=TIME)
    page = page_of(result, tmp_path)
    assert "Change in time-dependent AUC" in page and "Harrell's C is over the whole follow-up" in page
    assert "The rows of one time are one unit" in page and "subgroups" not in page
    assert "R²" not in repr(ex.evaluate(GaussianNB(), X, Y, time=TIME, cv=3).summary())


def test_methods_say_exactly_what_they_concern():
    method, other = Method("a", "other", "I² is a share."), Method("b", "other", "Other.")
    uses = Use((method,), "AUC"), Use((other,), "AUC"), Use((method,), "accuracy")
    assert Explanation(uses).sentences()[0] == "For accuracy and some values of AUC, I² is a share."
