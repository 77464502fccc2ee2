"""Open each kind of file."""

import bz2
import gzip
import io
import json
import lzma
import os
import sys
import zipfile
from argparse import Namespace
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._record._storage import _DOCUMENT
from .._utils._optional import require
from .._utils._text import listing
from ._cells import UNCOMPUTED
from ._delimited import read_delimited
from ._layout import ROWS_SEARCHED, best_header, sheet_below
from ._messages import CommandError
from ._sheet import Sheet, count_wanted, folded, tidy

_UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers", ".feather", ".arrow", ".pkl", ".npy", ".npz", ".rds")
_COMPRESSED: dict[str, Any] = {".gz": gzip.decompress, ".bz2": bz2.decompress, ".xz": lzma.decompress}


def is_saved_evaluation(path: str) -> bool:
    """Whether the file ends in .evalx, or is a zip archive with a saved evaluation's document in it."""
    if path == "-":
        return False
    Path(path).stat()  # raises if the file is missing, before any other complaint
    if Path(path).suffix.lower() == ".evalx":
        return True
    if not (Path(path).is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return _DOCUMENT in archive.namelist()


def _bytes_of(path: str) -> bytes:
    content, suffix = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes(), Path(path).suffix.lower()
    with _reading_as(f"a {suffix} file", path):
        if suffix == ".zip":
            archive = zipfile.ZipFile(io.BytesIO(content))
            if len(names := [name for name in archive.namelist() if not name.startswith("__MACOSX")]) != 1:
                raise ValueError(f"it holds {len(names):,} files, and must hold one")
            return archive.read(names[0])
        return _COMPRESSED.get(suffix, bytes)(content)


def _text_of(path: str, encoding: str | None) -> str:
    """The file's text, without a byte order mark. It refuses an empty or binary file."""
    try:
        text = io.TextIOWrapper(io.BytesIO(_bytes_of(path)), encoding or "utf-8").read().removeprefix("\ufeff")
    except UnicodeError as error:
        raise CommandError(
            f"{path} is not {encoding or 'UTF-8'} text. Name its encoding, as in --encoding cp1252 or "
            "--encoding utf-16, or save it as UTF-8."
        ) from error
    except LookupError as error:
        raise CommandError(f"--encoding {encoding!r} is not known. Try utf-8, cp1252 or utf-16.") from error
    if not text.strip():
        raise CommandError(f"{path} is empty. It needs a header and a line for each prediction.")
    if "\0" in text:
        raise CommandError(f"{path} holds zero bytes, so it is no text in this encoding. Name its own with --encoding.")
    return text


@contextmanager
def _reading_as(kind: str, path: str) -> Iterator[None]:
    """Turn a reader's errors, except for a missing library, into a message that the file is not of this `kind`."""
    try:
        yield
    except ImportError:
        raise
    except Exception as error:  # each reader has errors of its own for a damaged file
        raise CommandError(f"{path} cannot be read as {kind} ({error}). Check its ending, or save it again.") from error


def _read_parquet(path: str, wanted: Collection[str]) -> Sheet:
    """Read only the `wanted` columns of a file or a folder of parts, but list all the names. An index counts too."""
    _, parquet = (require(module, "Reading Parquet") for module in ("pandas", "pyarrow.parquet"))
    with _reading_as("Parquet", path):
        parts = parquet.ParquetDataset(os.path.abspath(path))
        stored = parts.schema.names
        needed = [name for name in stored if count_wanted([name], [*wanted, *(w.partition(".")[0] for w in wanted)])]
        frame = parts.read(needed, use_pandas_metadata=True).flatten().to_pandas()
    frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    frame = frame.loc[:, ~frame.columns.duplicated(keep="last")]
    names = list(dict.fromkeys([*stored, *map(str, frame)]))
    frame = frame.set_axis([names.index(str(name)) for name in frame], axis=1).set_axis(range(1, len(frame) + 1))
    return Sheet(path, list(map(tidy, names)), frame, "row")


def _grid(values: Any, formulas: Any) -> list[list[Any]]:
    """A worksheet's cells, with those that are merged downwards filled in, and uncomputed formulas marked."""
    grid = [["" if cell is None else cell for cell in row] for row in values.values]
    for merged in values.merged_cells.ranges:
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    for cell in (cell for row in formulas.iter_rows() for cell in row if cell.data_type == "f"):
        if values.cell(cell.row, cell.column).value is None and values.cell(cell.row, cell.column).data_type == "n":
            grid[cell.row - 1][cell.column - 1] = UNCOMPUTED
    return grid


def _read_excel(path: str, wanted: Collection[str], chosen: str | None) -> Sheet:
    """Read the sheet that is `chosen` or, without one, the sheet whose header has the most `wanted` names."""
    pandas, excel = (require(module, "Reading Excel") for module in ("pandas", "openpyxl"))
    with open(path, "rb") as file, _reading_as("Excel", path):
        values, formulas = excel.load_workbook(file, data_only=True), excel.load_workbook(file, read_only=True)
        grids = {
            each.title: pandas.DataFrame(_grid(each, formulas[each.title]), dtype=object) for each in values.worksheets
        }
    headers = {
        name: best_header(grid.head(ROWS_SEARCHED).to_numpy().tolist(), wanted)
        for name, grid in grids.items()
        if len(grid) and (chosen is None or folded(name) == folded(chosen))
    }
    if not headers:
        cause = f"{path} is empty" if chosen is None else f"--sheet {chosen!r} is empty or not in {path}"
        raise CommandError(f"{cause}. Its sheets are {listing(grids, most=30)}.")
    n_found = max(fit[0] for fit, _ in headers.values())
    best, *rivals = [name for name, (fit, _) in headers.items() if fit[0] == n_found]
    if rivals and n_found:
        raise CommandError(f"The sheets {listing([best, *rivals])} of {path} all fit. Choose one with --sheet.")
    return sheet_below(path, grids[best].set_axis(grids[best].index + 1), headers[best][1], "row")


def _flattened(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested keys as 'outer.inner'. pandas' `json_normalize` would turn long IDs beside a gap into floats."""
    for key, value in record.items():
        yield from _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _read_json_lines(path: str, text: str) -> Sheet:
    """Parse each line separately, so that an error can name its line, and no long ID is rounded to a float."""
    if text.lstrip().startswith("["):
        raise CommandError(f"{path} holds a JSON list. Save it as JSON Lines, with one object on each line.")
    records = {}
    for line, content in enumerate(text.split("\n"), 1):
        if content.strip():
            try:
                records[line] = json.loads(content)
            except json.JSONDecodeError:
                records[line] = None
            if not isinstance(records[line], dict):
                raise CommandError(f'{path}, line {line}: this is no JSON object. Write one a line, as in {{"y": 1}}.')
    rows = [dict(_flattened(record)) for record in records.values()]
    frame = require("pandas", "Reading a table").DataFrame(rows, list(records), dtype=object)
    return Sheet(path, list(map(tidy, frame)), frame.set_axis(range(frame.shape[1]), axis=1))


def read_sheet(path: str, wanted: Collection[str], options: Namespace) -> Sheet:
    """Read a table in the format that its suffix shows. `wanted` are the column names that the options could mean."""
    suffix = Path(path).suffix.lower()
    if suffix in _UNREADABLE:
        raise CommandError(f"{path} is a {suffix} file. Save it as CSV, TSV, Parquet, JSON Lines or .xlsx.")
    if suffix in (".parquet", ".pq") or Path(path).is_dir():
        return _read_parquet(path, wanted)
    if suffix in (".xlsx", ".xlsm"):
        return _read_excel(path, wanted, options.sheet)
    text, suffixes = _text_of(path, options.encoding), {each.lower() for each in Path(path).suffixes[-2:]}
    if suffixes & {".jsonl", ".ndjson", ".json"} or (path == "-" and text.startswith("{")):
        return _read_json_lines(path, text)
    return read_delimited(path, text, wanted)
