"""An analysis's folder: analysis.json, each table as TSV and Parquet, and each figure as SVG."""

from functools import partial
from pathlib import Path

from biquarry.io.export import write_tsv
from biquarry.io.folder import Writers, publish
from biquarry.model.analysis import AnalysisResult
from biquarry.report.style import as_svg

MANIFEST = "analysis.json"


def save_analysis(found: AnalysisResult, folder: Path, *, overwrite: bool = False) -> None:
    tables = found.tables.items()
    writers: Writers = {
        **{f"{name}.tsv": partial(write_tsv, table) for name, table in tables},
        **{f"{name}.parquet": table.to_parquet for name, table in tables},
        **{f"{f.name}.svg": partial(Path.write_bytes, data=as_svg(f)) for f in found.figures},
    }
    record = {**found.provenance, "notes": list(found.notes), "tables": list(found.tables)}
    publish(folder / MANIFEST, record, writers, overwrite)
