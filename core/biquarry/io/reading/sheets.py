"""Sample sheets and gene tables, joined by id."""

import re
import unicodedata
from itertools import product
from pathlib import Path

import pandas as pd

from biquarry.io.reading.column_names import is_id_name, normalised_name
from biquarry.io.reading.duplicates import numbered
from biquarry.io.reading.files import read_file
from biquarry.io.reading.matrix import parse_annotation
from biquarry.io.reading.text import open_text, reading
from biquarry.model.dataset import ID_IN_FILE
from biquarry.model.errors import InputError, examples
from biquarry.model.table import Table
from biquarry.plugin.options import ReadOptions

_TRIED = 2000  # entries of a column, in the search for a part of the samples' names


class _AllText(ReadOptions):
    """Reading options that keep every column as text, so that an id such as 007 survives."""

    def names_column(self, name: str) -> bool:
        return True


def read_sheet(path: Path, encoding: str = "utf-8", *, has_header: bool = True) -> pd.DataFrame:
    r"""Read a sample sheet, a gene table or any other table as text.

    Parameters
    ----------
    path : Path
        Delimited text, a workbook, or another table that a reader opens.
    encoding : str, default "utf-8"
        The encoding of a text file that has no byte order mark.
    has_header : bool, default True
        If false, the first row is data, and the columns are named "0", "1" and so on.

    Returns
    -------
    DataFrame
        Strings, without the empty rows and columns. An empty entry is an empty string.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("samples.csv").write_text("sample,group\n007,wt\n008,ko\n")
    >>> bq.read_sheet(Path("samples.csv")).to_dict("list")
    {'sample': ['007', '008'], 'group': ['wt', 'ko']}
    """
    return _read(path, _AllText(encoding=encoding), has_header, "Save the one as its own file")


def read_joined_sheet(path: Path, options: ReadOptions, key: str) -> pd.DataFrame:
    """The table that the option `key` names, from the sheet that the option KEY_sheet names."""
    own = _AllText(encoding=options.encoding, sheet=getattr(options, f"{key}_sheet"))
    return _read(path, own, True, f"Choose one with --{key.replace('_', '-')}-sheet")


def _read(path: Path, options: ReadOptions, has_header: bool, advice: str) -> pd.DataFrame:
    try:
        table = read_file(path, options)
    except InputError as error:  # --sheet belongs to the matrix.
        raise InputError(str(error).replace("Choose one with --sheet", advice)) from None
    with reading(path):
        if not isinstance(table, Table):
            raise InputError("This is a matrix, where a table with a header is needed.")
    entries = {name: table.text(i) for i, name in enumerate(numbered(table.header))}
    if not has_header:
        entries = {str(i): [name, *table.text(i)] for i, name in enumerate(table.header)}
    frame = pd.DataFrame(
        {name: column for name, column in entries.items() if any(column)}, dtype=object
    )
    return frame[(frame != "").any(axis=1)]


def frame_as_sheet(frame: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame as text, with its index as the first column unless it only counts the rows."""
    counts = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    flat = frame.reset_index(drop=counts, allow_duplicates=True).convert_dtypes()
    return (
        flat.astype("string").fillna("").astype(object).set_axis(numbered(map(str, flat)), axis=1)
    )


def join(
    info: pd.DataFrame, sheet: pd.DataFrame, what: str, key: str | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Add a sheet's columns to the table of samples or genes, and note the ids that it lacks."""
    # Accents and spaces that look alike may be stored differently in two files.
    ids, as_read = (
        pd.Index(x).map(_normalised_unicode) for x in (info.index, info.get(ID_IN_FILE, info.index))
    )
    sheet = sheet.map(_normalised_unicode)
    notes: list[str] = []
    if what == "sample":
        sheet, notes = _with_full_names(sheet, as_read)
    key = key or _key_column(sheet, as_read, what)
    if what == "sample" and key in as_read and key not in {*sheet[key]}:
        raise InputError(
            f"The sample table starts with the sample {key!r}, so it has no header. Add a first "
            "row that names its columns, such as `sample` and `label`."
        )
    unmatched = sheet[key][~sheet[key].isin(ids)]
    sheet = sheet[sheet[key].isin(ids)].drop_duplicates().set_index(key)
    if len(twice := sheet.index[sheet.index.duplicated()].unique()):
        conflict = f"The {what} table has rows that differ for one id: {examples(twice)}."
        if what == "sample":
            raise InputError(f"{conflict} Keep one, or write the matrix's second repeat as ID#2.")
        notes.append(f"{conflict} The first of each is used.")
    sheet = sheet[~sheet.index.duplicated()]
    keys = ids.where(ids.isin(sheet.index), as_read)
    if len(absent := info.index[~keys.isin(sheet.index)]):
        if what == "sample":
            _refuse_misspelt(absent, unmatched.tolist())
        notes.append(f"Not in the {what} table ({len(absent):,}): {examples(absent)}.")
    rows = sheet.reindex(keys).fillna("")
    return info.assign(
        **{
            name: parse_annotation(rows[name].tolist()).set_axis(info.index)
            for name in rows.columns
        }
    ), notes


def _with_full_names(sheet: pd.DataFrame, ids: pd.Index) -> tuple[pd.DataFrame, list[str]]:
    """Where the matrix has `bam/S1.bam` or `LFQ intensity S1` for each S1, the sheet with those."""
    if sheet.isin(set(ids)).sum().max() > 0 or len(ids) < 2:
        return sheet, []
    for name, column in sheet.items():
        named = sorted({entry for entry in column if re.search(r"[^\W\d_]", entry)}, key=len)
        for entry, whole in product(reversed(named[:_TRIED]), ids[:3]):
            around = rf"(|.*[\W_]){re.escape(entry)}(|[\W_].*)"
            if entry in whole and (found := re.fullmatch(around, whole)):
                full = found[1] + column + found[2]
                if 2 * ids.isin(full).sum() > len(ids):
                    note = f"Samples were matched to the sample table as {whole!r} is to {entry!r}."
                    heading = f"{found[1]}{name}{found[2]}"  # a sample's, if there is no header
                    renamed = {name: heading} if heading in ids else {}
                    return sheet.assign(**{str(name): full}).rename(columns=renamed), [note]
    return sheet, []


def _key_column(sheet: pd.DataFrame, ids: pd.Index, what: str) -> str:
    """The sheet's column that holds most of the ids. In a tie, the column's name decides."""
    matched = {name: int(ids.isin(sheet[name]).sum()) for name in sheet.columns}
    most = max(matched.values(), default=0)
    best = [name for name, count in matched.items() if count == most]
    if not most or 2 * most < min(len(ids), len(sheet)):
        raise InputError(
            f"Only {most:,} of the {len(ids):,} {what}s are in the {what} table. The matrix has "
            f"ids like {examples(ids, 3)}, and the table has "
            f"{examples(sheet[best[0]], 3) if best else 'none'}."
        )
    own = [
        name
        for name in best
        if re.fullmatch(f"({what}s?)? ?(id|name)?", normalised_name(name)) and name
    ]
    best = own or [name for name in best if name and is_id_name(name)] or best
    if any(not sheet[name].equals(sheet[best[0]]) for name in best):
        raise InputError(
            f"The columns {examples(best)} of the {what} table all hold the matrix's ids. "
            f"Call the right one `{what}`."
        )
    return best[0]


def _normalised_unicode(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def _refuse_misspelt(absent: pd.Index, unmatched: list[str]) -> None:
    """Refuse a sample whose id differs from the sheet's only in case or punctuation."""
    plain = {normalised_name(name): name for name in unmatched}
    for name in absent:
        if normalised_name(name) in plain:
            raise InputError(
                f"The matrix has the sample {name!r}, and the sample table has "
                f"{plain[normalised_name(name)]!r}. Spell them alike if they are one."
            )


def read_cls(path: Path, samples: pd.DataFrame) -> pd.DataFrame:
    """Add a CLS file's classes as the column `class`. The format has no ids, only an order."""
    with open_text(path) as text:
        lines = [line.replace("#", " ").split() for line in text if line.strip()]
        if len(lines) < 3 or not lines[0][0].isdecimal():
            raise InputError("A CLS file of classes has three lines: sizes, names and labels.")
        names = lines[1]
        labels = [label for line in lines[2:] for label in line]
        if len(labels) != len(samples):
            raise InputError(f"It has {len(labels)} labels, and the matrix {len(samples)} samples.")
        used = list(dict.fromkeys(labels))
        is_numbered = {*used} in ({str(n + k) for n in range(len(used))} for k in (0, 1))
        if (is_numbered and len(used) == len(names) and used != names) or not set(used) <= set(
            names
        ):
            # GSEA pairs labels with names as they appear, and GenePattern by their number.
            if len(used) != len(names) or (
                all(map(str.isdecimal, used)) and used != sorted(used, key=int)
            ):
                raise InputError(
                    f"It is unclear which of {examples(used)} means which of {examples(names)}. "
                    "Write the class names themselves in the third line, and no numbers."
                )
            labels = [names[used.index(label)] for label in labels]
    return samples.assign(**{"class": labels})
