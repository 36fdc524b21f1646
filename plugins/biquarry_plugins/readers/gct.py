"""The Broad Institute's GCT format."""

import re
from dataclasses import replace
from pathlib import Path

from biquarry import InputError, Reader, ReadOptions, Table, open_text, read_delimited


class Gct(Reader):
    """GCT 1.2 and 1.3 (.gct), with the gene and sample metadata of 1.3."""

    name = "gct"
    suffixes = (".gct",)
    takes = ()

    def read(self, path: Path, options: ReadOptions) -> Table:
        with open_text(path, options.encoding) as text:
            version = text.readline()
            sizes = [*map(int, re.findall(r"\d+", text.readline()))]
        if not version.strip('"').startswith("#1.") or len(sizes) not in (2, 4):
            raise InputError("A GCT file starts with #1.2 or #1.3, and a line with its sizes.")
        n_genes, n_samples, n_annotations, n_sample_rows = [*sizes, 1, 0][:4]
        options.check_size(n_genes, n_samples)
        table = read_delimited(path, options, skip=2)
        n_rows = sum(map(bool, table.text(0))) - n_sample_rows
        n_columns = sum(map(bool, table.header[1 + n_annotations :]))
        if (n_rows, n_columns) != (n_genes, n_samples):
            raise InputError(
                f"Its second line promises {n_genes:,} x {n_samples:,}, and the table has "
                f"{n_rows:,} x {n_columns:,}. Is the file cut short? If not, correct that line."
            )
        return replace(
            table, id_position=0, n_leading=1 + n_annotations, n_sample_rows=n_sample_rows
        )
