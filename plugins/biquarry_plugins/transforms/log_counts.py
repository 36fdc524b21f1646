"""Logs of counts whose mean and noise do not follow the depth of the library.

A count k of a gene with the typical count m, in a library of relative size s, is taken as negative
binomial with the mean m s. Its log, y = log2(4 + k / s), then has a mean M(m, s) and a standard
deviation S(m, s), both of which depend on s where m is low. So each log is carried over to a
library of size 1:

    M(m, 1) + (y - M(m, s)) S(m, 1) / S(m, s)

For a well-read gene this is y itself. edgeR's pseudo-counts follow the same idea (Robinson and
Smyth 2008).
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from biquarry import Dataset, Transform
from biquarry.kit import TYPICAL_COUNT, Floats, Ints
from biquarry_plugins.transforms.sample_levels import levels_of, stable_references

_OFFSET = 4  # keeps the variance of low counts near that of high ones
_POOLED_READS = 50  # enough for the log of a count to be about normal
_MEANS = np.geomspace(1e-3, 1e5, 81)  # beyond these, M and S depend on s as they do at the ends
_DISPERSIONS = 1e-3, 2.0  # from technical replicates to single cells
_ENTRIES_AT_ONCE = 2**20


class LogCounts(Transform):
    """Corrects counts for depth, and takes logs whose mean and noise do not follow the depth.

    A library's size is its median ratio to a typical library over the stable genes, as in
    `center-samples`, with rare genes pooled. Counts that were divided by a size are restored
    first, and a negative count is taken as missing.
    """

    name = "log-counts"

    def fit(self, data: Dataset) -> pd.DataFrame:
        """Each gene's `typical` count, its `pool` if that is stable, and the `dispersion`."""
        by_id = data.genes.argsort()
        counts = _as_counts(data.values[by_id])
        totals = np.nansum(counts, axis=0)
        typical = _typical_counts(counts, totals / (np.median(totals) or 1))
        pools = _pools(typical)
        ratios = _log_ratios(counts, typical, pools)
        references = stable_references(ratios)
        levels = levels_of(ratios, references)
        typical = _typical_counts(counts, sizes := 2 ** (levels - np.median(levels)))
        learnt = {
            "typical": typical,
            "pool": np.where(np.isnan(references[pools]), np.nan, pools),
            "dispersion": _common_dispersion(counts, typical, sizes),
        }
        return pd.DataFrame(learnt, data.genes[by_id]).reindex(data.genes)

    def apply(self, data: Dataset, learnt: pd.DataFrame) -> Dataset:
        counts, typical = _as_counts(data.values), learnt["typical"].to_numpy()
        sizes = _size_factors(counts, typical, learnt["pool"].to_numpy())
        moments = _Moments(learnt["dispersion"].iloc[0])
        means, deviations = moments.of_logs(typical, np.ones(1))
        step = _ENTRIES_AT_ONCE // len(counts) + 1
        for part in (slice(at, at + step) for at in range(0, len(sizes), step)):
            own_means, own_deviations = moments.of_logs(typical, sizes[part])
            logs = np.log2(_OFFSET + counts[:, part] / sizes[part])
            counts[:, part] = means + (logs - own_means) * (deviations / own_deviations)
        gene_info = data.gene_info.assign(**{TYPICAL_COUNT: typical})
        return replace(data.with_values(counts), gene_info=gene_info)

    def summary(self, before: Dataset, after: Dataset) -> str:
        n_negative = np.count_nonzero(before.values < 0)
        missing = f"took {n_negative:,} negative values as missing, " * bool(n_negative)
        return f"{missing}corrected for library size, took logs that do not follow depth"


def _as_counts(values: Floats) -> Floats:
    """A copy in units of one read, where a sample's low values are multiples of its lowest."""
    counts = np.where(values < 0, np.nan, values)
    units = np.min(counts, axis=0, where=counts > 0, initial=np.inf)
    units[np.isinf(units)] = 1
    for sample in np.flatnonzero(np.abs(units - np.rint(units)) > 1e-6):
        multiples = counts[:, sample] / units[sample]
        low = multiples[(multiples > 1.2) & (multiples < 20)]
        if len(low) >= 10 and np.mean(np.abs(low - np.rint(low)) < 0.1) > 0.95:
            counts[:, sample] = multiples
    return counts


def _typical_counts(counts: Floats, sizes: Floats) -> Floats:
    exposure = np.sum(np.broadcast_to(sizes, counts.shape), axis=1, where=~np.isnan(counts))
    return np.asarray(np.nansum(counts, axis=1) / np.where(exposure > 0, exposure, np.inf))


def _pools(typical: Floats) -> Ints:
    """A number for each gene. Genes of like abundance share one until they have enough reads."""
    order, pools = np.argsort(-typical, kind="stable"), np.empty(len(typical), np.int64)
    reads_before = np.append(0, np.cumsum(typical[order].clip(max=_POOLED_READS))[:-1])
    pools[order] = reads_before // _POOLED_READS
    return pools


def _log_ratios(counts: Floats, typical: Floats, pools: Ints) -> Floats:
    """Pools x samples: log2 of the reads over the typical reads, or NaN where there are none."""
    from scipy.sparse import csr_array

    pooling = csr_array((np.ones(len(pools)), (pools, np.arange(len(pools)))))
    reads = pooling @ np.nan_to_num(counts)
    expected = pooling @ (~np.isnan(counts) * typical[:, None])
    # Half a read makes the mean of the log that of the mean, to first order.
    ratios = np.full(reads.shape, np.nan)
    np.divide(reads + 0.5, expected, out=ratios, where=reads * expected > 0)
    return np.asarray(np.log2(ratios))


def _size_factors(counts: Floats, typical: Floats, pools: Floats) -> Floats:
    if not (is_stable := ~np.isnan(pools)).any():
        is_stable, pools = ~is_stable, np.zeros(len(pools))
    ratios = _log_ratios(counts[is_stable], typical[is_stable], pools[is_stable].astype(np.int64))
    return np.asarray(2 ** levels_of(ratios, np.zeros(len(ratios))))


def _common_dispersion(counts: Floats, typical: Floats, sizes: Floats) -> float:
    """The median of the moment estimates of the better-read half of the genes."""
    rows = np.flatnonzero((typical >= np.median(typical)) & (typical > 0))
    means = np.where(np.isnan(counts[rows]), np.nan, np.outer(typical[rows], sizes))
    correction = len(sizes) / max(len(sizes) - 1, 1)
    excess = np.nansum(correction * (counts[rows] - means) ** 2 / means - 1, axis=1)
    estimates = excess / np.nansum(means, axis=1)
    return float(np.clip(np.median(estimates) if len(rows) else 0, *_DISPERSIONS))


class _Moments:
    """M and S of the module's formula, by summing over the negative binomial distribution."""

    def __init__(self, dispersion: float) -> None:
        from scipy.special import betainc

        # Low counts stand for themselves, and high ones for a narrow range.
        upper = np.unique(np.append(np.arange(60), np.geomspace(60, 50 * _MEANS[-1], 600).round()))
        self.counts = (upper + np.append(0, upper[:-1] + 1)) / 2
        below = betainc(1 / dispersion, upper + 1, 1 / (1 + dispersion * _MEANS[:, None]))
        self.probabilities = np.diff(below, prepend=0) / below[:, -1:]

    def of_logs(self, typical: Floats, sizes: Floats) -> tuple[Floats, Floats]:
        """Genes x samples: the mean and the standard deviation of log2(4 + k / s)."""
        logs = np.log2(1 + self.counts[:, None] / (_OFFSET * sizes))
        means = np.einsum("mk,ks->ms", self.probabilities, logs)
        variances = np.einsum("mk,ks->ms", self.probabilities, logs**2) - means**2
        # The tables hold what little the noise adds to the log of the mean, which is smooth.
        tables = (
            means - np.log2(1 + _MEANS[:, None] / (_OFFSET * sizes)),
            np.log(variances.clip(1e-30)) / 2,
        )
        expected = np.outer(typical, sizes).clip(_MEANS[0], _MEANS[-1] * (1 - 1e-9))
        places = np.log(expected / _MEANS[0]) / np.log(_MEANS[1] / _MEANS[0])
        lower, samples = places.astype(np.int64), np.arange(len(sizes))
        bias, log_deviation = (
            table[lower, samples] + (places - lower) * np.diff(table, axis=0)[lower, samples]
            for table in tables
        )
        return np.log2(_OFFSET + typical[:, None]) + bias, np.exp(log_deviation)
