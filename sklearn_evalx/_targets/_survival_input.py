"""Times and events, as users hold them."""

import re
from typing import Any

import numpy as np

from .._inputs import as_array, as_vector, check_aligned, column_names, encode, plain, read_numbers, read_probabilities
from .._inputs._arrays import with_index_of
from .._utils._text import listing
from .._utils._typing import Array, Data, FloatArray, IntArray, Label

_MOST_CAUSES = 20
_ONE_CAUSE = np.dtype([("event", bool), ("time", float)])
# The hazardous package looks for the name 'duration'. The title makes y['time'] work for either kind.
_SEVERAL_CAUSES = np.dtype({"names": ["event", "duration"], "formats": [np.int64, float], "titles": [None, "time"]})


_CODES = "event_codes"  # in the dtype's metadata, which slicing keeps and scikit-survival ignores
_TIME_WORDS = {"time", "times", "duration", "futime", "days", "weeks", "months", "years", "t"}
_EVENT_WORDS = {"event", "events", "status", "fstat", "cause", "death", "died", "dead", "e"}


_CENSORING_WORDS = {"censored", "censor", "censoring", "cens", "cnsr", "alive", "survived"}


def _words(name: Any) -> set[str]:
    return {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", str(name))}


def _time_and_event(names: Any) -> tuple[Any, Any] | None:
    """Of two names of fields or columns, (the time's, the event's), going by their words. None if unclear."""
    words = {name: _words(name) for name in names}
    times = [name for name in names if words[name] & _TIME_WORDS]
    events = [name for name in names if words[name] & _EVENT_WORDS and name not in times]
    if len(names) == 2 and len(times) <= 1 and (len(times) == 1 or len(events) == 1):
        time = times[0] if times else next(name for name in names if name not in events)
        return time, next(name for name in names if name != time)
    return None


def is_survival_frame(y: Data) -> bool:
    """A frame of just the columns 'event' and 'duration' or 'time', as hazardous and lifelines have them."""
    if isinstance(y, np.ndarray) or tuple(getattr(y, "shape", ()))[1:] != (2,):
        return False
    names = {str(name).casefold(): name for name in column_names(y)}
    time = names.get("duration", names.get("time"))
    event = names.get("event", names.get("status"))
    if time is None or event is None or len(encode(y[time], "y").labels) <= 2:
        return False
    codes = encode(y[event], "y").labels
    return len(codes) <= _MOST_CAUSES and not any(isinstance(code, float) for code in codes)


def is_survival(y: Data) -> bool:
    """Whether y is a survival target: any structured array, or a frame of a time and an event."""
    return y.dtype.names is not None if isinstance(y, np.ndarray) else is_survival_frame(y)


def read_risk_curves(risks: Data, name: str) -> FloatArray:
    """Each row's probability of the event by each of several rising times."""
    numbers = read_numbers(risks, name, matrix=True)
    curves = read_probabilities(numbers.ravel(), name).reshape(len(numbers), -1)
    change = curves[:, -1] - curves[:, 0]
    # Some models' risks dip a little here and there, so single rows prove nothing.
    if np.count_nonzero(change < 0) > 3 * np.count_nonzero(change > 0):
        raise ValueError(
            f"{name} falls with time in {np.count_nonzero(change < 0):,} of {len(curves):,} rows, and the risk of "
            "having had the event can only rise. If these are survival probabilities, pass 1 minus them."
        )
    return curves


def read_one_risk(risks: Data, name: str) -> FloatArray:
    """One score or probability for each row. Raises for whole survival curves, which are often passed by mistake."""
    array = as_array(risks, name)
    if (array.ndim == 2 and array.shape[1] > 1) or (array.dtype == object and any(map(callable, array.flat[:1]))):
        raise ValueError(
            f"{name} holds a curve or several columns for each row, and must hold one risk. Pass the risk of the event "
            "by the horizon, which is 1 minus the survival probability at that time."
        )
    return read_numbers(array, name)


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
    """0 for a censored row, and otherwise the code of its cause. A single cause that has no such code becomes 1."""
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
    are_codes = all(isinstance(cause, int) and cause > 0 for cause in causes)
    if len(causes) > 1 and not are_codes:
        raise ValueError(f"event holds the causes {listing(causes)}. Code several causes as 1, 2 and so on.")
    codes = {cause: cause if are_codes else 1 for cause in causes}
    return np.array([codes.get(label, 0) for label in labels], dtype=np.int64)[encoded.codes]


def packed(times: FloatArray, events: Array, several: bool = False, codes: tuple[int, ...] = (1,)) -> Array:
    """Times and event codes as a structured array. Its field `event` is boolean unless there are several causes.

    `several` keeps integer codes even if these rows show one cause. With one cause, `codes` are the values of `cause=`
    that name it.
    """
    dtype = _SEVERAL_CAUSES if several or events.max() > 1 else _ONE_CAUSE
    y = np.empty(len(times), dtype if codes == (1,) else np.dtype(dtype, metadata={_CODES: codes}))
    y["event"], y["time"] = events, times
    return y


def single_cause_codes(y: Array) -> tuple[int, ...] | None:
    """The values of `cause=` that name the only cause of y. None if the field of events can hold several."""
    if y.dtype.metadata and _CODES in y.dtype.metadata:
        return y.dtype.metadata[_CODES]
    return (1,) if any(y.dtype[field].kind == "b" for field in y.dtype.names or ()) else None


def _refuse_censoring_column(name: Any, remedy: str) -> None:
    """Raise if the event's name says that 1 may mean censored. In R's data, 'cens' is as often 1 for an event."""
    if _CENSORING_WORDS & _words(name):
        raise ValueError(
            f"The column {name!r} is given as the event, and by its name it may mark censoring. Say which value "
            f"means censored: {remedy}."
        )


def as_records(y: Data, censored: Label = None) -> Array:
    """A structured array as it is, or one that is made of a frame's two columns."""
    if isinstance(y, np.ndarray):
        return y
    time, event = _time_and_event(column_names(y)) or column_names(y)
    return survival_target(y[time], y[event], censored=censored)


def _by_names_or_values(y: Array, fields: tuple[str, ...]) -> tuple[str, str] | None:
    """Of two numeric fields, (the time's, the event's), or None if that is unclear.

    Unless a field's whole name is a word for time, the values are tried first: the event is the only field of whole
    numbers, or of 0 and 1. A word within a name, as in 'died_in_5_years', can mislead.
    """
    if not any(field.casefold() in _TIME_WORDS for field in fields):
        whole = [field for field in fields if not (y[field] % 1).any()]
        events = whole if len(whole) == 1 else [field for field in whole if np.isin(y[field], (0, 1)).all()]
        if len(events) == 1:
            return next(field for field in fields if field != events[0]), events[0]
    return _time_and_event(fields)


def _fields_of(y: Array, name: str) -> tuple[str, str]:
    """The field of the times, and that of the events. Types decide, then names, and then scikit-survival's order."""
    fields = y.dtype.names or ()
    if y.ndim == 1 and len(fields) == 2:
        first, second = fields
        kinds = "".join(y.dtype[field].kind for field in fields).replace("u", "i")
        by_type = {"bi": (second, first), "bf": (second, first), "ib": (first, second), "fb": (first, second)}
        if found := by_type.get(kinds) or (_by_names_or_values(y, fields) if set(kinds) <= set("if") else None):
            return found
        if kinds == "if" or (kinds == "ii" and y[first].max() < y[second].max()):
            return second, first
    raise ValueError(
        f"{name} is a structured array with the fields {listing(fields)}, and a survival target has an event and "
        "a time. Make one with survival_target(time, event)."
    )


def unpacked(y: Array, name: str) -> tuple[FloatArray, IntArray]:
    """The times and events of a structured array: ours, or another library's."""
    time, event = _fields_of(y, name)
    if y.dtype[event].kind != "b" or "censored" in _words(event):  # scikit-survival's booleans are always the event
        _refuse_censoring_column(event, "pass survival_target(time, event, censored=1), or censored=0")
    events = read_numbers(y[event], f"The event of {name}")
    if (events % 1).any() or not 0 <= events.min() <= events.max() <= 10 * _MOST_CAUSES:
        raise ValueError(f"The field {event!r} of {name} holds no event codes. Use survival_target(time, event).")
    return _read_times(y[time], f"The time of {name}"), events.astype(np.int64)


def survival_target(time: Data, event: Data, *, censored: Label = None) -> Array:
    """A target for the time to an event, which goes wherever ``y`` does.

    It is an array, so it is paired with other arguments by position. If ``time`` has a pandas index, theirs must agree
    with it. A slice or a copy no longer has that check, which a data frame of the time and the event keeps.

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
    if censored is None:
        _refuse_censoring_column(getattr(event, "name", ""), "pass censored=1 or censored=0")
    times = _read_times(time, "time")
    events = _read_events(event, censored, times)
    causes = np.unique(events[events > 0]).tolist()
    if len(causes) > 1 or causes == [1]:
        return with_index_of(time, packed(times, events))
    # Where 1 marks censoring, it can name no other cause, and so cause=1 may stand for the only one.
    codes = (causes[0], 1) if plain(censored) == 1 else (causes[0],)
    return with_index_of(time, packed(times, events > 0, codes=codes))
