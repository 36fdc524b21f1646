"""Large average submatrices (Shabalin, Weigman, Perou and Nobel 2009).

In an m x n matrix of standard normal noise, a block of k x l entries with mean t has the score

    S = -ln(C(m, k) C(n, l) Phi(-|t| sqrt(k l))),

where Phi is the normal distribution function. Many searches at once choose the best rows and the
best columns in turns. The best block's mean is subtracted, and the search repeats.
"""

import math
from functools import lru_cache, partial
from typing import Literal

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, Run
from biquarry.kit import (
    Bicluster,
    CountOrAuto,
    Floats,
    Ints,
    Mask,
    chance_threshold,
    collect,
    filled,
    log_choices,
    row_quantiles,
    single_threaded,
    standardised,
    typical_counts,
)
from biquarry_plugins.classic.unions import better_part

_ROUNDS = 50
_LEAST_SCORE = 5.0  # a Bonferroni bound under 1%
_SEARCHES_AT_ONCE = 50


class Las(Miner):
    """Blocks whose average is too high or too low for Gaussian noise, each taken off in turn.

    The score is -log of a Bonferroni bound on the chance of so large a block with such a mean.
    A missing value counts as 0.
    """

    name = "las"
    meanings = {
        "score": "Minus the log of a bound on the chance of such a mean in such a block.",
        "mean": "The mean of its entries.",
    }
    needs = Needs.CENTRED
    paper = "Shabalin, Weigman, Perou and Nobel 2009"
    departures = (
        "Columns are centred on medians, and high and low blocks compete in one list. "
        "A block that is two others is split. Noise need not be Gaussian, so blocks must also beat "
        "permuted data."
    )

    n_biclusters: int = Field(default=30, ge=1, description="The most biclusters.")
    searches: CountOrAuto = Field(
        default="auto", description="Starts for each. auto: from 500 down to 100, by the size."
    )
    min_score: float | Literal["auto"] = Field(
        default="auto", description="Stop below this score. auto: what permuted data rarely reach."
    )
    sides: Literal["high", "low", "both"] = Field(default="both", description="The blocks to seek.")

    def mine(self, data: Dataset, run: Run) -> Findings:
        count = self.searches
        count = int(np.clip(5e7 // data.values.size, 100, 500)) if count == "auto" else count
        signs = np.resize({"high": [1], "low": [-1], "both": [1, -1]}[self.sides], count)
        found, values, gaps = [], _normalised(data.values), np.isnan(data.values)
        least = math.inf if self.min_score == "auto" else self.min_score
        with single_threaded(), run.progress("Biclusters", self.n_biclusters) as advance:
            for _ in range(self.n_biclusters):
                best = _best(values, *_searched(values, signs, run))
                # Strong blocks raise the threshold, so it is computed again without them.
                if self.min_score == "auto" and best.scores["score"] < least:
                    least = min(least, _chance_score(values, data, signs, run))
                if best.scores["score"] < least:
                    break
                found.append(best)
                entries = np.ix_(best.rows, best.columns)
                seen = ~gaps[entries]
                values[entries] -= seen * values[entries].sum(where=seen) / max(seen.sum(), 1)
                advance()
        why = f"No block has a score of {least:g}."
        resolved = {"searches": count, "min_score": least}
        return Findings(collect(found, data), resolved=resolved, if_empty=why)


def _normalised(values: Floats) -> Floats:
    gaps = np.isnan(values.T)
    arrays = np.where(gaps, np.nan, standardised(values.T))
    # Centred on its mean, a column with a high block would make all other genes one low block.
    medians = row_quantiles(arrays, np.array([0.5]))
    medians[np.mean(arrays == medians, axis=1) > 0.1] = 0  # a 0/1 column keeps its mean
    return np.ascontiguousarray(np.where(gaps, 0, arrays - medians).T, np.float32)


def _chance_score(values: Floats, data: Dataset, signs: Ints, run: Run) -> float:
    """The permutation threshold. Genes are centred, since a real block raises their means."""
    left = np.where(np.isnan(data.values), np.nan, values)
    threshold = chance_threshold(
        lambda permuted: _searched(_normalised(permuted), signs, run)[0],
        left - filled(left).mean(axis=1, keepdims=True),
        run,
        strata=data.strata,
        counts=typical_counts(data),
    )
    return round(max(threshold.score, _LEAST_SCORE), 1)


def _searched(values: Floats, signs: Ints, run: Run) -> tuple[Floats, Mask, Mask]:
    """The score, rows and columns that a search from a random start reaches, for each sign."""
    parts = np.array_split(signs, -(-len(signs) // _SEARCHES_AT_ONCE))
    starts = [_starts(values.shape, part, run.rng) for part in parts]
    searched = Run(threads=run.threads).map(partial(_search, values), starts)
    scores, rows, columns = map(np.concatenate, zip(*searched, strict=True))
    return scores, rows, columns


@lru_cache(maxsize=2)
def _costs(total: int) -> Floats:
    return np.array([log_choices(total, count + 1) for count in range(total)])


def _starts(shape: tuple[int, ...], signs: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """For each search: random columns, which carry its sign, and a number of rows."""
    n_rows, n_columns = (
        np.ceil((n / 2) ** rng.uniform(0.3, 1, len(signs))).astype(int) for n in shape
    )
    columns = rng.permuted(np.arange(shape[1]) < n_columns[:, None], axis=1)
    return (columns * signs[:, None]).astype(np.float32), n_rows


def _search(values: Floats, start: tuple[Floats, Ints]) -> tuple[Floats, Mask, Mask]:
    """Take the best rows and the best columns in turns: at fixed sizes, then at the best."""
    from biquarry_plugins.classic.las.kernels import take_best

    columns, n_rows = start
    signs = np.sign(columns.sum(axis=1))
    n_columns = np.count_nonzero(columns, axis=1)
    scores, rows = np.zeros(len(signs)), np.zeros((len(signs), len(values)), np.float32)
    down, across = (_costs(len(values)), n_rows), (_costs(values.shape[1]), n_columns)
    for may_resize in (False, True):
        active = np.arange(len(signs))
        for _ in range(_ROUNDS):
            before = columns[active]
            sums = before @ values.T
            take_best(sums, np.sort(sums), active, may_resize, *down, *across, scores)
            rows[active] = sums = sums * signs[active, None]
            sums = sums @ values
            take_best(sums, np.sort(sums), active, may_resize, *across, *down, scores)
            columns[active] = sums * signs[active, None]
            if not len(active := active[(columns[active] != before).any(axis=1)]):
                break
    return scores, rows != 0, columns != 0


def _best(values: Floats, scores: Floats, rows: Mask, columns: Mask) -> Bicluster:
    """The block of the best score, unless it is two found blocks that score more when apart."""
    best = better_part(rows, scores, int(scores.argmax()))
    down, across = np.flatnonzero(rows[best]), np.flatnonzero(columns[best])
    mean = float(values[np.ix_(down, across)].mean())
    return Bicluster(down, across, {"score": scores[best], "mean": mean})
