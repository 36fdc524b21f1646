"""Filling the templates in page/."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from biquarry.api import log
from biquarry.model.figure import Figure
from biquarry.model.text import as_text
from biquarry.report.style import as_image


def render(template: str, **context: Any) -> str:
    """A page in which all text is escaped."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(Path(__file__).with_name("page"))
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    pages.filters["cell"] = as_text
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return pages.get_template(template).render(context)


def drawn(figures: Iterable[Figure]) -> Iterator[tuple[Figure, str]]:
    """Each figure with its image. A plugin's faulty figure does not cost the rest of the page."""
    try:
        for figure in figures:
            try:
                yield figure, as_image(figure)
            except Exception as fault:
                log.warning(f"The figure {figure.name!r} failed: {type(fault).__name__}: {fault}")
    except (ValueError, RuntimeError) as fault:
        log.warning(f"A plugin's figures are missing from the report. {fault}")
