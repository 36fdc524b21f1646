"""An analysis's folder: analysis.json, each table as TSV and Parquet, and each figure as SVG."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biquarry.io.export import write_tsv
from biquarry.io.folder import Writers, publish
from biquarry.model.analysis import AnalysisResult
from biquarry.report.style import as_svg

MANIFEST = "analysis.json"
_MOST_COLUMNS = 5000  # of a matrix as text, which then takes 250 MB


def save_analysis(found: AnalysisResult, folder: Path, *, overwrite: bool = False) -> None:
    writers: dict[str, Any] = {}
    for name, table in found.tables.items():
        writers |= _table_writers(name, table)
    writers |= {f"{f.name}.svg": partial(Path.write_bytes, data=as_svg(f)) for f in found.figures}
    record = {**found.provenance, "notes": list(found.notes), "tables": list(found.tables)}
    publish(folder / MANIFEST, record, writers, overwrite)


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
