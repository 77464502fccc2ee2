"""The items of TRIPOD+AI that concern the analysis, in our own words, and where a page shows each."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._inference._method import Method, cited
from ._blocks import Chapter

CHECKLIST = Method(
    "tripod_ai",
    "other",
    "The checklist holds the items of TRIPOD+AI that concern the analysis ({}).",
    cited("collins_2024"),
)


@dataclass(frozen=True)
class Item:
    number: str
    topic: str
    remainder: str = ""  # what the authors must add where the page does show it


_ITEMS = (
    Item("10", "Sample size: how it was arrived at"),
    Item("11", "Missing data: how they were handled", "How the values were imputed."),
    Item("12a", "Use of the data: how they were divided for fitting and testing", "Why this design suits the data."),
    Item("12c", "Model building and internal validation", "The type of model, why it was chosen, and its steps."),
    Item("12d", "Clusters: how differences between sites were measured"),
    Item("12e", "Measures and plots of performance", "Why they were chosen."),
    Item("12f", "Updating: how the model was recalibrated"),
    Item("13", "Class imbalance: any correction, and why"),
    Item("14", "Fairness: how it was examined", "Why these subgroups, and what was done about any gap."),
    Item("15", "The model's output, and thresholds", "Why this threshold, and whether it was fixed beforehand."),
    Item("16", "Development against validation: differences in setting, outcome and predictors"),
    Item(
        "20a", "Participants: their flow, with and without the outcome", "Who was left out and why, and the follow-up."
    ),
    Item("20b", "Participants: their characteristics and missing values", "Key dates and treatments, if not listed."),
    Item("20c", "Development against validation: the predictors and the outcome side by side"),
    Item("21", "Participants and events in each analysis", "The numbers in any development, tuning or other analysis."),
    Item("22", "The model in full, so that others can make predictions"),
    Item("23a", "Performance, with confidence intervals", "Any key subgroups that this page lacks."),
    Item("23b", "Clusters: the differences between sites"),
    Item("24", "Updating: the updated model and its performance", "The first model, to which the update applies."),
)


@dataclass(frozen=True)
class ChecklistRow:
    """An item, with the chapters of the page that show it."""

    item: Item
    places: list[Chapter]

    @property
    def for_authors(self) -> str:
        return self.item.remainder if self.places else "The authors' to write."


def checklist_rows(chapters: Sequence[Chapter]) -> list[ChecklistRow]:
    return [ChecklistRow(item, [each for each in chapters if item.number in each.tripod_items]) for item in _ITEMS]
