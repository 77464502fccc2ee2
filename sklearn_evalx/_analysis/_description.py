"""Summaries of the columns of X, to describe the rows and to set two samples side by side."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._inference._results import critical_value
from .._inputs import Encoded
from .._inputs._features import Feature
from .._record._record import Record
from .._utils._typing import FloatArray

_IDENTIFYING_WORDS = {"id", "uid", "uuid", "mrn", "ssn", "nhs", "dob", "name", "surname", "email", "phone", "address"}
_IDENTIFYING_WORDS |= {"postcode", "zip", "zipcode", "initials", "accession", "passport"}
_PERSON_WORDS = {"patient", "subject", "participant", "record", "person", "case", "customer", "user"}
_PERSON_WORDS |= {"pt", "donor", "resident", "student", "employee", "client", "respondent", "speaker", "who"}
_NUMBER_WORDS = {"number", "no", "nr", "num", "code", "medical", "hospital"}
BIRTH_WORDS = {"birth", "born", "birthday", "birthdate"}
_MOST_KINDS = 20  # text with more values is as likely to be names as kinds, and eight lines would not describe it


@dataclass(frozen=True, eq=False)
class Description:
    """The mean and standard deviation of a column's finite values, or of one category's 0/1 indicator."""

    mean: float
    sd: float
    missing: float  # the share of the rows

    @classmethod
    def of(cls, values: FloatArray, *, is_share: bool = False) -> "Description":
        """`is_share` marks an indicator, whose variance is p(1 - p), without Bessel's correction."""
        present = values[np.isfinite(values)]
        missing = 1 - len(present) / len(values)
        if not len(present):
            return cls(math.nan, math.nan, missing)
        return cls(float(present.mean()), float(present.std(ddof=0 if is_share or len(present) == 1 else 1)), missing)


def standardized_difference(first: Description, second: Description) -> float:
    """The first mean minus the second, over the root of the mean of their variances."""
    difference, spread = first.mean - second.mean, math.sqrt((first.sd**2 + second.sd**2) / 2)
    if spread > 1e-12 * abs(first.mean) or math.isnan(difference):
        return difference / (spread or 1)
    return 0.0 if math.isclose(first.mean, second.mean) else math.copysign(math.inf, difference)


def as_categories_if_binary(feature: Feature) -> Feature:
    """A numeric column of only 0 and 1 becomes one of two categories. Any other is returned as it is."""
    is_binary = (
        feature.categories is None and not feature.unit and np.isin(feature.values[~feature.is_missing], (0, 1)).all()
    )
    return replace(feature, categories=[0, 1]) if is_binary and not feature.is_missing.all() else feature


def commonest_categories(feature: Feature, most: int) -> list[int]:
    """The codes of the `most` commonest categories, in the order of the categories."""
    sizes = np.bincount(feature.values[~feature.is_missing].astype(np.intp), minlength=len(feature.categories or ()))
    return sorted(np.argsort(-sizes, kind="stable")[:most].tolist())


def indicator(feature: Feature, code: int) -> FloatArray:
    """1 in the rows of this category, 0 in the others, and NaN where the value is missing."""
    return np.where(feature.is_missing, np.nan, feature.values == code)


def identifies(feature: Feature, groups: Encoded | None) -> bool:
    """Whether a column may name people: by its heading, by having a value for each row or group, or by its variety."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(feature.name))}
    is_known = ~feature.is_missing
    values, codes = np.unique(feature.values[is_known], return_inverse=True)
    if len(values) > 2 and (
        words & _IDENTIFYING_WORDS or (words & _PERSON_WORDS and words <= _PERSON_WORDS | _NUMBER_WORDS)
    ):
        return True
    if feature.is_date:
        return bool(words & BIRTH_WORDS)
    is_label = feature.categories is not None or (not (values % 1).any() and not feature.unit)
    may_be_groups = groups is not None and is_label and len(values) == len(groups.labels) > 2
    if groups and may_be_groups and len(np.unique(groups.codes[is_known] * len(values) + codes)) == len(values):
        return True
    if feature.categories is None:  # a record number: whole, never repeated, and counted or all of one length
        is_alike = len(values) > 2 and (np.ptp(values) < 2 * len(values) or (1e4 <= values[0] > values[-1] / 10))
        return bool(is_label and len(values) == len(codes) and is_alike)
    return len(values) > _MOST_KINDS or 2 * len(values) > len(codes)


def limits_of_agreement(differences: FloatArray, weights: FloatArray, level: float) -> tuple[float, float, float]:
    """The mean difference, and the limits that hold this share of normal differences."""
    bias = float(np.average(differences, weights=weights))
    margin = critical_value(level) * math.sqrt(np.cov(differences, aweights=weights)) if len(weights) > 1 else math.nan
    return bias, bias - margin, bias + margin


def without_names_of_groups(columns: Sequence[str], record: Record) -> list[str]:
    """The columns' names, where one that ends in a group's, as one-hot encoding makes 'patient_Smith', is masked."""
    factors = (each for each in (record.groups, *(record.factors or {}).values()) if each)
    ends = tuple(f"_{label}" for each in factors for label in each.labels if isinstance(label, str) and len(label) > 1)
    return ["(a column for one group)" if str(column).endswith(ends) else column for column in columns]
