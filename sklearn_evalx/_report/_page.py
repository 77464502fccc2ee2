"""The self-contained HTML page."""

import base64
import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources import files
from itertools import count, groupby
from typing import Any

from .._inference._method import Explanation, Method
from .._inputs import check_choice
from .._record._findings import Finding, open_leaks
from .._record._record import Record
from .._utils._files import PathLike, replacing
from .._utils._optional import require
from .._utils._text import percent
from .._utils._typing import Data
from ._blocks import Block, Chapter, Figure, Titled
from ._checklist import CHECKLIST, checklist_rows
from ._markup import with_code, with_usual_names
from ._page_tables import PageTables

_TOPIC_OF_STEP = {
    "design": "Design",
    "pooling": "Estimates",
    "units": "Standard errors",
    "variance": "Standard errors",
    "interval": "Intervals",
    "test": "Tests",
    "other": "Other methods",
}


@dataclass(frozen=True, eq=False)
class PageOptions:
    """The arguments of `to_html` that every kind of page takes."""

    title: str
    level: float
    X: Data = None
    outcome: str | None = None
    time_unit: str | None = None
    checklist: str | None = None

    def __post_init__(self) -> None:
        check_choice(self.checklist, "checklist", (None, "tripod+ai"))
        for name, example in (("outcome", "'death'"), ("time_unit", "'years'")):
            if not isinstance(value := getattr(self, name), str | None):
                raise TypeError(f"{name} must be a few words, such as {example}, and is a {type(value).__name__}.")

    def for_readers(self, record: Record) -> Record:
        """The record with the outcome's name and the time's unit, set to label measures by their usual names."""
        return replace(record, target=record.target.in_words(self.outcome, self.time_unit), for_readers=True)


def _methods_html(explanation: Explanation, record: Record, level: float) -> str:
    """The methods' sentences with numbered citations, in a passage for each topic, and then the software."""
    numbers = {reference: number for number, reference in enumerate(explanation.references, 1)}
    sentences = explanation.sentences(lambda reference: f"{reference.citation} [{numbers[reference]}]")
    by_topic: dict[str, list[str]] = {topic: [] for topic in _TOPIC_OF_STEP.values()}
    for method, sentence in zip(explanation.methods, sentences, strict=True):
        by_topic[_TOPIC_OF_STEP[method.step]].append(sentence)
    by_topic["Intervals"].append(f"The intervals have a confidence level of {percent(level)}.")
    passages = []
    for topic, its_sentences in by_topic.items():
        if its_sentences:
            text = html.escape(with_usual_names(" ".join(its_sentences), record.models))
            passages.append(f"<b>{topic}.</b> " + re.sub(r"\bn_(test|train)\b", r"n<sub>\1</sub>", text))
    ours, theirs = (html.escape(record.versions[name]) for name in ("sklearn_evalx", "scikit-learn"))
    passages.append(f"<b>Software.</b> We used <code>sklearn_evalx {ours}</code> and scikit-learn {theirs}.")
    return " <br><br>".join(passages)


def _methods_chapter(record: Record, is_validated: bool) -> Chapter:
    """The methods as a place that the checklist can link to, with the items that they answer."""
    items = ["12a", "12e"]
    if is_validated:
        items.append("12c")
    if record.design.replicate == "imputation":
        items.append("11")
    if any(model.update for model in record.models.values()):
        items.append("12f")
    return Chapter("Methods", (), tuple(items))


def _with_leak_in_title(block: Block) -> Block:
    return replace(block, title=f"{block.title} (open leak)") if isinstance(block, Titled | Figure) else block


def write_page(
    path: PathLike,
    record: Record,
    chapters: Sequence[Chapter],
    explanation: Explanation,
    options: PageOptions,
    findings: Sequence[Finding],
    *,
    is_validated: bool,
) -> None:
    """Write the chapters, the checklist, the methods and the references as one HTML file.

    The methods are those of the tables and figures, after the sentences in `explanation`.
    A model `is_validated` if it was fitted here, and not only tested.
    """
    if open_leaks(findings):  # tables and figures are copied out of the page
        chapters = [replace(chapter, blocks=list(map(_with_leak_in_title, chapter.blocks))) for chapter in chapters]
        explanation += Explanation.of(Method("finding", "design", "The checks found a leak, which is still open."))
    blocks = [block for chapter in chapters for block in chapter.blocks]
    explanation = sum((block.explanation for block in blocks if isinstance(block, Titled | Figure)), explanation)
    explanation = sum((block for block in blocks if isinstance(block, Explanation)), explanation)
    chapters = [replace(each, blocks=[b for b in each.blocks if not isinstance(b, Explanation)]) for each in chapters]
    if options.checklist:
        explanation += Explanation.of(CHECKLIST)
    reword = partial(with_usual_names, users_words=record.models)
    values: dict[str, Any] = {
        "title": options.title,
        "record": record,
        "chapters": chapters,
        "checklist": checklist_rows([*chapters, _methods_chapter(record, is_validated)]) if options.checklist else [],
        "methods": _methods_html(explanation, record, options.level),
        "references": explanation.references,
        "by_kind": lambda blocks: groupby(blocks, lambda block: type(block).__name__),
        "page_table": PageTables(reword, list(record.models)).add,
        "next_table": count(1).__next__,
        "next_figure": count(1).__next__,
        "reword": reword,
        "with_code": with_code,
        "as_address": lambda svg: f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}",
    }
    template = files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8")
    environment = require("jinja2", "to_html").Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(template).render(**values)
    with replacing(path) as file:
        file.write(page.encode())
