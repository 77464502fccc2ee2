"""A record as plain values and arrays: format version 4. `doc/limits.rst` describes it.

The fields are spelled out, so that a change to a class cannot change the format unnoticed.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np

from .._inputs import Encoded, Times, plain
from .._measures._measure import Measure, find_measure
from .._record._findings import Finding
from .._targets import TARGETS
from .._utils._typing import IntArray
from ..exceptions import EvalxWarning, FileFormatError, _warn
from ._design import Design
from ._record import FixedScores, History, Model, Record, stored_measure
from ._splits import Splits

FORMAT, VERSION = "sklearn_evalx.Evaluation", 4
Document = dict[str, Any]

_RECORD = (
    "weight",
    "seed",
    "notes",
    "splitter",
    "unit",
    "index",
    "frame_rows",
    "versions",
    "checked",
    "allowed",
    "season",
)
_ENCODED, _TIMES = ("groups", "merged", "series", "strata"), ("time", "origin")
_MODEL = (
    "predictions",
    "description",
    "silhouettes",
    "chosen",
    "selected",
    "n_candidates",
    "n_columns",
    "threshold",
    "update",
    "timings",
    "unavailable",
    "final_choices",
)
_FIXED = (
    *("scores", "estimate", "variance", "df", "range", "deviations", "direction"),
    *("note", "definition", "label", "interval", "bounds", "no_skill", "methods"),
)
_DESIGN = ("repeats", "n_different", "test_to_train", "inflation")
_FINDING = ("code", "message", "remedy", "rows", "columns", "groups", "status", "is_leak")


def _pick(source: Any, names: tuple[str, ...]) -> Document:
    return {name: getattr(source, name) for name in names}


def _frozen(values: Mapping[str, Any], names: tuple[str, ...]) -> Document:
    """These entries, with JSON's lists turned back into tuples."""
    return {name: tuple(values[name]) if isinstance(values[name], list) else values[name] for name in names}


def _option(value: Any) -> Any:
    """A measure's option as plain lists and dictionaries."""
    if hasattr(value, "iloc") and value.ndim == 2:  # a table of costs is read by the names of its rows and columns
        return value.to_dict("split")
    return np.asarray(value).tolist() if np.ndim(value) else value


def _quantity(measure: Measure) -> Document:
    """A measure as its name and options, from which `find_measure` can make it again."""
    options = {key: _option(value) for key, value in measure.options.items()}
    return {"measure": measure.base_name, "options": options}


def _model(name: str, m: Model) -> Document:
    fixed = [[key, _pick(f, _FIXED)] for key, f in m.fixed.items()]
    pairs = {"failures": list(m.failures.items()), "training": list(m.training.items()), "fixed": fixed}
    return {"name": name, **_pick(m, _MODEL), "cuts": m.cuts, "resamples": m.resamples, "absent": m.absent, **pairs}


def _design(design: Design) -> Document:
    return {**_pick(design, ("kind", *_DESIGN)), "replicates": [_design(each) for each in design.replicates]}


def _read_design(d: Document) -> Design:
    return Design.BY_KIND[d["kind"]](**_frozen(d, _DESIGN), replicates=tuple(map(_read_design, d["replicates"])))


def _row_name(name: Any) -> Any:
    """An entry of a pandas index in a form for JSON, which has no tuples, dates or durations."""
    if isinstance(name, tuple):
        return list(map(_row_name, name))
    if isinstance(name, date) and name == name:
        return {"datetime" if isinstance(name, datetime) else "date": name.isoformat()}
    if isinstance(name, timedelta):
        return {"microseconds": name // timedelta(microseconds=1)}
    return None if name is None else plain(name)


def _read_row_name(name: Any) -> Any:
    match name:
        case list():
            return tuple(map(_read_row_name, name))
        case {"datetime": text}:
            return datetime.fromisoformat(re.sub(r"(\.\d{6})\d+", r"\1", text))  # Python has no nanoseconds
        case {"date": text}:
            return date.fromisoformat(text)
        case {"microseconds": length}:
            return timedelta(microseconds=length)
    return name


def _row_names(names: Any) -> Any:
    return names if names is None or names.dtype != object else list(map(_row_name, names))


def _packed(trains: Mapping[int, IntArray]) -> Document:
    """Each split's training rows as a stretch of one array. A backtest's overlap, so that it holds each row once."""
    tail: IntArray = np.zeros(0, dtype=np.intp)
    chunks, stretches, size = [tail], [], 0
    for split, rows in trains.items():
        start = int((tail == rows[0]).argmax()) if len(tail) else 0
        shared = len(tail) - start if np.array_equal(tail[start:], rows[: len(tail) - start]) else 0
        chunks.append(rows[shared:])
        stretches.append((split, size - shared, size - shared + len(rows)))
        size, tail = size + len(rows) - shared, rows
    return {"rows": np.concatenate(chunks), "stretches": np.array(stretches, dtype=np.intp).reshape(-1, 3)}


def _unpacked(rows: IntArray, stretches: IntArray) -> dict[int, IntArray]:
    return {split: rows[start:stop] for split, start, stop in stretches.tolist()}


def document_of(records: Sequence[Record]) -> Document:
    """The document to save, from one record for each horizon. The first is at the top level."""
    first, *later = map(_of_record, records)
    return {"format": FORMAT, "version": VERSION, **first, "later_horizons": later}


def records_of(document: Document) -> list[Record]:
    """The records of a document in the present format: one for each horizon, or just one."""
    return [_read_record(each) for each in (document, *document["later_horizons"])]


def _of_record(record: Record) -> Document:
    splits, target = record.splits, record.target
    trains = None if splits.trains is None else _packed(splits.trains)
    return {
        "target": {"kind": target.kind, "values": target.values, "state": target.state()},
        "splits": {"n_rows": splits.n_rows, "rows": splits.rows, "bounds": splits.bounds, "trains": trains},
        "design": _design(record.design),
        **_pick(record, _RECORD),
        **{name: e and {"labels": e.labels, "codes": e.codes} for name, e in _pick(record, _ENCODED).items()},
        **{name: t and {"values": t.values, "codes": t.codes} for name, t in _pick(record, _TIMES).items()},
        "factors": record.factors and [[name, e.labels, e.codes] for name, e in record.factors.items()],
        "history": record.history and _pick(record.history, ("series", "time", "values")),
        "row_names": _row_names(record.row_names),
        "models": [_model(*pair) for pair in record.models.items()],
        "shown": [
            *([name, None if measure.is_stored else _quantity(measure)] for name, measure in record.shown.items()),
            *record.unknown,
        ],
        "findings": [_pick(finding, _FINDING) for finding in record.findings],
    }


def _read_model(m: Document) -> Model:
    fixed = {name: FixedScores(**_frozen(f, _FIXED)) for name, f in m["fixed"]}
    return Model(
        **{name: m[name] for name in _MODEL},
        cuts=[cut and (cut[0], cut[1]) for cut in m["cuts"]],
        resamples=m["resamples"],
        absent=tuple(m["absent"]),
        failures=dict(m["failures"]),
        training=dict(m["training"]),
        fixed=fixed,
    )


def _read_shown(pairs: list[Any], models: Mapping[str, Model]) -> tuple[dict[str, Measure], tuple[Any, ...]]:
    """From saved (name, measure) pairs: the measures by name, and the pairs that this release cannot make."""
    shown, unknown = dict[str, Measure](), []
    for name, saved in pairs:
        measure, options = (saved["measure"], saved["options"]) if saved else (None, {})
        try:
            shown[name] = find_measure(measure, **options) if saved else stored_measure(name, models)
        except (ValueError, TypeError):
            unknown.append([name, saved])
            _warn(
                f"The file shows the measure {measure!r}, which this release lacks in that form, so its tables "
                "leave it out. All the predictions are there. Upgrade sklearn_evalx to see it.",
                EvalxWarning,
            )
    return shown, tuple(unknown)


def _read_record(d: Document) -> Record:
    if (kind := d["target"]["kind"]) not in TARGETS:
        raise FileFormatError(f"The file holds a target of the kind {kind!r}, which is newer. Upgrade sklearn_evalx.")
    models = {m["name"]: _read_model(m) for m in d["models"]}
    splits, names, (shown, unknown) = d["splits"], d["row_names"], _read_shown(d["shown"], models)
    if isinstance(names, list):
        names = np.fromiter(map(_read_row_name, names), object, len(names))
    target = TARGETS[kind].from_state(d["target"]["values"], d["target"]["state"])
    if unknown and not shown:
        shown = {name: find_measure(name) for name in target.default_measures()}
    columns: Document = {
        name: d[name] and (Times if name in _TIMES else Encoded)(**d[name]) for name in _ENCODED + _TIMES
    }
    record = Record(
        target=target,
        splits=Splits(**{**splits, "trains": splits["trains"] and _unpacked(**splits["trains"])}),
        design=_read_design(d["design"]),
        **_frozen(d, _RECORD),
        **columns,
        factors=d["factors"] and {name: Encoded(codes, labels) for name, labels, codes in d["factors"]},
        history=d["history"] and History(**d["history"]),
        row_names=names,
        models=models,
        shown=shown,
        unknown=unknown,
        findings=tuple(Finding(**{name: finding[name] for name in _FINDING}) for finding in d["findings"]),
    )
    _check_consistent(record)
    return record


def _check_consistent(record: Record) -> None:
    """Raise ValueError if the lengths or row numbers of a loaded record's arrays contradict each other."""
    by_row: list[Any] = [record.target.values, record.weight, record.row_names]
    by_row += [
        column and column.codes for column in (record.groups, record.series, record.time, record.origin, record.strata)
    ]
    by_row += [column.codes for column in (record.factors or {}).values()]
    numbered = [record.rows, *(record.splits.trains or {}).values()]
    if not (
        record.models
        and all(array is None or len(array) == record.n_rows for array in by_row)
        and all(len(array) == len(record.rows) for m in record.models.values() for array in m.predictions.values())
        and len(record.splits.split_of) == len(record.rows)
        and len(record.splits) == record.design.n_splits
        and all(0 <= rows.min() <= rows.max() < record.n_rows for rows in numbered)
    ):
        raise ValueError("its arrays do not fit together")
    for model in record.models.values():
        record.target.check_stored(model.predictions)
