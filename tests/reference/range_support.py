"""RAP and ET-bicluster, straight from the definition."""

from fractions import Fraction
from itertools import combinations
from math import comb, log, prod

import numpy as np

SLACK = 1e-6


def coherent_subset(values, alpha):
    """The largest coherent subset of a gene -> value dict, and of those the one that gives most."""
    subsets = [
        {g: v for g, v in values.items() if 1 <= v / least <= (1 + alpha) * (1 + SLACK)}
        for least in sorted(v for v in values.values() if v > 0 or v < 0)[::-1]
    ]
    return max(subsets, key=lambda s: (len(s), min(map(abs, s.values()))), default={})


def describe(table, genes, alpha, epsilon):
    """A gene set's range support, supporting conditions and errors. `table` is frame.to_dict()."""
    support, conditions, errors = 0.0, set(), set()
    for condition, column in table.items():
        subset = coherent_subset({gene: column[gene] for gene in genes}, alpha)
        if subset and len(genes) - len(subset) <= int(epsilon * len(genes) + 1e-9):
            support += min(map(abs, subset.values()))
            conditions.add(condition)
            errors |= {(gene, condition) for gene in genes if gene not in subset}
    return support, conditions, errors


def level_wise(frame, alpha, epsilon, min_support):
    """The published search: each valid gene set, with its description."""
    own, table = frame.abs().sum(axis=1).round(6), frame.to_dict()
    level, found = [(gene,) for gene in sorted(frame.index, key=lambda g: (own[g], g))], {}
    while level:
        described = {genes: describe(table, genes, alpha, epsilon) for genes in level}
        valid = [genes for genes in level if described[genes][0] >= min_support * (1 - SLACK)]
        found |= {frozenset(genes): described[genes] for genes in valid}
        level = [(*a, b[-1]) for a, b in combinations(valid, 2) if a[:-1] == b[:-1]]
    return found


def residue(frame, pattern):
    """The mean squared residue without the error cells."""
    cells = frame.loc[pattern.genes, pattern.conditions].copy()
    for gene, condition in pattern.errors:
        cells.loc[gene, condition] = np.nan
    left = cells.sub(cells.mean(axis=1), axis=0) - cells.mean() + np.nanmean(cells)
    return np.nanmean(left**2)


def range_of(frame, genes, condition, alpha):
    nearest_zero = min(
        coherent_subset(dict(frame.loc[genes, condition].dropna()), alpha).values(), key=abs
    )
    return sorted([nearest_zero, nearest_zero * (1 + alpha) * (1 + SLACK)])


def likelihoods(frame, genes, condition, alpha):
    """The probability that just these genes lie in the condition's range: together, and alone.

    Together, each gene lies in it with one common probability, at its maximum likelihood. Alone, a
    gene's value is a random draw from its own observed values, in which those in the range weigh
    more if the other genes have a surplus of them there. A missing value has no outcome.
    """
    low, high = range_of(frame, genes, condition, alpha)
    outcomes = frame.loc[genes, condition].dropna().between(low, high)

    def probability_of(outcome, draws, weight=1):
        weights = {True: weight * int(draws.sum()), False: int((~draws).sum())}
        return Fraction(weights[outcome]) / sum(weights.values())

    usual = probability_of(True, frame.stack().dropna().between(low, high))
    others = frame[condition].drop(genes).dropna().between(low, high)
    surplus = max((int(others.sum()) + 1) / (usual * len(others) + 1), 1)
    together = prod(probability_of(outcome, outcomes) for outcome in outcomes)
    alone = prod(
        probability_of(outcome, frame.loc[gene].dropna().between(low, high), surplus)
        for gene, outcome in outcomes.items()
    )
    return together, alone


def surprise(frame, pattern, alpha):
    """The log likelihood ratio, less one gene's share of it and the log of the possible blocks."""
    genes, faint = pattern.genes, frame.std(axis=1, ddof=0).median() / 2
    conditions = [
        c for c in pattern.conditions if min(map(abs, range_of(frame, genes, c, alpha))) >= faint
    ]
    pairs = [likelihoods(frame, genes, condition, alpha) for condition in conditions]
    ratio = prod(together for together, _ in pairs) / prod(alone for _, alone in pairs)
    log_ratio = log(ratio.numerator) - log(ratio.denominator)
    n_blocks = comb(len(frame), len(genes)) * comb(frame.shape[1], len(conditions))
    return log_ratio - log_ratio / len(genes) - log(n_blocks)
