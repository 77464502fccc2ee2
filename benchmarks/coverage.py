"""How often the intervals cover a known truth, how wide they are, and how often `compare` cries wolf.

    python benchmarks/coverage.py [--part test,designs,compare] [--scale 0.2] [--csv cells.csv]

It simulates test sets, and the designs that `populations.py` lacks. A cell that falls short gets three times as many
runs before it is reported. The output is the reStructuredText of `doc/coverage.rst`'s tables.
"""

import argparse
import csv
import time
import warnings
from collections import defaultdict
from itertools import product
from zlib import crc32

import numpy as np
import trials
from joblib import Parallel, delayed
from tables import print_table
from worlds import SIGNALS, World

ROWS, PREVALENCES, SHAPES, LEARNERS = (50, 200, 1000), (0.1, 0.5), ("normal", "skewed", "unequal"), ("linear", "1-NN")
GROUP_SIZES = {50: 2, 200: 5, 1000: 20}
LEAST_COVERAGE, MOST_REJECTIONS = 0.92, 0.07
OTHER_DESIGNS = list(trials.DESIGNS)


def _worlds(*options):
    return [World(*values) for values in product(*options)]


TEST_SET = [
    *_worlds(ROWS, PREVALENCES, SIGNALS),
    *_worlds(ROWS[:2], PREVALENCES, ["moderate"], SHAPES[1:]),
    *_worlds(ROWS[:2], PREVALENCES, ["none"], ["unequal"]),  # without signal, skewed scores rank as normal ones do
    *_worlds(ROWS, PREVALENCES, ["strong"], SHAPES[1:]),
    *(World(n, p, s, "normal", GROUP_SIZES[n]) for n, p, s in product(ROWS, PREVALENCES, SIGNALS)),
    *_worlds(ROWS, [None], ["moderate"], SHAPES),
    *(World(n, None, group_size=GROUP_SIZES[n]) for n in ROWS),
]
DESIGNS = [
    *_worlds([100], [0.5], ["moderate"], ["normal"], [1], LEARNERS, OTHER_DESIGNS),
    *_worlds([100], [0.5], ["none"], ["normal"], [1], ["linear"], OTHER_DESIGNS),
]
COMPARISONS = [
    *_worlds(ROWS[:2], PREVALENCES, ["moderate"], ["normal"], [1]),
    *_worlds([200], [0.5, None], ["moderate"], ["normal"], [5]),
    *(world for world in DESIGNS if world.signal == "none" or world.learner == "1-NN"),
]


def _run(trial, world, runs):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return [outcome for run in runs for outcome in trial(world, (crc32(repr(world).encode()), run))]


def _coverage(outcomes):
    """For each measure and method: the coverage, the mean width, and the runs. A missing interval does not cover."""
    bounds, runs = defaultdict(lambda: defaultdict(list)), defaultdict(int)
    for measure, truth, intervals in outcomes:
        runs[measure] += 1
        for method, (low, high) in intervals.items():
            bounds[measure][method].append((low - 1e-12 <= truth <= high + 1e-12, high - low))
    return {
        measure: {
            m: (np.sum(v, axis=0)[0] / runs[measure], np.nanmean(v, axis=0)[1], runs[measure]) for m, v in ms.items()
        }
        for measure, ms in bounds.items()
    }


def _rejections(outcomes):
    """For each measure: the share of p-values below 0.05 between equals, and between unequals; and the runs."""
    pvalues = defaultdict(list)
    for measure, *pair in outcomes:
        pvalues[measure].append(pair)
    return {
        measure: (np.mean(p[:, 0] < 0.05), np.nan if np.isnan(p[:, 1]).all() else np.mean(p[:, 1] < 0.05), len(p))
        for measure, p in ((measure, np.array(pairs)) for measure, pairs in pvalues.items())
    }


def _cell(trial, world, n_runs, summarize, is_short):
    outcomes = _run(trial, world, range(n_runs))
    if any(map(is_short, summarize(outcomes).values())):
        outcomes += _run(trial, world, range(n_runs, 3 * n_runs))
    return {(world, measure): result for measure, result in summarize(outcomes).items()}


def study(trial, worlds, runs_of, summarize, is_short):
    worlds = sorted(worlds, key=lambda world: -world.rows)
    cells = Parallel(-1, batch_size=1)(delayed(_cell)(trial, w, runs_of(w), summarize, is_short) for w in worlds)
    return {key: result for cell in cells[::-1] for key, result in cell.items()}


def _widths(methods):
    """Our width, and that of the narrowest method which reaches 92% in this very cell. It may be ours."""
    valid = [width for coverage, width, _ in methods.values() if coverage >= LEAST_COVERAGE]
    return methods["ours"][1], min(valid, default=methods["ours"][1])


def report_intervals(title, cells, key=lambda world, measure: measure):
    grouped = defaultdict(list)
    for (world, measure), methods in cells.items():
        grouped[key(world, measure)].append(methods)
    rows = []
    for name, members in grouped.items():
        row = [name, len(members)]
        for method in ("ours", "usual"):
            values = np.array([m[method][:2] for m in members if method in m]).reshape(-1, 2)
            mean, lowest = (values.mean(axis=0), values[:, 0].min()) if len(values) else (None, None)
            row += ["", ""] if mean is None else [f"{100 * mean[0]:.1f} ({100 * lowest:.1f})", f"{mean[1]:.3f}"]
        ours, narrowest = np.transpose([_widths(methods) for methods in members])
        rows.append([*row, f"{ours.mean() / narrowest.mean():.2f} ({np.sum(ours > 1.3 * narrowest)})"])
    header = ["", "cells", "ours %", "width", "usual %", "width", "width ratio"]
    print_table(title, header, rows)
    short = [
        [measure, world, f"{100 * methods['ours'][0]:.2f}", methods["ours"][2]]
        for (world, measure), methods in cells.items()
        if methods["ours"][0] < LEAST_COVERAGE
    ]
    if short:
        print_table(f"{title}: cells below 92%", ["measure", "cell", "coverage %", "runs"], short)


def report_comparisons(cells):
    grouped = defaultdict(list)
    for (world, _), result in cells.items():
        grouped[world.design].append(result)
    rows = [
        [design, len(r), f"{100 * r[:, 0].mean():.1f} ({100 * r[:, 0].max():.1f})", f"{100 * np.nanmean(r[:, 1]):.0f}"]
        for design, r in ((design, np.array(results)) for design, results in grouped.items())
    ]
    print_table("Comparisons", ["design", "cells", "false alarms: mean (most) %", "power %"], rows)
    over = [[m, world, f"{100 * r[0]:.1f}", r[2]] for (world, m), r in cells.items() if r[0] > MOST_REJECTIONS]
    if over:
        print_table("Comparisons: cells above 7%", ["measure", "cell", "false alarms %", "runs"], over)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", default="test,designs,compare")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the number of runs")
    parser.add_argument("--csv", help="also write every cell and method to this file")
    arguments = parser.parse_args()
    parts, started, everything = arguments.part.split(","), time.perf_counter(), {}

    def runs_of(world):
        return round((300 if world.learner else 1000) * arguments.scale)

    for part, title, trial, worlds, *key in [
        ("test", "A fixed model on a test set", trials.on_test_set, TEST_SET),
        ("designs", "Other designs", trials.under_resampling, DESIGNS, lambda world, _: world.design),
    ]:
        if part in parts:
            cells = study(trial, worlds, runs_of, _coverage, lambda methods: methods["ours"][0] < LEAST_COVERAGE)
            report_intervals(title, cells, *key)
            everything |= cells
    if "compare" in parts:
        report_comparisons(
            study(trials.comparison, COMPARISONS, runs_of, _rejections, lambda r: r[0] > MOST_REJECTIONS)
        )
    if arguments.csv:
        with open(arguments.csv, "w", newline="") as file:
            rows = [[w.design, w, m, name, *r] for (w, m), methods in everything.items() for name, r in methods.items()]
            csv.writer(file).writerows([["design", "cell", "measure", "method", "coverage", "width", "runs"], *rows])
    print(f".. {(time.perf_counter() - started) / 60:.0f} minutes")


if __name__ == "__main__":
    main()
