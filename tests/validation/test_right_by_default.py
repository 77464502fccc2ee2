"""Leaks are cured or refused where they can be, and otherwise go wherever their numbers go."""

import json
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection as ms
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, make_scorer, pairwise_distances
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import sklearn_evalx as ex
from sklearn_evalx.exceptions import LeakWarning

RNG = np.random.default_rng(0)
PATIENT = np.arange(240) // 4
VISITS = np.column_stack([RNG.normal(size=(60, 4))[PATIENT], 0.3 * RNG.normal(size=(240, 3))])
ILL = (np.arange(60) % 2)[PATIENT]
COPIES = RNG.permutation(np.arange(240) % 80)
NOISE, COIN = RNG.normal(size=(80, 2000)), np.arange(80) % 2
PICKED = SelectKBest(k=40).fit_transform(NOISE, COIN)
DAYS = pd.date_range("2020", periods=300)
WALKS, WALK = RNG.normal(size=(300, 3)).cumsum(axis=0), RNG.normal(size=300).cumsum()
SCHEMES = {
    "evaluate": lambda *a, **k: ex.evaluate(*a, **k),
    "bootstrap": lambda *a, **k: ex.bootstrap_validate(*a, **k),
    "permutation": lambda *a, **k: ex.permutation_test(*a, n_permutations=3, **k),
    "complexity": lambda m, *a, **k: ex.complexity_curve(m, *a, param_name="n_neighbors", param_range=[3], **k),
    "learning": lambda *a, **k: ex.learning_curve(*a, sizes=[0.5, 1.0], **k),
    "importance": lambda *a, **k: ex.feature_importance(*a, n_repeats=1, features=[0], **k),
}
each_scheme = pytest.mark.parametrize("scheme", SCHEMES.values(), ids=SCHEMES)
pytestmark = pytest.mark.filterwarnings("ignore:There is no optimism-corrected")


class NeverFitted(KNeighborsClassifier):
    def fit(self, X, y):
        raise AssertionError("it was fitted")


@each_scheme
@pytest.mark.parametrize(
    ("code", "options"),
    [
        ("group_overlap", {"groups": PATIENT, "cv": ms.StratifiedKFold(5, shuffle=True)}),
        ("group_overlap", {"groups": PATIENT, "cv": ms.LeaveOneOut()}),
        ("row_overlap", {"cv": [(np.arange(240), np.arange(100))]}),
    ],
)
def test_splits_that_contradict_the_arguments_are_refused_before_any_fit(scheme, code, options):
    with pytest.raises(ValueError, match=rf"allow=\['{code}'\]"):
        scheme(NeverFitted(), VISITS, ILL, scoring="accuracy", **options)


@each_scheme
def test_the_future_is_refused(scheme):
    with pytest.raises(ValueError, match=r"trains_on_future|cannot respect time"):
        scheme(KNeighborsRegressor(), WALKS, WALK, scoring="r2", time=DAYS, cv=ms.KFold(3))
    for dated in (pd.DataFrame(WALKS, DAYS), pd.DataFrame(WALKS, DAYS).sample(frac=1)):
        with pytest.raises(ValueError, match=r"time=.*allow=\['time_order'\]"):
            scheme(KNeighborsRegressor(), dated, pd.Series(WALK, DAYS)[dated.index], scoring="r2")


def test_many_rows_a_date_are_a_series_too():
    day = np.arange(1500) // 10
    frame = pd.DataFrame({"season": WALKS[day, 0], "other": RNG.normal(size=1500)}, DAYS[day])
    with pytest.raises(ValueError, match="time series.*\n.*time="):
        ex.evaluate(KNeighborsRegressor(), frame, WALK[day] + RNG.normal(size=1500))
    assert not ex.check_leakage(frame, RNG.normal(size=1500))


@pytest.mark.parametrize(
    ("code", "X", "y", "n_units"),
    [("hidden_groups", VISITS, ILL, 60), ("duplicate_rows", NOISE[COPIES, :6], COIN[COPIES], 80)],
)
def test_related_rows_are_kept_together_unless_cv_is_given(code, X, y, n_units, tmp_path):
    model, options = KNeighborsClassifier(1), {"scoring": "accuracy", "random_state": 0}
    cured = ex.evaluate(model, X, y, **options)
    (row,) = cured.summary()
    assert row["low"] < 0.5 < row["high"] and row["n_groups"] == n_units and not cured.leaks
    assert [(f.code, f.status) for f in cured.findings] == [(code, "cured")] and "kept together" in repr(cured)
    cured.save(tmp_path / "cured")
    later = ex.evaluate({"bayes": GaussianNB()}, X, y, cv=ex.Evaluation.load(tmp_path / "cured").splits, **options)
    assert len(cured.join(later).compare("accuracy")) == 1

    rows = np.random.default_rng(0).permutation(240)
    with pytest.warns(LeakWarning, match=code):
        leaky = ex.evaluate(model, X[rows], y[rows], cv=5, **options)
    assert leaky.scores("accuracy") == pytest.approx(ms.cross_val_score(model, X[rows], y[rows]))
    assert [f.code for f in leaky.leaks] == [code]

    allowed = ex.evaluate(model, X, y, allow=[code], **options)
    allowed.to_html(tmp_path / "page.html")
    assert allowed.estimate("accuracy").estimate > 0.9 and not allowed.leaks and "allowed" in repr(allowed.summary())
    assert "has seen and allowed" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_every_scheme_keeps_related_rows_together():
    results = {
        name: scheme(KNeighborsClassifier(3), VISITS, ILL, scoring="accuracy", random_state=0)
        for name, scheme in SCHEMES.items()
    }
    assert all("kept together" in repr(result) for result in results.values())
    scores = [results["bootstrap"].out_of_bag, results["permutation"].statistic, *results["complexity"].test]
    assert max(*scores, *results["learning"].summary()["estimate"]) < 0.65


def test_a_shuffle_within_batches_is_right_on_purpose():
    test = SCHEMES["permutation"](
        GaussianNB(), NOISE[:, :3], COIN, scoring="accuracy", groups=np.arange(80) // 20, cv=ms.KFold(3)
    )
    assert test.shuffled == "rows within groups" and not test.findings


def test_an_unknown_code_is_refused():
    with pytest.raises(ValueError, match="Did you mean 'group_overlap'"):
        ex.evaluate(GaussianNB(), VISITS, ILL, allow=["groups_overlap"])


@each_scheme
def test_an_open_leak_gives_one_warning_and_marks_the_result(scheme):
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always", LeakWarning)
        result = scheme(KNeighborsClassifier(), PICKED, COIN, scoring="accuracy", random_state=0)
    assert [w.category for w in seen] == [LeakWarning] and seen[0].filename == __file__
    assert "Open leak (preselected_features)" in repr(result)


def test_an_open_leak_goes_wherever_a_number_goes(tmp_path):
    options = {"cv": ms.StratifiedKFold(4), "random_state": 0}
    leaky = ex.evaluate({"leaky": GaussianNB()}, PICKED, COIN, **options)
    clean = ex.evaluate({"clean": GaussianNB()}, NOISE[:, :5], COIN, **options)
    assert not clean.leaks and "leaks" not in clean.to_metrics() and "leaks" not in clean.summary().columns
    clean.join(leaky).save(tmp_path / "both")
    result, by = pickle.loads(pickle.dumps(ex.Evaluation.load(tmp_path / "both"))), np.arange(80) < 40
    tables = [result.summary(), result.summary(by=by), result.compare("f1"), result.rank("f1"), result.per_class()]
    tables += [result.gaps("f1", by=by), result.predictions("leaky"), result.at_threshold(0.3).summary()]
    for table in tables:
        texts = repr(table), table.to_latex(), table.to_markdown(), table.explain(), table._repr_html_()
        assert all("Open leak" in text for text in texts) and "preselected_features" in table.to_csv()
        assert {row["leaks"] for row in json.loads(table.to_json())} == {"preselected_features"}
    explained = [result.estimate("f1", "leaky"), result.best("f1"), result.confounding("f1", "leaky", by=by)]
    for answer in (*explained, result.meta_analysis("f1", "leaky", by=by)):
        assert "Open leak" in repr(answer) and "Open leak" in answer.explain()
    assert "Open leak" in repr(result.confusion_matrix("leaky")) and "Open leak" in repr(result.roc("leaky"))
    assert result.to_metrics()["leaks"] == 1 and "Open leak" in result.plot("roc").get_supxlabel()


def test_serial_errors_are_a_note_on_each_interval():
    result = ex.Evaluation.from_predictions(WALK, y_pred=WALKS[:, 0])
    assert "too narrow" in result.estimate("mae").note and "too narrow" in result.summary().to_latex()
    assert not result.leaks
    assert "too narrow" not in ex.Evaluation.from_predictions(WALK, y_pred=WALKS[:, 0], time=DAYS).estimate("mae").note


@pytest.mark.parametrize(
    "model",
    [
        ms.GridSearchCV(RandomForestClassifier(10), {"max_depth": [3, 4]}, cv=2),
        make_pipeline(StandardScaler(), SVC(kernel="poly")),
        GradientBoostingClassifier(n_estimators=5),
        CalibratedClassifierCV(SVC()),
        ms.TunedThresholdClassifierCV(LogisticRegression()),
        OneVsRestClassifier(GaussianNB()),
        TransformedTargetRegressor(KNeighborsRegressor()),
        DecisionTreeClassifier(max_depth=3),
        LogisticRegression(),
        KNeighborsClassifier(),
        GaussianNB(),
        SVC(),
        LinearRegression(),
        Ridge(30),
        Lasso(0.01),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_fitted_model_shows_its_training_rows_and_accuses_no_others(model):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(1200, 8))
    y = (X[:, 0] + rng.normal(size=1200) > 0).astype(int)
    model.fit(X[:200], y[:200])
    found = [ex.evaluate(model, X[at : at + 200], y[at : at + 200], cv="prefit").leaks for at in range(0, 1200, 200)]
    assert [[f.code for f in leaks] for leaks in found] == [["row_overlap"], [], [], [], [], []]


def test_the_report_says_what_was_checked(tmp_path):
    def page(result, **options):
        result.to_html(tmp_path / "page.html", **options)
        return (tmp_path / "page.html").read_text(encoding="utf-8")

    rare = RNG.random(2000) < 0.04
    given = ex.Evaluation.from_predictions(rare, y_proba=0.03 + 0.04 * RNG.random(2000) * (1 + rare))
    assert "no_better_than_majority" in [finding.code for finding in given.findings]
    assert "The features were not checked" in page(given) and "doubt" not in page(given)
    assert "found no leak" in page(ex.evaluate(GaussianNB(), NOISE[:, :4], COIN, cv=3, scoring="accuracy"))


def test_the_report_names_no_patient(tmp_path):
    patient = np.repeat([f"Smith{i}" for i in range(12)], 25)
    y, risk = RNG.integers(2, size=300), RNG.random(300)
    X = pd.DataFrame(
        {"who": patient, "file": 7_100_000 + 37 * np.arange(300), "note": [f"Jones{i}" for i in range(300)]}
    )
    X["job"], X["age"] = ["astronaut", *["clerk", "nurse"] * 149, "clerk"], RNG.integers(40, 80, 300)
    result = ex.Evaluation.from_predictions(y, y_score=risk, groups=patient)
    result.to_html(tmp_path / "page.html", X=X)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert not any(word in page for word in ("Smith", "Jones", "astronaut", "7105", "each site"))
    assert "nurse" in page and ">age<" in page and "over the groups" in page
    result.to_html(tmp_path / "page.html", by=patient)
    assert "at each site" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("is_leaky", [True, False])
def test_the_audit_finds_chance_where_resampling_has_moved_it(is_leaky):
    smote = pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0)
    inside = pytest.importorskip("imblearn.pipeline").make_pipeline(smote, KNeighborsClassifier())

    def analysis(X, y):
        if is_leaky:
            return ms.cross_val_score(KNeighborsClassifier(), *smote.fit_resample(X, y)).mean()
        return ms.cross_val_score(inside, X, y).mean()

    def by_hand(X, y):
        X, y = smote.fit_resample(X, y)
        return np.mean(ms.cross_val_predict(KNeighborsClassifier(), X, y) == y)

    X, y = RNG.normal(size=(200, 8)), (np.arange(200) < 20).astype(int)
    audit = ex.audit_leakage(analysis, X, y, scoring="accuracy", n_permutations=5, random_state=0)
    assert audit.leaks == is_leaky and audit.chance == pytest.approx(0.5 if is_leaky else 0.9, abs=0.02)
    with pytest.raises(ValueError, match="if the procedure balances them"):
        ex.audit_leakage(by_hand, X, y, scoring="accuracy", n_permutations=5, random_state=0)


def test_a_gain_stays_within_the_range():
    X = RNG.normal(size=(60, 30)) + 0.9 * COIN[:60, None]
    curve = ex.learning_curve(
        GaussianNB(), X, COIN[:60], sizes=[4, 8, 48], scoring="accuracy", random_state=0, allow="preselected_features"
    )
    assert curve.summary()["estimate"][-1] + curve.gain("accuracy", factor=100).high <= 1 + 1e-12


def test_explain_tells_of_all_that_moved_the_estimate():
    result = ex.Evaluation.from_predictions(ILL, y_proba=RNG.random(240), groups=PATIENT)
    assert "combined by their mean" in result.per_group().estimate("roc_auc").explain()
    assert "prevalence of 0.01" in result.estimate("ppv", prevalence=0.01).explain()
    assert "beta=2" in result.estimate("fbeta", beta=2).explain()


@pytest.mark.parametrize("form", ["one date missing", "written dates", "a panel", "a panel in the index"])
def test_dated_rows_are_refused_in_any_form(form):
    X, y = pd.DataFrame(WALKS).add_prefix("x").assign(date=DAYS), WALK
    if form == "one date missing":
        X["date"] = X["date"].mask(X.index == 5)
    elif form == "written dates":
        X["date"] = DAYS.strftime("%m/%d/%Y")
    else:
        X = X.assign(date=np.tile(DAYS[:60], 5), shop=np.repeat(list("abcde"), 60))
        X = X.set_index(["shop", "date"]) if "index" in form else X
    order = np.random.default_rng(0).permutation(300)
    with pytest.raises(ValueError, match="looks like a time series"):
        ex.evaluate(DummyRegressor(), X.iloc[order], y[order])


def test_neither_the_levels_of_series_nor_missing_dates_are_time():
    rng, shop = np.random.default_rng(0), np.arange(500) // 25
    X = pd.DataFrame({"shop": shop, "date": np.tile(DAYS[:25], 20), "x": rng.normal(size=500)})
    y, order = 3 * rng.normal(size=20)[shop] + rng.normal(size=500), rng.permutation(500)
    is_undated = rng.random(300) < 0.08
    undated = pd.DataFrame({"date": DAYS.where(~is_undated), "x": rng.normal(size=300)})
    is_ill = is_undated | (np.arange(300) % 50 == 0)
    found = [*ex.check_leakage(X.iloc[order], y[order]), *ex.check_leakage(undated, is_ill)]
    assert "time_order" not in [finding.code for finding in found]


def test_a_date_of_birth_is_no_time():
    age = np.random.default_rng(0).uniform(2, 16, 300)
    X = pd.DataFrame({"birth_date": DAYS[0] - pd.to_timedelta((age * 365).round(), "D"), "age": age})
    assert not ex.evaluate(DummyRegressor(), X, 6 * age + 5 * np.diff(WALK, prepend=0)).findings


def test_copies_are_kept_together_within_strata_and_in_a_kernel():
    X, y = NOISE[COPIES, :6], COIN[COPIES]
    for result in (
        ex.evaluate(KNeighborsClassifier(1), X, y, strata=y, random_state=0),
        ex.evaluate(KNeighborsClassifier(1, metric="precomputed"), pairwise_distances(X), y, random_state=0),
    ):
        assert not result.leaks and result.estimate("accuracy").estimate < 0.7


def test_a_forest_shows_its_training_rows_in_any_order():
    X, y = np.random.default_rng(0).normal(size=(1000, 6)), np.arange(1000) % 2
    for table, expected in ((X, [1, 0, 0, 0, 0]), (X.round(1), [0] * 5), (np.exp(X.round(1)), [0] * 5)):
        model, parts = RandomForestClassifier(20).fit(table[:200], y[:200]), np.arange(1000).reshape(5, -1)[:, ::-1]
        assert [len(ex.evaluate(model, table[rows], y[rows], cv="prefit").leaks) for rows in parts] == expected


def test_folds_of_one_row_give_no_auc_however_they_are_listed():
    result = ex.evaluate(DummyClassifier(), NOISE[:, :2], COIN, cv=ms.ShuffleSplit(200, test_size=1, random_state=0))
    with pytest.warns(ex.exceptions.UndefinedMeasureWarning, match="each fold holds one class"):
        assert np.isnan(result.estimate("roc_auc").estimate)


def test_weights_that_a_scorer_was_made_with_follow_their_rows():
    amounts, folds = np.exp(NOISE[:, 5]), ms.KFold(2, shuffle=True, random_state=0)
    scoring = {"by amount": make_scorer(accuracy_score, sample_weight=amounts)}
    result = ex.evaluate(GaussianNB(), NOISE[:, :2], COIN, cv=folds, scoring=scoring)
    predicted = ms.cross_val_predict(GaussianNB(), NOISE[:, :2], COIN, cv=folds)
    by_hand = [accuracy_score(COIN[b], predicted[b], sample_weight=amounts[b]) for _, b in folds.split(COIN)]
    assert result.scores("by amount") == pytest.approx(by_hand) and result.estimate("by amount").low < np.mean(by_hand)
