"""Deviations as plain values, for the measures that a saved evaluation cannot compute again."""

from typing import Any

from ._deviations import Deviations


def deviations_document(value: Any) -> Any:
    """The deviations as nested dictionaries and lists, each dictionary with the `kind` of its class."""
    if isinstance(value, Deviations):
        return {"kind": value.kind, **{key: deviations_document(field) for key, field in vars(value).items()}}
    return list(map(deviations_document, value)) if isinstance(value, list | tuple) else value


def deviations_from(value: Any) -> Any:
    """The inverse of `deviations_document`."""
    if isinstance(value, dict):
        fields = {key: deviations_from(field) for key, field in value.items() if key != "kind"}
        return Deviations.BY_KIND[value["kind"]](**fields)
    return list(map(deviations_from, value)) if isinstance(value, list) else value
