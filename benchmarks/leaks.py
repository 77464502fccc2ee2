"""The leak checks on real tables: what they find, whom they accuse, and what they cost.

    python benchmarks/leaks.py [--part found,clean,stopped,cost] [--half held-out]

Tune on `--half tuning` only. The output is the reStructuredText of `doc/coverage.rst`'s tables.
"""

import argparse
import time
import tracemalloc
import warnings
from collections import Counter
from dataclasses import replace
from zlib import crc32

import numpy as np
import pandas as pd
import planted
from imblearn.over_sampling import SMOTE
from real_sets import real_sets
from scipy.sparse import random_array
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.preprocessing import StandardScaler
from tables import print_table

import sklearn_evalx as ex

MOST_ROWS = 5000  # of a table in which a leak is planted


def codes(X, y, **options):
    found = {finding.code for finding in ex.check_leakage(X, y, **options)}
    assert "failed_check" not in found
    return found


def seeded(*words):
    return np.random.default_rng(crc32("".join(words).encode()))


def shortened(data):
    rows = np.sort(np.random.default_rng(0).permutation(len(data.y))[:MOST_ROWS])
    return replace(data, X=data.X.iloc[rows].reset_index(drop=True), y=data.y[rows])


def share(hits):
    return [f"{sum(hits)} of {len(hits)}", f"{100 * np.mean(hits):.0f}"]


def report_found(sets):
    sets, rows = {**sets, "clean": [shortened(data) for data in sets["clean"]]}, []
    for code, ways in planted.LEAKS.items():
        lines, every = [], []
        for wording, section, plant in ways:
            leaky = (plant(data, seeded(data.name, wording)) for data in sets[section])
            hits = [code in codes(*table) for table in leaky if table is not None]
            lines.append(["", wording, *share(hits)])
            every += hits
        rows += [[f"``{code}``", "all", *share(every)], *lines]
    print_table("Leaks found in real tables", ["finding", "leak", "found", "%"], rows)


def report_clean(sets):
    accused = {data.name: ex.check_leakage(data.X, data.y) for data in sets["clean"]}
    for name, findings in accused.items():
        for finding in findings:
            print(f".. {name}: [{finding.code}] {finding.message}")
    print()
    rows = [["as they come", *share([bool(findings) for findings in accused.values()])]]
    unaccused = [shortened(data) for data in sets["clean"] if not accused[data.name]]
    for wording, prepare in {
        "coded, filled in, scaled and shuffled": lambda data, rng: planted.shuffled(
            rng, StandardScaler().fit_transform(planted.numeric(data.X)), data.y
        ),
        "with a harmless ID": lambda data, rng: planted.numbered(data, rng, "harmless"),
    }.items():
        hits = [bool(codes(*prepare(data, seeded(data.name, wording)))) for data in unaccused]
        rows.append([f"the others, {wording}", *share(hits)])
    hits = [bool(codes(data.X, data.y, groups=data.subject)) for data in sets["subjects"]]
    rows.append(["real subjects, with ``groups=``", *share(hits)])
    hits = [bool(codes(data.X, data.y, cv=TimeSeriesSplit())) for data in sets["series"]]
    rows.append(["real series, with ``TimeSeriesSplit``", *share(hits)])
    print_table("Tables taken for clean, with any finding", ["tables", "accused", "%"], rows)


def report_stopped(sets):
    """What `evaluate` does by default on clean tables of 100 to 5,000 rows."""
    outcomes = Counter()
    for data in (data for data in sets["clean"] if 100 <= len(data.y) <= 5000):
        try:
            result = ex.evaluate(
                DummyClassifier() if data.has_classes else DummyRegressor(), data.X, data.y, random_state=0
            )
        except ValueError as error:
            outcome, detail = "refused", error
        else:
            cured = [finding for finding in result.findings if finding.status == "cured"]
            outcome = "open leak" if result.leaks else "rows kept together" if cured else "nothing"
            detail = " ".join(f"[{finding.code}] {finding.message}" for finding in result.leaks or cured)
        outcomes[outcome] += 1
        if detail:
            print(f".. {data.name}, {outcome}: {detail}")
    rows = [
        [name, f"{outcomes[name]} of {outcomes.total()}"]
        for name in ("nothing", "rows kept together", "open leak", "refused")
    ]
    print_table("Clean tables under evaluate's defaults", ["outcome", "tables"], rows)


def seconds(call):
    """The least processor time of a few runs, or of one long one."""
    times = []
    while len(times) < 7 and sum(times) < 2:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def table_to_time(kind, n_rows, n_columns):
    """What the checks get, what the logistic model gets, and the target."""
    rng = np.random.default_rng(0)
    if kind == "sparse":
        X = random_array((n_rows, n_columns), density=50 / n_columns, format="csr", rng=rng)
        return X, X, (X @ rng.normal(size=n_columns) + rng.logistic(size=n_rows) > 0).astype(int)
    X = rng.normal(size=(n_rows, n_columns)) + rng.normal(size=(n_rows, 1))
    y = (X[:, :5].sum(axis=1) / 3 + rng.logistic(size=n_rows) > 1).astype(int)
    if kind == "mixed frame":
        X[:, ::2] = (5 * X[:, ::2]).round()
        frame = pd.DataFrame(X).add_prefix("x")
        return frame.assign(**{name: frame[name].astype(str) for name in ("x0", "x2", "x4")}), X, y
    if kind == "with noisy copies":
        rows = rng.integers(n_rows // 2, size=n_rows)
        X, y = X[rows] + 0.01 * rng.normal(size=X.shape), y[rows]
    if kind == "with hidden groups":
        rows = rng.integers(n_rows // 4, size=n_rows)
        X[:, :10], y = X[rows, :10], y[rows]
    if kind == "after SMOTE":
        rows = np.append(np.flatnonzero(y == 0)[: n_rows // 2], np.flatnonzero(y)[: min(n_rows // 8, 10_000)])
        X, y = SMOTE(random_state=0).fit_resample(X[rows], y[rows])
    return X, X, y


TIMED = [
    *(("array", n_rows, 30) for n_rows in (500, 5000, 100_000, 1_000_000)),
    ("array", 200, 5000),
    *(("mixed frame", n_rows, 30) for n_rows in (500, 5000, 1_000_000)),
    ("sparse", 20_000, 50_000),
    *(
        (kind, n, 30)
        for kind in ("with noisy copies", "with hidden groups", "after SMOTE")
        for n in (500, 3000, 1_000_000)
    ),
]


def cost(kind, n_rows, n_columns):
    X, numbers, y = table_to_time(kind, n_rows, n_columns)
    splits = list(KFold(5, shuffle=True, random_state=0).split(y))
    fit = seconds(lambda: LogisticRegression().fit(numbers, y))
    checks = seconds(lambda: ex.check_leakage(X, y, cv=splits))
    tracemalloc.start()
    ex.check_leakage(X, y, cv=splits)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [kind, f"{n_rows:,} × {n_columns:,}", f"{checks:.3f}", f"{checks / fit:.0f}", f"{peak / 1e6:.0f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", default="found,clean,stopped,cost")
    parser.add_argument("--half", default="held-out", choices=["held-out", "tuning"])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    tables = {section: list(real_sets(section, options.half)) for section in ("clean", "subjects", "series")}
    if "found" in options.part:
        report_found(tables)
    if "clean" in options.part:
        report_clean(tables)
    if "stopped" in options.part:
        report_stopped(tables)
    if "cost" in options.part:
        header = ["table", "size", "seconds", "logistic fits", "peak MB"]
        print_table("The cost of all the checks", header, [cost(*table) for table in TIMED])
