"""Enrichment with SciPy, one pair at a time."""

import pandas as pd
from scipy import stats


def against_all(genes, data_genes, gene_sets, min_size=5, max_size=500):
    """One list against every tested set: hits, p and adjusted p."""
    universe = set(data_genes) & set().union(*gene_sets.values())
    sets = {name: universe & set(members) for name, members in gene_sets.items()}
    sets = {name: members for name, members in sets.items() if min_size <= len(members) <= max_size}
    drawn = universe & set(genes)
    hits, sizes = [len(drawn & s) for s in sets.values()], [len(s) for s in sets.values()]
    table = pd.DataFrame({"hits": hits}, list(sets))
    table["p"] = stats.hypergeom.sf(table["hits"] - 1, len(universe), sizes, len(drawn))
    return table.assign(p_adjusted=stats.false_discovery_control(table["p"]))
