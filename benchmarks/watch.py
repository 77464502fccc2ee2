"""How well `evalx watch` does.

    python benchmarks/watch.py scripts FOLDER     pairs of NAME_leaky.py and NAME_honest.py
    python benchmarks/watch.py examples FOLDER    scikit-learn's examples: every one runs with and without watching
    python benchmarks/watch.py overhead

`--half tuning` or `--half held-out` takes every other example. The scripts in `watched/` were written by a language
model that had not seen the code, and it labelled them. The manual's figure for
`watched/held_out` is from its first run, before which the rules had not met those scripts.
"""

import argparse
import contextlib
import hashlib
import io
import multiprocessing
import os
import random
import re
import tempfile
import time
import warnings
from pathlib import Path

os.environ.update(MPLBACKEND="agg", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import matplotlib.pyplot  # noqa: F401  (imported once, for all the forks)
import numpy as np

import sklearn_evalx as ex
from sklearn_evalx._watch._runner import run_file

TIMES = re.compile(r"0x[0-9a-f]+|\d[\d.e+-]*\s*(s|ms|sec|secs|seconds|min)\b|.*\b[Tt]ime\b.*")
LONG_SCRIPTS = {
    "a million rows": """
from sklearn.ensemble import HistGradientBoostingClassifier
X = np.random.default_rng(0).normal(size=(1_000_000, 20)); y = X[:, 0] * X[:, 1] + X[:, 2] > 0
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
scaler = StandardScaler().fit(X_train)
model = HistGradientBoostingClassifier(max_iter=80, random_state=0).fit(scaler.transform(X_train), y_train)
roc_auc_score(y_test, model.predict_proba(scaler.transform(X_test))[:, 1])""",
    "a search of 10,000 fits": """
GridSearchCV(Ridge(), {"alpha": np.logspace(-3, 3, 2000)}).fit(X[:300], y[:300]).score(X[300:], y[300:])""",
    "a loop of 10,000 fits": """
for alpha in np.logspace(-3, 3, 10_000):
    Ridge(alpha).fit(X[:300], y[:300]).score(X[300:], y[300:])""",
    "1,000 cross-validations": """
for alpha in np.logspace(-3, 3, 1000):
    cross_val_score(Ridge(alpha), X, y)""",
}
OPENING = """
import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.preprocessing import StandardScaler
X, y = load_diabetes(return_X_y=True)"""


def run(path, is_watched, answer):
    """In a process of its own: what the script printed and warned of, its random streams, and the leaks."""
    np.random.seed(0), random.seed(0)  # noqa: NPY002
    output = io.StringIO()
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        os.chdir(folder)
        watched = stack.enter_context(ex.watch()) if is_watched else None
        caught = stack.enter_context(warnings.catch_warnings(record=True))
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()):
            started = time.perf_counter()
            succeeded = run_file(str(path), Path(path).read_bytes(), [])
            seconds = time.perf_counter() - started
    shown = sorted({(str(each.message), each.filename, each.lineno) for each in caught})
    streams = np.random.random(), random.random()  # noqa: NPY002
    behaviour = hashlib.sha256(repr((succeeded, TIMES.sub("", output.getvalue()), shown, streams)).encode()).hexdigest()
    answer.send((succeeded, behaviour, seconds, watched and watched.leaks.to_dicts(), repr(watched)))


def outcome(path, is_watched, limit):
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=run, args=(path, is_watched, theirs))
    process.start()
    theirs.close()
    try:
        return ours.recv() if ours.poll(limit) else None
    finally:
        process.kill()


def scripts(folder):
    counts = {"leaky": [], "honest": []}
    for path in sorted(Path(folder).resolve().glob("*.py")):
        _, _, _, leaks, _ = outcome(path, True, 120)
        counts[path.stem.rpartition("_")[2]].append(bool(leaks))
        print(path.name, *(f"{each['code']} {each['reported']:.2f} -> {each['honest']:.2f};" for each in leaks))
    print(*(f"{kind}: {sum(failed)} of {len(failed)} fail." for kind, failed in counts.items()))


def examples(folder, half):
    paths = sorted(Path(folder).resolve().rglob("plot_*.py"))
    paths = [
        path for path in paths[half == "held-out" :: 2] if not re.search(r"fetch_|urlopen|urlretr", path.read_text())
    ]
    n_run = n_changed = n_failing = 0
    for path in paths:
        if (plain := outcome(path, False, 8)) is None or not plain[0]:  # too long, or outdated
            continue
        _, behaviour, _, leaks, report = outcome(path, True, 200)
        is_changed = behaviour != plain[1] and plain[1] == outcome(path, False, 60)[1]
        n_run, n_changed, n_failing = n_run + 1, n_changed + is_changed, n_failing + bool(leaks)
        if is_changed or leaks or "could not be followed" in " ".join(report.split()):
            print(
                f"{'CHANGED ' * is_changed}{path.name}\n{report.replace(str(Path(folder).resolve()), '')}\n", flush=True
            )
    print(f"{n_run} of {len(paths)} ran. {n_changed} changed their behaviour, and {n_failing} fail.")


def overhead():
    with tempfile.TemporaryDirectory() as folder:
        for name, code in LONG_SCRIPTS.items():
            (path := Path(folder, "script.py")).write_text(OPENING + code)
            plain, watched = np.min([[outcome(path, w, 300)[2] for w in (False, True)] for _ in range(3)], axis=0)
            print(f"{name}: {plain:.1f} s, and {watched / plain - 1:+.0%} watched", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["scripts", "examples", "overhead"])
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    options = parser.parse_args()
    ex.watch  # noqa: B018  (imported before the forks)
    if options.part == "overhead":
        overhead()
    elif options.part == "scripts":
        scripts(options.folder)
    else:
        examples(options.folder, options.half)
