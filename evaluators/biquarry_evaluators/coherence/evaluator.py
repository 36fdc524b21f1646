"""The `coherence` evaluator."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from biquarry import Dataset, Evaluation, Evaluator, Measure, PatternSet, Result, Run
from biquarry.kit import pack, squared_residues, unpack
from biquarry_evaluators.cell_samples import in_cells, spread
from biquarry_evaluators.statistics import pattern_table

_ENTRIES_AT_ONCE = 2**20
_MOST_CELLS = 1000  # of each pattern


class Coherence(Evaluator):
    """How closely each pattern's entries follow the classic models, leaving out missing values.

    A measure is NaN for a pattern of one gene or one condition, where any model fits. Small
    patterns score well by chance, so compare patterns of like size. In sparse data, a pattern is
    measured in at most 1,000 of its cells, evenly spread.
    """

    name = "coherence"
    meanings = {
        "variance": "The variance of its entries: 0 if they are constant.",
        "msr": "The mean squared residue: 0 if its genes differ only by constants.",
        "scaling_residue": "It is 0 if its genes differ only by factors.",
        "transposed_virtual_error": "It is 0 if each condition shifts and scales one profile.",
        "virtual_error": "It is 0 if each gene shifts and scales one profile.",
        "spearman": "The mean absolute Spearman correlation between its genes.",
    }
    measures = {
        "variance": Measure("lower", "The mean variance of a pattern's entries: 0 if constant."),
        "msr": Measure("lower", "The mean of the mean squared residue: 0 for shifts."),
        "scaling_residue": Measure("lower", "The median scaling residue: 0 for scalings."),
        "transposed_virtual_error": Measure(
            "lower",
            "Its mean: 0 where each condition shifts and scales one profile.",
        ),
        "virtual_error": Measure(
            "lower", "Its mean: 0 where each gene shifts and scales one profile."
        ),
        "spearman": Measure("higher", "The mean absolute Spearman correlation between genes."),
    }

    max_pairs: int = Field(
        default=1500,
        ge=1,
        description="The most gene pairs that spearman uses in a pattern, evenly spread.",
    )

    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        from biquarry_evaluators.coherence import kernels

        patterns = replace(result.patterns, error_bits=None)
        if data.is_sparse:
            patterns, data = _in_some_cells(patterns, data)
        seen, values = ~np.isnan(data.values), np.nan_to_num(data.values)
        missing = pack(~seen)
        rising = np.argsort(values, axis=1).astype(np.int32)
        by_id = data.genes.argsort().argsort()
        found = np.empty((len(patterns), len(self.measures)))

        def measure(part: slice) -> None:
            some = patterns[part]
            owners = np.repeat(np.arange(len(some)), some.n_genes)
            # Genes are sorted by id, so that the pairs for spearman do not depend on their order.
            rows = some.gene_rows[np.argsort(owners * len(by_id) + by_id[some.gene_rows])]
            held = (
                some.offsets,
                rows.astype(np.int32),
                unpack(some.condition_bits, len(data.conditions)),
            )
            kernels.fill_measures(values, seen, rising, *held, self.max_pairs, found[part])
            residues = squared_residues(some, values, missing)
            found[part, 1] = np.where(found[part, 0] < 0, -1, residues)

        mean_size = int((patterns.n_genes * patterns.n_conditions).sum()) // max(len(patterns), 1)
        at_once = _ENTRIES_AT_ONCE // (mean_size + 64)
        run.each(measure, len(patterns), at_once, "Measuring coherence")
        found[found < 0] = np.nan
        table = pattern_table(dict(zip(self.measures, found.T, strict=True)))
        # A row or column mean near zero can make a scaling residue huge, so the median is reported.
        summary = dict(table.mean()) | {
            "scaling_residue": table["scaling_residue"].dropna().median()
        }
        return Evaluation(summary, table)


def _in_some_cells(patterns: PatternSet, data: Dataset) -> tuple[PatternSet, Dataset]:
    """The patterns in at most _MOST_CELLS cells each, and the part of the data that they cover."""
    inside = unpack(patterns.condition_bits, len(data.conditions))
    for own in inside:
        cells = np.flatnonzero(own)
        own[cells] = spread(len(cells), _MOST_CELLS)
    thinned = replace(patterns, condition_bits=pack(inside), condition_columns={})
    return in_cells(thinned, data, np.flatnonzero(inside.any(axis=0)))
