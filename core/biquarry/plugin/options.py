"""How to read a file: the same options in Python, on the command line and in an experiment."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from biquarry.model.errors import InputError
from biquarry.plugin.settings import Settings


class ReadOptions(Settings):
    """Each is needed only where the file leaves a doubt, or to join another file."""

    samples: Path | None = Field(
        default=None, description="A sample sheet, joined by id, or a CLS file."
    )
    label: str | None = Field(
        default=None, description="The sample column that holds the classes, if not label or class."
    )
    gene_info: Path | None = Field(default=None, description="A gene table, joined by id.")
    truth: Path | None = Field(
        default=None, description="Known biclusters as JSON, or known gene modules as GMT."
    )
    samples_in_rows: bool = Field(default=False, description="The genes are the columns.")
    id_column: str | None = Field(default=None, description="The column that holds the ids.")
    annotations: list[str] = Field(default=[], description="A column that holds no measurements.")
    measurements: list[str] = Field(
        default=[], description="A column that holds measurements, whatever its name suggests."
    )
    categorical: list[str] = Field(default=[], description="A gene whose values are categories.")
    duplicates: Literal["keep", "mean", "max-variance"] = Field(
        default="keep", description="Keep repeated ids as ID#2 and so on, or merge them."
    )
    order_by: str | None = Field(
        default=None, description="Order the conditions by this sample column, or as in the `file`."
    )
    sheet: str | None = Field(default=None, description="The sheet of a workbook.")
    layer: str | None = Field(default=None, description="The layer of an AnnData file, or raw.")
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark.")
    encoding: str = Field(default="utf-8", description="The encoding of text, such as cp1252.")
    format: str | None = Field(default=None, description="The reader, if the name does not tell.")
    max_cells: int = Field(default=10**9, ge=1, description="Refuse a larger matrix.")

    def check_size(self, n_rows: int, n_columns: int) -> None:
        """Refuse a matrix past the limit. A reader calls this before it takes the memory."""
        if n_rows * n_columns > self.max_cells:
            raise InputError(
                f"It has at least {n_rows:,} x {n_columns:,} cells, and the limit is "
                f"{self.max_cells:,}. Raise it with --max-cells (the option max_cells) if you have "
                "8 bytes of memory for each cell, several times over."
            )

    def names_column(self, name: str) -> bool:
        """Whether a column must stay text, because an option gives it a role."""
        return name in (self.id_column, self.label, *self.annotations, *self.categorical)
