"""Our default intervals and test after cross-validation, beside three published rivals.

    python benchmarks/rivals.py [--runs 100] [--half held-out]

The loss is the squared error, or the Brier score. `sharp-cv` gives SHARP's test. Nested cross-validation (Bates, Hastie
and Tibshirani, 2024) and the conservative Z (Nadeau and Bengio, 2003) follow the formulas of R's mlr3inferr. The truth
is the loss of the model fitted on all the rows. Models a and b are equally good, and c is worse.
"""

import numpy as np
import real_populations as real
from designs import run_parts
from sharp_cv import sharp_confint, sharp_test
from sklearn.linear_model import lasso_path
from studies import NOISE, evaluation_of

import sklearn_evalx as ex

Z = 1.959964


def lasso(X, y, X_new, k):
    centre, centred = X.mean(axis=0), y - y.mean()
    _, weights, _ = lasso_path(
        np.asfortranarray(X - centre, float), centred, alphas=[0.1 * centred.std() + 1e-9], check_input=False
    )
    fitted = y.mean() + (X_new - centre) @ weights[:, 0]
    return np.column_stack([1 - fitted, fitted]).clip(0, 1) if k else fitted


def folds_of(rows, n_folds, rng):
    return np.array_split(rng.permutation(rows), n_folds)


def nested(losses, rows, rng, n_folds=5, n_repeats=12):
    """The estimate and its standard error, for each column of losses. 300 fits."""
    outer, inner, squares = [], [], []
    for _ in range(n_repeats):
        folds = folds_of(rows, n_folds, rng)
        for i, test in enumerate(folds):
            rest = folds[:i] + folds[i + 1 :]
            outer.append(losses(np.concatenate(rest), test))
            inner.append(np.vstack([losses(np.concatenate(rest[:j] + rest[j + 1 :]), f) for j, f in enumerate(rest)]))
            squares.append((inner[-1].mean(0) - outer[-1].mean(0)) ** 2 - outer[-1].var(0, ddof=1) / len(test))
    outer, inner = np.vstack(outer), np.vstack(inner)
    least = inner.std(0, ddof=1) / len(rows) ** 0.5
    error = np.sqrt(np.mean(squares, axis=0).clip(0) * (n_folds - 1) / n_folds).clip(least, least * n_folds**0.5)
    return inner.mean(0) - (1 + (n_folds - 2) / n_folds) * (inner.mean(0) - outer.mean(0)), error


def conservative_z(losses, rows, rng, n_splits=15, n_halvings=10):
    """315 fits."""

    def subsampled(some):
        orders = (rng.permutation(some) for _ in range(n_splits))
        return np.mean([losses(order[len(rows) // 10 :], order[: len(rows) // 10]).mean(0) for order in orders], axis=0)

    gaps = [np.subtract(*map(subsampled, folds_of(rows, 2, rng))) for _ in range(n_halvings)]
    return subsampled(rows), np.sqrt(np.mean(np.square(gaps), axis=0) / 2)


def split_halves(losses, rows, rng, n_repeats=30):
    """By repeat and half, the cross-validated losses. 300 fits."""

    def cross_validated(half):
        return np.mean([losses(np.setdiff1d(half, test), test).mean(0) for test in folds_of(half, 5, rng)], axis=0)

    return np.array([list(map(cross_validated, folds_of(rows, 2, rng))) for _ in range(n_repeats)])


def rivals(rng, cell):
    population, learner, n_rows = cell
    (X, y, _), (drawn, _, left) = real.load(population), real.draw(population, n_rows, rng)
    k, rows = 2 * (population.kind != "numbers"), np.arange(n_rows)
    y, y_left = (y[part] if k else y[part].astype(float) for part in (drawn, left))
    tables = {name: real.blurred(X[drawn], noise, learner, rng) for name, noise in NOISE.items()}

    def loss(output, truth):
        return np.square((output[:, 1] if k else output) - truth)

    def losses(train, test):
        """The columns are a's loss, and b's and c's less a's."""
        a, b, c = (loss(learner(table[train], y[train], table[test], k), y[test]) for table in tables.values())
        return np.column_stack([a, b - a, c - a])

    truth = loss(learner(tables["a"], y, real.blurred(X[left], NOISE["a"], learner, rng), k), y_left).mean()
    pairs = list(ex.RepeatedStratifiedCV(random_state=0, task="classification" if k else "regression").split(y, y))
    outputs = {m: np.concatenate([learner(t[a], y[a], t[b], k) for a, b in pairs]) for m, t in tables.items()}
    result, measure = evaluation_of(outputs, y, k, pairs, tables["a"].shape[1]), "brier" if k else "mse"
    ours, halves = result.estimate(measure, "a"), split_halves(losses, rows, rng)
    found = {
        "ours": (ours.low, ours.high, *np.less(result.compare(measure, reference="a")["pvalue"], 0.05)),
        "SHARP": (*sharp_confint(halves[..., 0]), *(sharp_test(halves[..., i])[1] < 0.05 for i in (1, 2))),
    }
    for name, method in {"nested": nested, "Z": conservative_z}.items():
        value, error = method(losses, rows, rng)
        found[name] = value[0] - Z * error[0], value[0] + Z * error[0], *(np.abs(value) > Z * error)[1:]
    return {
        f"{what} {name}": value
        for name, (low, high, alarm, power) in found.items()
        for what, value in {
            "covers": low <= truth <= high,
            "width": (high - low) / truth,
            "alarms": alarm,
            "power": power,
        }.items()
    }


def cells_of(half):
    populations = real.TUNING if half == "tuning" else real.HELD_OUT
    plain = [p for p in populations if p.kind in ("two classes", "numbers") and not (p.weighted or p.groups)]
    return {rivals: [(p, *size) for p in plain for size in ((real.linear, 100), (real.neighbours, 150), (lasso, 100))]}


if __name__ == "__main__":
    run_parts(cells_of, __doc__, runs=100)
