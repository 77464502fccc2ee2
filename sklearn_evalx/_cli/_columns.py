"""Which columns the options name."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from .._utils._text import listing
from ._messages import CommandError, option
from ._parser import FACTS, KEYS, PREDICTIONS
from ._sheet import Sheet, tidy

COLUMN_OPTIONS = ("y_true", *PREDICTIONS, *KEYS, *FACTS)


@dataclass(frozen=True)
class Use:
    """One column in one role: `name` is the column, and `argument` the option that named it, such as 'y_proba'."""

    argument: str
    name: str
    model: str | None = None
    quantile: float | None = None


def _given(options: Namespace, argument: str) -> list[str]:
    """The option's values as a list, which is empty if it was not given."""
    value = getattr(options, argument)
    return [value] if isinstance(value, str) else value or []


def wanted_names(options: Namespace, arguments: Iterable[str]) -> set[str]:
    """Every column name that the options could mean.

    Until the file is read, 'lr=0.1' may be a column, or a model and its column, so both readings are included.
    """
    texts = [text for argument in arguments for text in _given(options, argument)]
    return {text.split("=", n_prefixes)[-1] for text in texts for n_prefixes in range(3)}


def _quantile(text: str) -> Use:
    """Parse a value of --y-quantiles: LEVEL=COLUMN or MODEL=LEVEL=COLUMN."""
    parts = text.split("=", 2)
    try:
        return Use("y_quantiles", parts[-1], tidy(parts[0]) if len(parts) == 3 else None, float(parts[-2]))
    except (IndexError, ValueError):
        raise CommandError(f"--y-quantiles {text!r} has no level. Write 0.05=COLUMN, or NAME=0.05=COLUMN.") from None


def _use(argument: str, text: str, sheet: Sheet) -> Use:
    """Parse one value of an option. For a prediction it may be MODEL=COLUMN, unless a column has that whole name."""
    if argument == "y_quantiles":
        return _quantile(text)
    if argument not in PREDICTIONS or "=" not in text or sheet.has(text):
        return Use(argument, text)
    model, name = text.split("=", 1)
    return Use(argument, name, tidy(model) or name)


def uses_of(options: Namespace, sheet: Sheet) -> list[Use]:
    """The columns that the options name, with their roles and models, spelled as the user typed them."""
    uses = [_use(argument, text, sheet) for argument in COLUMN_OPTIONS for text in _given(options, argument)]
    if len(_given(options, "y_true")) < 2:  # beside one truth, several of these can only be models
        several = [argument for argument in ("y_pred", "item_score", "item_loss") if len(_given(options, argument)) > 1]
        uses = [replace(use, model=use.model or use.name) if use.argument in several else use for use in uses]
    predictions = [use for use in uses if use.argument in PREDICTIONS]
    unnamed = [use.name for use in predictions if use.model is None]
    if unnamed and len(unnamed) < len(predictions):
        raise CommandError(f"Some predictions name their model, but not {listing(unnamed)}. Write all as NAME=COLUMN.")
    if options.model and not unnamed and predictions:
        raise CommandError("--model names a column of models, and the predictions name models too. Give only one.")
    return uses


def found_in(sheet: Sheet, uses: list[Use]) -> list[Use]:
    """The uses with their columns spelled as in the file. It refuses bad column names, and an empty table."""
    found = [replace(use, name=sheet.find(use.name, use.argument)) for use in uses]
    if twice := next((use for use in found if found.count(use) > 1), None):
        raise CommandError(f"{option(twice.argument)} names the column {twice.name!r} twice. Name it once.")
    levels = [(use.model, use.quantile) for use in found if use.quantile is not None]
    if repeated := next((level for level in levels if levels.count(level) > 1), None):
        raise CommandError(f"--y-quantiles gives the level {repeated[1]:g} two columns. Give it one.")
    if not len(sheet.cells):
        raise CommandError(f"{sheet.path} has a header and no rows. It needs a line for each prediction.")
    return found


def _columns(uses: list[Use]) -> Any:
    """The columns of one argument and model: a name, a list of names, or a dictionary of names by quantile."""
    if uses[0].quantile is not None:
        return {use.quantile: use.name for use in uses}
    return uses[0].name if len(uses) == 1 else [use.name for use in uses]


def as_arguments(uses: list[Use]) -> dict[str, Any]:
    """The uses as keyword arguments for `Evaluation.from_frame`, with a dictionary by model where models are named."""
    grouped: dict[str, dict[str | None, list[Use]]] = {}
    for use in uses:
        grouped.setdefault(use.argument, {}).setdefault(use.model, []).append(use)
    return {
        argument: _columns(by_model[None])
        if None in by_model
        else {model: _columns(uses_of_model) for model, uses_of_model in by_model.items()}
        for argument, by_model in grouped.items()
    }
