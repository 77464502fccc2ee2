"""A method with its sentence and its references, and the explanation that is collected from those that ran."""

import csv
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from importlib.resources import files
from typing import Any

from .._utils._text import sentence

STEPS = ("design", "pooling", "units", "variance", "interval", "test", "other")


@dataclass(frozen=True)
class Reference:
    """A published work. `str` gives its entry in a list of references."""

    citation: str  # as cited in a sentence; three or more authors are "et al."
    authors: str
    year: int
    title: str
    source: str  # journal, volume and pages, or a book's publisher
    doi: str = ""

    def __str__(self) -> str:
        entry = f"{self.authors} ({self.year}). {self.title}. {self.source}."
        return f"{entry} doi:{self.doi}" if self.doi else entry


_WORKS = files(__package__).joinpath("bibliography.tsv").read_text(encoding="utf-8").splitlines()[1:]
BIBLIOGRAPHY = {
    key: Reference(citation, authors, int(year), *rest)
    for key, citation, authors, year, *rest in csv.reader(_WORKS, "excel-tab")
}


def cited(*keys: str) -> tuple[Reference, ...]:
    return tuple(BIBLIOGRAPHY[key] for key in keys)


@dataclass(frozen=True)
class Method:
    """What one step did. In `text`, each `{}` stands for the citation of one of the `references`."""

    name: str
    step: str
    text: str
    references: tuple[Reference, ...] = ()

    def sentence(self, cite: Callable[[Reference], str] = lambda reference: reference.citation) -> str:
        return self.text.format(*map(cite, self.references)) if self.references else self.text

    def as_document(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> "Method":
        references = tuple(Reference(**fields) for fields in document["references"])
        return cls(document["name"], document["step"], document["text"], references)


Methods = tuple[Method, ...]


def merged(*lists: Iterable[Method]) -> Methods:
    """The methods of all the lists, in order and without duplicates."""
    return tuple(dict.fromkeys(method for methods in lists for method in methods))


@dataclass(frozen=True)
class Use:
    """The methods behind one number of a table. With no `measure`, they concern the whole table."""

    methods: Methods
    measure: str = ""
    model: str = ""


def _continued(text: str) -> str:
    """The sentence with a lower-case first letter, to follow an opening phrase. A symbol such as I² stays as it is."""
    return text[0].lower() + text[1:] if text[1].isalpha() or text[1] == " " else text


def _subject(method: Method, uses: list[Use]) -> str | None:
    """Which of one measure's numbers rest on the method, in words. None if none does."""
    using = [use for use in uses if method in use.methods]
    if not using or len(using) == len(uses):
        return uses[0].measure if using else None
    models = list(dict.fromkeys(use.model for use in using))
    if all(method in use.methods for use in uses if use.model in models):
        return f"{uses[0].measure} of {sentence(models)}"
    return f"some values of {uses[0].measure}"


@dataclass(frozen=True)
class Explanation:
    """How some numbers were made. `str` gives its sentences, and then its references."""

    uses: tuple[Use, ...] = ()

    @classmethod
    def of(cls, *methods: Method) -> "Explanation":
        return cls((Use(methods),))

    def __add__(self, other: "Explanation") -> "Explanation":
        return Explanation(tuple(dict.fromkeys(self.uses + other.uses)))

    @property
    def methods(self) -> list[Method]:
        return sorted(merged(*(use.methods for use in self.uses)), key=lambda method: STEPS.index(method.step))

    @property
    def references(self) -> list[Reference]:
        return list(dict.fromkeys(reference for method in self.methods for reference in method.references))

    def sentences(self, cite: Callable[[Reference], str] = lambda reference: reference.citation) -> list[str]:
        """One sentence for each method, which names the measures that used it unless all did."""
        by_measure: dict[str, list[Use]] = {}
        for use in dict.fromkeys(self.uses):
            if use.measure and use.methods:
                by_measure.setdefault(use.measure, []).append(use)
        sentences = []
        for method in self.methods:
            text = method.sentence(cite)
            subjects = [subject for uses in by_measure.values() if (subject := _subject(method, uses))]
            others = [measure for measure in by_measure if measure not in subjects]
            subjects.sort(key=lambda subject: subject not in by_measure)  # or 'some values of' would cover the rest
            if others and 2 * len(others) < len(subjects) == len(by_measure) - len(others):
                text = f"Except for {sentence(others)}, {_continued(text)}"
            elif subjects and others:
                text = f"For {sentence(subjects)}, {_continued(text)}"
            sentences.append(text)
        return sentences

    def __str__(self) -> str:
        if not self.methods:
            return "No statistical method was used."
        paragraph = " ".join(self.sentences())  # not wrapped, so that it can be pasted into a manuscript
        references = "\n".join(f"- {reference}" for reference in self.references)
        return f"{paragraph}\n\nReferences\n{references}" if references else paragraph
