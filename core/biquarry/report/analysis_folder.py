"""An analysis's folder: analysis.json, its page, tables as TSV and Parquet, and figures as SVG."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biquarry.io.export import write_tsv
from biquarry.io.folder import REPORT, Writers, publish, text_writer
from biquarry.model.analysis import AnalysisResult
from biquarry.model.figure import Figure
from biquarry.report import methods_paragraph
from biquarry.report.html import MOST_ROWS, render, title_of
from biquarry.report.style import as_svg

MANIFEST = "analysis.json"
_MOST_COLUMNS = 5000  # of a matrix as text, which then takes 250 MB
_COLUMNS_SHOWN = 20


def save_analysis(found: AnalysisResult, folder: Path, *, overwrite: bool = False) -> None:
    writers: dict[str, Any] = {}
    for name, table in found.tables.items():
        writers |= _table_writers(name, table)
    figures = [(figure, as_svg(figure)) for figure in found.figures]
    writers |= {f"{f.name}.svg": partial(Path.write_bytes, data=svg) for f, svg in figures}
    if found.provenance:  # one that was made by hand has none
        writers[REPORT] = text_writer(_page(found, figures))
    record = {**found.provenance, "notes": list(found.notes), "tables": list(found.tables)}
    publish(folder / MANIFEST, record, writers, overwrite)


def _page(found: AnalysisResult, figures: list[tuple[Figure, bytes]]) -> str:
    return render(
        "analysis.html",
        title=title_of(found.provenance),
        found=found,
        figures=figures,
        tables={name: (_corner(table), table.shape) for name, table in found.tables.items()},
        methods=methods_paragraph.of_analysis(found.provenance, found.notes),
    )


def _corner(table: pd.DataFrame) -> pd.DataFrame:
    """The part of a table that the page shows, with its ids as a column."""
    n_rows = MOST_ROWS if table.shape[1] <= _COLUMNS_SHOWN else _COLUMNS_SHOWN
    has_ids = not isinstance(table.index, pd.RangeIndex)
    return table.iloc[:n_rows, :_COLUMNS_SHOWN].reset_index(drop=not has_ids, allow_duplicates=True)


def _table_writers(name: str, table: pd.DataFrame) -> Writers:
    """A large square matrix becomes a NumPy file, which can be mapped, and a table of its ids."""
    is_square = table.index.equals(table.columns) and (table.dtypes == "float64").all()
    if is_square and len(table) > _MOST_COLUMNS:
        ids = table.index.to_frame(index=False)
        return {
            f"{name}.npy": lambda path: np.save(path, table.to_numpy()),
            f"{name}.ids.tsv": partial(write_tsv, ids),
        }
    return {f"{name}.tsv": partial(write_tsv, table), f"{name}.parquet": table.to_parquet}
