"""The saved file: a zip of one JSON document and NumPy arrays. `doc/limits.rst` describes the format."""

import io
import json
import os
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .._inputs import Classes, Encoded, plain
from .._measures._quantity import Quantity, find_quantity
from .._typing import Array
from ..exceptions import FileFormatError
from ._design import Design
from ._record import Finding, FixedScores, Model, Record

FORMAT, VERSION = "sklearn_evalx.Evaluation", 1
_DOCUMENT = "evaluation.json"
PathLike = str | os.PathLike[str]

# The fields of format 1 are spelled out, so that a change to a class cannot change the format unnoticed.
_RECORD_VALUES = ("task", "n_rows", "seed", "splitter", "unit", "versions")
_RECORD_ARRAYS = ("truth", "weight", "rows", "bounds")
_ENCODED = ("groups", "merged")
_MODEL_VALUES = ("description", "chosen", "selected", "n_candidates")
_MODEL_ARRAYS = ("predicted", "scores", "proba", "silhouettes")
_DESIGN = ("kind", "repeats", "n_different", "test_to_train", "inflation")
_CLASSES = ("labels", "positive", "scale", "n_reported")
_FINDING = ("code", "message", "remedy")


@contextmanager
def replacing(path: PathLike) -> Iterator[Any]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(f"path is in the folder {str(target.parent)!r}, which does not exist. Create it first.")
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with open(temporary, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


def _pick(source: Any, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def _quantity_document(quantity: Quantity) -> dict[str, Any]:
    options = {key: list(map(plain, value)) if key == "labels" else value for key, value in quantity.options.items()}
    return {"measure": quantity.base_name, "options": options}


def _document(record: Record, store: Callable[[Array | None], str | None]) -> dict[str, Any]:
    def fixed(f: FixedScores) -> dict[str, Any]:
        numbers = np.array([f.estimate, f.variance, f.df, *f.range], dtype=float)  # JSON has no NaN or infinity
        return {
            "scores": store(f.scores),
            "numbers": store(numbers),
            "draws": store(f.draws),
            "pooled": f.pooled,
            "note": f.note,
        }

    def model(m: Model) -> dict[str, Any]:
        return {
            **_pick(m, _MODEL_VALUES),
            **{name: store(array) for name, array in _pick(m, _MODEL_ARRAYS).items()},
            "cuts": m.cuts,
            "failures": list(m.failures.items()),
            "fixed": {name: fixed(f) for name, f in m.fixed.items()},
        }

    return {
        "format": FORMAT,
        "version": VERSION,
        **_pick(record, _RECORD_VALUES),
        **{name: store(array) for name, array in _pick(record, _RECORD_ARRAYS).items()},
        "classes": record.classes and _pick(record.classes, _CLASSES),
        **{name: e and {"labels": e.labels, "codes": store(e.codes)} for name, e in _pick(record, _ENCODED).items()},
        "design": _pick(record.design, _DESIGN),
        "models": [{"name": name, **model(m)} for name, m in record.models.items()],
        "shown": [[name, quantity and _quantity_document(quantity)] for name, quantity in record.shown.items()],
        "findings": [_pick(finding, _FINDING) for finding in record.findings],
        "notes": record.notes,
        "index": record.index,
    }


def save(record: Record, path: PathLike) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:

        def store(array: Array | None) -> str | None:
            if array is None:
                return None
            name = f"{len(archive.namelist())}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
            return name

        archive.writestr(_DOCUMENT, json.dumps(_document(record, store), default=plain, indent=1))


def _record(d: dict[str, Any], fetch: Callable[[str | None], Any]) -> Record:
    def fixed(f: dict[str, Any]) -> FixedScores:
        estimate, variance, df, low, high = fetch(f["numbers"]).tolist()
        return FixedScores(
            fetch(f["scores"]), estimate, variance, df, (low, high), f["pooled"], fetch(f["draws"]), f["note"]
        )

    def model(m: dict[str, Any]) -> Model:
        return Model(
            **{name: m[name] for name in _MODEL_VALUES},
            **{name: fetch(m[name]) for name in _MODEL_ARRAYS},
            cuts=[cut and (cut[0], cut[1]) for cut in m["cuts"]],
            failures=dict(m["failures"]),
            fixed={name: fixed(f) for name, f in m["fixed"].items()},
        )

    def encoded(e: dict[str, Any] | None) -> Any:
        return e and Encoded(fetch(e["codes"]), e["labels"])

    def frozen(values: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
        return {name: tuple(values[name]) if isinstance(values[name], list) else values[name] for name in names}

    return Record(
        **{name: d[name] for name in _RECORD_VALUES},
        **{name: fetch(d[name]) for name in _RECORD_ARRAYS},
        classes=d["classes"] and Classes(**frozen(d["classes"], _CLASSES)),
        **{name: encoded(d[name]) for name in _ENCODED},
        design=Design(**frozen(d["design"], _DESIGN)),
        models={m["name"]: model(m) for m in d["models"]},
        shown={name: q and find_quantity(q["measure"], **q["options"]) for name, q in d["shown"]},
        findings=tuple(Finding(**frozen(finding, _FINDING)) for finding in d["findings"]),
        notes=tuple(d["notes"]),
        index=d["index"] and tuple(d["index"]),
    )


def _check_consistent(record: Record) -> None:
    by_row: list[Any] = [record.truth, record.weight, record.groups and record.groups.codes]
    by_entry = [getattr(model, name) for model in record.models.values() for name in ("predicted", "scores", "proba")]
    coded = [record.truth, *(model.predicted for model in record.models.values())] if record.classes else []
    if not (
        record.models
        and all(array is None or len(array) == record.n_rows for array in by_row)
        and all(array is None or len(array) == len(record.rows) for array in by_entry)
        and all(array is None or 0 <= array.min() <= array.max() < len(record.classes or ()) for array in coded)
        and len(record.splits) == len(record.rows)
        and 0 <= record.rows.min() <= record.rows.max() < record.n_rows
    ):
        raise ValueError("its arrays do not fit together")


def load(path: PathLike) -> Record:
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                document = json.loads(archive.read(_DOCUMENT))
                if document["format"] != FORMAT or document["version"] < 1:
                    raise ValueError("it is another kind of file")
                if document["version"] > VERSION:
                    raise FileFormatError(
                        f"{os.fspath(path)!r} has format version {document['version']}, which is newer than the "
                        f"version {VERSION} that this release reads. Upgrade sklearn_evalx."
                    )
                # Each member is read whole, because only then is its checksum compared.
                record = _record(
                    document, lambda name: name and np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                )
            _check_consistent(record)
        except FileFormatError:
            raise
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            RuntimeError,
            LookupError,
            ValueError,
            TypeError,
            AttributeError,
        ) as error:
            raise FileFormatError(
                f"{os.fspath(path)!r} is damaged, or was not written by Evaluation.save ({error}). "
                "Restore it from a copy, or run the evaluation again."
            ) from error
    return record
