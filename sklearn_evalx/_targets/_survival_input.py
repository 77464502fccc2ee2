"""Times and events, as users hold them."""

import numpy as np

from .._inputs import as_vector, check_aligned, encode, plain, read_numbers
from .._text import listing
from .._typing import Array, Data, FloatArray, IntArray, Label

_MOST_CAUSES = 20
_ONE_CAUSE = np.dtype([("event", bool), ("time", float)])
# The hazardous package looks for the name 'duration'. The title makes y['time'] work for either kind.
_SEVERAL_CAUSES = np.dtype({"names": ["event", "duration"], "formats": [np.int64, float], "titles": [None, "time"]})


def is_survival(y: Data) -> bool:
    return isinstance(y, np.ndarray) and y.dtype.names is not None


def _read_times(time: Data, name: str) -> FloatArray:
    if (kind := as_vector(time, name).dtype.kind) in "mM":
        example = "(end - start)" if kind == "M" else name
        raise TypeError(
            f"{name} holds dates or durations. Pass numbers in the horizon's unit, such as {example}.dt.days."
        )
    times = read_numbers(time, name)
    if times.min() < 0:
        first = int((times < 0).argmax())
        raise ValueError(f"{name} holds a negative time, {times[first]:g} at position {first}. Count from the start.")
    return times


def _read_events(event: Data, censored: Label, times: FloatArray) -> IntArray:
    """0 for a censored row, and otherwise the code of its cause."""
    encoded = encode(event, "event")
    labels, few_times = encoded.labels, np.unique(times)
    like_a_status = len(few_times) <= 3 and set(few_times) <= {0, 1, 2} and len(labels) > len(few_times)
    if len(labels) > _MOST_CAUSES or like_a_status or any(isinstance(label, float) for label in labels):
        raise ValueError(
            f"event holds {len(labels):,} different values, {listing(labels, most=4)}, and must say which event, if "
            "any, ended each row. Are the arguments swapped? The order is survival_target(time, event)."
        )
    if censored is None:
        if 0 not in labels and labels != [1]:
            raise ValueError(
                f"event holds {listing(labels)} and no 0, so it is not clear which rows are censored. Pass their code, "
                f"such as censored={labels[0]!r}; or censored=0 if none is."
            )
        censored = 0
    elif plain(censored) not in [*labels, 0]:
        raise ValueError(f"censored={censored!r} is not among the codes of event, {listing(labels)}. Pass one of them.")
    causes = [label for label in labels if label != plain(censored)]
    if not causes:
        raise ValueError("event marks every row as censored, so there are no events. Check censored=, and the column.")
    if len(causes) > 1 and not all(isinstance(cause, int) and cause > 0 for cause in causes):
        raise ValueError(f"event holds the causes {listing(causes)}. Code several causes as 1, 2 and so on.")
    codes = [0 if label == plain(censored) else label if len(causes) > 1 else 1 for label in labels]
    return np.array(codes, dtype=np.int64)[encoded.codes]


def packed(times: FloatArray, events: IntArray, several: bool = False) -> Array:
    y = np.empty(len(times), _SEVERAL_CAUSES if several or events.max() > 1 else _ONE_CAUSE)
    y["event"], y["time"] = events, times
    return y


def unpacked(y: Array, name: str) -> tuple[FloatArray, IntArray]:
    """The times and events of a structured array: ours, or scikit-survival's under any field names."""
    fields = y.dtype.names or ()
    if y.ndim != 1 or len(fields) != 2 or y.dtype[0].kind not in "biu" or y.dtype[1].kind not in "iuf":
        raise ValueError(
            f"{name} is a structured array with the fields {listing(fields)}, and a survival target has an event and "
            "then a time. Make one with survival_target(time, event)."
        )
    events = y[fields[0]].astype(np.int64)
    if len(y) and not 0 <= events.min() <= events.max() <= 10 * _MOST_CAUSES:
        raise ValueError(f"The first field of {name} holds no event codes. Make it with survival_target(time, event).")
    return _read_times(y[fields[1]], f"The time of {name}"), events


def survival_target(time: Data, event: Data, *, censored: Label = None) -> Array:
    """A target for the time to an event, which goes wherever ``y`` does.

    Parameters
    ----------
    time : array-like of shape (n,)
        How long each row was followed, in the unit that a ``horizon`` will have.
    event : array-like of shape (n,)
        What ended the follow-up: censoring, or the event. Number competing events 1, 2 and so on, and name the one
        of interest with ``cause=``.
    censored : label, optional
        The code for censoring; by default 0 or False. Many of R's data sets need ``censored=1``.

    Returns
    -------
    structured array
        With ``y["event"]`` and ``y["time"]``. With one kind of event it is scikit-survival's, with a boolean field.
        With several, it keeps their codes, with 0 for censoring.

    Examples
    --------
    >>> survival_target([5, 8, 2], [2, 1, 2], censored=1)["event"]
    array([ True, False,  True])
    """
    check_aligned({"time": time, "event": event})
    times = _read_times(time, "time")
    return packed(times, _read_events(event, censored, times))
