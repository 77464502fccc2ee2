"""The bias of each way to combine folds, for every measure of classes and of numbers.

    python benchmarks/folds.py [--runs 200]

The truth is what the folds' own models score on as many fresh rows as the data has.
"""

import argparse
import warnings
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pandas as pd
import real_populations as real
from joblib import Parallel, delayed
from studies import evaluation_of
from tables import print_table

import sklearn_evalx as ex
from sklearn_evalx._designs._scheme import pooled
from sklearn_evalx._inference._constants import ROWS_PER_FOLD
from sklearn_evalx._measures._definition import MEASURES
from sklearn_evalx._measures._measure import find_measure
from sklearn_evalx._record._splits import Splits

OPTIONS = {"net_benefit": {"threshold": 0.2}, "fbeta": {"beta": 2}, "expected_cost": {"costs": [[0, 1], [5, 0]]}}

OPTIONS["standardized_net_benefit"] = OPTIONS["net_benefit"]
N_SPLITS = 20
SHOWN = (
    "accuracy sensitivity ppv f1 mcc roc_auc average_precision specificity_at_sensitivity h_measure "
    "calibration_slope rmse r2"
)


@dataclass(frozen=True)
class Cell:
    rows: int
    folds: int
    prevalence: float | None = None  # None for numbers
    signal: float = 0.0
    source: real.Population | None = None
    learner: str = "linear"

    def draw(self, rng, n):
        if self.source:
            X, y, _ = real.load(self.source)
            rows = rng.integers(len(y), size=n)
            return X[rows, :8], y[rows]
        X = rng.normal(size=(n, 5))
        if self.prevalence is None:
            return X, 10 + self.signal * X[:, 0] + rng.normal(size=n)
        y = np.resize(np.arange(self.rows) < self.prevalence * self.rows, n).astype(int)
        return X + self.signal * y[:, None] * [1, 0.5, 0, 0, 0], y


CELLS = [
    *(
        Cell(n, folds, p, signal)
        for n, folds, p in ((100, 5, 0.1), (200, 10, 0.1), (300, 5, 0.5))
        for signal in (0, 1.2)
    ),
    Cell(1300, 5, 0.5, 1.2),
    Cell(400, 5, 0.05, source=real.HELD_OUT[2]),
    Cell(100, 10, 0.4, source=real.HELD_OUT[0], learner="neighbours"),
    *(Cell(n, folds, None, signal) for n, folds, signal in ((100, 10, 0), (100, 10, 1), (150, 5, 1), (500, 5, 1))),
]


def study(cell, run):
    warnings.simplefilter("ignore")
    rng, k, learner = (
        np.random.default_rng([crc32(repr(cell).encode()), run]),
        2 if cell.prevalence else 0,
        getattr(real, cell.learner),
    )
    (X, y), (X_new, y_new) = cell.draw(rng, cell.rows), cell.draw(rng, N_SPLITS * cell.rows)
    if k and y.sum() < 10:
        return []
    pairs = list(ex.RepeatedStratifiedCV(cell.folds, N_SPLITS // cell.folds, random_state=run).split(X, y))
    fresh = Splits(len(y_new), np.arange(len(y_new)), np.arange(N_SPLITS + 1) * cell.rows, {})
    tested = np.concatenate([learner(X[a], y[a], X[b], k) for a, b in pairs])
    on_fresh = np.concatenate([learner(X[a], y[a], X_new[b], k) for (a, _), b in zip(pairs, fresh.tests, strict=True)])
    held = evaluation_of({"": tested}, y, k, pairs, 0, seed=run)._of(None)
    new, results = evaluation_of({"": on_fresh}, y_new, k, fresh, 0, seed=run)._of(None), []
    for name, measure in MEASURES.items():
        if (
            measure.needs in (("labels", "scores", "probabilities") if k else ("values",))
            and not measure.structure.additive
            and not {"horizon", "y_train", "k"} & measure.keywords.keys()
        ):
            resolved = find_measure(name, **OPTIONS.get(name, {}))
            point, truth = pooled(held, resolved), np.nanmean(new.values_by("fold", resolved, strict=False)[0])
            ways = {
                "mean": np.nanmean(point.scores),
                "pooled": np.nanmean(held.values_by("repeat", resolved, strict=False)[0]),
            }
            errors = {way: value - truth for way, value in {**ways, "ours": point.value}.items()}
            results.append({"cell": CELLS.index(cell), "measure": name, **errors})
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    studies = Parallel(options.jobs)(delayed(study)(cell, run) for cell in CELLS for run in range(options.runs))
    errors = pd.DataFrame([row for rows in studies for row in rows]).groupby(["measure", "cell"], sort=False)
    bias, noise, rows = errors.mean(), errors.ours.sem(), {}
    for name, own in bias.groupby("measure", sort=False):
        worst = [own[way].iloc[own[way].abs().argmax()] for way in ("mean", "pooled", "ours")]
        rows[name] = [
            name,
            f"{ROWS_PER_FOLD[MEASURES[name].structure.fold_size]:g}",
            *(f"{value:+.3f}" for value in worst),
            f"{noise[own.ours.abs().idxmax()]:.3f}",
        ]
    header = ["measure", "rows a fold needs", "mean of folds", "pooled", "ours", "Monte Carlo error"]
    print_table("The largest bias in any cell", header, [rows[name] for name in SHOWN.split()])
    print_table("The other measures", header, [row for name, row in rows.items() if name not in SHOWN.split()])
    bounded = [np.isfinite(MEASURES[name].range).all() for name, _ in bias.index]
    beyond = bias[bounded].assign(error=noise[bounded]).query("abs(ours) > 0.02")
    print(
        f"Of {sum(bounded)} pairs of a bounded measure and a cell, {len(beyond)} are off by more than "
        f"0.02:\n{beyond.round(3)}"
    )


if __name__ == "__main__":
    main()
