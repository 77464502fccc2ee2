"""Curves as data. :mod:`sklearn_evalx.plot` draws them."""

from ._average import AverageRoc, average_roc
from ._calibration import CalibrationCurve, calibration_curve
from ._decision import DecisionCurve, decision_curve
from ._precision import LiftCurve, PrCurve, lift_curve, pr_curve
from ._roc import CostCurve, OperatingPoint, RocCurve, cost_curve, roc_curve

__all__ = [
    "AverageRoc",
    "CalibrationCurve",
    "CostCurve",
    "DecisionCurve",
    "LiftCurve",
    "OperatingPoint",
    "PrCurve",
    "RocCurve",
    "average_roc",
    "calibration_curve",
    "cost_curve",
    "decision_curve",
    "lift_curve",
    "pr_curve",
    "roc_curve",
]
