"""Steps that leave out genes. Each learns 1 for a gene that stays, and 0 for one that goes."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, InputError, Transform
from biquarry.kit import Mask, varies

FEW_READS = 10  # the usual least total of a gene, as in DESeq2's vignette


class GeneFilter(Transform):
    """What the filters share."""

    dropped: ClassVar[str]
    """The genes that go, for the summary."""

    @abstractmethod
    def kept(self, data: Dataset) -> Mask:
        """Which genes stay."""

    def fit(self, data: Dataset) -> pd.Series:
        return pd.Series(self.kept(data), data.genes, float)

    def apply(self, data: Dataset, learnt: pd.Series) -> Dataset:
        is_kept = (learnt == 1).to_numpy()
        return data if is_kept.all() else data.take(is_kept)

    def summary(self, before: Dataset, after: Dataset) -> str:
        return f"dropped {len(before.genes) - len(after.genes):,} {self.dropped}"


class DropUnread(GeneFilter):
    """Drops genes with under 10 reads in all, or with reads in one sample only."""

    name = "drop-unread"
    dropped = "genes with almost no reads"

    def kept(self, data: Dataset) -> Mask:
        is_detected = data.matrix.n_positive("gene") >= min(2, len(data.conditions))
        is_kept = is_detected & (data.matrix.sums("gene") >= FEW_READS)
        if not is_kept.any():
            raise InputError(
                f"Preparation would drop every gene, as {self.dropped}. Try --transform none."
            )
        return is_kept


class DropConstant(GeneFilter):
    """Drops genes that are constant or have no values."""

    name = "drop-constant"
    dropped = "constant or empty genes"

    def kept(self, data: Dataset) -> Mask:
        if not data.is_sparse:
            return varies(data.values)
        rounding = 1e-12 * data.matrix.means("gene")
        return np.asarray(data.matrix.variances("gene") > rounding**2)


class TopGenes(GeneFilter):
    """Keeps the most variable genes, and any that tie with the last of them."""

    name = "top-genes"
    dropped = "genes beyond the most variable"

    count: int = Field(default=2000, ge=1, description="The number of genes to keep.")

    def kept(self, data: Dataset) -> Mask:
        variances = np.nan_to_num(data.matrix.variances("gene"), nan=-1)
        return np.asarray(variances >= np.sort(variances)[-min(self.count, len(variances))])
