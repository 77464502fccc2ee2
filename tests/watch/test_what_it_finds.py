"""Each leak is found at its line, and its honest score is that of the honest code."""

import inspect

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import sparse, stats
from sklearn import model_selection as ms
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_diabetes, load_digits
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.feature_selection import SelectFromModel, SelectKBest, chi2, f_classif
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, get_scorer, mean_absolute_error, r2_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.semi_supervised import LabelSpreading
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

import sklearn_evalx as ex
from tests.helpers import two_classes

pytestmark = pytest.mark.filterwarnings("ignore")
RNG = np.random.default_rng(0)
NOISE, Y = RNG.normal(size=(60, 800)), np.arange(60) % 2
FRAME = pd.DataFrame(NOISE).add_prefix("gene")
X_REAL, Y_REAL = two_classes(200, columns=6)
HONEST = ms.cross_val_score(make_pipeline(SelectKBest(k=20), GaussianNB()), NOISE, Y).mean()


def here():
    return inspect.currentframe().f_back.f_lineno


def codes(watched):
    return sorted(watched.leaks["code"])


def by_hand(X, y, model=None):
    scores = []
    for train, test in ms.StratifiedKFold(5).split(X, y):
        fitted = (model or GaussianNB()).fit(X[train], y[train])
        scores.append(np.mean(fitted.predict(X[test]) == y[test]))
    return np.mean(scores)


SCORING = {
    "cross_val_score": lambda X: ms.cross_val_score(GaussianNB(), X, Y).mean(),
    "in threads": lambda X: ms.cross_val_score(GaussianNB(), X, Y, n_jobs=2).mean(),
    "cross_validate": lambda X: ms.cross_validate(GaussianNB(), X, Y, scoring=["accuracy"])["test_accuracy"].mean(),
    "cross_val_predict": lambda X: accuracy_score(Y, ms.cross_val_predict(GaussianNB(), X, Y)),
    "by hand": lambda X: by_hand(X, Y),
    "in a frame": lambda X: ms.cross_val_score(GaussianNB(), pd.DataFrame(X, dtype="float32"), list(Y)).mean(),
}


@pytest.mark.parametrize("scoring", SCORING)
def test_selection_before_cross_validation(scoring):
    with ex.watch() as watched, parallel_config("threading"):
        chosen, line = SelectKBest(k=20).fit_transform(NOISE, Y), here()
        reported = SCORING[scoring](chosen)
    (leak,) = watched.leaks
    assert leak == {
        "code": "preselected_features",
        "file": leak["file"],
        "line": line,
        "step": "SelectKBest",
        "measure": "accuracy",
        "reported": pytest.approx(reported),
        "honest": pytest.approx(HONEST),
    }
    (result,) = watched.evaluations
    assert leak["file"].endswith("test_what_it_finds.py") and result.estimate("accuracy").estimate == pytest.approx(
        reported
    )
    assert "preselected_features" in [finding.code for finding in result.leaks]


def top(strengths):
    return np.argsort(strengths)[-20:]


PICKS = {
    "get_support": lambda X, y: np.flatnonzero(SelectKBest(k=20).fit(X, y).get_support()),
    "scores_": lambda X, y: top(SelectKBest(k=1).fit(X, y).scores_),
    "f_classif": lambda X, y: top(f_classif(X, y)[0]),
    "t test": lambda X, y: top(-stats.ttest_ind(X[y == 0], X[y == 1]).pvalue),
    "corrwith": lambda X, y: top(pd.DataFrame(X).corrwith(pd.Series(y)).abs().to_numpy()),
    "numpy": lambda X, y: top(abs((y - y.mean()) @ X / X.std(axis=0))),
}


@pytest.mark.parametrize("pick", PICKS.values(), ids=PICKS)
def test_columns_picked_by_hand(pick):
    with ex.watch() as leaky:
        ms.cross_val_score(GaussianNB(), NOISE[:, pick(NOISE, Y)], Y)
    with ex.watch() as honest:
        for train, test in ms.StratifiedKFold(5).split(NOISE, Y):
            columns = pick(NOISE[train], Y[train])
            GaussianNB().fit(NOISE[train][:, columns], Y[train]).score(NOISE[test][:, columns], Y[test])
    assert codes(leaky) == ["preselected_features"] and leaky.leaks["honest"] == pytest.approx([HONEST])
    assert honest.findings == [] and honest.evaluations[0].estimate("accuracy").estimate == pytest.approx(HONEST)


def test_coefficients_of_scaled_columns_pick_named_ones():
    with ex.watch() as watched:
        names = FRAME.columns[top(abs(Ridge().fit(StandardScaler().fit_transform(FRAME), Y).coef_))]
        train, test = ms.train_test_split(FRAME.assign(y=Y), random_state=0)
        GaussianNB().fit(train[names], train.y).score(test[names], test.y)
    assert watched.leaks["step"] == ["Ridge.coef_"] and watched.leaks["honest"][0] < watched.leaks["reported"][0]


def test_a_final_fit_on_all_rows_is_no_leak():
    with ex.watch() as watched:
        model = make_pipeline(SelectKBest(k=20), GaussianNB())
        ms.cross_val_score(model, NOISE, Y)
        model.fit(NOISE, Y).score(NOISE, Y)
        model[0].get_support()
        ms.cross_val_score(GaussianNB(), NOISE[:, :20], Y)
    assert watched.findings == []


@pytest.mark.parametrize(
    "change",
    [
        lambda Z: PCA(3).fit_transform(Z),
        lambda Z: (Z - Z.mean(axis=0)) / Z.std(axis=0),
        lambda Z: np.column_stack([Z, np.cos(np.arange(60))]),
        lambda Z: Z[:, :5],
        lambda Z: Z.tolist(),
    ],
)
def test_the_trail_leads_through_later_changes(change):
    with ex.watch() as watched:
        ms.cross_val_score(GaussianNB(), change(SelectKBest(k=20).fit_transform(NOISE, Y)), Y)
    assert watched.leaks["step"] == ["SelectKBest"]


def test_documents_and_sparse_matrices():
    documents = [" ".join(f"w{word}" for word in row) for row in RNG.integers(500, size=(60, 40))]
    steps = CountVectorizer(), SelectKBest(chi2, k=50)
    with ex.watch() as watched:
        counts = steps[1].fit_transform(steps[0].fit_transform(documents), Y)
        ms.cross_val_score(MultinomialNB(), counts.toarray(), Y)
    honest = ms.cross_val_score(make_pipeline(*steps, MultinomialNB()), documents, Y).mean()
    assert sparse.issparse(counts) and watched.leaks["honest"] == pytest.approx([honest])


def test_an_encoding_that_is_assigned_to_a_column():
    frame = pd.DataFrame({"town": RNG.integers(100, size=300).astype(str), "size": RNG.normal(size=300)})
    y, frame.loc[::9, "town"] = RNG.normal(size=300), None
    with ex.watch() as watched:
        frame["town"] = TargetEncoder(smooth=0.1).fit(frame[["town"]], y).transform(frame[["town"]])[:, 0]
        X_train, X_test, y_train, y_test = ms.train_test_split(frame, y, random_state=0)
        reported = mean_absolute_error(y_test, Ridge().fit(X_train, y_train).predict(X_test))
    (leak,) = watched.leaks
    assert (leak["code"], leak["measure"], leak["reported"]) == ("encoded_target", "mean_absolute_error", reported)
    assert leak["honest"] > reported


class Centred(TransformerMixin, BaseEstimator):
    def __init__(self, by_class=False):
        self.by_class = by_class

    def fit(self, X, y):
        self.weights_ = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0) if self.by_class else X.std(axis=0)
        return self

    def transform(self, X):
        return (X @ self.weights_)[:, None]


@pytest.mark.parametrize(
    ("step", "found"), [(Centred(True), 1), (Centred(False), 0), (LinearDiscriminantAnalysis(), 1), (PCA(3), 0)]
)
def test_only_a_step_that_uses_the_labels_fails(step, found):
    with ex.watch() as watched:
        ms.cross_val_score(GaussianNB(), step.fit_transform(NOISE, Y), Y)
    assert codes(watched) == ["prefitted_step"] * found and len(watched.findings) == 1


def test_a_frozen_step():
    with ex.watch() as watched:
        ms.cross_val_score(make_pipeline(FrozenEstimator(SelectKBest().fit(NOISE, Y)), GaussianNB()), NOISE, Y)
    assert codes(watched) == ["preselected_features"]


@pytest.mark.parametrize("name", ["SMOTE", "RandomOverSampler"])
def test_oversampling(name):
    sampler, y = getattr(pytest.importorskip("imblearn.over_sampling"), name)(random_state=0), np.arange(200) % 8 == 0
    with ex.watch() as leaky:
        ms.cross_val_score(KNeighborsClassifier(1), *sampler.fit_resample(X_REAL, y), scoring="recall")
    with ex.watch() as honest:
        model = KNeighborsClassifier(1).fit(*sampler.fit_resample(X_REAL[:150], y[:150]))
        model.score(X_REAL[150:], y[150:])
    (leak,) = leaky.leaks
    assert leak["code"] == "synthetic_rows" and leak["honest"] < leak["reported"] - 0.3 and honest.findings == []


@pytest.mark.skipif("X_val" not in inspect.signature(HistGradientBoostingClassifier.fit).parameters, reason="from 1.7")
@pytest.mark.parametrize("has_test_set", [False, True])
def test_early_stopping(has_test_set):
    X, y = X_REAL, Y_REAL
    with ex.watch() as watched:
        model = HistGradientBoostingClassifier(early_stopping=True).fit(
            X[:100], y[:100], X_val=X[100:150], y_val=y[100:150]
        )
        model.score(X[100:150], y[100:150])
        if has_test_set:
            model.score(X[150:], y[150:])
    assert codes(watched) == ["early_stopping_leak"] * (not has_test_set) and np.isfinite(watched.leaks["honest"]).all()


def search():
    return ms.GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3, 7, 9]}, cv=3)


def test_tuning():
    nested = ms.cross_val_score(search(), X_REAL, Y_REAL).mean()
    with ex.watch() as reused:
        ms.cross_val_score(search().fit(X_REAL, Y_REAL).best_estimator_, X_REAL, Y_REAL)
    with ex.watch() as best_alone:
        reported = search().fit(X_REAL, Y_REAL).best_score_
    with ex.watch() as honest:
        for train, test in ms.KFold(3).split(X_REAL):
            tuned = search().fit(X_REAL[train], Y_REAL[train])
            assert tuned.best_score_ > 0.5
            model = KNeighborsClassifier(**tuned.best_params_).fit(X_REAL[train], Y_REAL[train])
            model.score(X_REAL[test], Y_REAL[test])
    assert codes(reused) == codes(best_alone) == ["tuned_on_test"] and honest.findings == []
    assert reused.leaks["honest"] == pytest.approx([nested]) and best_alone.leaks["reported"] == [reported]


@pytest.mark.parametrize("final_rows", [slice(100, 150), slice(150, 200)])
def test_tuning_in_a_loop(final_rows):
    def fitted(k):
        return KNeighborsClassifier(k).fit(X_REAL[:100], Y_REAL[:100])

    with ex.watch() as watched:
        best = max(range(1, 20, 2), key=lambda k: fitted(k).score(X_REAL[100:150], Y_REAL[100:150]))
        fitted(best).score(X_REAL[final_rows], Y_REAL[final_rows])
    assert [finding.code for finding in watched.findings] == ["tuned_on_test"] * (final_rows.start == 100)


def test_the_best_of_many_seeds_is_corrected():
    with ex.watch() as watched:
        models = (DecisionTreeClassifier(max_features=1, random_state=s).fit(NOISE[:30], Y[:30]) for s in range(60))
        reported = max(model.score(NOISE[30:], Y[30:]) for model in models)
    (leak,) = watched.leaks
    assert (leak["code"], leak["reported"]) == ("winners_curse", reported) and abs(leak["honest"] - 0.5) < 0.12


def test_training_rows_alone():
    with ex.watch() as alone:
        DecisionTreeClassifier().fit(NOISE, Y).score(NOISE, Y)
    with ex.watch() as beside:
        model = DecisionTreeClassifier().fit(NOISE[:40], Y[:40])
        model.score(NOISE[:40], Y[:40])
        get_scorer("roc_auc")(model, NOISE[40:], Y[40:])
    assert codes(alone) == ["row_overlap"] and alone.leaks["honest"][0] < 0.75 and beside.findings == []


def test_discrete_rows_that_match_by_chance():
    X, y = RNG.integers(2, size=(400, 4)), RNG.integers(2, size=400)
    with ex.watch() as watched:
        selector = SelectKBest(k=2).fit(X[:300], y[:300])
        GaussianNB().fit(selector.transform(X[:300]), y[:300]).score(selector.transform(X[300:]), y[300:])
    assert watched.findings == []


def test_subjects_on_both_sides():
    subject = np.arange(240) // 6
    X, y = RNG.normal(size=(40, 10))[subject] + RNG.normal(size=(240, 10)) / 4, subject % 2
    with ex.watch() as leaky:
        ms.cross_val_score(KNeighborsClassifier(1), X, y, cv=ms.KFold(shuffle=True, random_state=0))
    with ex.watch() as honest:
        ms.cross_val_score(KNeighborsClassifier(1), X, y, groups=subject, cv=ms.GroupKFold())
    (leak,) = leaky.leaks
    assert (
        leak["honest"] < 0.75 < leak["reported"]
        and honest.findings == []
        and "40 groups" in repr(honest.evaluations[0])
    )


@pytest.mark.parametrize("shift", [0, 6])
def test_a_scaler_fitted_anew_fails_only_if_that_matters(shift):
    X = X_REAL + shift * (np.arange(200) >= 120)[:, None]
    y = X.sum(axis=1)
    with ex.watch() as watched:
        model = Ridge().fit(StandardScaler().fit_transform(X[:120]), y[:120] + np.cos(np.arange(120)) * 3)
        r2_score(y[120:] + np.cos(np.arange(80)) * 3, model.predict(StandardScaler().fit_transform(X[120:])))
    assert [(finding.code, finding.is_leak) for finding in watched.findings] == [("refitted_on_test", bool(shift))]


def test_scaling_before_the_split_is_minor_and_the_measure_is_the_script_s():
    with ex.watch() as watched:
        X_train, X_test, y_train, y_test = ms.train_test_split(StandardScaler().fit_transform(X_REAL), Y_REAL)
        auc = roc_auc_score(y_test, LogisticRegression().fit(X_train, y_train).predict_proba(X_test)[:, 1])
    (finding,) = watched.findings
    assert not finding.is_leak and f"ROC AUC {auc:.3f} as written" in finding.message and not len(watched.leaks)
    assert watched.evaluations[0].estimate("roc_auc").estimate == pytest.approx(auc)


def test_allow_and_its_misspelling():
    with ex.watch(allow="row_overlap") as watched:
        GaussianNB().fit(NOISE, Y).score(NOISE, Y)
    assert not len(watched.leaks) and watched.findings[0].status == "allowed"
    with pytest.raises(ValueError, match="Did you mean 'tuned_on_test'"), ex.watch(allow=["tuned_on_tests"]):
        pass


def test_silence_says_what_was_not_seen(monkeypatch):
    fitted = GaussianNB().fit(NOISE, Y)
    with ex.watch() as unseen:
        fitted.score(NOISE, Y)
    monkeypatch.setattr("sklearn_evalx._watch._costs.SECONDS", 0)
    with ex.watch() as hurried:
        ms.cross_val_score(GaussianNB(), SelectKBest().fit_transform(NOISE, Y), Y)
    unseen, hurried = (" ".join(repr(each).split()) for each in (unseen, hurried))
    assert "No score was seen" in unseen and "fitted where it could not be seen" in unseen
    assert "honest score was not measured: it would take" in hurried and "raw rows: 1 of 1" in hurried


def test_the_best_model_of_a_loop_is_reported_anew():
    with ex.watch() as watched:
        models = [KNeighborsClassifier(k).fit(X_REAL[:100], Y_REAL[:100]) for k in (9, 1, 2, 100)]
        best = max(models, key=lambda model: model.score(X_REAL[100:], Y_REAL[100:]))
        best.score(X_REAL[100:], Y_REAL[100:])
    assert codes(watched) == ["tuned_on_test"]


class MeanByTown(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        self.means_ = y.groupby(X["town"]).mean()
        return self

    def transform(self, X):
        return X["town"].map(self.means_).fillna(0.5).to_frame()


def test_rows_that_a_step_makes_equal_and_labels_in_a_series():
    frame, y = (
        pd.DataFrame({"town": RNG.integers(150, size=300), "size": RNG.normal(size=300)}),
        pd.Series(np.arange(300) % 2),
    )
    with ex.watch() as watched:
        by_hand(MeanByTown().fit_transform(frame, y).to_numpy(), y.to_numpy())
    honest = ms.cross_val_score(make_pipeline(MeanByTown(), GaussianNB()), frame, y).mean()
    assert watched.leaks["step"] == ["MeanByTown"] and watched.leaks["honest"] == pytest.approx([honest])


def test_documents_in_a_column():
    frame = pd.DataFrame(
        {"y": Y, "text": [" ".join(f"w{word}" for word in row) for row in RNG.integers(500, size=(60, 40))]}
    )
    with ex.watch() as watched:
        chosen = SelectKBest(chi2, k=50).fit_transform(CountVectorizer().fit_transform(frame.text), frame.y)
        ms.cross_val_score(MultinomialNB(), chosen, frame.y)
    assert watched.leaks["honest"][0] < 0.7 < watched.leaks["reported"][0] and "Lost" not in repr(watched)


def test_tests_of_some_columns_one_by_one():
    with ex.watch() as watched:
        pvalues, line = [stats.mannwhitneyu(NOISE[Y == 0, j], NOISE[Y == 1, j]).pvalue for j in range(400)], here()
        ms.cross_val_score(GaussianNB(), NOISE[:, np.argsort(pvalues)[:15]], Y)
    (leak,) = watched.leaks
    assert (leak["step"], leak["line"]) == ("mannwhitneyu", line) and leak["honest"] < leak["reported"] - 0.15


def test_strong_columns_after_a_look_at_the_correlations():
    frame = FRAME.iloc[:, :12] + np.outer(Y, np.arange(12) < 3) * 3
    with ex.watch() as watched:
        frame.assign(y=Y).corr()
        ms.cross_val_score(GaussianNB(), frame[["gene0", "gene1", "gene2"]], Y)
    assert watched.findings == []


def test_a_training_score_by_hand():
    with ex.watch() as scored:
        fitted = DecisionTreeClassifier().fit(NOISE, Y).predict(NOISE)
        assert np.mean(fitted == Y) == 1
    with ex.watch() as drawn:
        DecisionTreeClassifier().fit(NOISE, Y).predict(NOISE)
    assert codes(scored) == ["row_overlap"] and drawn.findings == []


def test_a_selector_around_a_fitted_model():
    with ex.watch() as watched:
        chosen = SelectFromModel(Ridge().fit(NOISE, Y), prefit=True, max_features=20).transform(NOISE)
        ms.cross_val_score(GaussianNB(), chosen, Y)
    honest = ms.cross_val_score(make_pipeline(SelectFromModel(Ridge(), max_features=20), GaussianNB()), NOISE, Y)
    assert watched.leaks["honest"] == pytest.approx([honest.mean()])


def test_nested_cross_validation_by_hand():
    with ex.watch() as watched:
        for train, test in ms.KFold(3).split(NOISE):
            X, y = NOISE[train], Y[train]
            best = max((1, 3, 5, 7), key=lambda k, X=X, y=y: ms.cross_val_score(KNeighborsClassifier(k), X, y).mean())
            KNeighborsClassifier(best).fit(X, y).score(NOISE[test], Y[test])
    assert watched.findings == []


def test_the_scores_that_pls_keeps_are_its_output():
    with ex.watch() as watched:
        line, scores = here(), PLSRegression(2).fit(NOISE, Y).x_scores_
        ms.cross_val_score(GaussianNB(), scores, Y)
    (leak,) = watched.leaks
    folds = ms.StratifiedKFold(5).split(NOISE, Y)
    fits = [(PLSRegression(2).fit(NOISE[a], Y[a]), a, b) for a, b in folds]
    honest = [GaussianNB().fit(p.transform(NOISE[a]), Y[a]).score(p.transform(NOISE[b]), Y[b]) for p, a, b in fits]
    assert (leak["step"], leak["line"], leak["honest"]) == ("PLSRegression", line, pytest.approx(np.mean(honest)))


def test_the_cost_is_that_of_the_best_model():
    with ex.watch() as watched:
        chosen = SelectKBest(k=20).fit_transform(NOISE, Y)
        ms.cross_val_score(DecisionTreeClassifier(max_depth=1), chosen, Y)
        best = ms.cross_val_score(GaussianNB(), chosen, Y).mean()
    (leak,) = watched.leaks
    assert (leak["reported"], leak["honest"]) == pytest.approx((best, HONEST))


def test_validation_and_test_rows_on_one_line_are_two_scores():
    with ex.watch() as watched:
        X, X_test, y, y_test = ms.train_test_split(X_REAL, Y_REAL, random_state=0)
        X, X_val, y, y_val = ms.train_test_split(X, y, random_state=0)
        model = GaussianNB().fit(X, y)
        scores = [model.score(*rows) for rows in ((X_val, y_val), (X_test, y_test))]
    assert [each.estimate("accuracy").estimate for each in watched.evaluations] == pytest.approx(scores)


def test_an_outer_watch_sees_what_an_inner_one_saw():
    with ex.watch() as outer, ex.watch() as inner:
        ms.cross_val_score(GaussianNB(), SelectKBest(k=20).fit_transform(NOISE, Y), Y)
    assert codes(outer) == codes(inner) == ["preselected_features"]


def test_a_lucky_seed_is_no_cost_of_scaling():
    X, y = load_digits(return_X_y=True)
    with ex.watch() as watched:
        np.random.seed(12)  # noqa: NPY002
        X, X_test, y, y_test = ms.train_test_split(StandardScaler().fit_transform(X), y, random_state=0, test_size=0.5)
        ExtraTreeClassifier().fit(X, y).score(X_test, y_test)
    assert not watched.leaks and [each.code for each in watched.findings] == ["preprocessed_before_split"]


def test_thresholds_that_are_tried_on_the_test_rows_are_corrected():
    with ex.watch() as watched:
        X, X_test, y, y_test = ms.train_test_split(NOISE[:, :3], Y, random_state=0, test_size=0.5)
        risk = GaussianNB().fit(X, y).predict_proba(X_test)[:, 1]
        max(accuracy_score(y_test, risk > cut) for cut in risk)
    (finding,) = watched.findings
    assert finding.code == "winners_curse" and "thresholds were tried" in finding.message


def inflation_factors(X, y):
    for column in X:
        Ridge(0).fit(X.drop(columns=column), X[column]).score(X.drop(columns=column), X[column])
    ms.cross_val_score(DecisionTreeRegressor(), X, y)


def optimism(X, y):
    Ridge().fit(X, y).score(X, y)
    for rows in np.random.default_rng(0).integers(len(y), size=(20, len(y))):
        model = Ridge().fit(X.iloc[rows], y.iloc[rows])
        model.score(X.iloc[rows], y.iloc[rows]) - model.score(X, y)


def seeds(X, y):
    X, X_test, y, y_test = ms.train_test_split(X, y, random_state=0)
    np.mean([ExtraTreesRegressor(3, random_state=seed).fit(X, y).score(X_test, y_test) for seed in range(30)])


def panel(X, y):
    rng, (firm, year) = np.random.default_rng(0), np.divmod(np.arange(400), 20)
    X = pd.DataFrame({"firm": firm, "year": 2000 + year, "size": rng.normal(size=20)[firm], "other": rng.random(400)})
    y = 5 * rng.normal(size=20)[firm] + rng.normal(size=400)
    ExtraTreesRegressor(5).fit(X[year < 15], y[year < 15]).score(X[year >= 15], y[year >= 15])


@pytest.mark.parametrize("script", [inflation_factors, optimism, seeds, panel])
def test_right_practice_that_looks_like_a_leak_passes(script):
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    with ex.watch() as watched:
        script(X, y)
    assert codes(watched) == []


@pytest.mark.parametrize("pick", [np.argmax, np.argmin])
def test_the_best_of_many_splits(pick):
    def score(seed):
        X, X_test, y, y_test = ms.train_test_split(NOISE[:, :3], Y, random_state=seed)
        return GaussianNB().fit(X, y).score(X_test, y_test)

    with ex.watch() as watched:
        scores = [score(seed) for seed in range(40)]
        score(int(pick(scores)))
    expected = [(max(scores), pytest.approx(np.mean(scores)))] * (pick is np.argmax)
    assert [(leak["reported"], leak["honest"]) for leak in watched.leaks] == expected


def test_columns_that_rise_with_the_target():
    with ex.watch() as watched:
        correlations = FRAME.corrwith(pd.Series(Y))
        ms.cross_val_score(GaussianNB(), FRAME.loc[:, correlations > 0.25], Y)
    (leak,) = watched.leaks
    assert leak["reported"] > 0.85 and leak["honest"] < 0.65


def test_a_z_score_by_hand_after_the_split_keeps_the_trail():
    with ex.watch() as watched:
        chosen = NOISE[:, top(f_classif(NOISE, Y)[0])]
        X, X_test, y, y_test = ms.train_test_split(chosen, Y, random_state=0, test_size=0.5)
        X, X_test = ((each - X.mean(axis=0)) / X.std(axis=0) for each in (X, X_test))
        LogisticRegression().fit(X, y).score(X_test, y_test)
    X, X_test, y, y_test = ms.train_test_split(NOISE, Y, random_state=0, test_size=0.5)
    honest = make_pipeline(SelectKBest(k=20), StandardScaler(), LogisticRegression()).fit(X, y).score(X_test, y_test)
    assert [(leak["code"], leak["honest"]) for leak in watched.leaks] == [("preselected_features", honest)]


def test_a_step_that_learns_nothing_is_replayed():
    documents = [" ".join(f"w{word}" for word in np.flatnonzero(row > 1)) for row in NOISE]
    steps = HashingVectorizer(n_features=512, alternate_sign=False), SelectKBest(chi2, k=20)
    with ex.watch() as watched:
        ms.cross_val_score(MultinomialNB(), steps[1].fit_transform(steps[0].transform(documents), Y), Y)
    honest = ms.cross_val_score(make_pipeline(*steps, MultinomialNB()), documents, Y).mean()
    assert watched.leaks["honest"] == pytest.approx([honest])


def test_rows_whose_labels_were_hidden_are_held_out():
    is_hidden = np.arange(200) % 4 > 0
    with ex.watch() as watched:
        LabelSpreading().fit(X_REAL, np.where(is_hidden, -1, Y_REAL)).score(X_REAL[is_hidden], Y_REAL[is_hidden])
        GaussianNB().fit(X_REAL, Y_REAL, sample_weight=1.0 - is_hidden).score(X_REAL[is_hidden], Y_REAL[is_hidden])
    assert not watched.findings and len(watched.evaluations) == 2


def test_a_calibrated_model_s_test_serves_the_model_inside():
    xgboost = pytest.importorskip("xgboost")
    train, valid, test = ((X_REAL[start::3], Y_REAL[start::3]) for start in range(3))
    with ex.watch() as watched:
        model = xgboost.XGBClassifier(n_estimators=20, early_stopping_rounds=3)
        model.fit(*train, eval_set=[valid], verbose=False).score(*valid)
        CalibratedClassifierCV(FrozenEstimator(model)).fit(*valid).score(*test)
    assert not watched.leaks


@pytest.mark.parametrize("is_honest", [False, True])
def test_folds_that_are_scaled_by_hand_keep_the_trail(is_honest):
    with ex.watch() as watched:
        chosen = top(f_classif(NOISE, Y)[0])
        for train, test in ms.StratifiedKFold(5).split(NOISE, Y):
            chosen = top(f_classif(NOISE[train], Y[train])[0]) if is_honest else chosen
            mean, sd = NOISE[train][:, chosen].mean(axis=0), NOISE[train][:, chosen].std(axis=0)
            model = GaussianNB().fit((NOISE[train][:, chosen] - mean) / sd, Y[train])
            model.score((NOISE[test][:, chosen] - mean) / sd, Y[test])
    assert watched.leaks["honest"] == pytest.approx([] if is_honest else [HONEST])
