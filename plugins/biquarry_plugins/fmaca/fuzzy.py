"""Fuzzy clusters, and what is taken from them: tables, gene sets and the best genes' intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from biquarry import Dataset, Pattern
from biquarry.kit import Floats, Mask, standardised
from biquarry_plugins.fmaca.clusters import Clustering
from biquarry_plugins.fmaca.events import Item, items_of
from biquarry_plugins.fmaca.ocdd import best_cuts, classes_of_row, smallest_interval, thirds


@dataclass(frozen=True)
class FuzzyClusters:
    """`shares` are the memberships, genes x clusters. `sr` has the SR of each k that was tried."""

    data: Dataset
    crisp: Clustering
    shares: Floats
    sr: pd.Series
    min_membership: float

    @cached_property
    def members(self) -> Mask:
        """Genes x clusters: each gene's own, and those in which it has a large enough share."""
        own = np.equal.outer(self.crisp.cluster, np.arange(len(self.crisp.modes)))
        return np.asarray(own | (self.shares >= self.min_membership))

    def items(self, count: int, min_share: float) -> list[Item]:
        """Modes are cut into thirds, and other genes against the mode of each of their clusters."""
        data, modes, items = self.data, self.crisp.modes, []
        cuts = dict(zip(modes, thirds(data, modes), strict=True))
        classes = [classes_of_row(data, mode, cuts[mode]) for mode in modes]
        min_size = smallest_interval(len(data.conditions), min_share)
        for row in self.crisp.leading(self.crisp.mr, count):
            if row in cuts:
                versions = [("", cuts[row])]
            else:
                versions = [
                    (data.genes[modes[c]], best_cuts(data.values[row], classes[c], 3, min_size)[0])
                    for c in np.flatnonzero(self.members[row])
                ]
            items += items_of(data, row, versions)
        return items

    def items_by_labels(self, count: int, min_share: float) -> list[Item]:
        """Each cluster's genes that tell most about the labels, cut against those."""
        data = self.data
        classes = pd.factorize(self.data.labels, sort=True)[0]
        min_size = smallest_interval(int(np.sum(classes >= 0)), min_share)
        cut = [best_cuts(values, classes, 3, min_size) for values in data.values]
        rows = self.crisp.leading(np.array([merit for _, merit in cut]), count)
        return [item for row in rows for item in items_of(data, row, [("labels", cut[row][0])])]

    def gene_sets(self) -> list[Pattern]:
        """The clusters as patterns. A gene's sign is that of its correlation with the mode."""
        data, crisp, standard = self.data, self.crisp, standardised(self.data.values)
        return [
            Pattern(
                data.genes[members],
                data.conditions,
                {"mr": crisp.mr[mode]},
                {"mode": data.genes[mode]},
                {
                    "sign": np.where(standard[members] @ standard[mode] < 0, -1, 1),
                    "weight": shares[members],
                },
            )
            for mode, shares, members in zip(
                crisp.modes, self.shares.T, self.members.T, strict=True
            )
        ]

    def tables(self, genes: pd.Index) -> dict[str, pd.DataFrame]:
        """Over all these genes. One that does not vary is in cluster -1, with equal memberships."""
        ids, crisp = self.data.genes, self.crisp
        columns = {
            "cluster": crisp.cluster,
            "mode": ids[crisp.modes[crisp.cluster]],
            "mr": crisp.mr,
        }
        table = pd.DataFrame(columns, ids).reindex(genes).fillna({"cluster": -1, "mr": 0})
        shares = pd.DataFrame(self.shares, ids, ids[crisp.modes].rename("mode"))
        return {
            "clusters": table.astype({"cluster": int}).reset_index(),
            "memberships": shares.reindex(genes, fill_value=1 / len(crisp.modes)),
            "sr": self.sr.rename_axis("k").to_frame(),
        }
