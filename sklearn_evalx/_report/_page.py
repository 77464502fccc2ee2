"""The self-contained HTML page."""

from importlib.resources import files

from .._discovery import subclasses_in
from .._optional import require
from ._section import Report, Section


def render(report: Report, title: str) -> str:
    jinja, versions = require("jinja2", "Evaluation.to_html"), report.record.versions
    sections = sorted((kind() for kind in subclasses_in(__package__, Section)), key=lambda section: section.order)
    shown = [(section, blocks) for section in sections if (blocks := list(section.blocks(report)))]
    methods = [sentence for section, blocks in shown for sentence in section.methods(report, blocks)]
    methods.append(f"We used sklearn_evalx {versions['sklearn_evalx']} and scikit-learn {versions['scikit-learn']}.")
    template = files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8")
    return (
        jinja.Environment(autoescape=True, trim_blocks=True)
        .from_string(template)
        .render(title=title, record=report.record, sections=shown, methods=" ".join(methods))
    )
