"""Filling the templates in page/."""

import base64
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biquarry.api import log
from biquarry.model.figure import Figure
from biquarry.model.text import as_text
from biquarry.report.style import as_svg

MOST_ROWS = 2000  # of one table


def render(template: str, **context: Any) -> str:
    """A page in which all text is escaped."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(Path(__file__).with_name("page"))
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    pages.filters["cell"] = as_text
    pages.filters["base64"] = lambda data: base64.b64encode(data).decode()
    pages.globals["most_rows"] = MOST_ROWS
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return pages.get_template(template).render(context)


def title_of(provenance: Mapping[str, Any]) -> str:
    origin = provenance["input"]
    return Path(origin.get("path") or origin.get("source") or "Expression data").name


def drawn(figures: Iterable[Figure]) -> Iterator[tuple[Figure, bytes]]:
    """Each figure with its SVG file. A plugin's faulty figure does not cost the whole page."""
    try:
        for figure in figures:
            try:
                yield figure, as_svg(figure)
            except Exception as fault:
                log.warning(f"The figure {figure.name!r} failed: {type(fault).__name__}: {fault}")
    except (ValueError, RuntimeError) as fault:
        log.warning(f"A plugin's figures are missing from the report. {fault}")


def packed(column: pd.Series) -> dict[str, list[Any]]:
    """A column for a page's script: its different values, and each row's place among those."""
    if column.dtype == "category":
        codes, levels = column.cat.codes.to_numpy(), column.cat.categories.tolist()
    else:
        codes, found = pd.factorize(column.map(_plain, na_action="ignore").astype(object))
        levels = found.tolist()
    return {"levels": levels, "codes": codes.tolist()}


def _plain(cell: Any) -> Any:
    """JSON has no infinity, and a page needs few digits."""
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if not isinstance(cell, Real) or not np.isfinite(number := float(cell)):
        return str(cell)
    return number if abs(number) >= 1e4 else float(f"{number:.4g}")
