"""Ranks over independent cases, and their tests (Demsar 2006, JMLR 7:1)."""

import numpy as np
import pandas as pd

from biquarry.model.comparison import Ranking

LEVEL = 0.05


def ranks_of(scores: pd.DataFrame, failed: pd.DataFrame, better: str) -> pd.DataFrame:
    """The ranks within each case, from 1. Failures tie for last place, behind every score."""
    return scores.mask(failed).rank(axis=1, ascending=better == "lower", na_option="bottom")


def rank(scores: pd.DataFrame, failures: pd.DataFrame, better: str) -> Ranking:
    """Rank a table of cases x miners. `failures` has the share of runs without a score."""
    from scipy import stats

    ranks = ranks_of(scores, failures == 1, better)
    n_cases, n_miners = ranks.shape
    half_width = scores.sem() * stats.t.ppf(1 - LEVEL / 2, max(n_cases - 1, 1))
    table = pd.DataFrame({"rank": ranks.mean(), "mean": scores.mean()})
    table = table.assign(low=table["mean"] - half_width, high=table["mean"] + half_width)
    table = table.assign(failed=failures.mean()).rename_axis("miner")
    table = table.sort_values(["rank", "mean"], ascending=[True, better == "lower"], kind="stable")
    pairs = pd.DataFrame(np.nan, table.index, table.index)
    if n_cases < 2 or n_miners < 2:
        return Ranking(table, scores[table.index], np.nan, np.nan, pairs)
    # Friedman's statistic in the form that allows for ties, and for only two miners.
    centred = ranks.to_numpy() - (n_miners + 1) / 2
    statistic = (n_miners - 1) * np.sum(centred.sum(axis=0) ** 2) / (np.sum(centred**2) or 1)
    error = np.sqrt(n_miners * (n_miners + 1) / (12 * n_cases))
    gaps = np.abs(np.subtract.outer(table["rank"].to_numpy(), table["rank"].to_numpy())) / error
    ranges, tail = _range_tail(n_miners)
    pairs.iloc[:] = np.interp(gaps, ranges, tail)
    critical = np.interp(-LEVEL, -tail, ranges) * error
    friedman_p = float(stats.chi2.sf(statistic, n_miners - 1))
    return Ranking(table, scores[table.index], friedman_p, float(critical), pairs)


def _range_tail(n: int) -> tuple[np.ndarray, np.ndarray]:
    """A grid of ranges, and for each the chance that n standard normal values span more.

    This is SciPy's `studentized_range` at infinite degrees of freedom, for all pairs at once.
    """
    from scipy.special import ndtr

    ranges, lowest = np.linspace(0, 12, 1201), np.linspace(-10, 8, 361)
    above = ndtr(-lowest)
    inside = ndtr(-lowest) - ndtr(-lowest - ranges[:, None])
    density = n * np.exp(-(lowest**2) / 2) / np.sqrt(2 * np.pi)
    return ranges, np.trapezoid(density * (above ** (n - 1) - inside ** (n - 1)), lowest).clip(0, 1)
