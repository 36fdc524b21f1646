"""The moderated test of each gene, from counts or from log values (Ritchie et al. 2015)."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from biquarry import Dataset, InputError, NotApplicable, examples
from biquarry.kit import (
    LARGEST_LOG,
    Floats,
    LinearFit,
    Mask,
    adjusted_p,
    design_in_words,
    filled,
    fit_linear,
    may_be_cells,
    varies,
)
from biquarry_plugins.differential.design import Design, place_of
from biquarry_plugins.differential.tmm import is_expressed, tmm_factors
from biquarry_plugins.differential.voom import voom

# Values with fractions and such low totals are per million, like TPM, and no numbers of reads.
_MOST_PER_MILLION, _USUAL_DEPTH = 3e6, 20e6


class Tests(NamedTuple):
    genes: pd.DataFrame
    """A row for each tested gene, the most significant first."""
    samples: pd.DataFrame
    notes: list[str]


def moderated_tests(
    data: Dataset,
    design: Design,
    case: str | None = None,
    trend: bool = True,
    filter_by: str = "class",
) -> Tests:
    """Test the design's last columns together, or the class `case` against the reference."""
    raw = data.raw or data
    refuse_cells(raw)
    samples, notes = pd.DataFrame(index=design.samples), []
    if len(left_out := data.conditions.difference(design.samples, sort=False)):
        notes.append(f"Samples without {design.name!r} were left out: {examples(left_out)}.")
    if raw.scale == "counts" and data.matrix.is_complete and raw.matrix.is_complete:
        genes, counts = _expressed_counts(raw, design, filter_by, notes)
        samples = samples.assign(library_size=counts.sum(axis=0), factor=tmm_factors(counts))
        values, weights = voom(counts, samples.prod(axis=1).to_numpy(), design.matrix)
        trend = False
    else:
        genes, values = log_values(data, design)
        weights = None
    fit = fit_linear(values, design.matrix, weights, design.n_tested)
    means = filled(values).mean(axis=1)
    if len(data.design.columns):
        notes.append(f"The covariates were {design_in_words(data.design)}.")
    table = _table(fit.moderated(means if trend else None), design, case).set_axis(genes)
    table.insert(1, "mean", means)
    table = table[table["p"].notna() & genes.isin(data.genes)]
    if not len(table):
        raise NotApplicable("No gene varies between replicates, so there is nothing to test by.")
    return Tests(table.sort_values("p", kind="stable"), samples, notes)


def refuse_cells(data: Dataset) -> None:
    if may_be_cells(data):
        raise NotApplicable(
            "These look like single cells, and the cells of one sample are no replicates. Sum them "
            "first, as with --pseudobulk SAMPLE_COLUMN,TYPE_COLUMN."
        )


def log_values(data: Dataset, design: Design) -> tuple[pd.Index, Floats]:
    """The genes that vary in the design's samples, and their values there."""
    scale = (data.raw or data).scale
    if scale in ("counts", "intensities") and data.matrix.extent[1] > LARGEST_LOG:
        raise InputError(
            f"The test needs complete counts or log values, and these {scale} reach "
            f"{data.matrix.extent[1]:.3g}. Leave --transform at auto, which takes their logs."
        )
    values = data.values.take(data.conditions.get_indexer(design.samples), axis=1)
    is_varying = varies(values)
    return data.genes[np.flatnonzero(is_varying)], values[is_varying]


def _expressed_counts(
    raw: Dataset, design: Design, filter_by: str, notes: list[str]
) -> tuple[pd.Index, Floats]:
    counts = raw.values.take(raw.conditions.get_indexer(design.samples), axis=1)
    if counts.min() < 0:
        raise InputError("Counts cannot be negative. Leave --transform at auto, or give --scale.")
    depth, some = np.median(counts.sum(axis=0)), counts[:: counts.size // 100_000 + 1]
    if 0 < depth < _MOST_PER_MILLION and np.count_nonzero(some % 1) > 0.75 * np.count_nonzero(some):
        counts = counts * (_USUAL_DEPTH / depth)
        notes.append("The values were taken as shares, such as TPM, of 20 million reads each.")
    by_class = filter_by == "class" and len(design.classes)
    smallest = design.classes.min() if by_class else _fewest_with_leverage(design)
    is_kept: Mask = is_expressed(counts, smallest) if depth else np.zeros(len(counts), bool)
    if is_kept.sum() < 2:
        raise NotApplicable("Fewer than two genes have about ten reads in a whole class.")
    counts = counts[is_kept]
    if len(empty := design.samples[counts.sum(axis=0) == 0]):
        raise InputError(f"These samples have no reads of the expressed genes: {examples(empty)}.")
    notes.append(
        f"The counts were normalised by TMM and weighted by voom, for the {len(counts):,} of "
        f"{len(is_kept):,} genes that have enough reads."
    )
    return raw.genes[is_kept], counts


def _fewest_with_leverage(design: Design) -> float:
    """The inverse of the largest leverage. Without covariates, it is the smallest class's size."""
    return float(1 / np.max(np.sum(np.linalg.qr(design.matrix)[0] ** 2, axis=1)))


def _table(fit: LinearFit, design: Design, case: str | None) -> pd.DataFrame:
    effects, others = fit.effects / design.unit, [*design.classes.index[1:]]
    if len(design.classes) and case == design.classes.index[0]:
        raise InputError(f"{case!r} is the reference, so it cannot be the case too.")
    if case is not None or design.n_tested == 1:
        column = 0 if case is None else place_of(case, others, design.name)
        t, p = fit.t_test(column)
        return pd.DataFrame(
            {"logFC": effects[:, column], "t": t, "p": p, "p_adjusted": adjusted_p(p)}
        )
    f, p = fit.f_test()
    largest = np.take_along_axis(effects, np.abs(effects).argmax(axis=1, keepdims=True), 1)[:, 0]
    each = {f"logFC_{name}": column for name, column in zip(others, effects.T, strict=True)}
    return pd.DataFrame({"logFC": largest, "F": f, "p": p, "p_adjusted": adjusted_p(p), **each})
