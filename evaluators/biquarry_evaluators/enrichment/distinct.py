"""A measure of enrichment that neither larger patterns nor copies of them can raise."""

import numpy as np

from biquarry.kit import gather
from biquarry_evaluators.enrichment.annotation import Annotation
from biquarry_evaluators.statistics import ALPHA
from biquarry_evaluators.universe import Lists

FIRST_PATTERNS = 100


def distinct_enrichment(annotation: Annotation, lists: Lists) -> float:
    """The sum of F1 over lists and sets that are matched one to one, best first.

    A pair must be significant among all sets and patterns. It counts if over half of its shared
    genes are in no list that has been matched, and then for that share of its F1.
    """
    sets, hits, p = annotation.test(lists)
    rows, places = np.nonzero((p < ALPHA / len(annotation.names) / FIRST_PATTERNS) & (hits > 1))
    sets, hits = sets[rows, places], hits[rows, places]
    f1 = 2 * hits / (lists.sizes[rows] + annotation.sizes[sets])
    order = np.lexsort((sets, rows, -f1))
    rows, sets, hits, f1 = rows[order], sets[order], hits[order], f1[order]
    is_open, is_covered = np.ones(len(rows), bool), np.zeros(len(annotation.universe), bool)
    total, new_hits = 0.0, dict[int, np.ndarray]()
    for pair, (row, chosen) in enumerate(zip(rows.tolist(), sets.tolist(), strict=True)):
        if not is_open[pair]:
            continue
        genes = lists.members[lists.offsets[row] : lists.offsets[row + 1]]
        if row not in new_hits:
            own = annotation.sets_of_gene[gather(annotation.set_offsets, genes[~is_covered[genes]])]
            new_hits[row] = np.bincount(own, minlength=len(annotation.names))
        if (share := new_hits[row][chosen] / hits[pair]) > 0.5:
            total += share * f1[pair]
            is_open &= (rows != row) & (sets != chosen)
            is_covered[genes], new_hits = True, {}
    return float(total)
