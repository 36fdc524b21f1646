"""How to read a file: the same options in Python, on the command line and in an experiment."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from biquarry.model.errors import InputError
from biquarry.plugin.settings import Settings

Organism = Literal[
    "human", "mouse", "rat", "zebrafish", "fly", "worm", "yeast", "arabidopsis", "ecoli"
]
"""The organisms whose gene table and GO annotations can be downloaded."""


class ReadOptions(Settings):
    """The options of `read`, as a reader plugin receives them.

    Each is needed only where a file is ambiguous, or to join another file to it.

    Parameters
    ----------
    samples, gene_info : path, optional
        A sample sheet or CLS file, and a gene table, to join to the matrix.
    label : str, optional
        The sample column that holds the classes, if it is not called label or class.
    organism : str, optional
        Such as "human". Its gene table is downloaded, if the genes have no symbols otherwise.
    truth : path, optional
        Known biclusters as JSON, or known gene modules as GMT.
    samples_in_rows : bool, default False
        Whether the genes are the columns.
    id_column : str, optional
        The column that holds the ids.
    annotations, measurements : list of str, optional
        Columns that hold no measurements, and columns that do, whatever their names suggest.
    columns : str, optional
        A regular expression. The columns whose names contain a match hold the measurements.
    missing : list of str, optional
        Further words or numbers that mean a missing value, such as "Filtered" or "0".
    files : list of str, optional
        In a folder with a file for each sample, the files to join, as patterns such as "*.tab".
    quantity : str, optional
        The column to take from each of those files, such as "TPM". By default, the counts.
    tx2gene : path, optional
        A table of transcripts and their genes. The rows are summed by gene.
    categorical : list of str, optional
        Genes whose values are categories.
    duplicates : {"keep", "mean", "max-variance"}, default "keep"
        Keep repeated ids as ID#2 and so on, or merge them.
    pseudobulk : str, optional
        Sample columns, such as "donor,cell_type". The cells that agree in them are summed.
    order_by : str, optional
        The sample column that orders the conditions, or "file" for the order in the file.
    sheet, layer : str, optional
        The sheet of a workbook, and the layer of an AnnData or "raw".
    samples_sheet, gene_info_sheet : str, optional
        The sheets to take, if `samples` or `gene_info` is a workbook.
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, default "utf-8"
        The encoding of text that has no byte order mark.
    format : str, optional
        The name of the reader, if the file's name does not tell.
    max_cells : int, default 10**9
        The most entries that the matrix may have. Of a sparse one, only those stored count.

    Examples
    --------
    >>> bq.ReadOptions(max_cells=100).check_size(20, 10)
    Traceback (most recent call last):
        ...
    biquarry.model.errors.InputError: It has at least 20 x 10 entries, and the limit is 100...
    """

    samples: Path | None = Field(
        default=None, description="A sample sheet, joined by id, or a CLS file."
    )
    label: str | None = Field(
        default=None, description="The sample column that holds the classes, if not label or class."
    )
    gene_info: Path | None = Field(default=None, description="A gene table, joined by id.")
    organism: Organism | None = Field(
        default=None,
        description="Download symbols and GO sets, once: human, mouse, rat, zebrafish, fly, worm, "
        "yeast, arabidopsis or ecoli.",
    )
    truth: Path | None = Field(
        default=None, description="Known biclusters as JSON, or known gene modules as GMT."
    )
    samples_in_rows: bool = Field(default=False, description="The genes are the columns.")
    id_column: str | None = Field(default=None, description="The column that holds the ids.")
    annotations: list[str] = Field(default=[], description="A column that holds no measurements.")
    measurements: list[str] = Field(
        default=[], description="A column that holds measurements, whatever its name suggests."
    )
    columns: str | None = Field(
        default=None, description="A regular expression for the names of the measured columns."
    )
    missing: list[Annotated[str, Field(coerce_numbers_to_str=True)]] = Field(
        default=[], description="A word or number that means a missing value."
    )
    files: list[str] = Field(
        default=[], description="A pattern, such as '*.tab', for the samples' files in a folder."
    )
    quantity: str | None = Field(
        default=None, description="The column to take from each sample's file, if not the counts."
    )
    tx2gene: Path | None = Field(
        default=None, description="A table of transcripts and genes, to sum the rows by gene."
    )
    categorical: list[str] = Field(default=[], description="A gene whose values are categories.")
    duplicates: Literal["keep", "mean", "max-variance"] = Field(
        default="keep", description="Keep repeated ids as ID#2 and so on, or merge them."
    )
    pseudobulk: str | None = Field(
        default=None,
        description="Sum the cells that agree in these sample columns, with commas between.",
    )
    order_by: str | None = Field(
        default=None, description="Order the conditions by this sample column, or as in the `file`."
    )
    sheet: str | None = Field(default=None, description="The sheet of a workbook.")
    samples_sheet: str | None = Field(default=None, description="The sheet of --samples.")
    gene_info_sheet: str | None = Field(default=None, description="The sheet of --gene-info.")
    layer: str | None = Field(default=None, description="The layer of an AnnData file, or raw.")
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark.")
    encoding: str = Field(default="utf-8", description="The encoding of text, such as cp1252.")
    format: str | None = Field(default=None, description="The reader, if the name does not tell.")
    max_cells: int = Field(default=10**9, ge=1, description="Refuse a larger matrix.")

    @field_validator("columns")
    @classmethod
    def _is_a_pattern(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"{pattern!r} is no regular expression: {error}") from None
        return pattern

    def refuse(self, names: Iterable[str]) -> None:
        """Refuse options that mean nothing for a format, so that none is silently ignored.

        Parameters
        ----------
        names : iterable of str
            The names of such options.

        Raises
        ------
        InputError
            If one of them is given.
        """
        for name in names:
            if getattr(self, name):
                raise InputError(f"The option {name} does not apply to this format. Leave it out.")

    def check_size(self, n_rows: int, n_columns: int) -> None:
        """Refuse a matrix that is too large. Call this before allocating one.

        Parameters
        ----------
        n_rows, n_columns : int
            The shape of the matrix, or of the part that has been read so far.

        Raises
        ------
        InputError
            If it has more than `max_cells` entries.
        """
        if n_rows * n_columns > self.max_cells:
            raise InputError(
                f"It has at least {n_rows:,} x {n_columns:,} entries, and the limit is "
                f"{self.max_cells:,}. Raise it with --max-cells (the option max_cells) if you have "
                "8 bytes of memory for each entry, several times over."
            )

    def check_entries(self, count: int) -> None:
        """Refuse a sparse matrix that stores too many values. Call this before reading them.

        Parameters
        ----------
        count : int
            The number of stored values.

        Raises
        ------
        InputError
            If it is more than `max_cells`.
        """
        if count > self.max_cells:
            raise InputError(
                f"It stores {count:,} entries, and the limit is {self.max_cells:,}. Raise it with "
                "--max-cells (the option max_cells) if you have 30 bytes of memory for each."
            )

    def names_column(self, name: str) -> bool:
        """Whether a column must stay text, because an option gives it a role.

        Parameters
        ----------
        name : str
            The column's name in the header.

        Returns
        -------
        bool
            Whether `id_column`, `label`, `annotations` or `categorical` names it.
        """
        return name in (self.id_column, self.label, *self.annotations, *self.categorical)


TABLE_OPTIONS = (
    "samples_in_rows",
    "annotations",
    "measurements",
    "columns",
    "missing",
    "categorical",
    "decimal",
)
"""The options that only a Table has a use for."""
FORMAT_OPTIONS = ("sheet", "layer", "files", "quantity")
"""The options that only some formats have a use for."""
