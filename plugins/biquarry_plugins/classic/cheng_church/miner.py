"""Delta-biclusters (Cheng and Church 2000): large blocks that are nearly additive.

A block of genes I and conditions J is accepted if its mean squared residue is small:

    H(I, J) = mean of (x[i, j] - x[i, J] - x[I, j] + x[I, J])^2 <= delta,

where a capital index stands for the mean over it. From the whole matrix, the worst rows and columns
are deleted until that holds, and those that fit are added back. The block is then masked with
random values, and the search repeats.
"""

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Run
from biquarry.kit import COMMON_SCORES, Bicluster, BoundOrAuto, Floats, Ints, collect

_AUTO_SHARE = 0.2


class ChengChurch(Miner):
    """Large blocks whose mean squared residue is at most delta, inverted genes included."""

    name = "cheng-church"
    meanings = COMMON_SCORES
    paper = "Cheng and Church 2000"
    departures = (
        "Above 65,536 entries, single deletion takes up to 5% of the rows or columns at a time. "
        "extend is our rule, in the spirit of Qu et al. 2005."
    )

    delta: BoundOrAuto = Field(
        default="auto", description="The largest residue. auto: a fifth of the whole matrix's."
    )
    alpha: float = Field(
        default=1.2, gt=1, description="Delete at once all that score this many times the residue."
    )
    n_biclusters: int = Field(default=100, ge=1, description="The most biclusters.")
    extend: bool = Field(
        default=False, description="Go on adding the best rows and columns while delta allows."
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        from biquarry_plugins.classic.cheng_church.kernels import added, deleted, scores

        missing = np.isnan(data.values)
        seen = data.values[~missing]
        if min(data.values.shape) < 2 or not len(seen):
            return Findings(
                [], if_empty="A residue needs two genes and two conditions with values."
            )
        # The matrix's range is the unit, and missing and masked entries are uniform in it.
        unit = float(np.ptp(seen)) or 1.0
        values = ((data.values - seen.min()) / unit).astype(np.float32)
        values[missing] = run.rng.random(missing.sum(), np.float32)
        whole = np.ones(len(values), np.float32), np.arange(values.shape[1])
        bound = (
            _AUTO_SHARE * scores(values, *whole)[3]
            if self.delta == "auto"
            else self.delta / unit**2
        )
        masked, found = values.copy(), dict[bytes, Bicluster]()
        with run.progress("Biclusters", self.n_biclusters) as advance:
            for _ in range(self.n_biclusters):
                signs, columns = added(values, *deleted(masked, bound, self.alpha), bound)
                if self.extend:
                    signs, columns = _extended(values, signs, columns, bound)
                rows = np.flatnonzero(signs)
                residue = scores(values, signs, columns)[3]
                masked[np.ix_(rows, columns)] = run.rng.random(
                    (len(rows), len(columns)), np.float32
                )
                if min(len(rows), len(columns)) >= 2 and residue <= bound + 1e-12:
                    parts = {"msr": residue * unit**2}, {"sign": signs[rows].astype(int)}
                    found.setdefault(
                        signs.tobytes() + columns.tobytes(), Bicluster(rows, columns, *parts)
                    )
                advance()
        return Findings(collect(found.values(), data), resolved={"delta": bound * unit**2})


def _extended(values: Floats, signs: Floats, columns: Ints, bound: float) -> tuple[Floats, Ints]:
    """Add the best other rows and columns, twice as many after a success, until none fits."""
    from biquarry_plugins.classic.cheng_church.kernels import scores

    count = 1
    plain, inverted, column_scores, _ = scores(values, signs, columns)
    while count:
        column_scores[columns] = np.inf
        costs = np.append(np.where(signs == 0, np.minimum(plain, inverted), np.inf), column_scores)
        best = np.argsort(costs, kind="stable")[: min(count, np.isfinite(costs).sum())]
        rows, more_signs = best[best < len(signs)], signs.copy()
        more_signs[rows] = np.where(plain[rows] <= inverted[rows], 1, -1)
        more_columns = np.union1d(columns, best[best >= len(signs)] - len(signs))
        trial = scores(values, more_signs, more_columns)
        if len(best) and trial[3] <= bound:
            signs, columns, count = more_signs, more_columns, 2 * count
            plain, inverted, column_scores, _ = trial
        else:
            count //= 2
    return signs, columns
