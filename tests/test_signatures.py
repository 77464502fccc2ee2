"""StabilitySelector, the simplest candidate, the final model, and the habits of wide data."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor, StackingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import sklearn_evalx as ex
from sklearn_evalx._selection import _stability

RNG = np.random.default_rng(0)
NOISE, Y = RNG.normal(size=(60, 200)), np.arange(60) % 2
SIGNS = np.array([1, 1, -1, -1])
X = NOISE + np.pad(SIGNS, (0, 196)) * 2 * Y[:, None]
SIGNAL = X[:, :4] @ SIGNS


@pytest.mark.filterwarnings("ignore:No features were selected")
@parametrize_with_checks([ex.StabilitySelector(random_state=0)])
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "y",
    [
        Y,
        np.array(["a", "b"])[Y],
        SIGNAL,
        np.column_stack([SIGNAL, NOISE[::-1, 9]]),
        ex.survival_target(np.exp(-SIGNAL), np.arange(60) % 5 > 0),
    ],
)
def test_it_finds_the_planted_columns_and_their_directions(y):
    selector = ex.StabilitySelector(fdr=0.02, random_state=0).fit(X, y)
    rows = sorted((row["feature"], row["direction"]) for row in selector.summary() if row["selected"])
    assert set(rows) >= set(zip(["x0", "x1", "x2", "x3"], SIGNS)) and len(rows) <= 5 and selector.stability_.low > 0


def test_the_q_values_are_near_those_of_benjamini_and_hochberg():
    weak = NOISE + 0.9 * (np.arange(200) < 20) * Y[:, None]
    expected = stats.false_discovery_control(f_classif(weak, Y)[1])
    found = ex.StabilitySelector(n_permutations=999, random_state=0).fit(weak, Y).qvalues_
    assert found[expected < 0.5] == pytest.approx(1.2 * expected[expected < 0.5], rel=0.2, abs=0.005)


def test_replicates_are_no_evidence():
    patient, found, by_row = np.arange(60).repeat(4), 0, 0
    for seed in range(10):
        noise = np.random.default_rng(seed).normal(size=(60, 200))[patient]
        selector = ex.StabilitySelector(random_state=seed).fit(noise, Y[patient], groups=patient)
        assert selector.stability_.low < 0 < selector.stability_.high
        found += selector.support_.any()
        by_row += ex.StabilitySelector(random_state=seed).fit(noise, Y[patient]).support_.any()
    assert found <= 3 and by_row == 10


def test_replicates_of_paired_samples_are_no_evidence():
    sample, found = RNG.permutation(120) // 3, 0  # each patient has two, of which one is the tumour
    for seed in range(10):
        noise = np.random.default_rng(seed).normal(size=(40, 100))[sample]
        noise[:, 0] += 3 * (sample % 2)
        groups = pd.DataFrame({"patient": sample // 2, "sample": sample})
        kept = ex.StabilitySelector(random_state=seed).fit(noise, sample % 2, groups).support_
        assert kept[0]
        found += kept[1:].sum()
    assert found <= 5


def test_a_trait_of_the_patient_is_found_although_the_target_varies_between_visits():
    patient = np.arange(180) // 3
    y = SIGNAL[patient] + 5 * np.random.default_rng(0).normal(size=180)
    assert ex.StabilitySelector(random_state=0).fit(X[patient], y, patient).support_[:4].all()


@pytest.mark.parametrize(
    ("steps", "declared", "message"),
    [
        ([SelectKBest(k=20)], {}, "follows SelectKBest"),
        ([PLSRegression(3)], {}, "follows PLSRegression"),
        ([], {"groups": np.column_stack(np.divmod(np.arange(60), 6))}, "two ways"),
        ([], {"time": np.arange(60) // 3, "series": np.arange(60) % 3}, "two ways"),
    ],
)
def test_what_would_make_noise_look_real_is_refused(steps, declared, message):
    with pytest.raises(ValueError, match=message):
        ex.evaluate(make_pipeline(*steps, ex.StabilitySelector(), Ridge()), X, SIGNAL, cv=2, **declared)


def test_whole_numbers_are_amounts_for_a_regressor():
    y, selector = np.round(SIGNAL / 2), ex.StabilitySelector(random_state=0)
    expected = clone(selector).fit(X, y + 0.5).qvalues_
    assert ex.PipelineSafeSelector(selector, Ridge()).fit(X, y).selector_.qvalues_ == pytest.approx(expected)
    final = ex.evaluate(make_pipeline(selector, Ridge()), X, y, cv=2, refit=True).final_model()
    assert final[0].qvalues_ == pytest.approx(expected)


def test_an_empty_signature_predicts_the_kaplan_meier_risk():
    linear_model, curves = (pytest.importorskip(f"sksurv.{name}") for name in ("linear_model", "nonparametric"))
    times, events = np.exp(NOISE[::-1, 0]), np.arange(60) % 5 > 0
    model = ex.PipelineSafeSelector(ex.StabilitySelector(fdr=1e-3), linear_model.CoxPHSurvivalAnalysis(1))
    result = ex.evaluate(
        model, NOISE, ex.survival_target(times, events), cv=[(np.arange(40), np.arange(40, 60))], horizon=1
    )
    steps, surviving = curves.kaplan_meier_estimator(events[:40], times[:40])
    risk = np.full(20, 1 - surviving[steps <= 1][-1])
    expected = ex.metrics.time_brier(ex.survival_target(times[40:], events[40:]), risk, horizon=1)
    assert result.estimate("time_brier").estimate == pytest.approx(expected)


def test_a_signature_in_a_column_transformer_is_reported(tmp_path):
    frame = pd.DataFrame(X).add_prefix("gene")
    columns = make_column_transformer(("passthrough", ["gene0"]), (ex.StabilitySelector(), slice(1, None)))
    ex.evaluate(make_pipeline(columns, GaussianNB()), frame, Y, cv=2, refit=True).to_html(tmp_path / "page.html")
    assert "gene3" in (tmp_path / "page.html").read_text("utf-8").partition("at a false discovery rate of 0.1")[2]


def test_the_size_of_a_network_and_of_a_word():
    def choice(*values):
        results = {"param_p": np.array([*values, 0], dtype=object)[:-1], "params": [{"p": 0}] * 2, "mean_test_score": 0}
        return ex.one_standard_error("p")(results | {"split0_test_score": [0.9, 0.89], "split1_test_score": [0.7, 0.7]})

    assert choice((50, 50), (5,)) == choice("all", 3) == 1
    with pytest.raises(ValueError, match="'sqrt', whose size is unknown"):
        choice(0.9, "sqrt")


@pytest.mark.parametrize("scoring", ["roc_auc", ["roc_auc", "r2"]])
def test_a_regressor_on_sorted_classes_is_tuned_in_stratified_folds(scoring):
    order = np.argsort(Y, kind="stable")
    search = GridSearchCV(PLSRegression(), {"n_components": [1]}, scoring=scoring, refit="roc_auc", cv=3)
    result = ex.evaluate(
        make_pipeline(StandardScaler(), search), X[order], Y[order], task="classification", cv=2, refit=True
    )
    scaled, y = StandardScaler().fit_transform(X[order]), Y[order]
    folds = StratifiedKFold(3).split(scaled, y)
    by_hand = [roc_auc_score(y[b], PLSRegression(1).fit(scaled[a], y[a]).predict(scaled[b])) for a, b in folds]
    assert result.final_model().estimator_[-1].best_score_ == pytest.approx(np.mean(by_hand))


def with_covariates(X, y):
    return np.union1d(np.arange(190, 200), np.argsort(-f_classif(X[:, :190], y)[0])[:5])


def test_forced_columns_do_not_count():
    options = {"n_pairs": 4, "random_state": 0}
    selector = ex.StabilitySelector(with_covariates, **options).fit(NOISE, Y)
    assert selector.support_[190:].all() and selector.stability_.low < 0 and abs(selector.stability_.estimate) < 0.2
    in_parallel = ex.StabilitySelector(with_covariates, n_jobs=2, **options).fit(NOISE, Y)
    assert np.array_equal(in_parallel.qvalues_, selector.qvalues_)


def test_an_empty_signature_predicts_without_skill():
    model = ex.PipelineSafeSelector(ex.StabilitySelector(fdr=1e-6), LogisticRegression())
    result = ex.evaluate(model, NOISE, Y, cv=3, scoring=["roc_auc", "brier"], refit=True)
    assert result.summary()["estimate"] == pytest.approx([0.5, 0.25]) and not len(result.selected_features())
    assert pickle.loads(pickle.dumps(result.final_model())).predict_proba(NOISE[:1]).tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize("is_nested", [False, True])
def test_groups_reach_it(is_nested, monkeypatch):
    seen, shuffles = [], _stability.shuffles
    monkeypatch.setattr(
        _stability, "shuffles", lambda target, groups, *rest: seen.append(groups) or shuffles(target, groups, *rest)
    )
    model = make_pipeline(StandardScaler(), ex.PipelineSafeSelector(ex.StabilitySelector(), GaussianNB()))
    model = GridSearchCV(model, {"pipelinesafeselector__selector__fdr": [0.1, 0.2]}, cv=2) if is_nested else model
    patient = np.arange(60).repeat(2)
    result = ex.evaluate(model, X[patient], Y[patient], groups=patient, cv=2, refit=True)
    assert seen and all(set(np.bincount(groups)) == {2} for groups in seen) and not result.findings
    assert clone(result.final_model()).fit(X, Y).score(X, Y) > 0.9


def test_the_rule_of_one_standard_error():
    folds = np.array([[0.70, 0.80, 0.82, 0.90], [0.72, 0.86, 0.84, 0.80]])  # the best has 0.85 ± 0.05
    results = {"param_k": np.ma.array([1, 2, 4, 8]), "params": [{"k": 0}] * 4, "mean_test_score": folds.mean(axis=0)}
    results |= {f"split{i}_test_score": scores for i, scores in enumerate(folds)}
    assert [ex.one_standard_error("k", simpler=way)(results) for way in ("smaller", "larger")] == [1, 3]


def test_the_final_model_is_named_in_the_report(tmp_path):
    frame = pd.DataFrame(X).add_prefix("gene")
    tuned = GridSearchCV(
        ex.PipelineSafeSelector(estimator=GaussianNB()),
        {"selector__k": [4, 40]},
        refit=ex.one_standard_error("selector__k"),
    )
    stable = make_pipeline(StandardScaler(), ex.StabilitySelector(fdr=0.02), GaussianNB())
    result = ex.evaluate({"tuned": tuned, "stable": stable}, frame, Y, cv=3, refit=True, random_state=0)
    assert result.final_model("tuned").predict_proba(frame) == pytest.approx(
        clone(tuned).fit(frame, Y).predict_proba(frame)
    )
    result.to_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert all(
        text in page
        for text in ("selector__k = 4", "It uses 4 columns", "gene3", "rises with class 1", "against chance")
    )
    result.save(tmp_path / "saved")
    with pytest.raises(ValueError, match="holds none"):
        ex.Evaluation.load(tmp_path / "saved").final_model("tuned")


class LastTwo(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        return self

    def transform(self, X):
        return X[:, -2:]


def test_a_later_step_that_selects_is_counted():
    shrunken = make_pipeline(SelectKBest(k=50), NearestCentroid(shrink_threshold=2))
    result = ex.evaluate({"a": shrunken, "b": make_pipeline(SelectKBest(k=4), LastTwo(), GaussianNB())}, X, Y, cv=2)
    assert sorted(result.selected_features("a")["feature"]) == ["x0", "x1", "x2", "x3"]
    assert result.selected_features("b")["feature"] == ["x2", "x3"]


def test_pls_da():
    labels = np.array(["ill", "well"])[Y]
    result = ex.evaluate(PLSRegression(1), X[:, 3:], labels, task="classification", pos_label="ill", cv=3)
    outputs = [
        (PLSRegression(1).fit(X[a, 3:], Y[a]).predict(X[b, 3:]), Y[b]) for a, b in StratifiedKFold(3).split(X, Y)
    ]
    assert result.scores("roc_auc") == pytest.approx([roc_auc_score(y, output) for output, y in outputs])
    assert result.scores("accuracy") == pytest.approx([np.mean((output >= 0.5) == y) for output, y in outputs])


@pytest.mark.parametrize("labels", [("ill", "well"), (1, 2)])
def test_a_regressor_is_tuned_for_the_class_that_its_scorer_names(labels):
    y, scoring = np.array(labels)[Y], ex.get_scorer("average_precision", pos_label=labels[0])
    search = GridSearchCV(PLSRegression(), {"n_components": [1]}, scoring=scoring, cv=StratifiedKFold(3))
    final = ex.evaluate(search, X, y, task="classification", pos_label=labels[0], cv=2, refit=True).final_model()
    by_hand = [
        average_precision_score(1 - Y[b], -PLSRegression(1).fit(X[a], Y[a]).predict(X[b]))
        for a, b in StratifiedKFold(3).split(X, Y)
    ]
    assert final.best_score_ == pytest.approx(np.mean(by_hand))


def test_a_final_model_that_selects_among_words_has_no_signature():
    frame = pd.DataFrame({"text": [f"w{i % 7} c{y}" for i, y in enumerate(Y)], "age": NOISE[:, 0]})
    words = make_pipeline(CountVectorizer(), SelectKBest(k=2))
    columns = make_column_transformer((words, "text"), (ex.StabilitySelector(), []))
    result = ex.evaluate(make_pipeline(columns, LogisticRegression()), frame, Y, cv=2, refit=True)
    assert result.final_model().score(frame, Y) == 1 and not result._record.models[result.models[0]].signatures


def test_unpaired_rows_leave_the_pairs_their_power():
    patient, y = np.append(np.arange(40) // 2, 20 + np.arange(20)), np.append(Y[:40], np.ones(20))
    columns = 2 * NOISE[::-1][patient] + NOISE + np.outer(y, np.arange(200) < 5) * 2.5
    assert ex.StabilitySelector(random_state=0).fit(columns, y, patient).support_[:5].sum() >= 4


def test_an_imputer_s_own_regressor_sees_no_labels():
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

    model = make_pipeline(IterativeImputer(Ridge()), ex.StabilitySelector(), GaussianNB())
    assert ex.evaluate(model, X[:, :6], Y, cv=2).estimate("accuracy").estimate > 0.9


def test_a_regressor_s_own_early_stopping_is_left_alone():
    model = HistGradientBoostingRegressor(early_stopping=True, min_samples_leaf=3, max_iter=10)
    assert ex.evaluate(model, X[:, :4], Y, task="classification", cv=2).estimate("roc_auc").estimate > 0.8


def test_the_rpd_scorer_prefers_a_model_without_error():
    x = np.arange(20.0)[:, None]
    search = GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [3, 1]}, scoring=ex.get_scorer("rpd"), cv=2)
    with pytest.warns(ex.exceptions.UndefinedMeasureWarning):
        assert search.fit(np.vstack([x, x]), np.tile(x[:, 0] ** 2, 2)).best_params_ == {"n_neighbors": 1}


def test_correlations_and_agreement():
    y, predicted = SIGNAL.round(), (SIGNAL + 3 * NOISE[:, 9]).round()
    result, reference = (
        ex.Evaluation.from_predictions(y, y_pred=predicted, task="regression"),
        stats.pearsonr(y, predicted),
    )
    expected = [
        reference.statistic,
        stats.spearmanr(y, predicted).statistic,
        y.std(ddof=1) / np.mean((y - predicted) ** 2) ** 0.5,
    ]
    table = result.summary(["pearson_r", "spearman_r", "rpd"])
    assert table["estimate"] == pytest.approx(expected) and table["low"][0] == pytest.approx(
        reference.confidence_interval().low, abs=0.05
    )
    lines = sorted(line.get_ydata()[0] for line in result.plot("agreement").axes[0].lines)
    assert lines == pytest.approx(
        (predicted - y).mean() + np.array([-1.96, 0, 1.96]) * (predicted - y).std(ddof=1), abs=1e-3
    )


def test_routing_without_metadata():
    X, y = np.random.default_rng(0).normal(size=(80, 20)), np.arange(80) % 2
    booster = ex.WithValidationSet(make_pipeline(StandardScaler(), HistGradientBoostingClassifier(max_iter=3)))
    models = [ex.PipelineSafeSelector(estimator=LogisticRegression())]
    models += [booster] * ("X_val" in inspect.signature(HistGradientBoostingClassifier.fit).parameters)
    for model in models:
        with config_context(enable_metadata_routing=True):
            assert model.fit(X, y).predict(X).shape == (80,)


def test_an_empty_signature_predicts_every_row_of_a_polars_frame():
    X = pytest.importorskip("polars").DataFrame(np.random.default_rng(0).normal(size=(80, 20)))
    model = ex.PipelineSafeSelector(ex.StabilitySelector(random_state=0), LogisticRegression()).fit(
        X, np.arange(80) % 2
    )
    assert not model.support_.any() and model.predict_proba(X).tolist() == [[0.5, 0.5]] * 80


@pytest.mark.parametrize("where", ["grid", "stack", "sampler"])
def test_a_selector_that_would_take_replicates_as_independent_is_refused(where):
    groups = np.repeat(np.arange(30), 4)
    X, y = np.random.default_rng(0).normal(size=(30, 50))[groups], groups % 3 == 0
    model = ex.PipelineSafeSelector(ex.StabilitySelector(), LogisticRegression())
    if where == "grid":
        model = GridSearchCV(
            ex.PipelineSafeSelector(None, LogisticRegression()), {"selector": [ex.StabilitySelector()]}
        )
    elif where == "stack":
        model = StackingClassifier([("a", model)], cv=2)
    else:
        sampler = pytest.importorskip("imblearn.over_sampling").SMOTE()
        model = pytest.importorskip("imblearn.pipeline").make_pipeline(sampler, model)
    with pytest.raises(ValueError, match="make noise look real"):
        ex.evaluate(model, X, y, groups=groups, cv=3)


def test_a_low_rate_and_a_column_of_text():
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    X = (
        pd.DataFrame(rng.normal(size=(80, 30)) + 5 * np.outer(y, np.eye(30)[0]))
        .add_prefix("g")
        .assign(sex=rng.choice(["m", "f"], 80))
    )

    def with_sex(X, y):
        return ["sex", X.columns[f_classif(X.iloc[:, :-1], y)[0].argmax()]]

    selector = ex.StabilitySelector(with_sex, fdr=0.04, n_pairs=3, random_state=0).fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["g0", "sex"]
