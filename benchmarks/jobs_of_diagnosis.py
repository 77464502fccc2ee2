"""The speed benchmark's jobs for gaps, slices, importance, and the other questions of where and why."""

import warnings
from functools import partial
from pathlib import Path
from tempfile import gettempdir

import numpy as np
import pandas as pd
from fairlearn import metrics as fair
from jobs import Peer, scored_rows
from scipy.special import expit
from sklearn import metrics as sk
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex

given = ex.Evaluation.from_predictions


def _risks(n):
    y, score, _ = scored_rows(n)
    return y, expit(score - 0.5), np.arange(n) % 4


def gaps(n):
    y, risk, by = _risks(n)
    functions = {"selection_rate": fair.selection_rate, "sensitivity": sk.recall_score}
    functions |= {"false_positive_rate": fair.false_positive_rate, "ppv": sk.precision_score}

    def theirs():
        frame = fair.MetricFrame(
            metrics=functions,
            y_true=y,
            y_pred=risk > 0.5,
            sensitive_features=by,
            n_boot=200,
            ci_quantiles=[0.025, 0.975],
        )
        return (frame.by_group - frame.by_group.loc[0])[1:].to_numpy().ravel()

    return lambda: given(y, y_proba=risk).gaps(list(functions), by=by)["difference"], [Peer("fairlearn", theirs)]


def slices(n):
    X, y = make_classification(n, 50, n_informative=10, flip_y=0.1, random_state=0)
    result = given(y, y_proba=GaussianNB().fit(X, y).predict_proba(X))
    return lambda: result.weak_slices(X), [
        Peer("one boosting fit", lambda: HistGradientBoostingClassifier().fit(X, y), None)
    ]


def importance(n, model):
    (X, y), cv = make_classification(n, 15, random_state=0), ex.RepeatedStratifiedCV(5, 1, random_state=0)

    def theirs():
        fits = ((clone(model).fit(X[train], y[train]), test) for train, test in cv.split(X, y))
        tables = [
            permutation_importance(fit, X[test], y[test], scoring="roc_auc", random_state=0) for fit, test in fits
        ]
        return np.sort(np.mean([table.importances_mean for table in tables], axis=0))

    def ours():
        return np.sort(ex.feature_importance(model, X, y, cv=cv, random_state=0)["importance"])

    warnings.filterwarnings("ignore", category=ex.exceptions.EvalxWarning)
    return ours, [Peer("scikit-learn's loop", theirs, 0.05)]


def question(ask, n):
    y, risk, by = _risks(n)
    return lambda: ask(given(y, y_proba=risk), by), []


def learning(n):
    X, y = make_classification(n, random_state=0)
    return lambda: ex.learning_curve(GaussianNB(), X, y, scoring="roc_auc", random_state=0).gain("roc_auc"), []


def case_mix(n):
    X = make_classification(2 * n, random_state=0)[0]
    return lambda: ex.case_mix(X[:n], X[n:]), []


def horizons(n):
    rng = np.random.default_rng(0)
    hazard = np.exp(rng.normal(size=n))
    time, end = rng.exponential(1 / hazard), rng.exponential(2, n)
    y, risks = ex.survival_target(np.minimum(time, end), time < end), -np.expm1(-np.outer(hazard, [0.5, 1, 2]))
    return lambda: repr(given(y, y_proba=risks, horizon=[0.5, 1, 2])), []


def runs(n):
    y, risk, _ = _risks(n)
    noise, (model, run, row) = np.random.default_rng(0).random(10 * n), np.indices((2, 5, n)).reshape(3, -1)
    frame = pd.DataFrame({"y": y[row], "p": (risk[row] + noise) / 2, "model": model, "run": run, "row": row})
    names = {"y_true": "y", "y_proba": "p", "model": "model", "run": "run", "row": "row"}
    return lambda: ex.Evaluation.from_frame(frame, **names).compare("roc_auc"), []


def imputations(n):
    (y, risk, _), rng = _risks(n), np.random.default_rng(0)
    risks = [(risk + rng.random(n)) / 2 for _ in range(10)]
    return lambda: repr(ex.Evaluation.from_imputations([given(y, y_proba=each) for each in risks])), []


def importance_by_columns(n_columns):
    X, y = make_classification(300, n_columns, random_state=0)
    return lambda: ex.feature_importance(LogisticRegression(), X, y, cv=5, random_state=0), []


def report_by_subgroup():
    (y, risk, _), path = _risks(5000), Path(gettempdir(), "evalx.html")
    plain = Peer("the plain page", lambda: given(y, y_proba=risk).to_html(path), None)
    return lambda: given(y, y_proba=risk).to_html(path, by=np.arange(5000) % 20), [plain]


def case_mix_of_categories():
    X = pd.DataFrame(np.random.default_rng(0).integers(50, size=(10_000, 100))).astype(str)
    return lambda: ex.case_mix(X[:5000], X[5000:]), []


JOBS = {
    "to_html, 20 subgroups": report_by_subgroup,
    "case_mix, 10⁴ × 100 of 50 categories": case_mix_of_categories,
    "gaps, 20,000 rows": partial(gaps, 20_000),
    "weak_slices, 10⁵ × 50": partial(slices, 10**5),
    "importance, logistic, 300 × 15": partial(importance, 300, LogisticRegression()),
    "importance, forest, 300 × 15": partial(importance, 300, RandomForestClassifier(30, random_state=0)),
    "importance, logistic, 10⁵ × 15": partial(importance, 10**5, LogisticRegression()),
    "importance, boosting, 20,000 × 15": partial(importance, 20_000, HistGradientBoostingClassifier(max_iter=30)),
}
GROWTH = {
    "gaps": (partial(question, lambda result, by: result.gaps(by=by)), 10**5),
    "confounding": (partial(question, lambda result, by: result.confounding("roc_auc", by=by)), 20_000),
    "recalibrate": (partial(question, lambda result, by: result.recalibrate()), 20_000),
    "weak_slices, 50 columns": (slices, 20_000),
    "feature_importance, 15 columns": (partial(importance, model=LogisticRegression()), 5000),
    "feature_importance, by its columns": (importance_by_columns, 100),
    "learning_curve": (learning, 2000),
    "case_mix": (case_mix, 10_000),
    "three horizons": (horizons, 10_000),
    "five runs of two models": (runs, 20_000),
    "ten imputations": (imputations, 20_000),
}
