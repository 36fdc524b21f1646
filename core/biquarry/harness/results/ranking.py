"""Ranking miners over independent cases, with the sizes and tests of their differences."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from biquarry.harness.results.significance import friedman_p, holm, signed_rank_p
from biquarry.harness.results.verdict import verdict
from biquarry.model.arrays import Floats, Ints
from biquarry.model.comparison import LEVEL, Ranking

_DIGITS = 12  # of the largest score


class Scores(NamedTuple):
    """Tables of cases x miners."""

    values: pd.DataFrame
    """A failure has the worst score."""
    failed: pd.DataFrame
    """The share of runs without a score."""
    unknown: pd.DataFrame
    """The share of runs for which the worst score says nothing, as for the time of a crash."""
    are_seeds: bool = False
    """Whether the cases are seeds on one matrix."""

    def mapped(self, change: Callable[[pd.DataFrame], pd.DataFrame]) -> Scores:
        values, failed, unknown = map(change, (self.values, self.failed, self.unknown))
        return Scores(values, failed, unknown, self.are_seeds)

    def of(self, miners: list[str]) -> Scores:
        return self.mapped(lambda table: table[miners])

    def ranks(self, better: str) -> pd.DataFrame:
        """The ranks within each case, from 1. Failures tie for last place, behind every score."""
        known = _rounded(self.values).mask(self.failed == 1)
        return known.rank(axis=1, ascending=better == "lower", na_option="bottom")


def rank(scores: Scores, measure: str, better: str, check: Scores | None = None) -> Ranking:
    """Rank the miners. A difference must also hold in `check`, where that has a score."""
    from scipy.stats import studentized_range

    values, ranks = scores.values, scores.ranks(better)
    n_cases, n_miners = ranks.shape
    bounds = _bounds(values)
    means = _with_interval(values, *bounds).mask(scores.unknown.any(), axis=0)
    table = means.assign(failed=scores.failed.mean()).rename_axis("miner")
    table.insert(0, "rank", ranks.mean())
    table = table.sort_values(["rank", "mean"], ascending=[True, better == "lower"], kind="stable")
    overall, critical = np.nan, np.nan
    if n_cases > 1 and n_miners > 1:
        overall = friedman_p(ranks.to_numpy())
        if check:
            complete = check.ranks(better)[check.values.notna().all(axis=1)]
            overall = max(overall, friedman_p(complete.to_numpy()))
        error = np.sqrt(n_miners * (n_miners + 1) / (12 * n_cases))
        critical = float(studentized_range.ppf(1 - LEVEL, n_miners, np.inf) * error)
    differences = _differences(scores.of([*table.index]), better, check, bounds[1] - bounds[0])
    # Among three or more miners, a pair differs only if Friedman's test says that any do.
    adjusted = holm(differences["p"].to_numpy(float)).clip(overall if n_miners > 2 else 0)
    differences["p_adjusted"] = adjusted if n_cases > 1 else np.nan
    pairs = np.full((n_miners, n_miners), 1.0 if overall >= 0 else np.nan)
    first, second = (
        table.index.get_indexer(pd.Index(differences[side])) for side in ("better", "worse")
    )
    pairs[first, second] = pairs[second, first] = differences["p_adjusted"]
    return Ranking(
        table,
        values[table.index],
        overall,
        critical,
        pd.DataFrame(pairs, table.index, table.index),
        differences,
        verdict(table, differences, measure, n_cases),
    )


def _differences(scores: Scores, better: str, check: Scores | None, widest: float) -> pd.DataFrame:
    """A row for each two miners, with the one that the signed ranks favour first."""
    sign, names = 1 if better == "higher" else -1, scores.values.columns
    pairs = np.array([*combinations(range(len(names)), 2)], int).reshape(-1, 2)
    is_reversed = _signed_ranks(scores, sign, *pairs.T).sum(axis=0) < 0
    first, second = np.where(is_reversed[:, None], pairs[:, ::-1], pairs).T
    ranks, gains = _signed_ranks(scores, sign, first, second), _gains(scores, sign, first, second)
    p = np.array([*map(signed_rank_p, ranks.T)])
    if check:
        again = _signed_ranks(check.of([*names]), sign, first, second).T
        p = np.maximum(p, [signed_rank_p(own) if own.sum() > 0 else 1 for own in again])
    if scores.are_seeds:  # Two miners that ignore the seed have been compared only once.
        is_fixed = _rounded(scores.values).nunique().to_numpy() == 1
        p[is_fixed[first] & is_fixed[second]] = 1
    is_unknown = scores.unknown.any().to_numpy()
    sizes = _with_interval(gains, -widest, widest).rename(columns={"mean": "difference"})
    sizes.loc[is_unknown[first] | is_unknown[second]] = np.nan
    counts = {"wins": (ranks > 0).sum(0), "ties": (ranks == 0).sum(0), "losses": (ranks < 0).sum(0)}
    miners = pd.DataFrame({"better": names[first], "worse": names[second]})
    return miners.join(sizes).assign(**counts, p=p)


def _gains(scores: Scores, sign: int, first: Ints, second: Ints) -> pd.DataFrame:
    """Cases x pairs: by how much the first miner is better."""
    values = sign * _rounded(scores.values).to_numpy()
    return _rounded(pd.DataFrame(values[:, first] - values[:, second]))


def _signed_ranks(scores: Scores, sign: int, first: Ints, second: Ints) -> Floats:
    """The gains' ranks by size, or 0 for a tie. A failure loses narrowly to the worst score."""
    gains, failed = _gains(scores, sign, first, second).fillna(0), scores.failed.to_numpy() == 1
    signs = np.where(gains == 0, 1 * failed[:, second] - failed[:, first], np.sign(gains))
    return np.asarray(gains.abs().where(signs != 0).rank().fillna(0).to_numpy() * signs)


def _with_interval(values: pd.DataFrame, lowest: float, highest: float) -> pd.DataFrame:
    """Each column's mean, and its t interval within the bounds."""
    from scipy.special import stdtrit

    quantile = float(stdtrit(max(len(values) - 1, 1), 1 - LEVEL / 2))
    mean, half = values.mean(), values.sem() * quantile
    ends = {"low": (mean - half).clip(lowest), "high": (mean + half).clip(upper=highest)}
    return pd.DataFrame({"mean": mean, **ends})


def _bounds(values: pd.DataFrame) -> tuple[float, float]:
    """Scores that are all within 0 and 1, or -1 and 1, are shares or correlations."""
    lowest, highest = values.min().min(), values.max().max()
    is_unit = lowest >= -1 and highest <= 1
    return 0 if lowest >= 0 else -1 if is_unit else -np.inf, 1 if is_unit else np.inf


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    """So that numbers which differ by rounding errors alone are tied."""
    largest = np.nanmax(np.abs(table.to_numpy(float)), initial=0) or 1
    return table.round(_DIGITS - int(np.ceil(np.log10(largest))))
