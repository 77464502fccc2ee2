"""The coverage of what a clinical paper quotes: survival measures, bands, the next site, and the winner among many.

python benchmarks/clinical.py [--part survival,bands,sites,winner,optimism] [--runs 400]
"""

import argparse
import warnings
from functools import cache

import numpy as np
import pandas as pd
import real_populations as real
from joblib import Parallel, delayed
from scipy.special import expit, logit, ndtr, ndtri
from sklearn.linear_model import LogisticRegression
from studies import evaluation_of
from tables import print_table

import sklearn_evalx as ex
from sklearn_evalx._analysis import _bands
from sklearn_evalx._designs._reading import read_design
from sklearn_evalx._designs._scheme import pooled
from sklearn_evalx._measures._measure import find_measure
from sklearn_evalx._record._record import Model, Record
from sklearn_evalx._record._splits import Splits
from sklearn_evalx._report.pictures._curves import Calibration, Roc
from sklearn_evalx._targets import Hints, Survival

HORIZON, CENSORING = 1.0, {"light": 0.15, "heavy": 1.2}  # 14% and 70% would be censored by the horizon
SURVIVAL = (
    "harrell_c",
    "uno_c",
    "time_auc",
    "time_brier",
    "scaled_brier",
    "observed_expected_ratio",
    "calibration_slope",
)


def followed(rng, n, censoring, competing):
    X = rng.normal(size=(n, 4))
    rates = [
        np.full(n, CENSORING[censoring]),
        0.4 * np.exp(0.6 * (X[:, 0] + X[:, 1])),
        np.full(n, 0.3 if competing else 1e-9),
    ]
    ends = rng.exponential(1 / np.array(rates))
    return X, ex.survival_target(ends.min(axis=0), ends.argmin(axis=0), censored=0)


def risk_of(X):
    return 1 - np.exp(-0.4 * np.exp(0.8 * X))


def exponential_model(X, y, X_new):
    """The risk by the horizon under a constant hazard, by Newton's method."""
    design, coefficients = np.column_stack([np.ones(len(X)), X]), np.zeros(X.shape[1] + 1)
    for _ in range(8):
        expected = y["time"] * np.exp(design @ coefficients)
        coefficients += np.linalg.solve(
            design.T * expected @ design + np.eye(len(coefficients)),
            design.T @ ((y["event"] == 1) - expected) - coefficients,
        )
    return (1 - np.exp(-HORIZON * np.exp(coefficients[0] + X_new @ coefficients[1:]))).clip(1e-9, 1 - 1e-9)


def _values(y, risk):
    held = ex.Evaluation.from_predictions(y, y_proba=risk, horizon=HORIZON, cause=1)._of(None)
    return {name: pooled(held, find_measure(name)).value for name in SURVIVAL}


@cache
def _fixed_truth(censoring, competing):
    X, y = followed(np.random.default_rng(1), 400_000, censoring, competing)
    return _values(y, risk_of(X[:, 0]))


def survival(rng, run):
    for design, n, censoring, competing in [
        *(("test set", n, c, False) for n in (150, 600) for c in CENSORING),
        ("test set", 300, "heavy", True),
        *(("4×5 folds", 200, c, False) for c in CENSORING),
    ]:
        (X, y), cell = (
            followed(rng, n, censoring, competing),
            f"{design}, {n} rows, {censoring}{', competing' if competing else ''}",
        )
        if y["time"].max() < HORIZON:
            continue
        if design == "test set":
            risks = {"a": risk_of(X[:, 0]), "b": risk_of(X[:, 1])}  # equally good
            result, truth = (
                ex.Evaluation.from_predictions(y, y_proba=risks, horizon=HORIZON, cause=1),
                _fixed_truth(censoring, competing),
            )
        else:
            pairs, columns = (
                list(ex.RepeatedStratifiedCV(5, 4, random_state=run).split(X, y)),
                {"a": [0, 2], "b": [1, 3]},
            )
            models = {
                name: Model(
                    {"proba": np.concatenate([exponential_model(X[a][:, own], y[a], X[b][:, own]) for a, b in pairs])},
                    n_columns=2,
                )
                for name, own in columns.items()
            }
            splits, target = Splits.of(pairs, n), Survival.read(y, Hints(horizon=HORIZON))
            result = ex.Evaluation(Record(target, splits, read_design(splits), models, {}))
            X_new, y_new = followed(rng, 30 * n, censoring, competing)
            truth = _values(y_new, exponential_model(X[:, [0, 2]], y, X_new[:, [0, 2]]))
        for name in SURVIVAL:
            own = result.estimate(name, "a")
            yield cell, "coverage", name, own.low <= truth[name] <= own.high
        for name in SURVIVAL[:4]:
            yield cell, "false alarms", name, result.compare(name)["pvalue"][0] < 0.05


def _covered(band, truth, x):
    return np.mean((np.interp(x, band.x, band.low) <= truth) & (truth <= np.interp(x, band.x, band.high)))


def bands(rng, run):
    """The score is normal within classes, so every true curve has a formula. The model is the true one, or fitted."""
    gap, rates, risks = 1.2, np.linspace(0.05, 0.9, 18), np.linspace(0.05, 0.6, 12)
    for design, n, share, size in [
        ("test set", 200, 0.2, 1),
        ("test set", 2000, 0.2, 1),
        ("test set", 400, 0.3, 5),
        ("10×5 folds", 200, 0.3, 1),
    ]:
        groups, cell = np.arange(n) // size, f"{design}, {n} rows{', groups of 5' if size > 1 else ''}"
        y = (rng.random(n // size) < share)[groups].astype(int)
        X = (rng.normal(size=(n, 4)) + rng.normal(size=(n // size, 4))[groups]) / 2**0.5 + np.outer(y, [gap, 0, 0, 0])
        offset, weights = logit(share) - gap**2 / 2, np.array([gap, 0, 0, 0])
        result = ex.Evaluation.from_predictions(
            y, y_proba=expit(offset + X @ weights), groups=groups if size > 1 else None
        )
        if design != "test set":
            pairs = list(ex.RepeatedStratifiedCV(random_state=run).split(X, y))
            proba = np.concatenate([real.linear(X[a], y[a], X[b], 2) for a, b in pairs])
            result, odds = (
                evaluation_of({"": proba}, y, 2, pairs, 4, seed=run),
                logit(real.linear(X, y, np.eye(5, 4, -1), 2)[:, 1]),
            )
            offset, weights = odds[0], odds[1:] - odds[0]
        held, spread = result._of(None), np.linalg.norm(weights)
        shift, cuts = gap * weights[0] / spread, (logit(risks) - offset) / spread
        yield (
            cell,
            "coverage",
            "ROC",
            _covered(Roc().band(held, Roc().curve(held), 0.95), ndtr(shift + ndtri(rates)), rates),
        )
        band = Calibration().band(held, Calibration().curve(held), 0.95)
        inside = (risks > band.x[0]) & (risks < band.x[-1])
        yield (
            cell,
            "coverage",
            "calibration",
            _covered(band, expit(logit(share) + shift * cuts - shift**2 / 2)[inside], risks[inside]),
        )
        by_threshold, tp, fp = (
            _bands.threshold_bands(held, find_measure("brier"), 0.95),
            share * ndtr(shift - cuts),
            (1 - share) * ndtr(-cuts),
        )
        yield (
            cell,
            "coverage",
            "net benefit",
            _covered(by_threshold["net_benefit"], tp - fp * risks / (1 - risks), risks),
        )
        yield cell, "coverage", "sensitivity", _covered(by_threshold["sensitivity"], tp / share, risks)


def sites(rng, run):
    """Observed over expected, which is pooled by a normal model. `sites.py` studies proportions and AUCs."""
    for k, spread in ((5, 0.3), (15, 0.3), (15, 0.0)):
        ratios, site = np.exp(spread * rng.normal(size=k + 1)), np.arange(k).repeat(rng.integers(40, 400, k))
        risk = rng.uniform(0.02, 0.3, len(site))
        result = ex.Evaluation.from_predictions(rng.random(len(site)) < risk * ratios[site], y_proba=risk, groups=site)
        pooled, cell = result.meta_analysis("observed_expected_ratio"), f"{k} sites, tau {spread}"
        yield cell, "coverage", "mean", pooled.low <= 1 <= pooled.high
        yield cell, "coverage", "next site", pooled.prediction_low <= ratios[-1] <= pooled.prediction_high


def winner(rng, run):
    """Fifty models, each on two columns of its own."""
    for cell, gap in (("noise", 0.0), ("close rivals", None), ("one clear winner", 1.5)):
        y, gaps = np.arange(100) % 2, np.linspace(0.3, 0.8, 50) if gap is None else np.eye(50)[0] * gap
        X = rng.normal(size=(50, 100, 2)) + gaps[:, None, None] * np.outer(y, [1, 0])
        pairs = list(ex.RepeatedStratifiedCV(5, 3, random_state=run).split(y, y))
        outputs = {
            str(i): np.concatenate([real.linear(own[a], y[a], own[b], 2) for a, b in pairs]) for i, own in enumerate(X)
        }
        result = evaluation_of(outputs, y, 2, pairs, 2, seed=run)
        best, ranks = result.best("roc_auc"), result.rank("roc_auc")
        odds = logit(real.linear(X[int(best.model)], y, np.eye(3, 2, -1), 2)[:, 1])
        truth = ndtr(gaps[int(best.model)] * (odds[1] - odds[0]) / np.linalg.norm(odds[1:] - odds[0]) / 2**0.5)
        yield from (
            (cell, "mean AUC", name, value)
            for name, value in (("true", truth), ("naive", best.naive), ("corrected", best.estimate))
        )
        yield cell, "coverage", "interval", best.low <= truth <= best.high
        yield cell, "coverage", "could be best", ranks["could_be_best"][ranks["model"].index(str(gaps.argmax()))]


def optimism(rng, run):
    def draw(n):
        X = rng.normal(size=(n, k))
        return X, rng.random(n) < expit(X[:, : len(effects)] @ effects + offset)

    n, k, effects, offset = [(250, 8, [0.8, 0.5, 0.3], -1), (150, 5, [1.2, 0.6], 0), (600, 12, [0.5] * 4, -2)][run % 3]
    (X, y), (X_new, y_new), model = draw(n), draw(20_000), LogisticRegression(C=1e6, solver="newton-cholesky")
    measures, risks = ["roc_auc", "brier", "calibration_slope"], model.fit(X, y).predict_proba(X_new)
    for row in ex.bootstrap_validate(model, X, y, scoring=measures, cv=60, random_state=run).summary():
        truth = getattr(ex.metrics, row["measure"])(y_new, risks)
        yield f"{n} rows, {k} columns", "coverage", row["measure"], row["low"] <= truth <= row["high"]


def _run(part, run):
    warnings.simplefilter("ignore")
    return list(part(np.random.default_rng(run), run))


def main():
    parts = {part.__name__: part for part in (survival, bands, sites, winner, optimism)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", default=",".join(parts))
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    for name in options.part.split(","):
        runs = Parallel(options.jobs, "multiprocessing")(
            delayed(_run)(parts[name], options.first + run) for run in range(options.runs)
        )
        rows = pd.DataFrame([row for own in runs for row in own], columns=["cell", "what", "of", "value"]).astype(
            {"value": float}
        )
        for what, own in rows.groupby("what", sort=False):
            means = own.pivot_table("value", "cell", "of", sort=False)
            lines = [
                [cell, *(f"{v:.3f}" if what == "mean AUC" else f"{v:.1%}" for v in line)]
                for cell, line in means.iterrows()
            ]
            print_table(f"{name}: {what}", ["", *means.columns], lines)


if __name__ == "__main__":
    main()
