"""Intervals and verdicts where a design is awkward: few sites, uneven times, few events, few rows.

    python benchmarks/designs.py [--part sites,uneven,gate,verdicts,winner,backtest,wide,folds,...] [--runs 400]

`folds` and `halves` draw from the real populations of `--half`. Tune on the tuning half only.
"""

import argparse
import warnings
from unittest.mock import patch
from zlib import crc32

import numpy as np
import pandas as pd
import real_populations as real
from joblib import Parallel, delayed
from scipy.signal import lfilter
from scipy.special import ndtr
from studies import MEASURES, NOISE, _predict, _true_value, evaluation_of
from tables import print_table

import sklearn_evalx as ex

given = ex.Evaluation.from_predictions


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def differs(result, measure):
    return result.compare(measure)["pvalue"][0] < 0.05


def sites(rng, n_sites):
    """Each site has a signal of its own strength for each model, so the models are equal only on average."""
    from sklearn.compose import make_column_transformer
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.pipeline import make_pipeline

    site, y = np.arange(n_sites).repeat(80), rng.integers(2, size=80 * n_sites)
    X = rng.normal(size=(len(y), 2)) + y[:, None] * rng.normal(1, 0.4, (n_sites, 2))[site]
    models = {
        name: make_pipeline(make_column_transformer(("passthrough", [i])), LinearDiscriminantAnalysis())
        for i, name in enumerate("ab")
    }
    result = ex.evaluate(models, X, y, groups=site, scoring="roc_auc", random_state=0)
    return {
        "coverage": covers(result.estimate("roc_auc", "a"), ndtr(1 / 2.16**0.5)),
        "false alarms": differs(result, "roc_auc"),
    }


def uneven(rng, counts):
    time = np.arange(len(counts)).repeat(counts)
    result = given(
        np.zeros(len(time)), y_pred={m: rng.normal(size=len(time)) for m in "ab"}, time=time, task="regression"
    )
    return {"coverage": covers(result.estimate("mae", "a"), (2 / np.pi) ** 0.5), "false alarms": differs(result, "mae")}


def gate(rng, cell):
    """The new model loses a tenth of the events, or of the items that the old one passes."""
    measure, n_events, by_row = cell
    if measure == "mean_score":
        table = pd.DataFrame(
            {"old": 1, "new": rng.random(n_events) > 0.1, "key": np.arange(n_events) // 2, "id": np.arange(n_events)}
        )
        if by_row == "run":
            table = pd.concat([table.assign(key=run) for run in range(3)])
        result = ex.Evaluation.from_frame(table, item_score={"new": "new", "old": "old"}, row="id", **{by_row: "key"})
    else:
        y = np.arange(300) < n_events
        old = rng.normal(size=300) + 2.5 * y
        new = np.where(y & (rng.random(300) < 0.1), old - 2.5, old)
        result = given(y, y_score={"new": new, "old": old}).at_threshold(1.5)
    return {"passes": result.compare(measure, margin=0.02)["verdict"][0] in ("equivalent", "not worse", "better")}


def verdicts(rng, n_models):
    y = rng.integers(2, size=300)
    table = given(y, y_score={str(m): y + rng.normal(size=300) for m in range(n_models)}).compare(
        "roc_auc", margin=0.01
    )
    return {"any better or worse": any(row["verdict"] in ("better", "worse") for row in table)}


def winner(rng, cell):
    accuracy, n_rows = cell
    y = rng.integers(2, size=n_rows)
    best = given(y, y_pred={str(m): y ^ (rng.random(n_rows) > accuracy) for m in range(5)}).best("accuracy")
    return {"coverage": covers(best, accuracy)}


def backtest(rng, cell):
    """Errors whose scale drifts slowly, in short series."""
    n_times, phi = cell
    drift = lfilter([(1 - phi**2) ** 0.5], [1, -phi], rng.normal(size=n_times + 200))[200:]
    found = given(np.zeros(n_times), y_pred=drift, time=np.arange(n_times), task="regression").estimate("mae")
    return {"coverage": covers(found, (2 / np.pi) ** 0.5), "high over low": min(found.high / max(found.low, 1e-9), 100)}


def _fits(rng, population, learner, n_rows, splitters):
    """For each splitter: its evaluation of a study, the truth of the fit on all rows, and that of its own fits."""
    (X, y, _), (rows, groups, left) = real.load(population), real.draw(population, n_rows, rng)
    k, left = 0 if population.kind == "numbers" else int(y.max()) + 1, left[:2000]
    y, y_left = (y[part] if k else y[part].astype(float) for part in (rows, left))
    if (k and np.bincount(y, minlength=k).min() < 10) or (groups is not None and groups.max() < 19):
        return
    X, X_left = (real.blurred(X[part], NOISE["a"], learner, rng) for part in (rows, left))
    measure = MEASURES[population.kind][1 if k else 0]

    def truth(train):
        return _true_value(measure, y_left, _predict(learner, X[train], y[train], X_left, k), None)

    for name, splitter in splitters.items():
        splitter.task, splitter.random_state = "classification" if k else "regression", int(rng.integers(2**31))
        pairs = list(splitter.split(y, y, groups))
        output = np.concatenate([_predict(learner, X[a], y[a], X[b], k) for a, b in pairs])
        found = evaluation_of({"a": output}, y, k, pairs, X.shape[1], groups).estimate(measure)
        yield name, found, truth(slice(None)), lambda pairs=pairs: np.mean([truth(a) for a, _ in pairs[:10]])


def folds(rng, cell):
    splitters = {"10x5": ex.RepeatedStratifiedCV(5, 10), "5x10": ex.RepeatedStratifiedCV(10, 5)}
    found = {}
    for name, estimate, truth, _ in _fits(rng, *cell, splitters):
        found |= {f"coverage {name}": covers(estimate, truth), f"width {name}": (estimate.high - estimate.low) / truth}
    return found


def halves(rng, cell):
    splitters = {"5x2": ex.FiveByTwoCV(), "bootstrap": ex.BootstrapOOB(50)}
    return {f"coverage {name}": covers(estimate, own()) for name, estimate, _, own in _fits(rng, *cell, splitters)}


def wide(rng, cell):
    """Least squares with 30 columns on 100 rows, or the best 100 of 5,000 columns on 50 rows, with signal in 50."""
    n_rows, n_columns = cell
    if n_columns < n_rows:
        X, k, measure = rng.normal(size=(n_rows + 2000, n_columns)), 0, "rmse"
        y = X.sum(axis=1) / n_columns**0.5 + rng.normal(size=len(X))

        def learner(X, y, X_new):
            return X_new @ np.linalg.lstsq(X, y, rcond=None)[0]
    else:
        X, y, k, measure = (
            rng.standard_normal((n_rows + 400, n_columns), np.float32),
            np.arange(n_rows + 400) % 2,
            2,
            "roc_auc",
        )
        X[:, :50] += 0.7 * y[:, None]

        def learner(X, y, X_new):
            return real.selection(X, y, X_new, 2, 100)

    truth, found = _true_value(measure, y[n_rows:], learner(X[:n_rows], y[:n_rows], X[n_rows:]), None), {}
    X, y = X[:n_rows], y[:n_rows]
    for name, shape in {"10x5": (5, 10), "5x10": (10, 5)}.items():
        pairs = list(ex.RepeatedStratifiedCV(*shape, random_state=0).split(y, y))
        output = np.concatenate([learner(X[a], y[a], X[b]) for a, b in pairs])
        estimate = evaluation_of({"a": output}, y, k, pairs, n_columns).estimate(measure)
        found |= {f"coverage {name}": covers(estimate, truth), f"width {name}": (estimate.high - estimate.low) / truth}
    return found


def heavy_tails(rng, n_rows):
    """Errors from Student's t with 3 degrees of freedom, whose variance is 3."""
    signal = 2 * rng.normal(size=n_rows)
    result = given(signal + rng.standard_t(3, n_rows), y_pred=signal)
    truths = {"rmse": 3**0.5, "r2": 4 / 7, "mae": 2 * 3**0.5 / np.pi}
    return {measure: covers(result.estimate(measure), truth) for measure, truth in truths.items()}


def membership(rng, cell):
    """`case_mix` on many columns, of which a tenth differ, under each bound on its penalty."""
    n_rows, n_columns = cell
    first, second = rng.normal(size=(2, n_rows, n_columns))
    second[:, ::10] += (10 / n_columns) ** 0.5
    found = {}
    for free in (10, 50, 10**6):
        with patch("sklearn_evalx.validation._case_mix._FREE_COLUMNS", free):
            found[f"AUC, {free} free"] = ex.case_mix(first, second).membership_auc.estimate
    return found


def cells_of(half):
    populations = real.TUNING if half == "tuning" else real.HELD_OUT
    plain = [p for p in populations if p.kind in ("two classes", "numbers") and not p.weighted]
    return {
        sites: [5],
        uneven: [(400, *[1] * 20), (20, 50, 150, 400, 1000), (50,) * 20],
        gate: [
            *((measure, 12, None) for measure in ("f1", "balanced_accuracy", "roc_auc")),
            *(("roc_auc", n_events, None) for n_events in (20, 50)),
            *(("mean_score", 12, key) for key in ("groups", "time", "run")),
        ],
        verdicts: [4],
        winner: [(0.98, 80), (0.8, 200)],
        backtest: [(24, 0.5), (24, 0.9), (60, 0.9), (200, 0.8)],
        wide: [(100, 30), (50, 5000)],
        heavy_tails: [100, 1000],
        membership: [(300, 100), (300, 500)],
        folds: [
            (p, learner, n)
            for p in plain
            for learner, n in ((real.linear, 60), (real.selection, 100), (real.linear, 400))
        ],
        halves: [
            (p, learner, n)
            for p in plain
            for learner, n in ((real.linear, 100), (real.tree, 150), (real.neighbours, 300))
        ],
    }


def name_of(cell):
    if isinstance(cell, tuple) and isinstance(cell[0], real.Population):
        return f"{cell[0].name}, {cell[1].__name__}, {cell[2]} rows"
    return str(cell)[:48]


def some_runs(trial, cell, runs):
    warnings.simplefilter("ignore")
    return [trial(np.random.default_rng([crc32(name_of(cell).encode()), run]), cell) for run in runs]


def run_parts(cells_of, doc, runs=400):
    """Run the trials that the command line names, and print the mean of each of their outcomes by cell."""
    parser = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--part", default="")
    parser.add_argument("--half", choices=["tuning", "held-out"], default="tuning")
    parser.add_argument("--runs", type=int, default=runs)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    first = 0 if options.half == "tuning" else 10**6
    batches = np.array_split(first + np.arange(options.runs), 4)
    for trial, cells in cells_of(options.half).items():
        if not options.part or trial.__name__ in options.part.split(","):
            means = {}
            for cell in cells:
                done = Parallel(options.jobs, "multiprocessing")(
                    delayed(some_runs)(trial, cell, batch) for batch in batches
                )
                means[name_of(cell)] = pd.DataFrame([each for batch in done for each in batch]).astype(float).mean()
            table = pd.DataFrame(means).T.dropna(how="all")
            rows = [[name, *(f"{value:.3f}" for value in row)] for name, row in table.iterrows()]
            print_table(f"{trial.__name__}, {options.runs} runs", ["cell", *table.columns], rows)


if __name__ == "__main__":
    run_parts(cells_of, __doc__)
