"""Making a matrix's rows genes: their ids, the other features among them, and transcripts."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from biquarry.io.reading.column_names import normalised_name, position_of
from biquarry.io.reading.gene_table import table_rows
from biquarry.io.reading.sheets import read_sheet
from biquarry.io.reading.text import reading
from biquarry.kit import LARGEST_LOG, MANY_GENES
from biquarry.model.dense import frozen, storage_of
from biquarry.model.errors import InputError, examples
from biquarry.model.table import Matrix

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    rf"\d\d?[- ]{_MONTH}([- ]\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{{2,4}}",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"3[6-9]\d{3}|4\d{4}")  # Excel's numbers for the days from 1998 to 2036
_MOST_ISOFORMS = 100  # of the average gene
_TRIED = 1000  # ids, by which the column of transcripts is chosen


def with_ids_from(matrix: Matrix, column: str) -> Matrix:
    """The matrix with a column of its gene table as the ids. A gene without one keeps its own."""
    genes = matrix.genes
    if genes.index.name == column and column not in genes:
        return matrix
    named = genes.iloc[:, position_of(column, [*map(str, genes)])].convert_dtypes().astype("string")
    ids = np.where(named.fillna("") == "", genes.index, named)
    return replace(matrix, genes=genes.assign(original_id=genes.index).set_axis(pd.Index(ids)))


def only_genes(matrix: Matrix) -> Matrix:
    """Without the antibodies, guides and peaks that Cell Ranger lists beside the genes."""
    kinds = matrix.genes.filter(regex="^feature_types?$")
    is_gene = (kinds.astype(object).isin(["Gene Expression", "GEX"])).any(axis=1).to_numpy()
    if is_gene.all() or not is_gene.any():
        return matrix
    note = f"Left out {np.sum(~is_gene):,} features that are not gene expression."
    values = storage_of(frozen(matrix.values)).take(is_gene, slice(None))
    return replace(matrix, values=values, genes=matrix.genes[is_gene], notes=[*matrix.notes, note])


def summed_by_gene(matrix: Matrix, path: Path, encoding: str) -> Matrix:
    """The sums of each gene's transcripts, by a table that may lack a header."""
    table, ids = read_sheet(path, encoding, has_header=False), matrix.genes.index
    values = storage_of(frozen(matrix.values)).dense
    with reading(path):
        if (values < 0).any() or (len(ids) > MANY_GENES and _are_logs(values)):
            raise InputError("It sums transcripts, and the matrix holds logs. Give counts or TPM.")
        tried = ids[:: len(ids) // _TRIED + 1].unique()
        key = max(table.items(), key=lambda item: len(table_rows(tried, item[1])[0]))[0]
        rows = table_rows(ids.unique(), table[key])[0].reindex(ids)
        others = table[[name for name in table if name != key and _may_hold_genes(table[name])]]
        if 2 * rows.count() < len(ids) or not len(others.columns):
            raise InputError(
                f"It must list transcripts and their genes. It has {rows.count():,} of the "
                f"matrix's {len(ids):,} ids, which are like {examples(ids, 3)}."
            )
    headings = others.iloc[0].map(normalised_name)
    named = [
        column
        for wanted in ("(ensembl )?gene ?(stable )?id", "gene.*|.*symbol")
        for column in headings.index[headings.str.fullmatch(wanted)]
    ]
    genes = others[[*named, *others][0]].reset_index(drop=True).reindex(rows).replace("", None)
    if not genes.count():
        raise InputError(f"{path}: Its column of genes is empty.")
    sums = pd.DataFrame(values).groupby(genes.to_numpy(), sort=False).sum(min_count=1)
    summed = f"{genes.count():,} transcripts into {len(sums):,} genes: {examples(sums.index, 2)}"
    notes = [*matrix.notes, f"Summed {summed}."]
    if len(lacking := ids[genes.isna().to_numpy()]):
        notes.append(f"Left out as without a gene ({len(lacking):,}): {examples(lacking)}.")
    return Matrix(sums.to_numpy(), pd.DataFrame(index=sums.index), matrix.conditions, notes=notes)


def _may_hold_genes(column: pd.Series) -> bool:
    """Whether a column, with its heading first, holds neither row numbers nor a few kinds."""
    entries = column.iloc[1:]
    is_numbering = entries.str.isdecimal().all() and (np.diff(entries.map(int)) == 1).all()
    is_kind = "type" in column.iloc[0].lower() or _MOST_ISOFORMS * entries.nunique() < len(entries)
    return not is_kind and not (is_numbering and len(entries) > 2)


def _are_logs(values: np.ndarray) -> bool:
    return bool(np.nanmax(values) < LARGEST_LOG and np.nanmax(values % 1) > 0)


def date_notes(genes: pd.Index) -> list[str]:
    """A note on ids such as 2-Sep, or 44806 among symbols, which were names such as SEPT2."""
    ids = genes.tolist()
    dates = list(filter(_DATE.fullmatch, ids))
    if 0 < len(numbers := list(filter(str.isdecimal, ids))) < len(ids) / 4:
        dates += filter(_SERIAL.fullmatch, numbers)
    if not dates:
        return []
    return [f"Ids that a spreadsheet may have turned into dates: {examples(dates)}."]
