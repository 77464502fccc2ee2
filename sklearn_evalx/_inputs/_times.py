"""A column of times, in any of the forms that people keep them."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from numbers import Real
from typing import Any

import numpy as np

from .._utils._typing import Array, Data, FloatArray, IntArray
from ._arrays import as_vector, is_missing, refuse_any_missing, refuse_missing
from ._frames import zoned_times
from ._labels import Encoded, read_groups

_ISO = re.compile(r"(\d{4}-\d\d)(-\d\d)?(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.(\d+))? ?(Z|[+-]\d\d(?::?\d\d)?)?)?")


@dataclass(frozen=True, eq=False)
class Times:
    """Each row's time, as a position in the sorted, different `values`. Those are numbers, dates or durations."""

    values: Array
    codes: IntArray

    @classmethod
    def of(cls, by_row: Array) -> "Times":
        return cls(*np.unique(by_row, return_inverse=True))

    @property
    def by_row(self) -> Array:
        return self.values[self.codes]

    @property
    def elapsed(self) -> FloatArray:
        """For each different time, how long after the first it is."""
        return (self.values - self.values[0]).astype(float)

    def text(self, code: int) -> str:
        """The time with this code, for printing. The time of day is left out if all the times are at midnight."""
        value = self.values[code]
        if self.values.dtype.kind == "M":
            is_daily = (self.values == self.values.astype("datetime64[D]")).all()
            return str(value.astype("datetime64[D]" if is_daily else "datetime64[s]"))
        return f"{value:.10g}" if self.values.dtype.kind == "f" else str(value)


def _parsed(text: str, name: str) -> datetime:
    """ISO text, from '2021-04' to a full time with a zone, as a datetime."""
    if match := _ISO.fullmatch(text.strip()):
        month, day, clock, fraction, zone = match.groups()
        if zone is None:
            zone = ""
        elif zone == "Z":
            zone = "+00:00"
        else:  # '+02' and '+0200' become '+02:00'
            zone = f"{zone[:3]}:{zone[3:].lstrip(':') or '00'}"
        try:
            moment = datetime.fromisoformat(f"{month}{day or '-01'}T{clock or '00:00'}{zone}")
        except ValueError:
            pass  # such as a 13th month
        else:
            return moment + timedelta(seconds=float(f"0.{fraction or 0}"))
    raise ValueError(
        f"{name} holds the text {text!r}, which is no ISO date such as '2021-04-03', so its order cannot be told. "
        "Write the times in that form, or convert them to dates or numbers."
    )


def _as_moment(value: Any, name: str) -> Any:
    """Text, a period, a date or a NumPy date as a datetime. Any other value is returned as it is."""
    if isinstance(value, str):
        return _parsed(value, name)
    if hasattr(value, "start_time"):  # a pandas Period
        return value.start_time
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    return datetime(value.year, value.month, value.day) if type(value) is date else value


def _one_clock(local: Array, universal: Array) -> Array:
    """The local times if all have the same time of day, and otherwise the `universal` (UTC) ones.

    Daily data thus keep equally long days across a change to summer time.
    """
    time_of_day = local - local.astype("datetime64[D]")
    same_instants = len(np.unique(local)) == len(np.unique(universal))
    return local if same_instants and (time_of_day == time_of_day[0]).all() else universal


def _from_objects(values: list[Any], name: str) -> Array:
    """Python objects, all of one kind, as an array of numbers, durations or datetimes without a zone."""
    moments = [_as_moment(value, name) for value in values]
    if all(isinstance(value, Real) and not isinstance(value, bool) for value in moments):
        return np.array(moments)
    if all(isinstance(value, timedelta) for value in moments):
        return np.array(moments, dtype="timedelta64[us]")
    if not all(isinstance(value, datetime) for value in moments):
        kinds = sorted({type(value).__name__ for value in values})
        raise TypeError(f"{name} must hold numbers, dates or ISO text, all of one kind, and holds {', '.join(kinds)}.")
    local = np.array([moment.replace(tzinfo=None) for moment in moments], dtype="datetime64[us]")
    if not any(moment.tzinfo for moment in moments):
        return local
    if not all(moment.tzinfo for moment in moments):
        raise ValueError(
            f"Only some values of {name} have a time zone, so their order is unclear. Give all one, or none."
        )
    universal = [moment.astimezone(timezone.utc).replace(tzinfo=None) for moment in moments]
    return _one_clock(local, np.array(universal, dtype="datetime64[us]"))


def _as_array(time: Data, name: str) -> Array:
    if (zoned := zoned_times(time)) is not None:
        return _one_clock(refuse_any_missing(zoned[0], name), zoned[1])
    values = as_vector(time, name)
    if values.dtype.kind in "iufmM":
        return refuse_any_missing(values, name)
    # Each different value is converted once. Python takes the two passes of an autumn's repeated hour for equal.
    places: dict[Any, int] = {}
    codes = np.array([places.setdefault((v, getattr(v, "fold", 0)), len(places)) for v in values.tolist()])
    distinct = [value for value, _ in places]
    if (missing := np.array(list(map(is_missing, distinct)))).any():
        refuse_missing(missing[codes], name)
    return _from_objects(distinct, name)[codes]


def read_times(time: Data, name: str = "time") -> Times | None:
    if time is None:
        return None
    values = _as_array(time, name)
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise ValueError(f"{name} holds an infinite value at position {np.isinf(values).argmax()}. Pass finite times.")
    if values.dtype.kind in "iuf" and values.itemsize < 8:  # their differences would overflow
        values = values.astype(float if values.dtype.kind == "f" else np.int64)
    if values.dtype.kind == "M" and np.datetime_data(values.dtype)[0] != "ns":
        values = values.astype("datetime64[us]")  # months and years are no fixed length of time
    return Times.of(values)


def refuse_time(time: Data, function: str, cause: str, remedy: str) -> None:
    """Raise if `time` is given to a `function` that cannot use it."""
    if time is not None:
        raise ValueError(f"{function} cannot respect time, because {cause}. {remedy}")


def read_series(series: Data, time: Data) -> Encoded | None:
    """The codes of a panel's series, or None. `time` is only checked to be given too."""
    if series is not None and time is None:
        raise ValueError("series names the series of a panel, and needs time. Pass time= too, or groups= in its place.")
    return read_groups(series, "series")


def calendar_steps(times: Array) -> IntArray:
    """Sorted, different times as counts of the largest step that fits them all, which may be months or working days.

    Fractions have no such step, and get their ranks. So do numbers that may be dates, such as 202012.
    """
    if times.dtype.kind in "iuf" and ((times % 1).any() or times[0] > 100_000):
        return np.arange(len(times))
    if times.dtype.kind == "M":
        days = times.astype("datetime64[D]")
        gaps = np.diff(days).astype(np.int64)
        if (gaps >= 28).all() and (gaps % 7).any():
            times = times.astype("datetime64[M]")
        elif gaps.all() and np.is_busday(days).all() and len(np.unique(days.astype(np.int64) % 7)) == 5:
            times = np.busday_count(days[0], days)
    ticks = (times - times[0]).astype(np.int64)
    return ticks // max(np.gcd.reduce(ticks), 1)
