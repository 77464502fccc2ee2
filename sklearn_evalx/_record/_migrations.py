"""Convert documents of earlier formats to the present one. A suffix such as _1 is the version converted from."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ._document import Document

Fetch = Callable[[Any], Any]  # loads an array by its name in the zip file, which is all that version 1 holds
_KINDS = {"classification": "classes", "regression": "values", "clustering": "clusters"}
_TRAIN_ON_THE_REST = ("test set", "k-fold", "repeated k-fold", "5x2", "leave-one-out", "leave-one-group-out")
_POOLED = "The folds are too small for {}, or leave it undefined, so it is from pooled predictions."


def _fixed_1(name: str, f: Document, fetch: Fetch) -> Document:
    """A custom measure's saved scores in version 2's form, with its draws as scaled deviations from their mean."""
    estimate, variance, df, low, high = fetch(f["numbers"]).tolist()
    draws, spread = fetch(f["draws"]), None
    if draws is not None and (known := np.isfinite(draws)).sum() > 1 and (seen := draws[known].var(ddof=1)):
        deviations = np.where(known, draws - draws[known].mean(), 0.0) / math.sqrt(known.sum() - 1)
        spread = {"by_pass": deviations[None], "depth": 1.0, "n_passes": 1, "factor": round(float(variance / seen), 9)}
    note = f"{f['note']} {_POOLED.format(name)}".strip() if f["pooled"] else f["note"]
    numbers = {"estimate": estimate, "variance": variance, "df": df, "range": [low, high], "direction": 0}
    return {"scores": fetch(f["scores"]), **numbers, "spread": spread, "note": note}


def _model_1(m: Document, fetch: Fetch) -> Document:
    return {
        **m,
        "predictions": {name: fetch(m[name]) for name in ("predicted", "scores", "proba") if m[name] is not None},
        "silhouettes": fetch(m["silhouettes"]),
        "fixed": [[name, _fixed_1(name, f, fetch)] for name, f in m["fixed"].items()],
        "resamples": False,
        "threshold": None,
        "timings": None,
        "training": [],
    }


def from_version_1(d: Document, fetch: Fetch) -> Document:
    """Convert to version 2.

    Version 1 kept no training rows. They are known only where their number shows that they were all the other rows.
    """
    design, n_test = d["design"], len(fetch(d["rows"])) / len(d["design"]["repeats"])
    rest = design["kind"] in ("hold-out", "sub-sampling", *_TRAIN_ON_THE_REST) and (
        design["kind"] == "test set" or math.isclose(design["test_to_train"] * (d["n_rows"] - n_test), n_test)
    )
    return {
        **d,
        "version": 2,
        "target": {
            "kind": _KINDS[d["task"]],
            "values": fetch(d["truth"]),
            "state": {"classes": d["classes"]} if d["classes"] else {},
        },
        "splits": {
            "n_rows": d["n_rows"],
            "rows": fetch(d["rows"]),
            "bounds": fetch(d["bounds"]),
            "trains": [] if rest else None,
        },
        "weight": fetch(d["weight"]),
        **{
            key: d[key] and {"labels": d[key]["labels"], "codes": fetch(d[key]["codes"])}
            for key in ("groups", "merged")
        },
        "row_names": None,
        "models": [_model_1(m, fetch) for m in d["models"]],
        "findings": [{**finding, "rows": None, "columns": None, "groups": None} for finding in d["findings"]],
    }


def _deviations_2(fixed: Document, design: Document) -> Document | None:
    """Version 2's `spread` as version 3's `deviations`, whose kind is inferred from its size and its `factor`."""
    if (spread := fixed["spread"]) is None:
        return None
    values, factor = spread["by_pass"], spread["factor"]
    n_scored = np.count_nonzero(~np.isnan(fixed["scores"]))
    by_folds = factor is not None and len(design["repeats"]) > 1 and n_scored <= values.size <= len(design["repeats"])
    source = "folds" if by_folds else "bootstrap"
    shared = {"values": values, "ids": np.arange(values.shape[1]), "source": source, "df": fixed["df"]}
    if by_folds:
        return {**shared, "kind": "folds", "factor": factor}
    if factor is not None:
        return {**shared, "kind": "test set", "inflation": factor}
    repeats = {"n_repeats": spread["n_passes"], "tests_per_repeat": spread["depth"]}
    splits = {"test_to_train": design["test_to_train"], "leaves_one_out": design["kind"] == "leave-one-out"}
    return {**shared, "kind": "refitting", **repeats, **splits}


def _fixed_2(fixed: Document, d: Document) -> Document:
    text = (
        f"The estimate and its variance are as sklearn_evalx {d['versions']['sklearn_evalx']} computed and saved them; "
        "that release's manual describes how."
    )
    method = {"name": "as_saved", "step": "variance", "text": text, "references": []}
    added = {"definition": "", "label": "", "interval": "t", "bounds": None, "no_skill": math.nan, "methods": [method]}
    return {**fixed, **added, "deviations": _deviations_2(fixed, d["design"])}


def _model_2(model: Document, d: Document) -> Document:
    fixed = [[name, _fixed_2(scores, d)] for name, scores in model["fixed"]]
    # The number of columns was kept only for a model that selects among them.
    return {
        **model,
        "fixed": fixed,
        "unavailable": {},
        "absent": [],
        "update": None,
        "n_columns": model["n_candidates"],
    }


def from_version_2(d: Document) -> Document:
    return {
        **d,
        "version": 3,
        "design": {**d["design"], "replicate": "", "replicates": []},
        "time": None,
        "series": None,
        "frame_rows": None,
        "later_horizons": [],
        "models": [_model_2(model, d) for model in d["models"]],
    }


def _design_3(design: Document) -> Document:
    kind = design["replicate"] or design["kind"].removeprefix("repeated ")
    return {**design, "kind": kind, "replicates": list(map(_design_3, design["replicates"]))}


def _record_3(d: Document) -> Document:
    # Faults of a model's inner splits have the codes of leaks, and are none. Version 3 told them apart only in words.
    findings = [
        {**f, "status": "open", "is_leak": False if "The outer estimate stands" in f["message"] else None}
        for f in d["findings"]
    ]
    trains, added = d["splits"]["trains"], dict.fromkeys(("strata", "origin", "factors", "season", "history"))
    if trains is not None:
        stops = np.cumsum([0, *(len(rows) for _, rows in trains)])
        stretches = np.array([[split for split, _ in trains], stops[:-1], stops[1:]], dtype=np.intp).T
        trains = {"rows": np.concatenate([stops[:0], *(rows for _, rows in trains)]), "stretches": stretches}
    models = [{**model, "final_choices": None} for model in d["models"]]
    return {
        **d,
        **added,
        "models": models,
        "splits": {**d["splits"], "trains": trains},
        "findings": findings,
        "checked": None,
        "allowed": [],
        "design": _design_3(d["design"]),
    }


def from_version_3(d: Document) -> Document:
    return {**_record_3(d), "version": 4, "later_horizons": list(map(_record_3, d["later_horizons"]))}


def migrated(d: Document, fetch: Fetch) -> Document:
    """A document of any version, converted to the present one."""
    if d["version"] == 1:
        d = from_version_1(d, fetch)
    if d["version"] == 2:
        d = from_version_2(d)
    return from_version_3(d) if d["version"] == 3 else d
