"""What more rows would add, forecast from a learning curve."""

import math
from collections.abc import Mapping

import numpy as np

from .._inference._constants import CURVE_SHAPE_ERROR
from .._inference._method import Method
from .._inference._results import Estimate, critical_value, with_notes, without_interval
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._utils._typing import FloatArray
from ._comparison import direction_of
from ._differences import score_of, weighted_score

FORECAST = Method(
    "curve_forecast",
    "interval",
    "The gain is forecast by a method of our own. The curve a − b / √n is fitted to the estimates at the sizes n by "
    "least squares, weighted by n, and is extended. The forecast is a weighted sum of those estimates, whose variance "
    f"is found as for a difference between models. We add ({CURVE_SHAPE_ERROR:g} × the forecast)² to it, since the "
    "true curve may have another shape, and use a t interval. The gain stops at the end of the measure's range.",
)


def forecast_weights(sizes: FloatArray, n_rows: int, factor: float) -> FloatArray:
    """Weights on the estimates at the training `sizes`, whose weighted sum forecasts the change in the measure.

    That is the rise of the fitted curve a − b / √n from `n_rows` to `factor` times as many.
    """
    centred = sizes**-0.5 - np.average(sizes**-0.5, weights=sizes)
    slope = sizes * centred / (sizes @ centred**2)
    return slope * ((factor * n_rows) ** -0.5 - n_rows**-0.5)


def gain(by_size: Mapping[int, HeldOut], name: str, measure: Measure, factor: float, level: float) -> Estimate:
    """The forecast improvement from `factor` times as many rows, with an interval. Positive means better.

    `by_size` holds the held-out predictions for each size of training set.
    """
    members = list(by_size.values())
    record = members[-1].record
    direction = direction_of(name, measure, "gain")
    weights = direction * forecast_weights(np.array(list(by_size), dtype=float), record.n_rows, factor)
    forecast = weighted_score(members, weights.tolist(), name, measure)
    if forecast.deviations is None:
        return without_interval(name, math.nan, FORECAST.name, level, f"{name} is undefined at some size.")
    variance = forecast.deviations.variance()
    error = math.hypot(variance.standard_error, CURVE_SHAPE_ERROR * forecast.value)
    margin = critical_value(level, variance.df) * error
    # A gain cannot take the measure out of its range.
    room = sorted(direction * (np.array(measure.range) - score_of(members[-1], name, measure).value))
    value, low, high = np.clip(forecast.value + np.array([0, -margin, margin]), *room).tolist()
    result = Estimate(
        name,
        value,
        low,
        high,
        error,
        FORECAST.name,
        level,
        _methods=(*forecast.methods, *variance.methods, FORECAST),
        _label=f"gain in {record.label(name, measure)} from {record.n_rows:,} to {factor * record.n_rows:,.0f} rows",
    )
    in_time = "More rows here means a longer history, which helps only while the past is like the present."
    return with_notes(result, in_time if record.timeline is not None else "")
