"""The rows of a table that are no genes: comments, totals and a search engine's decoys."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biquarry.io.reading.column_names import normalised_name
from biquarry.io.reading.layout import COMMENT_MARKS
from biquarry.model.arrays import Floats, Mask
from biquarry.model.errors import InputError, examples
from biquarry.model.table import Table

# The reads that HTSeq, DEXSeq, STAR, featureCounts and samtools assign to no gene. HTSeq wrote no
# underscores before its version 0.5.4, and R puts an X before them.
_TALLY = (
    r"^(X?__[a-z_Q]+|N_(unmapped|multimapping|noFeature|ambiguous)|Unassigned_\w+|Assigned|\*|X?_?"
    r"(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique|empty|lowaqual"
    r"|notaligned|ambiguous_readpair_position))$"
)
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_FLAGS = ("reverse", "potential contaminant", "contaminant")


def are_tallies(ids: Sequence[str]) -> Mask:
    """Which ids are those of a counting program's summary rows."""
    found = pc.match_substring_regex(pa.array(ids, pa.string()), _TALLY)
    return np.array(found.to_numpy(zero_copy_only=False))


def is_maxquant(table: Table) -> bool:
    names = [*map(normalised_name, table.header)]
    return "protein ids" in names and any(re.match("(lfq )?intensity|reporter", n) for n in names)


def rows_to_keep(
    table: Table, names: Sequence[str], values: Floats, sample_rows: Sequence[int]
) -> tuple[Mask, list[str]]:
    """Which rows are measurements, and notes for the user."""
    kept = np.ones(len(names), bool)
    kept[list(sample_rows)] = False
    comments = [i for i, name in enumerate(names) if not name or name.startswith(COMMENT_MARKS)]
    kept[comments] &= ~np.isnan(values[comments]).all(axis=1)
    if not kept.any():
        raise InputError("The table has no rows below its header.")
    if not names[int(kept.argmax())]:
        raise InputError(
            "The row below the header has values but no id. If it is a second header, join the two."
        )
    last, is_total, notes = int(np.flatnonzero(kept)[-1]), are_tallies(names), []
    is_total[last] |= bool(_TOTAL.fullmatch(names[last]))
    if is_total.any():
        totals = (names[i] for i in np.flatnonzero(is_total).tolist())
        notes.append(f"Left out as totals, not genes: {examples(totals)}.")
    kept &= ~is_total
    if is_maxquant(table):
        is_flagged = np.array([name.startswith(("REV__", "CON__")) for name in names])
        for position, name in enumerate(table.header):
            if normalised_name(name) in _FLAGS:
                is_flagged |= np.array(table.text(position)) == "+"
        kept &= ~is_flagged
        notes.append(
            f"In MaxQuant's table, zeros are missing values. Left out {is_flagged.sum():,} decoys "
            "and contaminants."
        )
    if unnamed := sum(not names[i] for i in comments if kept[i]):
        notes.append(f"Rows with values but no id are called 'unnamed': {unnamed:,} of them.")
    return kept, notes
