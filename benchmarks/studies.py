"""One small study with its held-out predictions and its truth, drawn from a real table or from pure noise.

Models a and b see the same columns through independent noise, so they are equally good. Model c sees more noise. The
truth is model a, fitted on the whole study and scored on rows that were left over.
"""

import pickle
import warnings
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import real_populations as real

import sklearn_evalx as ex
from sklearn_evalx._designs._reading import read_design
from sklearn_evalx._inputs import read_groups
from sklearn_evalx._record._declared import Declared
from sklearn_evalx._record._record import Model, Record
from sklearn_evalx._record._splits import Splits
from sklearn_evalx._targets import Hints, kind_for_user

NOISE = {"a": 0.5, "b": 0.5, "c": 1.2}
DESIGNS = {
    "10x5": lambda **options: ex.RepeatedStratifiedCV(5, 10, **options),
    "5-fold": lambda **options: ex.RepeatedStratifiedCV(5, 1, **options),
    "5x2": ex.FiveByTwoCV,
    "bootstrap": lambda **options: ex.BootstrapOOB(50, **options),
}
MEASURES = {
    "two classes": ("accuracy", "roc_auc", "brier"),
    "rare events": ("roc_auc", "average_precision", "brier"),
    "several classes": ("accuracy", "f1_macro", "roc_auc"),
    "several labels": ("hamming_loss", "f1_micro", "roc_auc"),
    "numbers": ("rmse", "mae", "r2"),
}
SIZES = ((real.linear, 100), (real.linear, 1000), (real.tree, 150), (real.neighbours, 300), (real.selection, 100))
FEWEST_ROWS_IF_RARE = 300
# Rows, columns, and how many of those are selected.
PURE_NOISE = {"tuning": [(100, 5, 5), (80, 200, 5), (50, 2000, 5)], "held-out": [(60, 1000, 3), (150, 10, 10)]}


@dataclass
class Study:
    cell: dict
    y: np.ndarray
    n_classes: int  # 0 for numbers
    n_columns: int
    truths: dict  # by measure
    designs: dict  # by name, the splits and each model's held-out predictions
    groups: np.ndarray | None = None
    weight: np.ndarray | None = None


def evaluation_of(outputs, y, n_classes, pairs, n_columns, groups=None, weight=None, seed=0):
    """An Evaluation of predictions that the lean learners made, without the cost of estimators and checks."""
    kind = kind_for_user(y, "classification" if n_classes else "regression")
    target = kind.read(y, Hints(known=list(range(n_classes)) or None))
    models = {}
    for name, output in outputs.items():
        predictions = {"predicted": output}
        if n_classes:
            predictions = {"proba": output, "predicted": output.argmax(axis=1) if y.ndim == 1 else output > 0.5}
        models[name] = Model(predictions, n_columns=n_columns)
    splits = Splits.of([(train.astype(np.intp), test.astype(np.intp)) for train, test in pairs], len(y))
    declared = Declared(groups=read_groups(groups), weight=weight)
    return ex.Evaluation(Record(target, splits, read_design(splits, declared), models, {}, seed, **declared.declared))


def evaluations(study, seed):
    for design, (pairs, outputs) in study.designs.items():
        yield (
            design,
            evaluation_of(outputs, study.y, study.n_classes, pairs, study.n_columns, study.groups, study.weight, seed),
        )


def _predict(learner, X, y, X_new, n_classes):
    if y.ndim == 1:
        return learner(X, y, X_new, n_classes)
    return np.column_stack([learner(X, label, X_new, 2)[:, 1] for label in y.T])


def _true_value(measure, y, output, weight):
    name, _, average = measure.partition("_m") if measure.startswith("f1") else (measure, "", "")
    if name in ("accuracy", "f1", "hamming_loss"):
        output = output.argmax(axis=1) if y.ndim == 1 else (output > 0.5).astype(int)
    return getattr(ex.metrics, name)(y, output, sample_weight=weight, **({"average": "m" + average} if average else {}))


def _cross_validated(learner, tables, y, n_classes, groups, run):
    designs = {}
    for name, splitter in DESIGNS.items():
        if name != "bootstrap" or run % 3 == 0:
            task = "classification" if n_classes else "regression"
            pairs = list(splitter(task=task, random_state=run).split(y, y, groups))
            outputs = {
                model: np.concatenate([_predict(learner, X[a], y[a], X[b], n_classes) for a, b in pairs])
                for model, X in tables.items()
            }
            designs[name] = [(a.astype(np.int16), b.astype(np.int16)) for a, b in pairs], outputs
    return designs


def from_table(population, learner, n_rows, run):
    warnings.simplefilter("ignore")
    rng = np.random.default_rng([crc32(population.name.encode()), crc32(learner.__name__.encode()), n_rows, run])
    (X, y, _), (rows, groups, left) = real.load(population), real.draw(population, n_rows, rng)
    n_classes = 0 if population.kind == "numbers" else int(y.max()) + 1
    y, y_left = (y[part] if n_classes else y[part].astype(float) for part in (rows, left))
    if n_classes and np.bincount(y.ravel(), minlength=n_classes).min() < 2:
        return None
    tables = {name: real.blurred(X[rows], noise, learner, rng) for name, noise in NOISE.items()}
    final = _predict(learner, tables["a"], y, real.blurred(X[left], NOISE["a"], learner, rng), n_classes)
    truths = {m: _true_value(m, y_left, final, real.weights(population, X[left])) for m in MEASURES[population.kind]}
    cell = {"set": population.name, "learner": learner.__name__, "rows": n_rows}
    designs = _cross_validated(learner, tables, y, n_classes, groups, run)
    return Study(cell, y, n_classes, tables["a"].shape[1], truths, designs, groups, real.weights(population, X[rows]))


def from_noise(n_rows, n_columns, n_selected, run):
    rng, y = np.random.default_rng([n_rows, n_columns, run]), np.arange(n_rows) % 2
    tables = {name: rng.standard_normal((n_rows, n_columns), dtype=np.float32) for name in "ab"}

    def learner(X, y, X_new, n_classes):
        return real.selection(X, y, X_new, n_classes, n_selected)

    cell = {"set": "noise", "learner": f"best {n_selected} of {n_columns}", "rows": n_rows}
    truths = {"accuracy": 0.5, "roc_auc": 0.5}
    return Study(cell, y, 2, n_columns, truths, _cross_validated(learner, tables, y, 2, None, run))


def draw_all(half, run):
    """One study of each cell. Noise is cheap, and has few cells, so it gets four."""
    studies = [
        from_table(population, learner, max(n, FEWEST_ROWS_IF_RARE) if population.kind == "rare events" else n, run)
        for population in (real.TUNING if half == "tuning" else real.HELD_OUT)
        for learner, n in SIZES
    ]
    studies += [from_noise(*cell, 4 * run + i) for cell in PURE_NOISE[half] for i in range(4)]
    return [study for study in studies if study]


def studies_of(half, run, folder=None):
    """The same, kept in a folder so that other methods can be tried on the same predictions."""
    if folder is None:
        return draw_all(half, run)
    path = folder / f"{half}-{run}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(draw_all(half, run)))
    return pickle.loads(path.read_bytes())
