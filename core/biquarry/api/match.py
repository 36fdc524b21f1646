"""Matching the patterns of two results."""

from typing import Any

import numpy as np
import pandas as pd

from biquarry.api import log
from biquarry.model.arrays import Ints
from biquarry.model.errors import InputError, examples
from biquarry.model.gene_map import GeneMap
from biquarry.model.result import Result

_FEWEST_SAMPLES = 3


def match(first: Result, second: Result, limit: int = 1000) -> pd.DataFrame:
    """For each pattern of one result, the most similar one of another run, miner or cohort.

    Only the genes that both matrices have are compared, by id or else by symbol.

    Parameters
    ----------
    first, second : Result
    limit : int
        Only so many of each one's first patterns are compared.

    Returns
    -------
    DataFrame
        A row for each pattern of `first`. `match` is the pattern of `second` with the highest
        Jaccard index of genes, and `mutual` says whether that one chooses it too. `shared` counts
        their genes, and `p_adjusted` is the hypergeometric tail times the number of pairs.
        `same_sign` is the share of those genes with equal signs, which is 0 for a mirror image.
        `r` is the activities' correlation, if the two have samples in common.

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> truth = bq.Result.from_patterns(data.truth, data)
    >>> reverse = bq.Result.from_patterns(data.truth[::-1], data)
    >>> bq.match(truth, reverse)["match"].tolist()
    [4, 3, 2, 1, 0]
    """
    from scipy.stats import hypergeom

    first, second = first.first(limit), second.first(limit)
    *places, n_genes = _common_genes(first, second)
    ours, theirs = (_signs(r, own, n_genes) for r, own in zip((first, second), places, strict=True))
    shared = (abs(ours) @ abs(theirs).T).toarray()
    sizes = abs(ours).sum(axis=1), abs(theirs).sum(axis=1)
    jaccard = shared / (np.add.outer(*sizes) - shared).clip(1)
    rows = np.flatnonzero(shared.any(axis=1))
    best = jaccard[rows].argmax(axis=1) if len(rows) else rows
    p = hypergeom.sf(shared[rows, best] - 1, n_genes, sizes[0][rows], sizes[1][best])
    table = {
        "match": pd.array(best, "Int64"),
        "mutual": jaccard[rows, best] == jaccard.max(axis=0, initial=0)[best],
        "shared": shared[rows, best].astype(int),
        "jaccard": jaccard[rows, best],
        "p_adjusted": (p * shared.size).clip(max=1),
        "same_sign": (1 + (ours @ theirs.T).toarray()[rows, best] / shared[rows, best]) / 2,
        "r": _correlations(first, second, rows, best),
    }
    unmatched = {"mutual": False, "shared": 0, "jaccard": 0.0, "p_adjusted": 1.0}
    every = pd.RangeIndex(len(first.patterns), name="pattern")
    found = pd.DataFrame(table, rows)
    return pd.DataFrame(
        {
            name: column.reindex(every, fill_value=unmatched.get(str(name), np.nan))
            for name, column in found.items()
        }
    )


def _common_genes(first: Result, second: Result) -> tuple[Ints, Ints, int]:
    """For each result, its rows' places among the common genes, or -1; and their number."""
    ways = []
    for ours in _maps(first):
        for theirs in _maps(second):
            theirs = theirs.matched(ours.ids)
            ways.append((ours.ids.intersection(theirs.ids), ours, theirs))
    common, ours, theirs = max(ways, key=lambda way: len(way[0]))
    if len(common) <= GeneMap.LEAST_SHARED * min(ours.n_rows, theirs.n_rows):
        raise InputError(
            f"The two results have only {len(common):,} genes in common. The first has ids like "
            f"{examples(first.patterns.genes, 3)}, and the second like "
            f"{examples(second.patterns.genes, 3)}. Mine both with a table of symbols."
        )
    for note in theirs.notes("other result"):
        log.warning(note)

    def places(gene_map: GeneMap) -> Ints:
        found = np.full(gene_map.n_rows, -1)
        np.maximum.at(found, gene_map.rows, common.get_indexer(gene_map.ids))
        return found

    return places(ours), places(theirs), len(common)


def _maps(result: Result) -> list[GeneMap]:
    genes = result.patterns.genes
    maps = [GeneMap(np.arange(len(genes)), genes, len(genes))]
    if result.symbols is not None:
        maps.append(GeneMap.of_lists(result.symbols.reindex(genes)))
    return maps


def _signs(result: Result, places: Ints, n_genes: int) -> Any:
    """Patterns x common genes, as a sparse array. A gene with several probes has its first's."""
    from scipy.sparse import csr_array

    patterns, columns = result.patterns, places[result.patterns.gene_rows]
    owners = np.repeat(np.arange(len(patterns)), patterns.n_genes)
    kept = np.unique(np.where(columns < 0, -1, owners * n_genes + columns), return_index=True)[1]
    kept = kept[columns[kept] >= 0]
    signs = np.where(np.signbit(result.activities.weights[kept]), -1.0, 1.0)
    return csr_array((signs, (owners[kept], columns[kept])), (len(patterns), n_genes))


def _correlations(first: Result, second: Result, rows: Ints, best: Ints) -> list[float]:
    if first.activities.unavailable or second.activities.unavailable:
        return [np.nan] * len(rows)
    ours, theirs = first.activity.align(second.activity, "inner", axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant activity has no r
        return [
            ours.iloc[:, a].corr(theirs.iloc[:, b], min_periods=_FEWEST_SAMPLES)
            for a, b in zip(rows, best, strict=True)
        ]
