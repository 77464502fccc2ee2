"""The study that sets the constants of the variance for refitting, on the tuning half of the populations.

    python benchmarks/refitting.py --runs 60 --keep studies/

Each run's interval is worked out for a few variances. The bounds for any other follow by interpolation, so that many
sets of constants can be tried on the same runs.
"""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats
from studies import evaluations, studies_of
from tables import print_table

from sklearn_evalx._designs._dependence import units_of
from sklearn_evalx._designs._scheme import deviations, pooled
from sklearn_evalx._inference.intervals._defaults import interval_for
from sklearn_evalx._inference.intervals._interval import estimate_with
from sklearn_evalx._measures._measure import find_measure

FACTORS = np.array([1.0, 2.0, 4.0, 9.0])  # on the variance that the rows show
# The constants in use come first. The last two show what is lost without each.
CANDIDATES = [(2.25, 1.5, 0.5), (2.5, 1.25, 0.5), (2.5, 1.5, 0.5), (3, 1.25, 0.6), (2.5, 99, 0.5), (99, 1.25, 0)]


def _parts(deviation, suffix=""):
    parts = deviation.components()
    between_repeats = parts.between_repeats if deviation.n_repeats > 1 else 0.0
    seen = parts.between_rows + between_repeats / deviation.n_repeats
    return {f"seen{suffix}": seen, f"between_repeats{suffix}": between_repeats * deviation.tests_per_repeat}


def _figures(held_out, measure, truth):
    resolved, held = find_measure(measure), held_out["a"]
    value, units, own = pooled(held, resolved).value, units_of(held, resolved), deviations(held, resolved)
    row = {"measure": measure, "truth": truth, "estimate": value, "df": own.df, "unseen": own.unseen_variance}
    row |= {"test_to_train": own.test_to_train, "n_units": len(own.ids), **_parts(own)}
    if np.isnan(value + truth + row["seen"]):
        return None
    variances = [replace(own.variance(), value=factor * row["seen"]) for factor in FACTORS]
    intervals = [estimate_with(interval_for(units), value, variance, units, 0.95) for variance in variances]
    row |= {"lows": [each.low for each in intervals], "highs": [each.high for each in intervals]}
    for name in held_out.keys() - {"a"}:
        row[f"gap_{name}"] = value - pooled(held_out[name], resolved).value
        row |= _parts(own.minus(deviations(held_out[name], resolved)), f"_{name}")
    return row


def collect(run, folder):
    warnings.simplefilter("ignore")
    rows = []
    for study in studies_of("tuning", run, folder):
        for design, result in evaluations(study, run):
            cell = {**study.cell, "design": design, "n_columns": study.n_columns}
            found = (_figures(result._held_out, measure, truth) for measure, truth in study.truths.items())
            rows += [{**cell, **row} for row in found if row]
    return rows


def variances(runs, constants, model=""):
    """The formula of `_inference/variance/_refitting.py`, for all the runs at once."""
    per_change, limit, without_repeats = constants
    seen, change = runs[f"seen{model}"], runs[f"between_repeats{model}"]
    w, h = 1 + runs.n_columns / (runs.n_columns + runs.rows), (0.8 * (1 + runs.test_to_train)) ** 2
    allowance = np.minimum(per_change * change / h, limit * w * seen) * (1 if model else h)
    return np.where(runs.design == "5-fold", seen * (1 + without_repeats * w), seen + allowance)


def judged(runs, constants):
    scale = np.sqrt(np.nan_to_num(variances(runs, constants) / runs.seen, nan=1.0))
    low, high = (
        np.array([np.interp(x, np.sqrt(FACTORS), bounds) for x, bounds in zip(scale, runs[key], strict=True)])
        for key in ("lows", "highs")
    )
    runs = runs.assign(covers=(low <= runs.truth) & (runs.truth <= high), width=high - low)
    for model in "bc":
        margin = stats.t.ppf(0.975, runs.df) * np.sqrt(variances(runs, constants, f"_{model}") + runs.unseen)
        runs[f"differs_{model}"] = runs[f"gap_{model}"].abs() > margin
    by_cell = runs.assign(error=(runs.estimate - runs.truth).abs()).groupby(
        ["design", "set", "learner", "rows", "measure"]
    )
    cells = by_cell[["covers", "width", "differs_b", "differs_c"]].mean()
    cells["width"] /= 2 * by_cell.error.quantile(0.95)
    for design, own in cells.groupby("design"):
        is_noise = own.index.get_level_values("set") == "noise"
        real, noise = own[~is_noise], own[is_noise]
        shares = real.covers.mean(), noise.covers.min(), real.differs_b.mean(), real.differs_c.mean()
        yield [design, constants, f"{real.width.median():.2f}", *(f"{share:.1%}" for share in shares)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=60)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the predictions")
    options = parser.parse_args()
    collected = Parallel(options.jobs)(delayed(collect)(run, options.keep) for run in range(options.runs))
    runs = pd.DataFrame([row for rows in collected for row in rows])
    lines = sorted(line for constants in CANDIDATES for line in judged(runs, constants))
    header = ["design", "constants", "width", "coverage", "lowest on noise", "false alarms", "power"]
    print_table("The variance for refitting", header, lines)


if __name__ == "__main__":
    main()
