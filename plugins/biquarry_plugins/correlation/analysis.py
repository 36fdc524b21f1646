"""The matrix of distances or correlations between all samples, or between all genes."""

from functools import partial
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from biquarry import Analysis, AnalysisResult, Dataset, Figure, NotApplicable, Run
from biquarry.kit import CorrelationMethod, Correlator
from biquarry_plugins.correlation.edges import edge_table
from biquarry_plugins.correlation.heatmap import draw_heatmap
from biquarry_plugins.correlation.matrix import whole_matrix

_MOST_DRAWN = 2000  # samples


class Correlation(Analysis):
    """Correlates every two samples or genes, over the values that both have.

    It gives the table matrix, and between samples a clustered heatmap. With threshold or top, it
    gives the table edges instead, which the evaluator network reads.
    """

    name = "correlation"
    distributes = True
    paper = (
        "Wang, Pandis, Johnson, Emam, Guitton, Oehmichen and Guo 2014, BMC Bioinformatics 15:351"
    )
    departures = (
        "Only its abstract was at hand. It ran R on Hadoop; the tiles, the algorithms and the use "
        "of Dask are ours."
    )

    method: CorrelationMethod = Field(
        default="pearson", description="Kendall's is tau-b. A distance is scaled up for gaps."
    )
    between: Literal["samples", "genes"] = Field(default="samples", description="What to compare.")
    min_overlap: int = Field(
        default=3, ge=2, description="A correlation over fewer shared values is missing."
    )
    threshold: float | None = Field(
        default=None,
        ge=0,
        description="List the pairs with at least this |r|, or at most this distance.",
    )
    top: int | None = Field(
        default=None, ge=1, description="List each one's so many nearest, or of highest |r|."
    )
    on_disk: bool | None = Field(
        default=None,
        description="Map the matrix to a temporary file. By default, if it would take over half of "
        "the free memory.",
    )

    @model_validator(mode="after")
    def _is_reachable(self) -> Self:
        if self.method != "euclidean" and (self.threshold or 0) > 1:
            raise ValueError("no correlation reaches a threshold above 1")
        return self

    def analyse(self, data: Dataset, run: Run) -> AnalysisResult:
        if not len(data.genes):
            raise NotApplicable("The preparation left no genes.")
        are_genes = self.between == "genes"
        vectors = data.values if are_genes else data.values.T
        ids = data.genes if are_genes else data.conditions.rename("sample")
        correlator = Correlator(self.method, not data.matrix.is_complete, self.min_overlap)
        if self.threshold is not None or self.top:
            edges = edge_table(correlator, vectors, ids, self.threshold, self.top, run)
            none = ["No pair reaches the threshold."] * edges.empty
            return AnalysisResult({"edges": edges}, notes=none)
        values = whole_matrix(correlator, vectors, self.on_disk, run)
        matrix = pd.DataFrame(values, ids, ids.rename(None), copy=False)
        notes, figures = [], []
        if n_undefined := np.count_nonzero(np.isnan(values.diagonal())):
            notes.append(f"Constant or nearly empty {self.between}: {n_undefined:,}.")
        if not are_genes and len(ids) > _MOST_DRAWN:
            notes.append(f"The heatmap is drawn for at most {_MOST_DRAWN:,} samples.")
        elif not are_genes and len(ids) > 1:
            draw = partial(draw_heatmap, matrix, self.method, data.labels if data.label else None)
            caption = "The samples are clustered by average linkage."
            figures.append(Figure("heatmap", "Samples", draw, caption, (7, 6.2)))
        return AnalysisResult({"matrix": matrix}, figures, notes)
