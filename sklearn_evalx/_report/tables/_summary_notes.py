"""The notes beneath a table of measures, which say what its intervals and baselines mean."""

from ..._analysis._baseline import chosen_threshold, constant_is_trained
from ..._analysis._breakdown import Part
from ..._designs._scheme import pooled, scheme_of
from ..._measures._measure import Measure
from ..._record._record import Record
from ..._utils import _text
from ._captions import replicate_notes, threshold_notes, time_notes

_MOST_LISTED_SPLITS = 20


def design_notes(record: Record, measures: list[Measure], level: float, key: str | None) -> list[str]:
    """The notes that follow from the design and the measures. `key` names the column of the table's parts."""
    notes = [*record.notes, *time_notes(record), *replicate_notes(record), *threshold_notes(record, measures)]
    if names := [name for name, model in record.models.items() if model.resamples and "proba" in model.predictions]:
        notes.append(
            f"Resampling changes the class balance, so the probabilities of {_text.listing(names)} are no risks."
        )
    if key != "label":
        notes += record.target.notes()
    if record.design.in_time and any(measure.needs.is_in_target_units for measure in measures):
        notes.append("Errors are pooled over the tested rows. R², RPD and correlations are means over the splits.")
    subject = "each model fitted on so many rows" if key == "n_train" else scheme_of(record).subject
    notes.append(f"In brackets: {_text.percent(level)} intervals for the true performance of {subject}.")
    if rule := record.target.no_skill:
        notes.append(f"No skill: {rule.format(rows='training' if constant_is_trained(record) else 'tested')}.")
        if any(measure.reading.raw and measure.needs.is_in_target_units for measure in measures):
            notes.append("For a custom measure, no skill is always predicting the mean.")
    has_threshold = any(chosen_threshold(record, model) is not None for model in record.models.values())
    if has_threshold and any(measure.needs.depends_on_threshold for measure in measures):
        notes.append(
            "For labels, no skill is giving everyone the observed risk, and cutting it at the model's threshold."
        )
    if record.design.n_splits > 1 and any(measure.structure.additive for measure in measures):
        notes.append("Sums of errors are over the rows of one fold, on average.")
    return notes


def notes_by_split(part: Part, name: str, measure: Measure) -> list[str]:
    """Each model's scores split by split, if there are a few splits in time: a trend matters more than the mean."""
    design = part.record.design
    if not design.in_time or design.replicate or not 1 < design.n_splits <= _MOST_LISTED_SPLITS:
        return []
    notes = []
    for model, held in part.held_out.items():
        if not held.lacks(measure):
            scores = measure.sign * held.by_split(pooled(held, measure).scores)
            notes.append(f"{name} of {model} by split, from the first: {', '.join(map(_text.number, scores))}.")
    return notes
